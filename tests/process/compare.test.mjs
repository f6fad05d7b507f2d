// `judder compare`, on staged runs whose numbers are known, and on real ones.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';

import { AWKWARD, sides, stageRuns, usualFrame, zone } from '../support/builds.mjs';
import { assertHas } from '../support/checks.mjs';
import { judder, judderJson, record, report } from '../support/judder.mjs';
import { build } from '../support/paths.mjs';
import { MS } from '../support/serving.mjs';

const compare = (...args) => judderJson(['compare', ...args]);
const labelOf = (row) => row.path?.join('/') ?? row.name;
const rowsOf = ({ rows }) => Object.fromEntries(rows.map((row) => [labelOf(row), row]));
const overallOf = ({ overall }) => rowsOf({ rows: overall });

function textOf(...args) {
  const { status, stdout, stderr } = judder(['compare', ...args]);
  assert.deepEqual([status, stderr], [0, '']);
  return stdout;
}

const base = stageRuns();
/** Physics is 2 ms slower, submit has become two of blit, and every zone has moved in its file. */
const blit = zone('render', 'blit', 1.25);
const head = stageRuns({ frame: () => usualFrame({ physics: 6, inDraw: [blit, blit] }), line: 9 });

test('zones match by name and path, and the largest change comes first', () => {
  const result = compare(...sides(base, head));
  assertHas(result, { per: 'frame', intervals: 'runs', row_count: 5 });
  assert.deepEqual(
    result.rows.map((row) => [labelOf(row), row.status, row.base_ns / MS, row.head_ns / MS]),
    [
      ['draw/submit', 'vanished', 3, 0],
      ['draw/blit', 'new', 0, 2.5],
      ['update/physics', 'both', 4, 6],
      ['update', 'both', 5, 7],
      ['draw', 'both', 5, 4.5],
    ],
  );
  const rows = rowsOf(result);
  assertHas(rows.update, { change_ns: 2 * MS, change_percent: 40, self_change_ns: 0 });
  assertHas(rows['draw/blit'], { change_percent: null, head_calls: 2, parent_id: rows.draw.id });
  assertHas(overallOf(result).p50, { base_ns: 10 * MS, head_ns: 11.5 * MS, change_percent: 15 });
});

test('the text has both tables, and lists what is new and what has vanished', () => {
  const text = textOf(...sides(base, head), '--limit', '3');
  assert.match(text, /^7 base and 7 head runs, of 40 and 40 frames/);
  assert.match(text, /^p99 +10\.0 ms +11\.5 ms +\+1\.50 ms +\+15\.0% +\+15\.0% to \+15\.0%$/m);
  assert.match(text, /^draw::submit +3\.00 ms +- +-3\.00 ms +vanished .* 1 to 0$/m);
  assert.match(text, /the largest 3 of 5.*\n\nNew:\n- draw::blit\n\nVanished:\n- draw::submit\n/);
  assert.match(textOf(...sides(base, head), '--markdown'), /^\| `update` \| 5\.00 ms \| 7\.00 ms/m);
  assert.match(textOf(...sides(base, head), '--csv'), /^physics,update::physics,sim,both,/m);
});

test('an interval is of the differences between runs, and an outlier does not move it', () => {
  const steps = [0, 1, 2, 3, 4, 5, 6];
  const spread = stageRuns({ scales: steps.map((step) => 1 + step / 100) });
  // Of the 49 differences, the 9th from each end is three steps from the middle.
  const expected = { change_ns: 0, low_ns: -0.3 * MS, high_ns: 0.3 * MS };
  assertHas(overallOf(compare(...sides(spread, spread))).p50, expected);

  const disturbed = stageRuns({ scales: [1, 1, 1, 9, 1, 1, 1] });
  const { p50 } = overallOf(compare(...sides(base, disturbed)));
  assertHas(p50, { head_ns: 10 * MS, change_ns: 0, low_ns: 0, high_ns: 0 });
  assert.match(textOf(...sides(base, spread.slice(0, 4))), /^p50 .* ~ \+1\.5% +0\.0% to \+3\.0%$/m);
});

