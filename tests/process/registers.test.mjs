// Time and value registers of a known program, frame by frame.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, assertHas, except, lineOf } from '../support/checks.mjs';
import { judder, record, sql } from '../support/judder.mjs';
import { build, program, root, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';
import { puppet } from '../support/puppet.mjs';

const SOURCE = 'tests/programs/registers.c';
const FRAMES = [0, 1, 2, 3];
const [MAX, MIN] = [2n ** 63n - 1n, -(2n ** 63n)];

const { trace, stdout: said } = record([program('registers')]);

function output(...args) {
  const { status, stdout, stderr } = judder(args);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return stdout;
}

/** What a command prints as JSON, with values and changes as BigInts. */
function exactJson(...args) {
  const text = output(...args, '--json').replace(/("(?:value|change)\d?": ?)(-?\d+)/g, '$1"$2n"');
  return JSON.parse(text, (_, cell) => (/^-?\d+n$/.test(cell) ? BigInt(cell.slice(0, -1)) : cell));
}

const listings = FRAMES.map((frame) => exactJson('registers', trace, '--frame', `${frame}`));
const isNamed = (thread) => thread && !/^Thread \d+$/.test(thread);
const keyOf = ({ thread, name }) => (isNamed(thread) ? `${thread}'s ${name}` : name);
const tabulate = (rows, cells) => Object.fromEntries(rows.map((row) => [keyOf(row), cells(row)]));

test('the trace is clean, and each value was evaluated once', () => {
  assertClean(trace, { frames: 4, value_registers: 7 });
  assert.equal(said, '2 evaluations\n');
});

describe('time registers', () => {
  test('have the calls, the calls of children and the last parent of each frame', () => {
    const cells = (row) => [row.calls, row.children_calls, row.total_calls, row.last_parent];
    assert.deepEqual(
      listings.map(({ time_registers }) => tabulate(time_registers, cells)),
      [
        { level: [0, 1, 1, null], update: [1, 1, 1, 'level'], mix: [1, 0, 2, 'update'] },
        {
          level: [0, 2, 1, null],
          update: [1, 2, 2, 'level'],
          mix: [2, 0, 4, 'level'],
          draw: [1, 0, 1, 'update'],
        },
        {
          level: [0, 1, 1, null],
          update: [1, 2, 3, 'level'],
          mix: [0, 0, 4, null],
          draw: [2, 0, 3, 'update'],
          "Assistant's draw": [1, 0, 1, null],
        },
        {
          level: [0, 1, 1, null],
          update: [1, 5, 4, 'level'],
          mix: [1, 0, 5, 'update'],
          draw: [3, 0, 6, 'update'],
          descend: [3, 2, 3, 'descend'],
          "Assistant's draw": [0, 0, 1, null],
        },
      ],
    );
  });

  test('have the times of the zones, cut at the edges of the frame', () => {
    const zones = sql(trace, 'select z.*, tid from zone z join track t on t.id = track_id');
    const within = (chosen, from, to) =>
      chosen
        .map(({ start_ns, dur_ns }) => Math.min(start_ns + dur_ns, to) - Math.max(start_ns, from))
        .reduce((sum, overlap) => sum + Math.max(overlap, 0), 0);
    const holds = (outer, inner) =>
      inner.tid === outer.tid &&
      inner.depth === outer.depth + 1 &&
      inner.start_ns >= outer.start_ns &&
      inner.start_ns < outer.start_ns + outer.dur_ns;

    for (const { start_ns, dur_ns, time_registers } of listings) {
      for (const row of time_registers) {
        const calls = zones.filter(({ name, tid }) => name === row.name && tid === row.tid);
        const outermost = calls.filter((call) => !calls.some((other) => holds(other, call)));
        const children = zones.filter(
          (zone) => zone.name !== row.name && calls.some((call) => holds(call, zone)),
        );
        assertHas(row, {
          spent_ns: within(outermost, start_ns, start_ns + dur_ns),
          children_ns: within(children, start_ns, start_ns + dur_ns),
          total_spent_ns: within(outermost, 0, start_ns + dur_ns),
          total_children_ns: within(children, 0, start_ns + dur_ns),
        });
      }
    }
  });

  test('say where they are', () => {
    assertHas(
      listings[0].time_registers.find(({ name }) => name === 'mix'),
      { system: 'audio', function: 'mix', file: SOURCE, line: lineOf(SOURCE, '"mix"') },
    );
  });

  test('are the same in SQL, whole or a frame at a time', () => {
    const columns = `tid, r.name, r.system, frame, spent_ns, children_ns, calls, children_calls,
      last_parent, total_spent_ns, total_children_ns, total_calls, total_children_calls, line`;
    const select = `select ${columns} from time_register r join track t on t.id = track_id`;
    const rows = sql(trace, select);
    const listed = listings.flatMap(({ time_registers }) => time_registers);
    assert.equal(rows.length, listed.length);
    for (const row of rows) {
      const isTwin = (other) => ['tid', 'name', 'frame'].every((key) => other[key] === row[key]);
      assertHas(listed.find(isTwin), row);
    }
    assert.deepEqual(
      sql(trace, `${select} where frame = 3 and r.system = 'audio'`),
      rows.filter(({ frame, system }) => frame === 3 && system === 'audio'),
    );
  });
});

describe('value registers', () => {
  // For each frame, null before the first use.
  const STATES = {
    extreme: [[MAX], [MIN], [2n ** 53n + 1n], [-1n]],
    wraps: [[MAX], [-2n], [MAX - 2n], [-4n]],
    draws: [null, [1n, 10n], [3n, 30n], [6n, 60n]],
    "Assistant's draws": [null, null, [1n, 1000n], [1n, 1000n]],
    three: [null, ...Array(3).fill([1n, 2n, 3n])],
    four: [null, ...Array(3).fill([1n, 2n, 3n, 4n])],
    five: [null, ...Array(3).fill([1n, -2n, 3n, -4n, 5n])],
  };
  const change = (states, frame, i) =>
    BigInt.asIntN(64, states[frame][i] - (states[frame - 1]?.[i] ?? 0n));
  const expected = (frame) =>
    Object.fromEntries(
      Object.entries(STATES)
        .filter(([, states]) => states[frame])
        .map(([key, states]) => [key, states[frame].map((v, i) => [v, change(states, frame, i)])]),
    );

  function gather(rows) {
    const found = {};
    for (const row of rows) (found[keyOf(row)] ??= [])[row.index - 1] = [row.value, row.change];
    return found;
  }

  function assertKnownValues(recorded) {
    const columns = [1, 2, 3, 4, 5].map((i) => `value${i}, change${i}`).join(', ');
    const query = `select frame, thread.name as thread, r.name, ${columns} from value_register r
      join track t on t.id = track_id join track thread on thread.id = t.parent_id`;
    const rows = exactJson('sql', recorded, query);
    const pairs = (row) =>
      [1, 2, 3, 4, 5].map((i) => [row[`value${i}`], row[`change${i}`]]).filter(([v]) => v !== null);
    for (const frame of FRAMES) {
      const inFrame = rows.filter((row) => row.frame === frame);
      assert.deepEqual(tabulate(inFrame, pairs), expected(frame));
    }
  }

  test('are exact in JSON, over the whole range', () => {
    for (const frame of FRAMES) {
      assert.deepEqual(gather(listings[frame].value_registers), expected(frame));
    }
  });

  test('are exact in SQL', () => assertKnownValues(trace));

  test('are exact in CSV, in one table with the time registers', () => {
    const [keys, ...records] = output('registers', trace, '--frame', '1', '--csv')
      .trimEnd()
      .split('\n')
      .map((line) => line.split(','));
    const { time_registers, value_registers } = listings[1];
    assert.deepEqual(
      records,
      [...time_registers, ...value_registers].map((row) => keys.map((key) => `${row[key] ?? ''}`)),
    );
  });

  test('are exact in text', () => {
    const text = output('registers', trace, '--frame', '1');
    assert.match(text, /^Frame 1: .*\n\nzone +system +thread +line +time +children +calls /);
    assert.match(text, /^mix +audio +Thread \d+ .* 2 +0 .* 4 +level$/m);
    assert.match(text, new RegExp(`^extreme +audio .* ${MIN} +1$`, 'm'));
    assert.match(text, /^draws +render .* triangles +10 +10$/m);
  });

  test('have the labels that were given', () => {
    const labels = (name) =>
      listings[1].value_registers.filter((row) => row.name === name).map(({ label }) => label);
    assert.deepEqual(['draws', 'three', 'extreme', 'five'].map(labels), [
      ['calls', 'triangles'],
      ['only', null, null],
      [null],
      [...'abcde'],
    ]);
    const query = "select distinct label1, label2, label3 from value_register where name = 'draws'";
    assert.deepEqual(sql(trace, query), [{ label1: 'calls', label2: 'triangles', label3: null }]);
  });

  test('have a series, by frames or by runs of them', () => {
    const series = (...args) =>
      exactJson('registers', trace, '--series', 'wraps', ...args).points.map((point) =>
        ['frame', 'frames', 'value', 'change'].map((key) => point[key]),
      );
    assert.deepEqual(
      series(),
      FRAMES.map((frame) => [frame, 1, STATES.wraps[frame][0], MAX]),
    );
    assert.deepEqual(series('--points', '2'), [
      [0, 2, -2n, -2n],
      [2, 2, -4n, -2n],
    ]);
  });

  const plainBuild = except(['address', 'thread'], 'the library would need their sanitizer');
  const WARNINGS = '-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror';
  const compile = (compiler, input, ...rest) =>
    run([...`${compiler} ${WARNINGS} -Iinclude`.split(' '), ...rest], { cwd: root, input });

  for (const compiler of ['clang -x c -std=c11', 'g++ -x c++ -std=c++11 -Wold-style-cast']) {
    describe(compiler, plainBuild, () => {
      function executable(...flags) {
        const path = tempFile('program');
        const { stderr } = compile(compiler, '', SOURCE, '-x', 'none', ...flags, '-o', path);
        assert.equal(stderr, '');
        return path;
      }

      test('gives the same values', () => {
        const library = [join(build, 'libjudder.a'), '-pthread', '-lm'];
        assertKnownValues(record([executable(...library)]).trace);
      });

      test('evaluates none under JUDDER_DISABLE', () => {
        assert.equal(run([executable('-DJUDDER_DISABLE', '-pthread')]).stdout, '0 evaluations\n');
      });

      test('takes five values, and neither six nor none', () => {
        for (const mode of ['-UJUDDER_DISABLE', '-DJUDDER_DISABLE']) {
          const accepted = [', 1, 2, 3, 4, 5', ', 1, 2, 3, 4, 5, 6', ''].map((values) => {
            const call = `JUDDER_VALUE_ADD("system", "name"${values})`;
            const input = `#include <judder/judder.h>\nvoid f(void) { ${call}; }\n`;
            return compile(compiler, input, mode, '-Wno-error', '-fsyntax-only', '-').status === 0;
          });
          assert.deepEqual(accepted, [true, false, false], mode);
        }
      });
    });
  }
});

describe('judder registers', () => {
  const names = (...args) => {
    const { time_registers, value_registers } = exactJson('registers', trace, ...args);
    return [...new Set([...time_registers, ...value_registers].map(keyOf))].sort();
  };

  test('shows the last frame unless told otherwise', () => {
    assert.deepEqual(exactJson('registers', trace), listings[3]);
  });

  test('chooses by system and by thread', () => {
    const assistants = ["Assistant's draw", "Assistant's draws"];
    assert.deepEqual(names('--system', 'render'), [...assistants, 'draw', 'draws']);
    assert.deepEqual(names('--thread', 'Workers'), assistants);
  });

  test("gives a zone's series, summed over its threads", () => {
    const series = (...args) => exactJson('registers', trace, '--series', 'draw', ...args);
    const times = listings.map(({ time_registers }) =>
      time_registers.reduce((sum, row) => sum + (row.name === 'draw' ? row.spent_ns : 0), 0),
    );
    const cells = ({ spent_ns, calls, total_calls }) => [spent_ns, calls, total_calls];
    assert.equal(series().exact, true);
    assert.deepEqual(series().points.map(cells), [
      [0, 0, 0],
      [times[1], 1, 1],
      [times[2], 3, 4],
      [times[3], 3, 7],
    ]);
    assert.deepEqual(series('--points', '2').points.map(cells), [
      [times[1] / 2, 0.5, 1],
      [(times[2] + times[3]) / 2, 3, 7],
    ]);
  });

  const frameless = record(puppet('ticks=1')).trace;
  for (const [args, message] of [
    [[trace, '--frame', '4'], /frame/],
    [[trace, '--system', 'audoi'], /system 'audoi'/],
    [[trace, '--thread', 'nobody'], /no thread .* 'nobody'/],
    [[trace, '--series', 'nothing'], /no register 'nothing'/],
    [[trace, '--series', 'mix', '--points', '0'], /--points takes a whole number from 1/],
    [[frameless], /no frames.*JUDDER_FRAME/],
  ]) {
    test(`refuses ${args.slice(1).join(' ') || 'a trace with no frames'}`, () => {
      const { status, stdout, stderr } = judder(['registers', ...args]);
      assert.deepEqual({ status, stdout }, { status: 2, stdout: '' });
      assert.match(stderr, message);
    });
  }
});
