// What the routes of the panels answer, as docs/reference/routes.md gives it.

import type { Message } from './api';
import type { ChangesReply } from './changes';
import type { Exact, Value } from './exact';
import type { Explanations } from './explanations';
import type { MemoryReply, WeighedReply } from './memory';
import type { Crash, FlameReply, SourceReply, Stack, Wait } from './stacks';

/** The server's limits on a report. */
export const ROW_LIMIT = 50_000;
export const DEPTH_LIMIT = 64;

export interface Timer {
  readonly name: string;
  readonly system: string;
}

export interface ReportRow extends Timer {
  /** Only in a tree, whose rows come depth first. */
  readonly path?: readonly string[];
  readonly count: number;
  readonly total_ns: number;
  readonly total_percent: number;
  readonly self_ns: number;
  readonly self_percent: number;
  /** These three are null if no call was ended. */
  readonly mean_ns: number | null;
  readonly min_ns: number | null;
  readonly max_ns: number | null;
}

export interface Bin {
  readonly from_ns: number;
  readonly to_ns: number;
  readonly count: number;
}

export interface FrameSpan {
  readonly frame: number;
  readonly frames: number;
  readonly start_ns: number;
  readonly dur_ns: number;
}

interface TimeMetrics {
  readonly spent_ns: number;
  readonly self_ns: number;
  readonly calls: number;
  readonly total_spent_ns: number;
  readonly total_calls: number;
}

interface ValueMetrics {
  readonly value: Exact;
  readonly change: Exact;
}

export type Metrics = Partial<TimeMetrics & ValueMetrics>;

/** A time register, or one value of a value register. */
export interface Register extends Timer, Metrics {
  readonly track_id: number;
  readonly file: string;
  readonly line: number;
  /** Of a time register. */
  readonly site_id?: number;
  /** Of a value. */
  readonly thread_track_id?: number;
  readonly label?: string;
  readonly index?: number;
}

export interface Series {
  readonly exact: boolean;
  readonly points: readonly (FrameSpan & Metrics)[];
}

/** A value that is NaN or infinite is null. */
export interface Counter extends Timer {
  readonly track_id: number;
  readonly label: string;
  readonly unit: string;
  readonly samples: number;
  readonly min: Exact | null;
  readonly max: Exact | null;
  readonly mean: Exact | null;
  readonly last: Exact | null;
  readonly min_time_ns: number;
  readonly max_time_ns: number;
}

type WindowTimes = Readonly<Record<'count' | 'total_ns' | 'mean_ns' | 'min_ns' | 'max_ns', number>>;

/** `run` and `idle` are null if no window has a load. */
export interface LevelSummary {
  readonly track_id: number;
  readonly frequency_hz: number;
  readonly total_percent: number;
  readonly time: WindowTimes;
  readonly run: WindowTimes | null;
  readonly idle: WindowTimes | null;
}

export interface Hitch {
  readonly number: number;
  readonly start_ns: number;
  readonly dur_ns: number;
}

export interface EventKinds {
  readonly kinds: readonly { kind: string; count: number; purpose: string }[];
  readonly sums: readonly { kind: string; column: string; sum: Exact | null }[];
}

export interface EventColumn {
  readonly name: string;
  /** An event starts at its "start", and is about its "actor", which is a track. */
  readonly form: 'start' | 'time' | 'duration' | 'actor' | 'track' | 'count' | 'number' | 'text';
}

export type EventRow = Readonly<Record<string, Value | boolean>>;

export interface Replies {
  explain: Explanations;
  hitches: { hitches: Hitch[] };
  compare: ChangesReply;
  report: { rows: ReportRow[] };
  colors: { colors: (Timer & { color: number })[] };
  extreme: { track_id: number; depth: number; start_ns: number; dur_ns: number } | null;
  histogram: { count: number; exact: boolean; bins: Bin[] };
  registers: FrameSpan & { time_registers: Register[]; value_registers: Register[]; more: boolean };
  series: Series;
  counters: { counters: Counter[] };
  frequency: { levels: LevelSummary[] };
  log: { messages: Message[]; more: boolean };
  event_kinds: EventKinds;
  events: { columns: EventColumn[]; events: EventRow[]; more: boolean };
  source: SourceReply;
  flame: FlameReply;
  memory: MemoryReply;
  memory_flame: WeighedReply;
  wait: Wait | null;
  zone_stack: Stack;
  attached_stacks: { stacks: Stack[] };
  crashes: { crashes: Crash[] };
  sql: { columns: string[]; rows: Value[][]; more: boolean };
}
