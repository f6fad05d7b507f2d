// Allocations that a program marks, and all that is said of them.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { listen } from '../support/capture.mjs';
import { assertClean, assertHas, diagnosticCounts, except, lineOf } from '../support/checks.mjs';
import { info, judder, judderJson, record, sql } from '../support/judder.mjs';
import { memory, SEED, tallyOf } from '../support/memory.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { run, start, until } from '../support/processes.mjs';

const pools = program('pools');
const at = (name, text) => `${name} (pools.c:${lineOf('tests/programs/pools.c', text)})`;
const CACHE = at('cache_chunk', '&space[frame], 4096');
const MESH = at('build_mesh', '&space[1000 + i], 48');
const pick = (rows, ...keys) => rows.map((row) => keys.map((key) => row[key]));

describe(`threads that trade addresses agree with their own tally (seed ${SEED})`, () => {
  const argv = [pools, 'trading', SEED];
  const ways = {
    'a recorder': () => record(argv),
    'the monotonic clock': () => record(argv, { env: { JUDDER_CLOCK: 'monotonic' } }),
    'a file': (trace) => ({ trace, ...run(argv, { env: { JUDDER_OUTPUT: trace } }) }),
    'a ring': (trace) => ({ trace, ...run(argv, { env: { JUDDER_RING: trace } }) }),
    'a connection': async () => {
      const recorder = await listen();
      const { stdout } = run(argv, { env: { JUDDER_CONNECT: recorder.address } });
      await recorder.ended;
      return { trace: recorder.trace, stdout };
    },
  };
  for (const [name, capture] of Object.entries(ways))
    test(`through ${name}`, async () => {
      const { trace, stdout } = await capture(tempFile());
      assert.deepEqual(tallyOf(trace), JSON.parse(stdout));
      assert.deepEqual([info(trace).diagnostics, memory(trace).bad_frees], [[], []]);
    });
});

const ofOneThread = except(['thread'], 'its threads do not meet');

describe('a game', ofOneThread, () => {
  const { trace } = record([pools, 'game']);
  const MESHES = 63 * 3 + 100000;

  test('has its pools, its churn and its growth', () => {
    assertClean(trace);
    const { pools, groups, growth } = memory(trace, '--churn');
    assert.deepEqual(
      pick(pools, 'pool', 'peak_bytes', 'count', 'transient', 'added_bytes', 'growth_bytes'),
      [
        ['heap', 41 * 4096 + 100000 * 48, 64 + MESHES, MESHES, 64 * 4096, 4096],
        ['scratch', 1000, 640, 640, 0, 0],
      ],
    );
    assert.deepEqual(pick(groups, 'name', 'per_frame'), [
      [MESH, MESHES / 64],
      ['update', 10],
      [CACHE, 1],
    ]);
    assert.deepEqual(pick(growth, 'text'), [[`${CACHE} keeps 4.00 kB more every frame, in heap.`]]);
  });

  test('has its groups', () => {
    const names = (by) => pick(memory(trace, '--frame=3', '--by', by).groups, 'name', 'count');
    assert.deepEqual(names('zone'), [
      ['update', 1],
      ['update', 10],
      ['update > meshes', 3],
    ]);
    assert.deepEqual(names('function')[0], ['cache_chunk', 1]);
    assert.deepEqual(names('thread')[0], ['Main', 4]);
    assert.deepEqual(names('pool')[1], ['scratch', 10]);
    assert.deepEqual(names('size').flat(), [
      'up to 4.00 kB',
      1,
      'up to 128 B',
      10,
      'up to 64 B',
      3,
    ]);
    const [leak] = memory(trace, '--leaks', '--by=stack').groups;
    assertHas(leak, { stack: 'main;play_scenario;play_game;cache_chunk', count: 64 });
  });

  const atSpeed = except(['address'], 'the sanitizer outweighs the allocations');

  test('has a storm, which explain tells of', atSpeed, () => {
    const { causes } = judderJson(['explain', trace, '--frame=40']).frames[0];
    const told = causes
      .flatMap(({ evidence }) => evidence)
      .find(({ kind }) => kind === 'allocations');
    assert.equal(
      told?.text,
      `It was a storm of allocations: 100,000 from heap (4.58 MB) instead of 3, all in ${MESH}.`,
    );
    assert.doesNotMatch(judder(['explain', trace, '--frame=41']).stdout, /allocat/);
  });

  test('has names for its stacks in a file of its own too', () => {
    const file = tempFile('game.wire');
    run([pools, 'game'], { env: { JUDDER_OUTPUT: file } });
    assert.deepEqual(pick(memory(file, '--leaks').groups, 'name'), [[CACHE]]);
  });

  const careless = record([pools, 'game', '1']).trace;

  function check(rule, head) {
    const rules = tempFile('rules');
    writeFileSync(rules, rule);
    const { status, stdout } = judder(['check', '--head', ...head, '--rules', rules, '--json']);
    return { status, ...JSON.parse(stdout).rules[0] };
  }

  test('is held to a budget of allocations, by a single one in a single run', () => {
    const rule = 'zone render allocations budget 0';
    const sound = [trace, ...[1, 2, 3, 4].map(() => record([pools, 'game']).trace)];
    assertHas(check(rule, [trace]), { status: 0, head: 0 });
    assertHas(check(rule, [careless]), { status: 1, head: 1 / 64 });
    assert.equal(check(rule, [...sound, careless]).status, 1);
    assertHas(check('zone update growth budget 5kB', sound), { status: 0, head: 4096 });
    assertHas(check('memory in heap growth budget 0', sound), { status: 1, unit: 'bytes' });
    assertHas(check('memory in scratch peak budget 1kB', sound), { status: 0, head: 1000 });
    assert.match(check('memory in stack peak budget 1MB', sound).reason, /matches no pool/);
    const plain = record([program('scheduled'), 'nap', '0']).trace;
    assertHas(check('memory allocations budget 0', [plain]), { status: 2 });
  });

  test('is compared by its memory', () => {
    const changed = judderJson(['compare', '--base', trace, '--head', careless]).memory.filter(
      ({ change }) => change,
    );
    assert.deepEqual(pick(changed, 'pool', 'path', 'measure', 'change'), [
      ['scratch', null, 'peak', 8],
      ['scratch', null, 'allocations', 1 / 64],
      [null, ['render'], 'allocations', 1 / 64],
    ]);
  });

  test('refuses what it cannot answer', () => {
    for (const [words, message] of [
      [['--pool=stack'], /has no pool 'stack'/],
      [['--at=99s'], /lasts only/],
      [['--leaks', '--frame=3'], /take no range/],
      [['--leaks', '--peak'], /give one of/],
    ]) {
      const { status, stderr } = judder(['memory', trace, ...words]);
      assert.deepEqual([status, message.test(stderr)], [2, true], stderr);
    }
  });
});

