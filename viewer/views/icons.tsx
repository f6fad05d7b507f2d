// Drawn, since fonts disagree about such signs or lack them.

import type { JSX } from 'preact';

const PATHS = {
  down: 'M3 4.5l3 3 3-3',
  up: 'M3 7.5l3-3 3 3',
  right: 'M4.5 3l3 3-3 3',
  check: 'M2.5 6.5l2.5 2.5 4.5-5.5',
  close: 'M3 3l6 6M9 3l-6 6',
  pin: 'M4 1.5h4M4.7 1.5v3L3 7h6L7.3 4.5v-3M6 7v4',
};

export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 12 12" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
