// The other side of a zone on a thread's track of locks: whom it waited for, or kept waiting.

import { ask } from '../data/ask';
import type { App } from '../state/app';
import type { SelectedZone } from '../state/selection';
import { findTrack } from './scope';

const MOST_WAITS = 20;

export interface LockWait {
  readonly relation: 'Held by' | 'Kept waiting';
  /** The other thread's track, if it is known. */
  readonly thread: number | undefined;
  readonly duration: number;
  readonly outcome: string;
}

/** Longest first. A zone on any other kind of track has none. */
export async function loadLockWaits(
  app: App,
  { track, name, system, start, duration }: SelectedZone,
  signal: AbortSignal,
): Promise<LockWait[]> {
  const thread = app.tree.familyOf(track)?.track.id;
  if (thread === undefined || findTrack(app, track)?.kind !== 'lock') return [];
  const isWait = system === 'lock wait';
  const end = start + duration;
  const condition = isWait
    ? `waiter_track_id = ${thread} AND start_ns = ${start}`
    : `holder_track_id = ${thread} AND lock = '${name.replaceAll("'", "''")}'
       AND start_ns < ${end} AND end_ns > ${start} AND released_ns BETWEEN ${start + 1} AND ${end}`;
  const query = `
    SELECT ${isWait ? 'holder_track_id' : 'waiter_track_id'}, dur_ns, outcome FROM lock_wait
    WHERE ${condition} ORDER BY dur_ns DESC LIMIT ${MOST_WAITS}`;
  const { rows } = await ask(app.api, 'sql', { query }, signal);
  return rows.map(([other, length, outcome]) => ({
    relation: isWait ? 'Held by' : 'Kept waiting',
    thread: other === null ? undefined : Number(other),
    duration: Number(length),
    outcome: String(outcome).replace('_', ' '),
  }));
}
