// The Vulkan layer, with programs that have no marks, on lavapipe.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { assertClean, callCounts, diagnosticCounts } from '../support/checks.mjs';
import { info, judder, record, recordCommand, sql } from '../support/judder.mjs';
import { build, copyJudder, judderPath, program, tempDir, tempFile } from '../support/paths.mjs';
import { run, start, until } from '../support/processes.mjs';
import { startXvfb } from '../support/xvfb.mjs';

const MS = 1e6;
const DRIVERS = '/usr/share/vulkan/icd.d';
const VALIDATION = 'VK_LAYER_KHRONOS_validation';
const lavapipe = readdirSync(DRIVERS).find((name) => name.startsWith('lvp'));
const server = await startXvfb();
after(server.stop);

const env = {
  DISPLAY: server.display,
  VK_ICD_FILENAMES: join(DRIVERS, lavapipe),
  XDG_CACHE_HOME: tempDir(),
  XDG_RUNTIME_DIR: tempDir(),
};
const unmarked = program('unmarked_vulkan');
const cube = (...words) => ['vkcube', '--width', '64', '--height', '64', ...words];
const rows = (trace, query) => sql(trace, query).map(Object.values);
const frameCounts = (trace) =>
  Object.fromEntries(rows(trace, 'select frame_set, count(*) from frame group by 1'));
const batchCounts = (trace) =>
  Object.fromEntries(rows(trace, `select name, zones from track where kind = 'gpu_work'`));
const gpuCounts = (trace) => callCounts(trace, '--kind', 'gpu');
const argumentsOf = (trace, zone) =>
  rows(
    trace,
    `select a.key, a.value from argument a join zone z on z.track_id = a.track_id
       and z.start_ns = a.start_ns and z.depth = a.depth where z.name = '${zone}' order by 1`,
  );
const layersIn = (stderr) =>
  [...stderr.matchAll(/^LAYER: +(VK_LAYER_\w+)$/gm)].map((match) => match[1]);

/** The validation layer prints to stdout, so anything before the program's last word is a fault. */
function validated(scenario, disguise) {
  const layers = disguise && {
    DISGUISE: disguise,
    VK_ADD_LAYER_PATH: join(build, 'tests/disguise'),
    VK_INSTANCE_LAYERS: `${VALIDATION}:VK_LAYER_JUDDER_disguise`,
  };
  const result = record([unmarked, scenario], {
    env: { ...env, VK_INSTANCE_LAYERS: VALIDATION, ...layers },
  });
  assert.match(result.stdout, /^(\d+ \d+\n)?done\n$/);
  assertClean(result.trace);
  return result;
}

