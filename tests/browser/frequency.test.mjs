// The tracks and the panel of frequencies, on the trace that staged_frequency.c describes.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { program, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';
import { SECOND, serve } from '../support/serving.mjs';
import { assertBecomes, Dock } from './dock.mjs';
import { launchChromium, Viewer } from './viewer.mjs';

/** The bars of a row lie between these distances from its top. */
const [TOP, BOTTOM] = [22, 79];

describe('frequencies', () => {
  let browser;
  let server;

  before(async () => {
    const trace = tempFile();
    assert.equal(run([program('staged_frequency'), trace, '3600']).status, 0);
    [browser, server] = await Promise.all([launchChromium(), serve(trace)]);
  });
  after(() => Promise.all([browser.close(), server.stop()]));

  test('are bars stacked by level, which the legend filters and a range sums up', async (t) => {
    const place = `#from=0&to=${SECOND}&range=${0.45 * SECOND}-${0.75 * SECOND}`;
    const viewer = await Viewer.open(t, browser, server.url + place);
    const { page } = viewer;
    const { y } = await viewer.rowBox('GPU 0');
    const alphasAt = async (share, heights) => {
      const found = [];
      for (const height of heights)
        found.push((await viewer.pixelAt(share, y + BOTTOM - height * (BOTTOM - TOP))).alpha);
      return found.map((alpha) => (alpha > 200 ? 'run' : alpha > 60 ? 'idle' : 'none'));
    };
    const heights = [0.1, 0.3, 0.5, 0.9];
    assert.deepEqual(await alphasAt(0.25, heights), ['run', 'idle', 'idle', 'idle']);
    assert.deepEqual(await alphasAt(0.65, heights), ['run', 'idle', 'run', 'run']);
    assert.match(
      await viewer.tooltipAt(viewer.xOf(0.65), y + 50, /1 window/),
      /1,200 MHz run 60.0 ms, idle 0 ns 600 MHz run 20.0 ms, idle 20.0 ms$/,
    );
    const steps = await page.locator('.row-name', { hasText: 'levels used' }).first().boundingBox();
    assert.match(
      await viewer.tooltipAt(viewer.xOf(0.25), steps.y + 20, /Time\s*0.000/),
      /Value 1 /,
    );
    assert.match(
      await viewer.tooltipAt(viewer.xOf(0.65), steps.y + 20, /Time\s*0.500/),
      /Value 2 /,
    );

    const legend = page.getByRole('group', { name: 'Levels of GPU 0' });
    await legend.getByRole('button', { name: '600 MHz' }).click();
    await assertBecomes(() => alphasAt(0.65, heights), ['run', 'run', 'run', 'none']);
    await legend.getByRole('button', { name: '600 MHz' }).click({ modifiers: ['Shift'] });
    await assertBecomes(() => alphasAt(0.65, heights), ['run', 'idle', 'none', 'none']);
    assert.deepEqual(await alphasAt(0.25, heights), ['none', 'none', 'none', 'none']);

    const dock = new Dock(page);
    await dock.show('Frequency');
    await dock.assertRows(
      'Frequency',
      [1, 2, 3, 4, 5, 6, 7, 8],
      [
        '300 MHz | 1 | 100 ms | 20.0 ms | 20.0 ms | 20.0 ms | 20.0 ms | 80.0 ms',
        '600 MHz | 3 | 120 ms | 60.0 ms | 20.0 ms | 20.0 ms | 20.0 ms | 60.0 ms',
        '1,200 MHz | 3 | 180 ms | 180 ms | 60.0 ms | 60.0 ms | 60.0 ms | 0 ns',
        '333.333 MHz | 4 | 400 ms | – | – | – | – | –',
      ],
    );
    await dock.assertText(/the source told no load: mali/);

    // An hour is as many bars as fit, and their shares are still those of each second.
    await page.keyboard.press('Home');
    await viewer.ready();
    await legend.getByRole('button', { name: '600 MHz' }).click({ modifiers: ['Shift'] });
    await assertBecomes(
      () => alphasAt(0.5, [0.05, 0.3, 0.55, 0.65, 0.9]),
      ['run', 'idle', 'run', 'idle', 'run'],
    );
  });
});
