import type { JSX } from 'preact';

import { ask } from '../data/ask';
import type { Bin, Replies, Timer } from '../data/replies';
import { formatCounted, formatDuration, formatTick } from '../lib/format';
import { useAnswer } from '../views/answer';
import { BinChart } from './bin-chart';
import { idOfTimer } from './call-tree';
import { Answered, Blank } from './controls';
import { zoneInputs, zonesIn, type PanelProps } from './scope';

function describeBin({ from_ns, to_ns, count }: Bin, isExact: boolean): string {
  const calls = `${isExact ? '' : 'about '}${formatCounted(count, 'call')}`;
  return `${[from_ns, to_ns - 1].map((ns) => formatTick(ns, to_ns - from_ns)).join(' to ')}: ${calls}`;
}

function Bars({ bins, count, exact }: Replies['histogram']): JSX.Element {
  return (
    <BinChart
      label="Histogram of durations"
      bins={bins}
      series={[{ sizeOf: (bin) => bin.count }]}
      describe={(bin) => describeBin(bin, exact)}
      tickAt={({ from_ns, to_ns }, share) =>
        formatTick(from_ns + share * (to_ns - 1 - from_ns), ((to_ns - from_ns) * bins.length) / 4)
      }
    >
      <span>{formatCounted(count, 'call')}</span>
      {!exact && (
        <span class="estimate" title="Scaled up from a sample. A shorter range is exact.">
          estimate
        </span>
      )}
    </BinChart>
  );
}

/** One bar would fill the panel and say nothing. */
function Durations(reply: Replies['histogram']): JSX.Element {
  if (!reply.count) return <Blank>It has no instances here.</Blank>;
  if (reply.bins.length > 1) return <Bars {...reply} />;
  return (
    <Blank>
      {formatCounted(reply.count, 'call')} of {formatDuration(reply.bins[0].from_ns)}.
    </Blank>
  );
}

export function Histogram({ scope, timer }: PanelProps & { timer: Timer }): JSX.Element {
  const { name, system } = timer;
  const answer = useAnswer(
    (signal) => ask(scope.app.api, 'histogram', { ...zonesIn(scope), name, system }, signal),
    [...zoneInputs(scope), idOfTimer(timer)],
  );
  return <Answered answer={answer}>{(reply) => <Durations {...reply} />}</Answered>;
}
