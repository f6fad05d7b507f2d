// A trace is served while it is being recorded.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmdirSync } from 'node:fs';
import { test } from 'node:test';

import { assertHas } from '../support/checks.mjs';
import { info, record, recordCommand } from '../support/judder.mjs';
import { getJson, perform, recordLive, untilEdition } from '../support/live.mjs';
import { program, tempDir, tempFile } from '../support/paths.mjs';
import { run, start, startOnTerminal, until } from '../support/processes.mjs';
import { puppet, reach } from '../support/puppet.mjs';
import { fetchOnce, serve } from '../support/serving.mjs';

const trackNamed = (trace, wanted) => trace.tracks.find(({ name }) => name === wanted);
const untilTrack = (url, name) => untilEdition(url, (trace) => trackNamed(trace, name)?.count);
const untilOver = (url) => untilEdition(url, ({ growing }) => !growing);
const sqlRows = async (url, query) =>
  (await getJson(url, `sql?query=${encodeURIComponent(query)}`)).rows;

test('record --view serves each edition, and stays after the program', async (t) => {
  const { running, url, trace } = await perform(t);
  const first = await untilTrack(url, 'Main');
  assertHas(first, { growing: true, complete: false });
  assert.deepEqual(await getJson(url, 'diagnostics'), { diagnostics: [] });

  running.write('thread Late\nopen load\n');
  const open = await untilTrack(url, 'Input');
  assert.equal(trackNamed(open, 'Late').count, 1);
  assert.equal(trackNamed(open, 'Main').id, trackNamed(first, 'Main').id);
  const load = "select unfinished, start_ns, dur_ns from zone where name = 'load'";
  const [[unfinished, from, soFar]] = await sqlRows(url, load);
  assert.equal(unfinished, 1);

  // The page knows a zone by its length, which an open one has outgrown by the time it asks.
  await untilEdition(url, ({ duration_ns }) => duration_ns > open.duration_ns);
  const known = `track=${trackNamed(open, 'Input').id}&from=${from}&to=${from + 1}&dur=${soFar}`;
  assert.ok((await getJson(url, `zone?${known}`)).dur_ns > soFar);

  running.write('close\nclose\n');
  const last = await untilOver(url);
  assertHas(last, { complete: true, duration_ns: info(trace).duration_ns });
  assert.equal((await sqlRows(url, load))[0][0], 0);
  running.kill('SIGINT');
  assertHas(await running.ended, { status: 0, stdout: `${url}\n`, stderr: '' });
});

test('a query that never ends holds up no edition', async (t) => {
  const { url } = await perform(t);
  const { edition } = await untilTrack(url, 'Main');
  const endless =
    'with recursive n(i) as (select 1 union all select i from n) select max(i) from n';
  const giveUp = new AbortController();
  const { signal } = giveUp;
  const asked = fetchOnce(`${url}api/sql?query=${encodeURIComponent(endless)}`, { signal });
  await untilEdition(url, (trace) => trace.edition > edition + 2);
  giveUp.abort();
  await assert.rejects(asked, { name: 'AbortError' });
});

test('the first Ctrl-C ends the recording, and the second the page', async (t) => {
  const { running, url } = await perform(t, { launch: startOnTerminal });
  await untilTrack(url, 'Main');
  running.write('\x03');
  await running.expect(/still serving http\S+; Ctrl-C stops/);
  assert.equal((await untilOver(url)).complete, true);
  running.write('\x03');
  assert.equal((await running.ended).status, 130);
});

test('SIGTERM ends both at once, with the trace closed', async (t) => {
  const { running, url, trace } = await perform(t);
  await untilTrack(url, 'Main');
  running.kill('SIGTERM');
  assert.equal((await running.ended).status, 143);
  assert.equal(info(trace).complete, true);
});

test('--view goes with --pid, and Ctrl-C only detaches', async (t) => {
  const game = start(puppet('wait=up name=Found ticks=3 wait=done ticks=1 say=alive'));
  const up = await reach(game, 'up');
  const { running, url } = await perform(t, { source: ['--pid', String(up.pid)] });
  await untilEdition(url, ({ edition }) => edition);
  up.resume();
  const done = await reach(game, 'done');
  await untilEdition(url, (trace) => trackNamed(trace, 'Found')?.count === 3);

  running.kill('SIGINT');
  assert.equal((await untilOver(url)).complete, true);
  done.resume();
  assert.match((await game.ended).stdout, /alive/);
  assert.equal(trackNamed(await getJson(url, 'trace'), 'Found').count, 3);
  running.kill('SIGINT');
  assertHas(await running.ended, { status: 0, stderr: '' });
});

