// What `record` gives with no option, for a program that marks nothing and for one that does.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { assertClean } from '../support/checks.mjs';
import { judder, record, report, sql } from '../support/judder.mjs';
import { judderPath, program, tempFile } from '../support/paths.mjs';
import { samplingWays } from '../support/perf.mjs';
import { run } from '../support/processes.mjs';

const busy = [program('busy_frameless'), 'split', '40'];

for (const [way, under, options] of samplingWays())
  describe(way, options, () => {
    function recordPlainly(argv, trace = tempFile()) {
      return { trace, ...run([...under, judderPath, 'record', '-o', trace, '--', ...argv]) };
    }

    test('a program with no frames has a profile, which report shows', () => {
      const { trace, status, stderr } = recordPlainly(busy);
      assert.deepEqual([status, stderr], [0, '']);
      assertClean(trace, { threads: 1 });
      assert.deepEqual(sql(trace, `SELECT name FROM track WHERE kind = 'thread'`), [
        { name: 'Main' },
      ]);
      const paths = report(trace, '--by=path').map(({ path }) => path.join('/'));
      assert.ok(paths.includes('main/split/larger/inlined/churn'), paths.join());
    });

    test('a marked program has no samples, and neither has the launcher before it', () => {
      const script = `sleep 0.05; ${program('scheduled')} nap 40; true`;
      const { trace, stderr } = recordPlainly(['sh', '-c', script]);
      assert.equal(stderr, '');
      assertClean(trace, { threads: 1, processes: 1, zones: 2 });
      assert.deepEqual(sql(trace, 'SELECT 1 FROM stack_sample UNION SELECT 1 FROM wait'), []);
    });

    test('a launcher that works and then fails leaves the earlier trace', () => {
      const { trace } = record([program('scheduled'), 'nap', '0']);
      const earlier = readFileSync(trace);
      assert.equal(recordPlainly(['sh', '-c', `${busy.join(' ')}; exit 9`], trace).status, 9);
      assert.deepEqual(readFileSync(trace), earlier);
    });
  });

test('a sampled function gives no frames', () => {
  const { status, stderr } = judder(['frames', record(busy).trace, '--frames-from', 'larger']);
  assert.equal(status, 2);
  assert.match(stderr, /only samples of 'larger'.*--frames-at/);
});
