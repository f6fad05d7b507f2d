// Native stacks and thread states, from the kernel's perf events.
import assert from 'node:assert/strict';
import { chmodSync, copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, diagnosticCounts, lineOf } from '../support/checks.mjs';
import { info, judder, record, report, sql } from '../support/judder.mjs';
import { copyJudder, judderPath, program, tempFile } from '../support/paths.mjs';
import { needsPerf, recordSamples, samplingWays, switchesRemark } from '../support/perf.mjs';
import { run, start, until } from '../support/processes.mjs';

const MS = 1e6;
const perf = needsPerf();
const unwinds = { skip: process.arch !== 'x64' && 'only x86-64 unwinds by tables' };

/** The estimated time on each native call path, as {'main/split': ns}. */
function nativeTimes(trace) {
  const rows = report(trace, '--kind', 'native', '--by', 'path');
  return Object.fromEntries(rows.map((row) => [row.path.join('/'), row.total_ns]));
}

/** Holds the trace to what the program measured of itself. */
function assertSplit({ trace, stdout }, root = 'main') {
  const { larger_ns, smaller_ns } = JSON.parse(stdout.match(/{.*}/)[0]);
  const times = nativeTimes(trace);
  const [larger, smaller] = ['larger/inlined', 'smaller'].map(
    (path) => times[`${root}/split/${path}/churn`],
  );
  const miss = larger / (larger + smaller) - larger_ns / (larger_ns + smaller_ns);
  assert.ok(Math.abs(miss) < 0.1, `${JSON.stringify(times)} against ${stdout}`);
}

/** A zone's time by the state of its thread. */
function statesOf(trace, name) {
  const rows = sql(
    trace,
    `SELECT s.state, z.dur_ns, sum(min(s.end_ns, z.end_ns) - max(s.start_ns, z.start_ns)) AS ns
     FROM zone z JOIN thread_state s
       ON s.track_id = z.track_id AND s.start_ns < z.end_ns AND s.end_ns > z.start_ns
     WHERE z.name = '${name}' GROUP BY s.state`,
  );
  assert.equal(
    rows.reduce((sum, row) => sum + row.ns, 0),
    rows[0].dur_ns,
  );
  const none = { running: 0, sleeping: 0, preempted: 0 };
  return { ...none, ...Object.fromEntries(rows.map((row) => [row.state, row.ns])) };
}

