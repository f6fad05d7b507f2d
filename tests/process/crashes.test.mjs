// A crash leaves its signal and its stack, and a signal that the program survives leaves nothing.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { except, lineOf } from '../support/checks.mjs';
import { sql } from '../support/judder.mjs';
import { judderPath, program, tempFile } from '../support/paths.mjs';
import { samplingWays } from '../support/perf.mjs';
import { run } from '../support/processes.mjs';

const SOURCE = 'tests/programs/sampled/doomed.c';

function crashesOf(under, options, argv) {
  const trace = tempFile();
  const result = run([...under, judderPath, 'record', ...options, '-o', trace, '--', ...argv]);
  const crashes = sql(
    trace,
    `SELECT signal, c.address, stack, f.line FROM crash c, stack_frame(stack_id) f WHERE f.level = 0`,
  );
  return { crashes, ...result };
}

const fault = { signal: 'SIGSEGV', address: 24, line: lineOf(SOURCE, '*target = 1') };

for (const [way, under, options] of samplingWays())
  describe(way, options, () => {
    const play = (how) => crashesOf(under, ['--sample=1000'], [program('doomed'), how]);

    for (const [how, status, stdout] of [
      ['plainly', 139, ''],
      ['exiting', 3, 'handled\n'],
      ['hiding', 0, 'handled\n'],
      ['raising', 139, 'handled\n'],
      ['aborting', 134, 'handled\n'],
    ])
      test(`a fault has its line, and its handler runs: ${how}`, () => {
        const result = play(how);
        assert.deepEqual([result.status, result.stdout], [status, stdout]);
        assert.deepEqual(result.crashes, [{ ...fault, stack: 'main;update;damage' }]);
      });

    test('a call through a null pointer has its caller', () => {
      const [{ stack, line }] = play('null').crashes;
      assert.deepEqual([stack, line], ['main;update', lineOf(SOURCE, 'callback();')]);
    });

    test('a stack that overflows has its innermost frames', () => {
      assert.match(play('overflowing').crashes[0].stack, /^\[unknown callers\](;recurse){100,}$/);
    });

    for (const how of ['jumping', 'switching'])
      test(`a fault is no crash if its handler leaves by ${how}`, () => {
        assert.deepEqual(play(how).crashes, []);
      });

    test('a thread that outlives the first has its whole stack', () => {
      const { crashes } = crashesOf(under, [], [program('doomed'), 'orphaned']);
      assert.deepEqual(crashes, [{ ...fault, stack: 'outlive;update;damage' }]);
    });

    test('a child has its crash, though the shell around it ends well', () => {
      const script = `${program('doomed')} plainly; true`;
      const { crashes } = crashesOf(under, ['--sample=1000'], ['sh', '-c', script]);
      assert.deepEqual(crashes, [{ ...fault, stack: 'main;update;damage' }]);
    });
  });

for (const [way, under] of samplingWays())
  test(
    `a marked program has its crash without --sample, ${way}`,
    except(['address', 'thread'], 'it handles the signal'),
    () => {
      const { crashes } = crashesOf(under, [], [program('puppet'), 'ticks=1', 'abort']);
      assert.equal(crashes[0].signal, 'SIGABRT');
      assert.match(crashes[0].stack, /^main;.*abort/);
    },
  );
