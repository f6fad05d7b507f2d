// What the process tests ask of a trace, in forms that compare well with deepEqual.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { info, report } from './judder.mjs';
import { root } from './paths.mjs';

/** The number of zones on each call path, as {'outer/inner': 3}. */
export function callCounts(trace, ...args) {
  const rows = report(trace, '--by', 'path', ...args).filter((row) => row.count);
  return Object.fromEntries(rows.map((row) => [row.path.join('/'), row.count]));
}

/** The counts of info's diagnostics, summed by kind. */
export function diagnosticCounts({ diagnostics }) {
  const counts = {};
  for (const { kind, count } of diagnostics) counts[kind] = (counts[kind] ?? 0) + count;
  return counts;
}

/** Asserts that `actual` has these values, whatever else it has. */
export function assertHas(actual, expected) {
  const chosen = Object.keys(expected).map((key) => [key, actual[key]]);
  assert.deepEqual(Object.fromEntries(chosen), expected);
}

/** Asserts that a trace is whole and has no diagnostic, and that info also says `expected`. */
export function assertClean(trace, expected = {}) {
  const clean = { diagnostics: [], complete: true, lost_zones: 0, unfinished_zones: 0 };
  assertHas(info(trace), { ...clean, ...expected });
}

/** The number of the one line of a source file that holds `text`. */
export function lineOf(file, text) {
  const lines = readFileSync(join(root, file), 'utf8').split('\n');
  assert.equal(lines.filter((line) => line.includes(text)).length, 1, `lines with ${text}`);
  return lines.findIndex((line) => line.includes(text)) + 1;
}

/** Options for a test that cannot work under the named sanitizers. */
export function except(sanitizers, reason) {
  const inUse = (process.env.JUDDER_SANITIZE ?? '').split(',');
  return { skip: sanitizers.some((name) => inUse.includes(name)) && reason };
}