describe('vkcube', () => {
  test('has its device memory as a pool, with --memory', () => {
    const trace = tempFile();
    run([judderPath, 'record', '--memory', '-o', trace, '--', ...cube('--c', '3')], { env });
    const [[count, leaks, named]] = rows(
      trace,
      `select count(*), sum(end_ns is null), sum(stack glob '*vkcube*' or stack glob '*demo_*')
       from allocation where pool = 'vulkan'`,
    );
    assert.ok(count >= 3, `${count} allocations`);
    assert.deepEqual([leaks, named], [0, count]);
    assert.deepEqual(rows(trace, 'select * from bad_free'), []);
  });

  test('has a frame between each two presents, with a verdict', () => {
    const { trace } = record(cube('--c', '101'), { env });
    assertClean(trace);
    assert.deepEqual(frameCounts(trace), { default: 100 });
    const calls = callCounts(trace, '--kind', 'thread');
    assert.deepEqual(
      [calls.vkQueuePresentKHR, calls.vkAcquireNextImageKHR, calls.vkCreateGraphicsPipelines],
      [101, 101, 1],
    );
    assert.deepEqual(batchCounts(trace), { 'Graphics queue': calls.vkQueueSubmit });
    const [[judged]] = rows(trace, `select count(*) from frame_verdict where verdict != 'unknown'`);
    assert.ok(judged >= 90, `${judged} verdicts`);
  });

  test('has its frames under a launcher that empties the environment', () => {
    const settings = Object.entries(env).map((pair) => pair.join('='));
    const { trace } = record(['env', '-i', ...settings, ...cube('--c', '11')]);
    assert.deepEqual(frameCounts(trace), { default: 10 });
  });

  test('has its labels as zones, and is clean with the validation layer below', () => {
    const { trace, stdout, stderr } = record(cube('--c', '40', '--validate'), {
      env: { ...env, VK_LOADER_DEBUG: 'layer' },
    });
    assert.doesNotMatch(stdout + stderr, /VUID|Validation (Error|Warning)/);
    const layers = layersIn(stderr);
    const [ours, validation] = ['VK_LAYER_JUDDER_marks', VALIDATION].map((name) =>
      layers.indexOf(name),
    );
    assert.ok(ours >= 0 && ours < validation, layers.join());
    assert.equal(gpuCounts(trace)['DrawBegin/InsideRenderPass/ActualDraw'], 40);
  });

  test('is held up by a stopped X server in a call to its swapchain', async () => {
    const trace = tempFile();
    const recorder = start(recordCommand(trace, cube()), { env });
    const framesSoFar = () => JSON.parse(judder(['info', trace, '--json']).stdout || '{}').frames;
    await until(() => framesSoFar() > 20);
    process.kill(server.pid, 'SIGSTOP');
    await sleep(1000);
    const before = framesSoFar();
    process.kill(server.pid, 'SIGCONT');
    await until(() => framesSoFar() > before + 300);
    recorder.kill('SIGTERM');
    await recorder.ended;

    const [[number, start_, end]] = rows(
      trace,
      'select number, start_ns, end_ns from frame order by dur_ns desc limit 1',
    );
    const [[call, length]] = rows(
      trace,
      `select name, dur_ns from zone where system = 'vulkan'
         and start_ns >= ${start_} and end_ns <= ${end} order by dur_ns desc limit 1`,
    );
    assert.match(call, /^vk(AcquireNextImage|QueuePresent)KHR$/);
    assert.ok(length > 500 * MS, `${length} ns`);
    assert.match(judder(['explain', trace]).stdout, new RegExp(`Frame ${number} took[^]*${call}`));
  });

  test('a stop of the program is not put down to the fence that it was waiting for', async () => {
    const trace = tempFile();
    const recorder = start(recordCommand(trace, cube()), { env });
    const framesSoFar = () => JSON.parse(judder(['info', trace, '--json']).stdout || '{}').frames;
    await until(() => framesSoFar() > 20);
    const [[pid]] = rows(trace, 'select pid from frame limit 1');
    process.kill(pid, 'SIGSTOP');
    await sleep(600);
    const before = framesSoFar();
    process.kill(pid, 'SIGCONT');
    await until(() => framesSoFar() > before + 100);
    recorder.kill('SIGTERM');
    await recorder.ended;
    const [[number]] = rows(trace, 'select number from frame order by dur_ns desc limit 1');
    const { stdout } = judder(['explain', trace, `--frame=${number}`]);
    assert.match(stdout, /had it stopped/);
    assert.doesNotMatch(stdout, /GPU-bound|held up by a fence/);
    assert.deepEqual(rows(trace, `select verdict from frame_verdict where number = ${number}`), [
      ['unknown'],
    ]);
  });
});

describe('a program of our own', () => {
  test('keeps a set for each window, and has the pipeline in its frame', () => {
    const { trace, stdout } = validated('windows');
    const [bytes, measured] = stdout.split(/\s/).map(Number);
    assert.deepEqual(frameCounts(trace), { default: 19, 'window 2': 9 });
    assert.equal(callCounts(trace, '--kind', 'thread').vkCreateSwapchainKHR, 5);
    assert.deepEqual(argumentsOf(trace, 'vkCreateShaderModule'), [['bytes', bytes]]);
    assert.deepEqual(argumentsOf(trace, 'vkAllocateMemory'), [
      ['bytes', 8 << 20],
      ['memory_type', 0],
    ]);
    const [[frame, length]] = rows(
      trace,
      `select f.number, z.dur_ns from zone z, frame f where z.name = 'vkCreateComputePipelines'
         and frame_set = 'default' and z.start_ns between f.start_ns and f.end_ns`,
    );
    assert.equal(frame, 14);
    assert.ok(length < 1.01 * measured && length > measured / 2, `${length} of ${measured} ns`);
  });

  test('has the verdicts that it was made to have', () => {
    const { trace } = record([unmarked, 'verdicts'], { env });
    const halves = rows(
      trace,
      `select sum(verdict = iif(number < 10, 'cpu_bound', 'gpu_bound')) from frame_verdict
         group by number < 10`,
    );
    assert.ok(halves.length === 2 && halves.every(([right]) => right >= 7), String(halves));
  });

  // Disguised, it is read as a GPU is. Lavapipe would then hang at a wait before its signal.
  for (const [scenario, disguise] of [['labels_and_gate'], ['labels', 'hardware']]) {
    test(`has each run of each label as a zone, in ${scenario}`, () => {
      const { trace } = validated(scenario, disguise);
      assert.deepEqual(gpuCounts(trace), {
        'five scenes': 1,
        'five scenes/scene': 5,
        'five scenes/scene/heavy': 5,
        'five scenes/scene/light': 5,
        scene: 1,
        'scene/heavy': 1,
        'scene/light': 1,
        spanning: 1,
        'spanning/one of many': 40,
        stereo: 2,
        'stereo/both eyes': 2,
        'stereo/secondary': 2,
        'split pass': 1,
        upload: 1,
      });
      const shortest = (name) => rows(trace, `select min(dur_ns) from zone where name = '${name}'`);
      assert.ok(shortest('heavy')[0][0] > 3 * shortest('light')[0][0]);
      assert.deepEqual(batchCounts(trace), { Render: disguise ? 10 : 11, 'Graphics queue 2': 1 });
      const waits = rows(
        trace,
        `select distinct fence, waiter.name, signaler.name from fence_wait
           join track waiter on waiter.id = waiter_track_id
           join track signaler on signaler.id = signaler_track_id
         where fence in ('gate', 'rendered') order by 1`,
      );
      const gate = disguise ? [] : [['gate', 'Render', 'Main']];
      assert.deepEqual(waits, [...gate, ['rendered', 'Main', 'Render']]);
    });
  }

  test('has the batches of a queue that only transfers', () => {
    const { trace } = validated('transfers', 'transfer');
    assert.deepEqual([batchCounts(trace), gpuCounts(trace)], [{ 'Transfer queue': 5 }, {}]);
  });

  test('gets its device from a driver that refuses what the layer adds', () => {
    const { trace } = validated('transfers', 'choosy');
    assert.deepEqual(gpuCounts(trace), { upload: 5 });
  });
});