test('the note on ~ comes only with a ~', () => {
  assert.doesNotMatch(textOf(...sides(base, head)), /~/);
  const noisy = stageRuns({ scales: [0.9, 1, 1.1, 1.2] });
  assert.match(textOf(...sides(base, noisy)), /^p50 .* ~ .*\n\nA change with ~ may be noise/ms);
});

test('runs that cannot show the change are named first', () => {
  const crashed = stageRuns({ scales: [1], frames: 10, end: ['signal', 11] });
  const { status, stdout, stderr } = judder(['compare', ...sides(base, [base[1], ...crashed])]);
  assert.equal(status, 0);
  assert.match(stdout, /^These runs cannot be trusted .*\n- .* the same run .*\n- .* by SIGSEGV\n/);
  assert.match(stderr, /run1\.judder is the same run as the base's/);
});

test('each process and set of frames has its own tables', () => {
  const [before, after] = [4, 14].map((physics) =>
    stageRuns({
      processes: [
        { name: 'server', frames: 80, frameSet: 'ticks', frame: () => [zone('net', 'poll', 1)] },
        { name: 'game', frame: () => usualFrame({ physics }) },
      ],
    }),
  );
  const pair = sides(before, after);
  const result = compare(...pair);
  assert.deepEqual(
    [result, ...result.others].map((each) => [
      each.process,
      each.frame_set,
      overallOf(each).p50.change_percent,
      each.row_count,
    ]),
    [
      ['server', 'ticks', 0, 1],
      ['game', 'default', 100, 4],
    ],
  );
  assertHas(compare(...pair, '--process', 'game'), { process: 'game', others: [] });
  assert.match(textOf(...pair), /^== server, frame set ticks\n.*^== game, frame set default\n/ms);
  assert.match(textOf(...pair, '--csv'), /^poll,.*,server,ticks\r?\n.*,game,default\r?$/m);
});

test('with one run a side, intervals come from slices, and say so', () => {
  const spiky = (number) => usualFrame({ physics: number === 7 ? 46 : 6 });
  const [after] = stageRuns({ scales: [1], frame: spiky });
  const result = compare(base[0], after);
  assert.equal(result.intervals, 'slices');
  const { p50, p99, mean } = overallOf(result);
  assertHas(p50, { change_ns: 2 * MS, low_ns: 2 * MS, high_ns: 2 * MS });
  assertHas(p99, { change_ns: 42 * MS, low_ns: null, high_ns: null });
  assertHas(mean, { change_ns: 3 * MS, low_ns: 2 * MS, high_ns: 3 * MS });
  assert.match(textOf(base[0], after), /only the noise within runs/);

  const shares = (side) =>
    result.distribution
      .filter((bin) => bin[`${side}_percent`])
      .map((bin) => [bin[`${side}_percent`], [10, 12, 52].filter(isIn(bin))]);
  const isIn = (bin) => (ms) => bin.from_ns <= ms * MS && ms * MS < bin.to_ns;
  assert.deepEqual(shares('base'), [[100, [10]]]);
  assert.deepEqual(shares('head'), [
    [97.5, [12]],
    [2.5, [52]],
  ]);
  assert.equal(compare(base[0], ...stageRuns({ scales: [1], frames: 7 })).intervals, null);
});

test('a warm-up is left out, in frames or in time', () => {
  const cold = (number) => (number < 2 ? [zone('io', 'load', 500)] : usualFrame());
  const [after] = stageRuns({ scales: [1], frames: 200, frame: cold });
  const [before] = stageRuns({ scales: [1], frames: 200 });
  assert.equal(rowsOf(compare(before, after)).load.head_ns, 5 * MS);
  assert.equal(overallOf(compare(before, after, '--warm-up', '1')).max.head_ns, 500 * MS);
  for (const [warmUp, frames] of Object.entries({ 2: [198, 198], '0.6s': [140, 198] })) {
    const result = compare(before, after, '--warm-up', warmUp);
    assert.deepEqual([result.base[0].frames, result.head[0].frames], frames);
    assert.deepEqual(new Set(result.rows.map((row) => row.change_ns)), new Set([0]));
  }
});

test('rows can be zones or systems, in which recursion counts once', () => {
  const nested = () => [zone('sim', 'a', 1, zone('io', 'a', 2, zone('sim', 'a', 4)))];
  const [before, after] = stageRuns({ scales: [1, 2], frame: nested, job: 3 });
  const table = (...args) =>
    compare(before, after, ...args).rows.map((row) =>
      [labelOf(row), row.system, row.base_ns / MS, row.self_base_ns / MS].join(' '),
    );
  assert.deepEqual(table('--by', 'zone'), ['a sim 7 5', 'a io 6 2', 'job sim 3 3']);
  assert.deepEqual(table('--by', 'system'), ['sim sim 10 8', 'io io 6 2']);
  assert.deepEqual(table('--sort', 'self', '--limit', '1'), ['a/a/a sim 4 4']);
  assert.deepEqual(table('--depth', '1', '--thread', 'Main'), ['a sim 7 1']);
  assert.match(textOf(before, after, '--by', 'zone'), /^a +io +6\.00 ms/m);
});

test('traces without frames compare by totals', () => {
  const [before, after] = stageRuns({ scales: [1, 1.5], frameSet: null });
  const result = compare(before, after);
  assertHas(result, { per: 'run', intervals: null, distribution: [] });
  assertHas(overallOf(result).duration, { base_ns: 400 * MS, change_percent: 50 });
  assertHas(rowsOf(result)['update/physics'], { head_ns: 240 * MS, head_calls: 40 });
  assert.equal(rowsOf(compare(before, after, '--warm-up', '100ms')).draw.base_ns, 150 * MS);
  assert.equal(rowsOf(compare(base[0], after, '--totals')).draw.change_ns, 100 * MS);
});

test('a name stays text in every format', () => {
  const [after] = stageRuns({ scales: [1], frame: () => [zone('io', AWKWARD, 20)] });
  assert.equal(compare(base[0], after).rows[0].name, AWKWARD);
  assert.match(textOf(base[0], after), /\[f\]\(g\)\\x0a\\x1b\[2J/);
  assert.match(textOf(base[0], after, '--csv'), /^"'=a\|b/m);
  const markdown = textOf(base[0], after, '--markdown');
  const [, cell] = markdown.match(/^\| <code>([^<|`*[\]\\@]*)<\/code> \| - \| 20\.0 ms/m);
  assert.equal(
    cell.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)),
    AWKWARD.replace('\n', '\\x0a').replace('\x1b', '\\x1b'),
  );
});

test('what cannot be compared is refused, with the way out', () => {
  const [frameless] = stageRuns({ scales: [1], frameSet: null });
  const [empty] = stageRuns({ scales: [1], frames: 0 });
  const pair = [base[0], head[0]];
  for (const [args, message] of [
    [[], /as --base TRACE/],
    [['--base', base[0]], /as --head TRACE/],
    [base, /put --base or --head before/],
    [[base[0], 'absent.judder'], /absent\.judder/],
    [[base[0], frameless], /run\.judder has frames and .* has none; --totals/],
    [[empty, frameless], /neither frames nor zones/],
    [[frameless, frameless, '--warm-up', '5'], /give the warm-up as a time/],
    [[...pair, '--warm-up', '40'], /no whole frame after the warm-up; it has 40/],
    [[...pair, '--warm-up', 'soon'], /--warm-up takes/],
    [[...pair, '--frame-set', 'net'], /no frame set 'net'/],
    [[...pair, '--json', '--markdown'], /one format/],
    [[...pair, '--by', 'zone', '--depth', '2'], /--depth is for --by path/],
  ]) {
    const { status, stdout, stderr } = judder(['compare', ...args]);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
  }
});

test('on real runs it agrees with frames and report', () => {
  const game = [join(build, 'examples/game'), '--no-pacing', '--frames'];
  const [before, after] = ['10', '55'].map((frames) => record([...game, frames]).trace);
  const result = compare(before, after, '--thread', 'Main');
  const [frames] = judderJson(['frames', after]).sets;
  for (const name of ['p50', 'p95', 'p99', 'max'])
    assert.equal(overallOf(result)[name].head_ns, frames[`${name}_ns`]);

  const reported = rowsOf({ rows: report(after, '--by', 'path', '--thread', 'Main') });
  const rows = rowsOf(result);
  assert.equal(Math.round(rows.update.head_ns * 55), reported.update.total_ns);
  assert.equal(rows['update/explode'].status, 'new');
});
