// A great deal of one thing is recorded whole up to a stated limit, and counted past it.
import assert from 'node:assert/strict';
import test from 'node:test';

import {
  assertClean,
  assertHas,
  callCounts,
  diagnosticCounts,
  except,
} from '../support/checks.mjs';
import { info, record, report, sql } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';

const play = (scenario, number) => record([program('scale'), scenario, String(number)]).trace;

const oneThread = except(['thread'], 'it takes a minute there, on one thread');

test('a million call sites', oneThread, () => {
  const trace = play('sites', 1_000_000);
  assertClean(trace);
  assert.deepEqual(sql(trace, 'SELECT count(*) AS zones, sum(line) AS lines FROM zone'), [
    { zones: 1_000_000, lines: (1_000_000 * 1_000_001) / 2 },
  ]);
});

test('names past the room for them are lost, and known ones go on', oneThread, () => {
  const trace = play('long-names', 17_000);
  const facts = info(trace);
  assert.deepEqual(diagnosticCounts(facts), { dictionary_full: 1, lost_zones: facts.lost_zones });
  assert.equal(facts.zones + facts.lost_zones, 17_002);
  assert.deepEqual(sql(trace, "SELECT count(*) AS n FROM zone WHERE name = 'tick'"), [{ n: 2 }]);
});

test('text past 4096 bytes is cut between characters', () => {
  const trace = play('long-text', 5000);
  const kept = `x${'é'.repeat(2047)}`;
  assert.deepEqual(diagnosticCounts(info(trace)), { text_cut: 1 });
  assert.deepEqual(callCounts(trace), { [kept]: 1 });
  assert.deepEqual(sql(trace, 'SELECT text FROM message'), [{ text: kept }]);
});

test('10,000 short-lived threads', () => {
  const trace = play('short-threads', 10_000);
  assertClean(trace, { threads: 10_000, zones: 30_000 });
  assert.deepEqual(new Set(info(trace).thread_list.map((thread) => thread.zones)), new Set([3]));
});

test(
  'threads past 16,384 at once are lost',
  except(['address', 'thread'], 'the sanitizer would wait for the threads to end properly'),
  () => {
    const facts = info(play('crowd', 16_400));
    assertHas(facts, { threads: 16_384, zones: 16_384, lost_zones: 16 });
    assert.deepEqual(diagnosticCounts(facts), { too_many_threads: 1, lost_zones: 16 });
  },
);

test('eight threads that outrun the recorder wait for it', () => {
  const trace = play('busy-threads', 500_000);
  assertClean(trace, { threads: 8, zones: 4_000_000 });
});

test('nesting 1,000 deep', () => {
  const trace = play('nesting', 1000);
  assertClean(trace);
  const levels = 'SELECT count(DISTINCT depth) AS n, max(depth) AS deepest FROM zone';
  assert.deepEqual(sql(trace, levels), [{ n: 1000, deepest: 999 }]);
  // A recursive zone counts every call, and the time of the outermost once.
  const row = report(trace).find(({ name }) => name === 'level');
  assertHas(row, { count: 1000, total_ns: row.max_ns, self_ns: row.max_ns });
});

test('nesting past the limit keeps its outer levels, and loses no zone', () => {
  const trace = play('nesting', 5000);
  const facts = info(trace);
  const evicted = 4000 - 2048;
  assertHas(facts, { zones: 5001, lost_zones: 0, unfinished_zones: evicted });
  assert.deepEqual(diagnosticCounts(facts), { too_deep: evicted });
  assert.deepEqual(sql(trace, "SELECT depth FROM zone WHERE name = 'tick'"), [{ depth: 0 }]);
});
