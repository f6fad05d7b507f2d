// JUDDER_OUTPUT, and the wire format as a file.
import assert from 'node:assert/strict';
import { chmodSync, chownSync, copyFileSync, existsSync, readdirSync } from 'node:fs';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { gzipSync } from 'node:zlib';

import { assertQuiet, freeAddress, hold, play, reaches } from '../support/capture.mjs';
import { assertClean, assertHas, callCounts, except } from '../support/checks.mjs';
import { info, judder, record, sql } from '../support/judder.mjs';
import { assertMixture, MIXTURE } from '../support/mixture.mjs';
import { program, tempDir, tempFile } from '../support/paths.mjs';
import { run, until } from '../support/processes.mjs';

const forksWithThreads = except(['address', 'thread'], 'their locks may stay held in a child');

function capture(steps, env = {}) {
  const file = tempFile('run.wire');
  assertQuiet(play(steps, { JUDDER_OUTPUT: file, ...env }));
  return file;
}

test('the file has every kind of event, on either clock, gzipped too', () => {
  assertMixture(capture(MIXTURE, { JUDDER_CLOCK: 'monotonic' }));
  const file = capture(MIXTURE);
  writeFileSync(file, gzipSync(readFileSync(file)));
  assertMixture(file);
});

test('it is complete however short or long the run', () => {
  assertClean(capture(''), { zones: 0 });
  assertClean(capture('ticks=1'), { zones: 1 });
  assertClean(capture('ticks=1500000 names=20000'), { zones: 1_520_000 });
});

test("times are those of the program's monotonic clock", async () => {
  const file = tempFile();
  const captive = hold({ JUDDER_OUTPUT: file });
  const outside = -(await captive.tell('now'));
  const inside = -(await captive.tell('begin=nap now')) + (await captive.tell('sleep=250 now'));
  const around = outside + (await captive.tell('end now'));
  await captive.end();
  const [{ dur_ns }] = sql(file, 'select dur_ns from zone');
  assert.ok(dur_ns > inside * 0.9999 && dur_ns < around * 1.0001, `${inside} ${dur_ns} ${around}`);
});

test('calls start and stop captures, one at a time', async () => {
  const [first, second] = [tempFile(), tempFile()];
  const captive = hold({}, 'ticks=1');
  assert.equal(await captive.tell(`file=${first}`), 1);
  assert.equal(await captive.tell(`begin=across ticks=2 ring=${second}`), 0);
  assert.equal(await captive.tell('stop ticks=4 recording'), 0);
  assertClean(first, { zones: 3, unfinished_zones: 1 });
  await captive.tell(`file=${second} ticks=8 end`);
  assert.match((await captive.end()).stderr, /^judder: no capture to .*a file already.*\n$/);
  assertClean(second, { zones: 8 });
});

test(
  'an idle thread does not keep the blocks that it filled for an earlier capture',
  except(['thread'], 'it takes too long to fill the buffers'),
  async () => {
    const file = tempFile();
    const steps = `connect=${await freeAddress()} hoard=2500000 stop file=${file} ticks=100000`;
    assertQuiet(play(steps));
    assertClean(file, { zones: 100000 });
  },
);

test('a thread that has been cancelled finishes its calls', () => {
  const file = tempFile();
  assertQuiet(play(`cancelled=file=${file} ticks=3 cancelled=stop ticks=1`));
  assertClean(file, { zones: 3 });
});

test('a capture needs none of the thread keys that the program takes first', () => {
  const file = tempFile();
  assertQuiet(play(`use-keys file=${file} nest=1`));
  assertClean(file, { zones: 12 });
});

test("a printer may stop the capture from the library's thread, and another may start", async () => {
  const file = tempFile();
  const captive = hold({}, 'warned=stop file=/dev/full');
  await until(() => /No space left/.test(captive.stderr));
  await until(() => captive.tell(`file=${file}`));
  await captive.tell('ticks=2');
  assert.equal((await captive.end()).status, 0);
  assertClean(file, { zones: 2 });
});

test('a killed program leaves what it had written, marked as incomplete', async () => {
  const file = tempFile();
  const captive = hold({ JUDDER_OUTPUT: file }, 'begin=last ticks=50');
  await reaches(file, 51);
  await captive.end('die');
  assertHas(info(file), { zones: 51, unfinished_zones: 1, complete: false });
  assert.match(judder(['report', file]).stderr, /has no end/);
});

test('processes that inherit the variable get files of their own', forksWithThreads, async () => {
  const file = tempFile('run.wire');
  const captive = hold({ JUDDER_OUTPUT: file }, 'ticks=1 fork=0');
  const child = await captive.tell('fork=20');
  const other = hold({ JUDDER_OUTPUT: file }, 'ticks=300');
  assertQuiet(await other.end());
  assertQuiet(await captive.end());
  const zones = readdirSync(dirname(file)).map((name) => [
    name,
    info(join(file, '..', name)).zones,
  ]);
  assert.deepEqual(Object.fromEntries(zones), {
    'run.wire': 1,
    [`run.wire.${child}`]: 20,
    [`run.wire.${other.pid}`]: 300,
  });
});

