// Chrome JSON: what each sort of event becomes, the ways in which it is miswritten, and the limits.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { assertHas } from '../support/checks.mjs';
import {
  assertRefused,
  chrome,
  DIAGNOSTICS,
  imported,
  rowsOf,
  saved,
  ZONES,
} from '../support/imports.mjs';
import { info, judder, judderJson } from '../support/judder.mjs';

const x = (name, ts, dur, more) => ({ ph: 'X', name, ts, dur, ...more });
const line = (...args) => JSON.stringify(x(...args));

test('an end with a name closes its own begin, and leaves the others open', () => {
  const { rows } = imported(
    chrome(
      { ph: 'B', name: 'a', ts: 0, args: { in: 1 } },
      { ph: 'B', name: 'b', ts: 1 },
      { ph: 'E', name: 'a', ts: 2, args: { out: 2 } },
      { ph: 'E', ts: 3 },
      x('outer', 10, 5),
      { ph: 'B', name: 'never ends', ts: 11 },
      x('last', 20, 1),
    ),
  );
  assert.deepEqual(rows(ZONES), [
    ['a', 0, 2000, 0],
    ['b', 1000, 2000, 0],
    ['outer', 10000, 5000, 0],
    ['never ends', 11000, 4000, 1],
    ['last', 20000, 1000, 0],
  ]);
  assert.deepEqual(rows('SELECT key, value FROM argument'), [
    ['in', 1],
    ['out', 2],
  ]);
  assert.deepEqual(rows(DIAGNOSTICS), [
    ['overlap', 1],
    ['unfinished', 1],
  ]);
});

test('async zones nest by id, lie side by side otherwise, and cross processes if global', () => {
  const span = (ph, name, ts, more) => ({ ph, name, ts, cat: 'net', ...more });
  const input = chrome(
    span('b', 'request', 0, { id: 1 }),
    span('b', 'request', 1, { id: 2 }),
    span('b', 'dns', 2, { id: 1 }),
    span('e', 'dns', 3, { id: 1, tid: 2 }),
    span('e', 'request', 4, { id: 2 }),
    span('e', 'request', 9, { id: 1 }),
    span('S', 'old', 10, { id: 1 }),
    span('F', 'old', 11, { id: 1, pid: 2 }),
    span('F', 'old', 12, { id: 1 }),
    span('b', 'far', 13, { id2: { global: '0x1' } }),
    span('e', 'far', 14, { id2: { global: '0x1' }, pid: 2 }),
  );
  const query = `SELECT t.name, parent_id IS NOT NULL, z.name, dur_ns, depth
    FROM zone z JOIN track t ON id = track_id WHERE kind = 'async' ORDER BY start_ns`;
  assert.deepEqual(rowsOf(input, query), [
    ['request', 0, 'request', 9000, 0],
    ['request', 1, 'request', 3000, 0],
    ['request', 0, 'dns', 1000, 1],
    ['old', 0, 'old', 2000, 0],
    ['far', 0, 'far', 1000, 0],
  ]);
});

test('counters have a track for each series, and instants are messages or bookmarks', () => {
  const { rows } = imported(
    chrome(
      { ph: 'C', name: 'heap', ts: 0, args: { used: 1.5, free: '2', note: 'high' } },
      { ph: 'C', name: 'fps', ts: 1, args: { value: 60 } },
      { ph: 'C', name: 'queue', id: 7, ts: 2, args: { size: 3 } },
      { ph: 'i', name: 'hit', ts: 3, args: { by: 'arrow', at: [1, 2] } },
      { ph: 'I', name: 'level 2', ts: 4, s: 'g' },
      { ph: 'O', name: 'snapshot', ts: 5 },
    ),
  );
  assert.deepEqual(rows('SELECT name, value FROM counter ORDER BY 1'), [
    ['fps', 60],
    ['heap free', 2],
    ['heap used', 1.5],
    ['queue [7]', 3],
  ]);
  assert.deepEqual(rows('SELECT text FROM message UNION ALL SELECT text FROM bookmark').flat(), [
    'hit {by=arrow, at=[1,2]}',
    'level 2',
  ]);
  assert.deepEqual(rows(DIAGNOSTICS), [
    ['bad_value', 1],
    ['skipped_events', 1],
  ]);
});

