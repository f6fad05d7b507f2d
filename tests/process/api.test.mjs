// What each call of the client API puts in the trace. tests/programs/api.c makes the calls.
import assert from 'node:assert/strict';
import test from 'node:test';

import { assertClean, callCounts, lineOf } from '../support/checks.mjs';
import { record, sql } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';

const SOURCE = 'tests/programs/api.c';
const { trace } = record([program('api')]);

const assertRows = (query, expected) =>
  assert.deepEqual(sql(trace, query).map(Object.values), expected);

// The condition that zone `z` is open on a track at a time.
const within = (z, track, time) =>
  `${z}.track_id = ${track} AND ${time} BETWEEN ${z}.start_ns AND ${z}.start_ns + ${z}.dur_ns`;

test('zones nest, also two on a line, and run-time names merge by content', () => {
  assertClean(trace, { processes: 1, threads: 2, zones: 16 });
  assert.deepEqual(callCounts(trace), {
    outer: 1,
    'outer/named_after_me': 1,
    'outer/shadows': 1,
    'outer/shadows/load': 1,
    'outer/mix': 1,
    'outer/mix/filter': 1,
    'outer/left': 1,
    'outer/left/right': 1,
    'level a': 3,
    'level b': 1,
    draw: 1,
    'draw/bind': 1,
    submit: 1,
    job: 1,
  });
});

test('a zone has the system, function, file and line of its site', () => {
  assertRows(
    `SELECT name, system, function, file, line FROM zone
     WHERE name IN ('named_after_me', 'shadows', 'mix', 'level b') ORDER BY start_ns`,
    [
      ['named_after_me', 'default', 'named_after_me', SOURCE, lineOf(SOURCE, 'JUDDER_FUNCTION')],
      ['shadows', 'render', 'zones', SOURCE, lineOf(SOURCE, '"shadows"')],
      ['mix', 'audio', 'zones', SOURCE, lineOf(SOURCE, '"mix"')],
      ['level b', 'script', 'dynamic_zones', SOURCE, lineOf(SOURCE, 'JUDDER_ZONE_DYNAMIC')],
    ],
  );
});

test("a zone has its site's colour, unless it was given its own", () => {
  assertRows('SELECT name, color FROM zone WHERE color ORDER BY start_ns', [
    ['filter', 0x00ff00],
    ['draw', 0x123456],
    ['bind', 0xff0000],
  ]);
});

test('an argument goes to the zone that it names, though another is open inside it', () => {
  assertRows(
    `SELECT name, key, typeof(value), CAST(value AS TEXT)
     FROM argument JOIN zone USING (track_id, start_ns, depth) ORDER BY key`,
    [
      ['draw', 'least', 'integer', '-9223372036854775808'],
      ['draw', 'mesh', 'text', 'teapot'],
      ['work', 'queued_ns', 'integer', '0'],
      ['draw', 'scale', 'real', '0.25'],
      ['bind', 'slot', 'integer', '3'],
    ],
  );
});

test('frame k runs from mark k to mark k + 1, in each set', () => {
  assertRows(
    `SELECT frame_set, number,
            start_ns + dur_ns - lead(start_ns) OVER (PARTITION BY frame_set ORDER BY number)
     FROM frame ORDER BY frame_set, number`,
    [
      ['default', 0, 0],
      ['default', 1, 0],
      ['default', 2, null],
      ['physics', 0, null],
    ],
  );
});

test('counters have their system, unit and values', () => {
  assertRows('SELECT name, system, unit, value FROM counter ORDER BY name, time_ns, value', [
    ...[0, 10, 20, 30].map((value) => ['bodies', 'default', null, value]),
    ['heap', 'memory', 'bytes', 2 ** 40],
    ['voices', 'audio', null, -1.5],
  ]);
});

test('messages have their level, and only judder_log formats them', () => {
  assertRows('SELECT level, text FROM message ORDER BY time_ns', [
    ['debug', '1 of many'],
    ['info', 'plain'],
    ['warning', '100%s'],
    ['error', ''],
  ]);
  assertRows('SELECT name, text FROM bookmark JOIN track ON id = track_id', [
    ['Main', 'level loaded'],
  ]);
});

test('threads have their names and groups', () => {
  assertRows("SELECT name, group_name, tid = pid FROM track WHERE kind = 'thread' ORDER BY name", [
    ['Main', null, 1],
    ['Worker 1', 'Workers', 0],
  ]);
});

test('a span lies on its track, on a lane of it if it overlaps, or under its thread', () => {
  assertRows(
    `SELECT zone.name, zone.system, track.name AS track, parent.name AS parent
     FROM zone JOIN track ON track.id = track_id
     LEFT JOIN track parent ON parent.id = track.parent_id
     WHERE track.kind = 'async' ORDER BY start_ns`,
    [
      ['texture', 'io', 'Assets', null],
      ['sound', 'io', 'Assets', 'Assets'],
      ['decode', 'default', 'Decoder', 'Worker 1'],
    ],
  );
});

test('a span may end on another thread', () => {
  assertRows(
    `SELECT span.name FROM zone span, zone job
     WHERE job.name = 'job' AND span.start_ns < job.start_ns
       AND span.end_ns BETWEEN job.start_ns AND job.end_ns`,
    [['texture']],
  );
});

test('a flow links the zone where it began to each zone where it ended', () => {
  assertRows(
    `SELECT flow.name, tail.name AS tail, head.name AS head FROM flow
     JOIN zone tail ON ${within('tail', 'from_track_id', 'from_ns')}
     JOIN zone head ON ${within('head', 'to_track_id', 'to_ns')} ORDER BY to_ns`,
    [
      ['submitted', 'submit', 'job'],
      ['submitted', 'submit', 'submit'],
    ],
  );
});
