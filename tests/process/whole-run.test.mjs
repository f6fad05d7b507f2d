// A run that goes through several programs, children or loads of a plugin keeps all of them, and
// leaves no more behind than it has to.
import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';

import { assertQuiet, listen, play } from '../support/capture.mjs';
import { assertClean, assertHas, callCounts, except } from '../support/checks.mjs';
import { info, recordCommand, sql } from '../support/judder.mjs';
import { judderPath, program, tempDir, tempFile } from '../support/paths.mjs';
import { run, start, until } from '../support/processes.mjs';
import { puppet } from '../support/puppet.mjs';

const MB = 1 << 20;
const forksWithThreads = except(['address', 'thread'], 'their locks may stay held in a child');

const endingsOf = (file) => info(file).process_list.map((one) => one.ending);
const filesBeside = (file) => readdirSync(dirname(file)).map((name) => join(dirname(file), name));

/** Runs a shell script in which $0 is the captive, with JUDDER_OUTPUT set. */
const runScript = (file, script, env) =>
  run(['sh', '-c', script, program('captive')], { env: { JUDDER_OUTPUT: file, ...env } });

describe('a plain file', () => {
  test('has the children of a script in turn, and the next run replaces them', () => {
    const file = tempFile('run.wire');
    assertQuiet(runScript(file, '"$0" frame ticks=70 frame; "$0" frame ticks=30 frame frame; :'));
    assertClean(file, { zones: 100, processes: 2, frames: 3 });
    const [first, second] = sql(
      file,
      'select min(start_ns) as start, max(end_ns) as end from zone group by track_id order by 1',
    );
    assert.ok(first.end < second.start);

    assertQuiet(runScript(file, '"$0" ticks=1; "$0" ticks=2; :'));
    assertClean(file, { zones: 3, processes: 2 });
    assertQuiet(play('ticks=4', { JUDDER_OUTPUT: file }));
    assertQuiet(play('ticks=5', { JUDDER_OUTPUT: file }));
    assertClean(file, { zones: 5, processes: 1 });
    assert.deepEqual(filesBeside(file), [file]);
  });

  test('has a child whose parent has gone, or that spells the path another way', () => {
    const file = tempFile('run.wire');
    const orphan = `(exec setsid -f "$0" ticks=2) | cat`;
    const respelt = `JUDDER_OUTPUT=${dirname(file)}/./run.wire "$0" ticks=4`;
    assertQuiet(runScript(file, `"$0" ticks=1; ${orphan}; ${respelt}; "$0" ticks=8; :`));
    assertClean(file, { zones: 15 });

    const outliveShell = 'while kill -0 $$ 2>/dev/null; do sleep 0.02; done';
    const script = `"$0" ticks=1; (${outliveShell}; "$0" ticks=2) & exec >/dev/null 2>&1`;
    assertQuiet(
      run([
        'setsid',
        'sh',
        '-c',
        `JUDDER_OUTPUT=$1 sh -c '${script}' "$0"; :`,
        program('captive'),
        file,
      ]),
    );
    assertClean(file, { zones: 3 });
  });

  test('shows a death that comes at once, and keeps the run before it', () => {
    const file = tempFile('run.wire');
    assertQuiet(play('ticks=5', { JUDDER_OUTPUT: file }));
    run(puppet('kill'), { env: { JUDDER_OUTPUT: file } });
    assertHas(info(file), { zones: 5, complete: false });
    assert.deepEqual(endingsOf(file), ['exit', 'abrupt']);

    runScript(file, '"$0" ticks=1; "$0" ticks=2 die; "$0" ticks=4; :');
    assert.deepEqual(endingsOf(file), ['exit', 'abrupt', 'exit']);
  });

  test('that is a pipe lets a signal end the wait, and later programs run on', async () => {
    const pipe = tempFile('pipe');
    run(['mkfifo', pipe]);
    const waiting = start([program('captive')], { env: { JUDDER_OUTPUT: pipe } });
    await until(() => /captive\) S/.test(readFileSync(`/proc/${waiting.pid}/stat`, 'utf8')));
    waiting.kill('SIGTERM');
    assertHas(await waiting.ended, { signal: 'SIGTERM' });

    const later = play('ticks=1', { JUDDER_OUTPUT: pipe, JUDDER_RUN: 'begun' });
    assert.match(later.stderr, /cannot write .*pipe/);
    assert.equal(later.status, 0);
  });

  test('has the programs that are given one JUDDER_RUN', () => {
    const file = tempFile('run.wire');
    const zonesAfter = (name, ticks) => {
      assertQuiet(play(`ticks=${ticks}`, { JUDDER_OUTPUT: file, JUDDER_RUN: name }));
      return info(file).zones;
    };
    assert.deepEqual([zonesAfter('a', 1), zonesAfter('a', 2), zonesAfter('b', 4)], [1, 3, 4]);
  });

  test('has the programs that follow a stream which is cut anywhere', () => {
    const [file, later] = [tempFile('run.wire'), tempFile('later.wire')];
    assertQuiet(play('ticks=1000', { JUDDER_OUTPUT: file }));
    assertQuiet(play('names=7', { JUDDER_OUTPUT: later }));
    const { size } = statSync(file);
    for (const missing of [1, 5, 12, 13, 40, 2000]) {
      truncateSync(file, size - missing);
      appendFileSync(file, readFileSync(later));
      const facts = info(file);
      assertHas(facts, { complete: false });
      assert.equal(facts.process_list.at(-1).ending, 'exit');
      assert.equal(sql(file, "select count(*) as n from zone where name like 'name %'")[0].n, 7);
    }
  });
});

