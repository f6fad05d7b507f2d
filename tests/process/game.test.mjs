// The example game, which `make demo` records.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';

import { assertClean } from '../support/checks.mjs';
import { info, record } from '../support/judder.mjs';
import { build } from '../support/paths.mjs';

test('the game shows every kind of event, with no loss and no diagnostic', () => {
  const { trace, stderr } = record([join(build, 'examples/game'), '--no-pacing']);
  assert.equal(stderr, '');
  assertClean(trace, { frames: 300, processes: 1 });
  const facts = info(trace);
  for (const kind of ['zones', 'spans', 'flows', 'counters', 'messages', 'bookmarks']) {
    assert.ok(facts[kind] > 0, kind);
  }
  assert.equal(facts.thread_list.filter((thread) => thread.group === 'Workers').length, 3);
});
