// The text forms of `judder report`.
import assert from 'node:assert/strict';
import test from 'node:test';

import { judder, record } from '../support/judder.mjs';
import { judderPath } from '../support/paths.mjs';
import { startOnTerminal } from '../support/processes.mjs';
import { puppet } from '../support/puppet.mjs';

const LONG = 'a_name_that_goes_on_and_on_and_on_and_on_and_on_and_on';
const ZONES = `begin=更新 begin=größe ticks=1200 end begin=e\u0301 ticks=2 end end begin=${LONG} end`;
const { trace } = record(puppet(`name=Main frame=default ${ZONES} frame=default`));

function lines(options) {
  const { status, stdout, stderr } = judder(['report', trace, ...options.split(' ')]);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return stdout.trimEnd().split('\n');
}

const cells = (line) => line.trim().split(/ {2,}/);
const labels = (options) => lines(`--sort none ${options}`).map((line) => line.match(/^ *\S+/)[0]);
const width = (line) => [...line.replace(/\p{sc=Han}/gu, '..').replace(/\p{M}/gu, '')].length;
const widths = (table) => [...new Set(table.map(width))];

test('short columns', () => {
  const common = ['calls', 'mean', 'max'];
  assert.deepEqual(cells(lines('--by zone')[0]), ['zone', 'total', 'self', 'self %', ...common]);
  assert.deepEqual(cells(lines('--by tree')[0]), ['zone', 'total', 'total %', 'self', ...common]);
  const row = cells(lines('--sort calls')[1].replace(/[\d.]+ \S?s\b/g, 'TIME'));
  assert.match(row.join('|'), /^tick\|TIME\|TIME\|[\d.]+%\|1,202\|TIME\|TIME$/);
});

test('extended columns, with a note on the worst lap', () => {
  const table = lines('--columns extended');
  const headings = 'zone,total,total %,self,self %,calls,mean,min,max,stddev,worst lap';
  assert.deepEqual(cells(table[0]), headings.split(','));
  assert.match(table.at(-1), /^The worst lap is frame 0, of [\d.]+ \S?s\.$/);
});

test('the column that it is sorted by is shown', () => {
  assert.ok(cells(lines('--sort min')[0]).includes('min'));
  assert.ok(cells(lines('--sort worst-lap')[0]).includes('worst lap'));
});

test('a block has the cells of the extended row', () => {
  const [headings, row] = lines('--columns extended --limit 1').map(cells);
  const [name, ...fields] = lines('--blocks --limit 1').slice(0, headings.length).map(cells);
  assert.deepEqual(name, [row[0]]);
  assert.deepEqual(fields, headings.map((heading, i) => [heading, row[i]]).slice(1));
});

test('each view lays out its names', () => {
  const rows = (options) => labels(options).slice(1);
  assert.deepEqual(rows('--by zone'), ['更新', 'größe', 'tick', 'e\u0301', LONG]);
  assert.deepEqual(rows('--by path --depth 2'), ['更新', '更新::größe', '更新::e\u0301', LONG]);
  assert.deepEqual(rows('--by tree --limit 5'), [
    ...['更新', '  größe', '    tick'],
    ...['  e\u0301', '    tick'],
  ]);
  assert.deepEqual(rows('--by hierarchy'), ['更新', '  größe', '    tick', '  e\u0301', LONG]);
  assert.deepEqual(rows('--callers tick'), [
    'tick',
    '  größe',
    '    更新',
    '  e\u0301',
    '    更新',
  ]);
  assert.deepEqual(rows('--callees größe --indent 5'), ['größe', '     tick']);
});

test('columns line up with wide, accented and combining characters', () => {
  for (const view of ['zone', 'path', 'tree']) {
    assert.equal(widths(lines(`--by ${view}`)).length, 1, view);
  }
});

test('--label-width cuts or pads the names', () => {
  const [natural] = widths(lines('--by zone'));
  for (const cellCount of [3, 20, 70]) {
    const expected = natural - LONG.length + cellCount;
    assert.deepEqual(widths(lines(`--label-width ${cellCount}`)), [expected]);
  }
  assert.equal(labels('--label-width 20').at(-1), `${LONG.slice(0, 19)}…`);
});

test('--limit 0 does not claim that there are no zones', () => {
  assert.doesNotMatch(lines('--limit 0').join(), /No zones/);
});

test('it fits the terminal, or --width', async () => {
  const terminal = startOnTerminal([judderPath, 'report', trace, '--by', 'path'], { columns: 80 });
  const shown = (await terminal.ended).stdout.trimEnd().split('\r\n');
  assert.deepEqual(widths(shown), [80]);
  assert.deepEqual(lines('--by path --width 80'), shown);
});

test('--per-thread puts a heading over each table', () => {
  const [heading, ...table] = lines('--per-thread');
  assert.match(heading, /^Main \(thread \d+\)$/);
  assert.deepEqual(table, lines('--by zone'));
});

test('--compensate states the overhead', () => {
  assert.match(
    lines('--compensate').at(-1),
    /^Compensated for an overhead of [\d.]+ ns a zone \([\d.]+ ns inside it\) and .* of pauses/,
  );
});
