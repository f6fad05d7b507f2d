// The frame times of both traces, one over the other.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import { formatCounted, formatDuration } from '../lib/format';
import { SIDES, type Changes, type FrameBin } from './changes';

const TICKS = [0, 0.25, 0.5, 0.75, 1];

function describeBin({ from_ns, to_ns, base_percent, head_percent }: FrameBin): string {
  const shares = `${base_percent.toFixed(1)}% of base, ${head_percent.toFixed(1)}% of head`;
  return `${formatDuration(from_ns)} to ${formatDuration(to_ns)}: ${shares}`;
}

/** The duration at a share of the way along the bars. The two outer ones may be of any length. */
function tickAt(bins: readonly FrameBin[], share: number): string {
  const index = Math.min(Math.floor(share * bins.length), bins.length - 1);
  const { from_ns, to_ns } = bins[index];
  if (index === 0) return `< ${formatDuration(to_ns)}`;
  if (index === bins.length - 1) return `> ${formatDuration(from_ns)}`;
  return formatDuration(from_ns + (share * bins.length - index) * (to_ns - from_ns));
}

export function Distribution({ changes }: { changes: Changes }): JSX.Element {
  const [pointed, setPointed] = useState<FrameBin>();
  const bins = changes.distribution;
  const tallest = Math.max(...bins.flatMap((bin) => [bin.base_percent, bin.head_percent]));
  return (
    <figure class="histogram" aria-label="Frame times of both traces">
      <figcaption>
        {SIDES.map((side) => (
          <span>
            <i class={`swatch ${side}`} />
            {side === 'base' ? 'Base' : 'Head'}, {formatCounted(changes[side][0].frames, 'frame')}
          </span>
        ))}
        <output>{pointed && bins.includes(pointed) && describeBin(pointed)}</output>
      </figcaption>
      <div
        class="bars"
        onPointerLeave={() => {
          setPointed(undefined);
        }}
      >
        {bins.map((bin) => (
          <div
            role="img"
            aria-label={describeBin(bin)}
            onPointerEnter={() => {
              setPointed(bin);
            }}
          >
            {SIDES.map((side) => {
              const height = (100 * bin[`${side}_percent`]) / tallest;
              return height > 0 && <i class={side} style={{ height: `${height}%` }} />;
            })}
          </div>
        ))}
      </div>
      <div class="ticks">
        {TICKS.map((share) => (
          <span>{tickAt(bins, share)}</span>
        ))}
      </div>
    </figure>
  );
}
