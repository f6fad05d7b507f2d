// The command, the guards and the routes, without a browser.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';

import { assertHas } from '../support/checks.mjs';
import { judder } from '../support/judder.mjs';
import { tempDir } from '../support/paths.mjs';
import { run, until } from '../support/processes.mjs';
import { HOUR, MARKUP, SECOND, serve, stageHour } from '../support/serving.mjs';

const trace = stageHour();

function ask(url, options = {}) {
  return new Promise((resolve, reject) => {
    const onResponse = (response) => {
      const parts = [];
      response.on('data', (part) => parts.push(part));
      response.on('end', () =>
        resolve({
          status: response.statusCode,
          headers: response.headers,
          body: Buffer.concat(parts),
        }),
      );
    };
    request(url, { agent: false, ...options }, onResponse)
      .on('error', reject)
      .end();
  });
}

const COMMON_COLUMNS = { start: Float64Array, end: Float64Array, count: Float64Array };
const COLUMNS = {
  zones: {
    ...COMMON_COLUMNS,
    busy: Float64Array,
    longest: Float64Array,
    label: Uint32Array,
    depth: Uint16Array,
    unfinished: Uint8Array,
  },
  samples: { ...COMMON_COLUMNS, min: Float64Array, max: Float64Array, last: Float64Array },
};

