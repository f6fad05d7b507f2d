// `judder events` on Judder's own kinds. It agrees with SQL, however the trace was stored.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';

import { judder, judderJson, sql } from '../support/judder.mjs';
import { root, tempFile } from '../support/paths.mjs';
import { fetchOnce, serve } from '../support/serving.mjs';

// The first lacks the derived events, and the second stores them.
const original = join(root, 'tests/data/release/1.0/recorded.judder');
const rewritten = tempFile('rewritten.judder');
assert.equal(judder(['convert', original, rewritten, '--from', '1ns']).status, 0);

const TABLES = ['argument', 'fence_signal', 'fence_wait', 'flow', 'lock_wait', 'message'];
const inAnyOrder = (rows) => rows.map((row) => JSON.stringify(row)).sort();
const listed = (trace, ...args) => judderJson(['events', trace, '--kind', ...args]).events;

test('a trace has the same kinds whether or not it stores the derived ones', () => {
  const countsOf = (trace) =>
    Object.fromEntries(judderJson(['events', trace]).kinds.map(({ kind, count }) => [kind, count]));
  assert.deepEqual(countsOf(original), countsOf(rewritten));
  for (const kind of TABLES) {
    assert.equal(countsOf(original)[kind], sql(original, `SELECT * FROM ${kind}`).length, kind);
  }
});

for (const [name, trace] of Object.entries({ original, rewritten })) {
  test(`the command and the panel have the rows of SQL in the ${name} trace`, async (t) => {
    const { url, stop } = await serve(trace);
    t.after(() => stop());
    for (const kind of TABLES) {
      const rows = inAnyOrder(sql(trace, `SELECT * FROM ${kind}`));
      const page = await (await fetchOnce(`${url}api/events?kind=${kind}`)).json();
      assert.deepEqual(inAnyOrder(listed(trace, kind)), rows);
      assert.deepEqual(inAnyOrder(page.events), rows);
      assert.deepEqual(
        page.columns.map((column) => column.name),
        Object.keys(page.events[0]),
      );
    }
  });

  test(`a wait is found by the name of its fence in the ${name} trace`, () => {
    const waits = listed(trace, 'fence_wait');
    const { fence } = waits[0];
    assert.deepEqual(
      listed(trace, 'fence_wait', '--text', fence),
      waits.filter((wait) => wait.fence === fence),
    );
  });
}
