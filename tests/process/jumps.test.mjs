// A thread recovers from longjmp: out of its zones, and out of a handler that interrupted the client.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import {
  assertClean,
  assertHas,
  callCounts,
  diagnosticCounts,
  except,
  lineOf,
} from '../support/checks.mjs';
import { info, judder, record, report, sql } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const argvOf = (scenario, times) => [program('jumps'), scenario, String(times)];
const play = (scenario, times, options) => record(argvOf(scenario, times), options).trace;
const rowOf = (rows, name) => rows.find((row) => row.name === name);

function runWith(env, argv) {
  const result = run(argv, { env });
  assert.equal(result.status, 0, result.stderr);
  return result;
}

/** Runs it with no recorder, and gives the file that `variable` names. */
function capture(variable, argv, env) {
  const file = tempFile('capture');
  runWith({ [variable]: file, ...env }, argv);
  return file;
}

const statisticsOf = (argv, env) =>
  JSON.parse(runWith({ JUDDER_STATS: '--json', ...env }, argv).stderr);

const loopOf = (times, outer = '') => ({
  [`${outer}parse`]: times,
  [`${outer}render`]: times,
  [`${outer}render/tick`]: times,
});

const after = { after: 1000 };
const withOneStack = except(['address', 'thread'], 'it objects to a jump between stacks');

describe('a longjmp ends the scoped zones that it leaves', () => {
  const levels = { level: 5, 'level/level': 5, 'level/level/level': 5 };
  for (const [scenario, times, expected] of [
    ['always', 10_000, { parse: 10_000 }],
    [
      'mostly-quiet',
      10_000,
      { frame: 1, 'frame/parse': 10_000, 'frame/render': 1, 'frame/render/tick': 1 },
    ],
    ['once', 20, loopOf(20)],
    ['once-on-thread', 20, loopOf(20)],
    ['in-frames', 100, { frame: 100, ...loopOf(100, 'frame/') }],
    ['dynamic', 30, { a: 10, b: 10, c: 10 }],
    ['one-setjmp', 5, { parse: 5 }],
    ['passed-on', 5, { ...levels, 'level/tick': 5, 'level/level/tick': 5 }],
    ['ended-after-jump', 5, { attempt: 5, ...loopOf(5, 'attempt/') }],
  ])
    test(scenario, () => {
      const trace = play(scenario, times);
      assertClean(trace);
      assert.deepEqual(callCounts(trace), { ...expected, ...after });
    });

  test('and leaves open the zone in which the program exits', () => {
    const trace = play('once-and-exit', 20);
    assert.deepEqual(callCounts(trace), { main: 1, ...loopOf(20, 'main/') });
    assert.deepEqual(diagnosticCounts(info(trace)), { unfinished: 1 });
  });

  for (const variable of ['JUDDER_OUTPUT', 'JUDDER_RING'])
    test(`under ${variable}`, () => {
      const file = capture(variable, argvOf('sometimes', 10_000));
      assert.deepEqual(callCounts(file), { ...loopOf(10_000), ...after });
      assert.equal(info(file).unfinished_zones, 0);
    });

  test('in the statistics inside the program', () => {
    const { rows } = statisticsOf(argvOf('once', 20), { JUDDER_STATS: '--json --by tree' });
    assert.equal(rows.length, 4);
    assertHas(rowOf(rows, 'parse'), { count: 20, unfinished: 0 });
  });

  test('but not those of a fiber that it suspends', withOneStack, () => {
    assert.deepEqual(diagnosticCounts(info(play('fiber', 10))), { unfinished: 1 });
  });
});

