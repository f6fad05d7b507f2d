// The routes behind the panels, on a trace whose numbers are known.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { after, before, describe, test } from 'node:test';

import { assertHas } from '../support/checks.mjs';
import { judderJson, sql } from '../support/judder.mjs';
import { MS, stagePanels } from '../support/panels.mjs';
import { judderPath, tempDir } from '../support/paths.mjs';
import { start, until } from '../support/processes.mjs';
import { fetchOnce, serve } from '../support/serving.mjs';

const [MAIN, WORKER, FRAMES, SERIAL, LOAD] = [1, 2, 3, 4, 6];
const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n';

function runningThreads(pid) {
  const states = readdirSync(`/proc/${pid}/task`).map((id) =>
    readFileSync(`/proc/${pid}/task/${id}/stat`, 'utf8'),
  );
  return states.filter((stat) => /\) R /.test(stat)).length;
}

describe("the panels' routes", () => {
  const trace = stagePanels('crowd');
  let server;
  const ask = (route, parameters, options) =>
    fetchOnce(`${server.url}api/${route}?${new URLSearchParams(parameters)}`, options);

  async function text(route, parameters) {
    const response = await ask(route, parameters);
    const body = await response.text();
    assert.equal(response.status, 200, body);
    return body;
  }
  const json = async (route, parameters) => JSON.parse(await text(route, parameters));

  before(async () => {
    server = await serve(trace);
  });
  after(async () => {
    assertHas(await server.stop(), { status: 0, signal: null, stderr: '' });
  });

  test('give the rows of judder report', async () => {
    const cases = [
      [{}, []],
      [{ by: 'system' }, ['--by', 'system']],
      [{ by: 'tree', tracks: WORKER }, ['--by', 'tree', '--thread', 'Worker']],
      [{ callers: 'step' }, ['--callers', 'step']],
      [{ callees: 'tick' }, ['--callees', 'tick']],
      [{ from: 12 * MS, to: 46.5 * MS }, ['--from', '12ms', '--to', '46.5ms']],
    ];
    for (const [parameters, args] of cases) {
      const { rows } = await json('report', parameters);
      assert.ok(rows.length);
      assert.deepEqual(rows, judderJson(['report', trace, ...args]).rows);
    }
  });

  test('take 10,000 tracks or none, and pass over those of another kind', async () => {
    const ids = sql(trace, "SELECT id FROM track WHERE name <> 'Main'").map(({ id }) => id);
    assert.ok(ids.length > 10000);
    const { rows } = await json('report', { tracks: [...ids, FRAMES].join() });
    assert.deepEqual(
      rows.map(({ name }) => name),
      ['job', 'step'],
    );
    assert.deepEqual((await json('report', { tracks: '' })).rows, []);
  });

  test('find the extremes and the colour of a timer, and bin its durations', async () => {
    const tick = { name: 'tick', system: 'physics' };
    const place = { track_id: MAIN, depth: 0 };
    assert.deepEqual(await json('extreme', tick), { ...place, start_ns: 90 * MS, dur_ns: 5 * MS });
    assert.deepEqual(await json('extreme', { ...tick, which: 'shortest', from: 9 * MS, to: 1e9 }), {
      ...place,
      start_ns: 10 * MS,
      dur_ns: MS,
    });
    assert.equal(await json('extreme', { ...tick, tracks: WORKER }), null);
    assert.deepEqual((await json('colors')).colors, [{ ...tick, color: 0xff8000 }]);

    const { count, exact, bins } = await json('histogram', { name: 'step' });
    assert.deepEqual({ count, exact }, { count: 30, exact: true });
    const filled = bins.filter((bin) => bin.count);
    assert.equal(filled.length, 3);
    filled.forEach((bin, index) => {
      const duration = (index + 1) * 100_000;
      assert.ok(bin.count === 10 && bin.from_ns <= duration && duration < bin.to_ns);
    });
  });

  test('sum the registers over whole frames, as SQL does frame by frame', async () => {
    const reply = await json('registers', { from: 25 * MS, to: 41 * MS });
    assertHas(reply, { frame: 2, frames: 3, start_ns: 20 * MS, dur_ns: 30 * MS, more: false });
    const expected = sql(
      trace,
      `SELECT track_id, name, sum(spent_ns) AS spent_ns, sum(spent_ns - children_ns) AS self_ns,
              sum(calls) AS calls, max(total_spent_ns) AS total_spent_ns,
              max(total_calls) AS total_calls
       FROM time_register WHERE frame BETWEEN 2 AND 4 GROUP BY 1, 2`,
    );
    assert.equal(reply.time_registers.length, 5);
    for (const row of expected) {
      const isIt = ({ track_id, name }) => track_id === row.track_id && name === row.name;
      assertHas(reply.time_registers.find(isIt), row);
    }

    const { site_id: site } = reply.time_registers.find(({ name }) => name === 'tick');
    const { points } = await json('series', { track: MAIN, site, frame: 2, frames: 4, points: 2 });
    assertHas(points[0], { frame: 2, frames: 2, spent_ns: 1.75 * MS, calls: 1, total_calls: 4 });
    assertHas(points[1], { frame: 4, self_ns: 2.55 * MS, max_ns: 3 * MS });
  });

  test('print 64-bit values in full', async () => {
    const most = '9223372036854775807';
    assert.match(await text('registers', { tracks: MAIN }), new RegExp(`"value": ${most},`));
    const last = { track: SERIAL, frame: 9, frames: 1, points: 1 };
    assert.match(await text('series', last), new RegExp(`"value": ${most}, "change": 1}`));
    assert.match(await text('counters', { tracks: SERIAL }), new RegExp(`"max": ${most},`));
    assert.match(await text('sql', { query: `SELECT ${most}` }), new RegExp(`\\[${most}\\]`));
  });

  test("weight a counter's mean by time, and bring its value into a range", async () => {
    const over = async (range) => (await json('counters', { tracks: LOAD, ...range })).counters[0];
    assertHas(await over({}), { min: 10, max: 100, mean: 27, samples: 3, max_time_ns: 10 * MS });
    assertHas(await over({ from: 5 * MS, to: 15 * MS }), { min: 10, mean: 55, samples: 1 });
    assertHas(await over({ from: 10 * MS, to: 20 * MS }), { min: 100, max: 100, mean: 100 });
    assertHas(await over({ from: 50 * MS, to: 60 * MS }), { min: 20, mean: 20, samples: 0 });
  });

  test('filter the log, and give it a page at a time', async () => {
    const times = async (filter) => (await json('log', filter)).messages.map((one) => one.time_ns);
    assert.deepEqual(await times({ level: 'info' }), [5 * MS, 35 * MS]);
    assert.deepEqual(await times({ tracks: MAIN }), [5 * MS]);
    assert.deepEqual(await times({ text: 'CHATTER 11999' }), [80 * MS + 11_999_000]);
    assert.deepEqual(await times({ from: 5 * MS + 1, to: 80 * MS }), [35 * MS]);
    const { messages, more } = await json('log');
    assert.deepEqual([messages.length, messages.at(-1).text, more], [10000, 'Chatter 9997', true]);
  });

  test('answer SQL, and say when there is more', async () => {
    assert.deepEqual(await json('sql', { query: "SELECT 1 a, 0.5 a, '+&%' b, NULL c" }), {
      columns: ['a', 'a:1', 'b', 'c'],
      rows: [[1, 0.5, '+&%', null]],
      more: false,
    });
    const { rows, more } = await json('sql', { query: ENDLESS.replace('max(i)', 'i') });
    assert.deepEqual([rows.length, more], [50000, true]);
  });

  test('refuse what is bad or too large, and say why', async () => {
    const series = { track: MAIN, site: 1, frame: 0, frames: 1, points: 1 };
    const cases = [
      ['report', { by: 'colour' }, /'by'/],
      ['report', { tracks: '1,,2' }, /'tracks'/],
      ['report', { tracks: 999999 }, /'tracks'/],
      ['report', { callers: 'a', callees: 'b' }, /not both/],
      ['histogram', { from: 5, to: 5 }, /'to'/],
      ['counters', { to: 5 }, /'from'/],
      ['extreme', { which: '' }, /'which'/],
      ['registers', { frame_track: MAIN }, /holds frames/],
      ['series', { ...series, points: 16385 }, /'points'/],
      ['series', { ...series, track: LOAD }, /neither/],
      ['log', { level: 'loud' }, /'level'/],
      ['sql', {}, /'query'/],
      ['sql', { query: 'SELECT nothing_ FROM zone' }, /no such column/],
      ['sql', { query: 'CREATE TABLE t (a)' }, /only read/],
      ['sql', { query: 'SELECT zeroblob(17000000)' }, /more than 32 MB/],
    ];
    for (const [route, parameters, reason] of cases) {
      const response = await ask(route, parameters);
      assert.match(await response.text(), reason);
      assert.equal(response.status, 400);
    }
    const { status } = await ask('sql', { query: 'x'.repeat(132_000) });
    assert.ok(status >= 400 && status < 500, `status ${status}`);
  });

  test('give an infinity as a number', async () => {
    const { rows } = await json('sql', { query: 'SELECT 1e999, -1e999, NULL' });
    assert.deepEqual(rows, [[Infinity, -Infinity, null]]);
  });

  for (const leave of ['destroy', 'resetAndDestroy']) {
    test(`cancel a query among many open files, when its client calls ${leave}()`, async () => {
      const script = 'for i in {1..600}; do exec {file}</dev/null; done; exec "$@"';
      const argv = ['bash', '-c', script, 'bash', judderPath, 'view', trace, '--no-open'];
      // Bash leaves the descriptors below 10 free, and a few connections take those.
      const crowded = start(argv, { env: { XDG_CONFIG_HOME: tempDir() } });
      const url = new URL((await crowded.expect(/^(.*)\n/))[1]);
      const path = `${url.pathname}api/sql?${new URLSearchParams({ query: ENDLESS })}`;
      const clients = Array.from({ length: 20 }, () => connect(url.port, url.hostname));
      for (const client of clients)
        client.write(`GET ${path} HTTP/1.1\r\nHost: ${url.host}\r\n\r\n`);
      await until(() => runningThreads(crowded.pid) >= 4);
      for (const client of clients) client[leave]();
      assert.equal((await fetchOnce(`${url}api/sql?query=SELECT+1`)).status, 200);
      await until(() => runningThreads(crowded.pid) === 0);
      crowded.kill('SIGTERM');
      assertHas(await crowded.ended, { status: 0, stderr: '' });
    });
  }

  test('serve tiles beside endless queries, and cancel those once they are left', async () => {
    const leaving = new AbortController();
    const endless = Array.from({ length: 20 }, () =>
      assert.rejects(ask('sql', { query: ENDLESS }, { signal: leaving.signal })),
    );
    await until(() => runningThreads(server.running.pid) >= 4);
    assert.equal((await ask('tile', { tracks: MAIN, from: 0, to: 1e8, width: 100 })).status, 200);
    leaving.abort();
    await Promise.all(endless);
    // Every slow worker had an endless query, so this is answered only if they were cancelled.
    assert.deepEqual((await json('sql', { query: 'SELECT 1' })).rows, [[1]]);
    await until(() => runningThreads(server.running.pid) === 0);
  });
});
