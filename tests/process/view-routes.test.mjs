// The routes for settings, two traces, flows and finding, without a browser.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';

import { assertHas } from '../support/checks.mjs';
import { judder } from '../support/judder.mjs';
import { tempDir } from '../support/paths.mjs';
import { fetchOnce, MS, SECOND, serve, stageHour, stageSecond } from '../support/serving.mjs';

describe('the server of two traces', () => {
  const home = tempDir();
  const second = stageSecond();
  let server;
  let main;
  const ask = (path, options) => fetchOnce(new URL(path, server.url), options);
  const json = async (path) => (await ask(path)).json();
  const put = async (body, headers, path = 'api/settings') =>
    (await ask(path, { method: 'PUT', body, headers })).status;

  before(async () => {
    const env = { XDG_CONFIG_HOME: '', HOME: home };
    server = await serve(second, { args: [stageHour(), '--no-open'], env });
    main = (await json('api/trace')).tracks.find(({ name }) => name === 'Main').id;
  });
  after(async () => assertHas(await server.stop(), { status: 0, stderr: '' }));

  test('tells them apart by their place, and takes no third', async () => {
    assert.deepEqual(await json('api/traces'), { count: 2 });
    assertHas(await json('api/trace'), { name: 'second.judder', has_flows: true });
    assertHas(await json('api/trace?trace=1'), { name: 'hour.judder', has_flows: false });
    assert.equal((await ask('api/trace?trace=2')).status, 400);
    for (const more of [[second, second], [`${second}.missing`]])
      assertHas(judder(['view', second, ...more, '--no-open']), { status: 2, stdout: '' });
  });

  test('keeps sound settings from its own page, and no others', async () => {
    const directory = join(home, '.config', 'judder');
    const file = join(directory, 'viewer.json');
    assert.deepEqual(await json('api/settings'), {});
    assert.equal(await put('{"version": 1}'), 200);
    assert.equal(await put('{}', { origin: 'http://other.invalid' }), 403);
    assert.equal(await put('{}', {}, '/api/settings'), 403);
    assert.equal(await put(''), 400);
    assert.equal(await put('theme=dark'), 400);
    assert.equal(await put(`{${' '.repeat(65535)}}`), 413);
    assert.deepEqual(await json('api/settings'), { version: 1 });
    assert.equal(readFileSync(file, 'utf8'), '{"version": 1}');
    assert.deepEqual(readdirSync(directory), ['viewer.json']);

    assert.equal(await put(`{${' '.repeat(65534)}}`), 200);
    writeFileSync(file, '{"version": 1, "the');
    assert.deepEqual(await json('api/settings'), {});
  });

  test('gives the flows that cross a window, up to a limit', async () => {
    const { crowded, flows } = await json(`api/flows?from=${115 * MS}&to=${116 * MS}`);
    assert.deepEqual([crowded, flows.length], [false, 1]);
    assertHas(flows[0], { name: 'job', from_track_id: main, from_ns: 110 * MS, to_ns: 130 * MS });
    assert.deepEqual(await json(`api/flows?from=0&to=${SECOND}`), { crowded: true, flows: [] });
    assertHas(await json(`api/flows?trace=1&from=0&to=${SECOND}`), { flows: [] });
  });

  test('has no step past the ends of a track, and refuses bad searches', async () => {
    const first = `api/zone?track=${main}&from=0&to=1&dur=${80 * MS}`;
    assert.equal(await json(`${first}&step=previous`), null);
    assert.equal(await json(`${first}&step=parent`), null);
    assertHas(await json(`${first}&step=child`), { name: 'physics', track_id: main, depth: 1 });
    const bad = [
      `${first}&step=sideways`,
      `api/find?tracks=${main}&from=0`,
      `api/find?tracks=${main}&from=0&text=${'x'.repeat(1024)}`,
      'api/find?tracks=9999&from=0&text=x',
      `api/frame?frame_track=${main}&frame=0`,
    ];
    for (const path of bad) assert.equal((await ask(path)).status, 400, path);
  });
});
