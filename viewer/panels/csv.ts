// CSV in which text stays text.

import type { Value } from '../data/exact';

/** What a spreadsheet would run as a formula. */
const FORMULA = /^[\t\r]|^\s*[=+\-@]/;

function field(value: Value): string {
  if (typeof value !== 'string') return value?.toString() ?? '';
  const text = FORMULA.test(value) ? `'${value}` : value;
  return /[",\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function toCsv(lines: readonly (readonly Value[])[]): string {
  return lines.map((values) => `${values.map(field).join()}\n`).join('');
}