describe('native stacks', perf, () => {
  test('split the time of a program without the client as it ran', unwinds, () => {
    const result = recordSamples([program('busy'), 'split', '100']);
    assert.deepEqual([result.status, result.stderr], [0, '']);
    assertSplit(result);
    assertClean(result.trace, { zones: 0, threads: 1, processes: 1 });
    assert.equal(info(result.trace).thread_list[0].process, 'busy');
    const [place] = sql(result.trace, `SELECT file, line, system FROM zone WHERE name = 'smaller'`);
    const source = 'tests/programs/sampled/busy.c';
    assert.ok(place.file.endsWith(source), place.file);
    assert.deepEqual([place.line, place.system], [lineOf(source, 'void smaller('), 'busy']);
  });

  test('come from a thread that was running before the recorder', unwinds, async () => {
    const busy = start([program('busy'), 'waiting', '60']);
    await busy.expect(/ready/);
    const trace = tempFile();
    const pid = String(busy.pid);
    const recorder = start([judderPath, 'record', '--sample', '1000', '-o', trace, '--pid', pid]);
    // Its first flush comes after it has attached.
    await until(() => judder(['info', trace]).stdout.match(/^ +duration +[1-9]/m));
    busy.write('\n');
    const [{ stdout }, { status, stderr }] = await Promise.all([busy.ended, recorder.ended]);
    assert.deepEqual([status, stderr], [0, '']);
    assertSplit({ trace, stdout }, 'split_on_request');
    assert.ok(sql(trace, `SELECT 1 FROM thread_state WHERE state = 'running'`).length > 0);
  });

  test('need no privileges', { skip: process.getuid() !== 0 && 'the others had none' }, (t) => {
    const directory = mkdtempSync(join(tmpdir(), 'judder-nobody-'));
    t.after(() => rmSync(directory, { recursive: true }));
    chmodSync(directory, 0o777);
    const [copy, busy, trace] = ['judder', 'busy', 't.judder'].map((name) => join(directory, name));
    copyJudder(directory);
    copyFileSync(program('busy'), busy);
    const under = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];
    const result = recordSamples([busy, 'split', '30'], { under, judder: copy, trace });
    if (Number(readFileSync('/proc/sys/kernel/perf_event_paranoid', 'utf8')) > 2 && result.stderr)
      return assert.match(result.stderr, /sysctl kernel.perf_event_paranoid=2/);
    assert.deepEqual([result.status, result.stderr], [0, '']);
    assert.ok(nativeTimes(trace)['main/split'] > 0);
    assert.ok(sql(trace, 'SELECT count(*) AS n FROM thread_state')[0].n > 0);

    // Nearly all of this is time in system calls, which the kernel may not sample for this user.
    const zeros = ['dd', 'if=/dev/zero', 'of=/dev/null', 'bs=16M', 'count=200'];
    assert.equal(recordSamples(zeros, { under, judder: copy, trace }).status, 0);
    const [{ charted, running }] = sql(
      trace,
      `SELECT (SELECT sum(dur_ns) FROM zone WHERE depth = 0) AS charted,
              (SELECT sum(dur_ns) FROM thread_state WHERE state = 'running') AS running`,
    );
    assert.ok(charted > running / 2, `${charted} ns of ${running}`);
  });

  test('have C++ names from a library loaded later, in a grandchild', unwinds, () => {
    const command = `${program('busy')} plugin 60 ${program('libbusy_plugin.so')}; true`;
    const { trace } = recordSamples(['sh', '-c', command]);
    const name = 'engine::Solver<unsigned int>::relax';
    assert.ok(nativeTimes(trace)[`run_plugin/run/${name}`] > 0);
    const [found] = sql(
      trace,
      `SELECT z.function, z.line, thread.name FROM zone z JOIN track t ON t.id = z.track_id
       JOIN track thread ON thread.id = t.parent_id WHERE z.name = '${name}'`,
    );
    const line = lineOf('tests/programs/sampled/plugin.cpp', 'Number relax(');
    assert.deepEqual(found, { function: `${name}(long) const`, line, name: 'Plugged' });
  });

  test('take names from a separate debug file, and else from the module and an address', () => {
    const stripped = tempFile('stripped');
    const debug = `${stripped}.debug`;
    run(['objcopy', '--only-keep-debug', program('busy'), debug]);
    run(['objcopy', '--strip-all', `--add-gnu-debuglink=${debug}`, program('busy'), stripped]);
    const names = () => {
      const { trace } = recordSamples([stripped, 'split', '15']);
      return report(trace, '--kind', 'native', '--by', 'zone').map((row) => row.name);
    };
    assert.ok(names().includes('churn'));
    writeFileSync(debug, 'no longer an ELF file');
    const bare = names();
    const address = run(['nm', program('busy')]).stdout.match(/^0*(\w+) t churn/m)[1];
    assert.ok(!bare.includes('churn') && bare.includes(`stripped+0x${address}`), bare.join());
  });

  test('are whole through frames of 20 kB without the hooks too', () => {
    const trace = tempFile();
    const argv = [program('busy_frameless'), 'vast', '100'];
    judder(['record', '--sample=1000', '--no-hooks', '-o', trace, '--', ...argv]);
    const times = nativeTimes(trace);
    assert.ok(times[`main/${'plunge/'.repeat(10)}churn`] > 4 * (times['[unknown callers]'] ?? 0));
  });

  test('share their thread’s track with the client, whichever saw it first', () => {
    const { trace } = recordSamples([program('scheduled'), 'late', '40']);
    const tracks = sql(trace, 'SELECT * FROM track WHERE tid');
    const late = tracks.find(({ name }) => name === 'Late');
    const kinds = tracks.filter(({ tid }) => tid === late.tid).map((t) => [t.kind, t.parent_id]);
    assert.deepEqual(kinds, [
      ['thread', null],
      ['native', late.id],
    ]);
    // A sanitizer may start a process of its own.
    assert.equal(info(trace).processes, new Set(tracks.map(({ pid }) => pid)).size);
    const [{ first }] = sql(
      trace,
      `SELECT min(start_ns) AS first FROM zone JOIN track ON id = track_id WHERE parent_id = ${late.id}`,
    );
    assert.ok(first < late.started_ns);
  });
});

for (const [way, under, options] of samplingWays())
  describe(`stacks ${way}`, options, () => {
    /** The stack of most samples, which has to be that of over four in five in the program. */
    function usualStack(argv) {
      const { trace, status, stderr } = recordSamples(argv, { under });
      assert.deepEqual([status, stderr], [0, '']);
      assertClean(trace);
      const [usual] = sql(
        trace,
        `SELECT stack, max(stack_id) AS id, 1.0 * count(*) / sum(count(*)) OVER () AS share
         FROM stack_sample WHERE mode = 'user' AND (stack LIKE '%churn' OR stack LIKE '%relax')
         GROUP BY 1 ORDER BY 3 DESC`,
      );
      assert.ok(usual.share > 0.8, JSON.stringify(usual));
      return { trace, ...usual };
    }

    test('are whole through frames of 20 kB, with or without frame pointers', () => {
      for (const name of ['busy', 'busy_frameless'])
        assert.equal(
          usualStack([program(name), 'vast', '100']).stack,
          `main;${'plunge;'.repeat(10)}churn`,
        );
    });

    test('are whole through the handler of a signal', () => {
      const { stack } = usualStack([program('busy_frameless'), 'handler', '40']);
      assert.match(stack, /^main;interrupt;raise;.*;handle;churn$/);
    });

    test('have the modules, addresses, inlined calls and lines', () => {
      const executable = program('busy_frameless');
      const { trace } = recordSamples([executable, 'split', '20'], { under });
      const frames = sql(
        trace,
        `SELECT * FROM stack_frame((SELECT stack_id FROM stack_sample WHERE stack LIKE '%inlined;churn'))`,
      ).slice(1, 4);
      const line = (text) => lineOf('tests/programs/sampled/busy.c', text);
      assert.deepEqual(
        frames.map((frame) => [frame.function, frame.line, frame.inlined]),
        [
          ['inlined', line('churn(3 * steps)'), 1],
          ['larger', line('void larger('), 0],
          ['split', line('        larger(steps)'), 0],
        ],
      );
      const { module, build_id, address } = frames[2];
      assert.ok(run(['readelf', '-n', module]).stdout.includes(`Build ID: ${build_id}\n`));
      assert.match(run(['addr2line', '-fe', module, address.toString(16)]).stdout, /^split\n/);
    });

    test('keep the names of a plugin that is removed as soon as it is loaded', () => {
      const plugin = tempFile('plugin.so');
      copyFileSync(program('libbusy_plugin.so'), plugin);
      const { trace, id } = usualStack([program('busy'), 'unlink', '60', plugin]);
      const [innermost] = sql(trace, `SELECT function, line > 0 AS lined FROM stack_frame(${id})`);
      assert.deepEqual(innermost, { function: 'engine::Solver<unsigned int>::relax', lined: 1 });
    });
  });

