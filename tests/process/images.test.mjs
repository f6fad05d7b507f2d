// judder_frame_image(), from the program to the table and the route.
import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { describe, test } from 'node:test';

import { listen, reaches } from '../support/capture.mjs';
import { assertClean, diagnosticCounts } from '../support/checks.mjs';
import { assertColor, colorOfFrame, picturesOf, WHITE } from '../support/images.mjs';
import { info, judder, record, sql } from '../support/judder.mjs';
import { program, tempFile } from '../support/paths.mjs';
import { run, start } from '../support/processes.mjs';
import { fetchOnce, serve } from '../support/serving.mjs';

const playing = (...words) => [program('frame_images'), ...words.map(String)];
const countOf = (trace, table) => sql(trace, `SELECT count(*) AS n FROM ${table}`)[0].n;

function assertPaintedFrames(pictures, numbers, firstNumber = 0) {
  assert.deepEqual(
    pictures.map(({ number }) => number),
    numbers,
  );
  for (const { number, top } of pictures) assertColor(top, colorOfFrame(firstNumber + number));
}

async function askForPictures(t, trace) {
  const { url, stop } = await serve(trace);
  t.after(() => stop());
  return (frame) => fetchOnce(`${url}api/frame_image?frame=${frame}`);
}

describe('a picture', () => {
  test('keeps its shape and its way up, within 320 pixels', () => {
    const { trace } = record(playing('sizes'));
    assertClean(trace);
    const pictures = picturesOf(trace);
    assert.deepEqual(
      pictures.map(({ number, width, height }) => `${number}: ${width}x${height}`),
      ['0: 64x48', '1: 320x180', '2: 33x17', '3: 1x1', '4: 320x1', '5: 214x320', '6: 320x320'],
    );
    for (const i of [0, 1, 3, 4, 6]) assertColor(pictures[i].top, colorOfFrame(i));
    for (const i of [1, 6]) assertColor(pictures[i].foot, WHITE);
    assertColor(pictures[5].top, WHITE);
    assertColor(pictures[5].foot, colorOfFrame(5));
  });

  test('goes to an earlier frame, from any thread', () => {
    const { trace } = record(playing('late', 600));
    assertClean(trace);
    assert.equal(countOf(trace, 'frame_image'), 597);
    assertPaintedFrames(picturesOf(trace, 'number % 149 = 0'), [0, 149, 298, 447, 596]);
  });

  test('of the frame in which the program died is kept', async (t) => {
    const { trace } = record(playing('death'), { status: 134 });
    const ask = await askForPictures(t, trace);
    assert.equal((await (await ask(1)).json()).number, 1);
  });

  test('that cannot be used is reported', () => {
    for (const [scenario, count, message] of [
      ['bad_calls', 4, /^judder_frame_image needs pixels/],
      ['frameless', 1, /JUDDER_FRAME/],
    ]) {
      const { trace } = record(playing(scenario));
      const facts = info(trace);
      assert.deepEqual(diagnosticCounts(facts), { missing_image: count });
      assert.match(facts.diagnostics[0].message, message);
      assert.equal(countOf(trace, 'frame_image'), 0);
    }
  });
});

describe('a trace with pictures', () => {
  const { trace } = record(playing('hitch'));

  test('has the last picture for a frame that has none', async (t) => {
    const ask = await askForPictures(t, trace);
    const numbers = [];
    for (const frame of [1, 2, 6, 9, 10]) numbers.push((await (await ask(frame)).json())?.number);
    assert.deepEqual(numbers, [undefined, 2, 6, 8, undefined]);
  });

  test('keeps them with their frames in a cut', () => {
    const [from, to] = sql(trace, 'SELECT start_ns FROM frame WHERE number IN (4, 7) ORDER BY 1');
    const cut = tempFile();
    const range = ['--from', `${from.start_ns}ns`, '--to', `${to.start_ns}ns`];
    assert.equal(judder(['convert', trace, cut, ...range]).status, 0);
    assertPaintedFrames(picturesOf(cut), [0, 1, 2], 4);
  });

  test('is exported without them', () => {
    const exported = tempFile('run.json');
    assert.equal(judder(['convert', trace, exported]).status, 0);
    assert.doesNotMatch(readFileSync(exported, 'utf8'), /jpeg/);
    assert.equal(countOf(exported, 'frame'), 10);
  });

  test('that are forged gives none to the browser', async (t) => {
    const forged = tempFile();
    assert.equal(run([program('staged_images'), forged]).status, 0);
    const ask = await askForPictures(t, forged);
    assert.equal((await ask(0)).status, 200);
    for (let frame = 1; frame <= 5; frame++) {
      const response = await ask(frame);
      assert.equal(response.status, 400);
      assert.equal(await response.text(), 'the picture of this frame is damaged');
    }
  });
});

describe('a picture in every frame', () => {
  const FRAMES = 300;

  function assertSmallAndPlaced(trace) {
    const [first, ...rest] = picturesOf(trace, 'number IS NOT NULL');
    assert.deepEqual([first.width, first.height], [160, 90]);
    assertColor(first.top, colorOfFrame(0));
    return 1 + rest.length;
  }

  test('is kept by the recorder', () => {
    const { trace } = record(playing('flood', FRAMES));
    assertClean(trace, { zones: 100 * FRAMES });
    assert.equal(countOf(trace, 'frame_image'), FRAMES + 1);
  });

  test('leaves most of a ring to the zones', () => {
    const ring = tempFile('game.ring');
    const env = { JUDDER_RING: ring, JUDDER_RING_SIZE: '2MB' };
    assert.equal(run(playing('flood', 3000), { env }).status, 0);
    // Without pictures it holds about 110,000.
    assert.ok(info(ring).zones > 80_000, `${info(ring).zones} zones`);
    assert.ok(assertSmallAndPlaced(ring) >= 3);
  });

  test('takes a bounded share of a plain file', () => {
    const file = tempFile('run.wire');
    assert.equal(run(playing('flood', FRAMES), { env: { JUDDER_OUTPUT: file } }).status, 0);
    assertClean(file, { zones: 100 * FRAMES });
    const allowed = 3e6 + info(file).duration_ns / 1500;
    assert.ok(statSync(file).size < allowed, `${statSync(file).size} bytes`);
    assert.ok(assertSmallAndPlaced(file) >= 40);
  });

  test('costs a remote recorder no zone', async () => {
    const recorder = await listen();
    const env = { JUDDER_CONNECT: recorder.address };
    const game = start(playing('flood_when_told', FRAMES), { env });
    await reaches(recorder.trace, 1);
    game.write('\n');
    assert.equal((await game.ended).status, 0);
    assert.equal((await recorder.ended).status, 0);
    assertClean(recorder.trace, { zones: 1 + 100 * FRAMES });
    assertSmallAndPlaced(recorder.trace);
  });
});
