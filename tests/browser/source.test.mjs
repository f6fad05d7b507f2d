// The Source panel and what leads to it: zones, waits, crashes and the flame graph of stacks.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { MARKUP, serve } from '../support/serving.mjs';
import { stageSources, stageStacks } from '../support/stacks.mjs';
import { assertBecomes, Dock } from './dock.mjs';
import { launchChromium, Viewer } from './viewer.mjs';

let browser, server;
before(async () => {
  const args = ['--no-open', '--source', stageSources()];
  [browser, server] = await Promise.all([launchChromium(), serve(stageStacks(), { args })]);
});
after(() => Promise.all([browser.close(), server.stop()]));

async function open(t) {
  const viewer = await Viewer.open(t, browser, server.url, {
    viewport: { width: 1280, height: 900 },
  });
  const dock = new Dock(viewer.page);
  const marked = dock.table('Source').locator('[aria-selected=true] code');
  const assertAt = (pattern) => assertBecomes(() => marked.innerText(), pattern);
  return { viewer, page: viewer.page, dock, assertAt };
}

test('a crash, a cause, a wait and a zone lead to their lines', async (t) => {
  const { viewer, page, dock, assertAt } = await open(t);
  await page.getByRole('button', { name: 'Show the crash' }).click();
  await dock.assertText(/SIGSEGV Address 0x10 .*Stack puts libc.so.6 load_save game.c:15 main/);
  await dock.press('load_save');
  await assertAt(`    puts("${MARKUP}\\u001b[2J");`);
  await dock.assertText(/20.0 ms of work \(48.8% of all\).* 8.00 ms 40.0% 2.00 ms 13 total/);

  await dock.show('Explain');
  await dock.panel.getByRole('button', { name: 'game.c:12' }).first().click();
  await assertAt(/read\(file/);

  const band = (await viewer.rowBox('Main')).y + 4;
  assert.match(
    await viewer.tooltipAt(viewer.xOf(0.3), band, /slot1/),
    /^Waiting for a file Duration 30.0 ms .*For \/home\/p\/slot1.sav .*load_save game.c:12 main/,
  );
  assert.match(await viewer.tooltipAt(viewer.xOf(0.55), band, /compiler/), /^Preempted/);
  await page.mouse.click(viewer.xOf(0.85), band);
  await dock.assertText(/Waiting for a lock .*Held by Worker Stack pthread_mutex_lock/);
  await dock.press('main');
  await assertAt(/draw_all/);

  await page.mouse.click(viewer.xOf(0.3), (await viewer.yOf('Main')) + 6);
  await dock.show('Details');
  await dock.press('../src/game.c:11');
  await assertAt(/JUDDER_ZONE\("loading"\)/);

  await page.mouse.click(viewer.xOf(0.1), (await viewer.yOf('Native')) + 18);
  await dock.show('Details');
  await dock.assertText(/Stack load_save game.c:14 main game.c:19/);
  await dock.press('Source');
  await assertAt(/fib\(30\)/);

  const ruler = viewer.plot.y + 5;
  await viewer.drag([viewer.xOf(0.1), ruler], [viewer.xOf(0.19), ruler]);
  await dock.assertText(/of work \(100.0% of all\), no waiting/);
  await page.getByLabel('Function or zone').fill('helper');
  await page.keyboard.press('Enter');
  await dock.assertText(/util.c is not under/);
  assert.equal(await page.getByLabel('Functions of that name').getByRole('option').count(), 2);
});

test('the flame graph has work, waits or both, from either end', async (t) => {
  const { page, dock, assertAt } = await open(t);
  const boxes = dock.panel.locator('.flame button');
  const topRow = () =>
    boxes.evaluateAll((all) => all.filter((box) => !box.offsetTop).map((box) => box.textContent));
  await dock.show('Flame graph');
  await assertBecomes(topRow, ['loading 60.0 ms', 'job 15.0 ms', 'saving 5.00 ms']);
  await dock.press('Native');
  await assertBecomes(topRow, ['main 30.0 ms', '[unknown callers] 10.0 ms', 'helper 1.00 ms']);
  await boxes.getByText('[kernel]').waitFor();
  await dock.press('Waits');
  await assertBecomes(topRow, ['main 42.0 ms']);
  await page.getByLabel('Threads').selectOption('All visible threads');
  await assertBecomes(topRow, ['idle 75.0 ms', 'main 42.0 ms']);
  await dock.press('Bottom-up');
  await assertBecomes(topRow, [
    '[condition] 75.0 ms',
    '[file: /home/p/slot1.sav] 32.0 ms',
    '[lock] 10.0 ms',
  ]);
  await dock.press('Zones');
  await assertBecomes(topRow, ['loading 60.0 ms', 'job 15.0 ms', 'saving 5.00 ms']);
  await dock.press('Native');
  await dock.press('Bottom-up');
  await dock.press('Both');
  await assertBecomes(topRow, ['idle 75.0 ms', 'main 72.0 ms', '[unknown callers] 10.0 ms', '']);
  await dock.press('load_save');
  await dock.assertText(/load_save 52.0 ms \(32.9%\) · waiting 32.0 ms · self 2.00 ms/);
  await dock.press('Source');
  await assertAt(/read\(file/);
});
