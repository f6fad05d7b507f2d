// `judder source`, the routes that sum stacks, and what `info` says of a crash.
import assert from 'node:assert/strict';
import { symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { except } from '../support/checks.mjs';
import { info, judder, judderJson, record, sql } from '../support/judder.mjs';
import { root, tempDir, tempFile } from '../support/paths.mjs';
import { releaseData } from '../support/pinned.mjs';
import { run } from '../support/processes.mjs';
import { puppet } from '../support/puppet.mjs';
import { fetchOnce, MS, serve } from '../support/serving.mjs';
import { GAME_SOURCE, RECORDED_AT, stageSources, stageStacks } from '../support/stacks.mjs';

const trace = stageStacks();
const cwd = stageSources();
const functionsOf = (name, ...flags) =>
  judderJson(['source', trace, name, ...flags], { cwd }).functions;
const timesOf = (row) =>
  [row.work_ns, row.self_work_ns, row.wait_ns, row.self_wait_ns].map((ns) => ns / MS);
/** The milliseconds of the lines that have any, by their numbers. */
const timedLines = ({ lines }) =>
  Object.fromEntries(
    lines.filter((row) => row.work_ns + row.wait_ns).map((row) => [row.line, timesOf(row)]),
  );
const spanOf = ({ lines }) => [lines[0].line, lines.at(-1).line];

async function serving(t, file, directory) {
  const { url, stop } = await serve(file, { args: ['--no-open', '--source', directory] });
  t.after(() => stop());
  return async (route, parameters) => {
    const response = await fetchOnce(`${url}api/${route}?${new URLSearchParams(parameters)}`);
    return response.ok ? response.json() : response.status;
  };
}

describe('the times of lines', () => {
  test('have callees and inlined calls, and no time without a processor', () => {
    const [found] = functionsOf('load_save', '--thread=Main');
    assert.deepEqual(timedLines(found), {
      12: [0, 0, 32, 32],
      13: [8, 2, 0, 0],
      14: [12, 0, 0, 0],
    });
    assert.deepEqual(timesOf(found), [20, 2, 32, 32]);
    assert.deepEqual([found.work_percent, found.lines[4].work_percent], [50, 60]);
    assert.deepEqual(spanOf(found), [10, 16]);
    assert.deepEqual([found.path, found.newer, found.remark], ['src/game.c', false, null]);
    assert.deepEqual(timedLines(functionsOf('main')[0]), {
      19: [20, 0, 32, 0],
      20: [10, 0, 10, 10],
    });
    assert.deepEqual(spanOf(functionsOf('square')[0]), [8, 8]);
  });

  test('count a recursive stack once', () => {
    const [found] = functionsOf('fib');
    assert.deepEqual(timedLines(found), { 4: [3, 3, 0, 0], 5: [12, 9, 0, 0] });
    assert.deepEqual(timesOf(found), [12, 12, 0, 0]);
  });

  test('in the kernel are not put on the first line for want of a better', () => {
    const [found] = functionsOf('helper', '--file=a/util.c');
    assert.deepEqual(timedLines(found), { null: [1, 1, 0, 0], 2: [1, 1, 0, 0] });
  });

  test('keep to the range and the threads', () => {
    const [found] = functionsOf('load_save', '--from=30ms', '--to=35ms');
    assert.deepEqual(timedLines(found), { 12: [0, 0, 5, 5] });
    assert.deepEqual(timedLines(functionsOf('load_save', '--thread=Worker')[0]), {});
  });

  test('are the same in text and in CSV, where source stays text', () => {
    const { stdout } = judder(['source', trace, 'load_save'], { cwd });
    assert.match(
      stdout,
      /^load_save in game, src\/game.c:10\n20.0 ms of work \(48.8% of all\), 32/,
    );
    assert.match(stdout, /^ *8.00 ms +40.0% +2.00 ms +13 {6}total \+= square\(total\);$/m);
    assert.ok(stdout.includes('\\x1b[2J') && !stdout.includes('\x1b'));
    const rows = judder(['source', trace, 'helper', '--csv'], { cwd }).stdout.trim().split('\n');
    assert.equal(rows.length, 4);
    assert.match(rows[1], /^helper,,game,\/build\/game\/src\/b\/util.c,false,3000000,100/);
  });
});

describe('a name', () => {
  const placesOf = (...words) => functionsOf(...words).map((one) => one.signature ?? one.file);

  test('gives all its functions, the slowest first', () => {
    const [a, b] = ['a', 'b'].map((folder) => `/build/game/src/${folder}/util.c`);
    assert.deepEqual(placesOf('helper'), [b, a]);
    assert.deepEqual(placesOf('helper', '--file=a/util.c'), [a]);
    for (const name of ['draw', 'ui::draw'])
      assert.deepEqual(placesOf(name), ['ui::draw(float)', 'ui::draw(int)']);
    assert.deepEqual(placesOf('ui::draw(int)'), ['ui::draw(int)']);
  });

  test('of a zone gives the function around it, sampled or not', () => {
    assert.deepEqual(functionsOf('loading'), functionsOf('load_save'));
    const [found] = functionsOf('saving');
    assert.deepEqual([found.function, ...spanOf(found)], ['save', 23, 29]);
    assert.deepEqual(
      functionsOf('overload').map(({ line }) => line),
      [3, 25],
    );
    assert.match(functionsOf('job')[0].remark, /does not say where/);
  });

  test('that is not known is refused, with one that is near', () => {
    for (const [words, message] of [
      [['load_svae'], /no function or zone 'load_svae'; did you mean load_save\?/],
      [['darw'], /did you mean draw\?/],
      [[''], /no function or zone ''/],
      [['fib', '--file=util.c'], /only in other places than util.c/],
      [['fib', '--source=absent'], /cannot read sources from absent: No such/],
      [['fib', '--source=src/game.c'], /Not a directory/],
      [[], /missing an argument/],
    ]) {
      const { status, stdout, stderr } = judder(['source', trace, ...words], { cwd });
      assert.deepEqual({ status, stdout }, { status: 2, stdout: '' });
      assert.match(stderr, message);
    }
  });

  test('with no source or no lines still has its times', () => {
    const [absent] = functionsOf('load_save', '--source', tempDir());
    assert.deepEqual(timedLines(absent), timedLines(functionsOf('load_save')[0]));
    assert.match(absent.remark, /game.c is not under .*; --source/);
    const [stripped] = functionsOf('stripped');
    assert.deepEqual(timedLines(stripped), { null: [10, 10, 0, 0] });
    assert.match(stripped.remark, /built with -g/);
  });
});

describe('a source file', () => {
  const readFrom = (files, name = 'load_save') =>
    functionsOf(name, '--source', stageSources(files))[0];

  test('is found by the longest tail of its path', () => {
    const files = { 'game.c': '', 'game/src/game.c': GAME_SOURCE, 'src/game.c': '' };
    assert.equal(readFrom(files).path, 'game/src/game.c');
    assert.equal(readFrom({ 'game.c': GAME_SOURCE }).path, 'game.c');
    assert.equal(
      readFrom({ 'game.c': GAME_SOURCE }, 'read').path,
      null,
      "it is not the C library's",
    );
    assert.match(
      readFrom({ 'game.c': 'x\n'.repeat(40) }).remark,
      /does not have load_save at line 10/,
    );
  });

  test('reads the same with CRLF, a BOM, tabs or Latin-1', () => {
    for (const text of [
      GAME_SOURCE.replaceAll('\n', '\r\n'),
      GAME_SOURCE.replaceAll('\n', '\r'),
      GAME_SOURCE.replaceAll('    ', ' \t'),
      Buffer.from(GAME_SOURCE, 'latin1'),
    ])
      assert.deepEqual(readFrom({ 'src/game.c': text }), functionsOf('load_save')[0]);
    const marked = readFrom({ 'b/util.c': '\ufeffvoid helper() {\n  x();\n}' }, 'helper');
    assert.deepEqual(
      marked.lines.map(({ text }) => text),
      ['void helper() {', '  x();', '}'],
    );
  });

  test('that is newer than the recording is said to be, also in a cut', () => {
    const directory = stageSources();
    utimesSync(join(directory, 'src/game.c'), RECORDED_AT + 1, RECORDED_AT + 1);
    const cut = tempFile();
    assert.equal(judder(['convert', trace, cut, '--from=1ms']).status, 0);
    for (const file of [trace, cut]) {
      const { stdout } = judder(['source', file, 'fib', '--source', directory]);
      assert.match(stdout, /src\/game.c is newer than the recording/);
    }
  });

  test('is compared with the time at which the recorder ran', () => {
    const before = Date.now() / 1000 - 1;
    const recorded = record(puppet('begin=step end')).trace;
    const [{ file }] = sql(recorded, 'SELECT file FROM zone');
    const name = file.split('/').at(-1);
    const directory = stageSources({ [name]: '' });
    utimesSync(recorded, 0, 0);
    const isNewerAt = (time) => {
      utimesSync(join(directory, name), time, time);
      return judderJson(['source', recorded, 'step', '--source', directory]).functions[0].newer;
    };
    assert.deepEqual([isNewerAt(before), isNewerAt(Date.now() / 1000 + 1)], [false, true]);
  });

  test('of a trace of release 1.0 is shown without times', () => {
    const old = join(releaseData, '1.0/recorded.judder');
    const { status, stdout } = judder(['source', old, 'load'], { cwd: root });
    assert.equal(status, 0);
    assert.match(stdout, /record --sample 1000/);
  });

  test('is read only from under the directory', async (t) => {
    const top = stageSources({
      'secret.c': 'SECRET',
      'in-too/x.c': 'SECRET',
      'in/plain.c': 'plain',
      'in/in/plain.c': 'other',
      'in/huge.c': '',
      'in/object.c': 'a\0b',
      'in/folder.c/x': '',
      'in/long.c': 'x'.repeat(5000),
    });
    const inside = join(top, 'in');
    symlinkSync('../secret.c', join(inside, 'link.c'));
    symlinkSync('../in-too', join(inside, 'beside'));
    symlinkSync('plain.c', join(inside, 'alias.c'));
    symlinkSync('loop.c', join(inside, 'loop.c'));
    truncateSync(join(inside, 'huge.c'), 2 ** 30);
    assert.equal(run(['mkfifo', join(inside, 'pipe.c')]).status, 0);
    const cases = [
      ['../secret.c', /is not under/],
      [join(top, 'secret.c'), /is not under/],
      [`${inside}/../secret.c`, /is not under/],
      ['link.c', /leads out of/],
      ['beside/x.c', /leads out of/],
      ['pipe.c', /not a regular file/],
      ['folder.c', /not a regular file/],
      ['loop.c', /cannot be read/],
      ['huge.c', /over 32 MB/],
      ['object.c', /not text/],
      ['a/'.repeat(3000), /is not under/],
      ['alias.c', 'plain'],
      [join(inside, 'plain.c'), 'plain'],
      ['C:\\work\\.\\plain.c', 'plain'],
      ['long.c', `${'x'.repeat(1000)}...`],
    ];
    const ask = await serving(t, stageStacks(...cases.map(([path]) => path)), inside);
    for (const [index, [path, expected]] of cases.entries()) {
      const reply = await ask('source', { function: `probe${index}`, source: top });
      const [{ remark, lines }] = reply.functions;
      assert.doesNotMatch(JSON.stringify(reply), /SECRET/);
      if (expected instanceof RegExp) assert.match(remark, expected, path);
      else assert.equal(lines[0].text, expected, path);
    }
    assert.equal(await ask('source', { function: 'fib', file: 'plain.c' }), 400);
    assert.equal(await ask('source', { function: 'plain.c' }), 400);
  });
});

test('info has the stack of a crash', () => {
  const [{ signal, address, thread, stack, own_level }] = info(trace).crashes;
  assert.deepEqual([signal, address, thread, own_level], ['SIGSEGV', '0x10', 'Main', 1]);
  assert.deepEqual(
    stack.map((frame) => `${frame.function}:${frame.line}`),
    ['puts:null', 'load_save:15', 'main:19'],
  );
  const { stdout } = judder(['info', trace]);
  assert.match(stdout, /^stage crashed with SIGSEGV in load_save \(game.c:15\), on Main$/m);
  assert.match(stdout, /^ +2 +main +\/build\/game\/src\/game.c +19 +\/opt\/game$/m);
});

const unsanitized = except(['address', 'thread'], 'the sanitizer takes the signal');

test('record says where the program crashed', unsanitized, () => {
  const { trace: crashed, stderr } = record(puppet('ticks=1 abort'), { status: 134 });
  const [, name, line] = stderr.match(/puppet crashed with SIGABRT in (\w+) \(puppet.c:(\d+)\)/);
  const [{ lines }] = judderJson(['source', crashed, name], { cwd: root }).functions;
  assert.match(lines.find((row) => row.line === Number(line)).text, /abort\(\)/);
});

test('lines and flame graphs are the sums of the samples and waits that SQL lists', async (t) => {
  const seed = Number(process.env.JUDDER_SEED ?? Date.now() % 1e9);
  t.diagnostic(`JUDDER_SEED=${seed}`);
  const random = stageStacks('random', String(seed), '400');
  const [from, to] = [20 * MS + (seed % MS), 150 * MS];
  const frames = sql(
    random,
    `SELECT stack_id, function, line FROM (SELECT stack_id FROM stack_sample
    UNION SELECT stack_id FROM wait), stack_frame(stack_id) ORDER BY level`,
  );
  const events = sql(
    random,
    `SELECT stack_id, weight_ns AS work, 0 AS wait, NULL AS kind FROM stack_sample
    WHERE time_ns >= ${from} AND time_ns < ${to}
    UNION ALL SELECT stack_id, 0, min(end_ns, ${to}) - max(start_ns, ${from}) + omitted_ns * (start_ns >= ${from}), kind
    FROM wait WHERE start_ns < ${to} AND end_ns >= ${from} AND kind != 'processor'`,
  ).map((event) => ({
    ...event,
    stack: frames.filter(({ stack_id }) => stack_id === event.stack_id),
  }));
  const sum = (key, keeps) => events.filter(keeps).reduce((all, event) => all + event[key], 0);
  const ask = await serving(t, random, cwd);

  const [{ function: name }] = events.find(({ stack }) => stack.length).stack;
  const [found] = (await ask('source', { function: name, from, to })).functions;
  for (const line of [null, 1, 2, 3, 4]) {
    const isHere = (frame) => frame?.function === name && frame.line === line;
    const row = found.lines.find((one) => one.line === line);
    assert.deepEqual(
      [row?.work_ns ?? 0, row?.wait_ns ?? 0, row?.self_work_ns ?? 0],
      [
        sum('work', ({ stack }) => stack.some(isHere)),
        sum('wait', ({ stack }) => stack.some(isHere)),
        sum('work', ({ stack }) => isHere(stack[0])),
      ],
    );
  }

  const whole = sum('work', Boolean) + sum('wait', Boolean);
  const isWide = ([, time]) => time >= Math.floor(whole / 1e5);
  for (const direction of ['down', 'up']) {
    const expected = new Map();
    for (const { stack, kind, work, wait } of events) {
      const names = stack.length ? stack.map((frame) => frame.function) : ['[unknown]'];
      if (kind) names.unshift(kind);
      if (direction === 'down') names.reverse();
      for (let depth = 1; depth <= names.length; depth++) {
        const path = names.slice(0, depth).join();
        expected.set(path, (expected.get(path) ?? 0) + work + wait);
      }
    }
    const { rows, total_ns } = await ask('flame', { of: 'both', direction, from, to });
    const pathOf = (row) => [
      ...(row.parent ? pathOf(rows[row.parent - 1]) : []),
      row.wait ?? row.name,
    ];
    assert.equal(total_ns, whole);
    assert.deepEqual(
      new Map(rows.map((row) => [pathOf(row).join(), row.work_ns + row.wait_ns])),
      new Map([...expected].filter(isWide)),
    );
  }
});
