// No writer destroys a file of another kind, one that is being written, or a trace for nothing.
import assert from 'node:assert/strict';
import { chmodSync, closeSync, copyFileSync, lstatSync, openSync, readdirSync } from 'node:fs';
import { readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';

import { assertQuiet, hold, play, reaches } from '../support/capture.mjs';
import { assertClean, assertHas } from '../support/checks.mjs';
import { info, judder, record, recordCommand } from '../support/judder.mjs';
import { judderPath, program, tempFile } from '../support/paths.mjs';
import { run, start } from '../support/processes.mjs';
import { puppet, reach } from '../support/puppet.mjs';

const SOURCE = 'int main(void) { return 0; }\n';
const { trace: sample } = record(puppet('ticks=7'));

function fileWith(name, content) {
  const file = tempFile(name);
  writeFileSync(file, content);
  return file;
}

function captured(variable, name) {
  const file = tempFile(name);
  assertQuiet(play('ticks=7', { [variable]: file, JUDDER_RING_SIZE: '256kB' }));
  return file;
}

const ring = captured('JUDDER_RING', 'sample.ring');
const kinds = {
  source: Buffer.from(SOURCE),
  trace: readFileSync(sample),
  wire: readFileSync(captured('JUDDER_OUTPUT', 'sample.wire')),
  ring: readFileSync(ring),
};

// Each writes three zones or the sample's seven. A program runs on, whatever becomes of its capture.
const writers = {
  record: ['trace', 2, (file) => run(recordCommand(file, puppet('ticks=3')))],
  convert: ['trace', 2, (file) => judder(['convert', ring, file, '--format=judder'])],
  snapshot: ['trace', 2, (file) => judder(['snapshot', ring, '-o', file])],
  JUDDER_OUTPUT: ['wire', 0, (file) => play('ticks=3', { JUDDER_OUTPUT: file })],
  judder_capture_to_file: ['wire', 0, (file) => play(`file=${file} ticks=3`)],
  JUDDER_RING: ['ring', 0, (file) => play('ticks=3', { JUDDER_RING: file })],
  judder_snapshot: ['ring', 0, (file) => play(`ring=${tempFile()} ticks=3 snapshot=${file}`)],
};

describe('a file of another kind', () => {
  for (const [name, [own, status, write]] of Object.entries(writers)) {
    test(`is safe from ${name}, which replaces only its own kind`, () => {
      for (const [kind, content] of Object.entries(kinds)) {
        const file = fileWith('game.c', content);
        const result = write(file);
        if (kind === own) {
          assertQuiet(result);
          assertClean(file, { zones: ['convert', 'snapshot'].includes(name) ? 7 : 3 });
          continue;
        }
        assert.equal(result.status, status, kind);
        assert.match(result.stderr, /game\.c is not a .*left as it is/);
        assert.deepEqual(readFileSync(file), content);
        assert.deepEqual(readdirSync(dirname(file)), ['game.c']);
      }
    });
  }

  test('is replaced with --force', () => {
    for (const argv of [
      (file) => ['record', '--force', '-o', file, '--', ...puppet('ticks=7')],
      (file) => ['convert', sample, file, '--format=judder', '--force'],
      (file) => ['snapshot', ring, '-o', file, '--force'],
    ]) {
      const file = fileWith('game.c', SOURCE);
      assertQuiet(judder(argv(file)));
      assertClean(file, { zones: 7 });
    }
  });

  test('is safe from an export, even under the same extension', () => {
    for (const [name, content] of Object.entries({
      'package.json': '{"name": "game"}\n',
      'chrome.json': '{"traceEvents":[\n{"name":"a","ph":"X","ts":0,"dur":1}]}\n',
      'scores.csv': 'player,score\n',
      'model.pb': '\n\x03abc',
      'notes.folded': 'some notes\n',
      'packed.json.gz': 'no gzip',
    })) {
      const file = fileWith(name, content);
      assertHas(judder(['convert', sample, file]), { status: 2 });
      assert.equal(readFileSync(file, 'utf8'), content);
      assertQuiet(judder(['convert', sample, file, '--force']));
      assertQuiet(judder(['convert', sample, file]));
    }
  });

  test('is not where a ring puts the one before it', () => {
    const file = fileWith('game.ring', kinds.ring);
    writeFileSync(`${file}.previous`, SOURCE);
    assert.match(play('ticks=1', { JUDDER_RING: file }).stderr, /previous is not a ring/);
    assert.equal(readFileSync(`${file}.previous`, 'utf8'), SOURCE);
    assert.deepEqual(readFileSync(file), kinds.ring);
  });
});

test('/dev/stdout is written where the shell has opened it', () => {
  const log = tempFile('log');
  const script = '{ echo head; "$0" convert "$1" /dev/stdout --format folded; echo tail; } >"$2"';
  assertQuiet(run(['sh', '-c', script, judderPath, sample, log]));
  assert.match(readFileSync(log, 'utf8'), /^head\n.*tick \d+\ntail\n$/);
});

test('a pattern that matches two traces does not copy one over the other', () => {
  const first = record(puppet('ticks=1'), { trace: tempFile('k1.judder') }).trace;
  const second = join(dirname(first), 'k2.judder');
  copyFileSync(sample, second);
  const refusal = judder(['convert', first, second]);
  assert.match(refusal.stderr, /k2\.judder holds a trace.*--force/);
  assert.deepEqual([refusal.status, info(second).zones], [2, 7]);
  assertQuiet(judder(['convert', first, second, '--force']));
  assertClean(second, { zones: 1 });
});

describe('a file that is being written', () => {
  async function startRecording(file) {
    const recorder = start(recordCommand(file, puppet('ticks=5 wait=half ticks=5')));
    const { resume } = await reach(recorder, 'half');
    return () => (resume(), recorder.ended);
  }

  async function startCapture(variable, file) {
    const captive = hold({ [variable]: file }, 'ticks=5');
    await captive.tell('now');
    return () => captive.tell('ticks=5').then(() => captive.end());
  }

  const owners = {
    record: startRecording,
    JUDDER_OUTPUT: (file) => startCapture('JUDDER_OUTPUT', file),
    JUDDER_RING: (file) => startCapture('JUDDER_RING', file),
  };
  for (const [owner, begin] of Object.entries(owners)) {
    test(`by ${owner} is safe from every writer, forced or not`, async () => {
      const file = tempFile('live.judder');
      const finish = await begin(file);
      await reaches(file, 5);
      for (const [, status, write] of Object.values(writers)) assertHas(write(file), { status });
      for (const argv of [
        ['record', '--force', '-o', file, '--', 'true'],
        ['convert', sample, file, '--force'],
      ]) {
        const { status, stderr } = judder(argv);
        assert.match(stderr, /is writing .*live\.judder/);
        assert.equal(status, 2);
      }
      assertQuiet(await finish());
      assertClean(file, { zones: 10 });
    });
  }

  test('is safe before its first event, too', async () => {
    const file = fileWith('live.judder', kinds.trace);
    const recorder = start(recordCommand(file, puppet('wait=start ticks=5')));
    const { resume } = await reach(recorder, 'start');
    assertHas(judder(['convert', ring, file, '--force']), { status: 2 });
    assertClean(file, { zones: 7 });
    resume();
    assertQuiet(await recorder.ended);
    assertClean(file, { zones: 5 });
  });
});

describe('an earlier recording', () => {
  for (const [name, argv] of Object.entries({
    'no client': ['true'],
    'no events': [program('puppet')],
    'a failure': ['false'],
  })) {
    test(`outlasts a run with ${name}`, () => {
      const file = fileWith('run.judder', kinds.trace);
      const { status, stderr } = run(recordCommand(file, argv));
      assert.match(stderr, /run\.judder is left as it was/);
      assert.notEqual(status, 0);
      assert.deepEqual(readFileSync(file), kinds.trace);
      assert.deepEqual(readdirSync(dirname(file)), ['run.judder']);
    });
  }

  test('outlasts a sampled wrapper that fails', () => {
    const file = fileWith('run.judder', kinds.trace);
    const argv = ['record', '--sample=10000', '-o', file, '--', 'env', '/no/such/program'];
    assertHas(judder(argv), { status: 127 });
    assert.deepEqual(readFileSync(file), kinds.trace);
  });

  test('outlasts the conversion or the snapshot of a capture with no events', () => {
    const [wire, empty] = [tempFile('empty.wire'), tempFile('empty.ring')];
    assertQuiet(run([program('puppet')], { env: { JUDDER_OUTPUT: wire } }));
    assertQuiet(run([program('puppet')], { env: { JUDDER_RING: empty } }));
    const file = fileWith('run.judder', kinds.trace);
    assertHas(judder(['convert', wire, file]), { status: 2 });
    assertHas(judder(['snapshot', empty, '-o', file]), { status: 2 });
    assert.deepEqual(readFileSync(file), kinds.trace);
  });

  test('in a ring is set aside where the link to it leads', () => {
    const [file, link] = [fileWith('run.ring', kinds.ring), tempFile('link')];
    symlinkSync(file, link);
    assertQuiet(play('ticks=3', { JUDDER_RING: link }));
    assert.deepEqual([info(file).zones, info(`${file}.previous`).zones], [3, 7]);
    assert.deepEqual(readdirSync(dirname(link)), ['link']);
  });

  test('in a plain file outlasts a run with no events', () => {
    const file = fileWith('run.wire', kinds.wire);
    assert.match(run([program('puppet')], { env: { JUDDER_OUTPUT: file } }).stderr, /as it was/);
    assert.deepEqual(readFileSync(file), kinds.wire);
  });

  test('in a ring outlasts any number of runs with no events', () => {
    const file = fileWith('run.ring', kinds.ring);
    for (let i = 0; i < 3; i++)
      assertQuiet(run([program('puppet')], { env: { JUDDER_RING: file } }));
    assert.deepEqual(readFileSync(`${file}.previous`), kinds.ring);
  });

  for (const name of ['record', 'convert', 'JUDDER_OUTPUT', 'judder_snapshot']) {
    test(`stays whole for its reader, and passes on its mode and its link: ${name}`, () => {
      const [kind, , write] = writers[name];
      const [file, link] = [fileWith('run', kinds[kind]), tempFile('link')];
      chmodSync(file, 0o640);
      symlinkSync(file, link);
      const reader = openSync(file);
      assertQuiet(write(link));
      assert.deepEqual(readFileSync(reader), kinds[kind]);
      closeSync(reader);
      assert.notDeepEqual(readFileSync(file), kinds[kind]);
      assert.deepEqual(
        [lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777],
        [true, 0o640],
      );
      assert.deepEqual(readdirSync(dirname(file)), ['run']);
    });
  }
});
