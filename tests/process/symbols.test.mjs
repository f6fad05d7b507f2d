// The names of samples: from every sort of debug information, and only from the file that ran.
import assert from 'node:assert/strict';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, assertHas, diagnosticCounts, lineOf } from '../support/checks.mjs';
import { build, SOURCE, stacksSoFar, startSampling, succeed } from '../support/debug-builds.mjs';
import { info, judder, sql } from '../support/judder.mjs';
import { needsNamespace, unshare } from '../support/namespaces.mjs';
import { judderPath, program, root, tempDir, tempFile } from '../support/paths.mjs';
import { needsPerf, recordSamples } from '../support/perf.mjs';
import { start, until } from '../support/processes.mjs';

const WORK = ['split', '12'];
const perf = needsPerf();

const threadStates = (pid) =>
  readdirSync(`/proc/${pid}/task`).map(
    (tid) => readFileSync(`/proc/${pid}/task/${tid}/stat`, 'utf8').match(/\) (.)/)[1],
  );

const dwoOf = (executable) => `${executable}.dwo`;
const sitesOf = (trace) => sql(trace, 'SELECT DISTINCT name, file, line FROM zone');
const isAddress = (name) => /^busy\+0x[\da-f]+$/.test(name);
const namesOf = (trace) => sitesOf(trace).map(({ name }) => name);

function recordWork(argv) {
  const { trace, status, stderr } = recordSamples([...argv, ...WORK]);
  assert.equal(status, 0, stderr);
  return trace;
}

// To open a pipe that nobody writes to never returns. The wait goes on beside the other tests.
function startHanging() {
  const executable = build('gcc -g -gsplit-dwarf');
  rmSync(dwoOf(executable));
  succeed(['mkfifo', dwoOf(executable)]);
  return startSampling(['--', executable, ...WORK]);
}
const hanging = !perf.skip && startHanging();

