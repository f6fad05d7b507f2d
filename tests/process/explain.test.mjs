// `judder explain`: on the trace that staged_hitches.c describes, on real runs, and on an import.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { assertHas } from '../support/checks.mjs';
import { judder, judderJson, record } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const MS = 1e6;
const explain = (trace, ...args) => judderJson(['explain', trace, ...args]);

describe('staged hitches', () => {
  const trace = tempFile();
  assert.equal(run([program('staged_hitches'), trace]).status, 0);
  const told = (...args) => {
    const { status, stdout, stderr } = judder(['explain', trace, ...args]);
    assert.deepEqual([status, stderr], [0, '']);
    return stdout.trimEnd().split('\n');
  };
  const assertTold = (frame, ...lines) => {
    const [, ...rest] = told('--frame', String(frame));
    assert.deepEqual(
      rest.map((line) => line.trim()),
      lines,
    );
  };

  test('are all found, worst first, with their exact excess', () => {
    const { frames, hitch_count } = explain(trace);
    assert.equal(hitch_count, 14);
    const contact = 'update/physics/contact';
    assert.deepEqual(
      frames.map(({ number, dur_ns, typical_ns, causes: [first, ...others] }) => {
        const excess = number === 280 ? 1.5 * MS : dur_ns - 10 * MS;
        assert.deepEqual([typical_ns, first.excess_ns, others], [10 * MS, excess, []]);
        return [number, first.path.join('/'), first.kind, ...first.evidence.map((one) => one.kind)];
      }),
      [
        [20, contact, 'more_calls'],
        [40, contact, 'slower_calls'],
        [60, 'update/collect garbage', 'rare_path'],
        [80, '', 'no_zone', 'native'],
        [100, 'update/ai', 'slower_calls', 'sleeping'],
        [140, 'update/ai', 'slower_calls', 'lock'],
        [160, 'skin', 'slower_calls', 'awaited'],
        [180, 'update/ai', 'slower_calls'],
        [200, 'present', 'slower_calls', 'fence'],
        [240, 'update/ai', 'slower_calls', 'script'],
        [260, 'update/ai', 'slower_calls', 'preempted'],
        [120, contact, 'more_calls'],
        [280, 'update/ai', 'slower_calls'],
        [220, contact, 'more_calls'],
      ],
    );
    const grouped = frames.filter(({ number, group }) => group !== number);
    assert.deepEqual(
      grouped.map(({ number, group }) => [number, group]),
      [
        [120, 20],
        [280, 180],
        [220, 20],
      ],
    );
  });

  test('are summed up in a few lines', () => {
    const lines = told();
    assert.deepEqual(lines.slice(0, 5), [
      '14 hitches in 400 frames, with 11 causes.',
      '',
      'Frame 20 took 60.0 ms instead of 10.0 ms.',
      '  +50.0 ms  update > physics > contact ran 104 times instead of 4.',
      '      also  Frames 120 (20.0 ms) and 220 (18.0 ms) have the same cause, which comes every ' +
        '100 frames.',
    ]);
    assert.match(lines.at(-1), /^Other causes are behind frames 140, 160, 180, 200, 240 and 260;/);
    assert.equal(told('--worst', '2')[0], '14 hitches in 400 frames. The worst 2 have 2 causes.');
    assert.deepEqual(told('--worst', '0'), ['14 hitches in 400 frames.']);
  });

  test('say what kind of excess each is', () => {
    assertTold(
      40,
      '+40.0 ms  update > physics > contact took 40.5 ms instead of 500 us, in one of its 4 calls.',
    );
    assertTold(60, '+35.0 ms  update > collect garbage ran, which it usually does not.');
    assertTold(
      80,
      '+30.0 ms  Time in no zone came to 31.0 ms instead of 1.00 ms, between update and render.',
      'Nearly all of that was sampled in unzip (zip.c:77), called from main (main.c:10).',
    );
  });

  test('are followed to a lock’s holder, a fence’s signaller and a script', () => {
    assertTold(
      140,
      '+22.0 ms  update > ai took 25.0 ms instead of 3.00 ms.',
      'All of that was a wait for the lock "world", which Background held while it was in save.',
    );
    assertTold(
      200,
      '+16.0 ms  present took 17.0 ms instead of 1.00 ms.',
      'All of that was a wait for the fence "done", which Graphics signalled after 16.0 ms in shadows.',
      'overall  The frame was GPU-bound: Graphics was busy for 16.0 ms, where shadows took 16.0 ms ' +
        'instead of 0 ns.',
    );
    assertTold(
      240,
      '+14.0 ms  update > ai took 17.0 ms instead of 3.00 ms.',
      'Nearly all of that was sampled in the script function plan (ai.lua:40), called from think ' +
        '(ai.lua:3).',
    );
  });

  test('blame a worker only if the frame waited for it', () => {
    assertTold(
      160,
      '+20.0 ms  On Worker, skin took 21.9 ms instead of 1.90 ms.',
      'The frame waited for it in render > gather.',
    );
    assertTold(180, '+18.0 ms  update > ai took 21.0 ms instead of 3.00 ms.');
  });

  test('are not put down to the wait for the refresh after one that was missed', () => {
    assertTold(
      280,
      '+1.50 ms  update > ai took 4.50 ms instead of 3.00 ms.',
      '+8.50 ms  present then waited for the next refresh, as the frame had missed its own.',
    );
  });

  test('come with arguments and messages, which stay text', () => {
    assertTold(
      100,
      '+24.0 ms  update > ai took 27.0 ms instead of 3.00 ms.',
      'All of that was off the CPU: the thread was asleep or blocked.',
      'arguments  ai: file = navmesh.bin',
      'warning  <b>cache</b> miss\\x1b[2J',
    );
    const [frame] = explain(trace, '--frame', '100').frames;
    assertHas(frame.arguments[0], { zone: 'ai', key: 'file', text: 'navmesh.bin' });
    assertHas(frame.messages[0], {
      level: 'warning',
      track: 'Main',
      text: '<b>cache</b> miss\x1b[2J',
    });
    assert.match(
      told('--frame', '100', '--csv')[1],
      /^100,34000000,10000000,100,update::ai,24000000,/,
    );
  });

  test('leave out the crumb of a wait that its worker does not account for', () => {
    const { causes } = explain(trace, '--frame', '297').frames[0];
    assert.deepEqual(
      causes.map(({ path }) => path),
      [['skin']],
    );
  });

  test('are not put down to a sliver of a sample', () => {
    const [cause] = explain(trace, '--frame', '295').frames[0].causes;
    assertHas(cause, { kind: 'no_zone', excess_ns: 20000, evidence: [] });
  });

  test('leave a smooth stretch with nothing to explain', () => {
    assert.deepEqual(told('--frame', '399'), [
      'Frame 399 took 10.0 ms, which is no hitch: those around it take 10.0 ms.',
    ]);
    const smooth = explain(trace, '--from', '3.5s');
    assertHas(smooth, { hitch_count: 0 });
    assertHas(smooth.frames[0], { hitch: false, causes: [] });
    assert.deepEqual(explain(trace, '--from', '1000s').frames, []);
    assert.equal(judder(['explain', trace, '--frame', '400']).status, 2);
  });
});

