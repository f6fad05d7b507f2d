// What the panels are about: a copy of the selection, so that a hidden panel can keep an old one.

import type { Diagnostic, Parameters, Trace, Track } from '../data/api';
import { ask } from '../data/ask';
import type { Timer } from '../data/replies';
import type { Code } from '../data/stacks';
import { formatDuration, formatTime } from '../lib/format';
import { lengthOf, type TimeRange } from '../lib/spaces';
import type { App } from '../state/app';
import type { Desk } from '../state/desk';
import type { SelectedFrame, SelectedZone, Selection } from '../state/selection';
import type { Settings } from '../state/settings';
import { nameOf } from '../state/tracks';

export interface Scope {
  readonly app: App;
  readonly range: TimeRange | undefined;
  readonly frame: SelectedFrame | undefined;
  readonly zone: SelectedZone | undefined;
  readonly thread: number | undefined;
  readonly stop: Selection['stop'];
  readonly code: Code | undefined;
  readonly highlight: string | undefined;
  readonly zoneTracks: readonly number[];
  readonly counterTracks: readonly number[];
  readonly frameSet: number;
  readonly settings: Settings;
  readonly calledPanel: Desk['calledPanel'];
  readonly diagnostics: readonly Diagnostic[];
  readonly hiddenLevels: ReadonlySet<string>;
  /** Of a trace that grows. */
  readonly edition: number;
}

export interface PanelProps {
  readonly scope: Scope;
}

export function scopeOf(app: App): Scope {
  const { range, frame, zone, thread, stop, code, highlight, zoneTracks, counterTracks } =
    app.selection;
  const selected = { range, frame, zone, thread, stop, code, highlight, zoneTracks, counterTracks };
  const { frameSet, connection, desk } = app;
  const { diagnostics } = connection;
  const shown = { hiddenLevels: app.levelFilter.hidden, edition: app.live.panelEdition };
  return {
    app,
    ...selected,
    ...shown,
    frameSet,
    diagnostics,
    calledPanel: desk.calledPanel,
    settings: desk.settings.current,
  };
}

export function describeScope({ app, range, frame }: Scope): string {
  if (!range) return `Whole trace · ${formatDuration(app.trace.duration_ns)}`;
  const length = lengthOf(range);
  const where = frame ? `Frame ${frame.number}` : `From ${formatTime(range.from, length / 100)}`;
  return `${where} · ${formatDuration(length)}`;
}

/** For the routes that read zones. */
export function zonesIn({ range, zoneTracks }: Scope): Parameters {
  return { ...range, tracks: zoneTracks };
}

/** What changes when `zonesIn()` does. */
export function zoneInputs({ app, range, zoneTracks }: Scope): unknown[] {
  return [app, range, zoneTracks];
}

const trackIndexes = new WeakMap<Trace, Map<number, Track>>();

export function findTrack({ trace }: App, id: number): Track | undefined {
  const index = trackIndexes.get(trace) ?? new Map(trace.tracks.map((one) => [one.id, one]));
  trackIndexes.set(trace, index);
  return index.get(id);
}

export function trackName(app: App, id: number): string {
  const track = findTrack(app, id);
  if (!track) return '';
  const parent = findTrack(app, track.parent_id);
  if (parent?.kind === track.kind) return trackName(app, parent.id);
  return nameOf(track);
}

/** Without a range or tracks in `within`, it looks at all threads over the whole trace. */
export async function revealExtreme(
  app: App,
  within: Parameters,
  { name, system }: Timer,
  which: 'longest' | 'shortest',
): Promise<void> {
  try {
    const found = await ask(app.api, 'extreme', { ...within, name, system, which });
    if (!found) return;
    const { track_id: track, depth, start_ns: start, dur_ns: duration } = found;
    app.selection.revealZone({ track, depth, start, duration, name, system });
  } catch (error) {
    app.fail(error);
  }
}