describe('thread states', perf, () => {
  test('show a sleeping zone as off the CPU, and a busy one as on it', () => {
    const { trace, stderr } = record(['sh', '-c', `${program('scheduled')} nap 40; true`]);
    assert.equal(stderr, '');
    assertClean(trace, { threads: 1, processes: 1, zones: 2 });
    assert.deepEqual(sql(trace, 'SELECT count(*) AS n FROM zone'), [{ n: 2 }]);
    const [nap, work] = [statesOf(trace, 'nap'), statesOf(trace, 'work')];
    assert.ok(nap.sleeping + nap.preempted > 30 * MS && nap.sleeping > 0, JSON.stringify(nap));
    assert.ok(work.running > 35 * MS, JSON.stringify(work));
  });

  test('show a thread that shares its processor as preempted', () => {
    const { trace } = record([program('scheduled'), 'crowd', '40']);
    const crowded = statesOf(trace, 'crowded');
    assert.ok(crowded.preempted > 20 * MS, JSON.stringify(crowded));
    assert.equal(info(trace).threads, 1);
  });

  test('are left out on request', () => {
    const trace = tempFile();
    judder(['record', '--no-switches', '-o', trace, '--', program('scheduled'), 'nap', '1']);
    assertClean(trace, { zones: 2 });
    assert.deepEqual(sql(trace, 'SELECT * FROM thread_state'), []);
  });
});

describe('where the kernel refuses', () => {
  const argv = [program('scheduled'), 'nap', '1'];
  const advice = /refused perf_event_open.*(seccomp|sysctl)/;

  test('the default is a remark on a clean trace', () => {
    const trace = tempFile();
    const result = run([program('no_perf'), judderPath, 'record', '-o', trace, '--', ...argv]);
    assert.deepEqual([result.status, result.stderr], [0, '']);
    assertClean(trace, { zones: 2 });
    assert.match(switchesRemark(trace), advice);
    assert.match(judder(['info', trace]).stdout, advice);
  });

  test('so is the coarser way of --sample', () => {
    const { trace, status, stderr } = recordSamples(argv, { under: [program('no_perf')] });
    assert.deepEqual([status, stderr], [0, '']);
    assertClean(trace, { zones: 2 });
    assert.match(switchesRemark(trace), advice);
  });

  test('work that no timer can sample keeps its time, and that is told', () => {
    const script = `unset LD_PRELOAD JUDDER_STACK_COPIES; ${program('doomed')} jumping; true`;
    const { trace, stderr } = recordSamples(['sh', '-c', script], { under: [program('no_perf')] });
    assert.match(stderr, /^judder: the work of doomed has no stacks: perf events are refused/);
    assert.deepEqual(diagnosticCounts(info(trace)), { sampling_refused: 1 });
    const [{ ns }] = sql(
      trace,
      'SELECT sum(weight_ns) AS ns FROM stack_sample WHERE stack IS NULL',
    );
    assert.ok(ns > 100e6 && ns < 240e6, `${ns} ns of 200 ms`);
  });

  test('without the hooks, that is a warning and a diagnostic', () => {
    const trace = tempFile();
    const words = ['record', '--sample=1000', '--no-hooks', '-o', trace, '--', ...argv];
    const { status, stderr } = run([program('no_perf'), judderPath, ...words]);
    assert.equal(status, 0);
    assert.match(stderr, /^judder: only the stacks of waits were sampled: the kernel [^\n]*\n$/);
    assert.deepEqual(diagnosticCounts(info(trace)), { sampling_refused: 1 });
  });
});

test('a rate out of range is refused', () => {
  for (const rate of ['-1', '10001', 'fast']) {
    const { status, stderr } = judder(['record', '--sample', rate, '-o', tempFile(), '--', 'true']);
    assert.equal(status, 2);
    assert.match(stderr, /--sample/);
  }
});
