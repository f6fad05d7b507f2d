// The reply of api/compare, as docs/ci.md gives it, and its numbers in the command line's words.

import { formatCount, formatDuration, formatValue } from '../lib/format';
import type { Timer } from '../panels/replies';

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

export interface Changes {
  readonly per: 'frame' | 'run';
  readonly intervals: 'runs' | 'slices' | null;
  readonly row_count: number;
  readonly base: readonly { readonly frames: number }[];
  readonly head: readonly { readonly frames: number }[];
  readonly overall: readonly Change[];
  readonly rows: readonly ZoneChange[];
  readonly distribution: readonly FrameBin[];
}

export const SIDES = ['base', 'head'] as const;
export type Side = (typeof SIDES)[number];

function signOf(value: number): string {
  return value > 0 ? '+' : value < 0 ? '−' : '';
}

export function formatShift(ns: number): string {
  return signOf(Math.round(ns)) + formatDuration(Math.abs(ns));
}

function formatPercent(percent: number): string {
  const size = Math.abs(percent);
  return `${signOf(percent)}${size < 999.95 ? size.toFixed(1) : formatCount(Math.round(size))}%`;
}

/** Whether an interval says that a change may be noise. */
export function includesZero(low: number | null, high: number | null): boolean {
  return low !== null && high !== null && low <= 0 && high >= 0;
}

export function describePercent(change: Change): string {
  const { status = 'both', change_ns, change_percent, low_ns, high_ns } = change;
  if (status !== 'both') return status;
  const doubt = change_ns && includesZero(low_ns, high_ns) ? '~ ' : '';
  return change_percent === null ? '–' : doubt + formatPercent(change_percent);
}

export function describeInterval(change: Change): string {
  const { status = 'both', low_ns, high_ns, low_percent, high_percent } = change;
  if (low_ns === null || high_ns === null) return '–';
  return status === 'both' && low_percent !== null && high_percent !== null
    ? `${formatPercent(low_percent)} to ${formatPercent(high_percent)}`
    : `${formatShift(low_ns)} to ${formatShift(high_ns)}`;
}

export function describeCalls({ base_calls, head_calls }: ZoneChange): string {
  const [base, head] = [base_calls, head_calls].map((calls) => formatValue(calls, ''));
  return base === head ? base : `${base} to ${head}`;
}

export function occursIn({ status }: Change, side: Side): boolean {
  return status !== (side === 'base' ? 'new' : 'vanished');
}
