// Programs whose monotonic clock or thread ids are not the recorder's.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { assertClean } from '../support/checks.mjs';
import { info, record, recordCommand, sql } from '../support/judder.mjs';
import { needsNamespace, unshare } from '../support/namespaces.mjs';
import { judderPath, program, tempFile } from '../support/paths.mjs';
import { needsPerf, recordSamples } from '../support/perf.mjs';
import { run, start, until } from '../support/processes.mjs';
import { puppet, reach } from '../support/puppet.mjs';

const MS = 1e6;
const perf = needsPerf();
const shifted = (seconds) => unshare('--time', `--monotonic=${seconds}`);

/** Asserts that the zone lasted about `ms`, and that its thread's states cover all of it. */
function assertHasStates(trace, name, ms) {
  const [zone] = sql(
    trace,
    `SELECT z.dur_ns, sum(min(s.end_ns, z.end_ns) - max(s.start_ns, z.start_ns)) AS covered_ns
     FROM zone z JOIN thread_state s
       ON s.track_id = z.track_id AND s.start_ns < z.end_ns AND s.end_ns > z.start_ns
     WHERE z.name = '${name}'`,
  );
  assert.ok(zone.dur_ns > 0.9 * ms * MS, JSON.stringify(zone));
  assert.equal(zone.covered_ns, zone.dur_ns);
}

describe('a program in a time namespace', needsNamespace(shifted(1)), () => {
  for (const seconds of [100000, -2]) {
    for (const clock of ['', 'monotonic']) {
      const how = `${seconds} s ahead, on the ${clock || 'best'} clock`;
      const inside = (argv) =>
        record([...shifted(seconds), ...argv], { env: { JUDDER_CLOCK: clock } });

      test(`has its zones beside its states: ${how}`, perf, () => {
        const { trace } = inside([program('scheduled'), 'nap', '20']);
        assertClean(trace, { zones: 2 });
        assertHasStates(trace, 'nap', 20);
      });

      test(`has the times that it gives itself beside its zones: ${how}`, () => {
        const { trace } = inside([program('script_vm')]);
        const [wait] = sql(trace, "SELECT * FROM zone WHERE name = 'wait'");
        const thinking = sql(trace, "SELECT * FROM zone WHERE name = 'think' ORDER BY start_ns");
        assert.deepEqual(
          thinking.map((zone) => zone.dur_ns),
          [3 * MS, 5 * MS],
        );
        assert.ok(thinking[0].start_ns > 0 && thinking[0].start_ns < wait.start_ns + 0.1 * MS);
      });
    }
  }

  test('keeps its GPU zones', () => {
    const zonesOf = (argv) => {
      const { trace } = record([...argv, program('every_kind')]);
      const query = `SELECT z.name, z.dur_ns > 0 FROM zone z JOIN track ON id = track_id
        WHERE kind = 'gpu' ORDER BY 1, 2`;
      return sql(trace, query);
    };
    const outside = zonesOf([]);
    assert.ok(outside.length > 0);
    assert.deepEqual(zonesOf(shifted(100000)), outside);
  });

  test('has its times even if it is gone before the recorder looks', async () => {
    const trace = tempFile();
    const inside = [...shifted(100000), ...puppet('begin=nap sleep=20 end')].join(' ');
    const command = recordCommand(trace, ['sh', '-c', `echo ready; read go; ${inside}; echo gone`]);
    const recorder = start(command, { env: { JUDDER_CLOCK: 'monotonic' } });
    await recorder.expect(/ready/);
    recorder.kill('SIGSTOP');
    recorder.write('\n');
    await recorder.expect(/gone/);
    recorder.kill('SIGCONT');
    assert.equal((await recorder.ended).status, 0);
    assert.ok(sql(trace, 'SELECT dur_ns FROM zone')[0].dur_ns >= 20 * MS);
  });

  test('can be attached to', async () => {
    const env = { JUDDER_CLOCK: 'monotonic' };
    const steps = `wait=on${' begin=nap sleep=20 end'.repeat(5000)}`;
    const running = start([...shifted(100000), ...puppet(steps)], { env });
    const { pid, resume } = await reach(running, 'on');
    resume();
    const trace = tempFile();
    const recorder = start([judderPath, 'record', '-o', trace, '--pid', String(pid)], { env });
    const query = "SELECT 'whole' FROM zone WHERE dur_ns >= 2e7 AND NOT unfinished AND number > 0";
    await until(() => /^whole$/m.test(run([judderPath, 'sql', trace, query]).stdout));
    process.kill(pid, 'SIGKILL');
    await Promise.all([recorder.ended, running.ended]);
    assert.ok(info(trace).duration_ns < 1000 * 1e9);
  });
});

describe('a recorder in a time namespace', needsNamespace(shifted(1)), () => {
  for (const seconds of [100000, -2]) {
    test(`has samples and states: ${seconds} s ahead`, perf, () => {
      const under = shifted(seconds);
      const { trace } = recordSamples([program('scheduled'), 'nap', '30'], { under });
      assertHasStates(trace, 'work', 30);
      const inWork = `SELECT 1 FROM zone work JOIN zone sample
        ON sample.start_ns < work.end_ns AND sample.end_ns > work.start_ns
        WHERE work.name = 'work' AND sample.name = 'burn_ms'`;
      assert.ok(sql(trace, inWork).length > 0);
    });
  }
});

describe('a program in a PID namespace', needsNamespace(unshare('--pid')), () => {
  test('has the states of its main thread', perf, () => {
    const { trace } = record([...unshare('--pid'), program('scheduled'), 'nap', '20']);
    assertHasStates(trace, 'nap', 20);
  });

  test('has one track for the zones and the samples of another thread', perf, async () => {
    const trace = tempFile();
    const argv = [...unshare('--pid'), program('scheduled'), 'linger', '20'];
    const recorder = start([judderPath, 'record', '--sample', '1000', '-o', trace, '--', ...argv]);
    await until(() => /Late/.test(run([judderPath, 'sql', trace, 'SELECT * FROM track']).stdout));
    recorder.write('\n');
    assert.equal((await recorder.ended).status, 0);
    assertHasStates(trace, 'late', 20);
    const below = `SELECT t.kind FROM track t JOIN track p ON p.id = t.parent_id WHERE p.name = 'Late'`;
    assert.deepEqual(sql(trace, below), [{ kind: 'native' }]);
  });

  test('says when a thread was gone before it could be looked up', async () => {
    const trace = tempFile();
    const inside = [...unshare('--pid'), program('scheduled'), 'late', '1'].join(' ');
    const recorder = start(
      recordCommand(trace, ['sh', '-c', `echo ready; read go; ${inside}; echo gone`]),
    );
    await recorder.expect(/ready/);
    recorder.kill('SIGSTOP');
    recorder.write('\n');
    await recorder.expect(/gone/);
    recorder.kill('SIGCONT');
    await recorder.ended;
    const { zones, sources } = info(trace);
    assert.equal(zones, 1);
    assert.match(sources.find(({ name }) => name === 'thread ids').remark, /another PID namespace/);
  });
});
