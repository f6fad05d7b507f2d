// The text, JSON and CSV of info, report and frames, on names that try each of them.
import assert from 'node:assert/strict';
import { closeSync, openSync } from 'node:fs';
import { describe, test } from 'node:test';

import { assertHas } from '../support/checks.mjs';
import { info, judder, judderJson, record, report } from '../support/judder.mjs';
import { judderPath, program } from '../support/paths.mjs';
import { startOnTerminal } from '../support/processes.mjs';
import { puppet } from '../support/puppet.mjs';

const THREAD = 'a "thread",\n\x1b[2J';
const FRAME_SET = 'a,"b"\n\x1b[2J';
const NAMES = [
  ...['a,b', 'say "hi"', 'back\\slash', 'two\nlines', 'cr\r', 'tab\t', ' padded ', ''],
  ...['\x1b[31mred', '\x7f\x9b', '%s%n', '日本語', '🎮', 'long '.repeat(100)],
];
const { trace } = record([
  program('puppet'),
  `name=${THREAD}`,
  ...NAMES.flatMap((name) => ['frame=default', 'frame=other', `begin=${name}`, 'end']),
]);

/** What a command prints, which has to succeed without a word on stderr. */
function output(...args) {
  const { status, stdout, stderr } = judder(args);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return stdout;
}

/** Parses RFC 4180 into an object for each row. */
function parseCsv(text) {
  const rows = [[]];
  const field = /(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\n)/y;
  while (field.lastIndex < text.length) {
    const [, quoted, bare, separator] = field.exec(text);
    rows.at(-1).push(bare ?? quoted.replaceAll('""', '"'));
    if (separator === '\n') rows.push([]);
  }
  const [keys, ...records] = rows.slice(0, -1);
  return records.map((cells) => Object.fromEntries(cells.map((cell, i) => [keys[i], cell])));
}

// CSV spells out the control characters that it has no way to quote.
const spelled = (text) =>
  text.replace(/(?![\t\r\n])\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16)}`);

function assertSameRows(csv, json) {
  const rows = parseCsv(csv);
  assert.equal(rows.length, json.length);
  rows.forEach((row, i) => {
    for (const [key, cell] of Object.entries(row)) {
      if (typeof json[i][key] === 'string') assert.equal(cell, spelled(json[i][key]), key);
      else assert.equal(cell ? JSON.parse(cell) : null, json[i][key], key);
    }
  });
}

describe('JSON', () => {
  test('report has each name as it was given, and the documented keys', () => {
    const rows = report(trace, '--by', 'zone');
    assert.deepEqual(rows.map((row) => row.name).sort(), [...NAMES].sort());
    for (const row of rows) {
      const ns = row.total_ns;
      assert.ok(Number.isInteger(ns));
      assertHas(row, { count: 1, self_ns: ns, min_ns: ns, max_ns: ns, mean_ns: ns, stddev_ns: 0 });
      assert.equal('path' in row, false);
    }
  });

  test('info', () => {
    const facts = info(trace);
    assertHas(facts, { zones: NAMES.length, frames: NAMES.length - 1, threads: 1 });
    assertHas(facts.thread_list[0], { name: THREAD, group_name: THREAD, process: 'puppet' });
  });

  test('frames', () => {
    const { sets } = judderJson(['frames', trace, '--worst', '2', '--budget', '0ns']);
    const frames = NAMES.length - 1;
    assert.deepEqual(
      sets.map((set) => [set.frame_set, set.count, set.over_budget, set.worst.length]),
      [
        ['default', frames, frames, 2],
        [FRAME_SET, frames, frames, 2],
      ],
    );
    for (const set of sets) assert.equal(set.worst[0].dur_ns, set.max_ns);
  });

  test('bytes that are not UTF-8 become replacement characters', () => {
    const script = `"$0" "begin=$(printf 'a\\377b\\303')"`;
    const broken = record(['sh', '-c', script, program('puppet')]).trace;
    const { stdout } = judder(['report', broken, '--json'], { encoding: 'buffer' });
    const { rows } = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(stdout));
    assert.equal(rows[0].name, 'a\ufffdb\ufffd');
  });
});

describe('CSV says what JSON says', () => {
  test('report', () => assertSameRows(output('report', trace, '--csv'), report(trace)));
  test('info', () => assertSameRows(output('info', trace, '--csv'), [info(trace)]));
  test('frames', () => {
    assertSameRows(output('frames', trace, '--csv'), judderJson(['frames', trace]).sets);
  });
});

test('CSV keeps a spreadsheet from running a name as a formula', () => {
  const [row] = parseCsv(output('report', record(puppet('begin==1+1')).trace, '--csv'));
  assert.equal(row.name, "'=1+1");
});

describe('text', () => {
  test('passes no control character on to the terminal', () => {
    for (const command of ['info', 'report', 'frames']) {
      assert.doesNotMatch(output(command, trace), /(?!\n)\p{Cc}/u);
    }
  });

  test('report has a line for each zone, and wide characters keep the columns straight', () => {
    const lines = output('report', trace).trimEnd().split('\n');
    assert.equal(lines.length, 1 + NAMES.length);
    const widths = lines.map((line) => line.replace(/[日本語🎮]/gu, '..').length);
    assert.equal(new Set(widths).size, 1);
  });

  test('report fits a terminal', async () => {
    const terminal = startOnTerminal([judderPath, 'report', trace], { columns: 80 });
    const lines = (await terminal.ended).stdout.trimEnd().split('\r\n');
    assert.equal(lines.length, 1 + NAMES.length);
    for (const line of lines) assert.ok(line.length <= 80, line);
  });

  test('info has the counts', () => {
    assert.match(output('info', trace), new RegExp(`^ +zones +${NAMES.length}$`, 'm'));
    assert.match(output('info', trace), /^ +complete +yes$/m);
  });

  test('frames says how to get some', () => {
    assert.match(output('frames', record(puppet('ticks=1')).trace), /No frames.*JUDDER_FRAME/);
  });
});

describe('status 2, with the cause on stderr', () => {
  const misuses = [
    [[], /^usage: judder COMMAND/m],
    [['reprot'], /unknown command 'reprot'; did you mean report\?/],
    [['info'], /info is missing an argument/],
    [['info', trace, 'more'], /unexpected argument 'more'/],
    [['info', trace, '--jsno'], /--jsno/],
    [['info', trace, '--json', '--csv'], /--json.*--csv/],
    [['report', trace, '--by', 'colour'], /colour/],
    [['report', trace, '--from', '5'], /unit/],
    [['report', trace, '--from', '2s', '--to', '1s'], /--from is after --to/],
    [['report', trace, '--frame', '1000'], /has no frame 1000; it has 13/],
    [['report', trace, '--kind', 'gpu-work'], /did you mean gpu_work\?/],
    [['report', trace, '--thread', 'nobody'], /nobody/],
    [['frames', trace, '--frame-set', 'none'], /has no frame set 'none'/],
  ];
  for (const [args, message] of misuses) {
    test(`judder ${args.join(' ').replace(trace, 'TRACE')}`, () => {
      const { status, stdout, stderr } = judder(args);
      assert.deepEqual({ status, stdout }, { status: 2, stdout: '' });
      assert.match(stderr, message);
    });
  }

  test('output that cannot be written', () => {
    const full = openSync('/dev/full', 'w');
    const { status, stderr } = judder(['report', trace], { stdio: ['ignore', full, 'pipe'] });
    closeSync(full);
    assert.equal(status, 2);
    assert.match(stderr, /cannot write the output: No space left on device/);
  });
});
