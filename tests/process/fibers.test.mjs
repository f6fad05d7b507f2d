// Zones and locks in fibers and coroutines, which are suspended and go on on other threads.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { assertClean, callCounts, diagnosticCounts, except } from '../support/checks.mjs';
import { info, judder, judderJson, record, report, sql } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const MS = 1e6;
const SEED = process.env.JUDDER_SEED ?? String(Date.now() % 1e9);
const [fibers, coroutines] = [program('fibers'), program('coroutines')];
const only = (trace, query) => Object.values(sql(trace, query)[0])[0];
const fiberTracks = (trace) => only(trace, `SELECT count(*) FROM track WHERE kind = 'fiber'`);

describe(`jobs that go from thread to thread at random (seed ${SEED})`, () => {
  function assertFollowed(trace, stdout) {
    const [runs, ...begun] = stdout.split(' ').map(Number);
    const paths = begun.map((count, depth) => [`step${'/step'.repeat(depth)}`, count]);
    assertClean(trace);
    assert.deepEqual(callCounts(trace), { scheduler: 4, ...Object.fromEntries(paths) });
    assert.deepEqual(callCounts(trace, '--kind=thread', '--system=[fiber]'), {
      'scheduler/job': runs,
    });
    assert.equal(only(trace, 'SELECT count(*) FROM fiber_run'), runs);
    assert.ok(fiberTracks(trace) <= 44, `${fiberTracks(trace)} tracks`);
    // Each zone is given its job's number as it begins, and again as it ends.
    const mixed = `SELECT count(*) AS given, count(DISTINCT value) AS jobs FROM argument
      GROUP BY track_id, zone_number HAVING given != 2 OR jobs != 1`;
    assert.deepEqual(sql(trace, mixed), []);
  }

  test('keep their zones, under the recorder', () => {
    const { trace, stdout } = record([fibers, 'migrating', SEED]);
    assertFollowed(trace, stdout);
    const moved = `SELECT 1 FROM fiber_run GROUP BY fiber_track_id HAVING count(DISTINCT track_id) > 1`;
    assert.ok(sql(trace, moved).length > 0);
    const running = only(trace, `SELECT sum(self_ns) FROM zone WHERE name = 'step'`);
    assert.ok(running <= only(trace, 'SELECT sum(end_ns - start_ns) FROM fiber_run'));
  });

  for (const variable of ['JUDDER_OUTPUT', 'JUDDER_RING'])
    test(`and with ${variable}`, () => {
      const path = tempFile();
      const { stdout } = run([fibers, 'migrating', SEED], { env: { [variable]: path } });
      assertFollowed(path, stdout);
    });

  test('statistics inside the program cut zones off at a switch, and blame nobody', () => {
    const env = { JUDDER_STATS: '--by path --json' };
    const { stdout, stderr } = run([fibers, 'migrating', SEED], { env });
    const { rows } = JSON.parse(stderr);
    const steps = rows.filter(({ name }) => name === 'step');
    const sum = (numbers) => numbers.reduce((a, b) => a + b);
    assert.equal(sum(steps.map(({ count }) => count)), sum(stdout.split(' ').slice(1).map(Number)));
    assert.ok(steps.every(({ path }) => path[0] === 'scheduler'));
    assert.equal(rows.find(({ name }) => name === 'scheduler').unfinished, 0);
  });

  test('also on stacks of their own', except(['address', 'thread'], 'it switches stacks'), () => {
    const { trace } = record([fibers, 'stacks', SEED]);
    assertClean(trace);
    assert.deepEqual(callCounts(trace), { whole: 40, 'whole/part': 40 * 300 });
  });
});

describe('many fibers', () => {
  test('share a few tracks, and keep their names', () => {
    const { trace } = record([fibers, 'short', '20000']);
    assertClean(trace);
    assert.deepEqual(callCounts(trace), { work: 20000 });
    assert.ok(fiberTracks(trace) <= 20, `${fiberTracks(trace)} tracks`);
    assert.equal(only(trace, 'SELECT count(DISTINCT name) FROM fiber_run'), 20000);
  });

  test('that are abandoned give their tracks back', () => {
    const { trace } = record([fibers, 'abandoned', '10000']);
    assert.deepEqual([info(trace).diagnostics, report(trace)[0].unfinished], [[], 10000]);
    assert.ok(fiberTracks(trace) <= 20);
  });

  test('that stay suspended are recorded up to a limit, which is told', () => {
    const { trace } = record([fibers, 'parked', '8200']);
    assert.deepEqual(callCounts(trace), { work: 8192 });
    assert.deepEqual(diagnosticCounts(info(trace)), { too_many_threads: 8 });
  });
});

test('a lock is held by its fiber, across threads and across a switch', () => {
  const { trace } = record([fibers, 'locks']);
  assertClean(trace);
  const { locks, worst } = judderJson(['locks', trace]);
  assert.deepEqual(
    locks.map(({ name, holds }) => [name, holds]),
    [
      ['level', 2],
      ['switch', 1],
    ],
  );
  assert.ok(locks[0].max_hold_ns >= 20 * MS);
  assert.deepEqual(
    worst.map(({ waiter, holder }) => [waiter, holder]),
    [['player', 'loader']],
  );
});