describe('a program that leaves with no call of exit', () => {
  const depart = (way, env) => run([program('departures'), way], { env });
  const intercepted = except(['address', 'thread'], 'they take over these functions themselves');

  for (const way of 'execv execvp execl execlp execve execvpe execle fexecve'.split(' ')) {
    test(`keeps its last zones across ${way}`, intercepted, () => {
      const file = tempFile('run.wire');
      const given = /e$/.test(way) ? 'passed' : 'inherited';
      assertHas(depart(way, { JUDDER_OUTPUT: file }), {
        stdout: `departures 3 word ${given}\n`,
        stderr: '',
      });
      assertClean(file, { zones: 15 });
      assert.deepEqual(endingsOf(file), ['exec', 'exit']);
    });
  }

  const outcomes = {
    foreign: [0, 10, { ending: 'exec' }],
    _exit: [3, 10, { ending: 'exit', exit_status: 3 }],
    _Exit: [3, 10, { ending: 'exit', exit_status: 3 }],
    quick_exit: [3, 10, { ending: 'exit', exit_status: 3 }],
    daemon: [0, 10, { ending: 'exit', exit_status: 0 }],
    fail: [0, 14, { ending: 'exit', exit_status: 0 }],
    vfork: [0, 11, { ending: 'exit', exit_status: 0 }],
  };
  for (const [way, [status, zones, ending]] of Object.entries(outcomes)) {
    test(`loses nothing in a file, a ring or a connection: ${way}`, intercepted, async () => {
      const file = tempFile('run.wire');
      assertHas(depart(way, { JUDDER_OUTPUT: file }), { status, stderr: '' });
      const ring = tempFile('run.ring');
      assertHas(depart(way, { JUDDER_RING: ring }), { status, stderr: '' });
      const recorder = await listen();
      assertHas(depart(way, { JUDDER_CONNECT: recorder.address }), { status, stderr: '' });
      assertQuiet(await recorder.ended);
      for (const trace of [file, ring, recorder.trace]) {
        assertClean(trace, { zones, processes: 1 });
        assertHas(info(trace).process_list[0], ending);
      }
    });
  }

  test('is not taken to have succeeded in an exec that failed', intercepted, () => {
    for (const variable of ['JUDDER_OUTPUT', 'JUDDER_RING']) {
      const file = tempFile('run');
      depart('fail-and-die', { [variable]: file });
      assert.deepEqual(endingsOf(file), ['abrupt']);
    }
  });
});