describe('debug information', perf, () => {
  for (const compiler of ['gcc', 'clang']) {
    for (const options of [
      '-gdwarf-4',
      '-gdwarf-5',
      '-gdwarf-4 -gsplit-dwarf',
      '-gdwarf-5 -gsplit-dwarf',
    ]) {
      test(`gives files, lines and inlined calls: ${compiler} ${options}`, () => {
        const executable = build(`${compiler} ${options}`);
        const trace = recordWork([executable]);
        assertClean(trace);
        const sites = sitesOf(trace);
        for (const name of process.arch === 'x64' ? ['churn', 'inlined'] : ['churn']) {
          const site = sites.find((each) => each.name === name);
          assert.ok(site?.file?.endsWith(SOURCE), JSON.stringify(sites));
          assert.equal(site.line, lineOf(SOURCE, `void ${name}(`));
        }
        if (!options.includes('split')) return;
        rmSync(dwoOf(executable));
        assert.ok(namesOf(recordWork([executable])).includes('churn'));
      });
    }
  }

  /** The places in an ELF file of the sections whose names match. */
  function sectionsOf(file, pattern) {
    const rows = succeed(['readelf', '--wide', '--section-headers', file]).matchAll(
      /\] (\S+) +\S+ +[\da-f]{8,} ([\da-f]+) ([\da-f]+)/g,
    );
    return [...rows]
      .filter(([, name]) => pattern.test(name))
      .map(([, , offset, size]) => ({ offset: parseInt(offset, 16), size: parseInt(size, 16) }));
  }

  const { JUDDER_SEED, JUDDER_SEEDS = 16 } = process.env;
  const seeds = JUDDER_SEED ? [Number(JUDDER_SEED)] : [...Array(Number(JUDDER_SEEDS)).keys()];

  test('that is corrupt leaves a whole trace with the names of the symbols', () => {
    const builds = ['gcc -gdwarf-4', 'clang -gdwarf-5', 'gcc -g -gsplit-dwarf'].map(build);
    const files = [...builds, dwoOf(builds[2])];
    const sections = files.map((file) => sectionsOf(file, /^\.(debug_|eh_frame)/));
    for (const seed of seeds) {
      let state = seed * 7919 + 1;
      const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
      const which = seed % files.length;
      const sound = readFileSync(files[which]);
      const bytes = Buffer.from(sound);
      for (let left = 1 << below(8); left > 0; left--) {
        const { offset, size } = sections[which][below(sections[which].length)];
        bytes[offset + below(size)] = [0, 0xff, below(256)][below(3)];
      }
      writeFileSync(files[which], bytes);
      const { trace, status } = recordSamples([builds[Math.min(which, 2)], ...WORK]);
      writeFileSync(files[which], sound);
      assert.equal(status, 0, `seed ${seed}`);
      assert.ok(info(trace).complete && namesOf(trace).includes('churn'), `seed ${seed}`);
    }
  });

  // libdw walks the entries by recursion.
  test('that crashes its reader costs only the files and lines', () => {
    const nested = tempFile('nested.s');
    writeFileSync(
      nested,
      `.section .debug_abbrev
       .byte 1, 0x11, 1, 0x11, 1, 0x12, 1, 0, 0 /* a unit, with its first and last address */
       .byte 2, 0x0b, 1, 0, 0, 0                /* a block with children */
       .section .debug_info
       .long 2f - 1f
       1: .short 4
       .long 0
       .byte 8, 1
       .quad 1, 1 << 40
       .fill 1000000, 1, 2
       .fill 1000001, 1, 0
       2: .section .note.GNU-stack\n`,
    );
    const executable = build('gcc');
    succeed(['gcc', `${executable}.o`, nested, '-o', executable, '-pthread', '-ldl']);
    const under = ['prlimit', `--stack=${4 << 20}`];
    const { trace } = recordSamples([executable, ...WORK], { under });
    assert.deepEqual(diagnosticCounts(info(trace)), { missing_symbols: 1 });
    assert.ok(namesOf(trace).includes('churn'));
  });

  test('of another build is not used, though there is no build id to tell by', () => {
    const executable = build('gcc -g -Wl,--build-id=none');
    const debug = `${executable}.debug`;
    succeed(['objcopy', '--only-keep-debug', executable, debug]);
    succeed(['objcopy', '--strip-all', `--add-gnu-debuglink=${debug}`, executable]);
    assert.ok(namesOf(recordWork([executable])).includes('churn'));
    succeed(['objcopy', '--redefine-sym', 'churn=impostor', debug]);
    const names = namesOf(recordWork([executable]));
    assert.ok(names.some(isAddress) && !names.includes('impostor'), names.join());
  });

  test('that cannot be read in time costs only the files and lines', async () => {
    assertHas(await hanging.recorder.ended, { status: 0 });
    assert.deepEqual(diagnosticCounts(info(hanging.trace)), { missing_symbols: 1 });
    assertHas(
      sitesOf(hanging.trace).find(({ name }) => name === 'churn'),
      { file: null },
    );
    // The ten seconds of waiting came after the program's end.
    const [{ end_ns }] = sql(hanging.trace, 'SELECT max(end_ns) AS end_ns FROM zone');
    assert.ok(info(hanging.trace).duration_ns - end_ns < 8e9);
  });
});

