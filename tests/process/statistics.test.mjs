// Statistics inside the program.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, assertHas, callCounts, except } from '../support/checks.mjs';
import { record, recordCommand, sql } from '../support/judder.mjs';
import { build, program, tempFile } from '../support/paths.mjs';
import { run, start, startOnTerminal, until } from '../support/processes.mjs';
import { reach } from '../support/puppet.mjs';

const MS = 1e6;
const PATHS = '--by path --sort none --columns extended --json';
const EXACT = { JUDDER_CLOCK: 'monotonic' };

/** The command line of tests/programs/console.c. Quotes keep blanks, and ? asks for PATHS. */
const command = (steps) => [
  program('console'),
  ...steps
    .match(/(?:[^\s']|'[^']*')+/g)
    .map((step) => (step === '?' ? `ask=${PATHS}` : step.replaceAll("'", ''))),
];

const answersIn = (stdout) =>
  [...stdout.matchAll(/(.*?)^=> (\d)\n/gms)].map(([, text, result]) => ({ text, result }));

function play(steps, env = EXACT) {
  const { status, stdout, stderr } = run(command(steps), { env });
  assert.equal(status, 0, stderr);
  return { stdout, stderr, answers: answersIn(stdout) };
}

/** What each step that prints has printed, as JSON. */
const documents = (steps, env) => play(steps, env).answers.map(({ text }) => JSON.parse(text));
const column = ({ rows }, key) =>
  Object.fromEntries(rows.map((row) => [(row.path ?? [row.name]).join('/'), row[key]]));
const counts = (report) => column(report, 'count');

describe('start, stop and clear', () => {
  for (const [how, launch] of [
    ['alone', (argv) => run(argv)],
    ['under a recorder', (argv) => record(argv)],
  ]) {
    const countsOf = (steps) =>
      answersIn(launch(command(steps)).stdout).map(({ text }) => counts(JSON.parse(text)));

    test(`count only what lies between them, ${how}`, () => {
      const steps = `ticks=1 ? start ticks=2 ? start ticks=4 stop ticks=8 ? start ticks=16 ?
        restart ticks=32 ? clear ? ticks=64 stop stop ? clear ticks=128 ?`;
      const ticks = countsOf(steps).map(({ tick }) => tick ?? 0);
      assert.deepEqual(ticks, [0, 2, 6, 22, 32, 0, 64, 0]);
    });

    test(`are safe inside open zones, ${how}`, () => {
      const steps = `begin=early start begin=a ticks=1 clear ticks=2 ? stop end ticks=4
        begin=b start ticks=8 end end begin=c restart ticks=16 end ticks=32 ?`;
      assert.deepEqual(countsOf(steps), [
        { a: 1, 'a/tick': 2 },
        { c: 1, 'c/tick': 16, tick: 32 },
      ]);
    });
  }

  test('leave the recording whole', () => {
    const { trace } = record(command('begin=a start ticks=1 clear ticks=2 ? stop ticks=4 end'));
    assertClean(trace);
    assert.deepEqual(callCounts(trace), { a: 1, 'a/tick': 7 });
  });

  test('an open zone is unfinished in a report, and for good after a stop', () => {
    const reports = documents('start begin=a ? end ? begin=a stop end start ?');
    assert.deepEqual(
      reports.map(({ rows }) => [rows[0].count, rows[0].unfinished]),
      [
        [1, 1],
        [1, 0],
        [2, 1],
      ],
    );
  });

  test('an open zone counts from a clear', () => {
    const [before, report, after] = documents('start begin=a sleep=20 now clear sleep=2 end ? now');
    const { total_ns, max_ns } = report.rows[0];
    assert.equal(total_ns, max_ns);
    assert.ok(total_ns >= 2 * MS && total_ns <= after - before, `${total_ns} ns`);
  });

  test('the console has the same words', () => {
    const { answers } = play('ask= ask=start ticks=1 ask=stop ticks=2 ? ask=restart ask=clear ?');
    assert.equal(answers[0].text, "No statistics yet; 'start' begins them.\n");
    assert.deepEqual(counts(JSON.parse(answers[3].text)), { tick: 1 });
    assert.deepEqual(counts(JSON.parse(answers[6].text)), {});
  });
});

describe('the worst lap', () => {
  const SLEEPS = [2, 12, 4];
  const laps = (around) => SLEEPS.map((ms, i) => around(`begin=lap${i} sleep=${ms} end`)).join(' ');

  // A busy machine may make any lap the worst, so this takes the report's word for which it is.
  function assertFromOneLap(report, prefix) {
    const [totals, worst] = [column(report, 'total_ns'), column(report, 'worst_lap_ns')];
    SLEEPS.forEach((_, i) => {
      const path = `${prefix}lap${i}`;
      assert.equal(worst[path], i === report.worst_lap.number ? totals[path] : 0, path);
      assert.ok(totals[path] <= report.worst_lap.dur_ns, path);
    });
  }

  test('is one interval from a start to a stop', () => {
    const [report] = documents(`${laps((zone) => `start ${zone} stop`)} ?`);
    assert.equal(report.worst_lap.kind, 'lap');
    assertFromOneLap(report, '');
  });

  test('is a frame where there are any, and the rows add up to it', () => {
    const frames = `${laps((zone) => `frame ${zone}`)} frame`;
    const [report] = documents(`start sleep=20 begin=game ${frames} sleep=20 end ?`);
    assert.equal(report.worst_lap.kind, 'frame');
    assertFromOneLap(report, 'game/');
    assert.equal(column(report, 'worst_lap_ns').game, report.worst_lap.dur_ns);
  });

  test('may be the one that is running, and is forgotten by a clear', () => {
    const [report] = documents('start frame sleep=5 frame clear begin=a sleep=1 end ?');
    assertHas(report.worst_lap, { kind: 'lap', number: 0 });
    assert.deepEqual(column(report, 'worst_lap_ns'), column(report, 'total_ns'));
  });

  test('holds threads that have exited', () => {
    const reports = documents('start threads=260 ? frame threads=5 frame ? threads=5 ?');
    const [before, within, after] = reports.map(({ rows }) => rows[0]);
    assert.equal(before.worst_lap_ns, before.total_ns);
    assert.equal(within.worst_lap_ns, within.total_ns - before.total_ns);
    assert.equal(after.worst_lap_ns, within.worst_lap_ns);
  });
});

describe('printing', () => {
  test('is not charged to the zones that are open, nor to the frame', () => {
    const steps = 'start ticks=1 now frame begin=a begin=b dawdle=60 end end frame now ?';
    const [before, after, report] = documents(steps);
    assert.deepEqual(counts(report), { tick: 1, a: 1, 'a/b': 1 });
    const longest = after - before - 60 * MS;
    const { a } = column(report, 'total_ns');
    assert.ok(a <= report.worst_lap.dur_ns && report.worst_lap.dur_ns <= longest);
    assert.equal(column(report, 'max_ns').a, a);
  });

  test("on another thread leaves this one's frame as it was", () => {
    const [report] = documents('start begin=game frame aside=20 frame end ?');
    assert.ok(report.worst_lap.dur_ns >= 20 * MS);
    assert.equal(column(report, 'worst_lap_ns').game, report.worst_lap.dur_ns);
  });

  test('a bad line gets the reason and the usage, through the callback', () => {
    const reasons = {
      '--by tee': /tee/,
      '--srot self': /--sort/,
      '--depth': /--depth/,
      '--depth 0': /counts from 1/,
      '--from 1s': /--from/,
      '--json --csv': /not both/,
      '--callers a --callees b': /not both/,
      '--callers "a': /quotation mark/,
      'stop --json': /stop takes no options/,
      strat: /unexpected word 'strat'; did you mean start\?/,
      ['x '.repeat(300)]: /more than 256 words/,
      ['x'.repeat(5000)]: /longer than 4096 bytes/,
    };
    const lines = Object.keys(reasons);
    const { answers, stderr } = play(`start ${lines.map((line) => `'ask=${line}'`).join(' ')}`);
    assert.equal(stderr, '');
    lines.forEach((line, i) => {
      const [reason, usage] = answers[i].text.split('\n');
      assert.equal(answers[i].result, '0');
      assert.match(reason, reasons[line]);
      assert.match(usage, /^usage: /);
    });
  });

  test('help lists the words and the options', () => {
    const [{ text, result }] = play('ask=help').answers;
    assert.equal(result, '1');
    assert.match(text, /restart .*--by .*--compensate .*--json/s);
  });

  test('the visitor gets the rows of the report', () => {
    const options = '--by tree --per-thread --columns extended';
    const steps = `name=Main start begin=a ticks=5 end threads=1 stop 'ask=${options} --json'
      'visit=${options}' visit= visit=--bad`;
    const { answers, stderr } = play(steps);
    const visited = (i) => answers[i].text.trimEnd().split('\n').map(JSON.parse);
    const { rows } = JSON.parse(answers[0].text);
    assert.deepEqual(
      visited(1).map(({ thread, name, depth, count }) => [thread, name, depth, count]),
      [
        ['Main', 'a', 0, 1],
        ['Main', 'tick', 1, 5],
        ['Worker', 'tick', 0, 3],
      ],
    );
    visited(1).forEach((row, i) => {
      for (const key of Object.keys(row).filter((key) => /_ns$|_percent$/.test(key))) {
        assert.ok(Math.abs(row[key] - rows[i][key]) <= 0.01, key);
      }
    });
    assert.equal(visited(2)[0].thread, '(merged)');
    assert.deepEqual(answers[3], { text: '', result: '0' });
    assert.match(stderr, /--bad.*\nusage: /);
  });
});

describe('a logged zone', () => {
  const withoutTimes = (text) => text.replace(/[\d.]+ m?s/g, 'TIME');
  const LINES = [1, 2, 3].map((call) => `save: TIME (call ${call})`);

  test('prints its time and its number, though nothing records', () => {
    const { stdout, stderr } = play('logged=2 printer logged=1');
    assert.equal(withoutTimes(stderr), `${LINES[0]}\n${LINES[1]}\n`);
    assert.equal(withoutTimes(stdout), `printer: ${LINES[2]}\n`);
  });

  test('is a zone and a message in a trace', () => {
    const { trace } = record(command('logged=3'));
    assert.deepEqual(callCounts(trace), { save: 3 });
    const messages = sql(trace, 'select text from message order by time_ns');
    assert.deepEqual(
      messages.map(({ text }) => withoutTimes(text)),
      LINES,
    );
  });

  test('is silent while its system is off', () => {
    assert.equal(play('logged=1', { JUDDER_SYSTEMS: '-storage' }).stderr, '');
  });
});

describe('JUDDER_STATS', () => {
  const STEPS = 'begin=a ticks=3 end';

  test('prints a table on stderr at exit', () => {
    for (const JUDDER_STATS of ['', '1']) {
      const { stdout, stderr } = play(STEPS, { JUDDER_STATS });
      assert.equal(stdout, '');
      assert.match(stderr, /^zone +total .*\na .* 1 .*\ntick .* 3 .*\n$/);
    }
  });

  test('with --json prints that document alone, whatever there is to warn of', () => {
    const { stderr } = play(STEPS, { JUDDER_STATS: PATHS, JUDDER_SYSTEMS: '-misspelt' });
    assert.deepEqual(counts(JSON.parse(stderr)), { a: 1, 'a/tick': 3 });
  });

  test('with bad options says so, and the program runs on', () => {
    const { stderr, answers } = play(`${STEPS} ?`, { JUDDER_STATS: '--frame 3' });
    assert.match(stderr, /^judder: .*--frame.*\nusage: /);
    assert.deepEqual(JSON.parse(answers[0].text).rows, []);
  });

  test('has a call that does the same', () => {
    const { stderr } = play(`ticks=1 'at_exit=${PATHS}' ticks=2`);
    assert.deepEqual(counts(JSON.parse(stderr)), { tick: 2 });
  });

  test('fits the terminal', async () => {
    const argv = command(`begin=${'long'.repeat(40)} end`);
    const terminal = startOnTerminal(argv, { columns: 90, env: { JUDDER_STATS: '1' } });
    const lines = (await terminal.ended).stdout.trimEnd().split('\r\n');
    assert.deepEqual(
      lines.map((line) => [...line].length),
      [90, 90],
    );
  });

  test('reports when a signal handler calls exit()', except(['thread'], 'it objects'), () => {
    for (let us = 2000; us < 4000; us += 100) {
      const argv = [program('contention'), 'exit_in_handler', `${us}`];
      const { status, stderr } = run(argv, { env: { JUDDER_STATS: PATHS } });
      assert.equal(status, 0, stderr);
      assert.ok(counts(JSON.parse(stderr))['outer/inner'] >= 50);
    }
  });
});

describe('threads and processes', () => {
  test('there is no extra thread', except(['thread'], 'it has one of its own'), () => {
    assert.equal(documents('start ticks=100000 ? status=Threads')[1], 1);
  });

  test('the first 256 exited threads stay apart, and the rest are summed', () => {
    const [{ rows }] = documents("start threads=300 'ask=--per-thread --json'");
    assert.deepEqual(
      rows.map(({ thread, count }) => [thread, count]),
      [...Array(256).fill(['Worker', 3]), ['other exited threads', 44 * 3]],
    );
  });

  test('--thread chooses by name or group, and knows a slip', () => {
    const asks = ['Main', 'Workers', 'Mian'].map((name) => `'ask=--json --thread ${name}'`);
    const { answers } = play(`name=Main start ticks=1 threads=2 ${asks.join(' ')}`);
    assert.deepEqual(counts(JSON.parse(answers[0].text)), { tick: 1 });
    assert.deepEqual(counts(JSON.parse(answers[1].text)), { tick: 6 });
    assert.match(answers[2].text, /no thread .* 'Mian'/);
  });

  const contend = (scenario, turns) => {
    const argv = [program('contention'), scenario, `${turns}`];
    const { status, stdout, stderr } = run(argv, { env: { JUDDER_STATS: PATHS } });
    assert.equal(status, 0, stderr);
    return { rounds: Number(stdout), report: JSON.parse(stderr) };
  };

  test('reports beside busy threads lose no zone', () => {
    const { rounds, report } = contend('reports', 30);
    assert.deepEqual(counts(report), { outer: rounds, 'outer/inner': 50 * rounds });
  });

  test('start, stop and clear beside busy threads leave all in order', () => {
    const { report } = contend('controls', 42);
    assert.deepEqual(counts(report), { tick: 7 });
    assert.equal(report.lost_zones, 0);
  });

  test('the child of a fork starts afresh, and its parent is not affected', () => {
    const reports = documents('start begin=a ticks=1 fork ticks=2 ? end ticks=4 end ?');
    assert.deepEqual(reports.map(counts), [{ tick: 2 }, { a: 1, 'a/tick': 5 }]);
  });

  test('a child prints at exit only if it has zones', () => {
    const { stderr } = play('ticks=1 fork end fork ticks=2 end', { JUDDER_STATS: '--csv' });
    assert.deepEqual(stderr.match(/^tick(?=,)/gm), ['tick', 'tick']);
    assert.equal(stderr.match(/^name,/gm).length, 2);
  });

  const forkSafe = except(['address', 'thread'], 'their allocators may stay locked in a child');
  test('a child can report, whatever other threads were doing', forkSafe, () => {
    const { rounds, report } = contend('forks', 10);
    assert.equal(counts(report).outer, rounds);
  });

  async function countsAfterKillingRecorder(steps) {
    const argv = command(`start begin=a ticks=1000 wait=ready ${steps} end ?`);
    const recorder = start(recordCommand(tempFile(), argv));
    const waiting = await reach(recorder, 'ready');
    recorder.kill('SIGKILL');
    await until(() => !existsSync(`/proc/${recorder.pid}`));
    waiting.resume();
    const { stdout } = await recorder.ended;
    return counts(JSON.parse(answersIn(stdout.replace(/^ready.*\n/, ''))[0].text));
  }

  test('they go on after the recorder is killed, past the end of its blocks', async () => {
    const found = await countsAfterKillingRecorder('ticks=1500000 threads=2');
    assert.deepEqual(found, { a: 1, 'a/tick': 1501000, tick: 6 });
  });

  const cheapThreads = except(['address', 'thread'], 'their threads are too slow');
  test('and past the end of its streams', cheapThreads, async () => {
    const found = await countsAfterKillingRecorder('threads=17000');
    assert.deepEqual(found, { a: 1, 'a/tick': 1000, tick: 51000 });
  });

  const plainMemory = except(['address', 'thread'], 'they keep memory of their own');
  test('with no address space for them, a start fails and the program runs on', plainMemory, () => {
    const limited = ['sh', '-c', 'ulimit -v 65536; exec "$@"', 'sh'];
    const { status, stdout } = run([...limited, ...command('ask=start ticks=1 ?')]);
    const [started, report] = answersIn(stdout);
    assert.deepEqual([status, started.result], [0, '0']);
    assert.match(started.text, /^judder: cannot reserve \d+ MB/);
    assert.deepEqual(JSON.parse(report.text).rows, []);
  });

  test('memory does not grow with calls', plainMemory, () => {
    const look = '? status=VmRSS';
    const [, beforeKib, report, afterKib] = documents(
      `start ticks=100000 ${look} ticks=3000000 ${look}`,
      {},
    );
    assert.deepEqual(counts(report), { tick: 3100000 });
    assert.ok(afterKib - beforeKib < 512, `${beforeKib} KiB, then ${afterKib} KiB`);
  });
});

test('the tick server answers its console', () => {
  const ask = '--by path --json';
  const lines = ['wait 3', ask, 'off ai', 'off nothing', 'clear', 'wait 2', ask, '--oops', 'quit'];
  const { status, stdout } = run([join(build, 'examples', 'tick_server')], {
    input: `${lines.join('\n')}\n`,
  });
  assert.equal(status, 0);
  const reports = stdout.match(/^\{"rows".*?^\].*?\}$/gms);
  const [first, second] = reports.map((text) => counts(JSON.parse(text)));
  assert.equal(first['tick/think/find target'], 512 * first.tick);
  assertHas(second, { tick: 2, 'tick/receive/read packet': 128, 'tick/think': undefined });
  assert.match(stdout, /^No such system\.$.*--oops.*^usage: /ms);
});
