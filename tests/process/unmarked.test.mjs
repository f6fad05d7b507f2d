// What `record` gives with no option, for a program that marks nothing and for one that does.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { assertClean } from '../support/checks.mjs';
import { judder, judderJson, record, report, sql } from '../support/judder.mjs';
import { judderPath, program, tempFile } from '../support/paths.mjs';
import { samplingWays } from '../support/perf.mjs';
import { run } from '../support/processes.mjs';

const busy = [program('busy_frameless'), 'split', '40'];

for (const [way, under, options] of samplingWays())
  describe(way, options, () => {
    function recordPlainly(argv, trace = tempFile()) {
      return { trace, ...run([...under, judderPath, 'record', '-o', trace, '--', ...argv]) };
    }

    test('a program with no frames has a profile, which report shows', () => {
      const { trace, status, stderr } = recordPlainly(busy);
      assert.deepEqual([status, stderr], [0, '']);
      assertClean(trace, { threads: 1 });
      assert.deepEqual(sql(trace, `SELECT name FROM track WHERE kind = 'thread'`), [
        { name: 'Main' },
      ]);
      const paths = report(trace, '--by=path').map(({ path }) => path.join('/'));
      assert.ok(paths.includes('main/split/larger/inlined/churn'), paths.join());
    });

    test('explain leads with the function that made each hitch', () => {
      const truth = tempFile('truth');
      const argv = [program('unmarked_stalls'), '11', '120', '120', tempFile('slot1.sav'), truth];
      const { trace } = recordPlainly(argv);
      const told = {};
      for (const line of readFileSync(truth, 'utf8').trim().split('\n')) {
        const [frame, name] = line.split(' ');
        const [cause] = judderJson(['explain', trace, '--frame', frame]).frames[0].causes;
        // Its waits are too short to be polled, and a busy machine may leave it no sample.
        const mayLackStack = name === 'take_screenshot' && way.includes('refused');
        if (cause.code || !mayLackStack) assert.equal(cause.code?.function, name, cause.text);
        told[name] = cause.text;
      }
      assert.equal(Object.keys(told).length, 11);
      const passing = `SELECT stack FROM stack_sample WHERE stack GLOB '*;call_opengl;*'`;
      assert.deepEqual(sql(trace, passing), []);
      assert.match(told.load_material, /^load_material \(drawn_stage.cpp:\d+\) .* shader/);
      assert.match(told.upload_terrain, /^upload_terrain \(.*\) uploaded a texture/);
      assert.match(told.read_world, /^read_world \(.*\) waited .* for a lock\. Helper held it/);
    });

    test('a marked program has no samples, and neither has the launcher before it', () => {
      const script = `sleep 0.05; ${program('scheduled')} nap 40; true`;
      const { trace, stderr } = recordPlainly(['sh', '-c', script]);
      assert.equal(stderr, '');
      assertClean(trace, { threads: 1, processes: 1, zones: 2 });
      assert.deepEqual(sql(trace, 'SELECT 1 FROM stack_sample UNION SELECT 1 FROM wait'), []);
    });

    test('a short program that fails has its profile', () => {
      const { trace, status } = recordPlainly(['sh', '-c', `${busy.join(' ')}; exit 1`]);
      assert.equal(status, 1);
      assert.ok(report(trace).length > 0);
    });

    test('a launcher that works and then fails leaves the earlier trace', () => {
      const { trace } = record([program('scheduled'), 'nap', '0']);
      const earlier = readFileSync(trace);
      assert.equal(recordPlainly(['sh', '-c', `${busy.join(' ')}; exit 9`], trace).status, 9);
      assert.deepEqual(readFileSync(trace), earlier);
    });
  });

describe('a hitch is divided among its functions', () => {
  function explainPaced(limiter) {
    const trace = tempFile();
    judder(['record', '--frames-at=getppid', '-o', trace, program('calling/paced'), limiter]);
    return (frame) => judderJson(['explain', trace, '--frame', `${frame}`]).frames[0];
  }

  const functionsOf = ({ causes }) =>
    causes.filter(({ minor }) => !minor).map(({ code }) => code?.function);
  const evidenceOf = (frame, wanted) => frame.evidence.find(({ kind }) => kind === wanted)?.text;

  test('each is told with its own share, and so is the sleep that hid some', (t) => {
    const explain = explainPaced('rest');
    assert.deepEqual(functionsOf(explain(12)).sort(), ['find_paths', 'nap', 'spawn']);
    const { excess_ns: napped } = explain(12).causes.find(({ code }) => code?.function === 'nap');
    assert.ok(napped >= 59e6 && napped < 120e6, `${napped}`);
    assert.match(explain(15).causes[0].text, /^spawn \S+ ran for about \S+ ms, called from main/);
    // A saving below a tenth of the first cause is not worth telling, and this one is 16 ms.
    if (explain(12).causes[0].excess_ns > 120e6) return t.skip('the machine held the frame up');
    assert.match(
      evidenceOf(explain(12), 'saving'),
      /^The wait in sleep_until .* less than its usual/,
    );
  });

  test('a limiter that waits for its next tick is no cause', (t) => {
    const late = explainPaced('grid')(24);
    if (Math.abs(late.dur_ns - 80e6) > 1e6) return t.skip('the machine held the frame up');
    assert.equal(functionsOf(late)[0], 'nap');
    assert.match(evidenceOf(late, 'missed_refresh'), /^sleep_until .* then waited/);
  });
});

test('a sampled function gives no frames', () => {
  const { status, stderr } = judder(['frames', record(busy).trace, '--frames-from', 'larger']);
  assert.equal(status, 2);
  assert.match(stderr, /only samples of 'larger'.*--frames-at/);
});

test('the recorder keeps up with a 32-bit program', (t) => {
  const [source, path] = [tempFile('spin.c'), tempFile('spin')];
  writeFileSync(
    source,
    `void _start(void) {
       for (volatile long i = 0;; i++)
         if (i > 2e8) __asm__ volatile("int $0x80" : : "a"(1), "b"(0));
     }`,
  );
  const built = run(['cc', '-m32', '-nostdlib', '-static', source, '-o', path]).status === 0;
  if (!built || run([path]).status !== 0) return t.skip('32-bit programs do not run here');
  assert.doesNotMatch(judder(['info', record([path]).trace]).stdout, /lost_samples/);
});

describe('what a program has to go without is told once', () => {
  function recordBuild(t, flag) {
    const [source, path] = [tempFile('idle.c'), tempFile('idle')];
    writeFileSync(source, '#include <unistd.h>\nint main(void) { return usleep(300000); }\n');
    if (run(['cc', source, '-o', path, flag]).status !== 0) return t.skip(`cc lacks ${flag}`);
    return record(['sh', '-c', '"$0"; "$0"', path]).stderr;
  }

  const remarks = {
    '-static': /^judder: idle is linked statically, which keeps the hook library out/gm,
    '-fsanitize=address': /^judder: a sanitizer or Valgrind has the program's signals/gm,
  };
  for (const [flag, remark] of Object.entries(remarks))
    test(flag, (t) => {
      const told = recordBuild(t, flag);
      if (told !== undefined) assert.equal(told.match(remark)?.length, 1, told);
    });
});
