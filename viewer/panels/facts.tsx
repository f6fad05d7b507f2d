// A titled list of names and values, in the Details panel.

import type { ComponentChildren, JSX } from 'preact';

/** A fact with no value is left out. */
export type Fact = readonly [name: ComponentChildren, value: ComponentChildren];

export function Facts(props: { title: string; facts: readonly Fact[] }): JSX.Element | null {
  const known = props.facts.filter(([, value]) => value !== null && value !== false);
  if (!known.length) return null;
  return (
    <section aria-label={props.title}>
      <h3>{props.title}</h3>
      <dl>
        {known.map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </>
        ))}
      </dl>
    </section>
  );
}
