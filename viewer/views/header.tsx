import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';

import type { Trace } from '../data/api';
import { DURATION_SCALE } from '../lib/color';
import { formatCounted, formatDuration } from '../lib/format';
import type { App } from '../state/app';
import type { Desk, Sheet } from '../state/desk';
import { Endings } from './endings';
import { Find } from './find';
import { Icon } from './icons';
import { LiveStatus } from './live';
import { CommandChoice } from './menus';
import { Show } from './show';

function summarise({ duration_ns, tracks }: Trace): string {
  const threads = tracks.filter((track) => track.kind === 'thread');
  return [
    formatDuration(duration_ns),
    formatCounted(
      threads.reduce((sum, track) => sum + track.count, 0),
      'zone',
    ),
    formatCounted(threads.filter((track) => !track.parent_id).length, 'thread'),
  ].join(' · ');
}

/** The processes of a run often have the same tags, and Details tells them apart. */
function TagsLink({ app }: { app: App }): JSX.Element | null {
  const spelt = [...new Set(app.trace.tags.map(({ key, value }) => `${key}: ${value}`))];
  if (!spelt.length) return null;
  return (
    <button
      class="tags-link"
      title="Show the tags"
      onClick={() => {
        app.desk.focus(app);
        app.selection.selectZone(undefined);
        app.desk.showPanel('Details');
      }}
    >
      {spelt.join(' · ')}
    </button>
  );
}

export function Title({ app }: { app: App }): JSX.Element {
  const { trace } = app;
  const summary = useMemo(() => summarise(trace), [trace]);
  return (
    <>
      <h1>{trace.name}</h1>
      <Endings app={app} />
      <TagsLink app={app} />
      <p>{summary}</p>
    </>
  );
}

function SheetButton(props: {
  desk: Desk;
  sheet: Sheet;
  children: ComponentChildren;
}): JSX.Element {
  const { desk, sheet, children } = props;
  return (
    <button
      class="opener"
      aria-expanded={desk.sheet === sheet}
      onClick={() => {
        desk.toggleSheet(sheet);
      }}
    >
      {children}
    </button>
  );
}

function DurationLegend(): JSX.Element {
  return (
    <div class="duration-legend" aria-label="Colours of durations">
      {DURATION_SCALE.map(({ name, paint }) => (
        <span style={{ background: paint.fill, color: paint.ink }}>{name}</span>
      ))}
    </div>
  );
}

export function Header({ desk }: { desk: Desk }): JSX.Element {
  const { focused, finder, settings } = desk;
  const hasTimeline = desk.shown.length > 0;
  const problems = focused.connection.diagnostics.length;
  const hasQueueRows = useMemo(
    () => focused.trace.tracks.some(({ kind, has_fences }) => has_fences || kind === 'gpu_work'),
    [focused.trace],
  );
  return (
    <header>
      <div class="brand">
        <img src="icon.svg" alt="" />
        Judder
      </div>
      {desk.apps.length === 1 && <LiveStatus app={focused} />}
      {desk.apps.length > 1 && <Show desk={desk} />}
      {desk.apps.length > 1 ? <p /> : <Title app={focused} />}
      {hasTimeline && settings.current.coloring === 'duration' && !finder.isOpen && (
        <DurationLegend />
      )}
      {hasTimeline && problems > 0 && (
        <button
          class="diagnostics"
          onClick={() => {
            desk.showPanel('Diagnostics');
          }}
        >
          {formatCounted(problems, 'diagnostic')}
        </button>
      )}
      {hasTimeline && finder.isOpen && <Find finder={finder} />}
      {hasTimeline && <CommandChoice app={focused} name="Preset" />}
      <nav>
        {hasTimeline && (
          <>
            <button
              aria-expanded={finder.isOpen}
              onClick={() => {
                finder.open();
              }}
            >
              Find
            </button>
            <SheetButton desk={desk} sheet="Tracks">
              Tracks <Icon name="down" />
            </SheetButton>
            {hasQueueRows && (
              <SheetButton desk={desk} sheet="GPU">
                GPU <Icon name="down" />
              </SheetButton>
            )}
          </>
        )}
        <SheetButton desk={desk} sheet="View">
          View <Icon name="down" />
        </SheetButton>
        <SheetButton desk={desk} sheet="keys">
          Keys <kbd>?</kbd>
        </SheetButton>
      </nav>
    </header>
  );
}
