// Every panel, on a trace whose numbers are known, and a user's work on the demo.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';

import { stageRuns, zone } from '../support/builds.mjs';
import { chrome } from '../support/imports.mjs';
import { judderJson, record, report, sql } from '../support/judder.mjs';
import { MS, stagePanels } from '../support/panels.mjs';
import { build } from '../support/paths.mjs';
import { MARKUP, serve, stageHour } from '../support/serving.mjs';
import { assertBecomes, Dock } from './dock.mjs';
import { DEPTH_HEIGHT, launchChromium, Viewer } from './viewer.mjs';

const MOST = '9,223,372,036,854,775,807';

const centredOn = (time) => (view) => Math.abs((view.from + view.to) / 2 - time) <= 2;
const fitting = (start, duration) => (view) =>
  centredOn(start + duration / 2)(view) && view.to - view.from <= 1.5 * duration;

describe('the panels', () => {
  const staged = stagePanels();
  let browser;

  /** Each test has a server of its own, since that keeps the settings. */
  async function open(t, tab, { trace = staged, fragment = '' } = {}) {
    const server = await serve(trace);
    const viewer = await Viewer.open(t, browser, server.url + fragment, {
      reducedMotion: 'reduce',
    });
    t.after(() => server.stop());
    const dock = new Dock(viewer.page);
    await dock.show(tab);
    return { viewer, dock, page: viewer.page };
  }

  async function hideGroup(page, name) {
    await page.getByRole('button', { name: /^Tracks/ }).click();
    await page.getByRole('checkbox', { name, exact: true }).uncheck();
    await page.getByRole('button', { name: /^Tracks/ }).click();
  }

  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());

  test("lead from the demo's worst frame to its cause, and survive a reload", async (t) => {
    const { trace } = record([join(build, 'examples', 'game'), '--frames', '60']);
    const [worst] = judderJson(['frames', trace]).sets[0].worst;
    const { duration_ns } = judderJson(['info', trace]);
    const { viewer, dock, page } = await open(t, 'Timers', { trace });

    const strip = await page.getByRole('img', { name: 'Frame times' }).boundingBox();
    const x = viewer.xOf((worst.start_ns + worst.dur_ns / 2) / duration_ns);
    await page.mouse.click(x, strip.y + strip.height - 5);
    await dock.assertScope(new RegExp(`^Frame ${worst.number} `));
    const { from, to } = await viewer.view(fitting(worst.start_ns, worst.dur_ns));
    await viewer.ready();

    const [{ parent, ...zone }] = sql(
      trace,
      `SELECT z.name, z.start_ns, z.dur_ns, z.track_id, p.name AS parent
       FROM zone z JOIN track t ON t.id = z.track_id
       JOIN zone p ON p.track_id = z.track_id AND p.start_ns <= z.start_ns AND p.end_ns >= z.end_ns
       WHERE t.name = 'Main' AND z.depth = 1 AND p.depth = 0
         AND z.start_ns BETWEEN ${worst.start_ns} AND ${worst.start_ns + worst.dur_ns}
       ORDER BY z.dur_ns DESC LIMIT 1`,
    );
    const middle = viewer.xOf((zone.start_ns + zone.dur_ns / 2 - from) / (to - from));
    await page.mouse.click(middle, (await viewer.yOf('Main')) + DEPTH_HEIGHT);
    await dock.press('Callers');
    await dock.assertRows('Callers', [0], [zone.name, parent]);

    await dock.panel.getByLabel('Filter timers').fill('job jobs');
    await dock.row('Timers', 'job').waitFor();
    await dock.element.locator('.scope').click();
    await hideGroup(page, 'Workers');
    const remaining = report(trace, '--thread', 'Main', '--thread', 'Streaming');
    const { count } = remaining.find((row) => row.name === 'job');
    await assertBecomes(async () => (await dock.rows('Timers', [0, 2]))[0], `job | ${count}`);
    assert.ok(!(await viewer.names()).includes('Worker 1'));

    await dock.press('Longest');
    const [longest] = sql(
      trace,
      `SELECT start_ns, dur_ns FROM longest_zone('${zone.name}', NULL, NULL, ${zone.track_id})`,
    );
    await viewer.view(fitting(longest.start_ns, longest.dur_ns));
    await dock.show('Details');
    const duration = new RegExp(`Duration [^S]* ${longest.dur_ns.toLocaleString('en-US')} ns`);
    await dock.assertText(duration);

    await viewer.ready();
    await page.reload();
    await viewer.ready();
    await viewer.view(fitting(longest.start_ns, longest.dur_ns));
    await dock.assertText(duration);
    assert.ok(!(await viewer.names()).includes('Worker 1'));
  });

  test('Timers sort, filter, group, copy, and follow the range and the tracks', async (t) => {
    const { dock, page } = await open(t, 'Timers');
    await dock.assertRows(
      'Timers',
      [0, 2, 3, 4],
      [
        'tick | 10 | 27.5 ms | 25.5 ms',
        'job | 10 | 20.0 ms | 17.0 ms',
        'draw | 10 | 10.0 ms | 9.00 ms',
        'step | 30 | 6.00 ms | 6.00 ms',
      ],
    );
    await dock.press('Name');
    await dock.assertRows('Timers', [0], ['draw', 'job', 'step', 'tick']);

    // "d" and "a" pan the timeline, unless they are typed into a field.
    await dock.panel.getByLabel('Filter timers').pressSequentially('DRaw');
    await dock.assertRows('Timers', [0], ['draw']);
    assert.equal(
      await dock.copy('Timers'),
      'name,system,count,total_ns,self_ns,mean_ns,min_ns,max_ns\n' +
        'draw,render,10,10000000,9000000,1000000,1000000,1000000\n',
    );
    await dock.panel.getByLabel('Filter timers').fill('');

    await dock.press('By system');
    await dock.assertRows('Timers', [0], 'jobs job physics step tick render draw'.split(' '));
    await dock.row('Timers', 'physics').click();
    await page.keyboard.press('ArrowLeft');
    await dock.assertRows('Timers', [0], ['jobs', 'job', 'physics', 'render', 'draw']);

    await dock.press('Flat');
    await hideGroup(page, 'Workers');
    await dock.assertRows('Timers', [0, 2], ['draw | 10', 'step | 20', 'tick | 10']);
    await page.evaluate((hash) => (location.hash = hash), `range=${10 * MS}-${15 * MS}`);
    await dock.assertScope(/5\.00 ms$/);
    await dock.assertRows('Timers', [0, 3], ['step | 200 µs', 'tick | 1.00 ms']);
  });

  test('a timer has a histogram, callers, callees, extremes and a highlight', async (t) => {
    const { viewer, dock, page } = await open(t, 'Timers');
    await dock.row('Timers', 'step').click();
    const filled = dock.panel.getByRole('img', { name: /: 10 calls$/ });
    await assertBecomes(() => filled.count(), 3);
    await filled.last().hover();
    await dock.assertText(/30 calls \d+ µs to 300 µs: 10 calls 100 µs/);

    await dock.press('Callers');
    await dock.assertRows(
      'Callers',
      [0, 2],
      ['step | 6.00 ms', 'job | 3.00 ms', 'tick | 2.00 ms', 'draw | 1.00 ms'],
    );
    await dock.row('Callers', 'tick').dblclick();
    await dock.press('Callees');
    await dock.assertRows('Callees', [0, 2], ['tick | 27.5 ms', 'step | 2.00 ms']);

    await dock.press('Longest');
    await viewer.view(fitting(90 * MS, 5 * MS));
    await dock.press('Shortest');
    await viewer.view((view) => view.to < MS);
    await dock.press('Highlight');
    await assertBecomes(() => page.url(), /highlight=tick/);
    await dock.element.getByText('Highlighting tick').click();
    await assertBecomes(() => page.url().includes('highlight'), false);
  });

  test('close durations get the digits that tell them apart, and none is shown in part', async (t) => {
    const frame = (number) => [zone('sim', 'steady', 150 + number / 100), zone('sim', 'ai', 5)];
    const { page, dock } = await open(t, 'Timers', { trace: stageRuns({ scales: [1], frame })[0] });
    await dock.row('Timers', 'steady').click();
    await assertBecomes(
      () => page.locator('.ticks span').allTextContents(),
      ['150.00 ms', '150.10 ms', '150.19 ms', '150.29 ms', '150.39 ms'],
    );

    await dock.show('Flame graph');
    const showsNumber = async (name) => {
      const box = dock.panel.getByRole('button', { name, exact: true });
      const [outer, number] = [await box.boundingBox(), await box.locator('small').boundingBox()];
      return number.y < outer.y + outer.height;
    };
    assert.deepEqual([await showsNumber('steady'), await showsNumber('ai')], [true, false]);
  });

  test('the flame graph is to scale, and zooms to a call', async (t) => {
    const { dock } = await open(t, 'Flame graph');
    const box = (name) => dock.panel.getByRole('button', { name, exact: true });
    const widthOf = async (name) => (await box(name).boundingBox()).width;
    assert.ok(Math.abs((await widthOf('job')) - 2 * (await widthOf('draw'))) < 1);
    const color = await box('tick').evaluate((one) => getComputedStyle(one).backgroundColor);
    assert.equal(color, 'rgb(255, 128, 0)');

    await box('draw').click();
    await dock.assertText(/draw 10\.0 ms \(17\.4%\) · self 9\.00 ms · 10 calls/);
    assert.equal(await box('job').count(), 0);
    assert.ok(Math.abs((await widthOf('draw')) - 10 * (await widthOf('step'))) < 1);
    await dock.press('Show all');
    await assertBecomes(() => box('step').count(), 3);
  });

  test('Registers draw chosen rows in their colours, and a click goes to a frame', async (t) => {
    const { viewer, dock, page } = await open(t, 'Registers');
    await dock.panel.getByLabel('Thread').selectOption('Main');
    await dock.assertRows(
      'Registers',
      [0, 4, 6],
      ['tick | 27.5 ms | 10', 'draw | 10.0 ms | 10', 'step | 3.00 ms | 20'],
    );
    await dock.row('Registers', 'draw').click();
    const colorsOf = (locator, property) =>
      locator.evaluateAll((all, name) => all.map((one) => getComputedStyle(one)[name]), property);
    const lines = dock.panel.locator('polyline');
    await assertBecomes(() => lines.count(), 2);
    assert.deepEqual(
      await colorsOf(lines, 'stroke'),
      await colorsOf(dock.panel.getByRole('checkbox', { checked: true }), 'backgroundColor'),
    );

    const graph = await dock.panel.getByRole('img').boundingBox();
    const inFrame3 = [graph.x + 0.35 * graph.width, graph.y + graph.height / 2];
    const readings = {
      Exclusive: 'tick 1.80 ms step 300 µs',
      Calls: 'tick 1 step 2',
      'Accumulated time': 'tick 5.00 ms step 1.20 ms',
      'Accumulated calls': 'tick 4 step 8',
      Inclusive: 'tick 2.00 ms step 300 µs',
    };
    for (const [metric, reading] of Object.entries(readings)) {
      await dock.panel.getByRole('radio', { name: metric, exact: true }).click();
      await page.mouse.move(...inFrame3);
      const shown = () => dock.panel.locator('output > *').allTextContents();
      await assertBecomes(async () => (await shown()).join(' '), `Frame 3 ${reading}`);
    }
    await page.mouse.click(...inFrame3);
    await viewer.view(fitting(30 * MS, 10 * MS));
    await dock.assertScope(/^Frame 3 /);
    await dock.assertRows(
      'Registers',
      [0, 4, 7],
      ['tick | 2.00 ms | 5.00 ms', 'draw | 1.00 ms | 4.00 ms', 'step | 300 µs | 1.20 ms'],
    );

    await dock.press('Values');
    await dock.assertRows('Registers', [0, 4, 5], ['serial | 9,223,372,036,854,775,801 | 1']);
    assert.match(await dock.copy('Registers'), /,9223372036854775801,1\n$/);
    await page.mouse.move(graph.x + graph.width - 5, inFrame3[1]);
    await dock.assertText(new RegExp(`Frame 9 ?serial ${MOST}`));
  });

  test('in an hour, a click finds a peak among frames, and a cut tree says so', async (t) => {
    const { dock, page } = await open(t, 'Flame graph', { trace: stageHour() });
    await dock.assertText(/Only the first 64 levels/);
    await dock.show('Registers');
    await dock.panel.getByLabel('Thread').selectOption('Busy');
    await assertBecomes(() => dock.panel.locator('polyline').count(), 1);
    const graph = await dock.panel.getByRole('img').boundingBox();
    await page.mouse.move(graph.x + (20_010 / 35_996) * graph.width, graph.y + 20);
    await dock.assertText(/Frames 19980 to 20039/);
    await page.mouse.down();
    await page.mouse.up();
    await dock.assertScope(/^Frame 20000 · 500 ms$/);
    await dock.assertRows('Registers', [0, 4, 6], ['work | 495 ms | 5']);
  });

  test('Details give a zone, its parents, its arguments and its thread', async (t) => {
    const fragment = `#from=${90 * MS}&to=${91 * MS}`;
    const { viewer, dock, page } = await open(t, 'Details', { fragment });
    await page.mouse.click(viewer.xOf(0.2), (await viewer.yOf('Main')) + DEPTH_HEIGHT);
    await dock.assertText(/^step .*Duration 200 µs .*File src\/stage\.c:42 /);
    await dock.assertText(/Parents tick 5\.00 ms$/);
    await dock.press('tick');
    await viewer.view(fitting(90 * MS, 5 * MS));
    await dock.assertText(/Self 4\.80 ms .*Arguments mask 9223372036854775807$/);

    await page.locator('.row-name').getByText('Worker', { exact: true }).click();
    await dock.assertText(/^Worker .*Group Workers Thread id 8 .*Zones 20 .*CPU 3 Stack 125 kB$/);
  });

  test('Counters give extremes and a mean over time, and lead to an extreme', async (t) => {
    const { viewer, dock, page } = await open(t, 'Counters', { fragment: `#from=0&to=${2 * MS}` });
    await dock.assertText(/load jobs 10 100 27 20 3 /);
    await dock.assertText(new RegExp(`serial net Main [\\d,]+,798 ${MOST} `));
    await dock.press('100');
    await viewer.view(centredOn(10 * MS));
    await page.evaluate((hash) => (location.hash = hash), `range=${5 * MS}-${15 * MS}`);
    await dock.assertText(/load jobs 10 100 55 100 1 /);
  });

  test('the Log shows each of more than a page of messages at one time, in order', async (t) => {
    const events = Array.from({ length: 20003 }, (_, n) => ({ ph: 'i', name: `Été ${n}`, ts: 1 }));
    const trace = chrome({ ph: 'X', name: 'all', ts: 0, dur: 2 }, ...events);
    const { dock } = await open(t, 'Log', { trace });
    for (const page of [1, 2]) {
      await dock.assertText(new RegExp(`10,000 messages on page ${page}`));
      await dock
        .row('Log', `Été ${(page - 1) * 10000 + 1}`)
        .first()
        .waitFor();
      await dock.press('Later');
    }
    await dock.assertRows('Log', [3], ['Été 20000', 'Été 20001', 'Été 20002']);
    await dock.panel.getByLabel('Search the log').fill('éTÉ 19999');
    await dock.assertRows('Log', [3], ['Été 19999']);
  });

  test('the Log pages, filters, keeps text as text, and moves the timeline', async (t) => {
    const { viewer, dock, page } = await open(t, 'Log', { fragment: `#from=0&to=${2 * MS}` });
    await dock.assertText(/10,000 messages on page 1/);
    const inView = await dock.rows('Log', [3]);
    assert.deepEqual(inView.slice(0, 3), [MARKUP, '=SUM(1,"2")', 'Chatter 0']);
    assert.ok(inView.length < 40);
    await dock.table('Log').hover();
    await page.mouse.wheel(0, 1e6);
    await dock.row('Log', 'Chatter 9997').waitFor();
    await dock.press('Later');
    await dock.assertText(/2,002 messages on page 2/);

    await dock.panel.getByLabel('Search the log').fill('chatter 11999');
    await dock.assertRows('Log', [1, 2, 3], ['debug | Worker | Chatter 11999']);
    await dock.panel.getByLabel('Search the log').fill('');
    await dock.press('Errors');
    await dock.assertRows('Log', [1], ['error']);
    assert.equal(
      await dock.copy('Log'),
      `time_ns,level,thread,message\n35000000,error,Worker,"'=SUM(1,""2"")"\n`,
    );
    await dock.row('Log', 'error').click();
    await viewer.view(centredOn(35 * MS));
  });

  test('SQL runs its examples, links rows, keeps 64 bits, and can be stopped', async (t) => {
    const { viewer, dock, page } = await open(t, 'SQL');
    const examples = dock.panel.getByLabel('Examples');
    for (const title of (await examples.locator('option').allTextContents()).slice(1)) {
      const answered = page.waitForResponse(/api\/sql/);
      await examples.selectOption(title);
      assert.equal((await answered).status(), 200, title);
    }
    const run = async (query) => {
      await dock.panel.getByLabel('Query').fill(query);
      await page.keyboard.press('Control+Enter');
    };

    await run("SELECT * FROM zone WHERE name = 'tick' AND dur_ns = 2e6");
    await dock.row('Result', 'tick').click();
    await viewer.view(fitting(30 * MS, 2 * MS));
    await run('SELECT 7 AS frame');
    await dock.row('Result', '7').click();
    await dock.assertScope(/^Frame 7 /);
    await run("SELECT $from, '$from', -9223372036854775808, '9223372036854775807 \"1'");
    await dock.assertRows(
      'Result',
      [0, 1, 2, 3],
      ['70000000 | $from | -9223372036854775808 | 9223372036854775807 "1'],
    );
    await run('SELECT 1500000001 AS time_ns, 1500000002 AS signal_ns, 1500000003 AS stall_ns');
    await dock.assertText(/1\.500\s000\s001 s\s*1\.500\s000\s002 s\s*1\.50 s/);
    await run(
      "SELECT ' =1' a, char(8203, 43) b, char(10, 120) c, char(65309) d, 'x;=1' e, -1 f, 1e999 g_ns",
    );
    await dock.assertText(/Infinity/);
    assert.equal(
      await dock.copy('Result'),
      `a,b,c,d,e,f,g_ns\n' =1,'\u200b+,"'\nx",'\uff1d,"x;=1",-1,Infinity\n`,
    );
    await run('SELECT nonsense');
    await dock.assertText(/no such column: nonsense/);

    const sent = page.waitForRequest(/api\/sql/);
    await run('WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n');
    const endless = await sent;
    await page.keyboard.press('Escape');
    await page.keyboard.press('Home');
    await viewer.view((view) => !view.to);
    await viewer.ready();
    await dock.press('Stop');
    await assertBecomes(() => endless.failure()?.errorText, 'net::ERR_ABORTED');
  });

  test('the dock lists diagnostics, resizes and hides', async (t) => {
    const { viewer, dock, page } = await open(t, 'Diagnostics');
    await dock.assertText(/3 staged the <b>stage<\/b> is not a program/);

    const height = async () => Math.round((await dock.element.boundingBox()).height);
    const { y, height: first } = await dock.element.boundingBox();
    await page.mouse.move(600, y);
    await page.mouse.down();
    await page.mouse.move(600, y - 100);
    await page.mouse.up();
    await assertBecomes(height, Math.round(first + 100));
    await viewer.ready();
    await page.reload();
    await assertBecomes(height, Math.round(first + 100));

    await dock.press('Hide the panels');
    await assertBecomes(height, 29);
    await page.keyboard.press('b');
    await dock.row('Diagnostics', 'staged').waitFor();
  });
});