describe('C++ functions have their scopes, and calls their lines', perf, () => {
  const source = 'tests/programs/sampled/scopes.cpp';
  const lambda = lineOf(source, '[steps]');
  for (const command of [
    'g++ -g -flto',
    'g++ -gdwarf-4 -gz',
    'g++ -g -Wl,--compress-debug-sections=zstd',
    'clang++ -g',
  ])
    test(command, () => {
      const cwd = tempDir();
      succeed([...command.split(' '), '-O2', relative(cwd, join(root, source))], { cwd });
      const { trace } = recordSamples([join(cwd, 'a.out')]);
      const frames = sql(
        trace,
        `SELECT function, file, line FROM stack_frame(
           (SELECT stack_id FROM stack_sample WHERE stack LIKE '%spin')) WHERE level > 0`,
      );
      const expected = [
        [/^engine::\(anonymous namespace\)::Body::step$/, lineOf(source, '// innermost')],
        [/^engine::simulate.*::(\{lambda.*\}|\$_0)::operator\(\)$/, lambda],
        [/^engine::each<engine::simulate/, lineOf(source, 'job();')],
        [/^engine::simulate$/, lambda],
        [/^main$/, lineOf(source, 'int main')],
      ];
      assert.equal(frames.length, expected.length);
      for (const [level, [name, line]] of expected.entries()) {
        assert.match(frames[level].function, name);
        assert.equal(resolve('/elsewhere/a/b/c/d', frames[level].file), join(root, source));
        assert.equal(frames[level].line, line);
      }
    });
});

// In a user namespace, not even root can open a deleted file through /proc.
const unprivileged = needsNamespace(unshare('--mount'));

describe('a library that was deleted before the recorder came', perf, () => {
  async function sampleDeleted(library, first = 'true') {
    const trace = tempFile();
    const script = `${first}; ${program('busy')} plugin 100000 ${library} & echo "pid $!"
      until grep -q 'r-xp.*${library}' /proc/$!/maps; do sleep 0.01; done; rm ${library}
      exec ${judderPath} record --frequency=0 --sample 1000 -o ${trace} --pid $!`;
    const recorder = start([...unshare('--mount'), 'sh', '-c', script]);
    const [, pid] = await recorder.expect(/pid (\d+)\n/);
    await until(() => /run_plugin;.*;/.test(stacksSoFar(trace)));
    process.kill(Number(pid));
    await recorder.ended;
    return trace;
  }

  function compile(style) {
    const library = tempFile('plugin.so');
    const source = join(root, 'tests/programs/sampled/plugin.cpp');
    succeed([
      'g++',
      '-g',
      '-O1',
      '-shared',
      '-fPIC',
      `-Wl,--hash-style=${style}`,
      source,
      '-o',
      library,
    ]);
    return library;
  }

  const RELAX = 'engine::Solver<unsigned int>::relax';

  for (const style of ['gnu', 'sysv'])
    test(`has the names that it exports: ${style}`, unprivileged, async () => {
      const trace = await sampleDeleted(compile(style));
      assert.ok(stacksSoFar(trace).includes(`run_plugin;run;${RELAX}`), stacksSoFar(trace));
    });

  const skip = unprivileged.skip || !existsSync('/usr/lib/debug');
  test('has the lines of a debug file with its build id', { skip }, async () => {
    const [library, tree] = [compile('gnu'), tempDir()];
    const [, folder, rest] = succeed(['readelf', '-n', library]).match(/Build ID: (..)(\w+)/);
    mkdirSync(join(tree, '.build-id', folder), { recursive: true });
    const debug = join(tree, '.build-id', folder, `${rest}.debug`);
    succeed(['objcopy', '--only-keep-debug', library, debug]);
    const trace = await sampleDeleted(library, `mount --bind ${tree} /usr/lib/debug`);
    assert.match(sitesOf(trace).find(({ name }) => name === RELAX).file, /plugin\.cpp$/);
  });
});

