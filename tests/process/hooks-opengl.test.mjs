// Programs that draw with OpenGL and mark nothing, on llvmpipe and an X server of this test's own.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { info, judderJson, recordCommand, sql } from '../support/judder.mjs';
import { program, root, tempDir, tempFile } from '../support/paths.mjs';
import { run, start } from '../support/processes.mjs';
import { startXvfb } from '../support/xvfb.mjs';

const server = await startXvfb();
after(server.stop);

const home = tempDir();
const surroundings = {
  DISPLAY: server.display,
  HOME: home,
  XDG_CACHE_HOME: home,
  XDG_CONFIG_HOME: home,
  LIBGL_ALWAYS_SOFTWARE: '1',
  LP_NUM_THREADS: '2',
  SDL_VIDEODRIVER: 'x11',
  SDL_AUDIODRIVER: 'dummy',
  ALSOFT_DRIVERS: 'null',
  DBUS_SESSION_BUS_ADDRESS: 'disabled:',
  DBUS_SYSTEM_BUS_ADDRESS: 'disabled:',
  ASAN_OPTIONS: 'detect_leaks=0',
};
const [swaps, scenes, overlay] = ['glx_swaps', 'egl_scenes', 'overlay.so'].map(program);
const CHROMIUM_BSU = ['/usr/games/chromium-bsu', '--window', '--noaudio', '--vidmode', '0'];

const runBare = (argv, env) => run(argv, { env: { ...surroundings, ...env } });

function recordDrawing(argv, { env, flags = [] } = {}) {
  const trace = tempFile();
  const [judder, command, ...rest] = recordCommand(trace, argv);
  const result = runBare([judder, command, ...flags, ...rest], env);
  assert.equal(result.status, 0, result.stderr);
  return { trace, ...result };
}

/** A shell adds it, so that the recorder itself does not load it. */
const withOverlay = (argv) => ['sh', '-c', 'LD_PRELOAD=$LD_PRELOAD:$0 exec "$@"', overlay, ...argv];

const pairs = (trace, query) => Object.fromEntries(sql(trace, query).map(Object.values));
const frameCounts = (trace) => pairs(trace, 'SELECT frame_set, count(*) FROM frame GROUP BY 1');
const zoneCounts = (trace, kind) =>
  pairs(
    trace,
    `SELECT zone.name, count(*) FROM zone JOIN track ON track.id = track_id
     WHERE kind = '${kind}' GROUP BY 1`,
  );
const trackNames = (trace, kind) =>
  sql(trace, `SELECT name FROM track WHERE kind = '${kind}' ORDER BY id`).map(({ name }) => name);

function assertTwentyFrames({ trace }, swap = 'glXSwapBuffers') {
  assert.deepEqual(frameCounts(trace), { default: 20 });
  assert.equal(zoneCounts(trace, 'thread')[swap], 21);
  assert.deepEqual(zoneCounts(trace, 'gpu'), { frame: 20 });
}

describe('a swap is a frame', () => {
  const plugin = [program('without_gl'), program('glx_plugin.so')];
  const ways = {
    'linked, and bound at its first call': [swaps, 'linked'],
    'linked, and bound at the start': [program('glx_swaps_bound'), 'linked'],
    'from dlopen': [swaps, 'handle'],
    'from RTLD_DEFAULT': [swaps, 'default'],
    'from RTLD_NEXT': [swaps, 'next'],
    'from glXGetProcAddress': [swaps, 'address'],
    'linked by a plugin': [...plugin, 'linked'],
    "from a plugin's RTLD_DEFAULT": [...plugin, 'default'],
    "from a plugin's RTLD_NEXT": [...plugin, 'next'],
    'in SDL2': [program('toolkits'), 'sdl'],
    'in GLFW': [program('toolkits'), 'glfw'],
  };
  for (const [name, argv] of Object.entries(ways)) {
    test(name, () => assertTwentyFrames(recordDrawing(argv)));
  }

  test('in GLFW with EGL', () => {
    assertTwentyFrames(recordDrawing([program('toolkits'), 'glfw-egl']), 'eglSwapBuffers');
  });

  test('in another PID namespace', (t) => {
    const inside = ['unshare', '--user', '--map-root-user', '--pid', '--fork', '--mount-proc'];
    if (run([...inside, 'true']).status !== 0) return t.skip('namespaces are refused');
    assertTwentyFrames(recordDrawing([...inside, swaps, 'linked']));
  });

  test('under AddressSanitizer', (t) => {
    const [source, path] = [join(root, 'tests/programs/drawn/glx_swaps.c'), tempFile('sanitized')];
    const flags = ['-D_GNU_SOURCE', '-fsanitize=address', '-lGL', '-lX11'];
    if (run(['cc', source, '-o', path, ...flags]).status !== 0) return t.skip('there is none');
    assertTwentyFrames(recordDrawing([path, 'address']));
  });

  test('beside MangoHud, which goes on logging', () => {
    const folder = tempDir();
    const env = {
      MANGOHUD_CONFIG: `output_folder=${folder},autostart_log=1,log_duration=1,fps_limit=8`,
    };
    const result = recordDrawing(['mangohud', '--dlsym', swaps, 'handle'], { env });
    assertTwentyFrames(result);
    const logs = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
    assert.match(logs.join(''), /frametime/);
  });
});

