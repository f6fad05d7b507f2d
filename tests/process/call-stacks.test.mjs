// Stacks that a program attaches to its zones and messages.
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import test from 'node:test';

import { assertClean, diagnosticCounts, lineOf } from '../support/checks.mjs';
import { succeed } from '../support/debug-builds.mjs';
import { info, judder, record, sql } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';

const SOURCE = 'tests/programs/stacked.c';
const [IN_LEVEL, IN_MENU] = ['enter_level', 'open_menu'].map((name) => `main;${name};read_asset`);

const zoneStacks = (trace) =>
  sql(
    trace,
    `SELECT z.name, s.stack, f.line FROM zone_stack s
     JOIN zone z ON z.track_id = s.track_id AND z.number = s.zone_number, stack_frame(s.stack_id) f
     WHERE f.level = 0 ORDER BY z.start_ns`,
  );
const messageStacks = (trace) =>
  sql(
    trace,
    `SELECT m.text, s.stack, f.line FROM message m JOIN message_stack s USING (track_id, time_ns),
     stack_frame(s.stack_id) f WHERE f.level = 0 ORDER BY m.time_ns`,
  );
const ofZone = (stack) => ({ name: 'load', stack, line: lineOf(SOURCE, "the zone's line") });
const ofMessage = (stack) => ({
  text: 'asset is late',
  stack,
  line: lineOf(SOURCE, "the message's line"),
});

function assertWholeRun(trace) {
  assert.deepEqual(zoneStacks(trace), [IN_LEVEL, IN_MENU].map(ofZone));
  assert.deepEqual(messageStacks(trace), [IN_LEVEL, IN_MENU].map(ofMessage));
}

const { trace } = record([program('stacked')]);

test('a zone and a message have the stack of the line that asked, without its wrappers', () => {
  assertClean(trace);
  assertWholeRun(trace);
});

test('a plain file and a ring have them too', () => {
  for (const variable of ['JUDDER_OUTPUT', 'JUDDER_RING']) {
    const [file, converted] = [tempFile(), tempFile()];
    succeed([program('stacked')], { env: { [variable]: file } });
    assert.equal(judder(['convert', file, converted]).status, 0);
    assertWholeRun(converted);
  }
});

test('a cut has those of its messages and zones, also of a zone that began before it', () => {
  const [{ from }] = sql(trace, `SELECT max(start_ns) + 1000 AS "from" FROM zone`);
  const cut = tempFile();
  assert.equal(judder(['convert', trace, cut, `--from=${from}ns`]).status, 0);
  assert.deepEqual(zoneStacks(cut), [ofZone(IN_MENU)]);
  assert.deepEqual(messageStacks(cut), [ofMessage(IN_MENU)]);
});

test('symbolize names those of a stripped build', () => {
  const stripped = tempFile('stacked');
  succeed(['objcopy', '--strip-all', program('stacked'), stripped]);
  const nameless = record([stripped]).trace;
  assert.doesNotMatch(zoneStacks(nameless)[0].stack, /read_asset/);
  const symbols = tempFile('stacked');
  succeed(['objcopy', '--only-keep-debug', program('stacked'), symbols]);
  const words = ['symbolize', nameless, '--debuginfod=', '--symbols', dirname(symbols)];
  assert.equal(judder(words).status, 0);
  assertWholeRun(nameless);
});

test('a stack stays with its zone when a leak is mended, and one that comes late is told of', () => {
  const mended = record([program('stacked'), 'mistakes']).trace;
  assert.deepEqual(zoneStacks(mended), [ofZone('main;make_mistakes;open_menu;read_asset')]);
  assert.deepEqual(sql(mended, 'SELECT depth FROM zone_stack'), [{ depth: 2 }]);
  assert.deepEqual(diagnosticCounts(info(mended)), { missing_end: 1, stray_argument: 1 });
});

test("the stack of a fiber's zone lies on the fiber's track", () => {
  const fibered = record([program('stacked'), 'fiber']).trace;
  assert.deepEqual(zoneStacks(fibered), [ofZone(IN_MENU)]);
  assert.deepEqual(messageStacks(fibered), [ofMessage(IN_MENU)]);
  const place = 'SELECT t.kind, s.depth FROM zone_stack s JOIN track t ON t.id = s.track_id';
  assert.deepEqual(sql(fibered, place), [{ kind: 'fiber', depth: 1 }]);
});