test('--view goes with --listen, and shows each program as it comes', async (t) => {
  const { running, url } = await perform(t, { source: ['--listen', '127.0.0.1:0', '--once'] });
  const [, address] = await running.expect(/\n(127\.0\.0\.1:\d+)\n/);
  assertHas(await getJson(url, 'trace'), { growing: true, tracks: [] });
  const env = { JUDDER_CONNECT: address };
  const first = start([program('performer')], { env });
  await untilTrack(url, 'Main');
  run(puppet('name=Second ticks=1'), { env });
  assert.equal((await untilTrack(url, 'Second')).growing, true);
  first.write('close\n');
  assert.equal((await untilOver(url)).complete, true);
  await first.ended;
});

test('view follows a file that is being written, until its recorder dies', async () => {
  const trace = tempFile();
  const recorder = start(recordCommand(trace, [program('performer')]));
  await until(() => existsSync(trace) && readFileSync(trace).length);
  const server = await serve(trace);
  recorder.write('counter\n');
  assert.equal((await untilTrack(server.url, 'bodies')).growing, true);

  recorder.kill('SIGKILL');
  const last = await untilOver(server.url);
  assert.ok(!last.complete && trackNamed(last, 'bodies'));
  const { diagnostics } = await getJson(server.url, 'diagnostics');
  assert.deepEqual(
    diagnostics.map(({ kind }) => kind),
    ['cut_short'],
  );
  assert.match((await server.stop()).stderr, /stops short at byte/);
  await recorder.ended;
});

test('the recording ends for the page as soon as the recorder cannot write', async (t) => {
  const trace = tempFile();
  const recorder = start(recordCommand(trace, [program('performer')]));
  t.after(() => recorder.kill('SIGTERM'));
  await until(() => existsSync(trace) && readFileSync(trace).length);
  const server = await serve(trace);
  t.after(() => server.stop());
  await untilTrack(server.url, 'Main');

  assert.equal(run(['prlimit', '--fsize=1', `--pid=${recorder.pid}`]).status, 0);
  const last = await untilOver(server.url);
  assert.ok(!last.complete && trackNamed(last, 'Main').count);
  recorder.write('close\n');
  assert.match((await recorder.ended).stderr, /the program runs on unrecorded/);
});

test('without room for temporary files, the page keeps what it had', async (t) => {
  const TMPDIR = tempDir();
  const launch = (argv, { env }) => start(argv, { env: { ...env, TMPDIR } });
  const { url } = await perform(t, { launch });
  const had = trackNamed(await untilTrack(url, 'Main'), 'Main').count;

  rmdirSync(TMPDIR);
  const last = await untilOver(url);
  const { count } = trackNamed(last, 'Main');
  assert.ok(!last.complete && count >= had);
  assert.deepEqual(await sqlRows(url, "SELECT sum(dur_ns >= 0) FROM zone WHERE name = 'update'"), [
    [count],
  ]);
  assert.match((await getJson(url, 'diagnostics')).diagnostics[0].message, /set TMPDIR/);
});

test('what the file held before is never shown', async (t) => {
  const { trace } = record(puppet('name=Earlier ticks=1'));
  const wrapper = ['sh', '-c', 'read line && exec "$@"', 'sh'];
  const source = ['--', ...wrapper, ...puppet('name=Later ticks=1 wait=here')];
  const { running, url } = await perform(t, { trace, source });
  assertHas(await getJson(url, 'trace'), { growing: true, tracks: [] });
  running.write('go\n');
  await reach(running, 'here');
  assert.ok(!trackNamed(await untilTrack(url, 'Later'), 'Earlier'));
});

test('--view refuses what it cannot serve, before the program runs', async (t) => {
  const { url } = await perform(t);
  const trace = tempFile();
  for (const [argv, message] of [
    [recordLive(trace, '--port', new URL(url).port), /cannot listen on 127\.0\.0\.1:\d+/],
    [recordLive(trace, '--port', '65536'), /--port must be at most 65535/],
    [recordLive('/dev/null'), /--view needs a regular file/],
    [recordLive(trace).filter((word) => word !== '--view'), /--no-open need --view/],
  ]) {
    const result = run([...argv, '--', ...puppet('say=ran')]);
    assertHas(result, { status: 2, stdout: '' });
    assert.match(result.stderr, message);
    assert.ok(!existsSync(trace));
  }
  assert.match(run(recordLive(trace, '--', './no such program')).stderr, /cannot run/);
});
