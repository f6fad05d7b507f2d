// The page while its trace is being recorded.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { recordCommand } from '../support/judder.mjs';
import { perform, untilEdition } from '../support/live.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { start, until } from '../support/processes.mjs';
import { SECOND, serve } from '../support/serving.mjs';
import { assertBecomes, Dock } from './dock.mjs';
import { launchChromium, NO_PANELS, Viewer } from './viewer.mjs';

const statusOf = ({ page }) => page.locator('.live').innerText();
const lengthOf = async ({ page }) => (await page.locator('header p').innerText()).split(' · ')[0];

/** Waits for the page to show a later edition than the one that it has now. */
async function untilGrown(viewer) {
  const known = await lengthOf(viewer);
  await until(async () => (await lengthOf(viewer)) !== known);
}

describe('a live page', () => {
  let browser;

  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());

  test('follows, pauses, takes in new tracks and notices the end', async (t) => {
    const { running, url } = await perform(t);
    running.write('thread B\nthread D\nthread F\nopen load\n');
    await untilEdition(url, ({ duration_ns }) => duration_ns > 1.1 * SECOND);
    const viewer = await Viewer.open(t, browser, url, { viewport: { width: 900, height: 1000 } });
    const { page } = viewer;
    const dock = new Dock(page);
    const workers = async () => (await viewer.names()).filter((name) => name.length === 1);
    await assertBecomes(workers, ['B', 'D', 'F']);
    assert.equal(await statusOf(viewer), 'Live');

    // The panels keep up by themselves, and the zone that is open reaches the growing edge.
    running.write('zone fresh\n');
    await dock.row('Timers', 'fresh').waitFor();
    await page.keyboard.press('Space');
    const paused = await viewer.view(({ from }) => from > 0);
    assert.equal(paused.to - paused.from, SECOND);
    await viewer.ready();
    const input = await viewer.yOf('Input');
    assert.match(await viewer.tooltipAt(viewer.xOf(0.995), input, /load/), /unfinished/);

    // Move B between the other two, select it, and switch a group off.
    await page.mouse.click(60, await viewer.yOf('B'));
    await page.keyboard.press('Alt+ArrowDown');
    await assertBecomes(workers, ['D', 'B', 'F']);
    const { thread } = await viewer.fields((fields) => fields.thread);
    await page.getByRole('button', { name: 'Tracks' }).click();
    await page.getByRole('checkbox', { name: 'Main', exact: true }).uncheck();
    await page.keyboard.press('Escape');

    running.write('thread A\nthread C\ncounter\nqueue\n');
    await until(async () => {
      const names = await viewer.names();
      return ['A', 'C', 'bodies', 'Graphics'].every((name) => names.includes(name));
    });
    assert.deepEqual(
      (await workers()).filter((name) => 'BDF'.includes(name)),
      ['D', 'B', 'F'],
    );
    assert.ok(!(await viewer.names()).includes('Main'));
    assert.equal(await page.locator('.row-name.current span').first().innerText(), 'B');
    assert.deepEqual(await viewer.view(() => true), paused);
    assert.equal((await viewer.fields(() => true)).thread, thread);

    // A tile that was drawn while the zone was open is not kept once it has closed.
    running.write('close\n');
    await page.mouse.move(viewer.xOf(0.5), await viewer.yOf('Input'));
    await page.getByRole('tooltip').filter({ hasText: 'load', hasNotText: 'unfinished' }).waitFor();

    await page.getByRole('button', { name: 'Paused' }).click();
    await viewer.fields(({ from }) => !from);
    await page.keyboard.press('w');
    await untilGrown(viewer);
    assert.equal(await statusOf(viewer), 'Live');
    await page.keyboard.press('a');
    assert.ok((await viewer.view(({ from }) => from > 0)).to > paused.to);
    await assertBecomes(() => statusOf(viewer), 'Paused');

    running.write('zone last\nclose\n');
    await assertBecomes(() => statusOf(viewer), 'Recording ended');
    await dock.row('Timers', 'last').waitFor();
    await viewer.ready();
  });

  test('says when the recorder has died, and keeps what there is', async (t) => {
    const trace = tempFile();
    const recorder = start(
      recordCommand(trace, ['sh', '-c', 'echo on; read line; exec "$0"', program('performer')]),
    );
    await recorder.expect(/on/);
    const server = await serve(trace);
    t.after(() => server.stop());
    const viewer = await Viewer.open(t, browser, server.url, NO_PANELS);
    await viewer.page.getByText('Waiting for the first events…').waitFor();

    recorder.write('go\n');
    await until(async () => (await viewer.names()).includes('Main'));
    recorder.kill('SIGKILL');
    await assertBecomes(() => statusOf(viewer), 'Recording broke off');
    await viewer.page.getByRole('button', { name: '1 diagnostic' }).waitFor();
    assert.ok((await viewer.names()).includes('Main'));
    await recorder.ended;
  });
});