describe('staged statements', () => {
  const trace = tempFile();
  assert.equal(run([program('staged_statements'), trace]).status, 0);
  const told = (...args) => judder(['explain', trace, ...args]).stdout.split('\n');

  test('charge a zone of microseconds with the samples that were taken in it', () => {
    const { causes } = explain(trace, '--frame', '10').frames[0];
    assert.deepEqual(
      causes.map(({ path, evidence }) => [path.at(-1), ...evidence.map(({ name }) => name)]),
      [
        ['statement', 'compare'],
        ['read', 'pread'],
      ],
    );
  });

  test('that share a cause are told apart by their arguments, each on one line', () => {
    assert.deepEqual(told().slice(-4), [
      ' arguments  statement: sql = SELECT * FROM t',
      '      also  Frames 20 (60.1 ms) and 30 (30.1 ms) have the same cause, which comes every ' +
        '10 frames.',
      '            Frame 30 had statement: sql = SELECT * FROM t, u',
      '',
    ]);
  });

  test('do not hide the one that follows the last mark', () => {
    assert.equal(
      told()[1],
      'After the last frame mark, 20.1 ms went to statement. That is in no frame; ' +
        "'report --from 184000us' covers it.",
    );
    const { rows } = judderJson(['report', trace, '--from', '184000us']);
    assertHas(rows[0], { name: 'statement', count: 1, total_ns: 20.1 * MS });
    assert.doesNotMatch(told('--to', '184ms').join(), /After the last/);
  });
});

test('the planted causes of a real run are among those that are named', () => {
  const truth = tempFile('truth');
  const { trace } = record([program('planted'), '9', '30', truth]);
  for (const line of readFileSync(truth, 'utf8').trim().split('\n')) {
    const [frame, , evidence, zone] = line.split(' ');
    const { causes } = explain(trace, '--frame', frame).frames[0];
    // A starved machine adds causes of its own, and can blur whom a wait was for.
    const accepted = evidence === 'awaited' ? [zone, 'gather', 'render', 'draw'] : [zone];
    const found = causes.find(({ path }) => accepted.includes(path.at(-1) ?? '-'));
    assert.ok(found, `${line}: ${JSON.stringify(causes)}`);
    const lock = found.evidence.find(({ kind }) => kind === 'lock');
    if (lock) assertHas(lock, { name: 'cache', track: 'Janitor' });
  }
});

test('a trace without frames is refused, with the way out', () => {
  const { trace } = record([program('scheduled'), 'nap', '0']);
  const { status, stdout, stderr } = judder(['explain', trace]);
  assert.deepEqual([status, stdout], [2, '']);
  assert.match(stderr, /has no frames.*JUDDER_FRAME\(\).*--frames-from/);
});

test('an imported trace of nothing but zones is explained too', () => {
  const events = [];
  const add = (tid, name, ts, dur) => events.push({ ph: 'X', pid: 1, tid, name, ts, dur });
  for (let frame = 0, ts = 0; frame < 60; frame++) {
    const [job, layout] = [frame === 15 ? 30_000 : 2000, frame === 45 ? 25_000 : 3000];
    add(7, 'Tick', ts, job + layout + 200);
    add(7, 'Layout', ts, layout);
    add(7, 'WaitForJobs', ts + layout, job + 100);
    add(5, 'Raster', ts + layout, job);
    if (frame === 45) add(6, 'Download', ts - 40_000, 40_000 + layout);
    ts += job + layout + 500;
  }
  const trace = tempFile('chrome.json');
  writeFileSync(trace, JSON.stringify(events));
  const { frames } = explain(trace, '--frames-from', 'Tick');
  assert.deepEqual(
    frames.map(({ number, causes }) => [number, causes[0].path, causes[0].excess_ns]),
    [
      [15, ['Raster'], 28 * MS],
      [45, ['Tick', 'Layout'], 22 * MS],
    ],
  );
});