test('metadata names and orders tracks wherever it stands, and streams become GPU queues', () => {
  const meta = (name, args, more) => ({ ph: 'M', name, args, ...more });
  const input = chrome(
    x('a', 0, 1),
    x('b', 0, 1, { tid: 2 }),
    x('gemm', 0, 1, { pid: 3, tid: 7, cat: 'kernel', args: { device: 3, stream: 7 } }),
    x('syscall', 0, 1, { tid: 2 ** 40, cat: 'kernel' }),
    meta('thread_name', { name: 'Render' }, { tid: 2 }),
    meta('thread_name', { name: 'idle' }, { tid: 9 }),
    meta('thread_sort_index', { sort_index: '-1' }, { tid: 2 }),
    meta('process_name', { name: 'game' }),
    meta('process_labels', { labels: 'CPU' }),
    meta('process_sort_index', { sort_index: 5 }),
  );
  assert.deepEqual(rowsOf(input, 'SELECT kind, name, group_name, tid, process FROM track'), [
    ['gpu', null, 'GPU 3', 7, null],
    ['thread', 'Render', null, 2, 'game (CPU)'],
    ['thread', null, null, 1, 'game (CPU)'],
    ['thread', `Thread ${2 ** 40}`, null, null, 'game (CPU)'],
  ]);
});

test('the numbers that describe a track may be spelt as reals or as text', () => {
  for (const spell of [(n) => `${n}.0`, (n) => `"${n}"`]) {
    const input = saved(`[
      {"ph":"X","cat":"kernel","ts":0,"dur":1,"pid":1,"args":{"stream":1,"device":${spell(3)}}},
      {"ph":"M","name":"judder_track","pid":2,"args":{"kind":"thread","pid":${spell(8)},"tid":${spell(9)}}},
      {"ph":"X","ts":0,"dur":1,"pid":2}]`);
    assert.deepEqual(rowsOf(input, "SELECT group_name FROM track WHERE kind = 'gpu'"), [['GPU 3']]);
    assert.deepEqual(rowsOf(input, "SELECT pid, tid FROM track WHERE kind = 'thread'"), [[8, 9]]);
  }
});

test('arguments keep their types and every digit', () => {
  const args = '{"a":{"b":-9223372036854775808,"c":[1, "x y"]},"d":18446744073709551615,"e":1e-2}';
  const input = saved(`[{"args":${args},"ph":"X","ts":0,"dur":1}]`);
  assert.deepEqual(rowsOf(input, "SELECT key, typeof(value), value || '' FROM argument"), [
    ['a.b', 'integer', '-9223372036854775808'],
    ['a.c', 'text', '[1,"x y"]'],
    ['d', 'text', '18446744073709551615'],
    ['e', 'real', '0.01'],
  ]);
});

const [a, b] = [line('a', 0, 1), line('b', 2, 1)];
const named = (text) => `[${a.replace('"a"', text)},${b}]`;
const nameLast = (text) => `[{"ph":"X","ts":0,"dur":1,"name":${text}},${b}]`;
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

// The input, the name of the first of its two zones, and the one diagnostic if there is any.
const SHAPES = {
  'an event to a line': [`${a}\n${b}\n`],
  'no opening bracket': [`${a},\n${b}]`],
  'two runs, one appended to the other': [`{"traceEvents":[${a}]}\n{"traceEvents":[${b}]}`],
  'a run appended to an open list': [`[${a},\n[${b},\n`],
  'no commas, and a footer twice': [`{"traceEvents":[${a}${b}]}]}`],
  'comments, null and trailing commas': [`// x\n[/* y */${a.replace('}', ',}')},null,${b},]`],
  'zero bytes after it, as in a mapped file': [`[${a},${b},${'\0'.repeat(5000)}`],
  'UTF-16 with no byte order mark': [utf16(`[${a},${b}]`).subarray(2)],
  'big-endian UTF-16 with none': [utf16(`\n[${a},${b}]`).swap16().subarray(2)],
  'big-endian UTF-16, gzipped': [gzipSync(utf16(`[${a},${b}]`).swap16())],
  'two gzip members': [Buffer.concat([gzipSync(`[${a},`), gzipSync(`${b}]`)])],
  'an empty line first, as protobuf begins': [`\n[${a},${b}]${' '.repeat(200)}`],
  'a tab in a name': [named('"a\tb"'), 'a\tb'],
  'lines of other output first': [`Starting...\n[info] ready\n[${a},${b}]`, 'a', 'bad_line'],
  'a path with some valid escapes': [named('"C:\\new\\users"'), 'C:\\new\\users', 'raw_backslash'],
  'a path that ends in a backslash': [named('"C:\\temp\\"'), 'C:\\temp\\', 'raw_backslash'],
  'the same, last in its event': [nameLast('"D:\\game\\"'), 'D:\\game\\', 'raw_backslash'],
  'quotes in a name': [named('"say "hi", twice"'), 'say "hi", twice', 'raw_quote'],
  'a name in Latin-1': [Buffer.from(named('"gr\xf6n"'), 'latin1'), 'gr\ufffdn', 'not_utf8'],
  'an event torn by another': [`[\n${a},\n{"name":"to\n${b}\n]`, 'a', 'damaged'],
  'the same on one line': [`[${a},{"name":"to${b}]`, 'a', 'damaged'],
  'a line of noise': [`[\n${a},\nwarning: [low] {memory}\n${b}\n]`, 'a', 'damaged'],
  'gzip that stops short': [gzipSync(`[${a},${b}]`).subarray(0, -4), 'a', 'damaged'],
  'a negative duration': [`[${a},${line('c', 0, -5)},${b}]`, 'a', 'bad_duration'],
  'a time beyond int64': [`[${a},${line('c', 1e18, 1)},${b}]`, 'a', 'bad_time'],
};