describe(`lives of all lengths (seed ${SEED})`, () => {
  const { trace } = record([pools, 'lives', SEED]);
  const rows = sql(trace, 'SELECT start_ns, end_ns, size_bytes FROM allocation');
  const last = rows.reduce((latest, row) => Math.max(latest, row.start_ns), 0);
  const isLive = (time) => (row) => row.start_ns <= time && (row.end_ns ?? Infinity) > time;
  const sum = (some) => some.reduce((total, row) => total + row.size_bytes, 0);
  const liveAt = (time) => sum(rows.filter(isLive(time)));
  const moments = [0.1, 0.33, 0.5, 0.77, 0.95].map((share) => Math.round(last * share));
  const range = (from, to) => [`--from=${from}ns`, `--to=${to}ns`];

  function peakOf(from, to) {
    const changes = new Map();
    for (const { start_ns, end_ns, size_bytes } of rows) {
      changes.set(start_ns, (changes.get(start_ns) ?? 0) + size_bytes);
      if (end_ns !== null) changes.set(end_ns, (changes.get(end_ns) ?? 0) - size_bytes);
    }
    let level = liveAt(from);
    let peak = [from, level];
    for (const [time, bytes] of [...changes].sort(([a], [b]) => a - b))
      if (time > from && time < to && (level += bytes) > peak[1]) peak = [time, level];
    return peak;
  }

  test('what is live, added and at its peak is what the rows say', () => {
    for (const [index, from] of moments.entries()) {
      const to = moments[index + 1] ?? from + 1.5e6;
      assert.equal(memory(trace, `--at=${from}ns`).pools[0].bytes, liveAt(from));
      const [{ added_bytes }] = memory(trace, '--added', ...range(from, to)).pools;
      assert.equal(added_bytes, liveAt(to - 1) - liveAt(from - 1));
      const peaks = memory(trace, '--peak', ...range(from, to)).pools;
      assert.deepEqual(pick(peaks, 'time_ns', 'bytes'), [peakOf(from, to)]);
    }
  });

  test('SQL finds the same by the index', () => {
    const [, from, to] = moments;
    for (const condition of [
      `start_ns BETWEEN ${from} AND ${to}`,
      `end_ns BETWEEN ${from} AND ${to}`,
      `start_ns < ${from} AND end_ns > ${to}`,
      `start_ns <= ${from} AND (end_ns > ${from} OR end_ns IS NULL)`,
      `start_ns > ${to} OR end_ns < ${from}`,
    ]) {
      const count = (where) =>
        sql(trace, `SELECT count(*) AS n FROM allocation WHERE ${where}`)[0].n;
      assert.ok(count(condition) > 0, condition);
      assert.equal(count(condition), count(condition.replace(/\w+_ns/g, '+$&')), condition);
    }
  });

  test('a cut has what was live in it', () => {
    const [, from, within, to] = moments;
    const cut = tempFile();
    assert.equal(judder(['convert', trace, cut, ...range(from, to)]).status, 0);
    assert.equal(memory(cut, `--at=${within - from}ns`).pools[0].bytes, liveAt(within));
    assert.equal(memory(cut, '--leaks').pools[0].bytes, liveAt(to - 1));
    assert.equal(memory(cut, '--peak').pools[0].bytes, peakOf(from, to)[1]);
  });

  test('a file that stops short has what was live before that', () => {
    const short = tempFile();
    const bytes = readFileSync(trace);
    writeFileSync(short, bytes.subarray(0, Math.floor(bytes.length * 0.85)));
    assert.equal(info(short).complete, false);
    assert.equal(memory(short, `--at=${moments[0]}ns`).pools[0].bytes, liveAt(moments[0]));
  });
});

