// The tags of a run and of two, and the stacks that a program has attached.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { record, sql } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';
import { MARKUP, serve } from '../support/serving.mjs';
import { assertBecomes, Dock } from './dock.mjs';
import { launchChromium, Viewer } from './viewer.mjs';

let browser;
before(async () => {
  browser = await launchChromium();
});
after(() => browser.close());

async function open(t, trace, ...others) {
  const server = await serve(trace, { args: [...others, '--no-open'] });
  t.after(() => server.stop());
  return Viewer.open(t, browser, server.url);
}

const recordTags = (...tags) => record([program('tagged'), ...tags, 'frames=4']).trace;

test('tags are in the comparison, the header and the details, as text', async (t) => {
  const base = recordTags('level:cave', 'build:12');
  const head = recordTags('level:cave', 'build:13', `note:${MARKUP}`);
  const compared = await open(t, base, head);
  await assertBecomes(
    () => compared.page.getByRole('list', { name: 'Tags' }).getByRole('listitem').allTextContents(),
    ['build 12 → 13', `note (not set) → ${MARKUP}`, 'level cave'],
  );

  const { page } = await open(t, head);
  const link = page.getByRole('button', { name: 'level: cave' });
  assert.equal(await link.textContent(), `level: cave · build: 13 · note: ${MARKUP}`);
  await link.click();
  await new Dock(page).assertText(/Tags of tagged \(pid \d+\) level cave .*build 13 .*note <img/);
});

test('a zone and a message show their stacks, which lead to the source', async (t) => {
  const { trace } = record([program('stacked')]);
  const viewer = await open(t, trace);
  const dock = new Dock(viewer.page);
  const [zone] = sql(
    trace,
    `SELECT track_id, start_ns, dur_ns, depth FROM zone WHERE name = 'load' ORDER BY 2 DESC`,
  );
  await viewer.page.evaluate(
    (fields) => (location.hash = fields),
    `zone=${Object.values(zone).join('-')}&name=load&system=io`,
  );
  await dock.show('Details');
  await dock.assertText(/Stack read_asset stacked.c:\d+ open_menu stacked.c:\d+ main/);

  await dock.show('Log');
  await dock.row('Log', 'no stack').click();
  await dock.assertText(/This message has no stack/);
  await dock.row('Log', 'asset is late').click();
  await dock.assertText(/Stack read_asset stacked.c:\d+ enter_level stacked.c:\d+ main/);
  await dock.panel.getByText('enter_level').click();
  await dock.assertText(/static KEPT void enter_level\(void\)/);
});
