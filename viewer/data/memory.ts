// The replies about allocations: api/memory and api/memory_flame.

import type { FlameRow } from './stacks';

export interface PoolRow {
  readonly pool: string;
  readonly pid: number;
  readonly bytes: number;
  readonly count: number;
  /** At which its live memory was taken. */
  readonly time_ns?: number;
  /** These are of a range. */
  readonly peak_bytes?: number;
  readonly added_bytes?: number;
}

export interface MemoryGroup {
  readonly pool: string;
  readonly pid: number;
  readonly name: string;
  readonly function: string | null;
  readonly file: string | null;
  readonly line: number | null;
  readonly bytes: number;
  readonly count: number;
  /** These are of a range. */
  readonly per_frame?: number | null;
  readonly transient?: number | null;
  readonly added_bytes?: number;
}

export interface MemoryReply {
  readonly pools: readonly PoolRow[];
  readonly growth?: readonly { readonly pid: number; readonly text: string }[];
  readonly groups: readonly MemoryGroup[];
  readonly group_count: number;
}

export interface WeighedRow extends Omit<FlameRow, 'wait' | `${string}_ns`> {
  readonly weight: number;
  readonly self_weight: number;
}

export interface WeighedReply {
  readonly total_weight: number;
  /** The widest first. */
  readonly rows: readonly WeighedRow[];
  readonly more: boolean;
}
