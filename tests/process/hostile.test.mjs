// Small files that claim, or expand to, far more than they hold. Each runs with 1 GB of memory and
// a bound on its temporary files. One that took time out of all proportion would meet the limit
// that every child process has.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { deflateSync, gzipSync } from 'node:zlib';

import { field, rowsOf, saved, varint } from '../support/imports.mjs';
import { build, judderPath } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

// A sanitizer reserves terabytes of address space. The size of a file counts in 512 bytes.
const CAPS = `${process.env.JUDDER_SANITIZE ? '' : 'ulimit -v 1000000;'} ulimit -f 1000000`;
const capped = (...args) => run(['sh', '-c', `${CAPS}; exec "$@"`, 'sh', judderPath, ...args]);

function assertOutcome(args, expected, pattern) {
  const { status, stderr } = capped(...args);
  assert.equal(status, expected, stderr);
  assert.match(stderr, pattern);
}

function forged(name) {
  const { status, stdout } = run([join(build, 'tests/fuzz/forge'), name], { encoding: 'buffer' });
  assert.equal(status, 0);
  return stdout;
}

const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const times = (count, part) => Buffer.alloc(count * part.length, part);
/** Gzipped: `head`, and then `piece` so many times. */
const repeated = (head, piece, count) => joined(gzipSync(head), times(count, gzipSync(piece)));
const MEBIBYTE = 2 ** 20;

const FORGED_CHUNK = /chunk at byte 16 that is over 64 MB or expands more than 1024-fold/;
const DAMAGED = /is damaged at byte \d{1,7}; showing/;
const EXPANDS = /expands more than 500-fold by byte \d+/;

// With status 0 a part of the file is refused, as if it were damaged, and the rest is shown.
const FORGERIES = {
  chunk_size: [2, FORGED_CHUNK],
  frame_size: [2, FORGED_CHUNK],
  chunk_ratio: [2, FORGED_CHUNK],
  overlapping_chunks: [0, /stops short at byte \d+/],
  catalog_id: [0, DAMAGED],
  catalog_size: [0, DAMAGED],
  block_count: [0, DAMAGED],
  column_size: [0, DAMAGED],
  event_count: [0, DAMAGED],
  schema_name: [0, DAMAGED],
  stack_cycle: [0, DAMAGED],
  index_rows: [0, DAMAGED],
  missing_nodes: [0, DAMAGED],
  open_zones_of_tracks: [0, DAMAGED],
  packet_size: [0, DAMAGED],
  stream_id: [0, DAMAGED],
  string_offset: [0, DAMAGED],
  open_zones_of_streams: [2, /more than 2097152 zones and other events open at byte \d+/],
  waiting_frames: [0, /has no end/],
  ring_slots: [2, /its sizes, at byte 12, are impossible/],
  ring_strings: [2, /its sizes, at byte 12, are impossible/],
  ring_absent: [0, /ends at byte \d+ of 1073737728/],
};

for (const [name, outcome] of Object.entries(FORGERIES)) {
  test(`a forged file: ${name.replaceAll('_', ' ')}`, () => {
    assertOutcome(['report', saved(forged(name))], ...outcome);
  });
}

test('no command counts its way up to the last time or frame', () => {
  const trace = saved(forged('late_frames'));
  for (const [command, ...args] of [
    ['report', '--columns', 'extended'],
    ['frames', '--all'],
    ['explain'],
    ['registers', '--frame', '0'],
    ['sql', 'SELECT * FROM frame, frame_verdict, time_register'],
    ['convert', '/dev/null', '--format', 'json', '--from', '1s'],
  ])
    assertOutcome([command, trace, ...args], 0, /showing the 2305843009 s before that/);
});

const EVENT = '{"ph":"i","ts":1}';
const packet = (...fields) => field(1, joined(...fields));
const TRACKS = times(3, packet(field(60, [8, 1])));

