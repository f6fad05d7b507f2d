// `record --memory`, on programs that mark nothing.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { diagnosticCounts, except } from '../support/checks.mjs';
import { info, judder, sql } from '../support/judder.mjs';
import { memory, SEED, tallyOf } from '../support/memory.mjs';
import { build, judderPath, program, tempFile } from '../support/paths.mjs';
import { run, start, until } from '../support/processes.mjs';

const cases = program('heap_cases');
const column = (trace, query) => sql(trace, query).flatMap(Object.values);
const stacksOf = (trace, size) =>
  column(trace, `SELECT stack FROM allocation WHERE size_bytes = ${size} ORDER BY start_ns`);
const preloading = (library) => ['sh', '-c', 'LD_PRELOAD=$LD_PRELOAD${0:+:$0} exec "$@"', library];

function recordMemory(argv, status = 0) {
  const trace = tempFile();
  const result = run([judderPath, 'record', '--memory', '-o', trace, '--', ...argv]);
  assert.equal(result.status, status, result.stderr);
  return { trace, ...result };
}

describe(`a random load agrees with its own tally (seed ${SEED})`, () => {
  for (const library of ['', 'libjemalloc.so.2', 'libmimalloc.so.2'])
    test(library || 'the C library', () => {
      const launcher = preloading(library);
      const { trace, stdout, stderr } = recordMemory([...launcher, program('heap_load'), SEED]);
      assert.equal(stderr, '');
      assert.deepEqual(tallyOf(trace, "stack GLOB '*;obtain*'"), JSON.parse(stdout));
      assert.deepEqual([info(trace).diagnostics, memory(trace).bad_frees], [[], []]);
      assert.deepEqual(column(trace, "SELECT 1 FROM allocation WHERE pool != 'malloc'"), []);
    });
});

test("jemalloc's own functions pair with the standard ones", () => {
  const { trace } = recordMemory([...preloading('libjemalloc.so.2'), cases, 'jemalloc']);
  const tally = tallyOf(trace, 'size_bytes BETWEEN 7014 AND 7018');
  assert.deepEqual(tally, { count: 5, bytes: 5 * 7016, leaks: 1, leaked: 7018 });
  assert.deepEqual(memory(trace).bad_frees, []);
});

test('stacks are whole, also before main', () => {
  const { trace } = recordMemory([cases, 'stacks']);
  assert.match(stacksOf(trace, 7001).join(), /allocate_early$/);
  const main = 'main;play_scenario;play_stacks';
  for (const [size, pattern] of Object.entries({
    7002: `${main};signal_self;.*;on_signal;keep`,
    7003: 'run_fiber;keep',
    7004: `${main}(;recurse){301};keep`,
    7005: `${main};use_alloca;keep`,
    7006: `${main};use_large_frame;keep`,
    7007: `${main};.*sort.*;compare_and_keep;keep`,
  }))
    assert.match(stacksOf(trace, size).join('\n'), new RegExp(`^${pattern}\n${pattern}$`));
  assert.deepEqual(column(trace, "SELECT stack FROM allocation WHERE stack GLOB '*jd_*'"), []);
});

test("a line is the caller of the program's allocator, and two calls in a line are one", () => {
  const { trace } = recordMemory([cases, 'wrapping']);
  for (const by of ['line', 'stack']) {
    const [{ name, count }] = memory(trace, '--by', by).groups;
    assert.match(name, /^allocate_level \(heap_cases.c:\d+\)/);
    assert.equal(count, 2);
  }
});

test('a library in the place of another has its own frames', () => {
  const libraries = [200, 400, 200].map((size) => program(`libkeeper_${size}.so`));
  const { trace } = recordMemory([cases, 'reloading', '0', ...libraries]);
  assert.deepEqual(
    stacksOf(trace, 7008).map((stack) => /^main;.*;call_back;keep_(\d+);/.exec(stack)?.[1]),
    ['200', '400', '200'],
  );
});

