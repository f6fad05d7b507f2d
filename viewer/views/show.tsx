import type { JSX } from 'preact';

import { SHOWINGS, type Desk, type Showing } from '../state/desk';
import { Choice } from './choice';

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
    <Choice
      label="Show"
      options={SHOWINGS}
      titles={titles}
      chosen={desk.showing}
      onChoose={(showing) => {
        desk.show(showing);
      }}
    />
  );
}
