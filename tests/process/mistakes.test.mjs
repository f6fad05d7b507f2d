// Wrong instrumentation: recording goes on, and info names the source line.
import assert from 'node:assert/strict';
import test from 'node:test';

import { callCounts, lineOf } from '../support/checks.mjs';
import { info, judder, record } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';

const SOURCE = 'tests/programs/mistakes.c';
const place = (text) => `${SOURCE}:${lineOf(SOURCE, text)}`;
const zone = (name) => `zone "${name}" (${place(`"${name}"`)})`;
const afterwards = { afterwards: 1, 'afterwards/tick': 5 };

const play = (scenario, times) => record([program('mistakes'), scenario, String(times)]);

/** `expected` has a [kind, count, start of the message] for each diagnostic, in order of kind. */
function assertDiagnostics(trace, expected) {
  const found = info(trace).diagnostics.sort((a, b) => a.kind.localeCompare(b.kind));
  assert.deepEqual(
    found.map(({ kind, count, message }, i) => [
      kind,
      count,
      message.slice(0, expected[i]?.[2].length),
    ]),
    expected,
  );
}

test('a missing end', () => {
  const { trace, stderr } = play('missing', 3);
  assertDiagnostics(trace, [['missing_end', 3, `${zone('forgotten')} was not ended`]]);
  assert.deepEqual(callCounts(trace), { caller: 3, 'caller/forgotten': 3, ...afterwards });
  assert.equal(info(trace).unfinished_zones, 3);
  assert.match(stderr, /the trace has diagnostics; 'judder info .*' lists them/);
  assert.ok(judder(['info', trace]).stdout.includes(zone('forgotten')));
});

test('a leak in a loop does not use up the depth limit', () => {
  const { trace } = play('leak', 20_000);
  assertDiagnostics(trace, [['missing_end', 20_000, `${zone('forgotten')} was not ended`]]);
  assert.deepEqual(callCounts(trace), { forgotten: 20_000, ...afterwards });
});

test('a surplus end', () => {
  const { trace } = play('surplus', 3);
  const again = `had ended already at the JUDDER_END in ${place('the second end')}`;
  assertDiagnostics(trace, [['surplus_end', 3, `${zone('ended twice')} ${again}`]]);
  assert.deepEqual(callCounts(trace), {
    caller: 1,
    'caller/ended twice': 3,
    'caller/tick': 1,
    ...afterwards,
  });
});

test('ends in the wrong order', () => {
  const { trace } = play('crossed', 3);
  assertDiagnostics(trace, [
    ['missing_end', 3, `${zone('second')} was not ended`],
    ['surplus_end', 3, `${zone('second')} was ended while not open`],
  ]);
  assert.deepEqual(callCounts(trace), { first: 3, 'first/second': 3, ...afterwards });
});

test('an end on another thread', () => {
  const { trace } = play('other-thread', 3);
  assertDiagnostics(trace, [
    ['missing_end', 3, `${zone('migrant')} was not ended`],
    ['surplus_end', 3, `${zone('migrant')} was ended while not open`],
  ]);
  assert.deepEqual(callCounts(trace), { caller: 3, 'caller/migrant': 3, ...afterwards });
});

test('an argument after the end', () => {
  const { trace } = play('late-argument', 3);
  assertDiagnostics(trace, [['stray_argument', 3, `${zone('over')} was given an argument`]]);
});

test('spans that never end, or end twice', () => {
  const { trace } = play('spans', 3);
  assertDiagnostics(trace, [
    ['surplus_end', 3, 'judder_span_end was given a span that had ended already'],
    ['unfinished', 3, 'spans on the track "Leaky" were still open'],
  ]);
  assert.deepEqual(callCounts(trace, '--kind', 'async'), { 'never ended': 3, 'ended again': 3 });
});
