// The two collections of traces: the quirks of tests/data, and real files of other tools.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertHas, diagnosticCounts } from '../support/checks.mjs';
import {
  assertRefused,
  imported,
  needsRealTraces,
  quirks,
  realTraces,
  rowsOf,
} from '../support/imports.mjs';
import { info, judder } from '../support/judder.mjs';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

for (const [name, expected] of Object.entries(readJson(join(quirks, 'expected.json')))) {
  test(`${name}: ${expected.about}`, () => {
    const input = join(quirks, name);
    if (expected.refused) {
      assertRefused(['info', input], new RegExp(`${expected.refused} at byte \\d+`));
      return;
    }
    const { path, stderr, rows } = imported(input);
    assert.deepEqual(rows('SELECT name, dur_ns, self_ns FROM zone').sort(), expected.zones.sort());
    assert.equal(stderr.split('\n').length - 1, expected.warns ? 1 : 0, stderr);
    const { threads = 1, flows = 0 } = { threads: expected.flows && 2, ...expected };
    assertHas(info(path), { threads, flows, complete: name !== 'cut-object.json' });
  });
}

test('names with markup stay text on the terminal and in CSV', () => {
  const input = join(quirks, 'markup-names.json');
  const text = judder(['report', input]).stdout;
  assert.ok(text.includes('\\x1b[31mred %s') && !text.includes('\x1b'), text);
  const csv = judder(['convert', input, '-', '--format', 'csv']).stdout;
  assert.match(csv, /^'=1\+1,/m);
  assert.match(csv, /^"it's, ""quoted""",/m);
});

const PROGRAM_ZONES = `zone z JOIN track t ON t.id = z.track_id
  WHERE t.kind IN ('thread', 'gpu') AND NOT unfinished`;

function checkRealTrace(input, expected) {
  const { path, rows } = imported(input);
  const names = rows(`SELECT z.name, count(*), sum(dur_ns) FROM ${PROGRAM_ZONES} GROUP BY 1`);
  const sum = (column) => names.reduce((total, row) => total + row[column], 0);
  assert.deepEqual(
    [names.length, sum(1), sum(2)],
    [expected.distinct_names, expected.sync_slices, expected.sync_total_ns],
  );
  for (const { name, count, total_ns } of expected.names)
    assert.deepEqual(
      names.find(([each]) => each === name),
      [name, count, total_ns],
    );

  const [[spans, samples]] = rows(`SELECT count(*), (SELECT count(*) FROM counter)
    FROM zone JOIN track ON id = track_id WHERE kind = 'async' AND NOT unfinished`);
  assert.equal(spans, expected.async_slices);
  assert.equal(samples, expected.counter_samples ?? expected.counter_events ?? samples);
  const { surplus_end = 0, unfinished = 0 } = diagnosticCounts(info(path));
  assert.equal(surplus_end, expected.unmatched_e + expected.async_unmatched);
  assert.equal(
    unfinished,
    expected.unclosed_b + expected.async_unclosed + (expected.incomplete_x ?? 0),
  );
}

test(
  'real traces have the counts and totals of an independent reader',
  needsRealTraces,
  async (t) => {
    const files = readdirSync(realTraces);
    const answers = files.filter((name) => name.endsWith('.expected.json'));
    assert.ok(answers.length >= 18);
    for (const answer of answers) {
      const stem = answer.replace(/expected\.json$/, '');
      const name = files.find((each) => each.startsWith(stem) && each !== answer);
      await t.test(name, () =>
        checkRealTrace(join(realTraces, name), readJson(join(realTraces, answer))),
      );
    }
  },
);

test('real flows join the zones that Perfetto joins', needsRealTraces, () => {
  const arrows = (name) =>
    rowsOf(
      join(realTraces, name),
      `SELECT a.name || '>' || b.name FROM flow
       JOIN zone a ON a.track_id = from_track_id AND from_ns BETWEEN a.start_ns AND a.end_ns
       JOIN zone b ON b.track_id = to_track_id AND to_ns BETWEEN b.start_ns AND b.end_ns
       ORDER BY to_ns`,
    ).flat();
  const common = ['SenderB>Blergh', 'SenderA>OtherSlice', 'OtherSlice>SomeSlice'];
  assert.deepEqual(arrows('perfetto-flow-v1.json'), common);
  assert.deepEqual(arrows('perfetto-flow-v2.json'), [...common, 'OtherSlice>SomeOtherSlice']);
});

test('real GPU streams and GPU clocks are known for what they are', needsRealTraces, () => {
  const streams = "SELECT DISTINCT group_name, name FROM track WHERE kind = 'gpu' ORDER BY 2";
  assert.deepEqual(rowsOf(join(realTraces, 'kineto-cuda-alexnet.json.gz'), streams), [
    ['GPU 0', 'Device 0'],
    ['GPU 0', 'stream 20'],
    ['GPU 0', 'stream 7'],
  ]);
  const clock = "SELECT name, count(*) FROM counter WHERE name LIKE 'GPU%clock' GROUP BY 1";
  assert.deepEqual(rowsOf(join(realTraces, 'android-surfaceflinger.ftrace.txt'), clock), [
    ['GPU 0 clock', 1],
  ]);
});
