// The reply of api/compare, as docs/reference/ci.md gives it.

import type { Timer } from './replies';
import type { ComparedTag } from './tags';

/** An end is null without an interval, and a percentage for a rise from 0. */
export interface Change {
  readonly name: string;
  readonly status?: 'both' | 'new' | 'vanished';
  readonly base_ns: number;
  readonly head_ns: number;
  readonly change_ns: number;
  readonly low_ns: number | null;
  readonly high_ns: number | null;
  readonly change_percent: number | null;
  readonly low_percent: number | null;
  readonly high_percent: number | null;
}

export interface ZoneChange extends Change, Timer {
  /** These three are there only by path. */
  readonly path?: readonly string[];
  readonly id?: number;
  readonly parent_id?: number;
  readonly self_base_ns: number;
  readonly self_head_ns: number;
  readonly self_change_ns: number;
  readonly self_low_ns: number | null;
  readonly self_high_ns: number | null;
  readonly base_calls: number;
  readonly head_calls: number;
}

export interface FrameBin {
  readonly from_ns: number;
  readonly to_ns: number;
  readonly base_percent: number;
  readonly head_percent: number;
}

interface Run {
  readonly frames: number;
  readonly pid: number | null;
}

export interface Changes {
  /** Null for all processes together. */
  readonly process: string | null;
  readonly frame_set: string | null;
  readonly per: 'frame' | 'run';
  readonly intervals: 'runs' | 'slices' | null;
  readonly row_count: number;
  readonly base: readonly Run[];
  readonly head: readonly Run[];
  readonly overall: readonly Change[];
  readonly rows: readonly ZoneChange[];
  readonly distribution: readonly FrameBin[];
}

export interface ChangesReply extends Changes {
  /** Why the traces may not show the change. */
  readonly problems: readonly string[];
  /** Those that differ come first. */
  readonly tags: readonly ComparedTag[];
  /** The further processes and sets of frames that both traces have. */
  readonly others: readonly Changes[];
}

export const SIDES = ['base', 'head'] as const;
export type Side = (typeof SIDES)[number];

export function occursIn({ status }: Change, side: Side): boolean {
  return status !== (side === 'base' ? 'new' : 'vanished');
}
