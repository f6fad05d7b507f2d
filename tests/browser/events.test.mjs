// The panel that shows any kind of event, on one that the viewer has never heard of.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { stageEvents } from '../support/events.mjs';
import { MARKUP, serve } from '../support/serving.mjs';
import { launchChromium, Viewer } from './viewer.mjs';

let browser, server;
before(async () => {
  [browser, server] = await Promise.all([launchChromium(), serve(stageEvents(12000))]);
});
after(() => Promise.all([browser.close(), server.stop()]));

test('a kind of a later release is a table, with pages, sums and a search', async (t) => {
  const { page } = await Viewer.open(t, browser, server.url, {
    viewport: { width: 1900, height: 800 },
  });
  await page.getByRole('tab', { name: 'Events' }).click();
  const rows = page.getByRole('grid', { name: 'Events' }).getByRole('row');
  const first = await rows.filter({ hasText: MARKUP }).innerText();
  for (const cell of ['Main', '2.00 ms', 'main;fetch', 'done', '4,096', '18446744073709551615'])
    assert.ok(first.includes(cell), `${cell} in ${first}`);
  await page
    .getByText('Files fetched from a server · waited: 3.00 ms in all · bytes: 4,097 in all')
    .waitFor();

  await page.getByRole('button', { name: 'Later' }).click();
  await page.getByText('2,002 events on page 2').waitFor();
  await page.getByLabel('Search the events').fill('assets');
  await page.getByText('1 event', { exact: true }).waitFor();
  await page.getByLabel('Search the events').fill('');
  await page.getByLabel('Kind of event').selectOption('message');
  await rows.filter({ hasText: 'hello' }).waitFor();
});
