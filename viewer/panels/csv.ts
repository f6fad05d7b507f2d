// CSV in which text stays text.

import type { Value } from '../data/exact';

/** What a spreadsheet would run as a formula, by the rule of src/base/printer.c. */
const FORMULA =
  /^[\t\r\n]|^[\s\u0085\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064]*[=+\-@\uff1d\uff0b\uff0d\uff20]/;

function field(value: Value): string {
  if (typeof value !== 'string') return value?.toString() ?? '';
  const text = FORMULA.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function toCsv(lines: readonly (readonly Value[])[]): string {
  return lines.map((values) => `${values.map(field).join()}\n`).join('');
}
