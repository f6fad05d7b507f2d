// However a program ends, what it had committed is in the file.
import assert from 'node:assert/strict';
import test from 'node:test';

import { assertHas, callCounts, diagnosticCounts } from '../support/checks.mjs';
import { info, record, recordCommand, report } from '../support/judder.mjs';
import { tempFile } from '../support/paths.mjs';
import { start } from '../support/processes.mjs';
import { puppet, reach } from '../support/puppet.mjs';

const endings = { kill: 137, segv: 139, abort: 134, '_exit=0': 0, 'exit=3': 3 };
// The second count is more than the segment holds, so blocks have been reused by then.
const moments = { 'in its first millisecond': 3, 'in full flow': 1_500_000 };

for (const [ending, status] of Object.entries(endings)) {
  for (const [moment, ticks] of Object.entries(moments)) {
    test(`${ending} ${moment}`, () => {
      const { trace } = record(puppet(`begin=a begin=b ticks=${ticks} ${ending}`), { status });
      const facts = info(trace);
      assertHas(facts, { complete: true, lost_zones: 0, unfinished_zones: 2 });
      assert.deepEqual(diagnosticCounts(facts), { unfinished: 2 });
      const rows = report(trace, '--by', 'tree');
      assert.deepEqual(
        rows.map((row) => [row.path.join('/'), row.count, row.unfinished]),
        [
          ['a', 1, 1],
          ['a/b', 1, 1],
          ['a/b/tick', ticks, 0],
        ],
      );
    });
  }
}

test('a program that lives and dies while the recorder is not looking', async () => {
  const trace = tempFile();
  const script = 'echo "shell $$"; read go; "$@"; echo "status $?"';
  const argv = ['sh', '-c', script, 'sh', ...puppet('ticks=3 kill')];
  const recorder = start(recordCommand(trace, argv));
  await reach(recorder, 'shell');
  recorder.kill('SIGSTOP');
  recorder.write('\n');
  await recorder.expect(/status 137/);
  recorder.kill('SIGCONT');
  assert.equal((await recorder.ended).status, 0);
  assert.deepEqual(callCounts(trace), { tick: 3 });
});
