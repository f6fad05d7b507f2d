// `judder check`: its verdicts, its statuses and its formats.
import assert from 'node:assert/strict';
import { readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import {
  AWKWARD,
  check,
  rulesFlag,
  sides,
  stageRuns,
  usualFrame,
  zone,
} from '../support/builds.mjs';
import { assertHas } from '../support/checks.mjs';
import { chrome } from '../support/imports.mjs';
import { judder, record } from '../support/judder.mjs';
import { build, program, root } from '../support/paths.mjs';
import { MS } from '../support/serving.mjs';

const causesOf = ({ causes }) => causes.map((row) => [row.path.join('/'), row.self_change_ns / MS]);

const scales = [1, 1.004, 0.996, 1.008, 0.992, 1.012, 0.988];
const counters = (number) => ({ heap: 1000 + number, bodies: 50 });
const base = stageRuns({ scales, counters });
const unchanged = stageRuns({ scales: scales.map((scale) => scale + 0.001), counters });
const slower = stageRuns({
  scales,
  frame: () => usualFrame({ physics: 5.5 }),
  counters: (number) => ({ heap: 1200 + number, bodies: 40 }),
});

test('an unchanged build passes, and a slower one fails with the zone behind it', () => {
  const passed = judder(['check', ...sides(base, unchanged)]);
  assertHas(passed, { status: 0, stderr: '' });
  assert.match(passed.stdout, /\nPass: 4 of 4 rules kept, over 7 base and 7 head runs\.\n$/);

  const failed = judder(['check', ...sides(base, slower), '--max-slowdown', '5%']);
  assertHas(failed, { status: 1, stderr: '' });
  assert.match(
    failed.stdout,
    /^frame p50 allow \+5% +10\.0 ms +11\.5 ms +\+15\.0% .* regression$/m,
  );
  assert.match(failed.stdout, /:\n- \+1\.50 ms in update::physics, from 4\.00 ms to 5\.50 ms\n\n/);

  const verdictAt = (bound) => check(...sides(base, slower), '--max-slowdown', bound).verdict;
  assert.deepEqual(['1ms', '15%', '20%'].map(verdictAt), ['regression', 'inconclusive', 'pass']);
  assert.equal(check(...sides(slower, base)).verdict, 'pass');
});

const verdictsOf = ({ rules }) => rules.map(({ verdict }) => verdict);

test('the default also guards the mean and the hitches, from four runs on', () => {
  const stalling = (isLate, ms) =>
    stageRuns({
      scales,
      frames: 100,
      frame: (number) => [...usualFrame(), ...(isLate(number) ? [zone('io', 'stall', ms)] : [])],
    });
  const steady = stalling(() => false);
  for (const runs of [4, 7]) {
    const judge = (...builds) => check(...sides(...builds.map((each) => each.slice(0, runs))));
    // With four runs only one of the two rules on hitches can fail.
    const count = runs === 4 ? 'inconclusive' : 'regression';
    const often = judge(
      steady,
      stalling((number) => number % 10 === 5, 190),
    );
    assert.deepEqual(verdictsOf(often), ['pass', 'regression', count, 'regression']);
    assert.deepEqual(causesOf(often.rules[3])[0][0], 'stall');
    const once = judge(
      steady,
      stalling((number) => number === 50, 20),
    );
    assert.deepEqual(verdictsOf(once), ['pass', 'pass', 'regression', 'pass']);
    const uneven = judge(
      steady,
      stalling((number) => number % 3 === 0, 6),
    );
    assert.deepEqual(verdictsOf(uneven), ['pass', 'regression', 'pass', 'pass']);
  }
  const [four, five, ten] = [25, 20, 10].map((every) => stalling((n) => n % every === 5, 10));
  assert.equal(check(...sides(four, five)).verdict, 'pass');
  assert.equal(check(...sides(four, ten)).rules[2].verdict, 'regression');
});

describe('the time that hitches add', () => {
  const timed = (msOf, frames = 600) =>
    stageRuns({ scales, frames, frame: (number) => [zone('sim', 'step', msOf(number) || 16)] });
  const addedBy = (before, after) => {
    const { verdict, rules } = check(...sides(before, after), '--max-slowdown=50%');
    assert.equal(rules[3].verdict, verdict);
    return [verdict, Math.round(rules[3].estimate / MS)];
  };
  const usual = (number) => (number === 3 ? 6000 : number % 50 === 25 && 24);
  const before = timed(usual);

  test('has a new freeze, beside a longer one and many hitches', () => {
    const frozen = timed((number) => (number === 300 ? 2500 : usual(number)));
    assert.deepEqual(addedBy(before, frozen), ['regression', 2500 - 36]);
    assert.equal(addedBy(before.slice(0, 4), frozen.slice(0, 4))[0], 'regression');
    assert.deepEqual(addedBy(frozen, before), ['pass', 0]);
    const { rules } = check(...sides(before, frozen), ...rulesFlag('added hitch time allow +3s'));
    assert.equal(rules[0].verdict, 'pass');
  });

  test('has hitches that are as many, but longer', () => {
    const longer = (ms) => timed((number) => (usual(number) === 24 ? ms : usual(number)));
    assert.deepEqual(addedBy(before, longer(200)), ['regression', 12 * (200 - 36)]);
    assert.deepEqual(addedBy(before, longer(35)), ['pass', 0]);
  });

  test('has a slow stretch of any length', () => {
    const stretch = timed((number) => (number >= 200 && number < 400 ? 30 : usual(number)));
    assert.deepEqual(addedBy(before, stretch), ['regression', (200 - 12) * (30 - 24)]);
  });

  test('has nothing of a build that is faster, or slower throughout', () => {
    const hitchy = (ms, frames) => timed((number) => (number % 50 === 25 ? 200 : ms), frames);
    assert.deepEqual(addedBy(hitchy(16, 300), hitchy(6, 600)), ['pass', 0]);
    const doubled = sides(base, stageRuns({ scales: scales.map((scale) => 2 * scale) }));
    assert.equal(check(...doubled, '--max-slowdown=150%').verdict, 'pass');
  });
});

test('a build that goes wrong in some of its runs does not pass', () => {
  const broken = stageRuns({
    scales,
    frame: (number) => usualFrame({ physics: number % 10 === 5 ? 194 : 4 }),
  });
  const mixed = (count) => sides(base, [...broken.slice(0, count), ...unchanged.slice(count)]);
  assert.equal(check(...mixed(1)).verdict, 'pass');
  for (const count of [2, 3]) {
    const result = check(...mixed(count));
    assert.deepEqual(verdictsOf(result), ['pass', ...Array(3).fill('inconclusive')]);
    assert.match(result.rules[1].reason, RegExp(`^${count} of 7 head runs far beyond its limit`));
  }
});

test('a frame that stands out only because the others got faster is no new hitch', () => {
  const [before, after] = [4, 0.5].map((physics) =>
    stageRuns({ scales, frame: (number) => usualFrame({ physics: number % 10 ? physics : 4 }) }),
  );
  assert.equal(check(...sides(before, after), ...rulesFlag('hitches allow 0')).rules[0].head, 4);
  assert.equal(check(...sides(before, after)).verdict, 'pass');
});

test('with too few runs for all rules, the first changes can still fail', () => {
  const four = sides(base.slice(0, 4), slower.slice(0, 4));
  const change = 'zone physics allow +1%';
  assert.deepEqual(verdictsOf(check(...four, ...rulesFlag(change, change, change, change))), [
    ...['regression', 'regression', 'regression', 'inconclusive'],
  ]);
  const mixed = check(...four, '--max-slowdown=5%', ...rulesFlag('frame max budget 1ms', change));
  assert.deepEqual(verdictsOf(mixed), [
    'inconclusive',
    'regression',
    'pass',
    'pass',
    'regression',
    'regression',
  ]);
  assert.match(mixed.rules[0].reason, /it takes 5 on each side to fail one of 6 rules/);
});

test('one disturbed run neither fails a good build nor saves a bad one', () => {
  const disturbed = stageRuns({ scales: [...scales.slice(1), 4] });
  assert.equal(check(...sides(base, disturbed)).verdict, 'pass');
  assert.equal(check(...sides(disturbed, slower)).verdict, 'regression');
});

test('too few runs or too much noise give status 3, however many frames there are', () => {
  const few = check(...sides(base.slice(0, 3), slower));
  assert.equal(few.verdict, 'inconclusive');
  assert.match(few.rules[0].reason, /too few runs to tell; it takes 4 on each side/);

  const repeated = check(...sides(base, Array(7).fill(slower[0])));
  assert.equal(repeated.verdict, 'inconclusive');
  assert.match(repeated.stderr, /is given again, and counts as one run/);

  const noisy = stageRuns({ scales: [0.7, 1.4, 0.9, 1.2, 1, 1.5, 0.8] });
  assert.match(check(...sides(base, noisy)).rules[0].reason, /too much noise/);
});

test('each kind of rule measures what it says', () => {
  const expected = {
    'frame p90 budget 12ms': ['pass', 11.5 * MS],
    'frame mean budget 11ms': ['regression', 11.5 * MS],
    'frames floor 41': ['regression', 40],
    'duration allow +20%': ['pass', 15],
    'hitches budget 0': ['pass', 0],
    'hitches over 11ms allow +39': ['regression', 40],
    'zone physics allow +1ms': ['regression', 1.5 * MS],
    'zone update::physics max budget 6ms': ['pass', 5.5 * MS],
    'zone update self allow +5%': ['pass', 0],
    'zone submit in render calls budget 1': ['pass', 1],
    'system render allow +5%': ['pass', 0],
    'system sim budget 6ms': ['regression', 6.5 * MS],
    'counter heap budget 1.191kB': ['pass', 1219.5],
    'counter heap max budget 1238': ['regression', 1239],
    'counter heap min allow +20%': ['pass', 20],
    'counter heap last floor 1239': ['pass', 1239],
    'counter bodies allow -10%': ['regression', -20],
  };
  const { rules, verdict } = check(...sides(base, slower), ...rulesFlag(...Object.keys(expected)));
  assert.equal(verdict, 'regression');
  assert.deepEqual(
    rules.map(({ line, rule, verdict, estimate }) => [line, rule, [verdict, estimate]]),
    Object.entries(expected).map((entry, index) => [index + 1, ...entry]),
  );
});

test('the zones behind a regression are those of the rule', () => {
  const stall = zone('io', 'stall', 40);
  const frame = (number) => [
    ...usualFrame({ physics: 7, inDraw: [zone('render', 'submit', 3.5)] }),
    ...(number === 20 ? [stall] : []),
  ];
  const head = stageRuns({ frame });
  const lines = ['frame p50 allow 5%', 'hitches allow 0', 'system render allow 5%'];
  const { rules } = check(...sides(stageRuns(), head), ...rulesFlag(...lines));
  assert.deepEqual(rules.map(causesOf), [
    [
      ['update/physics', 3],
      ['stall', 1],
      ['draw/submit', 0.5],
    ],
    [['stall', 40]],
    [['draw/submit', 0.5]],
  ]);

  const outside = stageRuns({ scales, frame: () => [...usualFrame(), zone('', null, 2)] });
  assert.match(judder(['check', ...sides(base, outside)]).stdout, /the time is in no zone/);
});

test('stalls that differ from run to run do not hide the zone behind a slower median', () => {
  const disturbed = (physics) =>
    [0, 300, 100, 400, 200].flatMap((stall) =>
      stageRuns({
        scales: [1],
        frame: (number) => usualFrame({ physics: physics + (number === 7 ? stall : 0) }),
      }),
    );
  const { status, stdout } = judder(['check', ...sides(disturbed(4), disturbed(5.5))]);
  assert.equal(status, 1);
  assert.match(stdout, /typical frame:\n- \+1\.50 ms in update::physics, from 4\.00 .* ms\n\n/);
});

test('a budget needs no base, and names the costliest zones', () => {
  const { status, stdout } = judder([
    'check',
    '--head',
    ...base,
    ...rulesFlag('zone draw budget 4ms'),
  ]);
  assert.equal(status, 1);
  assert.match(stdout, /costliest .*\n- 3\.00 ms in draw::submit\n- 2\.00 ms in draw\n/);
});

test('a rule that matches nothing never passes', () => {
  const renamed = stageRuns({ frame: () => usualFrame({ inDraw: [zone('render', 'blit', 3)] }) });
  for (const [rule, reason] of Object.entries({
    'zone submit budget 1s': /no zone in any head run/,
    'zone blit allow +5%': /no zone in any base run; give a new zone a budget/,
    'zone ysics budget 1s': /no zone/,
    'zone draw::physics budget 1s': /no zone/,
    'zone physics in render budget 1s': /no zone/,
    'system audio budget 1s': /no zone/,
    'counter heap budget 1GB': /no counter with a finite value in .*run\.judder/,
  })) {
    const result = check(...sides(base, renamed), ...rulesFlag('frames floor 1', rule));
    assert.equal(result.verdict, 'unusable', rule);
    assert.match(result.rules[1].reason, reason);
    assert.ok(result.stderr.includes(`perf.rules:2: ${rule}: it matches no`), result.stderr);
  }
  assert.equal(check(...sides(base, renamed), ...rulesFlag('zone blit allow 3ms')).verdict, 'pass');

  const frameless = sides(...[0, 1].map(() => stageRuns({ frameSet: null })));
  assert.match(check(...frameless).stderr, /no frame .* --frames-from .* 'duration allow \+5%'/);
  assert.equal(check(...frameless, ...rulesFlag('duration allow +5%')).verdict, 'pass');
});

test('lost events or an incomplete trace never pass', () => {
  const stageOne = (...orders) => stageRuns({ scales: [1], orders })[0];
  const cut = stageOne();
  truncateSync(cut, statSync(cut).size - 1);
  for (const [trace, problem] of [
    [cut, /is incomplete \(cut_short\)/],
    [stageOne(['lose', 0, 0]), /has lost events \(lost_zones\)/],
    [stageOne(['diagnose', 0, 0, 'lost_events']), /has lost events \(lost_events\)/],
    [stageOne(['diagnose', 0, 0, 'process_not_recorded']), /process_not_recorded/],
  ]) {
    for (const pair of [sides([...base, trace], unchanged), sides(base, [...unchanged, trace])]) {
      const result = check(...pair);
      assert.deepEqual([result.verdict, result.rules[0].verdict], ['unusable', 'unusable']);
      assert.match(result.problems.join(), problem);
      assert.match(result.stderr, problem);
    }
  }
  const harmless = stageOne(['diagnose', 0, 0, 'lost_samples']);
  const pair = sides(base, [...unchanged, harmless]);
  assert.equal(check(...pair).verdict, 'pass');
  assert.equal(check(...pair, '--kind', 'thread,native').verdict, 'unusable');
});

test('a rule on a zone that was ended too seldom or too often never passes', () => {
  const runsOf = (scenario) =>
    [1, 2, 3, 4].map(() => record([program('mistakes'), scenario, '3']).trace);
  for (const [scenario, kind, mistaken] of [
    ['crossed', '(missing|surplus)_end', ['zone second']],
    ['missing', 'missing_end', ['zone forgotten', 'zone caller self']],
    ['surplus', 'surplus_end', ['zone "ended twice" max']],
  ]) {
    const head = ['--head', ...runsOf(scenario)];
    const lines = ['duration', ...mistaken].map((subject) => `${subject} budget 1h`);
    const { verdict, rules } = check(...head, ...rulesFlag(...lines));
    assert.deepEqual([verdict, rules[0].verdict], ['unusable', 'pass']);
    for (const { reason } of rules.slice(1)) assert.match(reason, new RegExp(`has a ${kind} in`));
    if (scenario !== 'crossed')
      assert.equal(check(...head, ...rulesFlag('zone caller budget 1h')).verdict, 'pass');
  }
});

test('an import that had to leave a zone out never passes', () => {
  const frame = { ph: 'X', name: 'Frame', ts: 0 };
  const runsWith = (flaw) =>
    [1, 2, 3, 4].map((more) =>
      chrome({ ...frame, dur: 100 + more }, { ph: 'X', name: 'load', ts: 10, dur: 5, ...flaw }),
    );
  const flags = ['--frames-from', 'Frame', ...rulesFlag('frame p50 budget 1ms')];
  assert.equal(check('--head', ...runsWith({}), ...flags).verdict, 'pass');
  const flaws = { bad_time: { ts: null }, bad_duration: { dur: -5 } };
  for (const [kind, flaw] of Object.entries(flaws)) {
    const { verdict, problems } = check('--head', ...runsWith(flaw), ...flags);
    assert.equal(verdict, 'unusable');
    assert.ok(problems[0].includes(`has lost events (${kind})`), problems[0]);
  }
});

test('bad usage gives status 2 and no report', () => {
  const both = sides(base, slower);
  for (const [args, message] of [
    [['--head', ...slower], /as --base TRACE/],
    [[...both, '--max-slowdown', '5'], /--max-slowdown takes a rise with its unit/],
    [[...both, '--max-slowdown', '-5%'], /--max-slowdown takes/],
    [[...both, '--rules', 'absent.rules'], /cannot open absent\.rules/],
    [[...both, '--rules', root], /cannot read /],
    [[...both, ...rulesFlag('', 'frame p50 budget 16')], /perf\.rules:2: expected a time/],
    [[...both, ...rulesFlag('added hitch time budget 1s')], /a limit such as 'allow \+100ms'/],
    [[...both, '--junit', '--json'], /one format/],
  ]) {
    const { status, stdout, stderr } = judder(['check', ...args]);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
  }
});

test('Markdown, JUnit and CSV have the same verdicts, and keep names as text', () => {
  const head = stageRuns({ scales, frame: () => [...usualFrame(), zone('io', AWKWARD, 2)] });
  const lines = ['frame p50 allow 5%', 'zone draw budget 1s', 'zone draw allow 0%'];
  const outputAs = (format, status, ...more) => {
    const result = judder(['check', ...sides(base, head), ...rulesFlag(...lines, ...more), format]);
    assert.equal(result.status, status);
    return result.stdout;
  };
  const markdown = outputAs('--markdown', 1);
  assert.match(markdown, /^\*\*Regression:\*\* 1 of 3 rules broken/);
  assert.match(markdown, /^\| `frame p50 allow 5%` \|.*\| \*\*regression\*\* \|$/m);
  assert.match(markdown, /^- \+2\.00 ms in <code>[^<|`*[\]\\@]*<\/code>, which is new$/m);
  assert.match(outputAs('--csv', 1), /^zone draw allow 0%,inconclusive,3,allow,%,0,/m);

  const xml = outputAs('--junit', 2, 'zone "<b>\\"&" budget 1s');
  assert.match(xml, /tests="4" failures="1" errors="2"/);
  assert.deepEqual(
    [...xml.matchAll(/<(\w+) (?:classname="judder" name|type)="([^"]*)"/g)].map((m) => m.slice(1)),
    [
      ['testcase', lines[0]],
      ['failure', 'regression'],
      ['testcase', lines[1]],
      ['testcase', lines[2]],
      ['error', 'inconclusive'],
      ['testcase', 'zone &quot;&lt;b&gt;\\&quot;&amp;&quot; budget 1s'],
      ['error', 'unusable'],
    ],
  );
  assert.ok(
    xml.includes('&lt;img src=x&gt; &amp; &quot;d&quot; ]]&gt; @e [f](g)\\x0a\\x1b[2J\\uffff'),
  );
});

test('the rules in the manual are sound', () => {
  const [, rules] = readFileSync(join(root, 'docs/reference/ci.md'), 'utf8').match(
    /```\n(# perf[^`]*)```/,
  );
  assert.ok(check(...sides(base, slower), ...rulesFlag(rules)).rules.length > 5);
});

// Counts are the same on any machine, and the times are far beyond its noise.
test('it judges real runs', () => {
  const game = [join(build, 'examples/game'), '--no-pacing', '--frames'];
  const [before, after] = ['2', '3'].map((frames) =>
    [0, 1, 2, 3].map(() => record([...game, frames]).trace),
  );
  const verdicts = (...lines) =>
    check(...sides(before, after), ...rulesFlag(...lines))
      .rules.filter(({ frame_set }) => frame_set === 'default')
      .map(({ verdict }) => verdict);
  assert.deepEqual(
    verdicts('frames allow +10%', 'zone update::physics calls allow 0%', 'frame p50 budget 1h'),
    ['regression', 'pass', 'pass'],
  );
});
