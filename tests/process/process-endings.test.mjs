// A trace says how each of its processes ended, in every mode of capture.
import assert from 'node:assert/strict';
import { release } from 'node:os';
import { join } from 'node:path';
import test from 'node:test';

import { hold, listen, reaches } from '../support/capture.mjs';
import { assertHas } from '../support/checks.mjs';
import { info, judder, record, recordCommand } from '../support/judder.mjs';
import { judderPath, program, root, tempFile } from '../support/paths.mjs';
import { run, shellQuote, start, startOnTerminal, until } from '../support/processes.mjs';
import { puppet } from '../support/puppet.mjs';

const exited = (status) => ({ ending: 'exit', exit_status: status, signal: null });
const killed = (signal) => ({ ending: 'signal', exit_status: null, signal });
const other = (ending) => ({ ending, exit_status: null, signal: null });

const endingsOf = (trace) =>
  info(trace).process_list.map(({ ending, exit_status, signal }) => ({
    ending,
    exit_status,
    signal,
  }));

const [major, minor] = release().split('.').map(Number);
const kernelKeepsStatus = major * 100 + minor >= 616;
const inShell = (...scripts) => ['sh', '-c', scripts.join('; ')];
const line = (steps) => puppet(steps).map(shellQuote).join(' ');

for (const [step, status, ending] of [
  ['exit=0', 0, exited(0)],
  ['exit=3', 3, exited(3)],
  ['_exit=4', 4, exited(4)],
  ['abort', 134, killed('SIGABRT')],
  ['segv', 139, killed('SIGSEGV')],
  ['kill', 137, killed('SIGKILL')],
]) {
  test(`the program of record: ${step}`, () => {
    const { trace, stderr } = record(puppet(`ticks=1 sleep=20 ${step}`), { status });
    assert.deepEqual(endingsOf(trace), [ending]);
    const { process_list, duration_ns } = info(trace);
    assert.ok(process_list[0].ended_ns >= 20e6 && process_list[0].ended_ns <= duration_ns);
    if (!ending.signal) return assert.equal(stderr, '');
    assert.match(
      stderr,
      RegExp(`^judder: puppet \\(process \\d+\\) was killed by ${ending.signal}`),
    );
    assert.match(judder(['info', trace]).stdout, RegExp(`puppet .* ${ending.signal}`));
  });
}

test('a wrapper that hides a failure does not hide it from the trace', () => {
  const scripts = ['ticks=1 exit=0', 'ticks=1 exit=5', 'ticks=1 abort'].map(line);
  const { trace, stderr } = record(inShell(...scripts, 'true'));
  const [first, second, third] = endingsOf(trace);
  assert.deepEqual([first, second], [exited(0), exited(5)]);
  if (kernelKeepsStatus || third.signal) assert.deepEqual(third, killed('SIGABRT'));
  else assert.deepEqual(third, other('abrupt'));
  assert.match(stderr, /exited with status 5\n.*(was killed by SIGABRT|ended abruptly)\n/);
});

test('a wrapper is listed if it fails, unless it only passes on a failure', () => {
  const endingsAfter = (steps, script, status) =>
    endingsOf(record(inShell('ulimit -c 0', line(steps), script), { status }).trace);
  assert.deepEqual(endingsAfter('ticks=1', 'kill -SEGV $$', 139), [exited(0), killed('SIGSEGV')]);
  assert.deepEqual(endingsAfter('ticks=1', 'exit 2', 2), [exited(0), exited(2)]);
  assert.deepEqual(endingsAfter('ticks=1 exit=5', 'exit 2', 2), [exited(5), exited(2)]);
  assert.deepEqual(endingsAfter('ticks=1 exit=5', 'exit $?', 5), [exited(5)]);
  assert.equal(endingsAfter('ticks=1 kill', 'exit $?', 137).length, 1);
});

test('a process that fails before its first event is listed too', () => {
  const { trace, stderr } = record(
    inShell(line('ticks=1'), line('exit=5'), line('exit=0'), 'true'),
  );
  assert.deepEqual(endingsOf(trace), [exited(0), exited(5)]);
  assert.match(stderr, /puppet \(process \d+\) exited with status 5/);
  assert.deepEqual(endingsOf(record(puppet('abort'), { status: 134 }).trace), [killed('SIGABRT')]);
});

