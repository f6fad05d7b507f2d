// Locks, from the marks of a real program to `judder locks` and SQL.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { assertClean, assertHas, diagnosticCounts, except } from '../support/checks.mjs';
import { info, judder, judderJson, record, report, sql } from '../support/judder.mjs';
import { program, root, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const play = (...words) => record([program('locks'), ...words]).trace;
const locks = (trace, ...args) => judderJson(['locks', trace, ...args]);
const holdCounts = (trace) =>
  Object.fromEntries(locks(trace).locks.map(({ name, holds }) => [name, holds]));

/** Every wait as "thread lock holder outcome", sorted. */
function waitsOf(trace) {
  const query = `SELECT w.name AS thread, lock, h.name AS holder, outcome FROM lock_wait l
    JOIN track w ON w.id = waiter_track_id LEFT JOIN track h ON h.id = holder_track_id`;
  return sql(trace, query)
    .map((row) => Object.values(row).filter(Boolean).join(' '))
    .sort();
}

describe('a contended lock', () => {
  const trace = play('handover');
  const [wait] = sql(trace, 'SELECT * FROM lock_wait');

  test('is ranked first, and names its holder and the zone that it was in', () => {
    assertClean(trace);
    const { locks: ranked, worst } = locks(trace);
    assert.equal(ranked.length, 2);
    assertHas(ranked[0], { name: 'scene', waits: 1, waiters: 1, holds: 2, holder: 'Loader' });
    assertHas(ranked[0], { waited_ns: wait.dur_ns, max_wait_ns: wait.dur_ns });
    assertHas(ranked[1], { name: 'audio', waited_ns: 0, holds: 1000, holder: null });
    assert.ok(wait.dur_ns >= 4.9e6 && ranked[0].max_hold_ns >= 4.9e6);
    assert.equal(worst.length, 1);
    assertHas(worst[0], {
      lock: 'scene',
      waiter: 'Renderer',
      holder: 'Loader',
      holder_zone: 'rebuild',
    });
    const { stdout } = judder(['locks', trace]);
    assert.match(stdout, /^scene .* Loader\naudio .*\n\nWorst waits:\n.*\nscene .* acquired\n$/m);
    assert.match(
      judder(['locks', trace, '--csv']).stdout,
      /^name,waited_ns,.*\nscene,.*\naudio,.*\n$/,
    );
  });

  test('shows the wait under its thread, with an arrow from the release', () => {
    const zones = (name, system) =>
      sql(
        trace,
        `SELECT parent_id, start_ns, end_ns FROM zone z JOIN track ON id = track_id
         WHERE kind = 'lock' AND z.name = '${name}' AND z.system = '${system}' ORDER BY start_ns`,
      );
    const { waiter_track_id: track_id, holder_track_id, start_ns, end_ns, released_ns } = wait;
    assert.deepEqual(zones('wait for scene', 'lock wait'), [
      { parent_id: track_id, start_ns, end_ns },
    ]);
    const [before, after] = zones('scene', 'lock');
    assertHas(before, { parent_id: holder_track_id });
    assertHas(after, { parent_id: track_id, start_ns: end_ns });
    assert.equal(released_ns, before.end_ns);
    assert.deepEqual(sql(trace, 'SELECT * FROM flow').map(Object.values), [
      ['scene', holder_track_id, released_ns, track_id, end_ns],
    ]);
  });

  test('is found by range, by thread and by a moment within the wait', () => {
    const names = (...args) => locks(trace, ...args).locks.map(({ name }) => name);
    assert.deepEqual(names('--frame', '1'), ['audio']);
    assert.deepEqual(names('--thread', 'Renderer'), ['scene']);
    const middle = wait.start_ns + 1000;
    const [clipped] = locks(trace, '--from', `${middle}ns`, '--to', `${middle + 500}ns`).locks;
    assertHas(clipped, { waited_ns: 500, held_ns: 500, max_wait_ns: wait.dur_ns });
    const around = `SELECT lock FROM lock_wait WHERE start_ns < ${middle} AND end_ns > ${middle + 9}`;
    assert.deepEqual(sql(trace, around), [{ lock: 'scene' }]);
    assert.deepEqual(locks(trace, '--worst', '0').worst, []);
    const refused = judder(['locks', trace, '--thread', 'Nobody']);
    assert.equal(refused.status, 2);
    assert.match(refused.stderr, /no thread .*'Nobody'/);
  });

  test("leaves its thread's own report alone", () => {
    const names = report(trace).map(({ name }) => name);
    assert.deepEqual(names.sort(), ['contend', 'rebuild']);
  });
});

test('300 threads wait for one lock', () => {
  const trace = play('crowd', '300');
  assertClean(trace);
  assertHas(locks(trace).locks[0], { waits: 300, waiters: 300, holds: 301 });
  const known = 'SELECT count(holder_track_id) AS holders FROM lock_wait';
  assert.deepEqual(sql(trace, known), [{ holders: 300 }]);
});

test('a deadlock is named when the program is killed', () => {
  const { trace } = record([program('locks'), 'deadlock'], { status: 137 });
  assert.deepEqual(waitsOf(trace), [
    'Bystander scene Game unfinished',
    'Game audio Mixer unfinished',
    'Mixer scene Game unfinished',
  ]);
  const named = info(trace).diagnostics.filter(({ kind }) => kind === 'deadlock');
  assert.equal(named.length, 1);
  assert.match(named[0].message, /(Game|which) waits for the lock "audio", held by Mixer/);
  assert.match(named[0].message, /(Mixer|which) waits for the lock "scene", held by Game/);
  assert.doesNotMatch(named[0].message, /Bystander/);
  const mixer = locks(trace).worst.find(({ waiter }) => waiter === 'Mixer');
  assertHas(mixer, { holder_zone: 'play sound', outcome: 'unfinished' });
});

test('a failed try is no wait, and a timeout is one', () => {
  const trace = play('timeout');
  assertClean(trace);
  assert.deepEqual(waitsOf(trace), ['Impatient scene Holder gave_up']);
  assert.deepEqual(holdCounts(trace), { scene: 1 });
});

test('recursion, conditions, any order of release and stray marks', () => {
  const trace = play('kinds');
  assertClean(trace);
  assert.deepEqual(holdCounts(trace), { recursive: 2, audio: 2, node: 2, 'unnamed lock': 2 });
  assert.deepEqual(waitsOf(trace), []);
  assert.deepEqual(sql(trace, 'SELECT name FROM zone WHERE unfinished OR depth'), []);
});

test('switching the system leaves no hold open, and no holder unknown', () => {
  const trace = play('switches');
  assert.deepEqual(holdCounts(trace), { audio: 1, scene: 1 });
  assert.deepEqual(waitsOf(trace), ['Waiter scene Holder acquired']);
  assert.deepEqual(sql(trace, 'SELECT name FROM zone WHERE unfinished'), []);
});

test('locks past the limit of a thread are counted', () => {
  const trace = play('hoard', '260');
  assert.deepEqual(holdCounts(trace), { 'unnamed lock': 256 });
  assert.deepEqual(diagnosticCounts(info(trace)), { too_many_locks: 4 });
});

test('a trace without locks says how to get some', () => {
  const { trace } = record([program('script_vm')]);
  assert.match(judder(['locks', trace]).stdout, /^No locks\. .*judder_mutex/);
  assert.deepEqual(locks(trace), { locks: [], worst: [] });
});

describe('judder::lockable', () => {
  test('records every way of taking a lock', () => {
    const { trace, stderr } = record([program('lockables')]);
    assert.equal(stderr, '');
    const held = { first: 3, second: 1, recursive: 1, timed: 1, basic: 1, readers: 1, pthread: 1 };
    assert.deepEqual(holdCounts(trace), held);
    const waits = 'SELECT lock, outcome, holder_track_id > 0 FROM lock_wait ORDER BY start_ns';
    assert.deepEqual(sql(trace, waits).map(Object.values), [
      ['timed', 'gave_up', 1],
      ['basic', 'acquired', null],
      ['readers', 'acquired', null],
      ['readers', 'gave_up', null],
      ['basic', 'gave_up', 1],
    ]);
    const shared = `SELECT name FROM zone WHERE system = 'shared lock'`;
    assert.deepEqual(sql(trace, shared), [{ name: 'readers' }]);
  });

  const plainBuild = except(['address', 'thread'], 'one build of the tests is enough for this');
  test('still locks under JUDDER_DISABLE, with no warning or library', plainBuild, () => {
    const output = tempFile('lockables');
    const flags = '-std=c++11 -Wall -Wextra -Wpedantic -Wshadow -Werror -DJUDDER_DISABLE -pthread';
    const argv = ['clang++', ...flags.split(' '), '-Iinclude', 'tests/programs/lockables.cpp'];
    assertHas(run([...argv, '-o', output], { cwd: root }), { status: 0, stderr: '' });
    assert.equal(run([output]).status, 0);
  });
});
