// Drives tests/programs/captive.c, and the recorders that take its events.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';

import { judder } from './judder.mjs';
import { judderPath, program, tempFile } from './paths.mjs';
import { run, start, until } from './processes.mjs';

const words = (steps) => steps.split(' ').filter(Boolean);

/** Runs the captive through `steps`. `command` may be that of another system's build. */
export const play = (steps, env, command = [program('captive')]) =>
  run([...command, ...words(steps)], { env });

/** Starts the captive. `tell` has it take steps, and gives the result of the last. */
export function hold(env, steps = '', command = [program('captive')]) {
  const running = start([...command, ...words(steps), 'listen'], { env });
  let told = 0;
  const tell = async (more) => {
    running.write(`${words(more).join('\n')}\n`);
    told += words(more).length;
    const [, result] = await running.expect(
      new RegExp(`^(?:done .*\\r?\\n){${told - 1}}done (.*)\\r?\\n`),
    );
    return Number(result);
  };
  const end = (step = 'exit') => (running.write(`${step}\n`), running.ended);
  return Object.assign(running, { tell, end });
}

/** Starts `judder record --listen`, and gives it with its `address` and `trace`. */
export async function listen(args = ['--once'], { address = '0', env, before = [] } = {}) {
  const trace = tempFile();
  const argv = [...before, judderPath, 'record', '-o', trace, '--listen', address, ...args];
  const running = start(argv, { env });
  if (address === '0') [, address] = await running.expect(/^(127\.0\.0\.1:\d+)\n/);
  return Object.assign(running, { address, trace });
}

/** An address on loopback at which nothing listened a moment ago. */
export async function freeAddress() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return `127.0.0.1:${port}`;
}

/** Waits until a trace that is being recorded has so many zones. */
export const reaches = (trace, zones) =>
  until(() => {
    const { status, stdout } = existsSync(trace) ? judder(['info', trace, '--json']) : {};
    return status === 0 && JSON.parse(stdout).zones >= zones;
  });

export function assertQuiet({ status, stderr }) {
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
}
