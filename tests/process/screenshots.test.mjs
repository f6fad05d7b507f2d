// `record --screenshots`, on llvmpipe and lavapipe.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';

import { assertClean, diagnosticCounts } from '../support/checks.mjs';
import { assertColor, picturesOf } from '../support/images.mjs';
import { info, judder, recordCommand, sql } from '../support/judder.mjs';
import { program, tempDir, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';
import { fetchOnce, serve } from '../support/serving.mjs';
import { startXvfb } from '../support/xvfb.mjs';

const DRIVERS = '/usr/share/vulkan/icd.d';
const server = await startXvfb();
after(server.stop);

const surroundings = {
  DISPLAY: server.display,
  XDG_CACHE_HOME: tempDir(),
  XDG_RUNTIME_DIR: tempDir(),
  LIBGL_ALWAYS_SOFTWARE: '1',
  LP_NUM_THREADS: '2',
  VK_ICD_FILENAMES: join(
    DRIVERS,
    readdirSync(DRIVERS).find((name) => name.startsWith('lvp')),
  ),
  ASAN_OPTIONS: 'detect_leaks=0',
};
const RED = [255, 0, 0];

function recordDrawing(argv, { env, flags = ['--screenshots'] } = {}) {
  const trace = tempFile();
  const [path, command, ...rest] = recordCommand(trace, argv);
  const result = run([path, command, '--sample=0', ...flags, ...rest], {
    env: { ...surroundings, ...env },
  });
  assert.equal(result.status, 0, result.stderr);
  return { trace, ...result };
}

const notedPresents = (trace) =>
  sql(trace, `SELECT 1 FROM argument WHERE key = 'screenshot'`).length;

function assertComplaint(trace, message) {
  const facts = info(trace);
  assert.deepEqual(diagnosticCounts(facts), { missing_image: 1 });
  assert.match(facts.diagnostics[0].message, message);
  assert.deepEqual(picturesOf(trace), []);
}

describe('OpenGL', () => {
  const ways = { gl: 128, 'gl samples': 128, 'gl srgb': 128, 'es samples': 128, 'es srgb': 188 };
  for (const [way, green] of Object.entries(ways)) {
    test(`keeps its state and its errors: ${way}`, () => {
      const { trace } = recordDrawing([program('posing'), ...way.split(' ')]);
      assertClean(trace);
      const pictures = picturesOf(trace);
      assert.deepEqual(
        pictures.map(({ number }) => number),
        [0, 1, 2],
      );
      assert.equal(notedPresents(trace), 3);
      for (const { width, height, top, foot } of pictures) {
        assert.deepEqual([width, height], [320, 160]);
        assertColor(top, [0, green, 0]);
        assertColor(foot, RED);
      }
    });
  }

  test('has pictures with GLX, under a launcher that empties the environment', () => {
    const settings = Object.entries(surroundings).map((pair) => pair.join('='));
    const { trace, stdout } = recordDrawing([
      'env',
      '-i',
      ...settings,
      program('glx_swaps'),
      'linked',
    ]);
    assert.equal(stdout, 'error 0\n');
    const [{ frame_set, number, width, height }] = picturesOf(trace);
    assert.deepEqual([frame_set, number, width, height], ['default', 0, 64, 64]);
  });

  test('has none unless they are asked for', () => {
    const { trace } = recordDrawing([program('glx_swaps'), 'linked'], { flags: [] });
    assert.deepEqual(picturesOf(trace), []);
  });

  test("lends a window's pictures to the frames that the program marks", async (t) => {
    const { trace } = recordDrawing([program('glx_marked'), 'linked']);
    const { url, stop } = await serve(trace);
    t.after(() => stop());
    const reply = await (await fetchOnce(`${url}api/frame_image?frame=5`)).json();
    assert.equal(reply.frame_set, 'window 1');
  });

  test('says so if it is too old', () => {
    const env = { MESA_GL_VERSION_OVERRIDE: '2.1' };
    const { trace, stdout } = recordDrawing([program('glx_swaps'), 'linked'], { env });
    assert.equal(stdout, 'error 0\n');
    assertComplaint(trace, /needs OpenGL 3\.2/);
  });
});

describe('Vulkan, under the validation layer', () => {
  const env = {
    VK_INSTANCE_LAYERS: 'VK_LAYER_KHRONOS_validation',
    VK_LAYER_ENABLES: 'VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT',
  };

  test('has the colours of each window, across new swapchains', () => {
    const { trace, stdout } = recordDrawing([program('unmarked_vulkan'), 'colors'], { env });
    assert.equal(stdout, 'done\n');
    assertClean(trace);
    const pictures = picturesOf(trace);
    assert.equal(notedPresents(trace), 6);
    const expected = { default: [255, 128, 0], 'window 2': [255, 188, 0] };
    for (const [set, color] of Object.entries(expected)) {
      const own = pictures.filter(({ frame_set }) => frame_set === set);
      assert.deepEqual(
        own.map(({ number }) => number),
        [0, 1, 2],
      );
      for (const { top } of own) assertColor(top, color);
    }
  });

  test('has pictures of vkcube, which presents with semaphores', () => {
    const cube = ['vkcube', '--width', '400', '--height', '200', '--c', '12'];
    const { trace, stdout } = recordDrawing(cube, { env });
    assert.doesNotMatch(stdout, /Validation/);
    assertClean(trace);
    const [{ number, width, height, top }] = picturesOf(trace);
    assert.deepEqual([number, width, height], [0, 320, 160]);
    assertColor(top, [51, 51, 51]);
  });
});

test('--screenshots needs the hooks', () => {
  for (const words of [
    ['--no-hooks', '--', 'true'],
    ['--listen', '0'],
  ]) {
    const { status, stderr } = judder(['record', '-o', tempFile(), '--screenshots', ...words]);
    assert.equal(status, 2);
    assert.match(stderr, /--screenshots needs a program to run, and excludes --no-hooks/);
  }
});
