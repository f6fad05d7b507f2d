// What was stored with a release, or written against it, works with this one.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { answer, storedAnswers } from '../support/answers.mjs';
import { listen } from '../support/capture.mjs';
import { callCounts } from '../support/checks.mjs';
import { info, record, sql } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { releaseData } from '../support/pinned.mjs';
import { run } from '../support/processes.mjs';

const releases = readdirSync(releaseData).filter((name) => /^(\d+\.\d+|format-\d+)$/.test(name));
assert.ok(releases.includes('1.0'));

for (const release of releases) {
  const directory = join(releaseData, release);
  for (const name of readdirSync(directory).filter((file) => file.endsWith('.answers'))) {
    const sample = join(directory, name.replace(/\.answers$/, ''));
    test(`${release}: ${name} hold`, () => {
      const answers = storedAnswers(sample);
      assert.ok(answers.length > 1);
      for (const [query, csv] of answers) assert.equal(answer(sample, query), csv, query);
    });
  }
}

describe('release 1.0', () => {
  const stored = (name) => join(releaseData, '1.0', name);

  // What does not depend on timing.
  const contentOf = (trace) => ({
    calls: ['thread', 'async', 'gpu', 'script'].map((kind) => callCounts(trace, '--kind', kind)),
    rows: [
      'SELECT key, value FROM argument',
      'SELECT frame_set, number FROM frame',
      "SELECT name, value FROM counter WHERE name NOT LIKE 'GPU %'",
      "SELECT name FROM flow WHERE name != 'queue'",
      'SELECT fence, value, signal_value FROM fence_wait',
      "SELECT lock, outcome FROM lock_wait WHERE lock != 'queue'",
      "SELECT level, text FROM message WHERE level != 'info'",
    ].map((query) => sql(trace, `${query} ORDER BY 1`).map(Object.values).sort()),
  });

  test('its program records what it did then', () => {
    const executable = program('release_1_0');
    const then = contentOf(stored('recorded.judder'));
    const { trace, stdout } = record([executable]);
    assert.deepEqual(contentOf(trace), then);
    assert.match(stdout, /^Judder 1\.\d+\.\d+\nsave: .* \(call 1\)\nsave in default: 1\n/);

    const [wire, ring, snapshot] = ['wire', 'ring', 'snapshot'].map((name) => tempFile(name));
    assert.equal(run([executable, 'file', wire]).status, 0);
    assert.equal(run([executable, 'ring', ring, snapshot]).status, 0);
    for (const made of [wire, ring, snapshot]) assert.deepEqual(contentOf(made), then);
  });

  test('its stream is taken by a listening recorder', async () => {
    const recorder = await listen();
    const [host, port] = recorder.address.split(':');
    connect(Number(port), host)
      .resume()
      .end(readFileSync(stored('stream.wire')));
    assert.equal((await recorder.ended).status, 0);
    assert.ok(info(recorder.trace).complete);
    assert.deepEqual(callCounts(recorder.trace), callCounts(stored('stream.wire')));
  });
});
