// Systems: switching them, their events in the trace, and reports by them.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { assertClean, callCounts, diagnosticCounts } from '../support/checks.mjs';
import { info, judder, record, report, sql } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const scenario = (...args) => [program('systems'), ...args];
const ALL = { update: 1, 'update/draw': 1, 'update/draw/mix': 1, 'update/think': 1 };

function events(trace, system) {
  const query = `select event from system_event where system = '${system}' order by time_ns`;
  return sql(trace, query).map(({ event }) => event);
}

describe('switching', () => {
  const ways = {
    JUDDER_SYSTEMS: (list) => record(scenario('each'), { env: { JUDDER_SYSTEMS: list } }),
    '--systems': (list) => {
      const trace = tempFile();
      const result = judder([
        'record',
        '--no-usage',
        '-o',
        trace,
        '--systems',
        list,
        '--',
        ...scenario('each'),
      ]);
      assert.equal(result.status, 0, result.stderr);
      return { trace, ...result };
    },
  };

  for (const [way, recordWith] of Object.entries(ways)) {
    test(`${way} takes away a system's zones, counters, values and spans`, () => {
      const { trace, stdout, stderr } = recordWith('-audio,-ai');
      assert.deepEqual({ stdout, stderr }, { stdout: '', stderr: '' });
      assertClean(trace, { frames: 1, counters: 0, value_registers: 0, spans: 0 });
      assert.deepEqual(callCounts(trace), { update: 1, 'update/draw': 1 });
    });

    test(`${way} leaves only those that it lists, and the frames`, () => {
      const { trace, stdout } = recordWith('audio, ai');
      assert.equal(stdout, 'counter evaluated\nvalue evaluated\n');
      assertClean(trace, { frames: 1, counters: 1, value_registers: 1, spans: 1 });
      assert.deepEqual(callCounts(trace), { mix: 1, think: 1 });
    });

    test(`${way} warns once of a name that matches nothing`, () => {
      const { trace, stderr } = recordWith('-audoi');
      assert.equal(stderr.match(/audoi/g).length, 1);
      assert.match(stderr, /'audoi'; is it misspelt\?/);
      assert.deepEqual(diagnosticCounts(info(trace)), { unknown_system: 1 });
      assert.deepEqual(callCounts(trace), ALL);
    });
  }

  test('with no recorder the program warns, and only of a name that matches nothing', () => {
    const { stderr } = run(scenario('each'), { env: { JUDDER_SYSTEMS: '-audoi,-ai' } });
    assert.match(stderr, /^judder: the system 'audoi' .* misspelt\?\n$/);
    assert.equal(run(scenario('only_spans'), { env: { JUDDER_SYSTEMS: '-audio' } }).stderr, '');
  });

  test('statistics inside the program obey it', () => {
    const env = { JUDDER_SYSTEMS: '-render', JUDDER_STATS: '--by path --sort none --json' };
    const { rows } = JSON.parse(run(scenario('each'), { env }).stderr);
    assert.deepEqual(
      rows.map(({ path }) => path.join('/')),
      ['update', 'update/mix', 'update/think'],
    );
  });

  test('by the API, with each switch in the trace', () => {
    const { trace } = record(scenario('by_api'));
    assertClean(trace);
    assert.deepEqual(callCounts(trace), {
      ...{ update: 3, 'update/draw': 3, 'update/draw/mix': 2, 'update/think': 3 },
      ...{ draw: 1, think: 1 },
    });
    assert.deepEqual(events(trace, 'audio'), ['off', 'registered', 'on', 'off', 'on']);
    assert.equal(run(scenario('by_api')).status, 0);
  });

  test('inside open zones unbalances nothing', () => {
    const { trace } = record(scenario('inside_zones'));
    assertClean(trace);
    assert.deepEqual(callCounts(trace), {
      'on at its begin': 1,
      'on at its begin/tick': 1,
      tick: 6,
    });
  });

  test('beside busy threads unbalances nothing', () => {
    const { trace } = record([program('contention'), 'switches', '40']);
    assertClean(trace);
    const possible = ['outer', 'inner', 'outer/inner'];
    assert.deepEqual(
      Object.keys(callCounts(trace)).filter((path) => !possible.includes(path)),
      [],
    );
  });
});

describe('many systems', () => {
  const systemsWithSpans = (trace) =>
    report(trace, '--kind', 'async', '--by', 'system')
      .map(({ name }) => Number(name.split(' ')[1]))
      .sort((a, b) => a - b);
  const numbers = (count) => [...Array(count).keys()];

  test('1,000 each have a switch', () => {
    const { trace, stdout } = record(scenario('many', '1000'));
    assertClean(trace);
    assert.equal(stdout, '0\n');
    assert.deepEqual(
      systemsWithSpans(trace),
      numbers(1000).filter((number) => number % 2 === 0),
    );
    assert.deepEqual(callCounts(trace), { update: 1, 'update/draw': 1, 'update/think': 1 });
  });

  test('those past 4,096 stay on, and the trace says so', () => {
    const { trace, stdout } = record(scenario('many', '4100'));
    assert.deepEqual(diagnosticCounts(info(trace)), { too_many_systems: 1 });
    assert.equal(stdout, '1\n');
    assert.deepEqual(
      systemsWithSpans(trace),
      numbers(4100).filter((number) => number % 2 === 0 || number >= 4096),
    );
    assert.deepEqual(callCounts(trace), ALL);
  });
});

for (const linkage of ['static', 'shared']) {
  describe(`the system of a ${linkage} plugin`, () => {
    const argv = [`host_${linkage}`, `libsystem_plugin_${linkage}.so`].map((name) =>
      program(`plugins/${name}`),
    );

    test('comes and goes with it', () => {
      const { trace } = record(argv);
      assertClean(trace);
      assert.deepEqual(events(trace, 'mod'), Array(3).fill(['registered', 'unregistered']).flat());
      assert.deepEqual(events(trace, 'default'), ['registered']);
    });

    test('stays off from one load to the next', () => {
      const { trace } = record(argv, { env: { JUDDER_SYSTEMS: '-mod' } });
      assertClean(trace);
      assert.deepEqual(callCounts(trace), { host: 1, 'host/callback': 3 });
    });
  });
}

describe('a report', () => {
  const { trace } = record(scenario('each'));
  const zones = Object.fromEntries(report(trace).map((row) => [row.name, row]));

  test('groups by system', () => {
    const times = ({ total_ns, self_ns }) => [total_ns, self_ns];
    const rows = report(trace, '--by', 'system');
    assert.deepEqual(Object.fromEntries(rows.map((row) => [row.name, times(row)])), {
      default: times(zones.update),
      render: times(zones.draw),
      audio: times(zones.mix),
      ai: times(zones.think),
    });
  });

  test('filters by system, and keeps the paths', () => {
    assert.deepEqual(callCounts(trace, '--system', 'audio', '--system', 'ai'), {
      'update/draw/mix': 1,
      'update/think': 1,
    });
  });

  test('refuses a system that the trace does not have', () => {
    const { status, stderr } = judder(['report', trace, '--system', 'audoi']);
    assert.equal(status, 2);
    assert.match(stderr, /system 'audoi'/);
  });
});
