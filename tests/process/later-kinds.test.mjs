// Kinds of event and of track that this judder does not know, as a later release may write them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { stageEvents } from '../support/events.mjs';
import { saved } from '../support/imports.mjs';
import { info, judder, judderJson, report, sql } from '../support/judder.mjs';
import { build, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';
import { MARKUP, MS } from '../support/serving.mjs';

const trace = stageEvents();
const FIRST = {
  track_id: 1,
  start_ns: 10 * MS,
  end_ns: 30 * MS,
  first_byte_ns: 15 * MS,
  waited_ns: 2 * MS,
  host: 'assets',
  path: MARKUP,
  stack: 'main;fetch',
  zone: 'fetch',
  state: 'done',
  bytes: 4096,
  id: '18446744073709551615',
  ratio: 0.5,
  cached: 1,
};

function converted(input, name, ...args) {
  const output = tempFile(name);
  assert.equal(judder(['convert', input, output, ...args]).status, 0);
  return output;
}

test('every type of column reads in SQL', () => {
  const [first, second] = sql(trace, 'SELECT * FROM download');
  assert.deepEqual(first, FIRST);
  assert.deepEqual(
    [second.first_byte_ns, second.host, second.stack, second.state],
    [null, null, null, 'failed'],
  );
  assert.deepEqual(sql(trace, 'SELECT bytes FROM download WHERE end_ns > 35e6'), [{ bytes: 1 }]);
});

test('a cut clips a row, marks it, and takes its stack along', () => {
  const cut = converted(trace, 'cut.judder', '--from', '12ms', '--to', '20ms');
  assert.deepEqual(sql(cut, 'SELECT * FROM download'), [
    { ...FIRST, start_ns: 0, end_ns: 8 * MS, first_byte_ns: 3 * MS, state: 'unfinished' },
  ]);
});

test('an export has the columns as arguments', () => {
  const text = readFileSync(converted(trace, 'trace.json'), 'utf8');
  const [first, second] = JSON.parse(text).traceEvents.filter(({ name }) => name === 'download');
  assert.deepEqual(
    [first.ph, first.ts, first.args.stack, first.args.cached],
    ['i', 10000, 'main;fetch', true],
  );
  assert.match(text, /"id":18446744073709551615,"ratio":0\.5/);
  assert.equal('host' in second.args, false);
});

test('events counts and sums those that start in a range', () => {
  const { kinds, sums } = judderJson(['events', trace, '--from', '20ms']);
  assert.deepEqual(
    kinds.map(({ kind, count }) => [kind, count]),
    [
      ['download', 1],
      ['message', 0],
    ],
  );
  assert.deepEqual(
    sums.map(({ column, sum }) => [column, sum]),
    [
      ['waited_ns', MS],
      ['bytes', 1],
    ],
  );
});

test('events lists any number of them in order of time, each once', () => {
  const COUNT = 25000;
  const list = ['events', stageEvents(COUNT), '--kind', 'download', '--from', '50ms'];
  const { events, more } = judderJson(list);
  assert.equal(more, false);
  assert.equal(new Set(events.map(({ id }) => id)).size, COUNT);
  assert.equal(events.length, COUNT);
  assert.ok(events.every(({ start_ns }, i) => start_ns === 50 * MS + Math.floor(i / 3)));
  assert.deepEqual(judderJson([...list, '--limit', '4']), {
    events: events.slice(0, 4),
    more: true,
  });
});

test('events searches their texts, and keeps those away from the terminal', () => {
  const list = ['events', trace, '--kind', 'download'];
  assert.deepEqual(
    judderJson([...list, '--text', 'ASSETS']).events.map(({ bytes }) => bytes),
    [4096],
  );
  for (const text of ['main;', 'Unknown']) {
    assert.equal(judderJson([...list, '--text', text]).events.length, 1, text);
  }
  assert.ok(!judder(list).stdout.includes('\x1b'));
  assert.match(judder([...list, '--csv']).stdout, /^track_id,start_ns,end_ns,/);
  assert.deepEqual(judderJson(['events', trace, '--kind', 'flow']), { events: [], more: false });
  const { status, stderr } = judder(['events', trace, '--kind', 'upload']);
  assert.equal(status, 2);
  assert.match(stderr, /has no events of the kind 'upload'; 'judder events' without --kind lists/);
});

test('later kinds of track are plain zones and counters, in a cut too', () => {
  const forged = run([join(build, 'tests/fuzz/forge'), 'later_kinds'], { encoding: 'buffer' });
  const whole = saved(forged.stdout);
  for (const file of [whole, converted(whole, 'cut.judder', '--to', '900ns')]) {
    assert.deepEqual(info(file).diagnostics, []);
    assert.deepEqual(sql(file, 'SELECT kind, estimated FROM track'), [
      { kind: 'fiber', estimated: 1 },
      { kind: 'heap', estimated: 0 },
    ]);
    assert.deepEqual(sql(file, 'SELECT name, dur_ns FROM zone'), [{ name: 'job', dur_ns: 200 }]);
    assert.deepEqual(sql(file, 'SELECT value FROM counter'), [{ value: 7 }]);
    const csv = judder(['convert', file, '-', '--format', 'csv', '--kind', 'other']).stdout;
    assert.match(csv, /^job,.*,fiber,/m);
    assert.equal(report(file, '--kind', 'other')[0].total_ns, 200);
  }
  assert.match(judder(['report', whole, '--kind', 'x']).stderr, /, fiber, other\n/);
});
