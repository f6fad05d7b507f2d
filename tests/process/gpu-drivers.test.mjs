// The adapters and their examples, on lavapipe, llvmpipe and PoCL.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, callCounts, diagnosticCounts, except } from '../support/checks.mjs';
import { info, judderJson, record, sql } from '../support/judder.mjs';
import { build, program, root, tempDir, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const plainBuild = except(['address', 'thread'], 'the drivers are built without sanitizers');

const FRAMES = 12;
const DRIVERS = '/usr/share/vulkan/icd.d';
const lavapipe = existsSync(DRIVERS) && readdirSync(DRIVERS).find((name) => name.startsWith('lvp'));

/** Software drivers even where there is a GPU, with their caches out of the user's way. */
const env = {
  ...(lavapipe && { VK_ICD_FILENAMES: join(DRIVERS, lavapipe) }),
  VK_INSTANCE_LAYERS: 'VK_LAYER_KHRONOS_validation',
  LIBGL_ALWAYS_SOFTWARE: '1',
  OCL_ICD_VENDORS: 'pocl.icd',
  XDG_CACHE_HOME: tempDir(),
  XDG_RUNTIME_DIR: tempDir(),
};

const example = (api, args) => [join(build, 'examples', `gpu_${api}`), ...args.split(' ')];
const rows = (trace, query) => sql(trace, query).map(Object.values);

/** The validation layer prints to stdout, and so would spoil the line of the result. */
function draw(api, args) {
  const { trace, stdout } = record(example(api, `--frames ${FRAMES} ${args}`), { env });
  assert.match(stdout, /^[1-9]\d* of 65536 pixels are in the set\n$/);
  return trace;
}

/** Each GPU zone lies between the start of its frame's submit and the end of its wait. */
function assertBetweenSubmitAndCompletion(trace) {
  const zones = rows(
    trace,
    `with numbered as (
       select name, track_id, start_ns, end_ns,
         row_number() over (partition by name order by start_ns) frame from zone)
     select z.start_ns - submit.start_ns, wait.end_ns - z.end_ns,
       (select max(clock_error_ns) from gpu_clock where track_id = z.track_id) bound
     from numbered z join track t on t.id = z.track_id and t.kind = 'gpu'
       join numbered submit on submit.frame = z.frame and submit.name = 'submit'
       join numbered wait on wait.frame = z.frame and wait.name = 'wait for the GPU'`,
  );
  assert.ok(zones.length >= 3 * FRAMES);
  for (const [after, before, bound] of zones)
    assert.ok(bound > 0 && Math.min(after, before) >= -bound, `${after}, ${before} ±${bound}`);
}

/** The most common verdict: a starved process can make an odd frame anything. */
function usualVerdict(trace) {
  const [{ verdicts }] = judderJson(['frames', trace]).sets;
  return Object.keys(verdicts).find((verdict) => verdicts[verdict] > FRAMES / 2);
}

const waitCounts = (trace) =>
  rows(
    trace,
    `select fence, w.name waiter, s.name signaller, count(*) from fence_wait
       join track w on w.id = waiter_track_id left join track s on s.id = signaler_track_id
     group by 1, 2, 3`,
  );

const apis = {
  vulkan: {
    zones: ['clear', 'scene', 'scene/fractal', 'scene/shade'],
    waits: [
      ['cleared', 'Compute', 'Compute'],
      ['frame done', 'Main', 'Compute'],
      ['inputs ready', 'Compute', 'Main'],
    ],
  },
  opengl: {
    zones: ['scene', 'scene/clear', 'scene/fractal'],
    waits: [['frame done', 'Main', 'OpenGL']],
  },
  opencl: {
    zones: ['fractal', 'read back', 'shade'],
    waits: [
      ['fractal', 'Post', 'Compute'],
      ['inputs ready', 'Compute', 'Main'],
      ['read back', 'Main', 'Post'],
    ],
  },
};

for (const [api, { zones, waits }] of Object.entries(apis)) {
  describe(api, plainBuild, () => {
    const assertWhole = (trace) => {
      assertClean(trace, { frames: FRAMES });
      const counts = Object.fromEntries(zones.map((path) => [path, FRAMES]));
      assert.deepEqual(callCounts(trace, '--kind', 'gpu'), counts);
      assertBetweenSubmitAndCompletion(trace);
    };

    test('a GPU-heavy run has every zone and fence, and is GPU-bound', () => {
      const trace = draw(api, '--cpu-ms 0 --iterations 1200');
      assertWhole(trace);
      assert.deepEqual(
        waitCounts(trace),
        waits.map((wait) => [...wait, FRAMES]),
      );
      if (api !== 'opencl') return assert.equal(usualVerdict(trace), 'gpu_bound');
      // With two queues, a starved driver leaves gaps that turn the verdict into the stall.
      const oneQueue = draw(api, '--cpu-ms 0 --iterations 600 --basic');
      assert.equal(usualVerdict(oneQueue), 'gpu_bound');
      const { stalls } = judderJson(['fences', trace, '--worst', '1000000']);
      const across = stalls.filter(({ waiter }) => waiter === 'Post');
      assert.equal(across.length, FRAMES);
      assert.ok(across.every(({ signaler, work }) => signaler === 'Compute' && work === 'fractal'));
    });

    test('a CPU-heavy run is CPU-bound', () => {
      assert.equal(usualVerdict(draw(api, '--cpu-ms 40 --iterations 5')), 'cpu_bound');
    });

    test('the basic form has every zone too', () => {
      assertWhole(draw(api, '--cpu-ms 0 --iterations 50 --basic'));
    });

    test('with too few queries, what is not timed is counted', () => {
      const trace = draw(api, '--cpu-ms 0 --iterations 5 --basic --queries 2');
      const timed = Object.values(callCounts(trace, '--kind', 'gpu')).reduce((a, b) => a + b);
      const { lost_zones, ...facts } = info(trace);
      // In OpenGL the signal of each frame needs a query as well.
      const wanted = FRAMES * (zones.length + (api === 'opengl'));
      assert.deepEqual(diagnosticCounts(facts), { gpu_untimed: wanted - timed });
      assert.ok(lost_zones >= FRAMES);
    });

    test('draws the same with nothing recording', () => {
      const argv = example(api, '--frames 2 --cpu-ms 0 --iterations 50');
      assert.equal(run(argv, { env }).stdout, record(argv, { env }).stdout);
    });
  });
}

describe('vulkan', plainBuild, () => {
  test('the validation layer is there to be silent', () => {
    const { stderr } = run(example('vulkan', '--frames 0'), {
      env: { ...env, VK_LOADER_DEBUG: 'layer' },
    });
    assert.match(stderr, /Insert instance layer "?VK_LAYER_KHRONOS_validation/);
  });

  for (const args of [[], ['--basic']]) {
    test(`reports no wait that was not one ${args}`, () => {
      const { trace, stdout } = record([program('vulkan_waits'), ...args], {
        env: { ...env, JUDDER_SYSTEMS: '-gpu' },
      });
      assert.equal(stdout, '');
      assert.deepEqual(callCounts(trace, '--kind', 'gpu'), { kept: 1 });
      assert.deepEqual(diagnosticCounts(info(trace)), { gpu_untimed: 2 });
      assert.deepEqual(rows(trace, 'select value from fence_signal').flat(), [7, 8, 9, 10, 20]);
      assert.deepEqual(rows(trace, 'select fence, value, signal_value from fence_wait'), [
        ['steps', 15, 20],
      ]);
    });
  }
});

test('opengl: one context waits for another', plainBuild, () => {
  const { trace } = record([program('opengl_contexts')], { env });
  assert.deepEqual(waitCounts(trace), [['uploaded', 'Renderer', 'Loader', 1]]);
  assert.deepEqual(callCounts(trace, '--kind', 'gpu'), {
    ['0123456789'.repeat(7).slice(0, 62)]: 1,
  });
  const facts = info(trace);
  assert.deepEqual(diagnosticCounts(facts), { gpu_untimed: 1 });
  assert.ok(facts.queues.every(({ gpu }) => gpu === 'GPU 3'));
});

test('opengl: a zone in which the GPU waits for commands is not its work', plainBuild, () => {
  const { trace } = record([program('opengl_contexts'), 'dry'], { env });
  assert.deepEqual(callCounts(trace, '--kind', 'gpu'), { 'whole frame': FRAMES });
  assert.equal(usualVerdict(trace), 'cpu_bound');
});

test('opengl: options may be those of an older or a newer header', plainBuild, () => {
  const { trace } = record([program('opengl_contexts'), 'options'], { env });
  assert.deepEqual(
    info(trace).queues.map(({ name, zones }) => `${name} ${zones}`),
    ['OpenGL 1', 'Newer 1'],
  );
});

test('opencl: commands that overtake each other find their fences', plainBuild, () => {
  const { trace } = record([program('opencl_disorder')], { env });
  assertClean(trace);
  assert.deepEqual(
    rows(trace, "select name from zone where name != 'work' order by start_ns").flat(),
    ['ahead', 'held', 'last'],
  );
  assert.deepEqual(rows(trace, 'select fence, stall_ns > 0 from fence_wait order by 1'), [
    ['ahead', 0],
    ['gate', 1],
    ['held', 1],
  ]);
});

for (const [argv, timed, untimed] of [
  [['vulkan_quirks'], { kept: 1 }, 2],
  [['opengl_quirks'], { 'beside a query buffer': 1, 'after the change': 1 }, 4],
  [['opencl_disorder', 'blank'], {}, 3],
]) {
  test(`${argv[0]}: a driver that fails costs times, and nothing else`, plainBuild, () => {
    const { trace, stdout } = record([program(argv[0]), ...argv.slice(1)], { env });
    assert.equal(stdout, '');
    assert.deepEqual(callCounts(trace, '--kind', 'gpu'), timed);
    assert.deepEqual(diagnosticCounts(info(trace)), { gpu_untimed: untimed });
  });
}

test('a wait in glFinish is released by its zone, if that has a time', plainBuild, () => {
  const { trace } = record([program('opengl_quirks')], { env });
  const waits = 'SELECT count(*) AS made, sum(stall_ns > 0) AS stalled FROM fence_wait';
  assert.deepEqual(sql(trace, waits), [{ made: 4, stalled: 2 }]);
});

test('the adapters link without the library when disabled, and suit C++', plainBuild, () => {
  const compile = (argv, input) => {
    const flags = ['-Wall', '-Wextra', '-Wpedantic', '-Werror', '-Iinclude'];
    const { status, stderr } = run([...argv, ...flags], { cwd: root, input });
    assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  };
  const sources = readdirSync(join(root, 'src/adapters'))
    .filter((name) => /^(vulkan|open[gc]l).*\.c$/.test(name))
    .map((name) => `src/adapters/${name}`);
  const library = ['-shared', '-fPIC', '-Wl,--no-undefined', '-o', tempFile('adapters.so')];
  compile(['gcc', '-std=c11', '-DJUDDER_DISABLE', ...library, ...sources, '-lOpenCL']);
  compile(
    ['g++', '-std=c++11', '-DCL_TARGET_OPENCL_VERSION=120', '-fsyntax-only', '-x', 'c++', '-'],
    Object.keys(apis)
      .map((api) => `#include <judder/judder_${api}.h>\n`)
      .join(''),
  );
});
