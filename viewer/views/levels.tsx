// The legends over the bars of GPUs, and what the tooltip says of a bar.

import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';

import type { Track } from '../data/api';
import type { Bar } from '../data/tile';
import { formatCounted, formatDuration, formatTime } from '../lib/format';
import type { App } from '../state/app';
import { levelColor, levelName } from '../state/levels';
import { LEGEND_HEIGHT } from '../state/rows';

const LEVELS_IN_TOOLTIP = 12;

export function Swatch({ gpu, hz }: { gpu: Track; hz: number }): JSX.Element {
  return <i class="swatch" style={{ background: levelColor(gpu, hz) }} />;
}

function Entries({ app: { levelFilter }, gpu }: { app: App; gpu: Track }): JSX.Element {
  return useMemo(
    () => (
      <>
        {gpu.levels_hz?.map((hz) => (
          <button
            key={hz}
            aria-pressed={levelFilter.shows(gpu.id, hz)}
            title="Click to show or hide this level. Shift-click to show it alone."
            onClick={({ shiftKey }) => {
              if (shiftKey) levelFilter.isolate(gpu, hz);
              else levelFilter.toggle(gpu, hz);
            }}
          >
            <Swatch gpu={gpu} hz={hz} />
            {levelName(hz)}
          </button>
        ))}
      </>
    ),
    [gpu.levels_hz?.length, levelFilter.hidden],
  );
}

/** They lie over the plot, and keep the pointer from it. */
export function Legends({ app }: { app: App }): JSX.Element {
  const keep = (event: Event) => {
    event.stopPropagation();
    app.point(undefined);
  };
  return (
    <>
      {app.rows.map(
        ({ row: { track, padding }, y, clipTop }) =>
          track?.kind === 'residency' &&
          padding === LEGEND_HEIGHT &&
          y === clipTop && (
            <div
              key={track.id}
              class="levels"
              role="group"
              aria-label={`Levels of ${track.name}`}
              style={{ top: y + 1, height: LEGEND_HEIGHT - 2 }}
              onPointerDown={keep}
              onPointerMove={keep}
              onDblClick={keep}
              onWheel={(event) => {
                const box = event.currentTarget;
                if (box.scrollWidth <= box.clientWidth) return;
                keep(event);
                box.scrollLeft += event.deltaY;
              }}
            >
              <Entries app={app} gpu={track} />
            </div>
          ),
      )}
    </>
  );
}

function describeLevel({ total, run, idle }: Bar['levels'][number]): string {
  if (!run && !idle) return `${formatDuration(total)}, load unknown`;
  const unknown = total - run - idle;
  const rest = unknown ? `, unknown ${formatDuration(unknown)}` : '';
  return `run ${formatDuration(run)}, idle ${formatDuration(idle)}${rest}`;
}

/** The levels are listed as they are stacked. Of many, the longest are kept. */
export function describeBar(
  { levelFilter }: App,
  gpu: Track,
  bar: Bar,
): { title: string; fields: [string, string][]; args: [string, string][]; source: string } {
  const shown = bar.levels.filter(({ hz }) => levelFilter.shows(gpu.id, hz));
  const kept = [...shown].sort((a, b) => b.total - a.total).slice(0, LEVELS_IN_TOOLTIP);
  const left = shown.length - kept.length;
  return {
    title: gpu.name,
    fields: [
      ['Start', formatTime(bar.start, 1e6)],
      ['Length', `${formatDuration(bar.end - bar.start)}, ${formatCounted(bar.count, 'window')}`],
    ],
    args: kept
      .sort((a, b) => b.hz - a.hz)
      .map((level) => [levelName(level.hz), describeLevel(level)]),
    source: left ? `and ${formatCounted(left, 'shorter level')}` : '',
  };
}