describe('a zone whose JUDDER_END a longjmp skips', () => {
  const expected = (times) => ({ attempt: times, render: times, 'render/tick': times, ...after });

  for (const [times, env] of [
    [1, {}],
    [20, { UNSEEN: '1' }],
  ])
    test(`is leaked, ${times} times`, () => {
      const trace = play('never-ended', times, { env });
      assert.deepEqual(callCounts(trace), expected(times));
      assert.deepEqual(diagnosticCounts(info(trace)), { missing_end: times });
    });

  test('makes no deep tree of the statistics', () => {
    const { rows } = statisticsOf(argvOf('never-ended', 6000), {
      JUDDER_STATS: '--json --by tree',
    });
    assert.equal(rows.length, 4);
    assertHas(rowOf(rows, 'attempt'), { count: 6000, total_ns: 0, mean_ns: null });
    assertHas(rowOf(rows, 'render'), { count: 6000, path: ['render'] });
  });
});

describe('zones that an unseen jump has left', () => {
  const env = { UNSEEN: '1' };
  const leak = (scenario, times, options) => play(scenario, times, { env, ...options });

  for (const times of [1, 10_000])
    test(`${times} of them hold no later zone and no time, and are named`, () => {
      const trace = leak('always', times);
      assert.deepEqual(callCounts(trace), { parse: times, after: 1000 });
      const untimed = { unfinished: times, total_ns: 0, mean_ns: null, max_ns: null };
      assertHas(rowOf(report(trace), 'parse'), untimed);
      const [{ kind, count, message }, ...others] = info(trace).diagnostics;
      assert.deepEqual([kind, count, others], ['missing_end', times, []]);
      const line = lineOf('tests/programs/jumps.c', '"parse"');
      assert.match(message, new RegExp(`"parse" \\(.*jumps.c:${line}\\) was not ended.*longjmp`));
    });

  for (const [scenario, times, expected] of [
    ['sometimes', 20_000, loopOf(20_000)],
    ['in-frames', 1000, { frame: 1000, ...loopOf(1000, 'frame/') }],
    ['in-one-zone', 20_000, { loop: 1, ...loopOf(20_000, 'loop/') }],
  ])
    test(`leave the calls that ended as they were: ${scenario}, ${times}`, () => {
      const trace = leak(scenario, times);
      assert.deepEqual(callCounts(trace), { ...expected, after: 1000 });
      assert.deepEqual(diagnosticCounts(info(trace)), { missing_end: times / 2 });
      const [ended] = sql(
        trace,
        `SELECT sum(dur_ns) AS total_ns, min(dur_ns) AS min_ns, max(dur_ns) AS max_ns
         FROM zone WHERE name = 'parse' AND NOT unfinished`,
      );
      const row = rowOf(report(trace), 'parse');
      assertHas(row, ended);
      assert.ok(Math.abs(row.mean_ns - ended.total_ns / (times / 2)) < 0.01);
    });

  test('keep their arguments, as do the zones after them', () => {
    const found = sql(
      leak('in-frames', 100),
      `SELECT z.name, count(*) AS zones, count(DISTINCT a.value) AS numbers
       FROM zone z JOIN argument a ON a.track_id = z.track_id AND a.zone_number = z.number
       GROUP BY 1 ORDER BY 1`,
    );
    const each = { zones: 100, numbers: 100 };
    assert.deepEqual(found, [
      { name: 'parse', ...each },
      { name: 'render', ...each },
    ]);
  });

  test('are known by a second call from the same place', () => {
    assert.deepEqual(callCounts(leak('always-and-exit', 2)), { parse: 2 });
  });

  test('are known by the frames between them, in a program that is killed', () => {
    assert.deepEqual(callCounts(leak('until-killed', 100, { status: 137 })), loopOf(100));
  });

  for (const variable of ['JUDDER_OUTPUT', 'JUDDER_RING'])
    test(`are mended under ${variable}`, () => {
      const file = capture(variable, argvOf('sometimes', 10_000), env);
      assert.deepEqual(callCounts(file), { ...loopOf(10_000), after: 1000 });
    });

  test('have no time in the statistics inside the program', () => {
    for (const times of [1, 20, 10_000]) {
      const { rows, lost_zones } = statisticsOf(argvOf('always', times), env);
      assertHas(rowOf(rows, 'parse'), { count: times, total_ns: 0, self_ns: 0, mean_ns: null });
      assert.deepEqual([rowOf(rows, 'after').count, lost_zones], [1000, 0]);
    }
    const some = rowOf(statisticsOf(argvOf('in-frames', 100), env).rows, 'parse');
    assert.ok(Math.abs(some.total_ns - 50 * some.mean_ns) < 2);
  });

  test('make no deep tree of the statistics', () => {
    const tree = { JUDDER_STATS: '--json --by tree', ...env };
    assert.ok(statisticsOf(argvOf('sometimes', 10_000), tree).rows.length < 10);
  });

  test('are known by the frames after them, if there is just one', () => {
    const trace = leak('once-and-exit', 20);
    assert.deepEqual(callCounts(trace), { main: 1, ...loopOf(20, 'main/') });
    assert.deepEqual(diagnosticCounts(info(trace)), { missing_end: 1, unfinished: 1 });
  });

  test('give no mean, maximum or rule their length, if nothing shows the leak', () => {
    const trace = leak('once', 20);
    const [{ total, ...ended }] = sql(
      trace,
      `SELECT sum(dur_ns) AS total, min(dur_ns) AS min_ns, max(dur_ns) AS max_ns
       FROM zone WHERE name = 'parse' AND NOT unfinished`,
    );
    const row = rowOf(report(trace), 'parse');
    assertHas(row, { count: 20, unfinished: 1, ...ended });
    assert.ok(Math.abs(row.mean_ns - total / 19) < 0.01);

    const rules = tempFile('rules');
    writeFileSync(rules, 'zone parse budget 1s\nzone parse max budget 1s\n');
    const checked = judder(['check', '--head', trace, '--rules', rules, '--json']);
    const judged = JSON.parse(checked.stdout).rules.map(({ head }) => Math.round(head));
    assert.deepEqual(judged, [total, ended.max_ns]);
  });
});

