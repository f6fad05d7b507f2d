// One stream of events gives the same rows inside the program as from the file.
// JUDDER_SEED=N runs that seed alone, and JUDDER_SEEDS=N the first N.
import assert from 'node:assert/strict';
import test from 'node:test';

import { assertClean } from '../support/checks.mjs';
import { judderJson, record } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';

const { JUDDER_SEED, JUDDER_SEEDS = 3 } = process.env;
const seeds = JUDDER_SEED ? [JUDDER_SEED] : [...Array(Number(JUDDER_SEEDS)).keys()];

const VIEWS = [
  ...['zone', 'path', 'tree', 'hierarchy', 'system'].map((view) => `--by ${view}`),
  ...['--callers solve', '--callees größe', '--callers step --by path'],
];
const SORTS = ['total', 'self', 'mean', 'calls', 'max', 'min', 'worst-lap', 'none'];
const EXTRAS = ['--per-thread', '--thread Odd', '--system physics', '--depth 3', '--limit 9'];
const AT_EXIT = '--by tree --per-thread --columns extended';

// Every view and every sort for each seed, in pairs that shift from one seed to the next.
function questions(seed) {
  const pick = (list, i) => list[(i + Number(seed)) % list.length];
  return VIEWS.flatMap((view, i) => [
    `${view} --columns extended --sort ${pick(SORTS, i)}`,
    `${view} ${pick(EXTRAS, i)} --sort ${pick(SORTS, i + 4)}`,
  ]);
}

/** Pairs each report of the program's with that of `judder report`. */
function reportPairs(seed, lines, env) {
  const argv = [program('random_zones'), `${seed}`, ...lines.map((line) => `${line} --json`)];
  const { trace, stdout, stderr } = record(argv, {
    env: { ...env, JUDDER_STATS: `${AT_EXIT} --json` },
  });
  assertClean(trace, { frames: 11, threads: 5 });
  const documents = [...stdout.trimEnd().split('\n'), stderr];
  return [...lines, AT_EXIT].map((line, i) => ({
    line,
    inside: JSON.parse(documents[i]),
    filed: judderJson(['report', trace, ...line.split(' ')]),
  }));
}

// Threads that start together may be listed in either order.
const byThread = (rows) => [...rows].sort((a, b) => (a.tid ?? 0) - (b.tid ?? 0));

/** The rows have to be the same, but for times within `margin(row, key)`. */
function assertNear({ line, inside, filed }, margin) {
  const [actual, expected] = [inside.rows, filed.rows].map(byThread);
  assert.equal(actual.length, expected.length, line);
  expected.forEach((row, i) => {
    for (const [key, value] of Object.entries(row)) {
      const message = `${line}: ${key} of ${row.path ?? row.name}: ${actual[i][key]}, not ${value}`;
      if (!/_ns$|_percent$/.test(key)) assert.deepEqual(actual[i][key], value, message);
      else assert.ok(Math.abs(actual[i][key] - value) <= margin(row, key), message);
    }
  });
}

for (const seed of seeds) {
  test(`seed ${seed}: identical where ticks are nanoseconds`, () => {
    const exact = questions(seed);
    const compensated = ['zone', 'tree'].map(
      (view) => `--compensate --by ${view} --sort none --columns extended`,
    );
    const env = { JUDDER_CLOCK: 'monotonic' };
    for (const pair of reportPairs(seed, [...exact, ...compensated], env)) {
      const { line, inside, filed } = pair;
      assert.ok(filed.rows.length > 0, line);
      assert.deepEqual(inside.worst_lap, filed.worst_lap, line);
      if (!compensated.includes(line)) {
        assert.deepEqual(byThread(inside.rows), byThread(filed.rows), line);
        continue;
      }
      // The overhead is fractional, so a half may round either way.
      assertNear(pair, (row, key) => (key.endsWith('_ns') ? 1 : 0.002));
      assert.equal(inside.overhead.paused_ns, filed.overhead.paused_ns);
    }
  });
}

// The two sides each measure the counter's rate, and the file rounds every edge to a nanosecond.
test("the processor's counter agrees within its conversion", () => {
  const [pair] = reportPairs(seeds[0], ['--sort none'], { JUDDER_CLOCK: '' });
  const zones = pair.filed.rows.reduce((sum, row) => sum + row.count, 0);
  const rounding = { total_ns: 2 * zones, self_ns: 2 * zones };
  assertNear(pair, (row, key) => row[key] * 0.05 + (rounding[key] ?? 2));
});
