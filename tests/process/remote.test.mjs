// JUDDER_CONNECT and judder record --listen, on loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { hostname } from 'node:os';
import test from 'node:test';

import { assertQuiet, freeAddress, hold, listen, play, reaches } from '../support/capture.mjs';
import {
  assertClean,
  assertHas,
  callCounts,
  diagnosticCounts,
  except,
} from '../support/checks.mjs';
import { info, judder, sql } from '../support/judder.mjs';
import { assertMixture, MIXTURE } from '../support/mixture.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { run, until } from '../support/processes.mjs';

const stop = (recorder) => (recorder.kill('SIGINT'), recorder.ended);

async function send(address, bytes) {
  const [host, port] = address.split(':');
  const socket = connect(Number(port), host).resume();
  socket.on('error', () => {}).end(bytes);
  await new Promise((resolve) => socket.on('close', resolve));
}

test('a program that exits at once delivers everything', async () => {
  const recorder = await listen();
  assertQuiet(play(MIXTURE, { JUDDER_CONNECT: recorder.address }));
  assertQuiet(await recorder.ended);
  assertMixture(recorder.trace);
  assertHas(info(recorder.trace).process_list[0], { host: hostname(), clock_error_ns: 0 });
});

test('the program may start first, and with no recorder it just exits', async () => {
  const address = await freeAddress();
  assertQuiet(play('ticks=10', { JUDDER_CONNECT: address }));
  const captive = hold({ JUDDER_CONNECT: address.replace('127.0.0.1', 'localhost') });
  await captive.tell(`${MIXTURE} sleep=150`);
  const recorder = await listen(['--once'], { address });
  await reaches(recorder.trace, 7001);
  assertQuiet(await captive.end());
  assertQuiet(await recorder.ended);
  assertMixture(recorder.trace);
});

const otherClock = ['unshare', '--user', '--map-root-user', '--time', '--monotonic', '86400'];
const hasOtherClock = run([...otherClock, 'true']).status === 0;

test(
  'programs with different clocks share a trace, in order within the stated error',
  { skip: !hasOtherClock && 'this system allows no time namespace' },
  async () => {
    const recorder = await listen();
    const env = { JUDDER_CONNECT: recorder.address };
    const near = hold(env);
    await near.tell('ticks=1');
    await reaches(recorder.trace, 1);
    const far = hold(env, '', [...otherClock, program('captive')]);
    assert.ok((await far.tell('now')) - (await near.tell('now')) > 86000e9);
    await near.tell('begin=around');
    await far.tell('begin=inside sleep=30 end');
    await near.tell('end');
    assertQuiet(await near.end());
    assertQuiet(await far.end());
    assertQuiet(await recorder.ended);

    const errors = info(recorder.trace).process_list.map((process) => process.clock_error_ns);
    assert.ok(errors[0] === 0 && errors[1] > 0 && errors[1] < 1e9, `${errors}`);
    const [around, inside] = sql(
      recorder.trace,
      "select start_ns a, start_ns + dur_ns b from zone where name != 'tick' order by name",
    );
    assert.ok(inside.a >= around.a - errors[1] && inside.b <= around.b + errors[1]);
    assert.match(judder(['info', recorder.trace]).stdout, /clock error/);
  },
);

test('the frames of two programs are told apart', async () => {
  const recorder = await listen();
  const both = [0, 1].map(() => hold({ JUDDER_CONNECT: recorder.address }, 'frame ticks=1 frame'));
  await reaches(recorder.trace, 2);
  for (const captive of both) assertQuiet(await captive.end());
  await recorder.ended;
  const { stdout } = judder(['frames', recorder.trace]);
  for (const { pid } of both) assert.match(stdout, new RegExp(`^default +${pid} +1 `, 'm'));
});

test('a token keeps others out, and is required beyond loopback', async () => {
  const recorder = await listen(['--once'], { env: { JUDDER_TOKEN: 'secret' } });
  const wrong = hold({ JUDDER_CONNECT: recorder.address, JUDDER_TOKEN: 'secre' }, 'ticks=1');
  await until(() => /says: its token is wrong/.test(wrong.stderr));
  assert.equal((await wrong.end()).status, 0);
  assertQuiet(play(`connect=${recorder.address} ticks=2`));
  assert.match((await recorder.ended).stderr, /was refused: its token is wrong/);
  assertHas(info(recorder.trace), { zones: 2, processes: 1, complete: true });

  const open = judder(['record', '-o', tempFile(), '--listen', '0.0.0.0:0']);
  assert.match(open.stderr, /needs a token/);
  assert.equal(open.status, 2);
});

test('a bad or busy address gets a message, and no program leaves no file', async () => {
  assert.match(play('ticks=1', { JUDDER_CONNECT: 'nowhere' }).stderr, /is not HOST:PORT/);
  const recorder = await listen([]);
  const second = judder(['record', '-o', tempFile(), '--listen', recorder.address]);
  assert.match(second.stderr, /Address already in use/);
  assert.match((await stop(recorder)).stderr, /no program connected/);
  assert.ok(!existsSync(recorder.trace));
});

const residentMb = (pid) =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1000;

