// Which runs `judder check` sets against each other, and which it never lets pass.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { constants } from 'node:os';
import { describe, test } from 'node:test';

import { check, rulesFlag, sides, stageRuns, usualFrame, zone } from '../support/builds.mjs';
import { assertHas } from '../support/checks.mjs';
import { saved } from '../support/imports.mjs';
import { judder, recordCommand } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { start } from '../support/processes.mjs';
import { MS } from '../support/serving.mjs';

const scales = [1, 1.004, 0.996, 1.008];
const runs = (options) => stageRuns({ scales, ...options });
const killedBy = (name) => ['signal', constants.signals[name]];
const CLEAN = ['exit', 0];

function assertVerdict(verdict, base, head, ...flags) {
  const result = check(...sides(base, head), ...flags);
  assert.deepEqual([result.verdict, result.problems], [verdict, []]);
  return result;
}

function assertUnusable(problem, ...args) {
  const { verdict, problems, rules, stderr } = check(...args);
  assert.equal(verdict, 'unusable');
  assert.match(problems.join('\n'), problem);
  assert.match(stderr, problem);
  assert.ok(rules.every((rule) => rule.verdict !== 'pass'));
}

describe('how a run ended', () => {
  const base = runs({ end: CLEAN });
  const stopped = runs({ end: killedBy('SIGTERM') });
  const budget = rulesFlag('frame p50 budget 1s');

  test('a crash never passes: in one run, after the last frame, or in the base too', () => {
    const crashed = runs({ end: killedBy('SIGSEGV') });
    const problem = /stage was killed by SIGSEGV/;
    assertUnusable(problem, ...sides(base, [...runs({ end: CLEAN }), crashed[0]]));
    assertUnusable(problem, ...sides(runs({ end: killedBy('SIGSEGV') }), crashed));
    assertUnusable(problem, '--head', ...crashed, ...budget);
    const helped = runs({ processes: [{}, { frames: 0, end: killedBy('SIGSEGV') }] });
    assertUnusable(problem, ...sides(base, helped));
  });

  test('an ending that differs from the base never passes', () => {
    for (const [before, end, problem] of [
      [base, ['exit', 3], /exited with status 3, while in the base's runs it exited with status 0/],
      [base, killedBy('SIGTERM'), /killed by SIGTERM, while/],
      [base, ['abrupt'], /while in the base's runs it exited/],
      [base, ['running'], /was still running, while/],
      [stopped, killedBy('SIGKILL'), /SIGKILL, while in the base's runs it was killed by SIGTERM/],
      [runs(), ['exit', 1], /exited with status 1/],
    ])
      assertUnusable(problem, ...sides(before, runs({ end })));
  });

  test('the same ending, or one that may be the same, is judged', () => {
    const abrupt = runs({ end: ['abrupt'] });
    const mixed = [...stopped.slice(0, 2), ...abrupt.slice(2)];
    assertVerdict('pass', stopped, runs({ end: killedBy('SIGTERM') }));
    assertVerdict('pass', runs({ end: ['exit', 3] }), runs({ end: ['exit', 3] }));
    assertVerdict('pass', stopped, abrupt);
    assertVerdict('pass', abrupt, stopped);
    assertVerdict('pass', mixed, runs({ end: killedBy('SIGTERM') }));
    assertVerdict('pass', runs(), abrupt);
    assertVerdict('pass', base, runs());
    assertUnusable(/SIGKILL, while/, ...sides(mixed, runs({ end: killedBy('SIGKILL') })));
  });

  test('without a base, only an ending that is known to be harmless passes', () => {
    assert.equal(check('--head', ...stopped, ...budget).verdict, 'pass');
    assertUnusable(/status 1/, '--head', ...runs({ end: ['exit', 1] }), ...budget);
    assertUnusable(/perhaps by a crash/, '--head', ...runs({ end: ['abrupt'] }), ...budget);
  });

  test('a run that is short never passes, whether its ending is known or not', () => {
    for (const end of [CLEAN, undefined]) {
      const problem = /ended early, after \d+ frames in .*, while the base's runs have 40 in/;
      assertUnusable(problem, ...sides(base, runs({ frames: 10, end })));
      assertUnusable(problem, ...sides(base, runs({ frames: 36, end })));
    }
    const [short] = runs({ frames: 10 });
    assertUnusable(/ended early/, '--head', ...base, short, ...budget);
    assertUnusable(/ended early/, ...sides([...runs(), short], base));
    assertUnusable(/ended early/, ...sides(stopped, runs({ frames: 10, end: ['abrupt'] })));
    const totals = sides(runs({ frameSet: null }), runs({ frameSet: null, frames: 10 }));
    assertUnusable(/ended early/, ...totals, ...rulesFlag('duration allow +5%'));
  });

  test('runs of a fixed time are judged, however many frames they get to', () => {
    for (const end of [CLEAN, killedBy('SIGTERM')]) {
      const timed = (pace) =>
        [1, 1.02, 0.98, 1.01].flatMap((scale) =>
          stageRuns({ scales: [pace * scale], frames: Math.floor(100 / pace / scale), end }),
        );
      const before = timed(1);
      assertVerdict('pass', before, timed(1));
      assertVerdict('pass', before, timed(0.4));
      assertVerdict('regression', before, timed(2.5));
    }
    assertVerdict('pass', base, runs({ scales: scales.map((scale) => scale / 4), end: CLEAN }));
  });

  test('a run of a fixed time may be a frame or two short, at another pace', () => {
    const steady = runs({ frames: 161, end: CLEAN });
    const shortBy = (missing) => stageRuns({ scales: [1.04], frames: 161 - missing, end: CLEAN });
    assertVerdict('pass', [...steady, ...shortBy(1)], runs({ frames: 161, end: CLEAN }));
    assertVerdict('pass', steady, [...runs({ frames: 161, end: CLEAN }), ...shortBy(2)]);
    const head = [...runs({ frames: 161, end: CLEAN }), ...shortBy(12)];
    assertUnusable(/ended early, after 149 frames/, ...sides(steady, head));
  });

  test('a hang after the last frame never passes, though the program then exits', () => {
    const late = () => runs({ stall: 3000, end: CLEAN });
    const problem = /stage hung for 3\.00 s after its last frame/;
    assertUnusable(problem, ...sides(base, late()));
    assertUnusable(problem, '--head', ...base, late()[0], ...budget);
    assertVerdict('pass', late(), late());
    const waiting = (ms) =>
      runs({ frame: () => [zone('sim', 'step', ms)], stall: 4000 - 40 * ms, end: CLEAN });
    assertVerdict('pass', waiting(100), waiting(50));
  });

  test('a failure of the script around the program never passes, unless the base has it', () => {
    const wrapped = (end) => runs({ processes: [{ end: CLEAN }, { name: 'sh', frames: 0, end }] });
    const failed = wrapped(['exit', 1]);
    assertUnusable(/sh exited with status 1, unlike in the base/, ...sides(base, failed));
    assertUnusable(/sh exited with status 1/, '--head', ...failed, ...budget);
    assertVerdict('pass', wrapped(['exit', 1]), failed);
    assert.equal(check('--head', ...wrapped(['exit', 124]), ...budget).verdict, 'pass');
  });

  describe('of a worker without frames', () => {
    const job = (ms) => () => [zone('sim', 'job', ms)];
    // It is stopped when the game is over, after 400 ms.
    const withWorker = (jobs, ms) => {
      const orders = [['ending', 400 * MS, constants.signals.SIGTERM, 'signal']];
      const worker = { name: 'worker', frameSet: null, frames: jobs, frame: job(ms), orders };
      return runs({ processes: [{ end: CLEAN }, worker] });
    };
    const busy = withWorker(78, 5);

    test('a hang never passes', () => {
      assertUnusable(/worker hung for 370 ms after 6 zones/, ...sides(busy, withWorker(6, 5)));
    });

    test('it may be idle because it is faster', () => {
      assertVerdict('pass', busy, withWorker(78, 1));
    });

    test('a thread that is stuck never passes, while the others go on', () => {
      const withThread = (jobs) => {
        const orders = [['thread', 0, 0, 'Loader']];
        for (let i = 0; i < jobs; i++) {
          orders.push(['begin', i * 5 * MS, 1, 'load', 'io']);
          if (i + 1 < jobs) orders.push(['end', (i + 1) * 5 * MS, 1, 'load', 'io']);
        }
        orders.push(['cut', 400 * MS, 1, 'load', 'io']);
        return runs({ orders, end: CLEAN });
      };
      const problem = /hung in the zone 'load' for 375 ms, after 6 calls/;
      assertUnusable(problem, ...sides(withThread(79), withThread(6)));
      assertVerdict('pass', withThread(6), withThread(6));
    });
  });

  test('a hang never passes, and counts as the longest frame and as a hitch', () => {
    const hung = runs({ frames: 10, stall: 900, end: killedBy('SIGTERM') });
    const problem = /stage hung in frame 10 for 900 ms, until it was killed by SIGTERM/;
    assertUnusable(problem, '--head', ...hung, ...budget);
    const lines = ['frame max budget 500ms', 'hitches budget 0', 'hitches over 500ms budget 0'];
    const { verdict, rules, problems } = check(...sides(stopped, hung), ...rulesFlag(...lines));
    assert.equal(verdict, 'regression');
    assert.deepEqual(
      rules.map((rule) => [rule.verdict, rule.causes[0].name]),
      lines.map(() => ['regression', 'stall']),
    );
    assert.match(problems[0], problem);

    const [long, lateHang] = [0, 1500].map((stall) =>
      runs({ frames: 200, frame: () => [zone('sim', 'step', 100)], stall, end: ['abrupt'] }),
    );
    assertUnusable(/hung in frame 200/, ...sides(long, lateHang));
  });

  test('neither a slow shutdown nor the moment that a kill takes is a frame', () => {
    const lines = rulesFlag('frame max budget 11ms', 'hitches budget 0');
    assertVerdict('pass', base, runs({ stall: 900, end: CLEAN }), ...lines);
    assertVerdict('pass', stopped, runs({ stall: 60, end: killedBy('SIGTERM') }), ...lines);
  });
});

describe('copies', () => {
  const base = runs();
  const convert = (trace, name) => {
    const path = tempFile(name);
    assert.equal(judder(['convert', trace, path]).status, 0);
    return path;
  };
  const copy = (trace) => {
    const path = tempFile();
    copyFileSync(trace, path);
    return path;
  };

  test('a run on both sides never passes, under any name and in any format', () => {
    const problem = /is the same run as the base's/;
    assertUnusable(problem, ...sides(base, base));
    assertUnusable(problem, ...sides(base, base.map(copy)));
    for (const name of ['run.json', 'run.pftrace'])
      assertUnusable(problem, ...sides(base, [...runs(), convert(base[2], name)]));
  });

  test('copies on one side are one run', () => {
    const [one] = runs();
    const { verdict, head, stderr } = check(...sides(base, [one, one, one, one].map(copy)));
    assert.deepEqual([verdict, head.length], ['inconclusive', 1]);
    assert.match(stderr, /is a copy of/);
  });

  test('a JSON array that is cut between two events never passes', () => {
    const arrayOf = (frames, run) =>
      Array.from({ length: frames }, (_, number) => {
        const dur = 1000 + run;
        return `${JSON.stringify({ ph: 'X', name: 'Tick', pid: 1, tid: 1, ts: number * dur, dur })},\n`;
      }).join('');
    const side = (frames, first) =>
      [0, 1, 2, 3].map((run) => saved(`[${arrayOf(frames, first + run)}`));
    const flags = ['--frames-from', 'Tick'];
    assertVerdict('pass', side(100, 0), side(100, 4), ...flags);
    assertUnusable(/ended early, after 25 frames/, ...sides(side(100, 0), side(25, 4)), ...flags);
  });
});

describe('several processes', () => {
  const pacedAt = (ms, name = 'step') => ({ frame: () => [zone('sim', name, ms)] });
  const server = { name: 'server', frames: 200, ...pacedAt(2, 'poll') };
  const game = (physics) => ({ name: 'game', frame: () => usualFrame({ physics }) });
  const base = runs({ processes: [server, game(4)] });
  const head = runs({ processes: [game(14), server] });
  const brokenIn = ({ rules }) => [
    ...new Set(
      rules
        .filter(({ verdict }) => verdict === 'regression')
        .map(({ process, frame_set }) => `${process} ${frame_set}`),
    ),
  ];

  test('each is judged, in whatever order they start, and each row says which', () => {
    const result = assertVerdict('regression', base, head);
    assert.deepEqual([result.rules.length, brokenIn(result)], [8, ['game default']]);
    const { stdout } = judder(['check', ...sides(base, head)]);
    assert.match(stdout, /^game +default +frame mean allow \+5% .* regression$/m);
    assert.match(stdout, /^Rule frame mean allow \+5% in game, frame set default: /m);
    assert.match(judder(['check', ...sides(base, head), '--junit']).stdout, /name=".* in game, /);
  });

  test('--process chooses', () => {
    assert.equal(assertVerdict('pass', base, head, '--process', 'server').rules.length, 4);
    assertVerdict('regression', base, head, '--process', 'game');
    const { status, stderr } = judder(['check', ...sides(base, head), '--process', 'editor']);
    assert.equal(status, 2);
    assert.match(stderr, /no run has a process 'editor' with frames; the choice is: server, game/);
  });

  test('a rule on a zone goes by the frames of the process that has it', () => {
    const { rules } = check(...sides(base, head), ...rulesFlag('zone physics allow +1ms'));
    assert.equal(rules.length, 1);
    assertHas(rules[0], { process: 'game', verdict: 'regression' });
    assert.equal(Math.round(rules[0].estimate / MS), 10);
  });

  test('namesakes are told apart by their zones, their frames or their pace', () => {
    for (const [other, before, after] of [
      [pacedAt(3, 'poll'), pacedAt(2), pacedAt(4)],
      [{ frames: 30, ...pacedAt(3) }, pacedAt(2), pacedAt(4)],
      [pacedAt(9), pacedAt(2), pacedAt(4)],
    ]) {
      const pair = [runs({ processes: [other, before] }), runs({ processes: [after, other] })];
      const result = assertVerdict('regression', ...pair);
      assert.deepEqual(brokenIn(result), ['stage#1 default']);
      assert.equal(Math.round(result.rules[0].change_percent), 100);
      assertVerdict('pass', ...pair, '--process', 'stage#2');
      assertVerdict('pass', pair[0], runs({ processes: [before, other] }));
    }
  });

  test('a build may have another name', () => {
    const renamed = runs({ processes: [server, { ...game(14), name: 'game-new' }] });
    assert.deepEqual(brokenIn(assertVerdict('regression', base, renamed)), ['game-new default']);
  });

  test('one that the head lacks never passes, and one that it adds does no harm', () => {
    const alone = runs({ processes: [server] });
    assertUnusable(/game has no match in the head's .* --process/, ...sides(base, alone));
    assertVerdict('pass', base, alone, '--process', 'server');
    assertVerdict('pass', alone, base);
  });

  test('the warm-up hides no process that has fewer frames', () => {
    for (const warmUp of ['60', '399ms']) {
      const longer = { ...server, frames: 300 };
      const [before, after] = [4, 14].map((ms) => runs({ processes: [longer, game(ms)] }));
      const result = assertVerdict('regression', before, after, '--warm-up', warmUp);
      assert.deepEqual(brokenIn(result), ['game default']);
    }
  });

  test('the warm-up leaves out a set that ends within it, and no other', () => {
    const withSet = (ms) =>
      runs({ orders: [0, 1, 2, 3].map((i) => ['frame', i * ms * MS, (i + 1) * ms * MS, 'rare']) });
    const judged = assertVerdict('regression', withSet(45), withSet(90), '--warm-up', '10');
    assert.deepEqual(brokenIn(judged), ['stage rare']);
    const { rules } = assertVerdict('pass', withSet(10), withSet(20), '--warm-up', '10');
    assert.ok(rules.every(({ frame_set }) => frame_set === 'default'));
  });

  test('each set of frames is judged, unless --frame-set chooses', () => {
    const [before, after] = [4, 8].map((ms) =>
      runs({
        orders: Array.from({ length: 50 }, (_, i) => [
          'frame',
          i * ms * MS,
          (i + 1) * ms * MS,
          'audio',
        ]),
      }),
    );
    assert.deepEqual(brokenIn(assertVerdict('regression', before, after)), ['stage audio']);
    assertVerdict('pass', before, after, '--frame-set', 'default');
    assertUnusable(/the frame set 'audio' of stage has no match/, ...sides(before, runs()));
  });
});

// The faults are far beyond the noise of a busy machine.
describe('real processes', () => {
  const loop = program('frame_loop');
  const recordRuns = (...argv) =>
    Promise.all(
      scales.map(async () => {
        const trace = tempFile();
        await start(recordCommand(trace, argv)).ended;
        return trace;
      }),
    );
  const recorded = recordRuns(loop, '30', '1000');

  test('a head that aborts or quits in its eleventh frame never passes', async () => {
    const base = await recorded;
    const crashed = await recordRuns(loop, '30', '1000', 'crash');
    assertUnusable(/frame_loop was killed by SIGABRT/, ...sides(base, crashed));
    const [longer, short] = [
      await recordRuns(loop, '200', '1000'),
      await recordRuns(loop, '200', '1000', 'quit'),
    ];
    assertUnusable(/frame_loop ended early, after 10 frames/, ...sides(longer, short));
  });

  test('a hang under a wrapper breaks the budget of the longest frame', async () => {
    const hung = await recordRuns('timeout', '100', loop, '30', '1000', 'hang');
    const { rules } = check(...sides(await recorded, hung), ...rulesFlag('frame max budget 100ms'));
    assert.equal(rules[0].verdict, 'regression');
    assert.ok(rules[0].head >= 700 * MS);
    assert.equal(rules[0].causes[0].name, 'update');
  });

  test('so does a hang that a signal handler ends with status 0', async () => {
    const hung = await recordRuns(loop, '30', '1000', 'handled');
    const { rules, problems } = check('--head', ...hung, ...rulesFlag('frame max budget 100ms'));
    assert.equal(rules[0].verdict, 'regression');
    assert.match(problems[0], /hung in frame 10 for .*, until it exited with status 0/);
  });

  test('a crash of the script around the program never passes', async () => {
    const head = await recordRuns('sh', '-c', '"$0" 30 1000; ulimit -c 0; kill -SEGV $$', loop);
    assertUnusable(/sh was killed by SIGSEGV/, ...sides(await recorded, head));
  });

  test('a head in which one frame in ten stalls is a regression', async () => {
    const head = await recordRuns(loop, '30', '1000', 'hitch');
    assertVerdict('regression', await recorded, head);
  });

  test('a slower process is found beside a namesake with more frames', async () => {
    const both = (frameUs) => recordRuns('sh', '-c', `"$0" 50 100 & "$0" 4 ${frameUs}; wait`, loop);
    const { rules } = assertVerdict('regression', await both(1000), await both(150_000));
    const mean = rules.find(({ process, rule }) => process === 'frame_loop#2' && /mean/.test(rule));
    assert.equal(mean.verdict, 'regression');
  });
});
