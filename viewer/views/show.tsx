import type { JSX } from 'preact';

import { SHOWINGS, type Desk, type Showing } from '../state/desk';

/** Chooses what the page shows of two traces. */
export function Show({ desk }: { desk: Desk }): JSX.Element {
  const [base, head] = desk.apps.map(({ trace }) => trace.name);
  const titles: Record<Showing, string> = {
    comparison: 'Comparison',
    base: `Base: ${base}`,
    head: `Head: ${head}`,
    both: 'Both',
  };
  return (
    <div class="choice show" role="radiogroup" aria-label="Show">
      {SHOWINGS.map((showing) => (
        <button
          role="radio"
          aria-checked={showing === desk.showing}
          onClick={() => {
            desk.show(showing);
          }}
        >
          {titles[showing]}
        </button>
      ))}
    </div>
  );
}