test('growth in only some frames is their mean', () => {
  const { growth } = memory(record([pools, 'seeping']).trace);
  assert.deepEqual(pick(growth, 'growth_bytes', 'per'), [[100, 'frame']]);
});

test('each process goes by its own frames', ofOneThread, () => {
  const { trace } = record(['sh', '-c', '"$0" seeping; "$0" game', pools]);
  assert.deepEqual(pick(memory(trace, '--pool=heap').pools, 'per_frame', 'growth_bytes'), [
    [0.1, 100],
    [(64 + 63 * 3 + 100000) / 64, 4096],
  ]);
});

test('growth without frames is found, also if it is freed at the exit', () => {
  // The cut ends soon after that, however long the exit takes.
  const [{ trace }, cut] = [record([pools, 'hoarding']), tempFile()];
  const [{ end_ns }] = sql(trace, 'SELECT end_ns FROM allocation');
  judder(['convert', trace, cut, `--to=${end_ns + 1e6}ns`]);
  const [{ growth_bytes, per }] = memory(cut).growth;
  assert.equal(per, 'second');
  assert.ok(Math.abs(growth_bytes / 1e5 - 1) < 0.25, `${growth_bytes}`);
});

test('mistakes are counted, and the recording goes on', () => {
  const { trace } = record([pools, 'mistakes']);
  assert.deepEqual(diagnosticCounts(info(trace)), { double_free: 1, missing_free: 1 });
  const { bad_frees, groups } = memory(trace, '--leaks');
  assert.deepEqual(pick(bad_frees, 'kind', 'count', 'zones', 'allocated_at'), [
    ['double', 1, 'careless', CACHE],
    ['unknown', 3, 'careless', null],
  ]);
  assert.deepEqual(pick(groups, 'name', 'bytes'), [['careless', 31]]);
});

const slow = except(['thread'], 'it takes too long to fill the buffers');

test('what a gap hides is no mistake of the program', slow, async () => {
  const recorder = await listen();
  const { trace } = recorder;
  const running = start([pools, 'losing'], { env: { JUDDER_CONNECT: recorder.address } });
  await until(() => judder(['memory', trace]).status === 0);
  recorder.kill('SIGSTOP');
  running.write('\n');
  await running.expect(/lost/);
  recorder.kill('SIGCONT');
  await until(() => (running.write(' '), info(trace).diagnostics.length));
  running.write('\n');
  await Promise.all([running.ended, recorder.ended]);
  assert.deepEqual(Object.keys(diagnosticCounts(info(trace))), ['lost_events']);
  assert.match(judder(['memory', trace, '--leaks']).stdout, /The trace has lost events/);
});

const plain = except(['address', 'thread'], 'the sanitizer keeps libraries apart');

test('a library in the place of another has its own frames', plain, () => {
  const libraries = [200, 400, 200].map((size) => program(`libkeeper_${size}.so`));
  const { trace } = record([pools, 'reloading', '0', ...libraries]);
  const stacks = sql(trace, 'SELECT stack FROM allocation ORDER BY start_ns');
  assert.deepEqual(
    stacks.map(({ stack }) => /^main;.*;call_back;keep_(\d+);.*cache_chunk$/.exec(stack)?.[1]),
    ['200', '400', '200'],
  );
});
