// What counts as a hitch, and the frame in which a process died.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { stageRuns, zone } from '../support/builds.mjs';
import { assertHas } from '../support/checks.mjs';
import { judder, judderJson, record, recordCommand, sql } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { start, until } from '../support/processes.mjs';
import { MS } from '../support/serving.mjs';

const stage = (options) => stageRuns({ scales: [1], ...options })[0];
const framesOf = (msOf) => ({
  frames: 300,
  frame: (number) => [zone('sim', 'step', msOf(number))],
});
const explain = (trace, ...args) => judderJson(['explain', trace, '--worst=1000', ...args]);

/** The numbers of the hitches among frames that take `msOf(number)`. */
const hitchesAmong = (msOf) =>
  explain(stage(framesOf(msOf)))
    .frames.filter(({ hitch }) => hitch)
    .map(({ number }) => number)
    .sort((a, b) => a - b);

describe('a hitch', () => {
  test('has at least half a millisecond of excess', () => {
    const odd = { 50: 0.0001, 100: 0.504, 150: 0.505 };
    assert.deepEqual(
      hitchesAmong((number) => odd[number] ?? 0.005),
      [150],
    );
    assert.deepEqual(
      hitchesAmong((number) => (number % 5 ? 0.005 : 0.012)),
      [],
    );
    assert.deepEqual(
      hitchesAmong((number) => (number === 9 ? 0.0001 : 0.00004)),
      [],
    );
  });

  test('is no part of the normal spread, but stands out from it', () => {
    const spreads = [
      (number) => (number % 5 ? 1 : 2.4),
      (number) => (number % 2 ? 4 : 12),
      (number) => 0.3 + ((number * number * 7919) % 101) / 40,
    ];
    for (const spread of spreads) {
      assert.deepEqual(hitchesAmong(spread), []);
      assert.deepEqual(
        hitchesAmong((number) => (number === 77 ? 80 : spread(number))),
        [77],
      );
    }
  });

  test('may come often, or in a burst', () => {
    assert.equal(hitchesAmong((number) => (number % 10 === 5 ? 2 : 0.1)).length, 30);
    assert.equal(hitchesAmong((number) => (number % 4 ? 16.7 : 33.3)).length, 75);
    const burst = [100, 101, 102, 103, 104];
    assert.deepEqual(
      hitchesAmong((number) => (burst.includes(number) ? 9 : 4)),
      burst,
    );
  });

  test('is each frame of a long burst, and is set against the frames beyond that', () => {
    for (const [first, length] of [
      [0, 12],
      [100, 12],
      [100, 90],
      [270, 30],
    ]) {
      const burst = Array.from({ length }, (_, i) => first + i);
      assert.deepEqual(
        hitchesAmong((number) => (burst.includes(number) ? 250 : 16)),
        burst,
      );
    }
    const trace = stage(framesOf((number) => (number >= 100 && number < 160 ? 250 : 16)));
    const [middle] = explain(trace, '--frame=130').frames;
    assertHas(middle, { hitch: true, typical_ns: 16 * MS });
    assertHas(middle.causes[0], { path: ['step'], excess_ns: 234 * MS });
    assert.deepEqual(
      hitchesAmong((number) => (number < 150 ? 16 : 40)),
      [],
    );
  });

  test('is each step of a stutter, at any rate that a display has', () => {
    assert.equal(hitchesAmong((number) => (number % 6 === 2 ? 29 : 14.3)).length, 50);
    for (const hertz of [60, 144, 240, 360]) {
      const jitter = (number) => 1 + ((number * 7) % 11) / 100;
      const msOf = (number) => ((number % 5 ? 1000 : 2000) / hertz) * jitter(number);
      assert.equal(hitchesAmong(msOf).length, 60, `${hertz} Hz`);
    }
  });

  test('has missed a refresh only where a display paces the frames', () => {
    const missesRefresh = (period, wobble) => {
      const frame = (number) => {
        const late = number === 50;
        const work = late ? 2.4 : 0.8 + wobble * ((number % 3) - 1);
        return [
          zone('sim', 'step', work * period),
          zone('gl', 'swap', (late ? 0.6 : 0.2) * period),
        ];
      };
      const [found] = explain(stage({ frames: 100, frame }), '--frame=50').frames;
      return found.evidence.some(({ kind }) => kind === 'missed_refresh');
    };
    assert.equal(missesRefresh(7, 0), true);
    assert.equal(missesRefresh(1.5, 0), false);
    assert.equal(missesRefresh(7, 0.15), false);
  });

  test('in a real loop of microseconds is a real stall', () => {
    const { trace } = record([program('frame_loop'), '5000', '0', 'spin']);
    const stalls = judderJson(['frames', trace, '--budget=500us']).sets[0].over_budget;
    const { frame_count, hitch_count } = judderJson(['explain', trace]);
    assert.equal(frame_count, 5000);
    assert.ok(hitch_count <= stalls, `${hitch_count} hitches and ${stalls} stalls`);
  });

  test('of another process is pointed out, and --process explains it', () => {
    const server = { name: 'server', ...framesOf(() => 1) };
    const game = { name: 'game', ...framesOf((number) => (number === 7 ? 50 : 10)), frames: 20 };
    const trace = stage({ processes: [server, game] });
    const { hitch_count, elsewhere } = explain(trace);
    assert.equal(hitch_count, 0);
    assert.match(
      elsewhere,
      /1 in the set default of game \(pid \d+\) of up to 50.0 ms\. --process/,
    );
    const chosen = explain(trace, '--process', 'game');
    assertHas(chosen, { hitch_count: 1, elsewhere: null });
    const byPid = explain(trace, '--process', String(chosen.pid), '--frame', '7');
    assertHas(byPid.frames[0], { dur_ns: 50 * MS });
    assert.match(judder(['explain', trace, '--process', 'editor']).stderr, /no such frames in a/);
  });
});

