// `judder record` as a command: its status, its output file, its signals and its terminal.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, assertHas } from '../support/checks.mjs';
import { info, judder, record, recordCommand } from '../support/judder.mjs';
import { tempDir, tempFile } from '../support/paths.mjs';
import { run, start, startOnTerminal } from '../support/processes.mjs';
import { puppet, reach } from '../support/puppet.mjs';

const CTRL_C = '\x03';

describe('the program', () => {
  test('passes on its exit status, and off a terminal the recorder is silent', () => {
    for (const status of [0, 1, 2, 255]) {
      assert.equal(record(puppet(`ticks=1 exit=${status}`), { status }).stderr, '');
    }
  });

  test('gets its arguments, its input and its output untouched', () => {
    const argv = ['sh', '-c', 'cat; printf "[%s]" "$@"', 'sh', '-o', '', 'a b', '--', '--help'];
    assert.equal(record(argv, { input: 'in' }).stdout, 'in[-o][][a b][--][--help]');
  });

  test('inherits the descriptors, signals and limits that it would have without us', () => {
    for (const argv of [
      ['ls', '/proc/self/fd'],
      ['env', '--list-signal-handling', 'true'],
      ['cat', '/proc/self/limits'],
    ]) {
      const [alone, recorded] = [run(argv), record(argv)];
      assert.equal(recorded.stdout, alone.stdout);
      assert.equal(recorded.stderr.replace(/^judder: .*\n/m, ''), alone.stderr);
    }
  });

  test('is asked about if it has no instrumentation', () => {
    const { trace, stderr } = record(['true']);
    assert.match(stderr, /^judder: true made no zones\. Is it linked with libjudder/);
    assertClean(trace, { zones: 0 });
  });
});

describe('the output file', () => {
  const failures = {
    'no such program': [['/no/such/program'], 2, /cannot run \/no\/such\/program: No such file/],
    'not executable': [['/dev/null'], 2, /cannot run \/dev\/null: Permission denied/],
    'no such program behind a wrapper': [['env', '/no/such/program'], 127, /was not written/],
    'no program given': [[], 2, /^usage: judder record/m],
  };
  for (const [name, [argv, status, message]] of Object.entries(failures)) {
    test(`is neither made nor touched by a failure: ${name}`, () => {
      const { trace, stderr } = record(argv, { status });
      assert.match(stderr, message);
      assert.equal(existsSync(trace), false);

      record(puppet('ticks=3'), { trace });
      record(argv, { status, trace });
      assertClean(trace, { zones: 3 });
    });
  }

  test('replaces a longer one', () => {
    const { trace } = record(puppet('ticks=100000'));
    record(puppet('ticks=1'), { trace });
    assertClean(trace, { zones: 1 });
  });

  test('is trace.judder unless it is named', () => {
    const cwd = tempDir();
    assert.equal(judder(['record', ...puppet('ticks=1')], { cwd }).status, 0);
    assertClean(join(cwd, 'trace.judder'), { zones: 1 });
  });

  test('is not stdout, nor what follows a forgotten name', () => {
    const cwd = tempDir();
    for (const flags of [['-o', '-'], ['-o'], ['-o', '--no-switches']]) {
      const { status, stdout } = judder(['record', ...flags, '--', ...puppet('say=ran')], { cwd });
      assert.deepEqual([status, stdout, readdirSync(cwd)], [2, '', []]);
    }
  });

  test('has to be writable before the program is run', () => {
    const { stdout, stderr } = record(puppet('say=ran'), { trace: '/no/such/dir/t', status: 2 });
    assert.equal(stdout, '');
    assert.equal(stderr, 'judder: cannot write /no/such/dir/t: No such file or directory\n');
  });

  test('is kept from a second recorder', async () => {
    const trace = tempFile();
    const first = start(recordCommand(trace, puppet('ticks=5 wait=ready')));
    const program = await reach(first, 'ready');
    const second = judder(['record', '-o', trace, ...puppet('ticks=1')]);
    program.resume();
    await first.ended;
    assert.equal(second.status, 2);
    assert.match(second.stderr, /another recorder is writing/);
    assertClean(trace, { zones: 5 });
  });
});

describe('an interruption closes the file properly', () => {
  const interrupted = { complete: true, zones: 101, unfinished_zones: 1, lost_zones: 0 };

  for (const [signal, status] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
    test(`${signal} to the recorder alone is passed on`, async () => {
      const trace = tempFile();
      const recorder = start(recordCommand(trace, puppet('begin=a ticks=100 wait=ready')));
      await reach(recorder, 'ready');
      recorder.kill(signal);
      assert.equal((await recorder.ended).status, status);
      assertHas(info(trace), interrupted);
    });
  }

  test('Ctrl-C on a terminal', async () => {
    const trace = tempFile();
    const terminal = startOnTerminal(recordCommand(trace, puppet('begin=a ticks=100 wait=ready')));
    await reach(terminal, 'ready');
    terminal.write(CTRL_C);
    assert.equal((await terminal.ended).status, 130);
    assertHas(info(trace), interrupted);
  });

  test('a program that catches Ctrl-C gets it once, and its shutdown is recorded', async () => {
    const trace = tempFile();
    const terminal = startOnTerminal(recordCommand(trace, puppet('catch wait=ready ticks=9')));
    const program = await reach(terminal, 'ready');
    terminal.write(CTRL_C);
    await terminal.expect(/interrupted/);
    program.resume();
    const { status, stdout } = await terminal.ended;
    assert.equal(status, 0);
    assert.equal(stdout.match(/interrupted/g).length, 1);
    assertClean(trace, { zones: 9 });
  });

  test('a second Ctrl-C ends the recording of a program that will not stop', async () => {
    const trace = tempFile();
    const steps = 'catch begin=a ticks=100 wait=ready';
    const terminal = startOnTerminal(recordCommand(trace, puppet(steps)));
    await reach(terminal, 'ready');
    terminal.write(CTRL_C);
    await terminal.expect(/interrupted/);
    terminal.write(CTRL_C);
    const { status, stdout } = await terminal.ended;
    assert.equal(status, 130);
    assert.match(stdout, /puppet is still running, and is no longer recorded/);
    assertHas(info(trace), interrupted);
  });
});

test('on a terminal there is a status line, and then a summary', async () => {
  const trace = tempFile();
  const terminal = startOnTerminal(recordCommand(trace, puppet('ticks=1234 wait=ready')));
  const program = await reach(terminal, 'ready');
  await terminal.expect(/recording [\d.]+ m?s, 1,234 zones, [\d.]+ k?B/);
  program.resume();
  const { status, stdout } = await terminal.ended;
  assert.equal(status, 0);
  assert.match(stdout, /judder: recorded 1,234 zones in [\d.]+ m?s to \S+ \([\d.]+ k?B\)\r\n$/);
});
