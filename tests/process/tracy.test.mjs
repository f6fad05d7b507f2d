// What Tracy's interface records. tests/programs/tracy/ makes the calls.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, callCounts, except } from '../support/checks.mjs';
import { record, sql } from '../support/judder.mjs';
import { build, program, root, tempDir, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const plainBuild = except(['address', 'thread'], 'the libraries would need their sanitizer');
const COMPAT = 'include/judder/compat';
const [BLUE, GREEN] = [0x0000ff, 0x00ff00];

/** Each row as a line, without its nulls. */
const lines = (trace, query) =>
  sql(trace, query).map((row) =>
    Object.values(row)
      .filter((value) => value !== null)
      .join(' '),
  );

// A stack is shown by whether it ends in the function that asked for it.
const ZONES = `SELECT z.depth, z.name, color, (SELECT 'stack' FROM zone_stack s
    WHERE (s.track_id, s.start_ns, s.depth) = (z.track_id, z.start_ns, z.depth)
      AND stack LIKE '%' || z.function) AS stack
  FROM zone z JOIN track t ON t.id = z.track_id WHERE kind = 'thread' AND line
  ORDER BY start_ns, depth`;
// With debug information, the stack goes on into the members of Profiler that were inlined.
const ALLOCATIONS = `SELECT size_bytes, pool, iif(end_ns, NULL, 'live') AS live,
  iif(stack LIKE '%memory' OR stack LIKE '%memory;tracy::Profiler::%', 'stack', stack) AS stack
  FROM allocation ORDER BY 1`;
const MESSAGES = `SELECT level, text, (SELECT 'stack' FROM message_stack s
  WHERE s.time_ns = m.time_ns AND stack NOT LIKE '%tracy%') AS stack FROM message m ORDER BY time_ns`;
const zonesOn = (kind) => `SELECT t.name AS track, z.name FROM zone z
  JOIN track t ON t.id = track_id WHERE kind = '${kind}' AND z.name NOT LIKE '[%' ORDER BY 1, 2`;

function recordingOf(executable) {
  const { trace, stdout } = record([executable]);
  assertClean(trace);
  const queries = {
    zones: ZONES,
    details: `SELECT name, key, iif(length(value) > 20, length(value) || ' bytes', value)
      FROM argument JOIN zone USING (track_id, start_ns, depth) ORDER BY 1, 2`,
    frames: 'SELECT frame_set, count(*) FROM frame GROUP BY 1',
    images: 'SELECT width, height FROM frame_image',
    plots: "SELECT name, unit, value FROM counter WHERE system = 'default' ORDER BY 1",
    messages: MESSAGES,
    tags: "SELECT key, value FROM tag WHERE key LIKE 'app%' OR key = 'program' ORDER BY 1",
    allocations: ALLOCATIONS,
    locks: `SELECT z.name, count(*) FROM zone z JOIN track t ON t.id = track_id
      WHERE kind = 'lock' AND z.name NOT LIKE 'wait%' GROUP BY 1`,
    fibers: zonesOn('fiber'),
    sections: zonesOn('async'),
    threads: "SELECT name, group_name FROM track WHERE kind = 'thread'",
  };
  const answers = Object.entries(queries).map(([name, query]) => [name, lines(trace, query)]);
  return { stdout, ...Object.fromEntries(answers) };
}

/** Zones in the four forms, each within the one before. */
const fourForms = ([plain, colored, stacked, both], depth = 0) => [
  `${depth} ${plain}`,
  `${depth + 1} ${colored} ${BLUE}`,
  `${depth + 2} ${stacked} stack`,
  `${depth + 3} ${both} ${BLUE} stack`,
];

const IN_BOTH = {
  zones: [
    ...fourForms(Array(4).fill('unnamed')),
    ...fourForms(['N', 'NC', 'NS', 'NCS']),
    `0 outer ${GREEN}`,
    '1 inner 1',
  ],
  details: ['inner 1 text 300 bytes', 'outer text text', 'outer value 42'],
  frames: ['audio 3', 'default 2', 'physics 2'],
  images: ['8 4'],
  plots: ['heap bytes 1024', 'load % 0.5', 'plain -2.5'],
  messages: [
    ...['plain', 'L', 'C', 'LC'].map((text) => `info ${text}`),
    ...['S', 'LS', 'CS', 'LCS'].map((text) => `info ${text} stack`),
  ],
  tags: ['app_info first', 'app_info_2 second'],
  allocations: [
    ...['1 default', '2 default stack', '3 pool', '4 pool stack'],
    ...['5 default', '6 default stack', '7 pool', '8 pool stack'],
    ...[9, 10, 11, 12].map((size) => `${size} arena ${size}`),
    '13 default live',
  ],
  fibers: ['first in first', 'second in second'],
};

const IN_C = {
  ...IN_BOTH,
  stdout: 'connected 1, started 1, sampling 0\n',
  locks: ['mutex 1', 'renamed 1', 'table 4'],
  sections: [],
  threads: ['Main'],
};

const IN_CPP = {
  ...IN_BOTH,
  stdout: 'connected 1, started 1\n',
  zones: [
    ...IN_BOTH.zones,
    ...fourForms(Array(4).fill('Forms::variables')),
    ...fourForms([`E ${GREEN}`, 'F', 'g', 'h'], 4),
    ...['0 Forms::transient', '1 Forms::transient stack', '2 xyz', `3 yz ${BLUE}`, '4 z stack'],
    ...['0 kept', '1 made'],
  ],
  details: ['E value 18446744073709551615', 'F text 2', ...IN_BOTH.details],
  messages: [...IN_BOTH.messages, 'debug trace', 'warning warn', 'error fatal stack'],
  tags: [...IN_BOTH.tags, 'program game'],
  allocations: [
    ...IN_BOTH.allocations,
    ...['20 default', '21 default stack', '22 new', '23 old', '24 new stack', '25 old stack'],
    ...[26, 27, 28].map((size) => `${size} arena ${size}`),
  ],
  locks: ['Mutex plain 1', 'Mutex shared 1', 'described 1', 'own 1', 'table 1'],
  sections: ['Levels of mine level 3', 'Sections menu', 'Sections 2 other'],
  threads: ['Main Group 2'],
};

test('the macros for C', () => assert.deepEqual(recordingOf(program('tracy_c')), IN_C));
test('the macros for C++', () => assert.deepEqual(recordingOf(program('tracy_cpp')), IN_CPP));

test('the programs use every macro', () => {
  const textOf = (directory) =>
    readdirSync(join(root, directory))
      .map((name) => readFileSync(join(root, directory, name)))
      .join('\n');
  const macros = textOf(`${COMPAT}/tracy`).match(
    /(?<=^#define )(Tracy|Zone|Frame|Lock|Shared)\w+/gm,
  );
  const used = new Set(textOf('tests/programs/tracy').match(/\w+/g));
  assert.ok(macros.length > 200);
  assert.deepEqual(
    macros.filter((name) => !used.has(name)),
    [],
  );
});

test('while nothing records, a program runs and is not connected', () => {
  assert.equal(run([program('tracy_cpp')]).stdout, 'connected 0, started 1\n');
  assert.equal(run([program('tracy_binding')]).status, 0);
});

const LIBRARIES = ['libjudder_tracy.a', 'libjudder.a'].map((name) => join(build, name));

function compile(compiler, source, ...flags) {
  const output = tempFile('program');
  const options = `-Wall -Wextra -Wpedantic -Wshadow -Werror -I${COMPAT} -I${COMPAT}/tracy`;
  const argv = [compiler, ...options.split(' '), `tests/programs/tracy/${source}`, ...flags];
  const { status, stderr } = run([...argv, '-o', output], { cwd: root });
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return output;
}

describe('with each compiler and standard', plainBuild, () => {
  const builds = [
    ...['gcc', 'clang'].map((compiler) => [compiler, 'c99', 'macros.c', IN_C]),
    ...['g++', 'clang++'].flatMap((compiler) =>
      [11, 14, 17, 20].map((year) => [compiler, `c++${year}`, 'macros.cpp', IN_CPP]),
    ),
  ];
  for (const [compiler, standard, source, expected] of builds) {
    test(`${compiler} -std=${standard} records the same, and nothing without TRACY_ENABLE`, () => {
      const on = ['-DTRACY_ENABLE', ...LIBRARIES, '-pthread', '-lm'];
      assert.deepEqual(recordingOf(compile(compiler, source, `-std=${standard}`, ...on)), expected);

      const off = compile(compiler, source, `-std=${standard}`);
      assert.match(run([off]).stdout, /^connected 0, started 0/);
      assert.doesNotMatch(run(['nm', off]).stdout, /judder|___tracy/);
    });
  }

  test('TRACY_CALLSTACK gives every zone a stack', () => {
    const flags = ['-DTRACY_ENABLE', '-DTRACY_CALLSTACK=8', ...LIBRARIES, '-pthread', '-lm'];
    const zones = lines(record([compile('gcc', 'macros.c', ...flags)]).trace, ZONES);
    assert.deepEqual(
      zones.map((zone) => zone.endsWith('stack')),
      IN_C.zones.map(() => true),
    );
  });
});

describe('the functions for bindings', () => {
  const { trace, stdout } = record([program('tracy_binding')]);

  test('begin zones at kept and at described sites', () => {
    assertClean(trace);
    assert.equal(stdout, '01');
    const query = `SELECT depth, z.name, function, file, line, color FROM zone z
      JOIN track t ON t.id = track_id WHERE kind = 'thread' ORDER BY start_ns, depth`;
    const drop = '<Mesh as Drop>::drop <Mesh as Drop>::drop mesh.rs 3';
    assert.deepEqual(lines(trace, query), [
      `0 ${drop}`,
      `1 ${drop}`,
      '1 run run a.zig 4',
      `1 named run a.zig 5 ${BLUE}`,
      '0 before 1',
      '0 after 1',
    ]);
    assert.deepEqual(lines(trace, 'SELECT count(*) FROM zone_stack'), ['2']);
  });

  test('log in the old and the new way', () =>
    assert.deepEqual(lines(trace, MESSAGES), [
      'error a',
      'debug b',
      ...[...'cdef'].map((text) => `info ${text}`),
    ]));

  test('take a pool with or without the old argument before it', () =>
    assert.deepEqual(
      lines(trace, 'SELECT size_bytes, pool FROM allocation WHERE end_ns ORDER BY 1'),
      ['1 default', '2 default', '3 new', '4 new', '5 old', '6 arena', '7 heap'],
    ));

  test("pair a GPU's queries into zones", () => {
    const query = `SELECT t.name AS queue, z.name, depth, round(dur_ns / 1e5) FROM zone z
      JOIN track t ON t.id = track_id WHERE kind = 'gpu' ORDER BY start_ns`;
    const frame = ['wgpu pass 0 12', 'wgpu draw 1 4'];
    assert.deepEqual(lines(trace, query), [...frame, ...frame]);
  });
});

describe('Lua', () => {
  test('scripts mark zones, and the hook follows calls through an error', () => {
    const { trace, stdout } = record([program('tracy_lua')]);
    assertClean(trace);
    assert.match(stdout, /ZoneText/);
    const chunk = 'hooked.lua:0';
    assert.deepEqual(Object.keys(callCounts(trace)).sort(), [
      chunk,
      ...['after', 'last', 'last/own', 'pcall'].map((path) => `${chunk}/${path}`),
      ...['', '/fails', '/fails/error'].map((path) => `${chunk}/pcall/hooked.lua:5${path}`),
      ...['', '/named', '/renamed', '/renamed/stacked'].map((path) => `work${path}`),
    ]);
    assert.deepEqual(lines(trace, "SELECT file, line FROM zone WHERE name = 'named'"), [
      'marked.lua 4',
    ]);
    assert.deepEqual(lines(trace, "SELECT value FROM argument WHERE key = 'text'"), ['text']);
    assert.deepEqual(lines(trace, MESSAGES), ['info done']);
    assert.deepEqual(lines(trace, zonesOn('async')), ['Sections level']);
  });

  test('without TRACY_ENABLE they still run, and calls can be removed', plainBuild, () => {
    const lua = run(['pkg-config', '--cflags', '--libs', 'lua5.4']).stdout.trim().split(/\s+/);
    const { status, stdout } = run([compile('clang++', 'lua.cpp', ...lua)]);
    assert.deepEqual([status, stdout], [0, `a()${' '.repeat(24)}id = tracy.SectionEnter('x')\n`]);
  });
});

describe('GPUs', except(['address', 'thread'], 'the drivers are built without sanitizers'), () => {
  const DRIVERS = '/usr/share/vulkan/icd.d';
  const env = {
    VK_ICD_FILENAMES: join(
      DRIVERS,
      readdirSync(DRIVERS).find((name) => name.startsWith('lvp')),
    ),
    VK_INSTANCE_LAYERS: 'VK_LAYER_KHRONOS_validation',
    LIBGL_ALWAYS_SOFTWARE: '1',
    OCL_ICD_VENDORS: 'pocl.icd',
    XDG_CACHE_HOME: tempDir(),
    XDG_RUNTIME_DIR: tempDir(),
  };
  const NAMES = [
    'transient',
    'transientS',
    ...['named', 'zone'].flatMap((name) => ['', 'C', 'CS', 'S'].map((form) => name + form)),
  ].sort();

  // The validation layer prints to stdout.
  function assertTimes(executable, api, frames, more) {
    const { trace, stdout } = record([executable, api, `${frames}`], { env: { ...env, ...more } });
    assert.equal(stdout, '');
    const query = `SELECT t.name AS queue, z.name, count(*) FROM zone z
      JOIN track t ON t.id = track_id WHERE kind = 'gpu' GROUP BY 1, 2`;
    assert.deepEqual(
      lines(trace, query),
      NAMES.map((name) => `Main ${name} ${frames}`),
    );
  }

  for (const api of ['opengl', 'opencl', 'vulkan', 'calibrated', 'host'])
    test(`each form of zone is timed: ${api}`, () => assertTimes(program('tracy_gpu'), api, 3));

  test("Vulkan's queries are used again", () =>
    assertTimes(program('tracy_gpu'), 'vulkan', 2000, { VK_INSTANCE_LAYERS: '' }));

  test('with Clang: a table of symbols, and nothing without TRACY_ENABLE', () => {
    const rest = ['-Iexamples/gpu', join(build, 'examples/gpu/libvulkan_device.a')];
    rest.push(...['vulkan', 'OpenGL', 'EGL', 'OpenCL'].map((name) => `-l${name}`));
    const on = ['-DTRACY_ENABLE', '-DTRACY_VK_USE_SYMBOL_TABLE', ...LIBRARIES, '-pthread'];
    const executable = compile('clang++', 'gpu.cpp', ...on, ...rest);
    for (const api of ['vulkan', 'calibrated', 'host']) assertTimes(executable, api, 2);
    assert.doesNotMatch(run(['nm', compile('clang++', 'gpu.cpp', ...rest)]).stdout, /judder/);
  });
});
