// The pictures of frames in the page.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { colorOfFrame, isColor } from '../support/images.mjs';
import { info, record, sql } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';
import { serve } from '../support/serving.mjs';
import { assertBecomes, Dock } from './dock.mjs';
import { launchChromium, Viewer } from './viewer.mjs';

describe('frame images', () => {
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());

  /** `pointAt` moves the mouse to a frame of the strip, and gives that place. */
  async function open(t, trace) {
    const server = await serve(trace);
    const viewer = await Viewer.open(t, browser, server.url);
    t.after(() => server.stop());
    const { page } = viewer;
    const strip = await page.getByRole('img', { name: 'Frame times' }).boundingBox();
    const middles = sql(trace, 'SELECT start_ns + dur_ns / 2 AS time FROM frame ORDER BY number');
    const { duration_ns } = info(trace);
    async function pointAt(number) {
      const x = strip.x + (strip.width * middles[number].time) / duration_ns;
      await page.mouse.move(x, strip.y + strip.height - 3);
    }
    return { page, pointAt, tooltip: page.getByRole('tooltip') };
  }

  async function assertShows(place, number) {
    const picture = place.getByRole('img', { name: `Picture of frame ${number}`, exact: true });
    const corner = () =>
      picture.evaluate((canvas) => [...canvas.getContext('2d').getImageData(1, 1, 1, 1).data]);
    await assertBecomes(async () => isColor(await corner(), colorOfFrame(number)), true);
    return picture;
  }

  test('show over the strip and beside the explanation', async (t) => {
    const { trace } = record([program('frame_images'), 'hitch']);
    const { page, pointAt, tooltip } = await open(t, trace);
    await pointAt(6);
    await assertShows(tooltip, 6);
    assert.equal(await tooltip.locator('figcaption').count(), 0);

    await page.mouse.down();
    await page.mouse.up();
    const dock = new Dock(page);
    await dock.show('Explain');
    await assertShows(page.getByRole('article', { name: 'Explanation' }), 6);

    await pointAt(9);
    const picture = await assertShows(tooltip, 8);
    await assertBecomes(() => tooltip.innerText(), /^Frame 9[^]*Picture of frame 8$/);
    const fitsWindow = async () => {
      const { x, width } = await picture.boundingBox();
      return width === 320 && x + width <= page.viewportSize().width;
    };
    await assertBecomes(fitsWindow, true);
  });

  test('that are damaged say so', async (t) => {
    const trace = tempFile();
    assert.equal(run([program('staged_images'), trace]).status, 0);
    const { pointAt, tooltip } = await open(t, trace);
    await pointAt(3);
    await assertBecomes(() => tooltip.innerText(), /No picture: .* is damaged/);
  });
});