for (const id of ['sha1', 'none']) {
  describe(`with --build-id=${id}, samples get no names from another file`, perf, () => {
    const compile = (options) => build(`gcc -g -Wl,--build-id=${id}${options}`);
    const [genuine, impostor] = [compile(''), compile(' -Dchurn=impostor')];

    function copyOf(executable) {
      const copy = tempFile('busy');
      copyFileSync(executable, copy);
      return copy;
    }

    /** The program is kept from working, and so from exiting, until the recorder has flushed. */
    async function sampleWaiting(argv) {
      const { trace, recorder } = startSampling(['--', ...argv, 'waiting', '12']);
      await recorder.expect(/ready/);
      await flushedTwice(trace);
      recorder.write('\n');
      assertHas(await recorder.ended, { status: 0 });
      return trace;
    }

    async function flushedTwice(trace) {
      const duration = () => judder(['info', trace]).stdout.match(/^ +duration +([1-9].*)/m)?.[1];
      const first = await until(duration);
      const second = await until(() => duration() !== first && duration());
      await until(() => duration() !== second);
    }

    function assertGenuine(trace) {
      const names = namesOf(trace);
      assert.ok(names.includes('churn') && !names.includes('impostor'), names.join());
    }

    const mounts = needsNamespace(unshare('--mount'));

    test('that has its path outside a mount namespace', mounts, async () => {
      const path = copyOf(impostor);
      const script = `mount --bind ${genuine} ${path} && exec ${path} "$@"`;
      assertGenuine(await sampleWaiting([...unshare('--mount'), 'sh', '-c', script, 'sh']));
    });

    test('that has its path outside a chroot', mounts, async () => {
      const [path, jail] = [copyOf(impostor), tempDir()];
      mkdirSync(join(jail, dirname(path)), { recursive: true });
      copyFileSync(genuine, join(jail, path));
      for (const [library] of succeed(['ldd', genuine]).matchAll(/\/\S+/g)) {
        mkdirSync(join(jail, dirname(library)), { recursive: true });
        copyFileSync(library, join(jail, library));
      }
      assertGenuine(await sampleWaiting([...unshare(`--root=${jail}`), path]));
    });

    test('that has replaced a running program', async () => {
      const path = copyOf(genuine);
      const busy = start([path, 'waiting', '12']);
      await busy.expect(/ready/);
      renameSync(copyOf(impostor), path);
      const { trace, recorder } = startSampling(['--pid', String(busy.pid)]);
      await flushedTwice(trace);
      busy.write('\n');
      await Promise.all([busy.ended, recorder.ended]);
      assertGenuine(trace);
    });

    test('that had its inode before', async () => {
      const path = copyOf(impostor);
      const waiting = `${path} waiting 12`;
      const steps = [
        waiting,
        'echo between',
        'read go',
        `cp ${genuine} ${path}`,
        `exec ${waiting}`,
      ];
      const { trace, recorder } = startSampling(['--', 'sh', '-c', steps.join('; ')]);
      for (const awaited of [/ready/, /between/, /ready[^]*ready/]) {
        await recorder.expect(awaited);
        await flushedTwice(trace);
        recorder.write('\n');
      }
      await recorder.ended;
      const rows = sql(
        trace,
        `SELECT group_concat(DISTINCT z.name) AS names FROM zone z JOIN track t ON t.id = z.track_id
         WHERE z.name IN ('churn', 'impostor') GROUP BY t.pid ORDER BY min(z.start_ns)`,
      );
      assert.deepEqual(rows, [{ names: 'impostor' }, { names: 'churn' }]);
    });

    for (const [verb, title] of [
      ['mv', 'replaced'],
      ['cp', 'been written over'],
    ])
      test(`that has ${title} a program which is gone, and the trace says so`, async () => {
        const path = copyOf(genuine);
        const steps = [
          'echo ready',
          'read go',
          `${path} ${WORK.join(' ')}`,
          // The times of files are as coarse as a tick of the kernel.
          'sleep 0.02',
          `${verb} ${copyOf(impostor)} ${path}`,
          'echo gone',
        ];
        const { trace, recorder } = startSampling(['--', 'sh', '-c', steps.join('; ')]);
        await recorder.expect(/ready/);
        recorder.kill('SIGSTOP');
        await until(() => threadStates(recorder.pid).every((state) => state === 'T'));
        recorder.write('\n');
        await recorder.expect(/gone/);
        recorder.kill('SIGCONT');
        await recorder.ended;
        const names = namesOf(trace);
        assert.ok(names.includes('[busy]') && !names.includes('impostor'), names.join());
        assert.equal(diagnosticCounts(info(trace)).missing_symbols, 1);
      });
  });
}
