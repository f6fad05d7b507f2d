// The page with two traces: what has changed, and the way from there to either timeline.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { stageRuns, usualFrame, zone } from '../support/builds.mjs';
import { judderJson } from '../support/judder.mjs';
import { fetchOnce, MARKUP, serve } from '../support/serving.mjs';
import { assertBecomes, Dock } from './dock.mjs';
import { launchChromium, Viewer } from './viewer.mjs';

const [base] = stageRuns({ scales: [1], name: 'before' });
const [head] = stageRuns({
  scales: [1],
  name: 'after',
  frame: (number) =>
    usualFrame({ physics: number === 1 ? 26 : 6, inDraw: [zone('render', MARKUP, 2)] }),
});

describe('two traces', () => {
  let browser, server;
  before(async () => {
    [browser, server] = await Promise.all([
      launchChromium(),
      serve(base, { args: [head, '--no-open'] }),
    ]);
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  test('the route gives what the command prints, and needs both', async (t) => {
    const reply = await fetchOnce(`${server.url}api/compare?by=zone&warm_up=2`);
    const printed = judderJson(['compare', base, head, '--by', 'zone', '--warm-up', '2']);
    assert.deepEqual(await reply.json(), printed);
    const single = await serve(base);
    t.after(() => single.stop());
    assert.equal((await fetchOnce(`${single.url}api/compare`)).status, 400);
  });

  test('the page opens on the table, the distributions and the flame graph', async (t) => {
    const { page } = await Viewer.open(t, browser, server.url);
    const dock = new Dock(page);
    assert.deepEqual(await dock.rows('Changes', [0, 2, 3, 4, 5]), [
      'submit in draw | 3.00 ms | – | −3.00 ms | vanished',
      'physics in update | 4.00 ms | 6.50 ms | +2.50 ms | +62.5%',
      'update | 5.00 ms | 7.50 ms | +2.50 ms | +50.0%',
      `${MARKUP} in draw | – | 2.00 ms | +2.00 ms | new`,
      'draw | 5.00 ms | 4.00 ms | −1.00 ms | −20.0%',
    ]);
    const [p50] = await dock.rows('Overall changes', [0, 4, 5]);
    assert.equal(p50, 'p50 | +10.0% | +10.0% to +10.0%');
    // The longest frame has no interval, so nothing says that its rise is more than noise.
    const coloured = (name) => dock.row('Overall changes', name).locator('.slower').count();
    assert.deepEqual([await coloured('p50'), await coloured('max')], [2, 0]);
    for (const name of ['100.0% of base, 0.0% of head', '0.0% of base, 97.5% of head'])
      assert.equal(await page.getByRole('img', { name }).locator('i').count(), 1);

    const flame = page.getByRole('group', { name: 'Changes by call path' });
    const box = (name) => flame.getByRole('button', { name, exact: true });
    const isRed = (name) =>
      box(name).evaluate((element) => {
        const [red, , blue] = getComputedStyle(element).backgroundColor.match(/[\d.]+/g);
        return Math.abs(red - blue) < 0.1 ? null : Number(red) > Number(blue);
      });
    const names = ['physics', MARKUP, 'submit', 'update'];
    assert.deepEqual(await Promise.all(names.map(isRed)), [true, true, false, null]);
    await box('physics').click();
    await assertBecomes(() => flame.getByRole('button').count(), 2);
    await dock.panel.getByText('4.00 ms to 6.50 ms (+62.5%)').waitFor();

    const warmUp = page.getByLabel('Warm-up');
    await warmUp.fill('2');
    await dock.press('By system');
    await assertBecomes(
      () => dock.rows('Changes', [0, 4]),
      ['sim | +2.00 ms', 'render | −1.00 ms'],
    );
    await warmUp.fill('99');
    await warmUp.press('Enter');
    await dock.panel.getByText('no whole frame after the warm-up').waitFor();
  });

  test('a row leads to its longest call, and the header to either timeline', async (t) => {
    const viewer = await Viewer.open(t, browser, server.url);
    const { page } = viewer;
    const dock = new Dock(page);
    const timelines = () => page.locator('.trace h1').allTextContents();
    // The comparison covers the threads that are switched off too.
    for (const key of 'tuttt') await page.keyboard.press(key);
    await page.getByLabel('Filter zones').fill('phys');
    await dock.row('Changes', '6.50 ms').dblclick();
    await viewer.fields(({ show, zone2 }) => show === 'head' && zone2?.includes('-26000000-'));
    await viewer.ready();
    assert.deepEqual(await timelines(), ['after.judder']);
    await page.getByRole('img', { name: 'Timeline' }).hover();

    await page.getByRole('radio', { name: 'Base: before.judder' }).click();
    await assertBecomes(timelines, ['before.judder']);
    await page.getByRole('radio', { name: 'Both' }).click();
    await assertBecomes(timelines, ['before.judder', 'after.judder']);
    await page.keyboard.press('t');
    await assertBecomes(timelines, []);
    assert.deepEqual(await dock.rows('Changes', [0]), ['physics in update']);
    await page.goBack();
    await assertBecomes(timelines, ['before.judder', 'after.judder']);
  });

  test('it opens on the process that changed, and says what is wrong with a run', async (t) => {
    const server = { name: 'server', frames: 80, frame: () => [zone('net', 'poll', 1)] };
    const [[first], [second]] = [
      {},
      { frame: () => usualFrame({ physics: 14 }), end: ['signal', 6] },
    ].map((game) => stageRuns({ scales: [1], processes: [server, { name: MARKUP, ...game }] }));
    const own = await serve(first, { args: [second, '--no-open'] });
    const { page } = await Viewer.open(t, browser, own.url);
    t.after(() => own.stop());
    const dock = new Dock(page);
    assert.ok((await dock.rows('Changes', [0, 4])).includes('physics in update | +10.0 ms'));
    const problems = await page.getByRole('list', { name: 'Problems' }).textContent();
    assert.ok(problems.endsWith(`${MARKUP} was killed by SIGABRT`), problems);
    await page.getByRole('radio', { name: /^server/ }).click();
    await assertBecomes(() => dock.rows('Changes', [0]), ['poll']);
  });

  test('two strips share a budget, and a change that rounds to nothing has no sign', async (t) => {
    const frame = () => [...usualFrame({ physics: 4.001 }), zone('sim', 'more', 20)];
    const own = await serve(base, { args: [...stageRuns({ scales: [1], frame }), '--no-open'] });
    const { page } = await Viewer.open(t, browser, own.url);
    t.after(() => own.stop());
    const rows = await new Dock(page).rows('Changes', [0, 4, 5]);
    assert.ok(rows.includes('physics in update | +1.00 µs | 0.0%'), rows.join('\n'));

    const budgets = () => page.locator('.budget').allTextContents();
    await page.getByRole('radio', { name: 'Head' }).click();
    await assertBecomes(budgets, ['33.3 ms']);
    await page.getByRole('radio', { name: 'Both' }).click();
    await assertBecomes(budgets, ['11.1 ms', '11.1 ms']);
  });
});
