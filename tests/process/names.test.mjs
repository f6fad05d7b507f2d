// The names of C++ functions, and names that are made at run time.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, callCounts, except, lineOf } from '../support/checks.mjs';
import { info, record, report, sql } from '../support/judder.mjs';
import { build, program, root, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const rows = (trace, query) => sql(trace, query).map(Object.values);

/** What the statistics inside a program say, in the form of callCounts(). */
function ownCounts(argv) {
  const { stderr } = run(argv, { env: { JUDDER_STATS: '--by path --json' } });
  const paths = JSON.parse(stderr).rows;
  return Object.fromEntries(paths.map((row) => [row.path.join('/'), row.count]));
}

describe('in C++', () => {
  const SOURCE = 'tests/programs/function_names.cpp';
  const NAMES = [
    ...['Physics', 'update', '~Physics', 'find'].map((name) => `engine::Physics::${name}`),
    ...['update', 'operator()', 'operator<<', 'operator bool'].map(
      (name) => `engine::Audio::${name}`,
    ),
    ...['sort<char>', 'sort<double>', 'Box<int, 3>::put<int, char>', 'Box<bool, 4>::put'],
    ...['first', 'second'].map((word) => `lambdas::lambda:${lineOf(SOURCE, word)}`),
    ...['returns_function', 'constant', 'array', 'string', 'and', 'main'],
  ];
  const isSignature = (name) => /^void .*::given_names\(\)$/.test(name);

  function assertNames(executable) {
    const { trace } = record([executable]);
    const counts = callCounts(trace);
    const names = Object.keys(counts);
    assert.equal(names.filter(isSignature).length, 1);
    assert.deepEqual(names.filter((name) => !isSignature(name)).sort(), [...NAMES].sort());
    assert.deepEqual(ownCounts([executable]), counts);
    assert.deepEqual(rows(trace, "SELECT name, function FROM zone WHERE system = 'audio'"), [
      ['engine::Audio::update', 'engine::Audio::update'],
    ]);
  }

  test('each function has a name of its own, in a trace and inside the program', () =>
    assertNames(program('function_names')));

  test('Clang gives the same names', except(['address', 'thread'], 'it links the library'), () => {
    const executable = tempFile('program');
    const flags = '-std=c++20 -Wall -Wextra -Wpedantic -Werror -Iinclude -pthread -o'.split(' ');
    const argv = ['clang++', SOURCE, join(build, 'libjudder.a'), ...flags, executable];
    assert.equal(run(argv, { cwd: root }).stderr, '');
    assertNames(executable);
  });
});

describe('under strict warnings', except(['address', 'thread'], 'nothing is run'), () => {
  const STRICT = '-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -Iinclude';
  const check = (command, input) =>
    run(`${command} ${STRICT} -fsyntax-only`.split(' '), { cwd: root, input });

  for (const compiler of ['gcc -x c -std=c99', 'clang++ -x c++ -std=c++11']) {
    test(`run-time names compile, also with JUDDER_DISABLE: ${compiler}`, () => {
      for (const mode of ['-UJUDDER_DISABLE', '-DJUDDER_DISABLE'])
        assert.equal(check(`${compiler} ${mode} tests/programs/run_time_names.c`).stderr, '');
    });
  }

  test('so do those of C++ with JUDDER_DISABLE', () =>
    assert.equal(check('g++ -DJUDDER_DISABLE tests/programs/function_names.cpp').stderr, ''));

  test('a buffer is no constant name', () => {
    const declaring = (words) => `#include <judder/judder.h>
      void f() { static ${words} char name[] = "a"; JUDDER_ZONE(name); }`;
    assert.equal(check('g++ -x c++ -', declaring('constexpr')).status, 0);
    assert.notEqual(check('g++ -x c++ -', declaring('')).status, 0);
  });
});

describe('at run time', () => {
  const { trace, stdout } = record([program('run_time_names')]);
  const pathsWith = (children) => ({
    alpha: 1,
    'alpha/beta': 1,
    load: 2,
    'load/inner': 2,
    'load/inner/child': 2,
    save: 1,
    'save/child': children,
    'save/inner': 1,
    'save/inner/child': 1,
    alphabeta: 1,
    'alphabeta/described': 1,
  });

  test('a program can ask whether it is recorded', () => {
    assert.deepEqual([stdout, run([program('run_time_names')]).stdout], ['recording\n', 'idle\n']);
  });

  test('a text with a size ends there', () => {
    assertClean(trace);
    assert.deepEqual(rows(trace, "SELECT value FROM argument WHERE key = 'word'"), [['beta']]);
    assert.deepEqual(rows(trace, 'SELECT text FROM message'), [['gam']]);
  });

  test('counters merge by name, and take a unit that comes late', () => {
    assert.deepEqual(rows(trace, 'SELECT name, unit, sum(value) FROM counter GROUP BY 1, 2'), [
      ['queue 0', null, 6],
      ['queue 1', 'jobs', 15],
    ]);
  });

  test('so do sets of frames, and idle time is in no frame', () => {
    assert.deepEqual(rows(trace, 'SELECT frame_set, count(*) FROM frame GROUP BY 1'), [
      ['mixer', 3],
      ['queue 0', 2],
      ['queue 1', 2],
    ]);
    const inFrames = `SELECT text, count(*) FROM bookmark JOIN frame ON frame_set = 'mixer'
      AND time_ns > start_ns AND time_ns < start_ns + dur_ns GROUP BY 1`;
    assert.deepEqual(rows(trace, inFrames), [['within', 3]]);
  });

  test('a described site has its place and colour, on a thread and on a GPU', () => {
    const query = `SELECT kind, zone.name, function, line, color FROM zone
      JOIN track ON track.id = track_id WHERE file = 'lib.rs' ORDER BY 1, 2`;
    assert.deepEqual(rows(trace, query), [
      ['gpu', 'described', 'alphabeta', 7, 0xabcdef],
      ['thread', 'alphabeta', 'alphabeta', 7, 0xabcdef],
      ['thread', 'described', 'alphabeta', 7, 0xabcdef],
    ]);
  });

  test('a lock can be renamed', () => {
    assert.deepEqual(
      report(trace, '--kind', 'lock').map((row) => row.name),
      ['gamma'],
    );
  });

  test('names that count up become one, and a few numbered ones stay apart', () => {
    const file = record([program('run_time_names'), '0', 'numbered']).trace;
    const first = Array.from({ length: 16 }, (_, i) => [`frame ${2 * i}`, 1]);
    const rest = { 'frame #': 34, 'pass 1': 25, 'pass 3': 25 };
    assert.deepEqual(callCounts(file), { ...Object.fromEntries(first), ...rest });
    assert.deepEqual(rows(file, `SELECT count(DISTINCT value) FROM argument`), [[34]]);
  });

  // So many fill more than a block of the file.
  for (const [children, when] of [
    [2, 'soon'],
    [40000, 'after its begin was written'],
  ]) {
    test(`a zone that is renamed ${when} has that name everywhere`, () => {
      const argv = [program('run_time_names'), `${children}`];
      const streamed = tempFile();
      run(argv, { env: { JUDDER_OUTPUT: streamed } });
      for (const file of [record(argv).trace, streamed]) {
        assert.deepEqual(info(file).diagnostics, []);
        assert.deepEqual(callCounts(file), pathsWith(children));
        assert.ok(!report(file).some((row) => row.name === 'job'));
        assert.deepEqual(
          rows(file, `SELECT name FROM zone WHERE color = ${0x123456} ORDER BY start_ns`).flat(),
          ['load', 'save', 'load'],
        );
      }
      const exported = tempFile('trace.json');
      assert.equal(run([join(build, 'judder'), 'convert', streamed, exported]).status, 0);
      assert.doesNotMatch(readFileSync(exported, 'utf8'), /"name": ?"job"/);
      assert.deepEqual(ownCounts(argv), pathsWith(children));
    });
  }
});
