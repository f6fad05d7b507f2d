// `judder symbolize`: names for stripped code, from directories and from a server on loopback.
import assert from 'node:assert/strict';
import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, assertHas, diagnosticCounts, lineOf } from '../support/checks.mjs';
import { build, SOURCE, stacksSoFar, startSampling, succeed } from '../support/debug-builds.mjs';
import { info, judder, judderJson, record, sql } from '../support/judder.mjs';
import { judderPath, root, tempDir, tempFile } from '../support/paths.mjs';
import { needsPerf, recordSamples } from '../support/perf.mjs';
import { start, until } from '../support/processes.mjs';

process.env.DEBUGINFOD_URLS = '';
const perf = needsPerf();

function copyOf(file, name) {
  const copy = tempFile(name);
  copyFileSync(file, copy);
  return copy;
}

function objcopy(option, executable, name = 'busy') {
  const copy = tempFile(name);
  succeed(['objcopy', option, executable, copy]);
  return copy;
}

const stripped = (executable) => objcopy('--strip-all', executable);
const busyRow = (modules) => modules.find(({ module }) => module.endsWith('/busy'));
const symbolize = (trace, ...words) => busyRow(judderJson(['symbolize', trace, ...words]).modules);

const framesOf = (trace) =>
  sql(
    trace,
    `SELECT s.time_ns, f.* FROM stack_sample s, stack_frame(s.stack_id) f
     WHERE f.module LIKE '%/busy' ORDER BY 1, f.level`,
  );

/** Each way in which a row of the table gets to a function, with all that is known of the calls. */
const pathsTo = (trace, table, name) =>
  sql(
    trace,
    `SELECT DISTINCT stack, (SELECT json_group_array(json_array(function, file, line, inlined, address))
       FROM stack_frame(stack_id) WHERE module LIKE '%/busy' AND function != 'churn') AS calls
     FROM ${table} WHERE stack LIKE '%${name}' ORDER BY 1, 2`,
  );

