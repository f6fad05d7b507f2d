// What the client does when nothing records.
import assert from 'node:assert/strict';
import { constants } from 'node:os';
import test from 'node:test';

import { except } from '../support/checks.mjs';
import { record } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const quietSuccess = { status: 0, signal: null, stdout: '', stderr: '' };

test(
  'it opens nothing and starts no thread',
  except(['address', 'thread'], 'the sanitizer itself does both'),
  () => {
    assert.deepEqual(run([program('sandboxed')]), quietSuccess);
    // Reaching a recorder takes a socket, which shows that the filter bites.
    record([program('sandboxed')], { status: 128 + constants.signals.SIGSYS });
  },
);

test('arguments are evaluated once, and those of macros only while something records', () => {
  assert.equal(run([program('evaluation')]).stdout, 'abcdefghijk clock=1');
  assert.equal(record([program('evaluation')]).stdout, 'ABCDEabcdefghijk clock=1');
});

test('the address of a recorder that has gone, or nonsense in its place, is ignored', () => {
  const stale = record(['printenv', 'JUDDER_RECORDER']).stdout.trim();
  assert.match(stale, /^judder-/);
  for (const address of [stale, '', 'no colon', 'name:', `${'x'.repeat(500)}:1:1`]) {
    assert.deepEqual(run([program('api')], { env: { JUDDER_RECORDER: address } }), quietSuccess);
  }
});
