// A foreign trace in the viewer.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { chrome } from '../support/imports.mjs';
import { serve } from '../support/serving.mjs';
import { launchChromium, Viewer } from './viewer.mjs';

test('it shows processes that have labels for ids, frames by name, and markup as text', async (t) => {
  const name = '<b>bold</b> & co';
  const input = chrome(
    ...[0, 20].map((ts) => ({ ph: 'X', name, ts, dur: 10, pid: 'device 0', tid: 'stream 7' })),
    { ph: 'X', name: 'copy', ts: 1, dur: 2, pid: 'device 1', tid: 'stream 9' },
  );
  const server = await serve(input, { args: ['--no-open', '--frames-from', name] });
  const browser = await launchChromium();
  const { page } = await Viewer.open(t, browser, server.url);
  t.after(() => Promise.all([browser.close(), server.stop()]));

  for (const text of ['device 0', 'device 1', 'stream 7', 'stream 9', '2 frames', name])
    await page.getByText(text, { exact: true }).first().waitFor();
  assert.equal(await page.locator('b', { hasText: 'bold' }).count(), 0);
});