test('a program that draws nothing finds what it would have, and gets no client', () => {
  const argv = [program('without_gl')];
  const { trace, stdout } = recordDrawing(argv);
  assert.equal(stdout, runBare(argv).stdout);
  assert.match(stdout, /^weak: 0\ndefault: 0, with an error: 1\n[^]*in libGL: 1[^]*variable: 1/);
  assert.deepEqual(zoneCounts(trace, 'thread'), {});
  const maps = recordDrawing(['cat', '/proc/self/maps']).stdout;
  assert.match(maps, /libjudder_hooks/);
  assert.doesNotMatch(maps, /libjudder_marks/);
});

describe("Debian's programs have the frames that an overlay counts", () => {
  for (const name of ['glxgears', 'es2gears_x11']) {
    test(name, () => {
      const { trace, stdout } = recordDrawing(withOverlay([name]), { env: { OVERLAY_SWAPS: 101 } });
      assert.match(stdout, /^101 swaps$/m);
      assert.deepEqual(frameCounts(trace), { default: 100 });
      assert.equal(trackNames(trace, 'thread').filter((name) => name === 'Main').length, 1);
      assert.deepEqual(info(trace).diagnostics, []);
    });
  }

  test('chromium-bsu, in whose swap a stopped X server is found', async () => {
    const trace = tempFile();
    const env = { ...surroundings, OVERLAY_SWAPS: 26, OVERLAY_PAUSE: 20 };
    const game = start(recordCommand(trace, withOverlay(CHROMIUM_BSU)), { env });
    await game.expect(/paused/);
    process.kill(server.pid, 'SIGSTOP');
    try {
      game.write('\n');
      await game.expect(/swapping/);
      await sleep(700);
    } finally {
      process.kill(server.pid, 'SIGCONT');
    }
    assert.match((await game.ended).stdout, /^26 swaps$/m);
    assert.deepEqual(frameCounts(trace), { default: 25 });
    const hitch = judderJson(['explain', trace]).frames.find(({ number }) => number === 19);
    assert.match(hitch.causes[0].text, /glXSwapBuffers/);
    assert.ok(hitch.causes[0].excess_ns > 350e6);
  });
});

test('each window keeps its set, and a successor takes over that of one that has gone', () => {
  const { trace } = recordDrawing([scenes, 'windows']);
  assert.deepEqual(frameCounts(trace), { default: 30, 'window 2': 7 });
});

test('contexts come and go, and move between threads', () => {
  const { trace, stdout } = recordDrawing([scenes, 'contexts']);
  assert.equal(stdout, 'error 0\n'.repeat(3));
  assert.deepEqual(frameCounts(trace), { default: 29 });
  assert.deepEqual(zoneCounts(trace, 'gpu'), { frame: 27 });
  assert.deepEqual(trackNames(trace, 'gpu'), ['OpenGL']);
  const swappers = `SELECT track.name, count(*) FROM zone JOIN track ON track.id = track_id
                    WHERE kind = 'thread' AND zone.name = 'eglSwapBuffers' GROUP BY 1`;
  assert.deepEqual(pairs(trace, swappers), { Main: 15, Renderer: 15 });
});

