// The manual GPU API, from tests/programs/gpu.c through the recorder to SQL and the commands.
import assert from 'node:assert/strict';
import { readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { assertClean, assertHas, callCounts, diagnosticCounts } from '../support/checks.mjs';
import { info, judder, judderJson, record, sql } from '../support/judder.mjs';
import { judderPath, program, tempFile } from '../support/paths.mjs';
import { run, start } from '../support/processes.mjs';
import { stageSecond } from '../support/serving.mjs';

const play = (scenario, number = 0, options = {}) =>
  record([program('gpu'), scenario, String(number)], options);

/** SQL for a time of the trace as the program gave it: in microseconds from its base. */
const us = (column) => `(${column} - (select start_ns from zone where name = 'base')) / 1000.0`;
const nameOf = (column) => `(select name from track where id = ${column})`;
const rows = (trace, query) => sql(trace, query).map(Object.values);

describe('fences', () => {
  const { trace, stderr } = play('fences');
  const waitsFor = (fence) =>
    rows(
      trace,
      `select value, ${nameOf('waiter_track_id')} waiter, ${us('wait_ns')} waited,
         ${nameOf('signaler_track_id')} signaller, signal_value, ${us('signal_ns')} signalled,
         stall_ns
       from fence_wait where fence = '${fence}' order by wait_ns`,
    );

  test('a program with only GPU results is recorded without a word', () => {
    assert.equal(stderr, '');
    assertClean(trace);
  });

  test('a skipped value is released by the next, and one never reached by none', () => {
    assert.deepEqual(waitsFor('skips'), [
      [3, 'Graphics', 1000, 'Compute', 5, 1500, 500_000],
      [10, 'Graphics', 1600, null, null, null, null],
    ]);
  });

  test('one signal releases many waiters, queues and threads alike', () => {
    assert.deepEqual(waitsFor('shared'), [
      [1, 'Compute', 2000, 'Graphics', 1, 3000, 1_000_000],
      [1, 'Main', 2200, 'Graphics', 1, 3000, 800_000],
      [1, 'Waiter', 2500, 'Graphics', 1, 3000, 500_000],
    ]);
  });

  test('a signal before its wait is no stall, and does nothing for a namesake', () => {
    assert.deepEqual(waitsFor('early'), [
      [1, 'Graphics', 4100, 'Main', 1, 4000, 0],
      [1, 'Graphics', 4200, null, null, null, null],
    ]);
  });

  test('SQL lists signals, and narrows by track and time', () => {
    const query = `select value from fence_signal s join track t on t.id = s.track_id
                   where t.name = 'Compute' and time_ns >= (select max(signal_ns) from fence_wait
                                                            where fence = 'skips')`;
    assert.deepEqual(rows(trace, query), [[5], [9]]);
  });

  test('a trace that was not closed, or went through a pipe, has the same waits and signals', () => {
    const unclosed = tempFile('unclosed.judder');
    writeFileSync(unclosed, readFileSync(trace).subarray(0, -1));
    const piped = tempFile('piped.judder');
    const script = '"$0" convert "$1" - --format judder --to 1000s | cat > "$2"';
    assert.equal(run(['sh', '-c', script, judderPath, trace, piped]).status, 0);
    for (const query of ['select * from fence_wait', 'select * from fence_signal']) {
      assert.deepEqual(rows(unclosed, query), rows(trace, query));
      assert.deepEqual(rows(piped, query), rows(trace, query));
    }
  });

  test('a cut keeps the stalls that last to its end', () => {
    const [[signalled]] = rows(trace, `select signal_ns from fence_wait where fence = 'shared'`);
    const cut = tempFile('cut.judder');
    judder(['convert', trace, cut, '--to', `${signalled}ns`]);
    const query = `select fence, count(*), count(signal_ns), max(signal_ns) = ${signalled}
      from fence_wait group by fence`;
    assert.deepEqual(rows(cut, query), [
      ['shared', 3, 3, 1],
      ['skips', 2, 1, 0],
    ]);
  });

  test('judder fences lists the longest first, with the work before each signal', () => {
    const found = judderJson(['fences', trace]);
    assertHas(found, { wait_count: 7, stall_count: 4, unreleased_count: 2 });
    assert.deepEqual(
      found.stalls.map((each) => [each.waiter, each.signaler, each.work, each.work_dur_ns]),
      [
        ['Compute', 'Graphics', null, null],
        ['Main', 'Graphics', null, null],
        ['Graphics', 'Compute', 'cull', 400_000],
        ['Waiter', 'Graphics', null, null],
      ],
    );
    const { stdout } = judder(['fences', trace, '--worst', '1']);
    assert.match(
      stdout,
      /^4 of 7 waits stalled; the 1 longest:\n.*\nshared +1 +Compute .*1\.00 ms/,
    );
    assert.match(stdout, /2 had no signal in the trace; the first 1:\n.*\nskips +10 +Graphics/);
    assert.equal(judder(['fences', trace, '--csv']).stdout.trim().split('\n').length, 7);
    assertHas(judderJson(['fences', trace, '--worst', '0']), { stall_count: 4, stalls: [] });
    const from = `--from=${found.stalls[0].signal_ns}ns`;
    assertHas(judderJson(['fences', trace, from]), { wait_count: 2, stalls: [] });
  });
});

describe('results that come backwards', () => {
  const { trace } = play('backwards', 200);

  test('nest by their times, and the trace lasts until the last', () => {
    assert.deepEqual(callCounts(trace, '--kind', 'gpu', '--thread', 'Graphics'), {
      scene: 200,
      'scene/light': 200,
      'scene/shadows': 200,
    });
    assert.ok(info(trace).duration_ns >= sql(trace, 'select max(end_ns) at from zone')[0].at);
  });

  test('work hangs under its queue, and knows when it was submitted', () => {
    const query = `select q.group_name, q.name, count(*) n, min(dur_ns), min(a.value), max(a.value)
                   from zone z join track w on w.id = z.track_id join track q on q.id = w.parent_id
                     join argument a using (track_id, start_ns, depth)
                   where w.kind = 'gpu_work' and a.key = 'queued_ns'`;
    assert.deepEqual(rows(trace, query), [['GPU 0', 'Graphics', 200, 900_000, 70_000, 70_000]]);
  });

  test('a zone astride another goes unchanged to a lane', () => {
    const query = `select z.name, ${us('start_ns')} at, dur_ns, ${nameOf('t.parent_id')} parent
                   from zone z join track t on t.id = track_id where t.name = 'Compute' order by 2`;
    assert.deepEqual(rows(trace, query), [
      ['first', 0, 100_000, null],
      ['astride', 50, 100_000, 'Compute'],
    ]);
  });
});

for (const ppm of [-300, 4000]) {
  test(`a clock that is off by ${ppm} ppm and wraps ten times stays within its bound`, () => {
    const { trace } = play('drifting', ppm);
    const zones = rows(
      trace,
      `select ${us('start_ns')} at, dur_ns / 1000.0 length,
         (select clock_error_ns / 1000.0 from gpu_clock where time_ns <= z.start_ns
          order by time_ns desc limit 1) bound
       from zone z where name = 'pass' order by start_ns`,
    );
    assert.equal(zones.length, 100);
    zones.forEach(([start, length, bound], frame) => {
      assert.ok(Math.abs(start - (2000 * frame + 250)) <= bound, `${frame}: ${start} ±${bound}`);
      assert.ok(bound < 12 && Math.abs(length - 1250) < 12, `${frame}: ${length} ±${bound}`);
    });
    assert.ok(info(trace).queues.find(({ name }) => name === 'Graphics').clock_error_ns > 0);
  });
}

test('mistakes are named and counted, and spoil nothing else', () => {
  const { trace } = play('mistakes');
  const facts = info(trace);
  assert.deepEqual(diagnosticCounts(facts), {
    gpu_bad_time: 3,
    gpu_not_a_queue: 1,
    gpu_uncalibrated: 1,
    gpu_untimed: 7,
  });
  assert.equal(facts.lost_zones, 7);
  assert.ok(facts.duration_ns < 600e9);
  assert.deepEqual(
    rows(trace, 'select count(*) from zone union all select count(*) from fence_wait'),
    [[2], [0]],
  );
  assert.match(judder(['fences', trace]).stdout, /^No waits on fences/);
});

describe('handles that were made while nothing recorded', () => {
  function assertStall(trace) {
    const query = `select fence, ${nameOf('waiter_track_id')} waiter, stall_ns from fence_wait`;
    assert.deepEqual(rows(trace, query), [['old fence', 'Compute', 500_000]]);
    assert.deepEqual(callCounts(trace, '--kind', 'gpu'), { pass: 1 });
  }

  test('work once their system is switched on', () => {
    assertStall(play('late', 0, { env: { JUDDER_SYSTEMS: '-gpu' } }).trace);
  });

  test('work once a recorder attaches', async () => {
    const running = start([program('gpu'), 'late', '1']);
    await running.expect(/ready/);
    const trace = tempFile();
    const recorder = start([judderPath, 'record', '-o', trace, '--pid', String(running.pid)]);
    assert.equal((await recorder.ended).status, 0, recorder.stderr);
    assertStall(trace);
  });
});

test('judder frames gives each frame its verdict, and none without a queue', () => {
  const { trace } = play('verdicts');
  const expected = ['cpu_bound', 'gpu_bound', 'fence', 'unknown'];
  const [set] = judderJson(['frames', trace, '--all']).sets;
  const even = set.frames.filter(({ number }) => number % 2 === 0);
  assert.deepEqual(
    even.map(({ verdict }) => verdict),
    expected,
  );
  assertHas(even[2], { fence: 'upload', blocked_ns: even[2].dur_ns });
  const counted = rows(trace, 'select verdict, count(*) from frame_verdict group by 1');
  assert.deepEqual(set.verdicts, Object.fromEntries(counted));
  assert.deepEqual(rows(trace, 'select verdict from frame_verdict where number = 2'), [
    ['gpu_bound'],
  ]);
  assert.match(
    judder(['frames', trace]).stdout,
    /\n\d CPU-bound, \d GPU-bound, \d waiting on a fence, \d unknown\n/,
  );
  assert.match(judder(['frames', trace, '--all', '--csv']).stdout, /^number,.*\n0,.*cpu_bound/);

  const plain = stageSecond();
  const [unjudged] = judderJson(['frames', plain]).sets;
  assert.equal(unjudged.verdicts, null);
  assertHas(unjudged.worst[0], { verdict: null, busy_ns: null });
  assert.doesNotMatch(judder(['frames', plain]).stdout, /verdict/i);
});

test('a zone from before the recording says by how much it was clipped', () => {
  const { trace } = play('early');
  assert.deepEqual(rows(trace, `select name, start_ns from zone where name != 'base'`), [
    ['across', 0],
  ]);
  assert.deepEqual(rows(trace, `select key, ${us('-value')} from argument`), [
    ['open_before_trace_ns', -30_000_000],
  ]);
});

const verdictsOf = (trace) =>
  rows(trace, 'select verdict from frame_verdict order by number').flat();

for (const ms of [11_850, -11_850]) {
  test(`work that is ${ms} ms off is left out, and its frame is not called CPU-bound`, () => {
    const { trace } = play('skewed', ms);
    const facts = info(trace);
    assert.deepEqual(diagnosticCounts(facts), { gpu_bad_time: 1 });
    assert.deepEqual(rows(trace, "select dur_ns from zone where name = 'work'"), [[0]]);
    assert.deepEqual(verdictsOf(trace), ['unknown']);
  });
}

test('work that begins a little before its submission widens the error bound', () => {
  const facts = info(play('skewed', -2).trace);
  assert.deepEqual(diagnosticCounts(facts), { gpu_bad_clock: 1 });
  assert.equal(facts.queues.find(({ name }) => name === 'Graphics').clock_error_ns, 2e6);
});

test('a lost batch leaves a gap between its neighbours, whose frames are unknown', () => {
  const { trace } = play('untimed');
  const starts = rows(trace, "select start_ns from zone where name = 'work' order by 1").flat();
  assert.deepEqual(rows(trace, `select ${nameOf('track_id')}, start_ns, end_ns from gap`), [
    ['Graphics', starts[1], starts[2]],
  ]);
  assert.deepEqual(verdictsOf(trace), ['cpu_bound', 'unknown', 'unknown', 'unknown', 'cpu_bound']);
});

test('in a trace that was not closed, a frame whose work may be missing is unknown', () => {
  const { trace } = play('untimed');
  truncateSync(trace, statSync(trace).size - 1);
  const verdicts = verdictsOf(trace);
  assert.deepEqual([verdicts.at(0), verdicts.at(-1)], ['cpu_bound', 'unknown']);
});

test('a wait is given no later signal in place of one that the recording missed', () => {
  const { trace } = play('missed-signal');
  assert.deepEqual(rows(trace, 'select value, signal_value from fence_wait order by 1'), [
    [2, null],
    [4, 5],
  ]);
});

test('fence values keep all 64 bits', () => {
  const { trace } = play('high-values');
  assert.deepEqual(rows(trace, 'select value, signal_value from fence_wait'), [
    ['09223372036854775808', '18446744073709551615'],
  ]);
  for (const format of ['--csv', '--json'])
    assert.match(
      judder(['fences', trace, format]).stdout,
      /[^-"]9223372036854775808,.*[^"]18446744073709551615,/s,
    );
});