test('explain names the zone in the fiber, and a cut keeps that', () => {
  const { trace } = record([fibers, 'hitch']);
  const cut = tempFile();
  judder(['convert', trace, cut, '--from', '1ms']);
  for (const each of [trace, cut]) {
    const [cause] = judderJson(['explain', each]).frames[0].causes;
    assert.deepEqual([cause.path, cause.kind], [['update', 'load', 'decode'], 'slower_calls']);
    assert.ok(cause.excess_ns > 300 * MS, cause.text);
  }
});

test('explain follows a frame loop from thread to thread, and its waits to the job', () => {
  const { trace } = record([fibers, 'moving_loop']);
  const causeOf = (frame) => judderJson(['explain', trace, '--frame', frame]).frames[0].causes[0];
  assert.deepEqual([causeOf('10').path, causeOf('25').path], [['collide'], ['input']]);
});

describe('explain tells two suspensions apart', () => {
  function causesOf(inFiber) {
    const { frames } = judderJson(['explain', record([fibers, 'suspending', inFiber]).trace]);
    return [10, 20].map((wanted) => frames.find(({ number }) => number === wanted).causes[0]);
  }

  test('of the frame loop itself', () => {
    const paths = causesOf('1').map(({ path }) => path.join());
    assert.deepEqual(paths, ['read,[suspended]', 'ask,[suspended]']);
  });

  test('of a fiber for which the loop waits', () => {
    const told = causesOf('0').map(({ evidence }) => evidence.at(-1).text);
    assert.match(told[0], /^Meanwhile the fiber game was suspended for .*, in read\.$/);
    assert.match(told[1], /, in ask\.$/);
  });
});

test('a process that dies in a fiber shows the zones that it was in', () => {
  const { open_zones: open } = info(record([fibers, 'dying'], { status: 137 }).trace);
  assert.deepEqual(
    open.map(({ name }) => name),
    ['scheduler', 'doomed', 'rebuild'],
  );
});

test('--thread takes the fibers that only that thread ran, and refuses a part of one', () => {
  const tidOf = (trace) => `${only(trace, 'SELECT tid FROM track, fiber_run WHERE id = track_id')}`;
  const { trace } = record([fibers, 'short', '5']);
  assert.deepEqual(callCounts(trace, '--thread', tidOf(trace)), { work: 5 });
  const moved = record([fibers, 'locks']).trace;
  const { status, stderr } = judder(['report', moved, '--thread', tidOf(moved)]);
  assert.equal(status, 2);
  assert.match(stderr, /the fibers 'loader' .* ran on other threads too/);
});

test('the exports have the zones of fibers', () => {
  const { trace } = record([fibers, 'short', '100']);
  for (const name of ['fibers.json', 'fibers.pftrace']) {
    const exported = tempFile(name);
    judder(['convert', trace, exported]);
    assert.equal(only(exported, `SELECT count(*) FROM zone WHERE name = 'work'`), 100, name);
  }
});

for (const [mode, filler] of Object.entries({ file: 0, 'ring that has gone round': 200000 }))
  test(`a ${mode} may begin within a fiber`, () => {
    const path = tempFile();
    run([fibers, 'late', `${filler}`, path]);
    assertClean(path);
    assert.deepEqual(Object.keys(callCounts(path, '--kind=fiber')), ['outer', 'outer/inner']);
    assert.deepEqual(callCounts(path, '--kind=thread'), { own: 1 });
  });

describe('coroutines', () => {
  test('nest, and tell running from being suspended', () => {
    const { trace } = record([coroutines, 'marked']);
    assertClean(trace);
    const once = (...paths) => Object.fromEntries(paths.map((path) => [path, 1]));
    assert.deepEqual(callCounts(trace, '--kind=fiber'), {
      ...once('A', 'B', 'doomed', 'hop', 'hop/caught', 'hop/arrived', 'inner'),
      count: 2,
    });
    assert.deepEqual(callCounts(trace, '--kind=thread'), {
      ...once('frame', 'frame/between', 'frame/render'),
      'frame/next': 4,
    });
    const rows = report(trace);
    const b = rows.find(({ name }) => name === 'B');
    assert.ok(b.self_ns >= 20 * MS && b.suspended_ns >= 31 * MS, JSON.stringify(b));
    assert.equal(b.self_ns + b.suspended_ns, b.total_ns);
    const percent = rows.reduce((sum, row) => sum + row.self_percent, 0);
    assert.ok(Math.abs(percent - 100) < 0.1, `${percent}`);
  });

  for (const name of ['B', 'twin', 'stray'])
    test(`without the calls, the diagnostics point to fibers: ${name}`, () => {
      const { diagnostics } = info(record([coroutines, name]).trace);
      assert.ok(diagnostics.some(({ kind }) => kind === 'surplus_end'));
      for (const { message } of diagnostics)
        assert.match(message, new RegExp(`^zone "${name}" .* fiber or a coroutine`));
    });
});
