// The names of samples: from every sort of debug information, and only from the file that ran.
import assert from 'node:assert/strict';
import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, assertHas, diagnosticCounts, lineOf } from '../support/checks.mjs';
import { info, judder, sql } from '../support/judder.mjs';
import { needsNamespace, unshare } from '../support/namespaces.mjs';
import { judderPath, root, tempDir, tempFile } from '../support/paths.mjs';
import { needsPerf, recordSamples } from '../support/perf.mjs';
import { run, start, until } from '../support/processes.mjs';

const SOURCE = 'tests/programs/sampled/busy.c';
const WORK = ['split', '12'];
const perf = needsPerf();

const threadStates = (pid) =>
  readdirSync(`/proc/${pid}/task`).map(
    (tid) => readFileSync(`/proc/${pid}/task/${tid}/stat`, 'utf8').match(/\) (.)/)[1],
  );

function succeed(argv, options) {
  const { status, stdout, stderr } = run(argv, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** Builds busy.c in a directory of its own, where any .dwo file goes too. */
function build(command) {
  const cwd = tempDir();
  const words = [...command.split(' '), '-O2', '-fno-omit-frame-pointer', '-D_GNU_SOURCE', '-w'];
  succeed([...words, '-c', join(root, SOURCE), '-o', 'busy.o'], { cwd });
  succeed([...words, 'busy.o', '-o', 'busy', '-pthread', '-ldl'], { cwd });
  return join(cwd, 'busy');
}

const dwoOf = (executable) => `${executable}.dwo`;
const sitesOf = (trace) => sql(trace, 'SELECT DISTINCT name, file, line FROM zone');
const isAddress = (name) => /^busy\+0x[\da-f]+$/.test(name);
const namesOf = (trace) => sitesOf(trace).map(({ name }) => name);

function recordWork(argv) {
  const { trace, status, stderr } = recordSamples([...argv, ...WORK]);
  assert.equal(status, 0, stderr);
  return trace;
}

function startSampling(target) {
  const trace = tempFile();
  const options = ['--frequency=0', '--sample', '1000', '-o', trace];
  return { trace, recorder: start([judderPath, 'record', ...options, ...target]) };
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
