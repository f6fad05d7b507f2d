// Quantities as people read them, in the same words as the command line.

import { clamp } from './math';

const THIN_SPACE = '\u202f';
const DURATION_UNITS = ['ns', 'µs', 'ms', 's'];

function threeDigits(value: number): string {
  const size = Math.abs(value);
  return value.toFixed(size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

/** `value` in the largest of `units`, each `factor` times the one before, that keeps it above 1. */
function withUnit(value: number, units: readonly string[], factor = 1000): string {
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step < units.length - 1; step++) value /= factor;
  return `${step ? threeDigits(value) : Math.round(value)} ${units[step]}`;
}

/** "412 ns", "16.7 ms", "3.20 s" */
export function formatDuration(ns: number): string {
  return withUnit(ns, DURATION_UNITS);
}

/** A label on an axis, with the digits that it takes to differ from one `step` ns away. */
export function formatTick(ns: number, step: number): string {
  const power = clamp(Math.floor(Math.log10(ns) / 3), 0, DURATION_UNITS.length - 1);
  if (!power || step >= ns / 100) return formatDuration(ns);
  const decimals = clamp(Math.ceil(3 * power - Math.log10(step)), 0, 3 * power);
  return `${(ns / 1000 ** power).toFixed(decimals)} ${DURATION_UNITS[power]}`;
}

/** A moment, "3600.000 120 s", with as many groups of digits as it takes to show `step` ns. */
export function formatTime(ns: number, step = 1): string {
  const whole = Math.round(ns);
  const fraction = whole % 1e9;
  const digits = String(fraction).padStart(9, '0');
  const groups = [digits.slice(0, 3), digits.slice(3, 6), digits.slice(6)];
  const shown = groups.filter((_, index) => step < 1e9 / 1000 ** index).join(THIN_SPACE);
  return `${(whole - fraction) / 1e9}${shown && '.'}${shown} s`;
}

const wholeFormat = new Intl.NumberFormat('en-US');
const realFormat = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 4 });

/** "1,234,567" */
export function formatCount(count: number): string {
  return wholeFormat.format(count);
}

/** "1 frame", "300 frames" */
export function formatCounted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** A counter's value. That of a register is a bigint, and has all its digits. */
export function formatValue(value: number | bigint, unit: string): string {
  if (typeof value === 'bigint') return `${wholeFormat.format(value)}${unit && ' '}${unit}`;
  const size = Math.abs(value);
  if (unit === 'bytes' && size < 1e15) return withUnit(value, ['B', 'kB', 'MB', 'GB', 'TB'], 1024);
  if (unit === 'Hz' && size >= 1000 && size < 1e12)
    return withUnit(value, ['Hz', 'kHz', 'MHz', 'GHz']);
  let number = size >= 1000 ? formatCount(Math.round(value)) : realFormat.format(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) number = value.toExponential(3);
  return unit ? `${number} ${unit}` : number;
}

/** The last name of a path, from any system. */
export function baseName(path: string): string {
  return path.replace(/.*[\\/]/, '');
}
