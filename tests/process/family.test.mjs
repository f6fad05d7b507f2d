// Every process that a recorded program starts lands in the same file.
import assert from 'node:assert/strict';
import test from 'node:test';

import { assertClean, assertHas, callCounts, diagnosticCounts } from '../support/checks.mjs';
import { info, record } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';
import { shellQuote } from '../support/processes.mjs';
import { puppet } from '../support/puppet.mjs';

const family = (scenario, number) => record([program('family'), scenario, String(number)]);
const inShell = (steps) => puppet(steps).map(shellQuote).join(' ');

test('the child of a fork is a process of its own', () => {
  const { trace } = family('fork', 50_000);
  assertClean(trace, { processes: 2, threads: 2, spans: 1 });
  assert.deepEqual(callCounts(trace, '--thread', 'parent'), {
    tick: 1,
    'across the fork': 1,
    'in parent': 1,
    'in parent/tick': 50_000,
  });
  assert.deepEqual(callCounts(trace, '--thread', 'child'), {
    'in child': 1,
    'in child/tick': 100_000,
  });
  assert.equal(new Set(info(trace).thread_list.map((thread) => thread.pid)).size, 2);
});

test('forks beside a busy thread lose and repeat nothing', () => {
  const { trace, stdout } = family('busy-fork', 50);
  assertClean(trace, { processes: 51 });
  assert.deepEqual(callCounts(trace), { tick: Number(stdout), 'in child': 50 });
});

test('each exec starts a process, and leaves the zones open before it unfinished', () => {
  const { trace } = family('exec', 3);
  const facts = info(trace);
  assertHas(facts, { processes: 4, unfinished_zones: 3, lost_zones: 0, complete: true });
  assert.deepEqual(diagnosticCounts(facts), { unfinished: 3 });
  assert.deepEqual(callCounts(trace), { tick: 40, replaced: 3 });
});

test('an exec that fails changes nothing', () => {
  const { trace } = family('failed-exec', 10);
  assertClean(trace, { processes: 1 });
  assert.deepEqual(callCounts(trace), { survives: 1, 'survives/tick': 10 });
});

test('a daemon is recorded after the program that started it has gone', () => {
  assertClean(family('daemon', 1000).trace, { zones: 1000, processes: 1 });
});

test('env passes the recording on', () => {
  assertClean(record(['env', 'A=1', ...puppet('ticks=7')]).trace, { zones: 7, processes: 1 });
});

test('the programs of a script are recorded in sequence, piped and in the background', () => {
  const [first, left, right, behind] = [1, 10, 100, 1000].map((n) => inShell(`ticks=${n}`));
  const { trace } = record(['sh', '-c', `${first}; ${left} | ${right}; ${behind} & wait`]);
  assertClean(trace, { zones: 1111, processes: 4 });
});

test('a wrapper may clear the environment', () => {
  assertClean(record(['env', '-i', ...puppet('ticks=7')]).trace, { zones: 7, processes: 1 });
});

test('a wrapper that removes the recorder from the environment is pointed out', () => {
  const { trace, stderr } = record(['env', '-u', 'JUDDER_RECORDER', ...puppet('ticks=7')]);
  assert.match(stderr, /^judder: env made no zones\. .* pass on JUDDER_RECORDER/);
  assertClean(trace, { zones: 0, processes: 0 });
});
