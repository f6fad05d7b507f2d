// The adapters on the stand-in drivers of tests/drivers/standin_gpu.h, whose clocks have faults.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { diagnosticCounts } from '../support/checks.mjs';
import { info, record, recordCommand, sql } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { start } from '../support/processes.mjs';

const FRAMES = 60;

/** Each pass: how far its end lies from the true one, and the clock's bound for it. */
const PASSES = `
  with truth as (select substr(name, 5) frame, start_ns, end_ns from zone where name like 'end %'),
       pass as (select substr(name, 6) frame, start_ns, end_ns from zone where name like 'pass %')
  select frame, max(t.start_ns - p.end_ns, p.end_ns - t.end_ns, 0) error,
    (select max(clock_error_ns) from gpu_clock where time_ns <= p.end_ns and time_ns >=
       (select coalesce(max(time_ns), 0) from gpu_clock where time_ns <= p.start_ns)) bound
  from pass p join truth t using (frame)`;

const FACTS = `
  select (select max(end_ns) from zone where name like 'end %') true_end,
    (select group_concat(verdict) from frame_verdict) verdicts`;

const BAD_CLOCK = ['gpu_bad_clock'];
const UNTIMED = ['gpu_untimed'];
const BOTH = [...BAD_CLOCK, ...UNTIMED];

// `lost` is the most passes that may go untimed, and `judged` the fewest frames with a verdict. An
// offset is a fault only of calibrations.
const faults = {
  sound: { kinds: [] },
  ahead: { kinds: BAD_CLOCK, isOffset: true },
  behind: { kinds: BAD_CLOCK, isOffset: true },
  'a-little-ahead': { kinds: BAD_CLOCK, isOffset: true },
  'a-little-behind': { kinds: BAD_CLOCK, isOffset: true },
  restart: { kinds: BOTH, lost: 1, judged: 10 },
  restarts: { kinds: BOTH, lost: 8, judged: 0 },
  'zero-begins': { kinds: UNTIMED, lost: 6 },
  'zero-ends': { kinds: UNTIMED, lost: 6 },
  'zero-zones': { kinds: UNTIMED, lost: 6 },
  'long-ticks': { kinds: BAD_CLOCK },
  'short-ticks': { kinds: BAD_CLOCK },
};

async function check(argv, { kinds, lost = 0, judged = FRAMES / 2 }) {
  const trace = tempFile();
  const { status, stderr } = await start(recordCommand(trace, argv)).ended;
  assert.equal(status, 0, stderr);
  const facts = info(trace);
  assert.deepEqual(Object.keys(diagnosticCounts(facts)).sort(), kinds);

  const [{ true_end, verdicts }] = sql(trace, FACTS);
  assert.ok(facts.duration_ns < true_end + 5e9, `the trace lasts ${facts.duration_ns} ns`);
  const known = verdicts.split(',').filter((verdict) => verdict !== 'unknown');
  assert.ok(known.length >= judged && known.every((each) => each === 'gpu_bound'), verdicts);

  const passes = sql(trace, PASSES);
  assert.ok(passes.length >= FRAMES - lost, `${passes.length} passes`);
  assert.deepEqual(
    passes.filter(({ error, bound }) => error > bound),
    [],
  );
}

// The programs mostly sleep, so several run at once.
describe(
  'a GPU-bound run is GPU-bound or unknown, and true to its bound',
  { concurrency: 6 },
  () => {
    for (const [fault, expected] of Object.entries(faults)) {
      for (const api of ['vulkan', 'opengl', 'opencl'])
        test(`${api}, ${fault}`, () => check([program(`standin_${api}`), fault], expected));
      if (!expected.isOffset)
        test(`vulkan without calibrations, ${fault}`, () =>
          check([program('standin_vulkan'), fault, 'uncalibrated'], expected));
    }
  },
);

test('vulkan: a driver that waits before it answers a query shows as a stall', () => {
  const stallsIn = (fault) =>
    sql(
      record([program('standin_vulkan'), fault]).trace,
      "select count(*) stalls from fence_wait where fence = 'query results' and stall_ns > 4e6",
    )[0].stalls;
  // A thread that is preempted just before or within a query misses a stall, or gains one.
  assert.ok(stallsIn('waiting-reads') > FRAMES / 2);
  assert.ok(stallsIn('sound') < FRAMES / 10);
});