describe('the time after the last mark', () => {
  const summaryOf = (trace, ...args) => judderJson(['frames', trace, ...args]).sets[0];

  test('is a frame if the process died in it', () => {
    const trace = stage({ stall: 900, end: ['signal', 15] });
    const whole = { count: 40, p99_ns: 10 * MS, mean_ns: 10 * MS };
    assertHas(summaryOf(trace), { ...whole, max_ns: 900 * MS, unfinished_ns: 900 * MS });
    assertHas(summaryOf(trace, '--to=300ms'), { max_ns: 10 * MS, unfinished_ns: null });

    const tail = 'stage was killed by SIGTERM in frame 40, 900 ms after its last frame mark.';
    const found = explain(trace);
    assertHas(found, { frame_count: 40, hitch_count: 1, tail });
    assertHas(found.frames[0], { number: 40, dur_ns: 900 * MS, hitch: true, unfinished: true });
    assertHas(found.frames[0].causes[0], { path: ['stall'], excess_ns: 900 * MS });
    assert.deepEqual(explain(trace, '--frame=40').frames, found.frames);
    assert.equal(explain(trace, '--from=500ms').hitch_count, 1);
    assert.equal(explain(trace, '--to=300ms').hitch_count, 0);
    const { stdout } = judder(['explain', trace]);
    assert.ok(stdout.includes(`${tail}\n\nFrame 40 never ended, and had taken 900 ms`), stdout);
  });

  test('is none after an exit, or where the ending is unknown', () => {
    for (const end of [['exit', 1], ['running'], undefined]) {
      const trace = stage({ stall: 900, end });
      assertHas(summaryOf(trace), { max_ns: 10 * MS, unfinished_ns: null });
      const { hitch_count, tail } = explain(trace);
      assert.equal(hitch_count, 0);
      assert.match(tail, /^After the last frame mark, 900 ms went to stall/);
    }
  });

  test('is no hitch while it may be the time that dying takes', () => {
    const trace = stage({ stall: 60, end: ['abrupt'] });
    assertHas(summaryOf(trace), { max_ns: 10 * MS, unfinished_ns: 60 * MS });
    assertHas(explain(trace), { hitch_count: 0 });
    assertHas(explain(trace, '--frame=40').frames[0], { hitch: false, unfinished: true });
  });

  test('is none of a set that the program had left behind', () => {
    const orders = [0, 1, 2].map((i) => ['frame', i * MS, (i + 1) * MS, 'loading']);
    const trace = stage({ orders, end: ['signal', 15] });
    assertHas(summaryOf(trace, '--frame-set=loading'), { max_ns: MS, unfinished_ns: null });
  });

  test('ends when the process is killed, however long it then takes to go', async () => {
    const trace = tempFile();
    const recorder = start(recordCommand(trace, [program('slow_death')]));
    await recorder.expect(/held/);
    // The first two flushes may have begun earlier. Between the others the recorder has looked.
    const flushes = new Set();
    await until(() => {
      const { status, stdout } = judder(['info', trace, '--json']);
      if (status === 0) flushes.add(JSON.parse(stdout).duration_ns);
      return flushes.size === 4;
    });
    recorder.write('\n');
    assert.equal((await recorder.ended).status, 0);

    const { unfinished_ns } = summaryOf(trace);
    const [{ last_mark }] = sql(trace, 'SELECT max(end_ns) AS last_mark FROM frame');
    const died = last_mark + unfinished_ns;
    assert.ok(unfinished_ns > 0 && died <= Math.max(...flushes), `${died}, ${[...flushes]}`);
  });

  test('of a real hang is its worst hitch', () => {
    const { trace } = record([program('frame_loop'), '30', '1000', 'hang'], { status: 143 });
    const last = explain(trace).frames.find(({ unfinished }) => unfinished);
    assertHas(last, { number: 10, hitch: true });
    assert.deepEqual(last.causes[0].path, ['update']);
    assert.ok(summaryOf(trace).max_ns >= 700 * MS);
  });
});
