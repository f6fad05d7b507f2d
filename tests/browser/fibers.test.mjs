// Fibers on the timeline, and in the panels.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { record, sql } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';
import { serve } from '../support/serving.mjs';
import { Dock } from './dock.mjs';
import { DEPTH_HEIGHT, launchChromium, Viewer } from './viewer.mjs';

const { trace } = record([program('coroutines'), 'marked']);
let browser, server;
before(async () => {
  [browser, server] = await Promise.all([launchChromium(), serve(trace)]);
});
after(() => Promise.all([browser.close(), server.stop()]));

test('a fiber has a row that shows when it was suspended, and its zones are timers', async (t) => {
  const viewport = { width: 1400, height: 1000 };
  const viewer = await Viewer.open(t, browser, server.url, { viewport });
  const names = await viewer.names();
  assert.ok(
    ['Fibers', 'A', 'B'].every((name) => names.includes(name)),
    names.join(),
  );
  const dock = new Dock(viewer.page);
  await dock.show('Timers');
  await dock.row('Timers', 'doomed').waitFor();
  const [{ from, to }] = sql(
    trace,
    `SELECT start_ns AS "from", end_ns AS "to" FROM zone WHERE name = 'between'`,
  );
  await viewer.page.goto(`${server.url}#from=${from}&to=${to}`);
  await viewer.view((view) => view.from === from);
  await viewer.ready();
  await viewer.tooltipAt(viewer.xOf(0.5), (await viewer.yOf('B')) + DEPTH_HEIGHT, '[suspended]');
});
