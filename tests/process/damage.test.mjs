// Files that are cut, damaged or not ours, as the command line treats them.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import test from 'node:test';
import { gzipSync } from 'node:zlib';

import { assertHas, except } from '../support/checks.mjs';
import { judder, record } from '../support/judder.mjs';
import { tempDir, tempFile } from '../support/paths.mjs';
import { puppet } from '../support/puppet.mjs';

const HEADER_SIZE = 16; // 8 bytes of magic, the version and a CRC-32
const TICKS = 300_000;
const { trace } = record(puppet(`begin=a frame=default ticks=${TICKS} frame=default`));
const whole = readFileSync(trace);

// Denser near both ends, where the catalog and the index are.
const offsets = Array.from({ length: 25 }, (_, step) => {
  const share = (1 - Math.cos((Math.PI * step) / 24)) / 2;
  return HEADER_SIZE + Math.round(share * (whole.length - 1 - HEADER_SIZE));
});

function saved(bytes) {
  const path = tempFile();
  writeFileSync(path, bytes);
  return path;
}

/** Asserts that info and report both read `bytes`, agree, and warn. Gives what info says. */
function readWithWarning(bytes, warning) {
  const path = saved(bytes);
  const [facts, { rows }] = ['info', 'report'].map((command) => {
    const { status, stdout, stderr } = judder([command, path, '--json']);
    assert.equal(status, 0, stderr);
    assert.match(stderr, warning);
    return JSON.parse(stdout);
  });
  const reported = rows.reduce((sum, row) => sum + row.count, 0);
  assertHas(facts, { complete: false, zones: reported });
  return facts;
}

function assertRefused(path, message) {
  for (const command of ['info', 'report', 'frames']) {
    const { status, stdout, stderr } = judder([command, path]);
    assert.deepEqual({ status, stdout }, { status: 2, stdout: '' });
    assert.match(stderr, message);
  }
}

const oneThread = except(['thread'], 'it is slow there, on one thread');

test('a cut file gives what came before the cut', oneThread, () => {
  const zones = offsets.map((size) => {
    const warning = new RegExp(`stops short at byte ${size}:`);
    return readWithWarning(whole.subarray(0, size), warning).zones;
  });
  assert.deepEqual(
    zones,
    [...zones].sort((a, b) => a - b),
  );
  assert.deepEqual([zones[0], zones.at(-1)], [0, TICKS + 1]);
  assert.ok(zones[12] > TICKS / 4, `${zones[12]} zones in half of the file`);
});

test('a flipped bit costs only a little, and what it costs is counted', oneThread, () => {
  for (const offset of [0, 8, 12, ...offsets]) {
    const flipped = Buffer.from(whole);
    flipped[offset] ^= 1 << (offset % 8);
    const facts = readWithWarning(flipped, /is damaged at byte \d+; showing the rest|stops short/);
    assert.equal(facts.zones + facts.lost_zones, TICKS + 1, `at byte ${offset}`);
    assert.ok(facts.zones > TICKS * 0.75, `${facts.zones} zones are left at byte ${offset}`);
  }
});

test('a file of a newer format is refused', () => {
  const newer = Buffer.from(whole);
  newer.writeUInt32LE(99, 8);
  // A gzip stream ends with the CRC-32 and the size of its content.
  gzipSync(newer.subarray(0, 12)).subarray(-8, -4).copy(newer, 12);
  assertRefused(saved(newer), /has format version 99, newer than this judder.*upgrade judder/);
});

test('what is no trace at all is refused', () => {
  assertRefused(saved(''), /is empty/);
  assertRefused(saved(whole.subarray(0, HEADER_SIZE - 1)), /ends inside its header/);
  assertRefused(saved('These are not the frames you are looking for.'), /is not a Judder trace/);
  assertRefused(tempDir(), /is a directory/);
  assertRefused(tempFile(), /cannot open .*: No such file or directory/);
  assertRefused('', /the name of the trace is empty/);
});