const REFUSALS = {
  'a trace that is all zeros once unpacked': [
    () => repeated(forged('catalog_id'), Buffer.alloc(16 * MEBIBYTE), 1000),
    EXPANDS,
  ],
  'gzip in gzip': [() => gzipSync(repeated('[', ' '.repeat(MEBIBYTE), 10000)), EXPANDS],
  'an endless string': [
    () => repeated('[{"name":"', 'x'.repeat(MEBIBYTE), 65),
    /string of more than 64 MB at byte 1\b/,
  ],
  'endless nesting': [
    () => `[{"ph":"i","args":${'['.repeat(MEBIBYTE)}`,
    /nests values more than 1000 deep/,
  ],
  'an endless line': [
    () => repeated('# tracer: nop\n', 'x'.repeat(MEBIBYTE), 65),
    /line of more than 64 MB at byte 14\b/,
  ],
  'a thread for each event': [
    () => JSON.stringify(Array.from({ length: 140000 }, (_, tid) => ({ ph: 'i', ts: 1, tid }))),
    /more than 131072 tracks/,
  ],
  'zones that are all open at once': [
    () => {
      const zones = Array.from({ length: 600 }, (_, tid) => ({ ph: 'X', ts: 1, dur: 1, tid }));
      return repeated('', JSON.stringify(zones), 3600);
    },
    /more than 2097152 zones open at once/,
  ],
  'a long key that many arguments share': [
    () => {
      const args = `{"${'k'.repeat(300)}":{${'"a":1,'.repeat(4000)}}}`;
      return gzipSync(repeated('[', `{"ph":"i","ts":1,"args":${args}},`, 4000));
    },
    EXPANDS,
  ],
  'braces that each look like the start of an event': [
    () => `${EVENT}x${`${'{"a":'.repeat(900)}"${'x'.repeat(60000)}"${'}'.repeat(900)}`.repeat(9)}`,
    /too broken at byte \d+/,
  ],
  'quotes that each look as if they were not escaped': [
    () => `[${EVENT},${'{"a":"b"c'.repeat(100000)}`,
    /too broken at byte \d+/,
  ],
  'a packet of a terabyte': [
    () => joined(TRACKS, varint(10), varint(2 ** 40)),
    /packet of more than 64 MB at byte \d+/,
  ],
  'a packet of empty annotations': [
    () => joined(TRACKS, packet(field(11, Buffer.alloc(4 * MEBIBYTE, '\x22\0')))),
    /unpacks to more than 192 MB/,
  ],
  'compressed packets that hold nothing': [
    () => joined(TRACKS, times(50000, packet(field(50, deflateSync(''))))),
    EXPANDS,
  ],
  'compressed packets that hold empty ones': [
    () => {
      const empty = deflateSync(Buffer.alloc(MEBIBYTE, '\n\0'));
      return joined(TRACKS, times(100, packet(field(50, empty))));
    },
    EXPANDS,
  ],
  'compressed packets that unpack to gzip of nothing': [
    () => {
      const padded = joined([0x1f, 0x8b, 8, 16, 0, 0, 0, 0, 0, 0], 'x'.repeat(16 * MEBIBYTE));
      return joined(TRACKS, times(100, packet(field(133, gzipSync(gzipSync(padded))))));
    },
    EXPANDS,
  ],
  'a long name that many flows share': [
    () => {
      const flows = field(36, Buffer.alloc(MEBIBYTE, 1));
      const event = joined([9 << 3, 1, 11 << 3, 1], field(23, Buffer.alloc(MEBIBYTE, 'n')), flows);
      return gzipSync(joined(TRACKS, packet([8 << 3, 1], field(11, event))));
    },
    EXPANDS,
  ],
};

for (const [name, [make, pattern]] of Object.entries(REFUSALS))
  test(`it refuses ${name}`, () => assertOutcome(['report', saved(make())], 2, pattern));

test('an export does not multiply the arguments that zones share', () => {
  const twins = Array.from({ length: 300 }, (_, n) => ({ ph: 'X', ts: 1, dur: 0, args: { n } }));
  const { status, stdout } = capped('convert', saved(JSON.stringify(twins)), '-', '--format=json');
  assert.equal(status, 0);
  assert.deepEqual(rowsOf(saved(stdout), 'SELECT count(*) FROM argument'), [[300]]);
});

test('it refuses rules without end', () => {
  const check = (rules) => ['check', '--head', 'unread.judder', '--rules', rules];
  assertOutcome(check('/dev/zero'), 2, /over 1 MB/);
  assertOutcome(check(saved('frames floor 1\n'.repeat(1001))), 2, /1000 rules at most/);
});

test('what compresses better than a reader allows is still written so that it reads', () => {
  const events = [1, 2, 3].map((ts) => ({ ph: 'i', ts, name: 'x'.repeat(MEBIBYTE) }));
  const query = 'SELECT sum(length(text)) AS size FROM message';
  const { status, stdout, stderr } = capped('sql', saved(JSON.stringify(events)), query, '--json');
  assert.deepEqual([status, stderr, JSON.parse(stdout)], [0, '', [{ size: 3 * MEBIBYTE }]]);
});
