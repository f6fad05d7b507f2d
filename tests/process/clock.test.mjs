// Recorded times against CLOCK_MONOTONIC. The program reads that clock on both sides of each edge,
// so a busy machine widens the brackets and cannot fail the test.
import assert from 'node:assert/strict';
import test from 'node:test';

import { info, record, sql } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';

const TOLERANCE = 0.0001;
const SHORTEST_NS = 10_000_000; // below this, the step of a clock may exceed the tolerance

function assertAgreement({ trace, stdout }) {
  const brackets = stdout.trim().split('\n').flatMap(JSON.parse);
  const zones = sql(trace, 'SELECT start_ns, dur_ns FROM zone ORDER BY start_ns');
  const edges = zones.flatMap((zone) => [zone.start_ns, zone.start_ns + zone.dur_ns]);
  assert.deepEqual([edges.length, brackets.length], [8, 8]);

  for (let to = 0; to < edges.length; to++) {
    for (let from = 0; from < to; from++) {
      const least = brackets[to][0] - brackets[from][1];
      const most = brackets[to][1] - brackets[from][0];
      const recorded = edges[to] - edges[from];
      const slack = TOLERANCE * Math.max(most, SHORTEST_NS);
      assert.ok(
        least - slack <= recorded && recorded <= most + slack,
        `edges ${from} to ${to}: ${recorded} ns is not between ${least} and ${most}`,
      );
    }
  }
}

const clockOf = ({ trace }) => info(trace).thread_list[0].clock;

test('the best clock of this machine agrees within 0.01%', () => {
  // Long enough for the lower half of a 2 GHz counter to wrap.
  assertAgreement(record([program('clock'), '2200']));
});

test('JUDDER_CLOCK=monotonic for the recorder applies to the program too', () => {
  const recording = record(['env', '-u', 'JUDDER_CLOCK', program('clock'), '300'], {
    env: { JUDDER_CLOCK: 'monotonic' },
  });
  assert.equal(clockOf(recording), 'monotonic');
  assertAgreement(recording);
});

test('JUDDER_CLOCK=monotonic for the program alone', () => {
  const recording = record(['env', 'JUDDER_CLOCK=monotonic', program('clock'), '300']);
  assert.equal(clockOf(recording), 'monotonic');
  assertAgreement(recording);
});
