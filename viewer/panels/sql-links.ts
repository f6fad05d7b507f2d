// Where on the timeline a row of a result leads, by the names of its columns.

import type { Value } from '../data/exact';
import type { App } from '../state/app';

/** Undefined if the row names no place. */
export function linkOf(
  app: App,
  columns: readonly string[],
  row: readonly Value[],
): (() => void) | undefined {
  const valueOf = (column: string) => row[columns.indexOf(column)] as Value | undefined;
  const [track, depth, start, duration, frame, time, from] = [
    'track_id',
    'depth',
    'start_ns',
    'dur_ns',
    'frame',
    'time_ns',
    'from_ns',
  ].map((column) => {
    const value = valueOf(column);
    return typeof value === 'number' && value >= 0 ? Math.round(value) : undefined;
  });
  const [name, system] = [valueOf('name'), valueOf('system')];
  const { selection } = app;

  if (start !== undefined && duration !== undefined) {
    if (track && depth !== undefined && typeof name === 'string' && typeof system === 'string')
      return () => {
        selection.revealZone({ track, depth, start, duration, name, system });
      };
    return () => {
      app.jump(() => {
        app.fit({ from: start, to: start + duration });
        if (track) app.scrollToTrack(track, depth ?? 0);
      });
    };
  }
  if (frame !== undefined) return () => void selection.goToFrame(frame);
  const moment = start ?? time ?? from;
  if (moment === undefined) return undefined;
  return () => {
    selection.goToTime(moment, track);
  };
}