describe('a trace of a stripped build', perf, () => {
  const whole = build('gcc -g -no-pie');
  const shipped = stripped(whole);
  const debug = objcopy('--only-keep-debug', whole, 'any name');
  const original = recordSamples([shipped, 'troubled', '12']).trace;
  const named = copyOf(original);
  const first = symbolize(named, '--symbols', tempDir(), '--symbols', dirname(whole));

  test('becomes what recording the unstripped build gives', () => {
    assertHas(first, { symbols: 'found', file: whole, nameless: 0, improved: first.addresses });
    const direct = recordSamples([whole, 'troubled', '12']).trace;
    for (const [table, name] of [
      ['stack_sample', 'larger;inlined;churn'],
      ['wait', 'fail;%sleep'],
      ['crash', 'fail'],
    ]) {
      assert.deepEqual(pathsTo(original, table, name), []);
      assert.equal(pathsTo(named, table, name).length, 1, table);
      assert.deepEqual(pathsTo(named, table, name), pathsTo(direct, table, name));
    }
    const zones = `SELECT DISTINCT name, system, file, line, depth FROM zone
                   WHERE name IN ('main', 'larger', 'inlined', 'churn') ORDER BY depth`;
    assert.equal(sql(named, zones).length, 5);
    assert.deepEqual(sql(named, zones), sql(direct, zones));
    assert.deepEqual(sql(named, "SELECT name FROM zone WHERE name LIKE 'busy+%'"), []);
  });

  test('keeps all else', () => {
    for (const query of [
      'SELECT track_id, time_ns, weight_ns, mode, page_faults FROM stack_sample',
      'SELECT track_id, start_ns, end_ns, kind, call, object, by_track_id FROM wait',
      'SELECT track_id, time_ns, signal, address FROM crash',
      'SELECT * FROM thread_state',
      'SELECT id, kind, name, pid, tid FROM track',
    ])
      assert.deepEqual(sql(named, query), sql(original, query), query);
    const { duration_ns, diagnostics, complete } = info(original);
    assertHas(info(named), { duration_ns, diagnostics, complete });
  });

  test('is not written again, and loses no names to a poorer file', () => {
    const before = statSync(named).ino;
    assertHas(symbolize(named, '--symbols', dirname(whole)), { improved: 0 });
    assertHas(symbolize(named, '--symbols', objcopy('--strip-debug', whole)), { improved: 0 });
    assert.equal(statSync(named).ino, before);
  });

  test('gets names first, and lines from a better file later', () => {
    const trace = copyOf(original);
    symbolize(trace, '--symbols', objcopy('--strip-debug', whole));
    assertHas(
      framesOf(trace).find((frame) => frame.function === 'churn'),
      { line: null },
    );
    symbolize(trace, '--symbols', debug);
    assert.deepEqual(framesOf(trace), framesOf(named));
  });

  test('gets them from a tree of build ids, among files of any sort, into another file', () => {
    const tree = tempDir();
    const folder = join(tree, '.build-id', first.build_id.slice(0, 2));
    mkdirSync(folder, { recursive: true });
    symlinkSync(debug, join(folder, `${first.build_id.slice(2)}.debug`));
    symlinkSync(tree, join(tree, 'loop'));
    succeed(['mkfifo', join(tree, 'pipe')]);
    writeFileSync(join(tree, 'cut'), readFileSync(whole).subarray(0, 1000));
    const [trace, output] = [copyOf(original), tempFile()];
    symbolize(trace, '--symbols', tree, '-o', output);
    assert.deepEqual(framesOf(output), framesOf(named));
    assert.deepEqual(readFileSync(trace), readFileSync(original));
  });

  test('gets them from a debug file that dwz has split, wherever its other part lies', () => {
    const [one, twin, shared] = [copyOf(debug), copyOf(debug), tempFile('shared')];
    succeed(['dwz', '-m', shared, '-M', '/nowhere/shared', one, twin]);
    const trace = copyOf(original);
    symbolize(trace, '--symbols', one);
    assert.doesNotMatch(stacksSoFar(trace), /inlined/);
    symbolize(trace, '--symbols', one, '--symbols', dirname(shared));
    assert.deepEqual(framesOf(trace), framesOf(named));
  });

  const impostor = build('gcc -g -no-pie -Dchurn=impostor');

  test('gets none from another build', () => {
    const trace = copyOf(original);
    assertHas(symbolize(trace, '--symbols', dirname(impostor)), {
      symbols: 'other build',
      file: impostor,
    });
    assert.deepEqual(readFileSync(trace), readFileSync(original));
  });

  test('gets them from debuginfod, which is asked only when wanted and is not trusted', async (t) => {
    let served = impostor;
    const asked = [];
    const server = createServer(({ url }, response) => {
      asked.push(url);
      if (url === `/buildid/${first.build_id}/debuginfo`) response.end(readFileSync(served));
      else response.writeHead(404).end();
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    t.after(() => server.close());
    const url = `http://127.0.0.1:${server.address().port}`;
    async function ask(servers, ...words) {
      const env = { DEBUGINFOD_URLS: servers, DEBUGINFOD_CACHE_PATH: tempDir(), no_proxy: '*' };
      const { status, stdout, stderr } = await start([judderPath, ...words], { env }).ended;
      assert.equal(status, 0, stderr);
      return stdout;
    }

    await ask(url, 'record', '--sample=1000', '-o', tempFile(), '--', shipped, 'split', '2');
    assert.deepEqual(asked, []);
    const trace = copyOf(original);
    await ask(url, 'symbolize', trace);
    assert.ok(asked.length > 0);
    assert.deepEqual(readFileSync(trace), readFileSync(original));
    served = debug;
    assert.match(await ask('', 'symbolize', trace, '--debuginfod', url), /busy .* found/);
    assert.deepEqual(framesOf(trace), framesOf(named));
    assert.doesNotMatch(succeed(['ldd', judderPath]), /debuginfod|curl/);
  });

  function assertRefused(words, message) {
    const before = readFileSync(words.at(-1));
    const { status, stderr } = judder(['symbolize', '--symbols', whole, ...words]);
    assert.equal(status, 2);
    assert.match(stderr, message);
    assert.deepEqual(readFileSync(words.at(-1)), before);
  }

  test('stays as it is if something is wrong', () => {
    assertRefused(['--symbols', tempFile('absent'), original], /cannot read the symbols in/);
    assertRefused([original, '-o', copyOf(debug)], /not a Judder trace.*--force/);
    assertRefused([copyOf(join(root, 'tests/data/release/1.0/recorded.judder'))], /Judder 1\.0/);
    assertRefused([record(['true']).trace], /no native stacks/);
    const damaged = tempFile();
    const bytes = readFileSync(original);
    bytes[bytes.length >> 1] ^= 0xff;
    writeFileSync(damaged, bytes);
    assertRefused([damaged], /is damaged.*-o/);
  });

  test('is not replaced while it is being recorded', async () => {
    const { trace, recorder } = startSampling(['--', shipped, 'waiting', '1']);
    await recorder.expect(/ready/);
    const { status, stderr } = judder(['symbolize', trace, '--symbols', whole]);
    recorder.write('\n');
    await recorder.ended;
    assert.equal(status, 2);
    assert.match(stderr, /another recorder is writing/);
    assertClean(trace);
  });

  test('whose file was out of reach gets names, and loses the diagnostic', async (t) => {
    const path = copyOf(shipped, 'busy');
    const script = `echo ready; read go; ${path} split 12; rm ${path}; echo gone`;
    const { trace, recorder } = startSampling(['--', 'sh', '-c', script]);
    await recorder.expect(/ready/);
    recorder.kill('SIGSTOP');
    const tasks = `/proc/${recorder.pid}/task`;
    await until(() =>
      readdirSync(tasks).every((tid) => /\) T/.test(readFileSync(`${tasks}/${tid}/stat`, 'utf8'))),
    );
    recorder.write('\n');
    await recorder.expect(/gone/);
    recorder.kill('SIGCONT');
    await recorder.ended;
    const found = symbolize(trace, '--symbols', debug);
    if (!found.build_id) return t.skip('this kernel gives no build ids');
    assertHas(found, { symbols: 'needs the code', improved: 0 });
    assert.equal(diagnosticCounts(info(trace)).missing_symbols, 1);
    symbolize(trace, '--symbols', debug, '--symbols', shipped);
    assert.match(stacksSoFar(trace), /churn$/m);
    assert.equal(diagnosticCounts(info(trace)).missing_symbols, undefined);
  });
});

test('the stacks of a static program lose what calls main() and its threads', perf, () => {
  const whole = build('gcc -g -static');
  const shipped = stripped(whole);
  const script = `${shipped} split 6; echo | ${shipped} waiting 6`;
  const { trace } = recordSamples(['sh', '-c', script]);
  symbolize(trace, '--symbols', whole);
  const rows = sql(trace, "SELECT DISTINCT stack FROM stack_sample WHERE stack LIKE '%churn'");
  const starts = new Set(rows.map(({ stack }) => stack.split(';')[0]));
  assert.deepEqual([...starts].sort(), ['main', 'split_on_request']);
  const call = framesOf(trace).find((frame) => frame.function === 'inlined');
  assertHas(call, { file: join(root, SOURCE), line: lineOf(SOURCE, 'churn(3 * steps)') });
});
