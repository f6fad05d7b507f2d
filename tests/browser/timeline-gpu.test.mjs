// Queues on the timeline, in the scenario "stalling" of tests/programs/gpu.c.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { record, sql } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';
import { fetchOnce, MS, serve } from '../support/serving.mjs';
import { assertBecomes } from './dock.mjs';
import { ABOVE_TEXT, DEPTH_HEIGHT, launchChromium, NO_PANELS, Viewer } from './viewer.mjs';

const ACCENT = 0x2a6fd6;
// Lines from the top of a queue.
const [WORK, FENCES, ZONES] = [0, 1, 2];

describe('queues on the timeline', () => {
  let browser;
  let server;
  const { trace } = record([program('gpu'), 'stalling', '3']);
  const [{ start_ns: base }] = sql(trace, "select start_ns from zone where name = 'base'");

  before(async () => {
    [browser, server] = await Promise.all([launchChromium(), serve(trace)]);
  });
  after(() => Promise.all([browser.close(), server.stop()]));

  /** Shows the second frame, so that a share of the plot is a tenth of a time in milliseconds. */
  async function open(t) {
    const url = `${server.url}#from=${base + 10 * MS}&to=${base + 20 * MS}`;
    const viewer = await Viewer.open(t, browser, url, NO_PANELS);
    const yOf = async (queue, line) => (await viewer.yOf(queue)) + line * DEPTH_HEIGHT;
    const press = async (key) => {
      await viewer.page.keyboard.press(key);
      await viewer.ready();
    };
    return { viewer, yOf, press };
  }

  test('a selected zone has its arrow from the deepest zone, and tooltips tell more', async (t) => {
    const { viewer, yOf, press } = await open(t);
    /** The times, in tenths of a millisecond, at which a line has the colour of arrows. */
    const arrowsOn = async (queue, line, offset = 0) => {
      const pixels = await viewer.pixelsAt((await yOf(queue, line)) + offset);
      const times = pixels.flatMap(({ rgb }, x) => (rgb === ACCENT ? x / pixels.length : []));
      return [...new Set(times.map((share) => Math.round(100 * share)))];
    };
    const ends = async () => [
      await arrowsOn('Compute', ZONES + 1),
      await arrowsOn('Graphics', FENCES, -4),
    ];
    const select = async (share, line) => {
      await viewer.page.mouse.click(viewer.xOf(share), await yOf('Graphics', line));
      await viewer.ready();
    };

    assert.deepEqual(await ends(), [[], []]);
    await select(0.8, ZONES);
    assert.deepEqual(await ends(), [[50], [20]]);
    assert.deepEqual(await arrowsOn('Compute', ZONES), []);
    await press('6');
    assert.deepEqual(await ends(), [[], []]);
    await press('6');
    assert.deepEqual(await ends(), [[50], [20]]);
    await press('Escape');
    assert.deepEqual(await ends(), [[], []]);
    await select(0.7, WORK);
    assert.deepEqual(await ends(), [[50], [20]]);
    await select(0.1, ZONES);
    assert.deepEqual(await ends(), [[], []]);

    const at = async (share, queue, line, text) =>
      viewer.tooltipAt(viewer.xOf(share), await yOf(queue, line), text);
    assert.match(
      await at(0.4, 'Graphics', FENCES, 'Wait'),
      /^Wait for culled Value 2 Stall 3\.00 ms Signalled by Compute Time/,
    );
    assert.match(await at(0.5, 'Compute', FENCES, 'Signal of'), /^Signal of culled Value 2 Time/);
    assert.match(await at(0.7, 'Graphics', WORK, 'Submitted'), /Submitted 4\.85 ms before$/);
  });

  test('each switch changes one thing, and all are kept', async (t) => {
    const { viewer, yOf, press } = await open(t);
    const { page } = viewer;
    // Below all rows, only the grid and the guide lines are drawn. A line may lie on the grid.
    const lowestPixels = () => viewer.pixelsAt(viewer.plot.y + viewer.plot.height - 5);
    const grid = (await lowestPixels()).map(({ alpha, rgb }) => (alpha === 255 ? rgb : null));
    const lines = async () =>
      (await lowestPixels()).filter(({ alpha, rgb }, x) => alpha && rgb !== grid[x]).length;
    const look = async () => {
      const captions = await page.locator('.row-name.track small').allTextContents();
      const count = (caption) => captions.filter((each) => each === caption).length;
      const lowest = (count('Work') + count('Fences')) / 2 + 1;
      const y = (await yOf('Graphics', lowest)) + ABOVE_TEXT;
      // The grid goes by the time of the recording, and may cross one of the two.
      const shade = await Promise.all([0.83, 0.834].map((share) => viewer.pixelAt(share, y)));
      return [count('Work'), shade.every(({ alpha }) => alpha > 0), count('Fences'), await lines()];
    };

    assert.deepEqual(await look(), [2, true, 2, 0]);
    for (const [key, expected] of [
      ['1', [0, true, 2, 0]],
      ['2', [0, false, 2, 0]],
      ['3', [0, false, 2, 6]],
      ['4', [0, false, 0, 6]],
      // The wait and one of the signals fall on edges of work.
      ['5', [0, false, 0, 7]],
    ]) {
      await press(key);
      assert.deepEqual(await look(), expected, `after ${key}`);
    }
    await page.getByRole('button', { name: 'GPU', exact: true }).click();
    await page.getByRole('menuitemcheckbox', { name: 'Fence arrows' }).click();
    await viewer.ready();

    await page.reload();
    await viewer.ready();
    assert.deepEqual(await look(), [0, false, 0, 7]);
    await page.getByRole('button', { name: 'GPU', exact: true }).click();
    await assertBecomes(
      () => page.getByRole('menuitemcheckbox', { checked: true }).locator('span').allTextContents(),
      ['Guide lines at work', 'Guide lines at fences'],
    );
  });

  test('the routes refuse what is malformed, and have nothing for other tracks', async () => {
    const get = (route) => fetchOnce(new URL(`api/${route}`, server.url));
    assert.equal((await get('fences?from=5&to=5')).status, 400);
    assert.equal((await get('arrows?track=1&from=0')).status, 400);
    const none = await get('arrows?track=99999&from=0&dur=2000000000000000000');
    assert.deepEqual(await none.json(), { arrow_count: 0, arrows: [] });
  });
});
