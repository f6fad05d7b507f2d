// A zone of no length shares its track, start and depth with the next, but not its arguments.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { chrome, imported, rowsOf } from '../support/imports.mjs';
import { judder, judderJson } from '../support/judder.mjs';
import { tempFile } from '../support/paths.mjs';
import { fetchOnce, serve } from '../support/serving.mjs';

const OWNERS = `SELECT z.name, a.value FROM zone z JOIN argument a USING (track_id, start_ns)
  WHERE a.zone_number = z.number ORDER BY 1, 2`;

/** Nested zones on two threads, most of no length. Each that has an argument gives its own name. */
function tiedEvents(seed) {
  let state = seed * 7919 + 1;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  const events = [];
  for (const tid of [1, 2]) {
    const open = [];
    for (let ts = 0, step = 0; step < 300 || open.length; step++) {
      if (below(6) === 0) ts++;
      if (step >= 300 || open.length > 3 || (open.length && below(2))) {
        events.push({ ph: 'E', name: open.pop(), ts, tid });
        continue;
      }
      const name = `zone ${events.length}`;
      open.push(name);
      events.push({ ph: 'B', name, ts, tid, args: below(4) ? { of: name } : {} });
    }
  }
  return events;
}

test('arguments stay with their zones in an import, and in each export', () => {
  for (const seed of process.env.JUDDER_SEED ? [Number(process.env.JUDDER_SEED)] : [1, 2, 3]) {
    const events = tiedEvents(seed);
    const names = events.flatMap(({ args }) => args?.of ?? []).sort();
    const expected = names.map((name) => [name, name]);
    const { path, rows } = imported(chrome(...events));
    assert.deepEqual(rows(OWNERS), expected, `seed ${seed}`);
    for (const name of ['copy.json', 'copy.pftrace']) {
      const copy = tempFile(name);
      assert.equal(judder(['convert', path, copy]).status, 0);
      assert.deepEqual(rowsOf(copy, OWNERS), expected, `seed ${seed}, ${name}`);
    }
  }
});

test("the viewer's server gives a zone its own arguments", async () => {
  const { path, rows } = imported(
    chrome(
      { ph: 'B', name: 'hit', ts: 0, args: { asset: 'cached' } },
      { ph: 'E', ts: 0 },
      { ph: 'B', name: 'miss', ts: 0, args: { asset: 'loaded' } },
      { ph: 'E', ts: 5 },
    ),
  );
  const zones = rows('SELECT track_id, dur_ns, depth FROM zone ORDER BY dur_ns');
  const server = await serve(path);
  const found = [];
  for (const [track, dur, depth] of zones) {
    const query = new URLSearchParams({ track, from: 0, to: 1, dur, depth });
    const zone = await (await fetchOnce(`${server.url}api/zone?${query}`)).json();
    found.push([zone.name, zone.depth, ...zone.arguments.map(({ text }) => text)]);
  }
  await server.stop();
  assert.deepEqual(found, [
    ['hit', 0, 'cached'],
    ['miss', 0, 'loaded'],
  ]);
});

test('explain names the zone of each argument', () => {
  const frames = Array.from({ length: 20 }, (_, n) => ({
    ph: 'X',
    name: 'frame',
    ts: n * 1e3,
    dur: 1e3,
  }));
  const trace = chrome(
    ...frames,
    { ph: 'B', name: 'frame', ts: 2e4 },
    { ph: 'B', name: 'hit', ts: 2e4, args: { asset: 'cached' } },
    { ph: 'E', ts: 2e4 },
    { ph: 'B', name: 'miss', ts: 2e4, args: { asset: 'loaded' } },
    { ph: 'E', ts: 5e4 },
    { ph: 'E', ts: 5e4 },
  );
  const { frames: told } = judderJson([
    'explain',
    trace,
    '--frames-from',
    'frame',
    '--frame',
    '20',
  ]);
  assert.deepEqual(
    told[0].arguments.map(({ zone, text }) => `${zone}: ${text}`),
    ['miss: loaded', 'hit: cached'],
  );
});
