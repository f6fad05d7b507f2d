// Choosing and arranging tracks, on the trace that staged_second.c describes.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { tempDir, tempFile } from '../support/paths.mjs';
import { MS, serve, stageSecond } from '../support/serving.mjs';
import { useSecond } from './second.mjs';
import { DEPTH_HEIGHT, NO_PANELS } from './viewer.mjs';

const MAIN = 'Main, drawn, drawn';
const STREAMING = 'Streaming, Loader, loading, Mixer, audio';
const WORKERS = 'Workers, Worker 1, Worker 2';
const OTHERS = 'Other Threads, Thread 77';
const REST = 'Frame sets, physics, Counters, heap';

/** Asserts the names of the rows below those of the log and the frames. */
async function assertRows(viewer, ...expected) {
  await viewer.ready();
  assert.equal((await viewer.names()).slice(2).join(', '), expected.join(', '));
}

describe('the tracks of the timeline', () => {
  const { second, open, openAt } = useSecond();

  test('are listed by group, and switched there, by key and by preset', async (t) => {
    const viewer = await open(t);
    const { page } = viewer;
    await assertRows(viewer, MAIN, STREAMING, WORKERS, OTHERS, REST);
    await page.getByRole('button', { name: 'Tracks' }).click();
    const box = (name) => page.getByRole('checkbox', { name, exact: true });
    await box('Streaming').click();
    assert.equal(
      (await page.locator('.menu .group').allTextContents()).join(),
      'Main1,Streaming2,Workers2,Other Threads1,Frame sets1,Counters1',
    );
    await page.getByRole('button', { name: 'List Workers' }).click();
    await box('Worker 1').click();
    await assertRows(viewer, MAIN, 'Workers, Worker 2', OTHERS, REST);
    assert.ok(await box('Workers').evaluate((input) => input.indeterminate));

    await page.keyboard.press('u');
    await assertRows(viewer, REST);
    assert.equal(await box('Main').isChecked(), false);
    await page.getByRole('menuitemcheckbox', { name: 'CPU tracks' }).click();
    await page.keyboard.press('g');
    await assertRows(viewer, 'Main', STREAMING, WORKERS, OTHERS, 'Frame sets, physics');
    assert.equal(await box('Streaming').isChecked(), true);

    await page.getByRole('radio', { name: 'Loading' }).click();
    await assertRows(viewer, 'Streaming, Loader, loading');
    await page.getByRole('radio', { name: 'Timing' }).click();
    await assertRows(viewer, 'Main', STREAMING, WORKERS, OTHERS, 'Frame sets, physics');
  });

  test('of the kinds gpu and script come first, and have their keys', async (t) => {
    const viewer = await open(t);
    const { page } = viewer;
    const kinds = { 'Worker 2': 'gpu', 'Worker 1': 'script' };
    await page.route('**/api/trace?*', async (route) => {
      const json = await (await route.fetch()).json();
      for (const track of json.tracks.filter(({ name }) => kinds[name]))
        Object.assign(track, { kind: kinds[track.name], group_name: '' });
      await route.fulfill({ json });
    });
    await page.reload();
    await assertRows(viewer, 'GPU, Worker 2, Scripts, Worker 1', MAIN, STREAMING, OTHERS, REST);
    await page.keyboard.press('y');
    await assertRows(viewer, 'Scripts, Worker 1', MAIN, STREAMING, OTHERS, REST);
    await page.keyboard.press('Shift+V');
    await assertRows(viewer, MAIN, STREAMING, OTHERS, REST);
  });

  test('are pinned, collapsed, reordered, and opened for a zone that is found', async (t) => {
    const viewer = await open(t);
    const { page } = viewer;
    const at = async (name, below = 0) => [60, (await viewer.yOf(name)) + below];
    await page.getByRole('button', { name: 'Collapse Streaming' }).click();
    await page.getByRole('button', { name: 'Collapse Main' }).click();
    await assertRows(viewer, 'Main, Streaming', WORKERS, OTHERS, REST);
    await page.getByText('2 deeper').waitFor();

    await viewer.drag(await at('Main'), await at('Worker 2', 5));
    await assertRows(viewer, 'Streaming', WORKERS, 'Main', OTHERS, REST);
    await page.mouse.click(...(await at('Worker 2')));
    await page.keyboard.press('Alt+ArrowUp');
    await assertRows(viewer, 'Streaming, Workers, Worker 2, Worker 1, Main', OTHERS, REST);
    await page.mouse.click(...(await at('Thread 77')), { button: 'right' });
    await page.getByRole('menuitemcheckbox', { name: 'Pin to the top' }).click();
    await assertRows(viewer, 'Thread 77, Streaming, Workers, Worker 2, Worker 1, Main', REST);

    await page.mouse.click(...(await at('Worker 1')));
    await page.keyboard.press('Delete');
    await page.keyboard.press('Control+f');
    await page.getByRole('textbox', { name: 'Find a zone' }).fill('submit');
    await page.keyboard.press('Enter');
    await assertRows(viewer, 'Thread 77, Streaming, Workers, Worker 2', MAIN, REST);
    await page.getByRole('button', { name: 'Close' }).click();

    await page.setViewportSize({ width: 1280, height: 300 });
    await viewer.ready();
    await page.keyboard.press('PageDown');
    await viewer.ready();
    const names = await viewer.names();
    assert.ok(names.includes('Thread 77') && !names.includes('Streaming'), String(names));
  });

  test('are made compact, limited in depth and hidden while empty', async (t) => {
    const viewer = await open(t, `#from=${500 * MS}&to=${600 * MS}`);
    const { keyboard } = viewer.page;
    const heightAfter = async (...keys) => {
      for (const key of keys) await keyboard.press(key);
      await viewer.ready();
      return (await viewer.rowBox('Main')).height;
    };
    const full = await heightAfter();
    assert.ok((await heightAfter('c')) < full / 2);
    assert.equal(await heightAfter('c', 'x', 'x'), full - 2 * DEPTH_HEIGHT);
    assert.equal(await heightAfter('x'), full);

    await keyboard.press('v');
    await assertRows(viewer, MAIN, 'Workers, Worker 1', OTHERS, REST);
    await keyboard.press('Home');
    await assertRows(viewer, MAIN, STREAMING, WORKERS, OTHERS, REST);
  });

  test('keep their settings in a later run, where a new thread follows its group', async (t) => {
    const env = { XDG_CONFIG_HOME: tempDir() };
    const runs = await Promise.all([serve(second, { env }), serve(stageSecond(3), { env })]);
    t.after(() => Promise.all(runs.map((run) => run.stop())));
    const first = await openAt(t, runs[0].url, NO_PANELS);
    await first.page.getByRole('button', { name: 'Tracks' }).click();
    await first.page.getByRole('checkbox', { name: 'Workers' }).click();
    await first.page.getByRole('button', { name: 'View' }).click();
    await first.page.getByRole('radio', { name: 'Dark' }).click();
    await first.ready();

    await first.page.goto(runs[1].url);
    await assertRows(first, MAIN, STREAMING, OTHERS, REST);
    assert.ok((await first.pixelAt(0.95, await first.yOf('Counters'))).rgb < 0x400000);
  });

  test('are switched by the same keys in a layout that is not Latin', async (t) => {
    const viewer = await open(t);
    await viewer.page.dispatchEvent('body', 'keydown', { key: 'г', code: 'KeyU' });
    await assertRows(viewer, REST);
  });

  test('still change when the settings cannot be saved, and the page says so', async (t) => {
    const env = { XDG_CONFIG_HOME: tempFile('not-a-directory') };
    writeFileSync(env.XDG_CONFIG_HOME, '');
    const own = await serve(second, { env });
    t.after(() => own.stop());
    const viewer = await openAt(t, own.url);
    await viewer.page.keyboard.press('u');
    await assertRows(viewer, REST);
    assert.match(await viewer.page.getByRole('alert').innerText(), /not saved: cannot write/);
  });
});
