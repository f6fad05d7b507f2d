// judder convert: what other tools make of its output, what a cut keeps, and how files are written.
import assert from 'node:assert/strict';
import { chmodSync, linkSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { before, test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { Handlers, Processor } from '@paulirish/trace_engine';

import { assertHas } from '../support/checks.mjs';
import { assertRefused, chrome, imported, protoc, rowsOf, saved } from '../support/imports.mjs';
import { info, judder, record, report } from '../support/judder.mjs';
import { judderPath, program, tempDir, tempFile } from '../support/paths.mjs';
import { run, start, startOnTerminal, until } from '../support/processes.mjs';

let recorded;
before(() => {
  recorded = record([program('every_kind')]).trace;
});

function converted(input, name, ...args) {
  const output = tempFile(name);
  const { status, stderr } = judder(['convert', input, output, ...args]);
  assert.deepEqual([status, stderr], [0, '']);
  return output;
}

const small = () => chrome({ ph: 'X', name: 'a', ts: 0, dur: 1 });

test('the export of an incomplete trace reads back as incomplete', () => {
  const cut = saved('{"traceEvents":[{"ph":"X","name":"a","ts":0,"dur":1},{"ph":"X","na');
  for (const name of ['out.json', 'out.pftrace']) {
    const output = tempFile(name);
    assert.equal(judder(['convert', cut, output]).status, 0);
    assertHas(info(output), { zones: 1, complete: false });
    assertHas(info(converted(recorded, name)), { complete: true });
  }
});

test("DevTools' trace engine finds the same totals in our JSON", async () => {
  const { traceEvents } = JSON.parse(readFileSync(converted(recorded, 'a.json'), 'utf8'));
  const { Meta, NetworkRequests, Renderer, Samples } = Handlers.ModelHandlers;
  const engine = new Processor.TraceProcessor({ Meta, NetworkRequests, Renderer, Samples });
  await engine.parse(traceEvents, { isCPUProfile: true });
  const { processes, entryToNode } = engine.data.Renderer;

  const main = [...processes.values()]
    .flatMap(({ threads }) => [...threads.values()])
    .find(({ name }) => name === 'Main');
  const totals = {};
  for (const zone of main.entries.filter(({ ph }) => ph === 'X')) {
    const [count, total, self] = totals[zone.name] ?? [0, 0, 0];
    const ns = (us) => Math.round(us * 1000);
    totals[zone.name] = [
      count + 1,
      total + ns(zone.dur),
      self + ns(entryToNode.get(zone).selfTime),
    ];
  }
  const rows = report(recorded, '--thread', 'Main');
  assert.ok(rows.length >= 3);
  assert.deepEqual(
    totals,
    Object.fromEntries(rows.map((row) => [row.name, [row.count, row.total_ns, row.self_ns]])),
  );
});

test('protoc decodes our protobuf', () => {
  const text = String(protoc('decode', readFileSync(converted(recorded, 'a.pftrace'))));
  const [[slices]] = rowsOf(recorded, 'SELECT count(*) + (SELECT count(*) FROM frame) FROM zone');
  assert.equal(text.match(/^ {4}type: 1$/gm).length, slices);
  assert.equal(text.match(/^ {4}type: 2$/gm).length, slices);
  assert.match(text, /thread \{\s+pid: \d+\s+tid: \d+\s+name: "Main"/);
  assert.doesNotMatch(text, /^\s*\d+[: ]/m, 'a field that the schema lacks');
});

test('a recording comes back from JSON and from Perfetto', () => {
  const queries = [
    `SELECT kind, t.name, group_name, pid, tid, z.name, start_ns, dur_ns, self_ns, depth
     FROM zone z JOIN track t ON id = track_id ORDER BY 1, 2, 7, 8`,
    'SELECT frame_set, number, start_ns, dur_ns FROM frame',
    'SELECT time_ns, value FROM counter ORDER BY 1, 2',
    'SELECT name, from_ns, to_ns FROM flow ORDER BY 2',
    'SELECT start_ns, key, value FROM argument ORDER BY 1, 2',
    'SELECT time_ns, level, text FROM message',
  ];
  const expected = queries.map((query) => rowsOf(recorded, query));
  assert.ok(expected.every((rows) => rows.length));
  for (const name of ['a.json.gz', 'a.pftrace']) {
    const { rows } = imported(converted(recorded, name));
    assert.deepEqual(queries.map(rows), expected, name);
  }
});

test('folded stacks and CSV have the times of the report', () => {
  const folded = readFileSync(converted(recorded, 'a.folded'), 'utf8').trimEnd().split('\n');
  const paths = report(recorded, '--by', 'path').filter((row) => row.self_ns);
  assert.deepEqual(
    folded.sort(),
    paths.map((row) => `${row.path.join(';')} ${row.self_ns}`).sort(),
  );
  const odd = chrome({ ph: 'X', name: 'a;b\nc', ts: 0, dur: 1 });
  assert.equal(judder(['convert', odd, '-', '--format=folded']).stdout, 'a,b\\x0ac 1000\n');

  const csv = gunzipSync(readFileSync(converted(recorded, 'a.csv.gz', '--kind', 'gpu')));
  const [header, ...lines] = String(csv).trimEnd().split('\n');
  assert.match(header, /^name,system,start_ns,dur_ns,self_ns,/);
  const [{ name, count, total_ns }] = report(recorded, '--kind', 'gpu');
  const own = lines.map((line) => line.split(',')).filter(([each]) => each === name);
  assert.deepEqual(
    [own.length, own.reduce((sum, row) => sum + Number(row[3]), 0)],
    [count, total_ns],
  );
});

test('a copy keeps every table', () => {
  const copy = converted(recorded, 'copy.judder', '--from', '0');
  const tables = new Set(
    JSON.parse(judder(['sql', '--tables', '--json']).stdout).map(({ table }) => table),
  );
  assert.ok(tables.has('fence_wait') && tables.has('lock_wait'));
  for (const table of tables) {
    const all = (trace) => rowsOf(trace, `SELECT * FROM ${table}`).map(String).sort();
    assert.deepEqual(all(copy), all(recorded), table);
  }
});

test('a cut stands by itself', () => {
  const [[from, to]] = rowsOf(
    recorded,
    'SELECT start_ns, start_ns + dur_ns FROM frame WHERE number = 2',
  );
  const cut = converted(recorded, 'cut.judder', '--frame', '2');
  assertHas(info(cut), { duration_ns: to - from, frames: 1, complete: true });
  const selfTimes = (...args) =>
    report(...args)
      .map((row) => `${row.name} ${row.self_ns}`)
      .sort();
  assert.deepEqual(selfTimes(cut), selfTimes(recorded, '--frame', '2'));

  // From before the frame: the zone around it and its argument, a counter, and a fence's signal.
  const session = `SELECT unfinished, dur_ns, value FROM zone JOIN argument
    USING (track_id, start_ns, depth) WHERE name = 'session'`;
  assert.deepEqual(rowsOf(cut, session), [[1, to - from, 'cave']]);
  assert.deepEqual(rowsOf(cut, "SELECT time_ns, value FROM counter WHERE name = 'players'"), [
    [0, 4],
  ]);
  assert.deepEqual(rowsOf(cut, 'SELECT fence, value, signal_value FROM fence_wait ORDER BY 1'), [
    ['loaded', 1, 1],
    ['rendered', 3, 3],
  ]);
  assert.deepEqual(rowsOf(cut, 'SELECT text FROM message'), [['frame 2']]);
  // The frame lies within one of the GPU's windows, which is left out. Its readings are not.
  const clock = "SELECT value FROM counter WHERE name = 'GPU 0 clock' ORDER BY time_ns";
  assert.deepEqual(rowsOf(cut, clock), [[2e8], [1e8]]);
  assert.deepEqual(rowsOf(cut, "SELECT count(*) FROM zone WHERE name = 'start up'"), [[0]]);

  const json = converted(recorded, 'cut.json', '--from', `${from}ns`, '--to', `${to}ns`);
  assert.deepEqual(selfTimes(json), selfTimes(cut));
});

test('it never overwrites its input, under any name', () => {
  const input = saved(readFileSync(small()), 'a.json');
  const [link, symbolic] = [tempFile('link.json'), tempFile('symbolic.json')];
  linkSync(input, link);
  symlinkSync(input, symbolic);
  for (const output of [input, link, symbolic])
    assertRefused(['convert', input, output], /is the input itself/);
  const { status } = run(['sh', '-c', '"$0" convert - "$1" < "$1"', judderPath, input]);
  assert.equal(status, 2);
  assert.deepEqual(readFileSync(input), readFileSync(small()));
});

test('the output is replaced whole, or left as it was', () => {
  const output = tempFile('out.json');
  assert.equal(judder(['convert', recorded, output]).status, 0);
  const before = readFileSync(output, 'utf8');
  const isUntouched = () => {
    assert.equal(readFileSync(output, 'utf8'), before);
    assert.deepEqual(readdirSync(dirname(output)), ['out.json']);
  };
  assertRefused(['convert', saved('no trace'), output], /is not a Judder trace/);
  assertRefused(['convert', recorded, output, '--from', '5h'], /--from is after the end/);
  const limited = 'trap "" XFSZ; ulimit -f 1; exec "$0" convert "$1" "$2"';
  assert.match(run(['sh', '-c', limited, judderPath, recorded, output]).stderr, /File too large/);
  isUntouched();

  chmodSync(output, 0o640);
  assert.equal(judder(['convert', small(), output]).status, 0);
  assert.equal(info(output).zones, 1);
  assert.equal(statSync(output).mode & 0o777, 0o640);
  assert.deepEqual(readdirSync(dirname(output)), ['out.json']);
});

test('an import that is killed leaves no file anywhere', async () => {
  const [directory, temporary] = [tempDir(), tempDir()];
  const running = start([judderPath, 'convert', '-', join(directory, 'out.judder')], {
    env: { TMPDIR: temporary },
  });
  running.write(`[${' '.repeat(1 << 16)}`);
  const descriptors = () => run(['ls', '-l', `/proc/${running.pid}/fd`]).stdout;
  await until(() => descriptors().includes(temporary));
  running.kill('SIGKILL');
  await running.ended;
  assert.deepEqual([readdirSync(directory), readdirSync(temporary)], [[], []]);
});

test('a long import shows progress on a terminal, and clears it', async () => {
  const input = saved(`[${' '.repeat(12 << 20)}]`);
  const { stdout } = await startOnTerminal([judderPath, 'convert', input, tempFile()]).ended;
  assert.match(stdout, /judder: reading \[#+ +\] \d+%/);
  assert.ok(stdout.endsWith('\r\x1b[K'));
});

test('bad usage is refused before anything is read', () => {
  assertRefused(['convert', 'missing', tempFile('a.txt')], /cannot tell a format from the name/);
  assertRefused(['convert', 'missing', '/nowhere/a.json'], /cannot write \/nowhere\/a.json/);
  assertRefused(
    ['convert', 'missing', tempFile('a.json'), '--kind', 'gpu'],
    /folded stacks and CSV/,
  );
  assertRefused(['convert', small(), '/dev/full', '--format', 'json'], /No space left/);
});