describe('fifty forked children', () => {
  const bytesBeside = (file) => filesBeside(file).reduce((sum, one) => sum + statSync(one).size, 0);
  const forkFifty = (ticks) => Array(50).fill(`fork=${ticks}`).join(' ');

  test('leave rings no larger than what they hold', forksWithThreads, () => {
    const ring = tempFile('game.ring');
    assertQuiet(play(`ticks=1 ${forkFifty(10)}`, { JUDDER_RING: ring }));
    const rings = filesBeside(ring);
    assert.equal(rings.length, 51);
    assert.ok(bytesBeside(ring) < 20 * MB, `${bytesBeside(ring)} bytes`);
    for (const one of [rings[1], rings[50]]) assertClean(one, { zones: 10 });
  });

  test('leave small rings when they end with _exit', forksWithThreads, () => {
    const ring = tempFile('game.ring');
    assertHas(run([program('family'), 'busy-fork', '50'], { env: { JUDDER_RING: ring } }), {
      status: 0,
      stderr: '',
    });
    const rings = filesBeside(ring);
    assert.equal(rings.length, 51);
    assert.ok(bytesBeside(ring) < 20 * MB, `${bytesBeside(ring)} bytes`);
    assert.deepEqual(callCounts(rings[50]), { 'in child': 1 });
  });

  test('take little of the disk when all are killed at once', forksWithThreads, async () => {
    const ring = tempFile('game.ring');
    const family = start([program('family'), 'brood', '50'], { env: { JUDDER_RING: ring } });
    await family.expect(/^(ready\n){50}/);
    family.write('\n');
    await family.ended;
    const rings = filesBeside(ring);
    const onDisk = rings.reduce((sum, one) => sum + statSync(one).blocks * 512, 0);
    assert.equal(rings.length, 51);
    assert.ok(onDisk < 32 * MB, `${onDisk} bytes`);
    assertHas(info(rings[50]), { zones: 5000, complete: false });
  });

  test('run on when the disk fills, and their rings say so', forksWithThreads, (t) => {
    const script = `mount -t tmpfs -o size=17500k small "$1" || exit 77
      JUDDER_RING=$1/ring "$0" ticks=1 fork=500000 && "$2" info "$1"/ring.*`;
    const argv = ['unshare', '-Urm', 'sh', '-c', script, program('captive'), tempDir(), judderPath];
    const { status, stdout, stderr } = run(argv);
    if (status === 77 || /^unshare:|not captured/m.test(stderr)) return t.skip(stderr);
    assert.equal(status, 0, stderr);
    assert.match(stdout, /cut_short .*the disk was full/);
  });

  test('that fill their rings keep within the quota, but for a crash', forksWithThreads, () => {
    const ring = tempFile('game.ring');
    const env = { JUDDER_RING: ring, JUDDER_RING_SIZE: '2MB' };
    assertQuiet(play(`ticks=1 fork-die=150000 ${forkFifty(150000)}`, env));
    assert.ok(bytesBeside(ring) < 70 * MB, `${bytesBeside(ring)} bytes`);
    const facts = filesBeside(ring).map((one) => info(one));
    assert.ok(facts.length > 25);
    assert.equal(facts.filter(({ complete }) => !complete).length, 1);
  });
});

describe('a plugin that serves itself', () => {
  const LOADS = 40; // which at 150 MB each would not fit
  const measured = except(['address', 'thread'], 'they reserve terabytes of address space');
  const reload = ['plugins/reloader', 'plugins/libplugin_static.so'].map(program).concat(LOADS);
  const limited = (argv) => ['sh', '-c', 'ulimit -v 4000000; exec "$@"', 'sh', ...argv];
  const allLoads = { load: LOADS, plugin: LOADS, unload: LOADS };

  function assertFlat({ status, stdout, stderr }) {
    assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
    const pages = stdout.trim().split('\n').map(Number);
    assert.equal(pages.length, LOADS);
    assert.ok(pages.at(-1) - pages[4] < 64, stdout);
  }

  test('is recorded at each load, in the same address space', measured, () => {
    const trace = tempFile();
    assertFlat(run(limited(recordCommand(trace, reload))));
    assert.deepEqual(callCounts(trace), allLoads);
  });

  test('has all its loads in one plain file', measured, () => {
    const file = tempFile('run.wire');
    assertFlat(run(limited(reload), { env: { JUDDER_OUTPUT: file } }));
    assert.deepEqual(callCounts(file), allLoads);
  });

  test('gets a ring at each load', measured, () => {
    const ring = tempFile('game.ring');
    assertFlat(run(limited(reload), { env: { JUDDER_RING: ring } }));
    assert.deepEqual(callCounts(ring), { load: 1, plugin: 1, unload: 1 });
  });

  test('costs nothing that lasts while it is not recorded', measured, () => {
    assertFlat(run(limited(reload)));
  });
});
