// The kind of event that CONTRIBUTING.md adds, as tests/recipe/ has built it. A judder with the new
// feature records it. Then that one and the ordinary one have to show the same.
import assert from 'node:assert/strict';
import { before, describe, test } from 'node:test';

import { info, judderJson, record } from '../support/judder.mjs';
import { judderPath, program, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';
import { fetchOnce, serve } from '../support/serving.mjs';

const extended = program('judder_with_pages');
const LOADS = [
  { file: 'level.pak', bytes: 4096 },
  { file: '<b>music</b>.ogg', bytes: 512 },
  { file: 'level.pak', bytes: 100 },
];
const loadsOf = (rows) => rows.map(({ file, bytes }) => ({ file, bytes }));

function outputOf(argv) {
  const { status, stdout, stderr } = run(argv);
  assert.equal(status, 0, stderr);
  return stdout;
}

const trace = tempFile();
before(() => outputOf([extended, 'record', '--frequency=0', '-o', trace, program('page_loads')]));

for (const [name, executable] of Object.entries({ extended, ordinary: judderPath })) {
  const json = (...args) => JSON.parse(outputOf([executable, ...args, '--json']));

  describe(`the ${name} judder`, () => {
    test('counts, sums and lists the events', () => {
      const { kinds, sums } = json('events', trace);
      assert.deepEqual(
        kinds.find(({ kind }) => kind === 'page_load'),
        {
          kind: 'page_load',
          count: 3,
          purpose: 'Pages read from files',
        },
      );
      assert.deepEqual(sums, [{ kind: 'page_load', column: 'bytes', sum: 4708 }]);
      assert.deepEqual(loadsOf(json('events', trace, '--kind', 'page_load').events), LOADS);
      const text = outputOf([executable, 'events', trace, '--kind', 'page_load']);
      assert.match(text, /^ *time +track +file +bytes\n.* Loader +level\.pak +4,096\n/);
    });

    test('has their table in SQL', () => {
      const query = `SELECT file, bytes FROM page_load JOIN track ON track.id = track_id
                     WHERE track.name = 'Loader' ORDER BY time_ns`;
      assert.deepEqual(json('sql', trace, query), LOADS);
      assert.match(outputOf([executable, 'sql', trace, '--tables']), /\npage_load: Pages read/);
    });

    test('keeps those of the range in a cut', () => {
      const [, second, third] = json('sql', trace, 'SELECT * FROM page_load');
      const cut = tempFile();
      outputOf([executable, 'convert', trace, cut, '--from', `${second.time_ns}ns`]);
      assert.deepEqual(json('sql', cut, 'SELECT * FROM page_load'), [
        { ...second, time_ns: 0 },
        { ...third, time_ns: third.time_ns - second.time_ns },
      ]);
    });

    // An import makes a message of an instant, with its arguments in the text.
    for (const file of ['trace.json', 'trace.pftrace']) {
      test(`exports them to ${file}`, () => {
        const exported = tempFile(file);
        outputOf([executable, 'convert', trace, exported]);
        assert.deepEqual(
          json('sql', exported, 'SELECT text FROM message').map(({ text }) => text),
          LOADS.map((load) => `page_load {file=${load.file}, bytes=${load.bytes}}`),
        );
      });
    }
  });
}

test('the viewer of the ordinary judder gets their table', async (t) => {
  const server = await serve(trace);
  t.after(() => server.stop());
  const reply = await (await fetchOnce(`${server.url}api/events?kind=page_load`)).json();
  assert.deepEqual(
    reply.columns.map(({ form }) => form),
    ['start', 'actor', 'text', 'count'],
  );
  assert.deepEqual(loadsOf(reply.events), LOADS);
});

test('only a judder with the feature has the table for every trace', () => {
  const { trace: without } = record([program('page_loads')]);
  assert.equal(info(without).complete, true);
  assert.ok(!judderJson(['events', without]).kinds.some(({ kind }) => kind === 'page_load'));
  const query = ['sql', without, 'SELECT * FROM page_load', '--json'];
  assert.deepEqual(JSON.parse(outputOf([extended, ...query])), []);
  assert.match(run([judderPath, ...query]).stderr, /no such table/);
});
