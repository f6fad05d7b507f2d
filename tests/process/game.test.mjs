// The example game, recorded as `make demo` does it.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';

import { info, record } from '../support/judder.mjs';
import { build } from '../support/paths.mjs';

test('the game records without a word on stderr, a loss or a diagnostic', () => {
  const { trace, stderr } = record([join(build, 'examples/game')]);
  const facts = info(trace);
  assert.equal(stderr, '');
  assert.deepEqual([facts.complete, facts.lost_zones, facts.diagnostics], [true, 0, []]);
  assert.ok(facts.frames >= 200, `${facts.frames} frames`);
});