describe('the layer', () => {
  const debug = { ...env, VK_LOADER_DEBUG: 'layer' };
  const recordWith = (executable, flags, trace = tempFile()) => ({
    trace,
    ...run([executable, 'record', '-o', trace, ...flags, '--', unmarked, 'transfers'], {
      env: debug,
    }),
  });

  test('is not there with --no-hooks', () => {
    const { stdout, stderr } = recordWith(judderPath, ['--no-hooks']);
    assert.equal(stdout, 'done\n');
    assert.match(stderr, /vkCreateDevice layer callstack/);
    assert.doesNotMatch(stderr, /VK_LAYER_JUDDER/);
  });

  test("comes after the user's own directories, or the default", () => {
    const seen = (XDG_CONFIG_DIRS) =>
      record(['sh', '-c', 'echo $XDG_CONFIG_DIRS $VK_IMPLICIT_LAYER_PATH'], {
        env: { XDG_CONFIG_DIRS, VK_IMPLICIT_LAYER_PATH: '/mine' },
      }).stdout;
    assert.match(seen('/a:/b'), /^\/a:\/b:(\S+) \1\/vulkan\/implicit_layer.d:\/mine\n$/);
    assert.match(seen(''), /^\/etc\/xdg:\//);
  });

  test('is found beside a copy of the executable, in a directory with a colon', () => {
    const { trace } = recordWith(copyJudder(join(tempDir(), 'a:b c')), []);
    assert.deepEqual(gpuCounts(trace), { upload: 5 });
  });

  // This is what the loader of a 32-bit program meets, the other way round.
  const narrow = join(build, 'hooks/i686/libjudder_hooks.so');
  test('is passed over if it is of another word size', { skip: !existsSync(narrow) }, () => {
    const copy = copyJudder(tempDir());
    copyFileSync(narrow, join(dirname(copy), 'hooks/libjudder_marks.so'));
    const { stdout, stderr } = recordWith(copy, []);
    assert.equal(stdout, 'done\n');
    assert.match(stderr, /VK_LAYER_JUDDER_marks" was wrong bit-type/);
  });

  const marked = [join(build, 'examples/gpu_vulkan'), '--frames', '3'];
  const isPlain = { skip: Boolean(process.env.JUDDER_SANITIZE) };
  test('leaves a program that links the client alone, unless --hooks asks', isPlain, () => {
    const zonesWith = (...flags) => {
      const trace = tempFile();
      assert.equal(judder(['record', '-o', trace, ...flags, '--', ...marked], { env }).status, 0);
      assert.deepEqual(diagnosticCounts(info(trace)), {});
      return rows(trace, `select count(*) from zone where name = 'vkCreateComputePipelines'`)[0][0];
    };
    assert.deepEqual([zonesWith(), zonesWith('--hooks')], [0, 1]);
  });
});
