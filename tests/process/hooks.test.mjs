// The hook library, as a reader of its area sees it. Most programs run with it and without, and have
// to print the same and end the same way.
import assert from 'node:assert/strict';
import { chmodSync, copyFileSync, existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { info, record, recordCommand } from '../support/judder.mjs';
import { build, copyJudder, judderPath, program, tempDir, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const { signals } = constants;
const MS = 1e6;
const [crashing, ticking, waking] = ['crashing', 'ticking', 'waking'].map(program);
const has = (command) => run(['sh', '-c', `command -v ${command}`]).status === 0;
const needs = (command) => ({ skip: !has(command) && `there is no ${command}` });
const needsRoot = { skip: process.getuid() !== 0 && 'it has to change its user' };
const asNobody = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];

/** Gives the program's output and ending, and `of(kind)`, the entries of that kind by their time. */
function hooked(argv, { period = MS, manner = 'prompt', cwd = tempDir(), ...rest } = {}) {
  const { reader = [join(build, 'read_copies')], ...options } = rest;
  const log = join(cwd, 'log');
  const result = run([...reader, log, period, manner, ...argv].map(String), { cwd, ...options });
  assert.equal(result.status, 0, result.stderr);
  const entries = readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse);
  const end = entries.pop();
  entries.sort((a, b) => a.time - b.time);
  const signal = Object.keys(signals).find((name) => signals[name] === (end.status & 127)) ?? null;
  const ending = { ...result, signal, status: signal ? null : end.status >> 8 };
  const of = (...kinds) => entries.filter(({ kind }) => kinds.includes(kind));
  return { ...end, ...ending, ending, of };
}

function unchanged(argv, options) {
  const bare = run(argv.map(String), { cwd: tempDir(), env: options?.env });
  assert.notEqual(bare.status, 99, bare.stderr);
  const result = hooked(argv, options);
  assert.deepEqual(result.ending, bare);
  return result;
}

const sum = (entries, field) => entries.reduce((total, entry) => total + entry[field], 0);
const story = (result) =>
  result.of('signal', 'survived').map(({ kind, signal }) => `${kind} ${signal}`);
const [FAULT, SURVIVED, ABORT] = ['signal 11', 'survived 11', 'signal 6'];

