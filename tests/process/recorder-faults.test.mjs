// Whatever happens to the recorder, the program runs on and nothing is lost in silence.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import test from 'node:test';

import { assertClean, assertHas, callCounts, diagnosticCounts } from '../support/checks.mjs';
import { info, judder, record, recordCommand, sql } from '../support/judder.mjs';
import { tempFile } from '../support/paths.mjs';
import { run, start, until } from '../support/processes.mjs';
import { puppet, reach } from '../support/puppet.mjs';

// More zones than the segment holds.
const FLOOD = 2_000_000;

function startRecording(steps) {
  const trace = tempFile();
  return { trace, recorder: start(recordCommand(trace, puppet(steps))) };
}

function zonesSoFar(trace) {
  const { status, stdout } = judder(['info', trace, '--json']);
  return status === 0 ? JSON.parse(stdout).zones : 0;
}

test('killed: the program runs on, and the file has what came before', async () => {
  const steps = `begin=a ticks=1000 wait=ready ticks=${FLOOD} say=done`;
  const { trace, recorder } = startRecording(steps);
  const program = await reach(recorder, 'ready');
  await until(() => zonesSoFar(trace) === 1001);
  recorder.kill('SIGKILL');
  program.resume();
  assert.match((await recorder.ended).stdout, /done\n$/);

  const facts = info(trace);
  assertHas(facts, { complete: false, unfinished_zones: 1 });
  assert.deepEqual(diagnosticCounts(facts), { cut_short: 1 });
  assert.deepEqual(callCounts(trace), { a: 1, 'a/tick': 1000 });
  assert.match(judder(['report', trace]).stderr, /stops short at byte \d+: .*its recorder died/);
});

// The program makes no further event until the test has seen this one, so only the recorder's own
// flushes can bring it. How soon they come is a figure of the benchmark.
test('each zone reaches the file by itself, though its block is far from full', async () => {
  const rounds = [1, 2, 3, 4];
  const steps = rounds.map((round) => `ticks=1 wait=round${round}`).join(' ');
  const { trace, recorder } = startRecording(steps);
  for (const round of rounds) {
    const program = await reach(recorder, `round${round}`);
    await until(() => zonesSoFar(trace) >= round);
    assertHas(info(trace), { zones: round, complete: false });
    program.resume();
  }
  assert.equal((await recorder.ended).status, 0);
  assertClean(trace, { zones: rounds.length });
});

test('stopped for a while: a program that has room goes on, and nothing is lost', async () => {
  const { trace, recorder } = startRecording('wait=ready ticks=100000 say=done');
  const program = await reach(recorder, 'ready');
  recorder.kill('SIGSTOP');
  program.resume();
  await recorder.expect(/done/);
  recorder.kill('SIGCONT');
  assert.equal((await recorder.ended).status, 0);
  assertClean(trace, { zones: 100_000 });
});

test('stopped for long: drops are counted, and nesting is right after the gap', async () => {
  const { trace, recorder } = startRecording(
    `begin=outer begin=before wait=ready ticks=${FLOOD} frame=default end ` +
      'begin=during wait=dropped begin=after ticks=1000 end end ticks=10',
  );
  const program = await reach(recorder, 'ready');
  recorder.kill('SIGSTOP');
  program.resume();
  await reach(recorder, 'dropped');
  recorder.kill('SIGCONT');
  await until(() => zonesSoFar(trace) > 1000);
  program.resume();
  const { status, stderr } = await recorder.ended;
  assert.equal(status, 0);

  const facts = info(trace);
  assertHas(facts, { complete: true, unfinished_zones: 0 });
  assert.deepEqual(diagnosticCounts(facts), { lost_zones: facts.lost_zones, lost_events: 1 });
  assert.deepEqual(callCounts(trace), {
    outer: 1,
    'outer/before': 1,
    'outer/before/tick': FLOOD - facts.lost_zones,
    'outer/during': 1,
    'outer/during/after': 1,
    'outer/during/after/tick': 1000,
    'outer/tick': 10,
  });
  assert.deepEqual(sql(trace, 'SELECT count(*) AS gaps FROM gap'), [{ gaps: 1 }]);
  const lost = facts.lost_zones.toLocaleString('en-US');
  assert.ok(stderr.includes(`${lost} zones were lost`), stderr);
  assert.ok(judder(['report', trace]).stderr.includes(`lacks ${lost} zones`));
});

test('stopped until the program has exited: zones and losses add up', async () => {
  const { trace, recorder } = startRecording(`wait=ready ticks=${FLOOD} say=done`);
  const program = await reach(recorder, 'ready');
  recorder.kill('SIGSTOP');
  program.resume();
  await recorder.expect(/done/);
  recorder.kill('SIGCONT');
  await recorder.ended;
  const facts = info(trace);
  assert.ok(facts.lost_zones > 0);
  assert.equal(facts.zones + facts.lost_zones, FLOOD);
});

test('a disk that is full from the start', () => {
  const { stdout, stderr } = record(puppet(`ticks=${FLOOD} say=done`), {
    trace: '/dev/full',
    status: 2,
  });
  assert.equal(stdout, 'done\n');
  assert.match(stderr, /judder: cannot write \/dev\/full: No space left on device/);
});

test('a full disk does not hide the status of a program that failed', () => {
  record(puppet('ticks=10 exit=7'), { trace: '/dev/full', status: 7 });
});

test('a file that reaches its size limit opens with what fitted', () => {
  const trace = tempFile();
  const limit = 256 * 1024;
  const recording = recordCommand(trace, puppet(`ticks=${5 * FLOOD} say=done`));
  const { status, stdout, stderr } = run(['prlimit', `--fsize=${limit}`, ...recording]);
  assert.deepEqual({ status, stdout }, { status: 2, stdout: 'done\n' });
  assert.match(stderr, /cannot write .*: File too large; it holds only what came before/);
  assert.equal(statSync(trace).size, limit);

  const facts = info(trace);
  assert.deepEqual(diagnosticCounts(facts), { cut_short: 1 });
  assert.ok(facts.zones > limit / 8, `${facts.zones} zones`);
});