test('anonymous mappings are a pool, and may be unmapped in part', () => {
  const { trace } = recordMemory([cases, 'mappings']);
  const left = "SELECT size_bytes / 4096 FROM allocation WHERE pool = 'mmap' AND end_ns IS NULL";
  assert.deepEqual(column(trace, `${left} ORDER BY 1`), [1, 2, 2, 5, 40, 50]);
  const failed = 'SELECT size_bytes / 4096 FROM allocation WHERE size_bytes / 4096 IN (49, 50)';
  assert.deepEqual(column(trace, failed), [50]);
  assert.deepEqual(memory(trace).bad_frees, []);
});

test('a realloc or an munmap that takes long to fail frees nothing', () => {
  const library = tempFile('slow.so');
  const input = `#include <stddef.h>
    int usleep(unsigned);
    void *__libc_realloc(void *, size_t);
    void *realloc(void *block, size_t size) {
      return size == 7020 && !usleep(400000) ? NULL : __libc_realloc(block, size);
    }
    int munmap(void *start, size_t size) { return size == 7021 && !usleep(400000) ? -1 : 0; }`;
  assert.equal(run(['cc', '-shared', '-fPIC', '-xc', '-', '-o', library], { input }).status, 0);
  const { trace } = recordMemory([...preloading(library), cases, 'failing']);
  const live = `SELECT size_bytes FROM allocation
                WHERE stack GLOB '*;play_failing*' AND end_ns IS NULL ORDER BY 1`;
  assert.deepEqual(column(trace, live), [7019, 65536]);
  assert.equal(tallyOf(trace, "stack GLOB '*;play_failing*'").count, 2);
});

test('the child of a fork has a pool of its own, and that of a raw clone does no harm', () => {
  const { trace } = recordMemory([cases, 'forking']);
  const rows = sql(
    trace,
    'SELECT * FROM allocation WHERE size_bytes BETWEEN 7009 AND 7011 ORDER BY 2',
  );
  assert.deepEqual(
    rows.map(({ size_bytes, end_ns, stack }) => [size_bytes, end_ns, stack.split(';').at(-1)]),
    [
      [7009, null, 'play_forking'],
      [7010, null, 'keep'],
    ],
  );
  const frees = memory(trace).bad_frees.map(({ kind, count, pid }) => [kind, count, pid]);
  assert.deepEqual(frees, [['unknown', 1, rows[1].pid]]);
  assert.notEqual(rows[0].pid, rows[1].pid);
  assert.deepEqual(info(trace).diagnostics, []);
});

test('a launcher has pools of its own, which can be left out', () => {
  const { trace } = recordMemory(['sh', '-c', 'exec "$0" wrapping', cases]);
  const processes = (...words) => memory(trace, ...words).pools.map(({ process }) => process);
  const [id] = column(trace, 'SELECT pool_track_id FROM allocation WHERE size_bytes = 7013');
  assert.deepEqual(processes(), ['sh', 'heap_cases']);
  assert.deepEqual(processes('--process=heap_cases'), ['heap_cases']);
  assert.deepEqual(processes(`--pool=${id}`), ['heap_cases']);
  assert.match(judder(['memory', trace, '--process=nobody']).stderr, /no such pool in a process/);
});

test('threads that free as they end use up no streams', () => {
  const { trace } = recordMemory([cases, 'threads', '300']);
  const exits = `SELECT count(DISTINCT exited_ns) FROM track WHERE kind = 'thread'
                 AND exited_ns < (SELECT max(exited_ns) FROM track)`;
  assert.deepEqual(column(trace, exits), [300]);
  assert.deepEqual(info(trace).diagnostics, []);
});