describe('a crash', () => {
  const crash = (...words) => unchanged([crashing, ...words], { period: 0 });

  test('is posted with its stack, and waits for a slow reader', () => {
    const result = unchanged([crashing, 'fault'], { period: 0, manner: 'slow' });
    const [copy, ...others] = result.of('signal', 'survived', 'timer', 'catch up', 'note');
    assert.deepEqual(others, []);
    assert.deepEqual(
      [copy.signal, copy.address, copy.pid, copy.tid, copy.module, copy.hasMark],
      [signals.SIGSEGV, 24, result.pid, result.pid, 'crashing', 1],
    );
  });

  test('is each signal that kills for a fault, unless that is ignored', () => {
    for (const name of ['SEGV', 'BUS', 'ILL', 'FPE', 'ABRT', 'TRAP', 'SYS']) {
      const number = signals[`SIG${name}`];
      assert.deepEqual(story(crash('send', number)), [`signal ${number}`]);
      const ignored = crash('ignore', number);
      assert.deepEqual([ignored.stdout, story(ignored)], ['survived\nsurvived\n', []]);
    }
  });

  for (const scenario of ['overflow', 'thread_overflow', 'handled_overflow', 'blocked_thread']) {
    test(`is caught in ${scenario}`, () => {
      const result = crash(scenario);
      assert.deepEqual([result.signal, story(result)], ['SIGSEGV', [FAULT]]);
      assert.equal(result.of('signal')[0].hasMark, 1);
    });
  }

  test('kills once the mask has been restored, by whatever means', () => {
    assert.equal(crash('unblocked_by_jump', signals.SIGSEGV).signal, 'SIGSEGV');
    assert.equal(unchanged(['sh', '-c', '/bin/true; kill -SEGV $$']).signal, 'SIGSEGV');
  });

  test('of a forked child has its id', () => {
    const result = crash('forked');
    const [{ pid, tid }] = result.of('signal');
    assert.ok(pid === tid && pid !== result.pid);
  });

  test("reaches the program's handler with its flags, mask and stack", () => {
    const expected = [FAULT, SURVIVED, FAULT, SURVIVED, FAULT, SURVIVED, FAULT];
    assert.deepEqual(story(crash('every_flag')), expected);
  });

  test("leaves another signal's handler on the thread's stack", () => {
    assert.equal(crash('two_at_once').stdout, `${"on the thread's stack 1\n".repeat(2)}done\n`);
  });

  test('leaves the program its own dispositions to see', () => {
    assert.equal(unchanged([crashing, 'older_calls']).status, 0);
  });

  test('is not survived if the handler is reset, or abort goes on', () => {
    assert.deepEqual(story(crash('handled_once')), [FAULT, FAULT]);
    assert.deepEqual(story(crash('handled_abort', 0)), [ABORT]);
    assert.deepEqual(story(crash('handled_abort', 1)), [ABORT, 'survived 6']);
  });

  test('is told from thousands of faults that are handled', () => {
    const handled = Array(16).fill([FAULT, SURVIVED]).flat();
    for (const [index, last] of [[FAULT, ABORT], [FAULT], [FAULT], []].entries()) {
      const result = crash('collect', index);
      assert.deepEqual(story(result), [...handled, ...last]);
      const real = result.of('signal')[16];
      if (real) assert.deepEqual([real.address, real.module, real.hasMark], [24, 'crashing', 1]);
    }
  });

  test('does not wait for ever for a reader that is stuck', () => {
    assert.deepEqual(story(unchanged([crashing, 'fault'], { manner: 'stuck' })), [FAULT]);
  });

  test('dumps the core of the fault', needs('gdb'), (t) => {
    const cwd = tempDir();
    hooked(['sh', '-c', `ulimit -c unlimited; exec "${crashing}" fault`], { cwd });
    if (!existsSync(join(cwd, 'core'))) return t.skip('this machine puts cores elsewhere');
    const questions = ['p $_siginfo.si_code', 'p $_siginfo._sifields._sigfault.si_addr'];
    const asked = questions.flatMap((question) => ['-ex', question]);
    const { stdout } = run(['gdb', '-batch', '-nx', '-readnever', ...asked, crashing, 'core'], {
      cwd,
    });
    assert.match(stdout, /^#0 .* in fault \(\)\n\$1 = 1\n\$2 = \(void \*\) 0x18$/m);
    assert.ok(readFileSync(join(cwd, 'core')).length < 8e6);
  });
});

const needsTimers = { skip: !hooked(['true']).hasTimers && 'the kernel is too old' };

describe('timers', needsTimers, () => {
  const ticks = (scenario) => unchanged([ticking, scenario]).of('timer');

  test('copy the whole stack of each thread and child, though all signals are blocked', () => {
    const copies = ticks('everywhere');
    const threads = [...new Set(copies.map(({ tid }) => tid))];
    assert.equal(threads.length, 4);
    for (const thread of threads) {
      const own = copies.filter(({ tid }) => tid === thread);
      const later = sum(own.slice(1), 'cpu');
      assert.ok(later > 0 && later < own.at(-1).time - own[0].time + 5 * MS, JSON.stringify(own));
      assert.ok(own.some(({ hasMark, module }) => hasMark && module === 'ticking'));
    }
    assert.ok(copies.every(({ bytes }) => bytes < 16384));
  });

  test('interrupt no call, and say that they went off in one', () => {
    const copies = ticks('never_interrupted');
    assert.ok(sum(copies, 'afterCall') > copies.length / 2);
  });

  test('count page faults', () => {
    const faults = sum(ticks('touch_pages'), 'faults');
    assert.ok(faults >= 1024 && faults < 1300, `${faults}`);
  });

  test('copy the stack of a fiber, as far as it can be read', () => {
    assert.ok(ticks('fiber').some(({ hasMark, bytes }) => hasMark && bytes > 60000));
  });

  for (const scenario of ['alternate_stacks', 'starts_programs']) {
    test(`go on through ${scenario}`, () => assert.ok(ticks(scenario).length > 2));
  }

  for (const seed of process.env.JUDDER_SEED ? [process.env.JUDDER_SEED] : [1, 2, 3]) {
    test(`are not seen by random calls on masks and dispositions, with seed ${seed}`, () => {
      assert.equal(unchanged([ticking, 'random_calls', seed]).status, 0);
    });
  }

  const unseen = [
    'waits_on_ring',
    'leaves_nothing',
    'waits_for_signals',
    'takes_sent_signals',
    'wants_the_signal',
  ];
  for (const scenario of unseen) {
    test(`are not seen by ${scenario}`, () => {
      assert.equal(unchanged([ticking, scenario]).status, 0);
    });
  }

  test('stop before a seccomp filter can kill for them', () => {
    for (const words of [['filtered', 0], ['filtered', 1], ['inherits_filter']]) {
      assert.match(unchanged([crashing, ...words]).stdout, /filtered/);
    }
  });

  test('have their last copies read before the process exits', () => {
    const [first] = hooked([ticking, 'work', 20], { manner: 'slow' }).of('timer');
    assert.equal(first.isAlive, 1);
  });
});

describe('the recorder is asked to catch up', () => {
  test('as a process begins or forks', () => {
    const pids = hooked([crashing, 'forked'])
      .of('catch up')
      .map(({ pid }) => pid);
    assert.equal(new Set(pids).size, 2);
  });

  test('before a library that has been loaded is removed', () => {
    const cwd = tempDir();
    copyFileSync(program('libbusy_plugin.so'), join(cwd, 'plugin.so'));
    const result = hooked([waking, 'remove_plugin'], { cwd, manner: 'slow', period: 1e10 });
    const seen = result
      .of('catch up')
      .map(({ isAlive, hasRemovedFile }) => [isAlive, hasRemovedFile]);
    assert.deepEqual(seen, [
      [1, 0],
      [1, 0],
    ]);
  });
});

describe('wake notes', () => {
  const notes = (result) => result.of('note').map(({ object, size }) => `${object} ${size}\n`);

  test('name the objects that are awaited', () => {
    const result = hooked([waking, 'objects'], { manner: 'awaiting' });
    assert.deepEqual([result.status, notes(result).join('')], [0, result.stdout]);
    assert.ok(result.of('note').every(({ tid }) => tid === result.pid));
    assert.deepEqual(notes(hooked([waking, 'objects'])), []);
  });

  test('name each descriptor that is written to, if there is a period', () => {
    const result = unchanged([waking, 'descriptors']);
    assert.equal(notes(result).join(''), result.stdout);
    assert.deepEqual(notes(hooked([waking, 'descriptors'], { period: 0 })), []);
  });

  for (const scenario of ['cancel', 'old_condition']) {
    test(`leave ${scenario} working`, () => assert.equal(hooked([waking, scenario]).status, 0));
  }
});

describe('other kinds of program run as they did:', () => {
  const source = `
    #include <pthread.h>
    #include <stdio.h>
    static void *greet(void *text) { puts(text); return 0; }
    int main(void) {
        pthread_t thread;
        pthread_create(&thread, 0, greet, "hello");
        return pthread_join(thread, 0);
    }`;

  /** Null if this machine cannot build and run it. */
  function compiled([compiler, ...flags], text = source) {
    const path = tempFile('program');
    writeFileSync(`${path}.c`, text);
    const works =
      has(compiler) &&
      run([compiler, `${path}.c`, '-o', path, ...flags]).status === 0 &&
      run(['sh', '-c', path]).status === 0;
    return works ? path : null;
  }

  const kinds = {
    static: [['cc', '-static']],
    musl: [['musl-gcc']],
    'with ASan': [['cc', '-fsanitize=address']],
    "with Clang's ASan": [['clang', '-fsanitize=address']],
    'with TSan': [['cc', '-fsanitize=thread']],
    '32-bit': [
      ['cc', '-m32', '-nostdlib', '-pie', '-fPIE'],
      'void _start(void) { __asm__("int $0x80" : : "a"(1), "b"(0)); }',
    ],
  };
  for (const [name, recipe] of Object.entries(kinds)) {
    test(name, (t) => {
      const path = compiled(...recipe);
      if (!path) return t.skip('this machine cannot run one');
      unchanged([path]);
      if (name === 'with ASan') unchanged(['env', 'ASAN_OPTIONS=detect_leaks=0', path]);
    });
  }

  test('with an older glibc, for which the library names no versions', needs('objdump'), () => {
    const { stdout } = run(['objdump', '-p', join(build, 'hooks/libjudder_hooks.so')]);
    assert.match(stdout, /NEEDED/);
    assert.doesNotMatch(stdout, /Version References/);
  });

  test('in another PID namespace', (t) => {
    const inside = ['unshare', '--user', '--map-root-user', '--pid', '--fork'];
    if (run([...inside, 'true']).status !== 0) return t.skip('namespaces are refused');
    assert.deepEqual(story(unchanged([...inside, crashing, 'forked'])), []);
  });

  test('as a user who cannot read the library', needsRoot, () => {
    const judder = copyJudder(tempDir());
    const [, ...words] = recordCommand(tempFile(), [...asNobody, 'echo', 'hello']);
    const { stdout, stderr } = run([judder, ...words]);
    assert.equal(stdout, 'hello\n');
    assert.doesNotMatch(stderr, /LD_PRELOAD/);
  });
});

describe('judder record', () => {
  const showHooks = ['sh', '-c', 'echo "$LD_PRELOAD"; grep -c libjudder_hooks /proc/$$/maps; true'];
  const recordWith = (judder, argv, options) =>
    run([judder, ...recordCommand(tempFile(), argv).slice(1)], options);

  test("preloads the library before the user's own", () => {
    const { stdout } = record(showHooks, {
      env: { LD_PRELOAD: 'libm.so.6', ASAN_OPTIONS: 'verify_asan_link_order=0' },
    });
    assert.match(stdout, /^[^:]*libjudder_hooks.so:libm.so.6\n[1-9]/);
  });

  test('keeps it under a launcher that replaces or removes LD_PRELOAD', () => {
    const under = (script) => record(['sh', '-c', `${script}; exec "$@"`, 'sh', ...showHooks]);
    assert.match(under('LD_PRELOAD=libm.so.6').stdout, /^[^:]*_hooks.so:libm.so.6\n[1-9]/);
    assert.match(under('unset LD_PRELOAD').stdout, /^[^:]*_hooks.so\n[1-9]/);
    assert.equal(under('unset LD_PRELOAD JUDDER_STACK_COPIES').stdout, '\n0\n');
  });

  test('gives an emptied environment the recorder back, and nothing else', () => {
    const lines = (words) =>
      record([...words, '/usr/bin/env'])
        .stdout.trim()
        .split('\n');
    const given = lines(['env', '-i', 'A=1']);
    assert.deepEqual(given.map((line) => line.split('=')[0]).sort(), [
      'A',
      'JUDDER_RECORDER',
      'JUDDER_STACK_COPIES',
      'LD_PRELOAD',
      'XDG_CONFIG_DIRS',
    ]);
    assert.match(lines(['env', 'XDG_CONFIG_DIRS=/a']).join('\n'), /^XDG_CONFIG_DIRS=\/a:.*hooks$/m);
  });

  for (const call of ['system', 'popen'])
    test(`keeps it through ${call}()`, () => {
      const { stdout } = record([program('shelling'), call, `sh -c '${showHooks[2]}'; exit 3`]);
      assert.match(stdout, /^[^:]*_hooks.so:it's absent.so\n[1-9]\d*\nstatus 3\n$/);
    });

  test('preloads it once under another recorder', () => {
    const { stdout } = record(recordCommand(tempFile(), showHooks));
    assert.match(stdout, /^[^:]*libjudder_hooks.so\n[1-9]/);
  });

  test('leaves it out with --no-hooks', () => {
    const { stdout } = run([
      judderPath,
      'record',
      '--no-hooks',
      '-o',
      tempFile(),
      '--',
      ...showHooks,
    ]);
    assert.equal(stdout, '\n0\n');
  });

  test('finds it in a directory with a space and a colon', () => {
    const directory = join(tempDir(), 'my games: $LIB');
    mkdirSync(directory);
    const { stdout, stderr } = recordWith(copyJudder(directory), showHooks);
    assert.match(stdout, /\n[1-9]/);
    assert.doesNotMatch(stderr, /LD_PRELOAD/);
  });

  test('goes on without it, and says once what is lost', () => {
    const [judder, trace] = [tempFile('judder'), tempFile()];
    copyFileSync(judderPath, judder);
    const { status, stderr } = run([
      judder,
      'record',
      '-o',
      trace,
      '--',
      program('frame_loop'),
      '3',
      '1',
    ]);
    assert.equal(status, 0);
    assert.match(stderr, /^judder: .*libjudder_hooks.so is not there; so crashes leave no .*\n$/);
    assert.ok(info(trace).zones > 0);
  });
});

test('the library needs no privileges', needsRoot, (t) => {
  const cwd = mkdtempSync(join(tmpdir(), 'judder-nobody-'));
  t.after(() => rmSync(cwd, { recursive: true }));
  chmodSync(cwd, 0o777);
  copyJudder(cwd);
  copyFileSync(join(build, 'read_copies'), join(cwd, 'read_copies'));
  copyFileSync(crashing, join(cwd, 'crashing'));
  const reader = [...asNobody, './read_copies'];
  const [copy] = hooked(['./crashing', 'thread_overflow'], { cwd, reader }).of('signal');
  assert.deepEqual([copy.module, copy.hasMark, copy.bytes], ['crashing', 1, 512 << 10]);
});