for (const [shape, [content, name = 'a', kind]] of Object.entries(SHAPES)) {
  test(`it reads ${shape}`, () => {
    const query = `SELECT name, dur_ns FROM zone UNION ALL SELECT kind, count FROM diagnostic`;
    const { stdout, stderr } = judder(['sql', saved(content), query, '--json']);
    const expected = [[name, 1000], ['b', 1000], ...(kind ? [[kind, 1]] : [])];
    assert.deepEqual(JSON.parse(stdout || '[]').map(Object.values), expected, stderr);
    assert.equal(stderr.split('\n').length - 1, kind ? 1 : 0, stderr);
  });
}

test('what is ambiguous or no trace is refused, with the cause and the place', () => {
  const refuses = (content, pattern) => assertRefused(['info', saved(content)], pattern);
  refuses('[{"ph":"X","ts":"1,5","dur":1}]', /decimal comma at byte 1\b/);
  refuses('[{"ph":"C","ts":1,"args":{"v":2,5}}]', /decimal comma at byte 31\b/);
  refuses('{"name":"judder","version":1}', /no trace: up to byte 29 /);
  refuses('[{"id":1},{"id":2}]', /no trace: up to byte 19 /);
  refuses('{"traceEvents":[1,2]}', /no trace events.* byte 16/);
  refuses('PK\x03\x04', /is not a Judder trace, .*Chrome JSON.* byte 0/);
  refuses(`[{"ph":"X","args":${'['.repeat(1e5)}`, /more than 1000 deep at byte 1017/);
  refuses(`{"a":${'{"a":'.repeat(1e4)}`, /more than 1000 deep at byte \d+/);
  assertHas(info(saved('{"traceEvents":[]}')), { zones: 0, complete: true, diagnostics: [] });
});

test('long texts are cut', () => {
  const { rows } = imported(chrome(x('ä'.repeat(2 ** 20), 0, 1)));
  assert.deepEqual(rows('SELECT length(name) FROM zone'), [[2 ** 19]]);
  assert.deepEqual(rows(DIAGNOSTICS), [['text_cut', 1]]);
});

test('zones deeper than a track can hold go on in a lane', () => {
  const deep = chrome(...Array.from({ length: 5000 }, (_, i) => x('f', i, 10000 - 2 * i)));
  assert.deepEqual(rowsOf(deep, 'SELECT count(*) FROM zone GROUP BY track_id'), [[4096], [904]]);
});

test('every format comes from stdin too, plain or gzipped', () => {
  const json = chrome(x('a', 0, 1), x('b', 2, 1));
  for (const path of [json, imported(json).path])
    for (const input of [readFileSync(path), gzipSync(readFileSync(path))])
      assertHas(judderJson(['info', '-'], { input }), { zones: 2, complete: true });
  assertRefused(['info', '-'], /stdin is empty/, { input: '' });
  assertRefused(['info', json], /temporary file in \/nowhere: .*set TMPDIR/, {
    env: { TMPDIR: '/nowhere' },
  });
});

test('frames come from a zone or an instant, for every command', () => {
  const input = chrome(
    x('step#1', 0, 10),
    x('step#1', 1, 2),
    x('step#2', 20, 30),
    x('step#9', 5, 1, { tid: 2 }),
    ...[0, 16, 50].map((ts) => ({ ph: 'i', name: 'vsync', ts, args: { ts } })),
  );
  const frames = (name) =>
    rowsOf(input, 'SELECT start_ns, dur_ns FROM frame', '--frames-from', name);
  assert.deepEqual(frames('step#*'), [
    [0, 10000],
    [20000, 30000],
  ]);
  assert.deepEqual(frames('vsync'), [
    [0, 16000],
    [16000, 34000],
  ]);
  const { rows } = judderJson(['report', input, '--frames-from', 'step#*', '--frame', '1']);
  assert.deepEqual(
    rows.map(({ name }) => name),
    ['step#2'],
  );
  assert.equal(info(imported(input).path, '--frames-from', 'vsync').frames, 2);
  assertRefused(
    ['frames', input, '--frames-from', 'step'],
    /no finished zone and no instant 'step'/,
  );

  const commands = [...judder(['--help']).stdout.matchAll(/^ {2}(\w+) /gm)].map(([, name]) => name);
  for (const name of commands.filter((each) => !['record', 'snapshot', 'symbolize'].includes(each)))
    assert.match(judder([name, '--help']).stdout, /--frames-from/, name);
});