/** Reads a tile as docs/reference/routes.md says, and adds the columns to its head's tracks. */
function readTile(body) {
  const { buffer } = new Uint8Array(body);
  let offset = 4 + body.readUInt32LE(0);
  const head = JSON.parse(body.toString('utf8', 4, offset));
  for (const track of head.tracks) {
    for (const [name, Type] of Object.entries(COLUMNS[track.form])) {
      track[name] = [...new Type(buffer, offset, track.runs)];
      offset += Math.ceil((track.runs * Type.BYTES_PER_ELEMENT) / 8) * 8;
    }
  }
  assert.equal(offset, body.length);
  return head;
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

describe('judder view', () => {
  for (const signal of ['SIGINT', 'SIGTERM']) {
    test(`prints its URL alone, and ends cleanly on ${signal}`, async () => {
      const { url, stop } = await serve(trace, { args: ['--no-open', '--port', '0'] });
      const page = await ask(url);
      assertHas(await stop(signal), { status: 0, stdout: `${url}\n`, stderr: '' });
      assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
      assert.equal(page.status, 200);
    });
  }

  test('refuses a port in use, and takes it with a new token once it is free', async () => {
    const first = await serve(trace);
    const { port } = new URL(first.url);
    const refused = judder(['view', trace, '--no-open', '--port', port]);
    await first.stop();
    assertHas(refused, { status: 2, stdout: '' });
    assert.match(refused.stderr, new RegExp(`127.0.0.1:${port}: .*in use; choose another --port`));

    const second = await serve(trace, { args: ['--no-open', '--port', port] });
    const stale = await ask(first.url);
    await second.stop();
    assert.equal(new URL(second.url).port, port);
    assert.equal(stale.status, 403);
  });

  test('refuses a missing trace and an impossible port', () => {
    assertHas(judder(['view', `${trace}.missing`, '--no-open']), { status: 2, stdout: '' });
    assertHas(judder(['view', trace, '--no-open', '--port', '65536']), { status: 2, stdout: '' });
  });

  /** Gives what serve() does, and the `link` that xdg-open got. */
  async function serveAndOpen() {
    const directory = tempDir();
    const opened = join(directory, 'opened');
    writeFileSync(join(directory, 'xdg-open'), `#!/bin/sh\necho "$1" > ${opened}\n`, {
      mode: 0o755,
    });
    const server = await serve(trace, { args: [], env: { PATH: directory } });
    const link = await until(() => existsSync(opened) && readFileSync(opened, 'utf8').trim());
    return { ...server, link };
  }

  test('hands xdg-open a link that leads to the URL, and serves nothing itself', async () => {
    const { url, stop, link } = await serveAndOpen();
    const replies = [await ask(link), await ask(`${link}api/trace`)];
    assertHas(await stop(), { status: 0, stderr: '' });
    assert.notEqual(link, url);
    for (const { status, headers, body } of replies)
      assert.deepEqual([status, new URL(headers.location, link).href, body.length], [303, url, 0]);
  });

  const asRoot = { skip: process.getuid() !== 0 && 'only root can be another user' };

  test('keeps the URL from another user who has that link', asRoot, async () => {
    const { url, stop, link } = await serveAndOpen();
    const statusForNobody = (address) => {
      const script = `process.setuid(65534);
        fetch('${address}', { redirect: 'manual' }).then((reply) => console.log(reply.status))`;
      return Number(run([process.execPath, '-e', script]).stdout);
    };
    const statuses = [link, url].map(statusForNobody);
    await stop();
    assert.deepEqual(statuses, [403, 200]);
  });

  test('serves on, with a warning, if no browser opens', async () => {
    const { url, stop, running } = await serve(trace, { args: [], env: { PATH: tempDir() } });
    await until(() => running.stderr);
    const page = await ask(url);
    assert.match((await stop()).stderr, /cannot open a browser/);
    assert.equal(page.status, 200);
  });
});

describe('the server', () => {
  let server;
  let tracks;
  const get = (path, options) => ask(new URL(path, server.url), options);
  const statusOf = async (path, options) => (await get(path, options)).status;
  const json = async (path) => JSON.parse((await get(path)).body);
  const named = (name) => tracks.find((track) => track.name === name);

  async function tile(ids, from, to, width, more = '') {
    const { status, body } = await get(
      `api/tile?tracks=${ids}&from=${from}&to=${to}&width=${width}${more}`,
    );
    assert.equal(status, 200, String(body));
    return readTile(body);
  }

  before(async () => {
    server = await serve(trace);
    ({ tracks } = await json('api/trace'));
  });
  after(async () => assertHas(await server.stop(), { status: 0, stderr: '' }));

  test('needs the token for every route', async () => {
    const token = new URL(server.url).pathname.slice(1, -1);
    const wrong = token.slice(0, -1) + (token.endsWith('0') ? '1' : '0');
    for (const route of ['', 'viewer.js', 'api/trace']) {
      assert.equal(await statusOf(route), 200);
      for (const prefix of ['/', `/${wrong}/`, `/${token.slice(1)}/`])
        assert.equal(await statusOf(prefix + route), 403, prefix + route);
    }
  });

  test('checks Host and Origin', async () => {
    const { origin } = new URL(server.url);
    const withHeaders = (headers) => statusOf('api/trace', { headers });
    assert.equal(await withHeaders({ origin }), 200);
    assert.equal(await withHeaders({ host: 'localhost:9', origin: 'http://localhost:9' }), 200);
    for (const host of ['other.invalid', 'localhost.invalid', '127.0.0.1.invalid:80'])
      assert.equal(await withHeaders({ host }), 403, host);
    for (const foreign of ['http://other.invalid', 'null', 'http://127.0.0.1:9'])
      assert.equal(await withHeaders({ origin: foreign }), 403, foreign);
  });

  test('answers only its routes, only to reads, and under a content security policy', async () => {
    assert.equal(await statusOf('api/nothing'), 404);
    assert.equal(await statusOf('CMakeLists.txt'), 404);
    for (const method of ['POST', 'PUT', 'DELETE', 'OPTIONS'])
      assert.equal(await statusOf('api/trace', { method }), 405, method);
    const { status, headers } = await get('', { method: 'HEAD' });
    assert.equal(status, 200);
    assert.match(headers['content-security-policy'], /^default-src 'none'; script-src 'self';/);
  });

  test('refuses bad and oversized parameters, and names them', async () => {
    const good = { tracks: named('Busy').id, from: 0, to: HOUR, width: 100 };
    const bad = {
      tracks: ['', '1,', 'x', '-1', '9'.repeat(30), Array(257).fill(1).join(), '1'.repeat(5000)],
      from: ['', '-1', '1.5', '1e3'],
      to: ['0', '9'.repeat(19)],
      width: ['0', '8193'],
      depth: ['4096', ''],
    };
    for (const [name, values] of Object.entries(bad)) {
      for (const value of values) {
        const { status, body } = await get(
          `api/tile?${new URLSearchParams({ ...good, [name]: value })}`,
        );
        assert.equal(status, 400, `${name}=${value}`);
        assert.match(String(body), new RegExp(`'${name}' (must be|takes)`));
      }
    }
    assert.equal(await statusOf('api/tile'), 400);
    assert.equal(await statusOf('api/tile?tracks=999999&from=0&to=1&width=1'), 400);
    assert.equal(await statusOf(`api/zone?track=${named('heap').id}&from=0&to=1&dur=0`), 400);
    const many = Array(256).fill(good.tracks);
    assert.equal(await statusOf(`api/tile?tracks=${many}&from=0&to=${HOUR}&width=8192`), 400);
  });

  test('describes the trace and its diagnostics', async () => {
    const frames = named('default').id;
    assertHas(await json('api/trace'), {
      name: 'hour.judder',
      duration_ns: HOUR,
      frame_track_id: frames,
    });
    assertHas(named('Busy'), { kind: 'thread', count: 36000, depths: 1, pid: 1, process: 'stage' });
    assertHas(named('Deep'), { group_name: 'Well', depths: 4096 });
    assertHas(named('heap'), { kind: 'counter', unit: 'bytes' });
    assert.deepEqual((await json('api/diagnostics')).diagnostics, [
      { kind: 'unfinished', count: 1, message: `a zone was still open on ${MARKUP}` },
    ]);
  });

  test('sizes a tile by its width, and loses no zone and no busy time', async () => {
    for (const width of [1, 50, 2000]) {
      const reply = await tile([named('Idle').id, named('Busy').id], 0, HOUR, width);
      assert.ok(reply.bucket_ns <= HOUR / width);
      for (const { runs, count, labels } of reply.tracks) {
        assert.ok(runs >= width && runs <= 2 * width + 1, `${runs} runs for ${width} pixels`);
        assert.equal(sum(count), 36000);
        assert.deepEqual(labels, [{ name: 'work', system: 'stage', color: 0x0000ff }]);
      }
      assert.deepEqual(
        reply.tracks.map(({ busy }) => sum(busy)),
        [HOUR / 100, (HOUR / 100) * 99],
      );
    }
  });

  test('gives exact times, relative to the tile, an hour into the trace', async () => {
    const from = HOUR - SECOND;
    const reply = await tile([named('Needles').id, named(MARKUP).id], from, from + 16, 1000);
    assertHas(reply, { from_ns: from, to_ns: from + 16, bucket_ns: 1 });
    assertHas(reply.tracks[0], { start: [7], end: [10], count: [1], unfinished: [0] });
    assertHas(reply.tracks[1], { start: [2400 * SECOND - from], end: [SECOND], unfinished: [1] });
  });

  test('keeps the extremes of a counter, and its value before the window', async () => {
    const [whole] = (await tile(named('heap').id, 0, HOUR, 10)).tracks;
    assert.deepEqual(
      whole.max.filter((value) => value !== 1e6),
      [9e6],
    );
    const [between] = (await tile(named('heap').id, 2000 * SECOND + 5, 2000 * SECOND + 9, 4))
      .tracks;
    assertHas(between, { start: [-5], last: [9e6] });
  });

  test('gives a deep track 64 depths at a time, with only their labels', async () => {
    const [deep] = (await tile(named('Deep').id, 0, HOUR, 100, '&depth=4000')).tracks;
    const depths = Array.from({ length: 64 }, (_, i) => 4000 + i);
    assert.deepEqual(deep.depth, depths);
    assert.equal(deep.labels.length, 64);
    assert.deepEqual(
      deep.label.map((i) => deep.labels[i].name),
      depths.map((n) => `depth ${n}`),
    );
  });

  test('numbers frames, and labels bookmarks with their text', async () => {
    const [frames] = (await tile(named('default').id, 2001 * SECOND, 2002 * SECOND, 1000)).tracks;
    assert.equal(frames.first_number, 20005);
    const { id } = tracks.find((track) => track.kind === 'bookmarks');
    const [marks] = (await tile(id, 0, HOUR, 100)).tracks;
    assertHas(marks, { start: [HOUR / 4], labels: [{ name: 'quarter past', color: 0 }] });
  });

  test('finds a zone by what a run tells of it', async () => {
    const zoneOf = (name, dur) =>
      json(`api/zone?track=${named(name).id}&from=0&to=${HOUR}&dur=${dur}`);
    assertHas(await zoneOf('Needles', 3), {
      name: 'blink',
      start_ns: HOUR - SECOND + 7,
      file: 'stage.c',
      line: 42,
      arguments: [
        { key: 'id', text: '9007199254740993' },
        { key: 'note', text: MARKUP },
      ],
    });
    assertHas(await zoneOf('default', SECOND / 2), { number: 20000, arguments: [] });
    assert.equal(await zoneOf('Needles', 4), null);
  });

  test('serves on after clients that leave without their answers', async () => {
    const url = new URL(
      `api/tile?tracks=${Array(40).fill(named('Busy').id)}&from=0&to=${HOUR}&width=8192`,
      server.url,
    );
    const leave = () =>
      new Promise((resolve) => {
        const sent = request(url, { agent: false }).on('error', resolve);
        sent.end(() => sent.destroy(new Error('left')));
      });
    await Promise.all(Array.from({ length: 20 }, leave));
    assertHas((await tile(named('Needles').id, 0, HOUR, 100)).tracks[0], { count: [1, 1] });
  });

  test('answers more requests at once than it has workers, all alike', async () => {
    const path = `api/tile?tracks=${named('Busy').id},${named('heap').id}&from=0&to=${HOUR}&width=3000`;
    const alone = await get(path);
    for (const reply of await Promise.all(Array.from({ length: 40 }, () => get(path))))
      assert.ok(reply.body.equals(alone.body));
  });
});
