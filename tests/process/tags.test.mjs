// Tags: in each capture mode, in cuts, and as info and compare show them.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { assertQuiet, hold, listen, play } from '../support/capture.mjs';
import { assertClean } from '../support/checks.mjs';
import { info, judder, judderJson, sql } from '../support/judder.mjs';
import { judderPath, program, tempFile } from '../support/paths.mjs';
import { start, until } from '../support/processes.mjs';

const tagged = [program('tagged')];
const spell = ({ key, value }) => `${key}=${value}`;
const lastTags = (trace) => info(trace).tags.map(spell).sort();
const changes = (trace) => sql(trace, 'SELECT key, value FROM tag ORDER BY time_ns').map(spell);

function record(steps, ...tags) {
  const trace = tempFile();
  const flags = ['--frequency=0', '--no-usage', '--sample=0', ...tags.map((tag) => `--tag=${tag}`)];
  const { status, stderr } = judder([
    ...['record', ...flags, '-o', trace, '--'],
    ...[...tagged, ...steps.split(' ')],
  ]);
  assert.equal(status, 0, stderr);
  return trace;
}

describe('a tag', () => {
  const STEPS = 'build:12 level:menu ticks=1 level:menu level:cave level:menu odd';
  const CHANGES = ['build=12', 'level=menu', 'level=cave', 'level=menu', 'empty='];

  test('has a row for each change, and info gives its last value', () => {
    const trace = record(STEPS, 'host=a=b', 'note=old', 'note=new');
    assertClean(trace);
    assert.deepEqual(changes(trace), ['host=a=b', 'note=old', 'note=new', ...CHANGES]);
    assert.deepEqual(
      info(trace).tags.map((tag) => `${tag.process}: ${spell(tag)}`),
      ['null: host=a=b', 'null: note=new'].concat(
        ['build=12', 'level=menu', 'empty='].map((tag) => `tagged: ${tag}`),
      ),
    );
    assert.match(judder(['info', trace]).stdout, /^tag +value +process[^]*^level +menu +tagged/m);
  });

  test('is in a plain file, a ring and a connection', async () => {
    for (const variable of ['JUDDER_OUTPUT', 'JUDDER_RING']) {
      const file = tempFile();
      assertQuiet(play(STEPS, { [variable]: file }, tagged));
      assert.deepEqual(changes(file), CHANGES, variable);
    }
    const recorder = await listen(['--once', '--tag=site=lab']);
    assertQuiet(play(STEPS, { JUDDER_CONNECT: recorder.address }, tagged));
    await recorder.ended;
    assert.deepEqual(changes(recorder.trace), ['site=lab', ...CHANGES]);
  });

  test('reaches each recorder that attaches later, and a capture that starts later', async () => {
    const held = hold({}, 'build:12 level:menu level:cave', tagged);
    async function attachFor(steps) {
      await held.tell('ticks=1');
      const trace = tempFile();
      const recorder = start([judderPath, 'record', '-o', trace, '--pid', `${held.pid}`]);
      await until(() => held.tell('recording'));
      await held.tell(steps);
      recorder.kill('SIGINT');
      assertQuiet(await recorder.ended);
      return changes(trace);
    }
    assert.deepEqual(await attachFor('level:sea ticks=1'), ['build=12', 'level=cave', 'level=sea']);
    assert.deepEqual(await attachFor('level:sea ticks=1'), ['build=12', 'level=sea']);
    const file = tempFile();
    await held.tell(`level:sky file=${file} ticks=1`);
    assertQuiet(await held.end());
    assert.deepEqual(lastTags(file), ['build=12', 'level=sky']);
  });

  test('outlasts a ring that has gone round, unless it has changed too often', async () => {
    const ring = tempFile('game.ring');
    const steps = 'build:12 level:menu level:cave vary=1001 ticks=200000 level:sea';
    const held = hold({ JUDDER_RING: ring, JUDDER_RING_SIZE: '1MB' }, steps, tagged);
    await held.tell('ticks=1');
    const snapshot = tempFile();
    assert.equal(judder(['snapshot', ring, '-o', snapshot]).status, 0);
    assert.ok(info(snapshot).zones < 200000);
    assert.deepEqual(changes(snapshot), ['build=12', 'level=cave', 'level=sea']);
    await held.tell('n:again');
    assertQuiet(await held.end());
    assert.deepEqual(lastTags(ring), ['build=12', 'level=sea', 'n=again']);
  });

  test('is recorded past the limits of the dictionary, and info says when it lists only some', () => {
    const trace = record('vary=1500 keys=1200');
    assert.deepEqual(sql(trace, `SELECT count(*) AS n, sum(key = 'n') AS varied FROM tag`), [
      { n: 2700, varied: 1500 },
    ]);
    const { tags } = info(trace);
    assert.deepEqual([tags.length, spell(tags[0])], [1000, 'n=1500']);
    assert.match(judder(['info', trace]).stdout, /There are more tags/);
  });

  test('passes to the child of a fork', () => {
    const { tags } = info(record('build:12 fork'));
    assert.deepEqual(tags.map(spell), ['build=12', 'build=12']);
    assert.notEqual(tags[0].pid, tags[1].pid);
  });

  test('has in a cut the value that it had then, and is exported', () => {
    const trace = record('build:12 level:menu level:cave frames=3 level:sea frames=2', 'host=a');
    const cut = tempFile();
    assert.equal(judder(['convert', trace, cut, '--frame=1']).status, 0);
    assert.deepEqual(lastTags(cut), ['build=12', 'host=a', 'level=cave']);
    const { traceEvents } = JSON.parse(judder(['convert', cut, '-', '--format=json']).stdout);
    const exported = traceEvents.filter(({ name }) => name === 'tag');
    assert.deepEqual(exported.map(({ args }) => spell(args)).sort(), lastTags(cut));
  });
});

test('record refuses a tag that is not KEY=VALUE', () => {
  for (const tag of ['build', '=12', `long=${'x'.repeat(4097)}`]) {
    const { status, stderr } = judder(['record', '-o', tempFile(), `--tag=${tag}`, '--', 'true']);
    assert.equal(status, 2);
    assert.match(stderr, /--tag takes/);
  }
});

test('compare has the tags that differ first, and their text stays text', () => {
  const base = ['seed=1', 'seed=2'].map((seed) => record('level:cave build:12 frames=3', seed));
  const head = record('level:cave build:13 frames=3', 'note=\x1b[2J|<b>');
  const words = ['compare', '--base', ...base, '--head', head];
  assert.deepEqual(judderJson(words).tags, [
    { key: 'seed', differs: true, base: ['1', '2'], head: [null] },
    { key: 'build', differs: true, base: ['12'], head: ['13'] },
    { key: 'note', differs: true, base: [null], head: ['\x1b[2J|<b>'] },
    { key: 'level', differs: false, base: ['cave'], head: ['cave'] },
  ]);
  const lines = judder(words).stdout.split('\n', 5);
  assert.deepEqual(
    lines.map((line) => line.split(/ {2,}/)),
    [
      ['tag', 'base', 'head'],
      ['seed', '1, 2', '(not set)'],
      ['build', '12', '13'],
      ['note', '(not set)', '\\x1b[2J|<b>'],
      ['level', 'cave', '(the same)'],
    ],
  );
  const { stdout } = judder([...words, '--markdown']);
  assert.match(stdout, /^\| `build` \| `12` \| `13` \|$/m);
  assert.doesNotMatch(stdout, /<b>/);
});