test('slow calls are zones with their arguments, and small ones are not', () => {
  const { trace, stdout } = recordDrawing([scenes, 'calls']);
  assert.equal(stdout, 'texel 77\nerror 0\n');
  const calls = sql(
    trace,
    `SELECT name || coalesce((SELECT group_concat(' ' || key || '=' || value, '') FROM argument a
       WHERE a.track_id = zone.track_id AND a.start_ns = zone.start_ns), '') AS call
     FROM zone WHERE system = 'opengl' ORDER BY start_ns`,
  );
  assert.deepEqual(
    calls.map(({ call }) => call),
    [
      'glCompileShader shader=2',
      'glGetShaderiv shader=2',
      'glCompileShader shader=3',
      'glGetShaderiv shader=3',
      'glLinkProgram program=1',
      'glGetProgramiv program=1',
      'glBufferData target=34962 bytes=262144',
      'glTexImage3D target=32879 level=0 width=64 height=32 depth=16',
      'glTexSubImage3D target=32879 level=0 width=64 height=32 depth=8',
      'glGetTexImage target=32879 level=0',
      'glReadPixels width=3 height=2',
      'glClientWaitSync timeout_ns=5000000000',
      'glFinish',
      'eglSwapBuffers',
    ],
  );
});

test('debug groups are zones of the GPU, within each frame that they span', () => {
  const { trace } = recordDrawing([scenes, 'labels']);
  const zones = `SELECT depth || ' ' || zone.name, count(*) FROM zone
                 JOIN track ON track.id = track_id WHERE kind = 'gpu' GROUP BY 1`;
  assert.deepEqual(pairs(trace, zones), { '0 frame': 6, '1 level': 5, '2 shadows': 4 });
});

test('frames get their verdicts, wherever the program waits', () => {
  const { trace } = recordDrawing([scenes, 'load']);
  const verdicts = sql(trace, 'SELECT verdict FROM frame_verdict ORDER BY number');
  // A busy machine may hold up the thread or the rasterizer in any one frame.
  const has = (from, wanted) =>
    verdicts.slice(from, from + 8).filter(({ verdict }) => verdict === wanted).length >= 4;
  assert.ok(
    has(0, 'gpu_bound') && has(8, 'gpu_bound') && has(16, 'cpu_bound'),
    JSON.stringify(verdicts),
  );
});

describe('the program finds its state, errors, names and queries as they were', () => {
  const cases = {
    OpenGL: ['state', {}, ['OpenGL']],
    'OpenGL ES 3': ['embedded', {}, ['OpenGL']],
    'OpenGL ES 2': ['embedded', { MESA_GLES_VERSION_OVERRIDE: '2.0' }, []],
    'OpenGL ES 3 without timers': [
      'embedded',
      { MESA_EXTENSION_OVERRIDE: '-GL_EXT_disjoint_timer_query' },
      [],
    ],
  };
  for (const [name, [scene, env, queues]] of Object.entries(cases)) {
    test(name, () => {
      const { trace, stdout } = recordDrawing([scenes, scene], { env });
      assert.equal(stdout, runBare([scenes, scene], env).stdout);
      assert.deepEqual(frameCounts(trace), { default: scene === 'state' ? 9 : 5 });
      assert.deepEqual(trackNames(trace, 'gpu'), queues);
      assert.deepEqual(info(trace).diagnostics, []);
    });
  }
});

describe('a program that links the client', () => {
  const argv = [program('glx_marked'), 'linked'];

  test('is left to it', () => {
    const { trace } = recordDrawing(argv);
    assert.deepEqual(frameCounts(trace), { default: 10 });
    assert.deepEqual(zoneCounts(trace, 'thread'), { present: 21 });
  });

  test('gets the hooks too with --hooks, on its own tracks', () => {
    const { trace } = recordDrawing(argv, { flags: ['--hooks'] });
    assert.deepEqual(frameCounts(trace), { default: 10, 'window 1': 20 });
    assert.equal(info(trace).processes, 1);
    const inner =
      "SELECT name, count(*) FROM zone WHERE depth = 1 AND system = 'opengl' GROUP BY 1";
    assert.deepEqual(pairs(trace, inner), { glXSwapBuffers: 21 });
  });
});

test('--no-hooks leaves a program unmarked', () => {
  const { trace } = recordDrawing([swaps, 'linked'], { flags: ['--no-hooks'] });
  assert.deepEqual(frameCounts(trace), {});
});
