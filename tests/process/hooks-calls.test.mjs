// Frames at the calls of a function, and zones for slow file calls and dlopen(), with no marks.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean } from '../support/checks.mjs';
import { judder, judderJson, sql } from '../support/judder.mjs';
import { build, program, tempDir, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const MS = 1e6;
const built = (name) => program(`calling/${name}`);
const rows = (trace, query) => sql(trace, query).map(Object.values);
const frameCounts = (trace) =>
  rows(trace, 'select frame_set, count(*) from frame group by pid, frame_set order by 2');

function recordAt(name, argv, options) {
  const trace = tempFile();
  const flags = ['--frequency=0', '--frames-at', name, '-o', trace];
  const result = judder(['record', ...flags, '--', ...argv.map(String)], options);
  assert.equal(result.status, 0, result.stderr);
  return { trace, ...result };
}

/** Records a program, which has to print the same as it does alone. */
function unchanged(name, argv, options) {
  const result = recordAt(name, argv, options);
  assert.equal(result.stdout, run(argv.map(String), options).stdout);
  return result;
}

/** Gives [name, path, bytes, length] for each zone of a system. */
const callsOf = (trace, system) =>
  rows(
    trace,
    `select z.name, max(iif(key = 'path', value, null)), max(iif(key = 'bytes', value, null)),
       z.dur_ns from zone z join argument a on a.track_id = z.track_id
       and a.start_ns = z.start_ns and a.depth = z.depth
     where z.system = '${system}' group by z.track_id, z.start_ns order by z.start_ns`,
  );

describe('--frames-at', () => {
  const caller = built('caller_lazy');
  const framesAt = (name, ...words) => frameCounts(unchanged(name, [caller, ...words]).trace);

  for (const binding of ['lazy', 'now', 'fixed']) {
    test(`counts each call from each module once, and keeps its arguments: ${binding}`, () => {
      const { trace, stdout } = unchanged('weigh', [built(`caller_${binding}`), 'everywhere']);
      assert.match(stdout, /^(36135 ){4}36135\n/);
      assert.deepEqual(frameCounts(trace), [['default', 19]]);
      assertClean(trace);
    });
  }

  test('finds a function that only a plugin imports', () => {
    assert.deepEqual(framesAt('only_for_plugins', 'everywhere'), [['default', 3]]);
  });

  const hasAvx = / avx /.test(readFileSync('/proc/cpuinfo', 'utf8'));
  test('keeps wide vectors', { skip: !hasAvx }, () => {
    assert.deepEqual(framesAt('add_lanes', 'vectors', 5), [['default', 4]]);
  });

  test('takes a function that returns twice, one in a signal handler, and malloc', () => {
    assert.deepEqual(framesAt('_setjmp', 'twice', 6), [['default', 5]]);
    assert.deepEqual(framesAt('getppid', 'handler', 7), [['default', 6]]);
    assert.deepEqual(framesAt('malloc', 'allocate', 100), [['default', 99]]);
  });

  test('gives each thread and each process a set of its own', () => {
    const [first, ...others] = framesAt('epoll_wait', 'threads');
    assert.deepEqual(first, ['default', 10]);
    assert.deepEqual(others.map(([set]) => set).sort(), ['epoll_wait 2', 'epoll_wait 3']);
    assert.deepEqual([others[0][1], others[1][1]], [20, 30]);
    assert.deepEqual(framesAt('epoll_wait', 'child', 9), [
      ['default', 2],
      ['default', 8],
    ]);
  });

  test('keeps the name of a server that overwrites its arguments', () => {
    const { trace } = recordAt('epoll_wait', [caller, 'child', 2]);
    assert.doesNotMatch(judder(['info', trace]).stdout, /\?aller/);
    assert.equal(frameCounts(trace).length, 2);
  });

  test('tells how long a worker stalled that is not the busiest', () => {
    const { trace } = recordAt('epoll_wait', [caller, 'stall', 300]);
    assert.match(judder(['explain', trace]).stdout, /caller_lazy \(pid \d+\) of up to \d+ ms/);
  });

  test('leaves the wait for work out of the frames, and out of the one in which it died', () => {
    assert.deepEqual(framesAt('epoll_wait', 'vain', 3), [['default', 2]]);
    const [busy, idle] = [0, 1].map((endsIdle) => {
      const trace = tempFile();
      judder(['record', '--frames-at=epoll_wait', '-o', trace, caller, 'seldom', `${endsIdle}`]);
      return trace;
    });
    const frames = sql(busy, 'select start_ns, dur_ns from frame order by 1').slice(0, 3);
    assert.ok(frames[1].dur_ns >= 30 * MS);
    for (const i of [1, 2])
      assert.ok(frames[i].start_ns - frames[i - 1].start_ns - frames[i - 1].dur_ns >= 99 * MS);
    const [last] = judderJson(['explain', busy, '--frame=3']).frames;
    assert.ok(last.start_ns - frames[2].start_ns >= 99 * MS);
    assert.match(judder(['explain', busy]).stdout, /Frame 3 never ended/);
    assert.doesNotMatch(judder(['explain', idle]).stdout, /never ended/);
  });

  test('says why there are no frames', () => {
    const said = (name) => recordAt(name, [caller, 'twice', 1]).stderr;
    assert.match(said('serve'), /found no import of 'serve' in .*caller_lazy.*nm -D/);
    assert.match(said('epoll_wait'), /caller_lazy imports 'epoll_wait', but never called it/);
    assert.doesNotMatch(said('_setjmp'), /import/);
  });

  test('is refused where it cannot work', () => {
    for (const words of [
      ['--frames-at', 'poll', '--no-hooks', '--', 'true'],
      ['--frames-at', 'poll', '--pid', '1'],
      ['--frames-at', '', '--', 'true'],
      ['--frames-at', 'x'.repeat(1024), '--', 'true'],
    ]) {
      const { status, stderr } = judder(['record', '-o', tempFile(), ...words]);
      assert.deepEqual([status, /--frames-at (needs|takes)/.test(stderr)], [2, true], stderr);
    }
  });
});

test('a slow file call is a zone with its path, and a quick one leaves nothing', () => {
  const LARGE = 16 << 20;
  const cwd = realpathSync(tempDir());
  const { trace } = recordAt('getppid', [built('filing')], { cwd });
  assertClean(trace);
  const calls = callsOf(trace, 'files');
  const seen = calls.map((call) => call.slice(0, 3).join());
  const missing = [
    ['read', `${cwd}/level`, LARGE],
    ['write', `${cwd}/log`, LARGE],
    ['fread', `${cwd}/items`, LARGE],
    ['fclose', `${cwd}/saved`, null],
    ['read', `${cwd}/source`, LARGE],
    ['write', `${cwd}/target`, LARGE],
    ['open', 'pipe', null],
    ['read', `${cwd}/of handler`, LARGE],
    ['read', `${cwd}/of child`, LARGE],
  ].filter((call) => !seen.includes(call.join()));
  assert.deepEqual(missing, [], seen.join('\n'));
  assert.ok(!seen.some((call) => /^read,.*pipe/.test(call)));
  // Only a preemption makes a quick call a slow one.
  assert.ok(calls.length < 100, seen.join('\n'));
  assert.ok(Math.min(...calls.map((call) => call[3])) > 0.95 * MS);
});

describe('dlopen', () => {
  const cwd = realpathSync(tempDir());
  const place = (from, to) => cpSync(built(from), join(cwd, to));
  place('loading', 'loading');
  for (const name of ['plain', 'with_runpath', 'with_rpath', 'needy']) {
    place(`libopener_${name}.so`, `libraries/${name}.so`);
  }
  for (const directory of ['of_program', 'libraries/of_library', 'of_user']) {
    place('libopener_plain.so', `${directory}/twin.so`);
  }
  place('libopener_plain.so', 'libraries/of_library/libopener_plain.so');
  const [plain, runpath, rpath, needy] = ['plain', 'with_runpath', 'with_rpath', 'needy'].map(
    (name) => `./libraries/${name}.so`,
  );

  // The last is how many of the calls are zones.
  for (const [what, words, outcome, zones, env] of [
    ["the program's RUNPATH", ['twin.so'], /of_program\/twin.so in 0/, 1],
    ["the program's $ORIGIN", ['$ORIGIN/of_user/twin.so'], /of_user\/twin.so in 0/, 1],
    ['LD_LIBRARY_PATH', [plain, 'twin.so'], /of_user\/twin/, 2, { LD_LIBRARY_PATH: 'of_user' }],
    ['the error of a library with no path', [plain, 'twin.so'], /twin.so: cannot open/, 1],
    ["a library's RUNPATH", [runpath, 'twin.so'], /of_library\/twin.so in 0/, 1],
    ["a library's $ORIGIN", [plain, '$ORIGIN/of_library/twin.so'], /of_library\/twin.so in/, 1],
    ["a library's RPATH", [rpath, 'twin.so'], /of_library\/twin.so in 0/, 1],
    ['that RPATH from what it opens', [rpath, needy], /libopener_plain.so: cannot open/, 1],
    ['a namespace', ['--apart', runpath, 'twin.so'], /of_library\/twin.so in 1/, 0],
  ]) {
    test(`keeps ${what}`, () => {
      const { trace, stdout } = unchanged('getppid', ['./loading', ...words], { cwd, env });
      assert.match(stdout, outcome);
      const loaded = [...stdout.matchAll(/^(.*) in 0$/gm)].map(([, path]) => path);
      const timed = callsOf(trace, 'loader').filter((call) => call[3] >= 3 * MS);
      assert.deepEqual(timed.map(([, path]) => path).slice(0, zones), loaded.slice(0, zones));
    });
  }

  test('is followed by a call to catch up once the library is closed', () => {
    const notices = (...words) => {
      const log = tempFile('log');
      run([join(build, 'read_copies'), log, '10000000000', 'prompt', './loading', ...words], {
        cwd,
      });
      return readFileSync(log, 'utf8').match(/"catch up"/g).length;
    };
    assert.equal(notices(plain), notices() + 1);
  });
});
