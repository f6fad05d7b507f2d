// Selecting, finding and reading the picture, on the trace that staged_second.c describes.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { chrome } from '../support/imports.mjs';
import { MS, serve, stageHour } from '../support/serving.mjs';
import { useSecond } from './second.mjs';
import { assertBecomes } from './dock.mjs';
import { ABOVE_TEXT, DEPTH_HEIGHT, NO_PANELS } from './viewer.mjs';

const RED = 0xff0000;
const SECOND_FRAME = `#from=${100 * MS}&to=${200 * MS}`;

describe('selecting on the timeline', () => {
  const { second, open, openAt } = useSecond();

  /** Waits until the URL has the zone of that name and start selected. */
  const selected = (viewer, name, ms) =>
    viewer.fields((fields) => fields.name === name && fields.zone.includes(`-${ms * MS}-`));

  test('selects a zone, walks from it by key, and has it back after a reload', async (t) => {
    const viewer = await open(t, SECOND_FRAME);
    const { page } = viewer;
    const y = (await viewer.yOf('Main')) + DEPTH_HEIGHT;
    const edge = () => viewer.pixelAt(0.2, y - 8);
    const plain = await edge();
    await page.mouse.click(viewer.xOf(0.2), y);
    await selected(viewer, 'physics', 105);
    await page.mouse.move(0, 0);
    await viewer.ready();
    const outlined = await edge();
    assert.notDeepEqual(outlined, plain);

    const walk = [
      ['ArrowRight', 'draw', 140],
      ['ArrowDown', 'submit', 150],
      ['ArrowLeft', 'submit', 50],
      ['ArrowUp', 'draw', 40],
      ['ArrowUp', 'update', 0],
      ['ArrowRight', 'update', 100],
      ['ArrowDown', 'physics', 105],
    ];
    for (const [key, name, ms] of walk) {
      await page.keyboard.press(key);
      const { from = 0, to } = await selected(viewer, name, ms);
      assert.ok(from <= ms * MS && to > ms * MS, `${name} is in view`);
    }
    await page.keyboard.press('f');
    await page.getByText('36.0 ms in view').waitFor();
    await page.keyboard.press('Enter');
    await viewer.fields(({ range }) => range === `${105 * MS}-${135 * MS}`);

    await page.reload();
    await viewer.ready();
    assert.deepEqual(await edge(), outlined);
    await page.goBack();
    await viewer.fields(({ range, name }) => !range && name === 'physics');
    await page.keyboard.press('Escape');
    await viewer.fields(({ zone }) => !zone);
    await viewer.ready();
    assert.deepEqual(await edge(), plain);
  });

  test('selects a range on the ruler, a frame and a thread', async (t) => {
    const viewer = await open(t);
    const { page, plot } = viewer;
    await viewer.drag([viewer.xOf(0.5), plot.y + 10], [viewer.xOf(0.25), plot.y + 90]);
    const inMs = ({ range = '' }) => range.split('-').map((ns) => Math.round(ns / MS / 10) * 10);
    await viewer.fields((fields) => inMs(fields).join() === '250,500');
    await page.keyboard.press('ArrowRight');
    await viewer.fields((fields) => inMs(fields).join() === '500,750');
    await viewer.ready();
    const y = (await viewer.yOf('Main')) + ABOVE_TEXT;
    assert.equal((await viewer.pixelAt(0.62, y)).rgb, RED);
    assert.notEqual((await viewer.pixelAt(0.32, y)).rgb, RED);

    await page.mouse.click(viewer.xOf(0.35), await viewer.yOf('Frames'));
    await page.keyboard.press('ArrowLeft');
    await viewer.fields((fields) => /-2$/.test(fields.frame) && inMs(fields).join() === '200,300');
    await page.keyboard.press('f');
    await page.getByText('120 ms in view').waitFor();
    await page.mouse.click(viewer.xOf(0.5), plot.y + 10);
    await viewer.fields(({ range, frame }) => !range && !frame);

    await page.mouse.click(60, await viewer.yOf('Loader'));
    await viewer.fields(({ thread }) => thread);
    await assertBecomes(
      () => page.locator('.row-name.current span').allTextContents(),
      ['Loader', 'loading'],
    );
  });

  test('finds zones by a part of their name, and highlights them', async (t) => {
    const viewer = await open(t);
    const { page } = viewer;
    const y = (await viewer.yOf('Main')) + ABOVE_TEXT;
    const strengths = async () => {
      await viewer.ready();
      const zones = [y, y + 2 * DEPTH_HEIGHT].map((top) => viewer.pixelAt(0.553, top));
      return (await Promise.all(zones)).map(({ alpha }) => (alpha === 255 ? 'lit' : 'dim')).join();
    };
    await page.keyboard.press('Control+f');
    await page.getByRole('textbox', { name: 'Find a zone' }).waitFor();
    await page.keyboard.type('SUBM');
    assert.equal(await strengths(), 'dim,lit');
    for (const [key, ms] of [
      ['Enter', 50],
      ['Shift+Enter', 950],
      ['Shift+Enter', 850],
    ]) {
      await page.keyboard.press(key);
      await selected(viewer, 'submit', ms);
    }
    await page.keyboard.type('arine');
    await page.keyboard.press('Enter');
    await page.getByText('No match').waitFor();

    await page.keyboard.press('Escape');
    await page.getByRole('search').waitFor({ state: 'detached' });
    await page.keyboard.press('Home');
    assert.equal(await strengths(), 'lit,lit');
    await page.keyboard.press('h');
    assert.equal(await strengths(), 'dim,lit');
  });

  test('highlights a zone that shares its pixel with a longer one', async (t) => {
    const events = [
      { name: 'long', ts: 0, dur: 1e5 },
      { name: 'longer', ts: 550001, dur: 9 },
      { name: 'Épée', ts: 550011, dur: 1 },
      { name: 'longer', ts: 750001, dur: 9 },
      { name: 'long', ts: 9e5, dur: 1e5 },
    ].map((zone) => ({ ph: 'X', ...zone }));
    const name = { ph: 'M', name: 'thread_name', args: { name: 'Main' } };
    const server = await serve(chrome(name, ...events));
    t.after(() => server.stop());
    const viewer = await openAt(t, `${server.url}#highlight=Épée`, NO_PANELS);
    const y = (await viewer.yOf('Main')) + ABOVE_TEXT;
    const litAt = async () => {
      await viewer.ready();
      const pixels = await viewer.pixelsAt(y);
      const shares = pixels.flatMap(({ alpha }, x) => (alpha === 255 ? [x / pixels.length] : []));
      // The lines of the grid are opaque too, at each tenth.
      const places = shares
        .map((share) => share.toFixed(2))
        .filter((place) => !place.endsWith('0'));
      return [...new Set(places)];
    };
    assert.deepEqual(await litAt(), ['0.55']);

    await viewer.page.keyboard.press('Control+f');
    const field = viewer.page.getByRole('textbox', { name: 'Find a zone' });
    await field.fill('nothing');
    assert.deepEqual(await litAt(), []);
    await field.fill('éPÉ');
    assert.deepEqual(await litAt(), ['0.55']);
    await viewer.page.keyboard.press('Enter');
    await viewer.fields((fields) => fields.name === 'Épée');
  });

  test('draws flows unless they are too many, log markers and exact registers', async (t) => {
    const viewer = await open(t, SECOND_FRAME);
    const { page } = viewer;
    // The arrow from Main to Worker 1 crosses the rows between them.
    const y = await viewer.yOf('Mixer');
    const inked = async () => {
      await viewer.ready();
      return (await viewer.pixelsAt(y + 11)).filter(({ alpha }) => alpha && alpha < 255).length;
    };
    assert.ok((await inked()) > 0);
    await page.keyboard.press('l');
    assert.equal(await inked(), 0);
    await page.keyboard.press('l');
    await page.keyboard.press('Home');
    assert.equal(await inked(), 0);

    assert.equal(
      await viewer.tooltipAt(viewer.xOf(0.65), await viewer.yOf('Log'), 'disk'),
      '<b>disk full</b> Level error Thread Main Time 0.650 000 001 s Beside it 1 message',
    );
    const at = async (label) => viewer.tooltipAt(viewer.xOf(0.5), await viewer.yOf(label), label);
    assert.match(await at('serial'), /^drawn: serial Value 9,007,199,254,740,993 /);
    assert.match(await at('triangles'), /^drawn: triangles Value -7 /);
  });

  test('colours by zone, system or duration, and sets the budget and the frame set', async (t) => {
    const viewer = await open(t, SECOND_FRAME);
    const { page } = viewer;
    const y = (await viewer.yOf('Main')) + ABOVE_TEXT;
    await page.getByRole('button', { name: 'View' }).click();
    const colours = async (choice) => {
      await page.getByRole('radio', { name: choice }).click();
      await viewer.ready();
      const at = async (share, depth) =>
        (await viewer.pixelAt(share, y + depth * DEPTH_HEIGHT)).rgb;
      return { update: await at(0.25, 0), physics: await at(0.25, 1), draw: await at(0.55, 1) };
    };
    assert.equal((await colours('Program’s')).update, RED);
    const byZone = await colours('Zone');
    assert.ok(byZone.update !== RED && byZone.update !== byZone.physics);
    const bySystem = await colours('System');
    assert.ok(bySystem.update === bySystem.physics && bySystem.update !== bySystem.draw);
    assert.equal(new Set(Object.values(await colours('Duration'))).size, 1);

    const budgets = async () => {
      await viewer.ready();
      return (await page.locator('.budget').allTextContents()).join();
    };
    assert.equal(await budgets(), '100 ms,200 ms');
    await page.getByRole('combobox', { name: 'Frame set' }).selectOption('physics');
    assert.equal(await budgets(), '50.0 ms,100 ms');
    await page.getByText('20 frames', { exact: true }).waitFor();
    await page.getByRole('radio', { name: '60', exact: true }).click();
    assert.equal(await budgets(), '16.7 ms,33.3 ms');
  });

  test('shows two traces, and gives the keys to the one last clicked', async (t) => {
    const both = await serve(second, { args: [stageHour(), '--no-open'] });
    t.after(() => both.stop());
    const viewer = await openAt(t, `${both.url}#show=both`, NO_PANELS);
    const { page } = viewer;
    const [upper, lower] = ['second', 'hour'].map((name) =>
      page.getByRole('region', { name: `${name}.judder` }),
    );
    assert.ok((await upper.boundingBox()).y < (await lower.boundingBox()).y);
    await page.mouse.click(viewer.xOf(0.02), await viewer.yOf('Main'));
    await page.mouse.click(viewer.xOf(0.5), await viewer.yOf('Needles'));
    await viewer.fields(({ name, name2 }) => name === 'update' && name2 === 'needle');
    await page.keyboard.press('f');
    await viewer.fields(({ from2 }) => from2);
    await page.reload();
    await lower.getByText('60.0 ms in view').waitFor();
    await upper.getByText('1.00 s in view').waitFor();
  });
});