describe('sound zones in which the program ends', () => {
  test('have no mean in a report or in the statistics', () => {
    const untimed = { count: 3, unfinished: 3, mean_ns: null, max_ns: null };
    assertHas(rowOf(report(play('exit-in-recursion', 3)), 'level'), untimed);
    assertHas(rowOf(statisticsOf(argvOf('exit-in-recursion', 3)).rows, 'level'), untimed);
  });

  test('count for a rule with the time so far, if no call of theirs has ended', () => {
    const trace = play('exit-in-later-zone', 1);
    const rules = tempFile('rules');
    writeFileSync(rules, 'zone level max budget 1s\n');
    const { stdout } = judder(['check', '--head', trace, '--rules', rules, '--json']);
    const [{ dur_ns }] = sql(trace, "SELECT dur_ns FROM zone WHERE name = 'level'");
    assert.equal(JSON.parse(stdout).rules[0].head, dur_ns);
  });

  test('are not suspected for frames that were marked before them too', () => {
    assert.deepEqual(diagnosticCounts(info(play('exit-in-later-zone', 1))), { unfinished: 1 });
  });

  test('are not suspected for a recursion that marks frames', () => {
    for (const [scenario, status] of [
      ['crash-in-recursion', 134],
      ['exit-in-recursion', 0],
    ]) {
      const facts = info(play(scenario, 5, { status }));
      assert.deepEqual([facts.open_zones.length, diagnosticCounts(facts)], [5, { unfinished: 5 }]);
    }
  });
});

test('exceptions through zones that have no destructor', () => {
  const { trace } = record([program('thrown')]);
  assert.deepEqual(callCounts(trace), { library: 10_000, caught: 5000 });
});

const withLeaks = except(['address'], 'the memory of the report is leaked');

test('statistics go on after a jump out of their callback', withLeaks, () => {
  const { rows } = statisticsOf(argvOf('visits', 5));
  assert.deepEqual([rowOf(rows, 'tick').count, rowOf(rows, 'after').count], [5, 1000]);
});

