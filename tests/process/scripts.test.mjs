// Script sampling: the calls for any VM, and the adapter for Lua.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, assertHas, callCounts, except, lineOf } from '../support/checks.mjs';
import { info, judder, judderJson, record, report, sql } from '../support/judder.mjs';
import { build, program, root, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const MS = 1e6;
const host = join(build, 'examples/lua_host');
const runScript = (path, options) => record([host, path], { cwd: root, ...options });
const engine = (...words) => record([program('lua_engine'), ...words]);
const promptSignals = except(['thread'], 'it holds a signal back until the next call that it sees');

/** The total time on each sampled call path, as {'outer/inner': ns}. */
function sampled(trace, ...args) {
  const rows = report(trace, '--kind', 'script', '--by', 'path', ...args);
  return Object.fromEntries(rows.map((row) => [row.path.join('/'), row.total_ns]));
}

function assertSampled(paths, ...expected) {
  const missing = expected.filter((path) => !paths[path]);
  assert.deepEqual(missing, [], Object.keys(paths).slice(0, 60).join('\n'));
}

describe('any VM', () => {
  const { trace } = record([program('script_vm'), 'deep']);
  const zonesOn = (track) =>
    sql(
      trace,
      `SELECT z.* FROM zone z JOIN track t ON id = track_id WHERE t.name = '${track}'
       ORDER BY start_ns, depth`,
    );

  test('gets a flame chart in which consecutive samples have merged', () => {
    assertClean(trace, { zones: 1 });
    const zones = zonesOn('VM');
    const shape = ({ name, depth, start_ns, dur_ns }) =>
      [name, depth, (start_ns - zones[0].start_ns) / MS, dur_ns / MS].join(' ');
    assert.deepEqual(zones.map(shape), [
      'tick 0 0 4',
      'think 1 0 3',
      '<b>draw</b> 1 3 1',
      'tick 0 7 5',
      'think 1 7 5',
    ]);
    assertHas(zones[1], { system: 'script', file: 'ai.vm', line: 20, estimated: 1 });
    assertHas(zonesOn('Main')[0], { name: 'wait', file: 'game.vm', line: 7, estimated: 0 });
  });

  test('keeps the outer frames of a stack that is too deep', () => {
    const zones = zonesOn('Script');
    assert.deepEqual([zones.length, zones[0].name], [4096, 'tick']);
  });

  test('is marked as estimated, and kept out of the report on threads', () => {
    const tracks = `SELECT t.kind, t.estimated, p.name FROM track t JOIN track p ON p.id = t.parent_id
      WHERE t.name = 'VM'`;
    assert.deepEqual(sql(trace, tracks), [{ kind: 'script', estimated: 1, name: 'Main' }]);
    assert.equal(judderJson(['report', trace, '--kind', 'script']).estimated, true);
    assert.match(judder(['report', trace, '--kind', 'script']).stdout, /samples are estimated/);
    assert.equal(judderJson(['report', trace]).estimated, false);
    assert.deepEqual(callCounts(trace), { wait: 1 });
    assert.equal(report(trace, '--kind', 'script', '--per-thread')[0].thread, 'Main');
  });
});

describe('samples of Lua', promptSignals, () => {
  test('measure a split of 3:1 with the larger part in a coroutine', (t) => {
    const { trace, stdout } = runScript('bench/split.lua');
    if (sql(trace, `SELECT * FROM message WHERE text LIKE 'perf_event_open was refused%'`).length) {
      t.skip('without perf events there are too few samples');
      return;
    }
    const paths = sampled(trace);
    const larger = paths['main chunk/coroutine.resume/function <split.lua:12>/larger'];
    const share = larger / (larger + paths['main chunk/smaller']);
    assert.ok(Math.abs(share - JSON.parse(stdout).share) < 0.05, `${share} against ${stdout}`);
  });

  test('follow tail calls, errors, coroutines and C functions, and name each function', () => {
    const file = 'tests/programs/lua/calls.lua';
    const { trace } = runScript(file);
    assertClean(trace);
    const paths = sampled(trace);
    const inOuter = 'coroutine.resume/outer_body';
    const below = [
      'target/spin',
      'calls.exported/spin',
      'Class:method/spin',
      'pcall/on_hit/spin',
      'pcall/fails/spin',
      `${inOuter}/coroutine.resume/inner_body/spin`,
      `${inOuter}/fails/spin`,
      'after_error/spin',
      'searches/string.find',
      'table.sort/compare/spin',
      `pcall/function <calls.lua:${lineOf(file, 'pcall(function()')}>/spin`,
    ];
    assertSampled(paths, ...below.map((path) => `main chunk/${path}`));
    assertSampled(paths, `(outer frames)/${'recurse/'.repeat(127)}spin`);
    const strays = Object.keys(paths).filter((path) => /.\/.*\/after_error/.test(path));
    assert.deepEqual(strays, []);
    const place = `SELECT DISTINCT file, line FROM zone WHERE name = 'target'`;
    assert.deepEqual(sql(trace, place), [{ file, line: lineOf(file, 'function target') }]);
  });

  test('let a runaway recursion reach its stack overflow', () => {
    const { trace, stdout } = runScript('tests/programs/lua/overflow.lua');
    assert.match(stdout, /^false\t.*stack overflow/);
    assertSampled(sampled(trace), '(outer frames)/runaway');
  });

  for (const [variant, title] of [
    ['0', 'between calls'],
    ['1', 'within a protected call'],
    ['2', 'with the coarser timer'],
  ])
    test(`charge nothing while the host runs or sleeps ${title}`, () => {
      const { trace, stdout } = engine('idle', variant);
      // A sample reaches back by its period, but it is taken while the script runs.
      const outside = `SELECT s.name FROM zone s WHERE s.estimated AND NOT EXISTS (
        SELECT * FROM zone z WHERE z.name = 'script'
          AND s.end_ns BETWEEN z.start_ns - 100000 AND z.end_ns + 100000)`;
      assert.deepEqual(sql(trace, outside), []);
      const { total_ns } = report(trace, '--kind', 'script').find(({ name }) => name === 'spin');
      assert.ok(total_ns < 1.5 * Number(stdout) * MS, `${total_ns} ns in ${stdout} ms`);
    });

  test('keep states and threads apart', () => {
    const { trace, stderr } = engine('states');
    assert.equal(stderr, '');
    const query = `SELECT DISTINCT p.name || ' ' || t.name || ' ' || z.name AS found FROM zone z
      JOIN track t ON t.id = track_id JOIN track p ON p.id = t.parent_id
      WHERE z.estimated AND z.name NOT IN ('main chunk', 'cpu_ms') ORDER BY 1`;
    assert.deepEqual(
      sql(trace, query).map(({ found }) => found),
      [
        'First Lua spin',
        'Main AI inner',
        'Main AI spin',
        'Main Lua adopted',
        'Main Lua spin',
        'Main UI outer',
        'Main UI spin',
        'Main UI think',
        'Second Lua spin',
      ],
    );
  });

  test('follow a coroutine that the host resumes', () => {
    const { trace } = engine('resumed');
    assertClean(trace);
    assertSampled(sampled(trace), 'main chunk/spin');
    assert.deepEqual(callCounts(trace), { step: 2, 'step/task': 2 });
  });

  test('go on in the child of a fork, with either timer', () => {
    const processes = `SELECT count(DISTINCT pid) AS count FROM track WHERE kind = 'script'`;
    for (const variant of ['0', '1'])
      assert.deepEqual(sql(engine('forked', variant).trace, processes), [{ count: 2 }]);
  });

  test('begin once their system is switched on', () => {
    const { trace } = engine('late');
    assert.deepEqual(callCounts(trace), { seen: 1 });
    assertSampled(sampled(trace), 'main chunk/seen/judder.zone/spin');
    assert.ok(!sampled(trace)['main chunk/unseen']);
  });

  test("leave the host's hook every event that it would have had, and no other", () => {
    const { trace, stdout } = engine('hooks', '1');
    assert.equal(stdout, run([program('lua_engine'), 'hooks', '0']).stdout);
    assertSampled(sampled(trace), 'main chunk/work', 'main chunk/coroutine.resume/work');
  });

  test("leave the host's watchdog and its handler of the signal working", () => {
    assertSampled(sampled(engine('watchdog').trace), 'main chunk');
    assertSampled(sampled(engine('signal').trace), 'spin');
  });
});

describe('Lua scripts', () => {
  test('open zones that no error or yield unbalances', () => {
    const file = 'tests/programs/lua/zones.lua';
    const { trace } = runScript(file);
    assertClean(trace, { frames: 1, bookmarks: 1 });
    const logged = `SELECT level FROM message WHERE text = 'careful'`;
    assert.deepEqual(sql(trace, logged), [{ level: 'warning' }]);
    const paths = Object.entries(callCounts(trace)).map(([path, count]) => `${path} ${count}`);
    const expected = [
      ...['block', 'block/body', 'block/protected', 'block/protected/fails'],
      ...['first', 'first/task', 'first/task/yields'],
      ...['second', 'second/task', 'second/task/yields', 'second/task/fails'],
      ...['fails', 'closed', 'dropped', 'tidy', 'tidy/tidied'],
      ...[1, 2, 3, 4, 5, 6].map((depth) => Array(depth).fill('nested').join('/')),
    ];
    assert.deepEqual(
      paths.sort(),
      ['run script 1', ...expected.map((path) => `run script/${path} 1`)].sort(),
    );
    const place = `SELECT file, line FROM zone WHERE name = 'block' AND NOT estimated`;
    assert.deepEqual(sql(trace, place), [{ file, line: lineOf(file, 'the first') }]);
    for (const unrecorded of [host, program('lua_plain')])
      assertHas(run([unrecorded, file], { cwd: root }), { status: 0, stderr: '' });
  });

  test('are told where a zone was opened and never closed', () => {
    const script = tempFile('forgetful.lua');
    writeFileSync(script, '\nlocal zone = judder.zone("forgotten")');
    const [{ message }] = info(runScript(script).trace).diagnostics;
    assert.match(message, /"forgotten" \(.*forgetful\.lua:2\) was not ended/);
  });

  test('keep their other zones, however many have lost their <close>', () => {
    const script = tempFile('forgetful.lua');
    const forget = 'judder.zone("forgotten")';
    const lines = [
      `for i = 1, 3 do local _ <close> = judder.zone("outer"); ${forget} end`,
      `for i = 1, 5000 do ${forget}; judder.zone("later", type, i) end`,
    ];
    writeFileSync(script, lines.join('\n'));
    assert.deepEqual(callCounts(runScript(script).trace), {
      'run script': 1,
      'run script/outer': 3,
      'run script/outer/forgotten': 3,
      'run script/forgotten': 5000,
      'run script/later': 5000,
    });
  });

  test('may raise any number of errors through the zones of C functions', () => {
    const { trace } = record([program('lua_engine'), 'errors', '10000']);
    assert.deepEqual(callCounts(trace), { check: 10_000, next: 10_000 });
    assertHas(info(trace), { unfinished_zones: 0, lost_zones: 0 });
  });

  test('find the coroutine library as Lua made it', () => {
    const file = 'tests/programs/lua/coroutines.lua';
    const plain = run([program('lua_plain'), file], { cwd: root });
    assertHas(plain, { status: 0, stderr: '' });
    assert.equal(runScript(file).stdout, plain.stdout);
  });

  test('get their arguments from lua_host, which reports what goes wrong', () => {
    const fromInput = (input, ...args) => run([host, '-', ...args], { input });
    assert.equal(fromInput('print(arg[2], ...)', 'a', 'b').stdout, 'b\ta\tb\n');
    const failed = fromInput('error("broken")');
    assert.equal(failed.status, 1);
    assert.match(failed.stderr, /^lua_host: stdin:1: broken\nstack traceback:/);
    const missing = run([host, 'no such.lua']);
    assert.equal(missing.status, 2);
    assert.match(missing.stderr, /cannot open no such\.lua/);
  });
});

test('a module that holds the Lua adapter may be unloaded', promptSignals, () => {
  const { trace } = record([program('plugins/host_static'), program('liblua_module.so')]);
  assert.deepEqual(callCounts(trace), { host: 1, 'host/script': 3, 'host/callback': 3 });
});
