// The example game, which `make demo` records.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';

import { assertClean, assertHas, callCounts } from '../support/checks.mjs';
import { info, judderJson, record, report } from '../support/judder.mjs';
import { build } from '../support/paths.mjs';

test('the game shows every kind of event, with no loss and no diagnostic', () => {
  const { trace, stderr } = record([join(build, 'examples/game'), '--no-pacing']);
  assert.equal(stderr, '');
  assertClean(trace, { frames: 300, processes: 1 });
  const facts = info(trace);
  for (const kind of ['zones', 'spans', 'flows', 'counters', 'messages', 'bookmarks']) {
    assert.ok(facts[kind] > 0, kind);
  }
  assert.equal(facts.thread_list.filter((thread) => thread.group_name === 'Workers').length, 3);

  assert.equal(callCounts(trace)['update/village/market day'], 1);
  assert.equal(report(trace, '--kind', 'script', '--by', 'tree')[0].name, 'update_village');
  const [trails] = judderJson(['locks', trace]).locks;
  const searches = report(trace).find(({ name }) => name === 'find path').count;
  assertHas(trails, { name: 'trails', holds: searches });
});
