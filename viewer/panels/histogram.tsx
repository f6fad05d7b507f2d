import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import { formatCounted, formatDuration } from '../lib/format';
import { ask } from './ask';
import { idOfTimer } from './call-tree';
import { Answered, Blank } from './controls';
import { useAnswer } from './hooks';
import type { Bin, Replies, Timer } from './replies';
import { zoneInputs, zonesIn, type PanelProps } from './scope';

const TICKS = [0, 0.25, 0.5, 0.75, 1];

function describeBin({ from_ns, to_ns, count }: Bin, isExact: boolean): string {
  const calls = `${isExact ? '' : 'about '}${formatCounted(count, 'call')}`;
  return `${formatDuration(from_ns)} to ${formatDuration(to_ns - 1)}: ${calls}`;
}

/** The duration at a share of the way along the bars. */
function durationAt(bins: readonly Bin[], share: number): number {
  const index = Math.min(Math.floor(share * bins.length), bins.length - 1);
  const { from_ns, to_ns } = bins[index];
  return from_ns + (share * bins.length - index) * (to_ns - 1 - from_ns);
}

function Bars({ bins, count, exact }: Replies['histogram']): JSX.Element {
  const [pointed, setPointed] = useState<Bin>();
  const tallest = Math.max(...bins.map((bin) => bin.count));
  return (
    <figure class="histogram" aria-label="Histogram of durations">
      <figcaption>
        <span>{formatCounted(count, 'call')}</span>
        {!exact && (
          <span class="estimate" title="Scaled up from a sample. A shorter range is exact.">
            estimate
          </span>
        )}
        <output>{pointed && bins.includes(pointed) && describeBin(pointed, exact)}</output>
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
            aria-label={describeBin(bin, exact)}
            onPointerEnter={() => {
              setPointed(bin);
            }}
          >
            {bin.count > 0 && <i style={{ height: `${(100 * bin.count) / tallest}%` }} />}
          </div>
        ))}
      </div>
      <div class="ticks">
        {TICKS.map((share) => (
          <span>{formatDuration(durationAt(bins, share))}</span>
        ))}
      </div>
    </figure>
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
