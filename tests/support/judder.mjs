// Runs the judder executable and reads its answers.
import assert from 'node:assert/strict';

import { judderPath, tempFile } from './paths.mjs';
import { run } from './processes.mjs';

/** Runs `judder ARGS...` and gives {status, signal, stdout, stderr}. */
export const judder = (args, options) => run([judderPath, ...args], options);

/** What `judder ARGS... --json` prints. The command has to succeed. */
export function judderJson(args, options) {
  const { status, stdout, stderr } = judder([...args, '--json'], options);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

export const info = (trace, ...args) => judderJson(['info', trace, ...args]);
export const report = (trace, ...args) => judderJson(['report', trace, ...args]).rows;
export const sql = (trace, query) => judderJson(['sql', trace, query]);

/** The command line that records `argv` to `trace`, without the counters that vary by machine. */
export const recordCommand = (trace, argv) => [
  ...[judderPath, 'record', '--frequency=0', '--no-usage', '-o', trace, '--'],
  ...argv,
];

/** Records `argv`, which has to end with `status`, and gives {trace, stdout, stderr}. */
export function record(argv, { status = 0, trace = tempFile(), ...options } = {}) {
  const result = run(recordCommand(trace, argv), options);
  assert.equal(result.status, status, result.stderr);
  return { trace, stdout: result.stdout, stderr: result.stderr };
}
