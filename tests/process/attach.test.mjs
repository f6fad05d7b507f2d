// judder record --pid.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import test from 'node:test';

import { assertQuiet, hold, reaches } from '../support/capture.mjs';
import { assertClean, callCounts } from '../support/checks.mjs';
import { info, judder, recordCommand } from '../support/judder.mjs';
import { assertMixture, MIXTURE } from '../support/mixture.mjs';
import { judderPath, program, tempFile } from '../support/paths.mjs';
import { start, until } from '../support/processes.mjs';

function attachTo(pid, ...args) {
  const trace = tempFile();
  const argv = [judderPath, 'record', '-o', trace, '--pid', `${pid}`, ...args];
  return Object.assign(start(argv), { trace });
}

async function attach(captive, pid = captive.pid) {
  const recorder = attachTo(pid);
  await until(() => captive.tell('recording'));
  return recorder;
}

const detach = (recorder) => (recorder.kill('SIGINT'), recorder.ended);

test('a program with no preparation is recorded until it exits', async () => {
  const captive = hold({}, 'ticks=77 mixture');
  await captive.tell('pid');
  const recorder = await attach(captive);
  await captive.tell(MIXTURE);
  assertQuiet(await captive.end());
  assertQuiet(await recorder.ended);
  assertMixture(recorder.trace);
});

test('each attachment has its own stretch, and zones across its edges are no mistake', async () => {
  const captive = hold({}, 'begin=before off=audio');
  await captive.tell('pid');
  const first = await attach(captive);
  await captive.tell('ticks=10 end begin=across ticks=20000');
  assertQuiet(await detach(first));
  assert.equal(await captive.tell('ticks=5 recording'), 0);
  const second = await attach(captive);
  await captive.tell('ticks=30 end nest=2');
  assertQuiet(await detach(second));
  assertQuiet(await captive.end());

  assertClean(first.trace, { unfinished_zones: 1 });
  assert.deepEqual(callCounts(first.trace), { tick: 10, across: 1, 'across/tick': 20000 });
  assertClean(second.trace);
  assert.deepEqual(callCounts(second.trace), { tick: 30, outer: 6 });
});

test('a busy program outlives recorders that leave or are killed, and the next has it whole', async () => {
  const captive = hold({}, 'spin');
  for (const signal of ['SIGINT', 'SIGKILL', 'SIGKILL', 'SIGINT']) {
    const recorder = attachTo(captive.pid);
    await reaches(recorder.trace, 1000);
    await captive.tell('crowd=20');
    recorder.kill(signal);
    await recorder.ended;
    if (signal === 'SIGKILL') continue;
    assert.deepEqual(info(recorder.trace).diagnostics, []);
    const { outer, inner = 0, 'outer/inner': nested, ...rest } = callCounts(recorder.trace);
    assert.deepEqual(rest, { tick: 200 });
    assert.ok(inner <= 3 && Math.abs(nested - 3 * outer) <= 3, `${outer} ${nested} ${inner}`);
  }
  await captive.tell('rest');
  assertQuiet(await captive.end());
});

test('statistics inside the program go on through it', async () => {
  const captive = hold({ JUDDER_STATS: '--json' }, 'begin=all spin');
  const recorder = attachTo(captive.pid);
  await reaches(recorder.trace, 1000);
  await detach(recorder);
  const spun = await captive.tell('rest');
  await captive.tell('end');
  const counts = JSON.parse((await captive.end()).stderr).rows.map((row) => [row.name, row.count]);
  assert.deepEqual(Object.fromEntries(counts), { all: 1, outer: spun / 4, inner: (spun / 4) * 3 });
});

test("a forked child is not in its parent's recording", async () => {
  const captive = hold();
  await captive.tell('pid');
  const recorder = await attach(captive);
  await captive.tell('ticks=3 fork=5000 ticks=4');
  assertQuiet(await captive.end());
  await recorder.ended;
  assertClean(recorder.trace, { zones: 7, processes: 1 });
});

test('--duration detaches, and an idle program leaves no file', async () => {
  const captive = hold();
  await captive.tell('pid');
  const recorder = attachTo(captive.pid, '--duration', '50ms');
  assert.match((await recorder.ended).stderr, /made no events meanwhile/);
  assert.ok(!existsSync(recorder.trace));
  assert.equal(await captive.tell('ticks=3 recording'), 0);
  assertQuiet(await captive.end());
});

test('it ends when the program exits, though nobody reaps that', async () => {
  const parent = ['sh', '-c', 'exec 3<&0; "$0" "$@" <&3 & exec sleep 120', program('captive')];
  const captive = hold({}, '', parent);
  const recorder = await attach(captive, await captive.tell('pid'));
  captive.write('ticks=2\nexit\n');
  assertQuiet(await recorder.ended);
  assertClean(recorder.trace, { zones: 2 });
  captive.kill('SIGKILL');
});

test('what cannot be attached to says why', async () => {
  const refusal = async (captive, reason, steps = 'pid') => {
    const recorder = attachTo(await captive.tell(steps));
    const { status, stderr } = await recorder.ended;
    assert.match(stderr, reason);
    assert.deepEqual([status, existsSync(recorder.trace)], [2, false]);
    await captive.end();
  };
  const taken = hold();
  const first = await attach(taken);
  await taken.tell('ticks=1');
  await Promise.all([
    refusal(taken, /is being recorded already/),
    refusal(hold({ JUDDER_RING: tempFile('a.ring') }), /judder snapshot --pid/),
    refusal(hold({ JUDDER_OUTPUT: tempFile('a.wire') }), /a file of its own/),
    refusal(hold(), /has closed the descriptor/, 'close-all pid'),
    refusal(hold({}, '', recordCommand(tempFile(), [program('captive')])), /was started by/),
    attachTo(process.pid).ended.then(({ stderr }) => assert.match(stderr, /is not linked with/)),
  ]);
  assertQuiet(await first.ended);
  assert.match((await attachTo(2 ** 31 - 1).ended).stderr, /there is no process/);
  for (const args of [['--pid', '0'], ['--pid', '1', 'true'], ['--once', 'true'], []]) {
    assert.equal(judder(['record', ...args]).status, 2, args.join(' '));
  }
});
