// What the page says of how a run ended, and that it keeps the run when another takes its file.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { record } from '../support/judder.mjs';
import { getJson } from '../support/live.mjs';
import { puppet } from '../support/puppet.mjs';
import { serve } from '../support/serving.mjs';
import { Dock } from './dock.mjs';
import { launchChromium, Viewer } from './viewer.mjs';

let browser;
before(async () => {
  browser = await launchChromium();
});
after(() => browser.close());

test('the header names the signal, and a new recording leaves the page as it is', async (t) => {
  const { trace } = record(puppet('begin=first ticks=200000 end abort'), { status: 134 });
  const { url, stop } = await serve(trace);
  t.after(() => stop());
  record(puppet('begin=second ticks=1 end'), { trace });

  const { page } = await Viewer.open(t, browser, url);
  assert.equal(await page.locator('.endings.failed').innerText(), 'puppet was killed by SIGABRT');
  await new Dock(page).row('Timers', 'first').waitFor();
  assert.deepEqual(await getJson(url, 'diagnostics'), { diagnostics: [] });
});
