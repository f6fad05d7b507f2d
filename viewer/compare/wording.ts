// The numbers of a comparison, in the command line's words.

import type { Change, Changes, ZoneChange } from '../data/changes';
import { formatCount, formatDuration, formatValue } from '../lib/format';

function signOf(value: number): string {
  return value > 0 ? '+' : value < 0 ? '−' : '';
}

export function formatShift(ns: number): string {
  return signOf(Math.round(ns)) + formatDuration(Math.abs(ns));
}

function formatPercent(percent: number): string {
  const size = Math.abs(percent);
  return `${size < 0.05 ? '' : signOf(percent)}${size < 999.95 ? size.toFixed(1) : formatCount(Math.round(size))}%`;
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

export function nameSubject({ process, frame_set }: Changes): string {
  return [process, frame_set].filter(Boolean).join(' · ');
}

/** With the change of the mean, which is the last of the overall ones. */
export function describeSubject(changes: Changes): string {
  const mean = changes.overall.at(-1);
  return `${nameSubject(changes)}: ${mean ? describePercent(mean) : '–'}`;
}

export function describeCalls({ base_calls, head_calls }: ZoneChange): string {
  const [base, head] = [base_calls, head_calls].map((calls) => formatValue(calls, ''));
  return base === head ? base : `${base} to ${head}`;
}
