// Perfetto's protobuf, as protoc encodes it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';

import {
  assertRefused,
  DIAGNOSTICS,
  field,
  imported,
  packets,
  rowsOf,
  saved,
  ZONES,
} from '../support/imports.mjs';

const THREAD = 'track {uuid: 1 thread {pid: 10 tid: 11 name: "Main"}}';
const at = (ns, event, more = '') => `timestamp: ${ns} event {${event}} ${more}`;
const begin = (ns, name, track = 1, more = '') =>
  at(ns, `type: 1 track_uuid: ${track} name: "${name}" ${more}`);
const end = (ns, track = 1, more = '') => at(ns, `type: 2 track_uuid: ${track} ${more}`);

const escaped = (bytes) =>
  `"${[...bytes].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}"`;
const compressed = (bytes) => field(1, field(50, deflateSync(bytes)));

test('interned names and defaults belong to a sequence, until it is cleared', () => {
  const start = (sequence, name) => `sequence_id: ${sequence} sequence_flags: 1
    defaults {event {track_uuid: 1}}
    interned {names {iid: 1 text: "${name}"} categories {iid: 1 text: "c"}
              locations {iid: 1 file: "a.c" line: 7}}`;
  const zone = (sequence, ns) =>
    [at(ns, 'type: 1 name_iid: 1 category_iids: 1 location_iid: 1'), at(ns + 1, 'type: 2')].map(
      (packet) => `sequence_id: ${sequence} sequence_flags: 2 ${packet}`,
    );
  const { rows } = imported(
    saved(
      packets(
        ...[start(1, 'first'), start(2, 'other'), ...zone(1, 0), ...zone(2, 2)],
        ...[start(1, 'second'), ...zone(1, 4), ...zone(3, 6)],
        ...['sequence_id: 2 previous_dropped: 1', ...zone(2, 8), THREAD],
      ),
    ),
  );
  assert.deepEqual(
    rows('SELECT z.name, z.system, file, line, t.name FROM zone z JOIN track t ON id = track_id'),
    ['first', 'other', 'second'].map((name) => [name, 'c', 'a.c', 7, 'Main']),
  );
  assert.deepEqual(rows(DIAGNOSTICS), [
    ['lost_events', 1],
    ['lost_state', 4],
  ]);
});

test('incremental clocks and other clocks are related by snapshots', () => {
  const input = packets(
    THREAD,
    'snapshot {clocks {id: 6 timestamp: 1000000} clocks {id: 3 timestamp: 500}}',
    `defaults {clock_id: 64} snapshot {clocks {id: 3 timestamp: 2500}
       clocks {id: 64 timestamp: 70 is_incremental: true unit_ns: 1000}}`,
    `clock_id: 6 ${begin(1000000, 'boot')}`,
    begin(1, 'step'),
    'timestamp: 2',
    end(4),
    `clock_id: 3 ${end(20500)}`,
  );
  assert.deepEqual(rowsOf(saved(input), ZONES), [
    ['boot', 0, 20000, 0],
    ['step', 3000, 6000, 1],
  ]);
});

test('tracks go under their thread or process, and counters follow their descriptors', () => {
  const { rows, stderr } = imported(
    saved(
      packets(
        THREAD,
        'track {uuid: 2 process {pid: 10 name: "game"}}',
        'track {uuid: 3 parent_uuid: 1 name: "IO"}',
        'track {uuid: 4 parent_uuid: 1 name: "IO"}',
        'track {uuid: 5 parent_uuid: 2 name: "sent" counter {unit: 3 multiplier: 10 is_incremental: true}}',
        'track {uuid: 6 parent_uuid: 2 name: "load" counter {}}',
        'track {uuid: 7 parent_uuid: 1 counter {builtin: 1}}',
        begin(0, 'read', 3, 'counter_uuids: [7, 5] counter_values: [99, 1] flows: 8'),
        begin(1, 'read', 4, 'flows: 8'),
        end(2, 4),
        end(3, 3),
        at(4, 'type: 4 track_uuid: 5 value: 2'),
        at(3, 'type: 4 track_uuid: 5 value: 7', 'sequence_id: 2'),
        at(5, 'type: 4 track_uuid: 6 double_value: 0.5'),
        at(6, 'type: 3 track_uuid: 1 name: "done" ending_flows: 8'),
      ),
    ),
  );
  assert.equal(stderr, '');
  assert.deepEqual(rows('SELECT id, parent_id, kind, name, unit, process FROM track'), [
    [1, null, 'thread', 'Main', null, 'game'],
    [2, 1, 'async', 'IO', null, 'game'],
    [3, null, 'counter', 'sent', 'bytes', 'game'],
    [4, null, 'counter', 'load', null, 'game'],
    [5, 2, 'async', 'IO', null, 'game'],
  ]);
  assert.deepEqual(rows('SELECT value FROM counter ORDER BY time_ns').flat(), [10, 70, 30, 0.5]);
  assert.deepEqual(rows('SELECT from_track_id, from_ns, to_track_id, to_ns FROM flow'), [
    [2, 0, 5, 1],
    [5, 1, 1, 6],
  ]);
});