test(
  'a stalled recorder holds nothing up: the loss is counted, drawn, and nesting is right after it',
  except(['thread'], 'it takes too long to fill the buffers'),
  async () => {
    const recorder = await listen();
    const captive = hold({ JUDDER_CONNECT: recorder.address }, 'begin=all ticks=1');
    await reaches(recorder.trace, 1);
    recorder.kill('SIGSTOP');
    await captive.tell('begin=ends-in-gap ticks=6000000 end begin=begins-in-gap');
    const full = residentMb(captive.pid);
    await captive.tell('ticks=2000000');
    assert.ok(residentMb(captive.pid) < full + 2, 'its memory has grown');
    recorder.kill('SIGCONT');
    let more = 0;
    await until(async () => {
      await captive.tell('ticks=1');
      more++;
      return info(recorder.trace).lost_zones;
    });
    await captive.tell('end nest=1 end');
    await captive.end();
    assert.match((await recorder.ended).stderr, /zones were lost/);

    const { zones, lost_zones } = info(recorder.trace);
    assert.equal(zones + lost_zones, 8_000_000 + more + 16);
    assert.deepEqual(Object.keys(diagnosticCounts(info(recorder.trace))), ['lost_zones']);
    assert.deepEqual(Object.keys(callCounts(recorder.trace, '--thread', 'Main')).sort(), [
      ...['all', 'all/begins-in-gap', 'all/begins-in-gap/tick'],
      ...['all/ends-in-gap', 'all/ends-in-gap/tick', 'all/tick'],
    ]);
    assert.ok(sql(recorder.trace, 'select count(*) n from gap')[0].n > 0);
  },
);

test('a program does not wait for a stalled recorder at exit, which gets its zones later', async () => {
  const recorder = await listen();
  recorder.kill('SIGSTOP');
  assertQuiet(play('ticks=100', { JUDDER_CONNECT: recorder.address }));
  recorder.kill('SIGCONT');
  assertQuiet(await recorder.ended);
  assertClean(recorder.trace, { zones: 100 });
});

test('after a recorder has vanished, the next one gets the rest', async () => {
  const first = await listen([]);
  const captive = hold({ JUDDER_CONNECT: first.address }, 'begin=across ticks=10');
  await reaches(first.trace, 10);
  first.kill('SIGKILL');
  await until(async () => !(await captive.tell('ticks=1 recording')));
  const second = await listen(['--once'], { address: first.address });
  await until(() => captive.tell('recording'));
  await captive.tell('ticks=5 end nest=1');
  assertQuiet(await captive.end());
  assertQuiet(await second.ended);
  assertClean(second.trace);
  assert.deepEqual(callCounts(second.trace), { tick: 5, outer: 3, 'outer/inner': 9 });
});

test('a stream that is cut, damaged or not ours ends that one source', async () => {
  const recorder = await listen([]);
  const steady = hold({ JUDDER_CONNECT: recorder.address }, 'begin=steady end');
  await reaches(recorder.trace, 1);
  const file = tempFile();
  play('ticks=100000', { JUDDER_OUTPUT: file });
  const whole = readFileSync(file);
  const middle = whole.length >> 1;
  const silent = connect(Number(recorder.address.split(':')[1]), '127.0.0.1');
  await once(silent, 'connect');

  await send(recorder.address, '');
  await send(recorder.address, 'GET / HTTP/1.1\r\n\r\n');
  await send(recorder.address, Buffer.from(whole).fill(9, 8, 9));
  await send(recorder.address, whole.subarray(0, middle));
  await send(recorder.address, Buffer.from(whole).fill(whole[middle] ^ 1, middle, middle + 1));
  await until(() => /broke off/.test(recorder.stderr) && /is damaged/.test(recorder.stderr));
  await steady.tell('begin=steady end');
  assertQuiet(await steady.end());
  const { status, stderr } = await stop(recorder);
  silent.destroy();

  assert.equal(status, 0);
  assert.match(stderr, /not the start of a wire stream[^]*version 9/);
  const found = info(recorder.trace);
  assertHas(diagnosticCounts(found), { connection_refused: 2, cut_short: 1, damaged: 1 });
  assertHas(found, { processes: 3, complete: false });
  const { steady: kept, tick } = callCounts(recorder.trace);
  assert.ok(kept === 2 && tick > 60000 && tick < 120000, `${kept} ${tick}`);
});

test('a refusal counts once, also if the bytes were there before it was accepted', async () => {
  const recorder = await listen();
  recorder.kill('SIGSTOP');
  const stranger = connect(Number(recorder.address.split(':')[1]), '127.0.0.1');
  await once(stranger.on('error', () => {}).end('GET / HTTP/1.1\r\n\r\n'), 'finish');
  recorder.kill('SIGCONT');
  assertQuiet(play('ticks=1', { JUDDER_CONNECT: recorder.address }));
  await recorder.ended;
  stranger.destroy();
  assert.deepEqual(diagnosticCounts(info(recorder.trace)), { connection_refused: 1 });
});

test('a latecomer is cut to the start of the trace, with its open zones', async () => {
  const file = tempFile();
  const early = hold({ JUDDER_OUTPUT: file }, 'begin=across ticks=1000 log=early');
  await early.tell('pid');
  const recorder = await listen([]);
  play('begin=first end', { JUDDER_CONNECT: recorder.address });
  await reaches(recorder.trace, 1);
  await early.tell('ticks=3 end');
  await early.end();
  await send(recorder.address, readFileSync(file));
  await reaches(recorder.trace, 5);
  assert.match((await stop(recorder)).stderr, /before the trace; that is left out/);
  assert.deepEqual(callCounts(recorder.trace), { first: 1, across: 1, 'across/tick': 3 });
});
