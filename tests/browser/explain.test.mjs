// Hitches and thread states in the page, on the trace that staged_hitches.c describes.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { stageRuns, zone } from '../support/builds.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';
import { fetchOnce, MS, serve } from '../support/serving.mjs';
import { assertBecomes, Dock } from './dock.mjs';
import { launchChromium, NO_PANELS, Viewer } from './viewer.mjs';

describe('hitches in the page', () => {
  let browser;
  let server;
  const trace = tempFile();
  assert.equal(run([program('staged_hitches'), trace]).status, 0);

  before(async () => {
    [browser, server] = await Promise.all([launchChromium(), serve(trace)]);
  });
  after(() => Promise.all([browser.close(), server.stop()]));

  test('one key goes to the next, and opens its explanation', async (t) => {
    const { page } = await Viewer.open(t, browser, server.url, NO_PANELS);
    const dock = new Dock(page);
    await page.keyboard.press('n');
    await dock.assertScope(/^Frame 20 /);
    await dock.assertText(/14 hitches.*Frame 20 took 60.0 ms.*104 times instead of 4.*Frame 120/);
    await page.keyboard.press('n');
    await dock.assertText(/Frame 40 took 50.0 ms.*in one of its 4 calls/);
    for (let presses = 0; presses < 2; presses++) await page.keyboard.press('Shift+N');
    await dock.assertScope(/^Frame 280 /);

    await dock.panel.getByRole('button', { name: /^100/ }).click();
    await dock.assertText(/asleep or blocked.*file = navmesh.bin.*<b>cache<\/b> miss/);
    await dock.press('Show');
    await dock.show('Details');
    await dock.assertText(/^ai .*Running 3.00 ms 11% Sleeping 24.0 ms 89% Preempted 0 ns 0%/i);
  });

  test('the list leads to the frames of the set that it is of', async (t) => {
    const ticks = Array.from({ length: 31 }, (_, i) => (i > 20 ? 5 * i + 50 : 5 * i) * MS);
    const orders = ticks.slice(1).map((end, i) => ['frame', ticks[i], end, 'ticks']);
    const own = await serve(stageRuns({ scales: [1], orders })[0]);
    const viewer = await Viewer.open(t, browser, own.url);
    t.after(() => own.stop());
    const dock = new Dock(viewer.page);
    await viewer.page.mouse.click(viewer.xOf(0.02), await viewer.yOf('ticks'));
    await dock.assertScope(/^Frame 1 · 5.00 ms/);
    await dock.show('Explain');
    await dock.panel.getByRole('button', { name: /^20/ }).click();
    await dock.assertScope(/^Frame 20 · 55.0 ms/);
  });

  async function openStaged(t, options) {
    const own = await serve(stageRuns({ scales: [1], ...options })[0]);
    const viewer = await Viewer.open(t, browser, own.url);
    t.after(() => own.stop());
    return viewer;
  }

  /** The colours along the foot of the strip, each once for a stretch of it. */
  const stripColors = (page) =>
    page.getByRole('img', { name: 'Frame times' }).evaluate((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, canvas.height - 2, canvas.width, 1);
      const style = getComputedStyle(canvas);
      const colors = [];
      for (let at = 0; at < data.length; at += 4) {
        const digits = [...data.slice(at, at + 3)].map((byte) =>
          byte.toString(16).padStart(2, '0'),
        );
        const name = ['calm', 'warning', 'danger'].find(
          (each) => style.getPropertyValue(`--${each}`).trim() === `#${digits.join('')}`,
        );
        if (name && name !== colors.at(-1)) colors.push(name);
      }
      return colors;
    });

  test('the strip is red for hitches alone', async (t) => {
    const msOf = (number) => (number === 500 ? 1 : number % 5 ? 0.005 : 0.012);
    const frame = (number) => [zone('net', 'request', msOf(number))];
    const { page } = await openStaged(t, { frames: 1000, frame });
    await assertBecomes(() => stripColors(page), ['calm', 'danger', 'calm']);
  });

  test('the strip shows the frame in which the program hung, and leads to it', async (t) => {
    const viewer = await openStaged(t, { stall: 900, end: ['signal', 15] });
    const { page } = viewer;
    await assertBecomes(() => stripColors(page), ['calm', 'danger']);
    const strip = await page.getByRole('img', { name: 'Frame times' }).boundingBox();
    await page.mouse.click(viewer.xOf(0.8), strip.y + 20);
    const dock = new Dock(page);
    await dock.assertScope(/^Frame 40 · 900 ms/);
    await dock.show('Explain');
    await dock.assertText(/killed by SIGTERM in frame 40.*Frame 40 never ended.*stall/);
  });

  test('long sentences wrap within the panel', async (t) => {
    const viewport = { width: 700, height: 720 };
    const { page } = await Viewer.open(t, browser, server.url, { ...NO_PANELS, viewport });
    const dock = new Dock(page);
    await page.keyboard.press('n');
    await dock.panel.getByRole('button', { name: /^140/ }).click();
    const box = await dock.panel.getByText(/a wait for the lock/).boundingBox();
    assert.ok(box.x + box.width <= viewport.width, JSON.stringify(box));
  });

  test('a thread has its states in a band, and processors have rows', async (t) => {
    const reply = await fetchOnce(new URL('api/explain?frame_track=8&frame=260', server.url));
    const { start_ns } = (await reply.json()).frames[0];
    const place = `#from=${start_ns}&to=${start_ns + 20 * MS}`;
    const viewer = await Viewer.open(t, browser, server.url + place, NO_PANELS);
    const names = await viewer.names();
    assert.deepEqual(names.slice(names.indexOf('Processors')).slice(0, 5), [
      'Processors',
      'CPU 0',
      'Main',
      'Lua',
      'Native',
    ]);
    const band = (await viewer.rowBox('Main')).y + 5;
    const [running, preempted] = [
      await viewer.pixelAt(0.1, band),
      await viewer.pixelAt(0.52, band),
    ];
    assert.deepEqual([running.alpha, preempted.alpha], [255, 255]);
    assert.notEqual(running.rgb, preempted.rgb);
    assert.match(await viewer.tooltipAt(viewer.xOf(0.52), band, /Preempted/), /Duration 12.0 ms/);
  });

  test('the routes refuse what is no set of frames', async () => {
    for (const route of [
      'explain?frame_track=1',
      'hitch?frame_track=1&from=0',
      'hitch?frame_track=8',
    ])
      assert.equal((await fetchOnce(new URL(`api/${route}`, server.url))).status, 400, route);
  });
});