test('annotations of every sort become arguments', () => {
  const member = Buffer.concat([field(10, Buffer.from('x')), Buffer.from([4 * 8, 5])]);
  const annotations = [
    'name_iid: 1 text_iid: 1',
    'name: "truth" truth: true',
    'name: "big" natural: 18446744073709551615',
    'name: "real" real: 0.25',
    'name: "pointer" pointer: 255',
    'name: "json" json: "{\\"a\\": 1}"',
    `name: "nested" members: ${escaped(member)} elements: ${escaped(member)}`,
  ];
  const input = packets(
    THREAD,
    'interned {annotation_names {iid: 1 text: "key"} annotation_values {iid: 1 text: "value"}}',
    begin(0, 'a', 1, annotations.map((each) => `annotations {${each}}`).join(' ')),
    end(1),
  );
  assert.deepEqual(Object.fromEntries(rowsOf(saved(input), 'SELECT key, value FROM argument')), {
    key: 'value',
    truth: 'true',
    big: '18446744073709551615',
    real: 0.25,
    pointer: '0xff',
    'json.a': 1,
    'nested.x': 5,
    'nested[0]': 5,
  });
});

test("Chrome's legacy events and the kernel's events are read too", () => {
  const { rows } = imported(
    saved(
      packets(
        'thread {pid: 10 tid: 11 reference_us: 1}',
        'event {delta_us: 1 name: "legacy" legacy {phase: 88 duration_us: 3}}',
        `kernel_events {cpu: 2
           events {timestamp: 3000 tid: 11 print {text: "B|10|mark\\n"}}
           events {timestamp: 4000 tid: 11 print {text: "E|10\\n"}}
           events {timestamp: 4000 gpu_frequency {gpu: 0 khz: 500}}
           compact {names: "game" time_steps: [6000, 1000] previous_states: [0, 1]
                    next_tids: [11, 0] next_names: [0, 0]}}`,
      ),
    ),
  );
  assert.deepEqual(rows(ZONES), [
    ['legacy', 0, 3000, 0],
    ['mark', 1000, 1000, 1],
    ['game', 4000, 1000, 0],
  ]);
  assert.deepEqual(rows("SELECT value FROM counter WHERE name = 'GPU 0 clock'")[0], [5e5]);
});

test('compressed packets are read, and a cut or a broken packet costs only itself', () => {
  const input = Buffer.concat([
    compressed(packets(THREAD, begin(0, 'a'))),
    compressed(packets(end(5))),
    packets(begin(6, 'b')),
    field(1, Buffer.from([0xff])),
    packets(end(7), begin(8, 'cut')).subarray(0, -2),
  ]);
  const { rows } = imported(saved(input));
  assert.deepEqual(rows(ZONES), [
    ['a', 0, 5, 0],
    ['b', 6, 1, 0],
  ]);
  assert.deepEqual(rows(DIAGNOSTICS), [
    ['cut_short', 1],
    ['damaged', 1],
  ]);
});

test('deep annotations and long interned names are refused', () => {
  const refuses = (parts, pattern) =>
    assertRefused(['info', saved(Buffer.concat([packets(THREAD, THREAD), ...parts]))], pattern);

  let nested = Buffer.alloc(0);
  for (let depth = 0; depth < 1100; depth++) nested = field(11, nested);
  refuses([packets(at(0, `annotations {members: ${escaped(nested)}}`))], /more than 1000 deep/);

  const name = field(2, Buffer.concat([Buffer.from([8, 1]), field(2, Buffer.alloc(2 ** 20, 'x'))]));
  const uses = Array(1000).fill(packets(at(0, 'type: 2 name_iid: 1')));
  refuses([compressed(field(1, field(12, name))), ...uses], /expands more than 500-fold/);
});