const withSignals = except(['thread'], 'it holds signals back, and objects to the jump');

/** The zones called "after" are outermost, on the thread itself, and every guard has its end. */
function assertRecovered(trace, guards, afterwards) {
  const zonesCalled = (name) =>
    sql(
      trace,
      `SELECT count(*) AS count, max(depth) AS depth, sum(unfinished) AS unfinished,
              sum(t.name IS 'signal handlers') AS in_lane
       FROM zone z JOIN track t ON t.id = z.track_id WHERE z.name = '${name}'`,
    )[0];
  const sound = { depth: 0, unfinished: 0, in_lane: 0 };
  assert.deepEqual(zonesCalled('after'), { count: afterwards, ...sound });
  if (guards) assert.deepEqual(zonesCalled('guard'), { count: guards, ...sound });
  const facts = info(trace);
  const kinds = Object.keys(diagnosticCounts(facts)).filter((kind) => kind !== 'missing_end');
  assert.deepEqual([facts.lost_zones, kinds], [0, []]);
}

describe('jumps out of a signal handler', withSignals, () => {
  const TIMES = 200;
  const scenarios = 'timeouts nodefer left-blocked signal-stack handler-zone on-thread';
  for (const scenario of scenarios.split(' ')) {
    test(scenario, () => assertRecovered(play(scenario, TIMES), TIMES, 1000));
    test(`${scenario}, unseen`, () =>
      assertRecovered(play(scenario, TIMES, { env: { UNSEEN: '1' } }), TIMES, 1000));
  }

  test('with no zone around them', () => assertRecovered(play('unguarded', TIMES), 0, 1000));

  test('with the slow clock', () => {
    const env = { JUDDER_CLOCK: 'monotonic' };
    assertRecovered(play('timeouts', TIMES, { env }), TIMES, 1000);
  });

  test('into a plain file', () =>
    assertRecovered(capture('JUDDER_OUTPUT', argvOf('timeouts', 20)), 20, 1000));

  test('under statistics', () => {
    const { rows } = statisticsOf(argvOf('timeouts', TIMES));
    assertHas(rowOf(rows, 'guard'), { count: TIMES, unfinished: 0 });
    assertHas(rowOf(rows, 'after'), { count: 1000, unfinished: 0 });
  });
});

// JUDDER_STRIDE=1 tries every instruction, which takes a minute.
const stride = Number(process.env.JUDDER_STRIDE ?? 23);
const withSteps =
  process.arch === 'x64' ? except(['address', 'thread'], 'it adds too many steps') : { skip: true };

describe('a signal amid a change of blocks', withSteps, () => {
  const stepsOf = (scenario, factor = 1) => [
    program('single_steps'),
    scenario,
    `${stride * factor}`,
  ];

  for (const [scenario, afterwards] of [
    ['first-jumps', 200],
    ['all-jumps', 100],
  ])
    test(scenario, () => {
      const { trace, stdout } = record(stepsOf(scenario));
      assert.ok(Number(stdout) > 5);
      assertRecovered(trace, Number(stdout), Number(stdout) * afterwards);
    });

  test('all-jumps, in a ring', () => {
    const ring = tempFile('capture');
    const { stdout } = runWith(
      { JUDDER_RING: ring, JUDDER_RING_SIZE: '48MB' },
      stepsOf('all-jumps', 5),
    );
    assertRecovered(ring, Number(stdout), Number(stdout) * 100);
  });

  for (const scenario of ['returns', 'returns-nodefer', 'returns-on-signal-stack'])
    test(`a handler that returns is not taken for a jump: ${scenario}`, () => {
      const { trace, stdout } = record(stepsOf(scenario));
      assertClean(trace);
      assert.equal(rowOf(report(trace), 'handler').count, Number(stdout));
    });
});
