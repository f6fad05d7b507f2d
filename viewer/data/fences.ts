// The replies of the routes for fences, as docs/reference/routes.md gives them.

import type { Track } from './api';

/** The signals, or the waits, of one track that are too close to tell apart. */
export interface FenceMark {
  readonly track_id: number;
  readonly kind: 'wait' | 'signal';
  readonly count: number;
  readonly from_ns: number;
  readonly to_ns: number;
  readonly stalled_ns: number;
  /** The rest is of the first signal, or of the worst wait. */
  readonly fence: string;
  readonly value: string;
  /** A wait that was never released has neither. */
  readonly signaler_track_id: number | null;
  readonly stall_ns: number | null;
}

/** Takes each value as text, since a number would round it. */
export function parseMarks(json: string): unknown {
  return JSON.parse(json.replace(/(?<=, "value": )\d+/g, '"$&"'));
}

export interface ArrowEnd {
  readonly track_id: number;
  readonly time_ns: number;
  /** The deepest zone that was open, if any was. */
  readonly anchor: { readonly track_id: number; readonly depth: number } | null;
}

export interface FenceArrow {
  readonly signal: ArrowEnd;
  readonly wait: ArrowEnd;
}

/** The server has no tracks of fences. The page makes one for a row, with its owner's id negated. */
export function fencesTrackOf(owner: Track): Track {
  return { ...owner, id: -owner.id, parent_id: owner.id, kind: 'fences', depths: 1 };
}
