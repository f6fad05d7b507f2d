// Sampled zones and locks in the viewer, on recordings of real programs.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { record, sql } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';
import { serve } from '../support/serving.mjs';
import { launchChromium, Viewer } from './viewer.mjs';

describe('the viewer', () => {
  let browser;
  before(async () => (browser = await launchChromium()));
  after(() => browser.close());

  /** Records `argv`, and opens it with the first zone that meets `condition` filling the view. */
  async function openAt(t, argv, condition) {
    const { trace } = record(argv);
    const [zone] = sql(trace, `SELECT * FROM zone WHERE ${condition} ORDER BY start_ns`);
    const server = await serve(trace);
    t.after(() => server.stop());
    const url = `${server.url}#from=${zone.start_ns}&to=${zone.end_ns}`;
    return Viewer.open(t, browser, url, { viewport: { width: 1280, height: 900 } });
  }

  const timerNames = async (viewer, first) => {
    const rows = viewer.page.getByRole('grid', { name: 'Timers' }).getByRole('row');
    await rows.filter({ hasText: first }).waitFor();
    return (await rows.allInnerTexts()).slice(1).map((row) => row.split(/\s/)[0]);
  };

  test('marks samples as estimated, and sums them apart from zones', async (t) => {
    const viewer = await openAt(t, [program('script_vm')], `name = 'tick' AND dur_ns = 5e6`);
    const { page } = viewer;
    assert.equal(await page.locator('.row-name', { hasText: 'VM' }).textContent(), 'VMestimated');
    assert.deepEqual(await timerNames(viewer, 'wait'), ['wait']);

    const place = [viewer.xOf(0.5), await viewer.yOf('VM')];
    assert.match(
      await viewer.tooltipAt(...place, /game\.vm:1/),
      /^tick .*about 5.00 ms, estimated/,
    );
    await page.mouse.click(...place);
    await page.getByRole('tab', { name: 'Timers' }).click();
    await page.getByText('Estimated from samples', { exact: true }).waitFor();
    assert.deepEqual(await timerNames(viewer, 'tick'), ['tick', 'think', '<b>draw</b>']);
  });

  test('says whom a wait was for, and whom a hold kept waiting', async (t) => {
    const viewer = await openAt(t, [program('locks'), 'handover'], `system = 'lock wait'`);
    const { page } = viewer;
    assert.deepEqual((await viewer.names()).slice(-4), ['Loader', 'Locks', 'Renderer', 'Locks']);
    const facts = page.getByRole('region', { name: 'Lock' });
    await page.getByRole('tab', { name: 'Details' }).click();
    for (const [row, expected] of [
      [1, /Held by\s*Loader .*acquired/],
      [0, /Kept waiting\s*Renderer .*acquired/],
    ]) {
      const { y } = await page.locator('.row-name', { hasText: 'Locks' }).nth(row).boundingBox();
      await page.mouse.click(viewer.xOf(0) + 2, y + 12);
      await facts.filter({ hasText: expected }).waitFor();
    }
  });
});
