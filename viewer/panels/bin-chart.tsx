// Bars over an axis of durations.

import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';

const TICKS = [0, 0.25, 0.5, 0.75, 1];

export function BinChart<Bin>(props: {
  label: string;
  bins: readonly Bin[];
  /** Each bin has a bar of each series. */
  series: readonly { readonly class?: string; readonly sizeOf: (bin: Bin) => number }[];
  describe: (bin: Bin) => string;
  /** The label for the place that is a share of the way through a bin. */
  tickAt: (bin: Bin, share: number) => string;
  /** The caption. */
  children: ComponentChildren;
}): JSX.Element {
  const { bins, series, describe } = props;
  const [pointed, setPointed] = useState<number>();
  const tallest = Math.max(...series.flatMap(({ sizeOf }) => bins.map(sizeOf)));
  const tick = (share: number) => {
    const index = Math.min(Math.floor(share * bins.length), bins.length - 1);
    return <span>{props.tickAt(bins[index], share * bins.length - index)}</span>;
  };
  return (
    <figure class="histogram" aria-label={props.label}>
      <figcaption>
        {props.children}
        <output>{pointed !== undefined && pointed < bins.length && describe(bins[pointed])}</output>
      </figcaption>
      <div
        class="bars"
        onPointerLeave={() => {
          setPointed(undefined);
        }}
      >
        {bins.map((bin, index) => (
          <div
            role="img"
            aria-label={describe(bin)}
            onPointerEnter={() => {
              setPointed(index);
            }}
          >
            {series.map((each) => {
              const height = (100 * each.sizeOf(bin)) / tallest;
              return height > 0 && <i class={each.class} style={{ height: `${height}%` }} />;
            })}
          </div>
        ))}
      </div>
      <div class="ticks">{TICKS.map(tick)}</div>
    </figure>
  );
}
