// Writes foreign traces, and reads what judder makes of them.
import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { judder } from './judder.mjs';
import { root, tempFile } from './paths.mjs';
import { run } from './processes.mjs';

export const quirks = join(root, 'tests/data/quirks');

/** Other people's traces, which are no part of the project. */
export const realTraces = process.env.JUDDER_REAL_TRACES ?? join(root, '../shared/traces/real');
export const needsRealTraces = {
  skip: !existsSync(realTraces) && `${realTraces} is missing; JUDDER_REAL_TRACES can name it`,
};

export function saved(content, name = 'input') {
  const path = tempFile(name);
  writeFileSync(path, content);
  return path;
}

/** A file of Chrome's events, which are on one thread unless they say otherwise. */
export const chrome = (...events) =>
  saved(JSON.stringify(events.map((event) => ({ pid: 1, tid: 1, ...event }))));

/** Runs protoc on a whole trace, with `--encode` or `--decode`. */
export function protoc(direction, input) {
  const { status, stdout, stderr } = run(
    ['protoc', `--${direction}=perfetto.Trace`, 'perfetto.proto'],
    { cwd: join(root, 'src/formats'), input: Buffer.from(input), encoding: 'buffer' },
  );
  assert.equal(status, 0, String(stderr));
  return stdout;
}

/** The bytes of packets that are given as protobuf text. */
export const packets = (...texts) =>
  protoc('encode', texts.map((text) => `packet {${text}}`).join('\n'));

export function varint(value) {
  const bytes = [];
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push((value % 128) + 128);
  return Buffer.from([...bytes, value]);
}

/** A field with a length. */
export const field = (number, bytes) =>
  Buffer.concat([varint(number * 8 + 2), varint(bytes.length), Buffer.from(bytes)]);

/** Imports a file once, and gives {path, stderr, rows(query)} for the result. Rows are arrays. */
export function imported(input, ...args) {
  const path = tempFile();
  const { status, stderr } = judder(['convert', input, path, ...args]);
  assert.equal(status, 0, stderr);
  return { path, stderr, rows: (query) => rowsOf(path, query) };
}

export function rowsOf(trace, query, ...args) {
  const { status, stdout, stderr } = judder(['sql', trace, query, '--json', ...args]);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout).map(Object.values);
}

export const ZONES =
  'SELECT name, start_ns, dur_ns, depth FROM zone ORDER BY start_ns, depth, name';
export const DIAGNOSTICS = 'SELECT kind, sum(count) FROM diagnostic GROUP BY kind';

export function assertRefused(args, pattern, options) {
  const { status, stdout, stderr } = judder(args, options);
  assert.deepEqual([status, stdout], [2, ''], stderr);
  assert.match(stderr, pattern);
}
