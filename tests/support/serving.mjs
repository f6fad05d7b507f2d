// Runs `judder view` on a trace, such as the staged hour.
import assert from 'node:assert/strict';

import { judderPath, program, tempDir, tempFile } from './paths.mjs';
import { run, start } from './processes.mjs';

export const MS = 1e6;
export const SECOND = 1e9;
export const HOUR = 3600 * SECOND;
export const MARKUP = '<img src=x onerror=alert(1)>';

/** Writes the trace that tests/browser/staged_hour.c describes. */
export function stageHour() {
  const trace = tempFile('hour.judder');
  assert.equal(run([program('staged_hour'), trace]).status, 0);
  return trace;
}

/** Writes the trace that tests/browser/staged_second.c describes. */
export function stageSecond(workers = 2) {
  const trace = tempFile('second.judder');
  assert.equal(run([program('staged_second'), trace, String(workers)]).status, 0);
  return trace;
}

/**
 * fetch() on a connection of its own. The server closes an idle one after half a second, and unlike
 * a browser Node does not try again, nor notice while a test blocks in run().
 */
export const fetchOnce = (url, options = {}) =>
  fetch(url, { ...options, headers: { ...options.headers, connection: 'close' } });

// A server may serve all tests of a file, so it lives for as long as CTest lets that run.
const TEST_FILE_LIMIT_MS = 900_000;

/** Gives {url, stop}. stop() gives what run() does. The settings start out as the defaults. */
export async function serve(trace, { args = ['--no-open'], env } = {}) {
  const running = start([judderPath, 'view', trace, ...args], {
    env: { XDG_CONFIG_HOME: tempDir(), ...env },
    timeout: TEST_FILE_LIMIT_MS,
  });
  const [, url] = await running.expect(/^(.*)\n/);
  const stop = (signal = 'SIGTERM') => {
    running.kill(signal);
    return running.ended;
  };
  return { url, stop, running };
}
