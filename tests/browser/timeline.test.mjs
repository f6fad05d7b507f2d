// A user's work on the page, with the real server and a real mouse and keys.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';

import { assertHas } from '../support/checks.mjs';
import { judderJson, record } from '../support/judder.mjs';
import { build } from '../support/paths.mjs';
import { puppet } from '../support/puppet.mjs';
import { HOUR, MARKUP, SECOND, serve, stageHour } from '../support/serving.mjs';
import { assertBecomes } from './dock.mjs';
import { ABOVE_TEXT, DEPTH_HEIGHT, launchChromium, NO_PANELS, Viewer } from './viewer.mjs';

const [RED, GREEN, BLUE] = [0xff0000, 0x00c000, 0x0000ff];

const columnsOf = (pixels, rgb) =>
  pixels.flatMap((pixel, x) => (pixel.rgb === rgb && pixel.alpha === 255 ? [x] : []));
const medianAlpha = (pixels) =>
  pixels.map(({ alpha }) => alpha).sort((a, b) => a - b)[pixels.length >> 1];
const assertNear = (actual, expected, tolerance) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);

describe('the timeline', () => {
  let browser;
  let server;
  const hour = stageHour();
  const open = (t, fragment = '', options = {}) =>
    Viewer.open(t, browser, server.url + fragment, { ...NO_PANELS, ...options });

  async function openOwn(t, trace) {
    const own = await serve(trace);
    t.after(() => own.stop());
    return { own, viewer: await Viewer.open(t, browser, own.url, NO_PANELS) };
  }

  before(async () => {
    [browser, server] = await Promise.all([launchChromium(), serve(hour)]);
  });
  after(async () => {
    await browser.close();
    assertHas(await server.stop(), { status: 0, signal: null, stderr: '' });
  });

  test('leads from the strip to a frame of the game, and to the zones in it', async (t) => {
    const { trace } = record([join(build, 'examples', 'game'), '--frames', '60']);
    const [
      {
        worst: [worst],
      },
    ] = judderJson(['frames', trace]).sets;
    const { duration_ns } = judderJson(['info', trace]);
    const { viewer } = await openOwn(t, trace);
    const names = (await viewer.names()).filter((name) => name !== 'Log');
    assert.deepEqual(names.slice(0, 3), ['Bookmarks', 'Frames', 'Main']);

    const strip = await viewer.page.getByRole('img', { name: 'Frame times' }).boundingBox();
    const x = viewer.xOf((worst.start_ns + worst.dur_ns / 2) / duration_ns);
    await viewer.page.mouse.click(x, strip.y + strip.height - 5);
    const { from, to } = await viewer.view((view) => view.to);
    await viewer.ready();
    assert.ok(from <= worst.start_ns && to >= worst.start_ns + worst.dur_ns);
    assertNear(to - from, 1.2 * worst.dur_ns, 1);

    const frame = await viewer.tooltipAt(viewer.xOf(0.5), await viewer.yOf('Frames'), 'Frame');
    assert.match(frame, new RegExp(`^Frame ${worst.number} Duration`));
    const zone = await viewer.tooltipAt(viewer.xOf(0.5), await viewer.yOf('Main'), 'game/');
    assert.match(zone, /Duration [\d.]+ .s Self .* examples\/game\/\w+\.c:\d+$/);
  });

  test('shows a 50 ms zone, a spike and a 1% load in a whole hour', async (t) => {
    const viewer = await open(t);
    const needle = columnsOf(await viewer.pixelsAt(await viewer.yOf('Needles')), RED);
    assertNear(needle[0], viewer.plot.width / 2, 1);
    assert.ok(needle.length <= 2);
    assert.ok(medianAlpha(await viewer.pixelsAt(await viewer.yOf('Idle'))) < 100);
    assert.ok(medianAlpha(await viewer.pixelsAt(await viewer.yOf('Busy'))) > 240);

    const y = await viewer.yOf('heap');
    const spike = Math.round((viewer.plot.width * 2000) / 3600);
    const [before, at] = [spike - 20, spike].map((x) => [x - 2, x + 2]);
    const pixels = await viewer.pixelsAt(y);
    assert.ok(pixels.slice(...at).some(({ alpha }) => alpha === 255));
    assert.ok(pixels.slice(...before).every(({ alpha }) => alpha === 0));
    assert.match(await viewer.tooltipAt(viewer.plot.x + spike, y, 'heap'), /Maximum 8.58 MB/);
    const merged = await viewer.tooltipAt(viewer.xOf(0.3), await viewer.yOf('Idle'), 'Busy');
    assert.match(merged, /^\d+ zones Longest work, 1.00 ms/);
    const mark = await viewer.tooltipAt(viewer.xOf(0.25), await viewer.yOf('Bookmarks'), 'quarter');
    assert.equal(mark, 'quarter past Time 900.000 000 000 s');
  });

  test('goes to the longest of the frames in a pixel, and back', async (t) => {
    const viewer = await open(t);
    const { page } = viewer;
    const strip = await page.getByRole('img', { name: 'Frame times' }).boundingBox();
    const place = [viewer.xOf(2000 / 3600), strip.y + 20];
    assert.match(await viewer.tooltipAt(...place, 'Frame 20000'), /Duration 500 ms/);
    await page.mouse.click(...place);
    assert.deepEqual(await viewer.view((view) => view.to), { from: 1999.95e9, to: 2000.55e9 });
    await page.getByText('600 ms in view').waitFor();
    await page.goBack();
    await page.getByText('3600 s in view').waitFor();
  });

  test('is exact to the nanosecond an hour in, and to the device pixel', async (t) => {
    const from = HOUR - SECOND;
    const viewer = await open(t, `#from=${from}&to=${from + 20}`, { deviceScaleFactor: 2 });
    const y = await viewer.yOf('Needles');
    const columns = columnsOf(await viewer.pixelsAt(y + ABOVE_TEXT), GREEN);
    const perNanosecond = (2 * viewer.plot.width) / 20;
    assert.equal(columns[0], Math.round(7 * perNanosecond));
    // The last CSS pixel is the gap between zones.
    assert.equal(columns.at(-1) + 1, Math.round(10 * perNanosecond) - 2);
    assert.equal(
      await viewer.tooltipAt(viewer.xOf(8.5 / 20), y, 'stage.c'),
      'blink Duration 3 ns Self 3 ns Start 3599.000 000 007 s System stage ' +
        `id 9007199254740993 note ${MARKUP} play · stage.c:42`,
    );
  });

  test('zooms about the pointer, pans, and comes back after a reload', async (t) => {
    const viewer = await open(t, `#from=${1000 * SECOND}&to=${1400 * SECOND}`);
    const { mouse, keyboard } = viewer.page;
    const [x, y] = [Math.round(viewer.xOf(0.25)), await viewer.yOf('Busy')];
    const length = ({ from, to }) => to - from;
    let view = await viewer.view(() => true);
    const move = async (action) => {
      const { from } = view;
      await action();
      await viewer.ready();
      await viewer.page.waitForSelector('body:not([data-url-may-lag])');
      return (view = await viewer.view((next) => next.from !== from));
    };

    await mouse.move(x, y);
    await move(() => mouse.wheel(0, -400));
    assertNear(length(view), 100 * SECOND, 1);
    assertNear(view.from + length(view) / 4, 1100 * SECOND, SECOND / 2);

    const { from } = view;
    await move(async () => {
      await mouse.down();
      await mouse.move(x + 200, y, { steps: 4 });
      await mouse.up();
    });
    assertNear(from - view.from, (200 / viewer.plot.width) * 100 * SECOND, 10);

    const keys = {
      w: (before) => length(view) < length(before),
      s: (before) => length(view) > length(before),
      d: (before) => view.from > before.from && Math.abs(length(view) - length(before)) <= 2,
      a: (before) => view.from < before.from && Math.abs(length(view) - length(before)) <= 2,
    };
    for (const [key, hasWorked] of Object.entries(keys)) {
      const before = view;
      await move(() => keyboard.press(key));
      assert.ok(hasWorked(before), key);
    }

    const shown = await viewer.page.getByText('in view').innerText();
    await viewer.page.reload();
    await viewer.ready();
    assert.equal(await viewer.page.getByText('in view').innerText(), shown);
    await keyboard.press('Home');
    await viewer.page.getByText('3600 s in view').waitFor();
    await viewer.ready();
    await mouse.dblclick(viewer.xOf(0.5), await viewer.yOf('Needles'));
    await viewer.page.getByText('60.0 ms in view').waitFor();
  });

  test('lets coarser tiles stand in, and is not ready until the fine ones have come', async (t) => {
    const viewer = await open(t);
    const { page } = viewer;
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route('**/api/tile?*', (route) => released.then(() => route.continue()));
    const y = await viewer.yOf('Busy');
    await page.mouse.move(viewer.xOf(0.5), viewer.plot.y + 5);
    await page.mouse.wheel(0, -2000);
    await page.getByText('3.52 s in view').waitFor();
    assert.equal(await page.getAttribute('body', 'data-state'), 'loading');
    assert.ok((await viewer.pixelsAt(y)).every(({ alpha }) => alpha > 128));

    release();
    await viewer.ready();
    const fine = await viewer.pixelsAt(y + ABOVE_TEXT);
    assert.ok(columnsOf(fine, BLUE).length > 0.9 * fine.length);
    assert.ok(fine.some(({ alpha }) => alpha === 0));
  });

  test('is not ready while the open panel waits for its answer', async (t) => {
    const viewer = await open(t, '', { panels: true });
    const { page, plot } = viewer;
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route('**/api/report?*', (route) => released.then(() => route.continue()));
    const asked = page.waitForRequest('**/api/report?*');
    await viewer.drag([viewer.xOf(0.2), plot.y + 10], [viewer.xOf(0.4), plot.y + 10]);
    await asked;
    assert.equal(await page.getAttribute('body', 'data-state'), 'loading');
    release();
    await viewer.ready();
  });

  test('tells unfinished zones, gaps, pauses and lanes apart', async (t) => {
    const viewer = await open(t);
    const y = await viewer.yOf(MARKUP);
    const pixels = await viewer.pixelsAt(y + ABOVE_TEXT);
    const looks = [300, 700, 1100, 3000].map((second) => {
      const x = Math.round((pixels.length * second) / 3600);
      return [...new Set(pixels.slice(x, x + 24).map((pixel) => JSON.stringify(pixel)))]
        .sort()
        .join();
    });
    assert.equal(new Set(looks).size, looks.length);

    const at = (second, top, pattern) => viewer.tooltipAt(viewer.xOf(second / 3600), top, pattern);
    assert.match(await at(700, y, 'events lost'), /Duration 300 s/);
    assert.match(await at(1100, y, 'waiting for the recorder'), /Start 1000.000 000 000 s/);
    assert.match(await at(3000, y, 'stuck'), /at least 1200 s, unfinished/);
    const lane = await viewer.yOf('Loads');
    assert.match(await at(700, lane, 'first load'), /Duration 800 s/);
    assert.match(await at(700, lane + DEPTH_HEIGHT, 'second load'), /Duration 1000 s/);
  });

  test('scrolls through thousands of threads and depths, and fetches only those near', async (t) => {
    const viewer = await open(t);
    const { page } = viewer;
    await page.mouse.move(50, 400);
    await page.mouse.wheel(0, 25_000);
    await page.getByText('Extra 1000', { exact: true }).waitFor();
    await viewer.ready();
    assert.match(
      await viewer.tooltipAt(viewer.xOf(0.5), await viewer.yOf('Extra 1000'), 'Extra'),
      /^Extra 1000 /,
    );
    await page.keyboard.press('PageDown');
    await page.getByText('Extra 1020', { exact: true }).waitFor();

    const thumb = await page.locator('.thumb').boundingBox();
    await page.mouse.move(thumb.x + 2, thumb.y + 5);
    await page.mouse.down();
    await page.mouse.move(thumb.x + 2, 719);
    await page.mouse.up();
    await page.getByText('Deep', { exact: true }).waitFor();
    await viewer.ready();
    const bottom = viewer.plot.y + viewer.plot.height;
    assert.match(await viewer.tooltipAt(viewer.xOf(0.5), bottom - 12, 'depth'), /^depth 4095 /);

    const fetched = viewer.requests.flatMap(
      (url) => url.searchParams.get('tracks')?.split(',') ?? [],
    );
    assert.ok(new Set(fetched).size < 300);
    assert.ok(viewer.requests.every(({ href }) => href.startsWith(server.url)));
  });

  test('lists the keys and the diagnostics, keeps names as text, and follows the theme', async (t) => {
    const viewer = await open(t, '#from=oops&to=-1&y=NaN', { colorScheme: 'dark' });
    const { page } = viewer;
    await page.keyboard.press('?');
    assert.match(await page.getByRole('dialog', { name: 'Keys' }).innerText(), /W\s+Zoom in/);
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await page.getByRole('button', { name: '1 diagnostic' }).click();
    const panel = page.getByRole('tabpanel', { name: 'Diagnostics' });
    await panel.getByText(`still open on ${MARKUP}`).waitFor();
    await page.getByRole('button', { name: 'Hide the panels' }).click();
    await panel.waitFor({ state: 'hidden' });
    await assertBecomes(async () => (await viewer.names()).includes(MARKUP), true);
    await viewer.ready();
    assert.equal(await page.locator('img[onerror]').count(), 0);

    const headingY = await viewer.yOf('Counters');
    const [dark] = (await viewer.pixelsAt(headingY)).slice(50);
    await page.emulateMedia({ colorScheme: 'light' });
    await viewer.ready();
    const [light] = (await viewer.pixelsAt(headingY)).slice(50);
    assert.ok(dark.rgb < 0x400000 && light.rgb > 0xc00000);
  });

  test('shows a trace without frames, and says when the server has gone', async (t) => {
    const { own, viewer } = await openOwn(t, record(puppet('begin=only sleep=5')).trace);
    assert.match((await viewer.names()).join(), /^Other Threads,Thread \d+$/);
    await own.stop();
    assert.match(await viewer.page.getByRole('alert').innerText(), /server has gone away/);
    assert.equal(await viewer.page.getAttribute('body', 'data-state'), 'failed');
  });
});
