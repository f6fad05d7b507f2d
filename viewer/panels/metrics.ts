// What can be read from a register, in its table and in its graph.

import { formatExact, type Exact } from '../data/exact';
import type { Metrics, Register } from '../data/replies';
import { formatDuration, formatValue } from '../lib/format';

export interface Metric {
  readonly title: string;
  readonly key: keyof Metrics;
  /** Of its column, in pixels. */
  readonly width: number;
  readonly format: (value: Exact) => string;
}

const asTime = (value: Exact) => formatDuration(Number(value));
/** A mean over frames need not be whole. */
const asCalls = (value: Exact) => formatValue(Number(value), '');

export const METRICS = {
  Time: [
    { title: 'Inclusive', key: 'spent_ns', width: 84, format: asTime },
    { title: 'Exclusive', key: 'self_ns', width: 84, format: asTime },
    { title: 'Calls', key: 'calls', width: 98, format: asCalls },
    { title: 'Accumulated time', key: 'total_spent_ns', width: 136, format: asTime },
    { title: 'Accumulated calls', key: 'total_calls', width: 136, format: asCalls },
  ],
  Values: [
    { title: 'Value', key: 'value', width: 200, format: formatExact },
    { title: 'Change', key: 'change', width: 200, format: formatExact },
  ],
} satisfies Record<string, readonly Metric[]>;

export type RegisterKind = keyof typeof METRICS;

export function idOfRegister({ track_id, site_id }: Register): string {
  return `${track_id}.${site_id ?? ''}`;
}

export function threadOf(register: Register): number {
  return register.thread_track_id ?? register.track_id;
}

export function nameOfRegister({ name, label, index = 1 }: Register): string {
  if (label) return `${name} · ${label}`;
  return index > 1 ? `${name} · ${index}` : name;
}