test('each program of an exec is a process, and only the last one exits', () => {
  const { trace } = record([program('family'), 'exec', '2']);
  assert.deepEqual(endingsOf(trace), [other('exec'), other('exec'), exited(0)]);
});

test('on a terminal the summary has the status', async () => {
  const { stdout } = await startOnTerminal(recordCommand(tempFile(), puppet('ticks=1 exit=3')))
    .ended;
  assert.match(stdout, /puppet \(process \d+\) exited with status 3/);
});

test('a program that was attached to ends, or is left running', async () => {
  const captive = hold({}, 'spin');
  await captive.tell('now');
  const attach = async () => {
    const trace = tempFile();
    const recorder = start([judderPath, 'record', '-o', trace, '--pid', captive.pid]);
    await reaches(trace, 1);
    return { trace, recorder };
  };
  const first = await attach();
  first.recorder.kill('SIGINT');
  await first.recorder.ended;
  assert.deepEqual(endingsOf(first.trace), [other('running')]);

  const second = await attach();
  await Promise.all([captive.end('die'), second.recorder.ended]);
  const [ending] = endingsOf(second.trace);
  assert.deepEqual(
    ending,
    kernelKeepsStatus || ending.signal ? killed('SIGKILL') : other('abrupt'),
  );
});

for (const variable of ['JUDDER_OUTPUT', 'JUDDER_RING']) {
  test(`${variable} has the status, and tells a death from a run that goes on`, async () => {
    const file = tempFile('run');
    assertHas(run(puppet('ticks=1 exit=6'), { env: { [variable]: file } }), { status: 6 });
    assert.deepEqual(endingsOf(file), [exited(6)]);

    const captive = hold({ [variable]: file }, 'ticks=2');
    await reaches(file, 2);
    assert.deepEqual(endingsOf(file), [other('running')]);
    await captive.end('die');
    assert.deepEqual(endingsOf(file), [other('abrupt')]);
  });
}

test('a connection has the status, or breaks off', async () => {
  const recorder = await listen([]);
  const env = { JUDDER_CONNECT: recorder.address };
  assertHas(run(puppet('ticks=1 exit=6'), { env }), { status: 6 });
  const [dying, lasting] = [hold(env, 'ticks=2'), hold(env, 'ticks=4')];
  await reaches(recorder.trace, 7);
  await dying.end('die');
  await until(() => /broke off/.test(recorder.stderr));
  recorder.kill('SIGINT');
  await recorder.ended;
  await lasting.end();
  const byPid = Object.fromEntries(info(recorder.trace).process_list.map((p) => [p.pid, p.ending]));
  assert.deepEqual([byPid[dying.pid], byPid[lasting.pid]], ['abrupt', 'running']);
  assert.deepEqual(endingsOf(recorder.trace)[0], exited(6));
});

test('a copy keeps the ending, and a stretch before it does not', () => {
  const { trace } = record(puppet('ticks=1 sleep=100 abort'), { status: 134 });
  const [whole, early] = [tempFile(), tempFile()];
  assertHas(judder(['convert', trace, whole]), { status: 0 });
  const end = `${info(trace).process_list[0].ended_ns - 1e6}ns`;
  assertHas(judder(['convert', trace, early, '--to', end]), { status: 0 });
  assert.deepEqual(endingsOf(whole), [killed('SIGABRT')]);
  assert.deepEqual(endingsOf(early), [other('running')]);
});

test('the export of a crash does not read back as a sound run', () => {
  const { trace } = record(puppet('ticks=1 abort'), { status: 134 });
  for (const name of ['run.json', 'run.pftrace']) {
    const exported = tempFile(name);
    assertHas(judder(['convert', trace, exported]), { status: 0 });
    assertHas(info(exported), { zones: 1, complete: false });
  }
});

test('the files of release 1.0 claim no ending', () => {
  for (const name of ['recorded.judder', 'stream.wire'])
    assert.deepEqual(endingsOf(join(root, 'tests/data/release/1.0', name))[0], other(null));
});
