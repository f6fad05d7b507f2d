// What users keep of the page, as the first release wrote it: the settings, and links.
import assert from 'node:assert/strict';
import { lstatSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { tempDir, tempFile } from '../support/paths.mjs';
import { releaseData } from '../support/pinned.mjs';
import { serve } from '../support/serving.mjs';
import { assertBecomes, Dock } from './dock.mjs';
import { useSecond } from './second.mjs';

const sample = (name) => readFileSync(join(releaseData, '1.0', name), 'utf8');

describe('what is kept of the page', () => {
  const { second, openAt } = useSecond();

  /** Opens the page with settings of this text, in a file that viewer.json is a link to. */
  async function openWith(t, text) {
    const [home, file] = [tempDir(), tempFile('settings.json')];
    const link = join(home, 'judder', 'viewer.json');
    writeFileSync(file, text);
    mkdirSync(join(home, 'judder'));
    symlinkSync(file, link);
    const server = await serve(second, { env: { XDG_CONFIG_HOME: home } });
    const viewer = await openAt(t, server.url, { keepsSettings: true });
    t.after(() => server.stop());
    return { viewer, page: viewer.page, file, link };
  }

  async function chosenIn(page, menu) {
    await page.getByRole('button', { name: menu }).click();
    const chosen = page.getByRole('menu', { name: menu }).locator('[aria-checked=true]');
    await chosen.first().waitFor();
    return (await chosen.allInnerTexts()).map((text) => text.trim().split('\n')[0]).join(', ');
  }

  test('the settings of 1.0 are all in force', async (t) => {
    const { viewer, page } = await openWith(t, sample('viewer.json'));
    const rows = async () => (await viewer.names()).slice(2).join(', ');
    assert.equal(await rows(), 'Thread 77, Main, Streaming, Workers, Worker 2, Worker 1');
    assert.equal(await page.getByLabel('Frame set').inputValue(), 'physics');
    assert.equal((await page.locator('.dock').boundingBox()).height, 180);
    assert.equal(
      await chosenIn(page, 'View'),
      'Compact mode, Hide empty tracks, Panels, 4, System, 60, Dark',
    );
    await page.getByRole('radio', { name: 'Timing' }).click();
    await assertBecomes(rows, /^Thread 77, Main, Workers, Worker 2, Worker 1, Frame sets/);

    // This trace has no menu for the switches of GPUs, but their keys turn them round.
    const flags = 'showsWork shadesWork showsWorkGuides showsFences showsFenceGuides showsArrows';
    for (const key of '123456') await page.keyboard.press(key);
    await viewer.ready();
    const saved = await page.evaluate(async () => (await fetch('api/settings')).json());
    const released = JSON.parse(sample('viewer.json'));
    for (const flag of flags.split(' ')) assert.equal(saved[flag], !released[flag], flag);
  });

  test('a change leaves the rest of the file as it is, however that was saved', async (t) => {
    const own = { theme: 'dark', budget: 165, notes: ['of a later release'] };
    const { viewer, page, file, link } = await openWith(t, `\ufeff\r\n${JSON.stringify(own)}\r\n`);
    assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');

    writeFileSync(file, JSON.stringify({ ...own, hidesEmpty: true })); // as by another page
    await page.keyboard.press('c');
    await viewer.ready();
    const saved = JSON.parse(readFileSync(file, 'utf8'));
    assert.deepEqual(saved, { version: 1, ...own, hidesEmpty: true, isCompact: true });
    assert.ok(lstatSync(link).isSymbolicLink());

    for (const [text, reason] of [
      ['{"version": 2}', /later version/],
      ['{"theme": "dark",}', /not valid JSON/],
    ]) {
      writeFileSync(file, text);
      await page.keyboard.press('c');
      await page.getByRole('alert').filter({ hasText: reason }).waitFor();
      assert.equal(readFileSync(file, 'utf8'), text);
    }
  });

  test('a link of 1.0 opens whole, and an unknown field does no harm', async (t) => {
    const fragment = sample('viewer-link.txt').trim();
    const server = await serve(second, { args: [second, '--no-open'] });
    const viewer = await openAt(t, `${server.url}${fragment}&unknown=1`);
    t.after(() => server.stop());
    // The page writes its URL from its state, so what comes back has been understood.
    const fields = await viewer.fields(({ unknown }) => !unknown);
    assert.deepEqual(fields, Object.fromEntries(new URLSearchParams(fragment.slice(1))));
    const dock = new Dock(viewer.page);
    await dock.assertScope(/^Frame 1 · 100 ms/);
    await dock.show('Details');
    await dock.assertText(/^physics .*Duration 30.0 ms/);
  });
});