test('a seccomp filter ends the recording of memory, and not the program', () => {
  for (const byNumber of ['0', '1']) {
    const { trace, stdout } = recordMemory([program('crashing'), 'filtered', byNumber]);
    assert.match(stdout, /filtered/);
    assert.match(info(trace).diagnostics[0].message, /crashing set a seccomp filter/);
  }
});

test('a double free that kills the program is in the trace', () => {
  const { trace } = recordMemory([cases, 'double-free'], 134);
  assert.deepEqual(diagnosticCounts(info(trace)), { double_free: 1 });
  assert.match(memory(trace).bad_frees[0].allocated_at, /^keep \(heap_cases.c:\d+\)$/);
});

for (const sanitizer of ['address', 'thread'])
  test(`a program with -fsanitize=${sanitizer} runs, and is said to go without`, () => {
    const path = tempFile('sanitized');
    const input = 'int puts(const char *); int main(void) { return puts("ran") < 0; }';
    assert.equal(
      run(['cc', `-fsanitize=${sanitizer}`, '-xc', '-', '-o', path], { input }).status,
      0,
    );
    const { stdout, stderr } = run([judderPath, 'record', '--memory', '-o', tempFile(), path]);
    assert.equal(stdout, 'ran\n');
    assert.match(stderr, /--memory records nothing/);
  });

const plain = except(['address', 'thread'], 'the sanitizer has the allocator');

test('what the driver allocates for GPU times is not put down to the game', plain, () => {
  const { trace } = recordMemory([join(build, 'examples/comets')]);
  const [timing] = column(
    trace,
    "SELECT count(*) FROM allocation WHERE stack GLOB '*;judder_gl_*'",
  );
  const { groups } = memory(trace, '--by=function', '--limit=0');
  const named = groups.filter(({ name }) => name.startsWith('judder_gl_'));
  assert.ok(timing > 0);
  assert.equal(
    named.reduce((sum, { count }) => sum + count, 0),
    timing,
  );
});

test("a marked program has its own pools and the allocator's, in its own zones", plain, () => {
  const { trace } = recordMemory([program('pools'), 'game']);
  assert.equal(info(trace).processes, 1);
  assert.deepEqual(tallyOf(trace, "pool = 'heap'").leaks, 64);
  assert.deepEqual(column(trace, "SELECT stack FROM allocation WHERE zones = 'render'"), []);
  assert.deepEqual(column(trace, "SELECT stack FROM allocation WHERE stack GLOB '*jd_*'"), []);
});

test('--memory counts among the systems that are left on', plain, () => {
  const trace = tempFile();
  judder(['record', '--memory', '--systems=default', '-o', trace, '--', program('pools'), 'game']);
  assert.equal(tallyOf(trace, "pool = 'heap'").leaks, 64);
});

async function watch(flags, isDone) {
  const trace = tempFile();
  const running = start([judderPath, 'record', ...flags, '-o', trace, '--', cases, 'using']);
  await running.expect(/used/);
  const ask = (query) => JSON.parse(judder(['sql', trace, query, '--json']).stdout || '[]');
  try {
    await until(() => isDone(ask));
  } finally {
    running.write('\n');
  }
  await running.ended;
}

test('what is live can be read while the program runs', () =>
  watch(['--memory'], (ask) =>
    ask('SELECT stack FROM allocation WHERE size_bytes = 7012 AND end_ns IS NULL').some(
      ({ stack }) => stack?.endsWith(';play_using;keep'),
    ),
  ));

test('every process has counters of what it uses', () =>
  watch([], (ask) => {
    const rows = ask("SELECT name, max(value) FROM counter WHERE system = 'process' GROUP BY 1");
    const most = Object.fromEntries(rows.map(Object.values));
    const isAbout = (name, amount) => most[name] >= amount && most[name] < 1.2 * amount;
    return (
      isAbout('resident memory', 64 << 20) &&
      isAbout('page faults', 16384) &&
      isAbout('bytes read', 3 << 20) &&
      isAbout('bytes written', 2 << 20)
    );
  }));
