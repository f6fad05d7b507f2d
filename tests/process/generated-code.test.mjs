// The names of code that a program generates, from its /tmp/perf-PID.map.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, assertHas } from '../support/checks.mjs';
import { stacksSoFar, startSampling } from '../support/debug-builds.mjs';
import { info, sql } from '../support/judder.mjs';
import { needsNamespace, unshare } from '../support/namespaces.mjs';
import { program, tempDir, tempFile } from '../support/paths.mjs';
import { needsPerf, recordSamples } from '../support/perf.mjs';
import { until } from '../support/processes.mjs';

const perf = needsPerf();
const UNNAMED = /;\[generated code\]$/m;

/** Each step is a line for the program, or a pattern to wait for in the stacks. */
async function play(steps, { memory = 'private', first = 'true', under = [] } = {}) {
  const script = `cd ${dirname(program('jit'))}; map=/tmp/perf-$$.map; ${first} && exec ./jit ${memory}`;
  const { trace, recorder } = startSampling(['--', ...under, 'sh', '-c', script]);
  const [, pid] = await recorder.expect(/pid (\d+)\n/);
  try {
    for (const step of steps) {
      if (typeof step === 'string') recorder.write(`${step}\n`);
      else await until(() => step.test(stacksSoFar(trace)));
    }
  } finally {
    recorder.write('quit\n');
    await recorder.ended;
    if (!under.length) rmSync(`/tmp/perf-${pid}.map`, { force: true });
  }
  assertHas(await recorder.ended, { status: 0 });
  return trace;
}

const namesOf = (trace) =>
  sql(
    trace,
    "SELECT name FROM zone WHERE system = '[generated code]' GROUP BY 1 ORDER BY min(start_ns)",
  ).map(({ name }) => name);

describe('generated code', { ...perf, concurrency: true }, () => {
  for (const memory of ['private', 'shared', 'memfd'])
    test(`in ${memory} memory has the name that it had when it ran`, async () => {
      const steps = ['name JS:old one', 'run', /^main;JS:old one$/m, 'name new', 'run'];
      const trace = await play(steps, { memory });
      assert.deepEqual(namesOf(trace), ['JS:old one', 'new']);
      assertClean(trace);
    });

  test('gets a name that is written only at the end', async () => {
    const trace = await play(['run', UNNAMED, 'name late']);
    assert.deepEqual(namesOf(trace), ['late']);
    assert.doesNotMatch(stacksSoFar(trace), UNNAMED);
    assertClean(trace);
  });

  const contained = unshare('--pid', '--mount');
  test('is named in a process with its own pid and /tmp', needsNamespace(contained), async () => {
    const steps = ['run', UNNAMED, 'name inside'];
    const trace = await play(steps, { under: contained, first: 'mount -t tmpfs none /tmp' });
    assert.deepEqual(namesOf(trace), ['inside']);
  });

  const WHOLE = "echo '0 7fffffffffffffff wrong' >";

  test('gets no name from the map of an earlier process', async () => {
    const trace = await play(['run'], { first: `${WHOLE} $map; touch -d yesterday $map` });
    assert.deepEqual(namesOf(trace), ['[generated code]']);
    assertClean(trace);
  });

  const target = tempFile('target');
  for (const [title, first, reason, skip] of [
    ['a pipe', 'mkfifo $map', /no plain file/],
    ['a link', `${WHOLE} ${target}; ln -s ${target} $map`, /is a link/],
    ['a huge file', `${WHOLE} $map; truncate -s 1G $map`, /over 256 MB/],
    ["another user's file", `${WHOLE} $map; chown 65534 $map`, /another user/, process.getuid()],
  ])
    test(`gets no name from ${title}, and the trace says so`, { skip: Boolean(skip) }, async () => {
      const trace = await play(['run', UNNAMED], { first });
      assert.deepEqual(namesOf(trace), ['[generated code]']);
      assert.match(info(trace).diagnostics[0].message, reason);
    });
});

test('the functions of Node have their names and callers', perf, () => {
  const script = `function inner(n) { let x = 1; while (n--) x = (x * 31 + 1) | 0; return x; }
                  function outer() { for (let i = 0; i < 500; i++) inner(1e5); }
                  outer(); console.log(process.pid);`;
  const node = [process.execPath, '--perf-basic-prof', '--no-turbo-inlining', '-e', script];
  const { trace, stdout } = recordSamples(['env', '-C', tempDir(), ...node]);
  rmSync(`/tmp/perf-${Number(stdout)}.map`);
  assert.match(stacksSoFar(trace), /node::Start;.*;\w+:\*inner /);
});
