// Zones in awkward places: constructors, destructors, signal handlers, plugins, unruly programs.
import assert from 'node:assert/strict';
import test from 'node:test';

import {
  assertClean,
  assertHas,
  callCounts,
  diagnosticCounts,
  except,
} from '../support/checks.mjs';
import { info, judder, record, report } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';
import { puppet } from '../support/puppet.mjs';

test('constructors, destructors and exceptions', () => {
  const { trace } = record([program('lifetimes')]);
  assertClean(trace, { threads: 2 });
  const ofThread = { thread: 1, 'thread_local destructor': 1, 'key destructor': 2 };
  assert.deepEqual(callCounts(trace, '--thread', 'Mortal'), ofThread);
  assert.deepEqual(callCounts(trace), {
    'first constructor': 1,
    'static constructor': 1,
    ...ofThread,
    unwound: 1,
    'unwound/unwound': 1,
    caught: 1,
    'static destructor': 1,
    'last destructor': 1,
  });
});

for (const clock of ['', 'monotonic']) {
  test(`a storm of signal handlers loses nothing, JUDDER_CLOCK=${clock}`, () => {
    const { trace, stdout } = record([program('signals')], { env: { JUDDER_CLOCK: clock } });
    const { ticks, handlers } = JSON.parse(stdout);
    assertClean(trace, { threads: 1 });
    assert.deepEqual(Object.fromEntries(report(trace).map((row) => [row.name, row.count])), {
      tick: ticks,
      handler: handlers,
      'in handler': handlers,
    });
  });
}

const loadPlugin = (host, plugin) =>
  record([program(`plugins/host_${host}`), program(`plugins/libplugin_${plugin}.so`)]).trace;

for (const plugin of ['static', 'shared']) {
  for (const host of ['static', 'shared']) {
    test(`a ${plugin} plugin, loaded three times, shares the runtime of a ${host} host`, () => {
      const trace = loadPlugin(host, plugin);
      assertClean(trace, { processes: 1, threads: 1 });
      assert.deepEqual(callCounts(trace), {
        host: 1,
        'host/load': 3,
        'host/plugin': 3,
        'host/plugin/callback': 3,
        'host/unload': 3,
      });
    });
  }

  test(`a ${plugin} plugin, loaded three times, is recorded in a host without Judder`, () => {
    const trace = loadPlugin('disabled', plugin);
    assertClean(trace);
    assert.deepEqual(callCounts(trace), { load: 3, plugin: 3, unload: 3 });
  });
}

const unruly = (scenario, number) => record([program('unruly'), scenario, String(number)]);

test('a program that closes every descriptor and clears its environment', () => {
  assertClean(unruly('descriptors', 100_000).trace, { zones: 300_000, processes: 2 });
});

test('a child that cannot reach the recorder runs, and the trace says that it is missing', () => {
  const facts = info(unruly('starved-fork', 10).trace);
  assertHas(facts, { zones: 10, processes: 1 });
  assert.deepEqual(diagnosticCounts(facts), { process_not_recorded: 1 });
});

test('a stray write ends the recording of that process, which runs on', () => {
  const facts = info(unruly('bad-word', 2_000_000).trace);
  assertHas(facts, { complete: true, zones: 10 });
  assert.deepEqual(diagnosticCounts(facts), { corrupt_segment: 1 });
});

test('a segment that is scribbled all over still gives a sound file', () => {
  for (let seed = 0; seed < 24; seed++) {
    const { trace } = unruly('scribble', seed);
    assert.equal(info(trace).complete, true, `seed ${seed}`);
    assert.equal(judder(['report', trace, '--by', 'tree']).status, 0, `seed ${seed}`);
  }
});

test(
  'a program with no address space to spare runs, and the trace says why it is missing',
  except(['address', 'thread'], 'the sanitizer needs terabytes of it'),
  () => {
    const { trace, stdout } = record(['prlimit', `--as=${2 ** 25}`, ...puppet('ticks=1 say=done')]);
    assert.equal(stdout, 'done\n');
    const facts = info(trace);
    assert.deepEqual(diagnosticCounts(facts), { process_not_recorded: 1 });
    assert.match(facts.diagnostics[0].message, /could not reserve \d+ MB of address space/);
  },
);
