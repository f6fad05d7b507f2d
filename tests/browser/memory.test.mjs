// The graphs of live memory, the Memory panel, and what a zone has allocated.
import { after, before, test } from 'node:test';

import { info, judder, record, sql } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { serve } from '../support/serving.mjs';
import { assertBecomes, Dock } from './dock.mjs';
import { launchChromium, Viewer } from './viewer.mjs';

const { trace } = record([program('pools'), 'game']);
let browser, server;
before(async () => {
  [browser, server] = await Promise.all([launchChromium(), serve(trace)]);
});
after(() => Promise.all([browser.close(), server.stop()]));

test('pools have graphs, a table and a flame graph, and a zone has its share', async (t) => {
  const viewer = await Viewer.open(t, browser, server.url, {
    viewport: { width: 1400, height: 900 },
  });
  const { page } = viewer;
  const dock = new Dock(page);
  const box = (name) => dock.panel.locator('.flame').getByRole('button', { name, exact: true });
  const assertBox = (name, pattern) => assertBecomes(() => box(name).innerText(), pattern);
  await viewer.rowBox('scratch');

  await dock.show('Memory');
  await dock.assertText(/cache_chunk \(pools.c:\d+\) keeps 4.00 kB more every frame/);
  await assertBox('build_mesh', /4.59 MB/);
  await dock.press('Count');
  await assertBox('build_mesh', /100,189/);
  await dock.press('At peak');
  await assertBox('build_mesh', /4.58 MB/);
  await dock.press('Live at end');
  await assertBox('cache_chunk', /256 kB/);
  await dock.press('function');
  await dock.assertRows('Allocations', [0, 2], ['cache_chunk | 64']);
  await dock.panel.getByLabel('Pool').selectOption('scratch');
  await dock.panel.getByRole('radio', { name: 'Bytes' }).click();
  await dock.assertRows('Allocations', [0, 2], ['update | 640']);

  const [{ share }] = sql(
    trace,
    `SELECT (start_ns + dur_ns / 2.0) / ${info(trace).duration_ns} AS share FROM zone
     WHERE name = 'update' ORDER BY dur_ns DESC LIMIT 1`,
  );
  await page.mouse.click(viewer.xOf(share), (await viewer.yOf('Main')) + 6);
  await dock.show('Details');
  await dock.assertText(/Allocated From heap 4.58 MB in 100,001 allocations From scratch 0.98 kB/);
});

test('a launcher that has the same pid keeps its pool to itself', async (t) => {
  const launched = tempFile();
  const argv = ['sh', '-c', 'exec "$0" wrapping', program('heap_cases')];
  judder(['record', '--memory', '-o', launched, '--', ...argv]);
  const own = await serve(launched);
  t.after(() => own.stop());
  const dock = new Dock((await Viewer.open(t, browser, own.url)).page);
  await dock.show('Memory');
  const pool = dock.panel.getByLabel('Pool');
  const label = await pool.locator('option', { hasText: 'malloc of heap_cases' }).innerText();
  await pool.selectOption({ label });
  await dock.press('function');
  await dock.assertRows('Allocations', [0, 2], ['allocate_level | 2', 'allocate_early | 1']);
});
