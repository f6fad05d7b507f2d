// The frame times of both traces, one over the other.

import type { JSX } from 'preact';

import { SIDES, type Changes, type FrameBin } from '../data/changes';
import { formatCounted, formatDuration } from '../lib/format';
import { BinChart } from '../panels/bin-chart';

function describeBin({ from_ns, to_ns, base_percent, head_percent }: FrameBin): string {
  const shares = `${base_percent.toFixed(1)}% of base, ${head_percent.toFixed(1)}% of head`;
  return `${formatDuration(from_ns)} to ${formatDuration(to_ns)}: ${shares}`;
}

export function Distribution({ changes }: { changes: Changes }): JSX.Element {
  const bins = changes.distribution;
  // The two outer bins may be of any length.
  const tickAt = (bin: FrameBin, share: number) => {
    if (bin === bins[0]) return `< ${formatDuration(bin.to_ns)}`;
    if (bin === bins.at(-1)) return `> ${formatDuration(bin.from_ns)}`;
    return formatDuration(bin.from_ns + share * (bin.to_ns - bin.from_ns));
  };
  return (
    <BinChart
      label="Frame times of both traces"
      bins={bins}
      series={SIDES.map((side) => ({
        class: side,
        sizeOf: (bin: FrameBin) => bin[`${side}_percent`],
      }))}
      describe={describeBin}
      tickAt={tickAt}
    >
      {SIDES.map((side) => (
        <span>
          <i class={`swatch ${side}`} />
          {side === 'base' ? 'Base' : 'Head'}, {formatCounted(changes[side][0].frames, 'frame')}
        </span>
      ))}
    </BinChart>
  );
}