test('under judder record, the recorder has the events and says so', () => {
  const file = tempFile();
  const { trace, stderr } = record([program('captive'), 'ticks=3'], {
    env: { JUDDER_OUTPUT: file },
  });
  assert.match(stderr, /events go to 'judder record' already/);
  assert.deepEqual([info(trace).zones, existsSync(file)], [3, false]);
});

test('a file that cannot be written costs the program one warning', () => {
  for (const [file, reason] of [
    ['/dev/full', /No space left/],
    [join(tempDir(), 'no/such'), /No such file/],
  ]) {
    const { status, stderr } = play('ticks=1000000', { JUDDER_OUTPUT: file });
    assert.match(stderr, reason);
    assert.deepEqual([status, stderr.split('\n').length], [0, 2]);
  }
  const file = tempFile();
  const limited = ['sh', '-c', 'ulimit -f 100; exec "$0" "$@"', program('captive')];
  assertHas(play('ticks=200000', { JUDDER_OUTPUT: file }, limited), { status: 0 });
  assert.equal(info(file).complete, false);
});

test(
  "nothing is written to a file that has taken the descriptor's number",
  except(['thread'], 'closing what another thread uses is a race'),
  async () => {
    const wire = tempFile();
    const captive = hold({ JUDDER_OUTPUT: wire });
    await captive.tell('ticks=1');
    await until(() => /^ +zones +1$/m.test(judder(['info', wire]).stdout));
    await captive.tell('close-all ticks=100000');
    await until(() => captive.stderr.includes('has closed its descriptor'));
    assert.equal(await captive.tell('bait'), 0);
    assert.equal((await captive.end()).status, 0);
  },
);

test(
  "the library's thread does not keep a process alive",
  except(['thread'], 'it has one of its own'),
  () => assertClean(capture('ticks=5 leave-main'), { zones: 5 }),
);

test('damage costs only what follows it, and foreign versions are refused', () => {
  const whole = readFileSync(capture('ticks=100000'));
  const read = (bytes) => {
    const file = tempFile();
    writeFileSync(file, bytes);
    return judder(['info', file, '--json']);
  };
  const middle = whole.length >> 1;
  const flipped = Buffer.from(whole).fill(whole[middle] ^ 1, middle, middle + 1);
  for (const [bytes, message] of [
    [whole.subarray(0, middle), /has no end/],
    [flipped, /is damaged at byte \d+/],
  ]) {
    const { stdout, stderr } = read(bytes);
    const { zones, complete } = JSON.parse(stdout);
    assert.match(stderr, message);
    assert.ok(zones > 30000 && zones < 60000 && !complete, `${zones}`);
  }
  assertHas(read(whole.subarray(0, 20)), { status: 2 });
  assert.match(read(Buffer.from(whole).fill(9, 8, 9)).stderr, /version 9.*upgrade judder/);
});

test('a scribbled segment ends the stream, and the program runs on', () => {
  const file = tempFile();
  const result = run([program('unruly'), 'bad-word', '100000'], { env: { JUDDER_OUTPUT: file } });
  assertQuiet(result);
  assert.deepEqual(callCounts(file), { tick: 10 });
  assert.equal(info(file).diagnostics[0].kind, 'corrupt_segment');
});

test(
  'a set-gid program ignores the environment',
  {
    skip:
      (process.getuid() !== 0 || !!process.env.JUDDER_SANITIZE) && 'needs root, and no sanitizer',
  },
  (t) => {
    const directory = tempDir();
    const [copy, probe] = ['captive', 'id'].map((name) => join(directory, name));
    for (const [from, to] of [
      [program('captive'), copy],
      ['/usr/bin/id', probe],
    ]) {
      copyFileSync(from, to);
      chownSync(to, 0, 65534);
      chmodSync(to, 0o2755);
    }
    if (run([probe, '-g']).stdout !== '65534\n') return t.skip('this file system ignores the bit');
    const env = { JUDDER_OUTPUT: `${copy}.wire`, JUDDER_RING: `${copy}.ring`, JUDDER_STATS: '1' };
    assertQuiet(play('ticks=1', env, [copy]));
    assert.deepEqual(readdirSync(directory), ['captive', 'id']);
  },
);

test('zones lost past a limit count against one capture only', () => {
  const [first, second] = [tempFile('first.wire'), tempFile('second.wire')];
  assertQuiet(play(`file=${first} ticks=1 fill sleep=50 names=3 stop file=${second} ticks=5`));
  assertHas(info(first), { zones: 1, lost_zones: 3 });
  assertHas(info(second), { zones: 5, lost_zones: 0 });
});
