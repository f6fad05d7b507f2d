// The pictures of a trace, decoded.
import assert from 'node:assert/strict';

import { sql } from './judder.mjs';
import { program } from './paths.mjs';
import { run } from './processes.mjs';

export const WHITE = [255, 255, 255];
/** As tests/programs/frame_images.c paints that frame. */
export const colorOfFrame = (number) => [(16 * number) % 256, 160, 32];

/** Each has the `frame_set` and `number` of its frame, its size, and its `top` and `foot` colours. */
export function picturesOf(trace, where = 'true') {
  const rows = sql(
    trace,
    `SELECT frame_set, number, width, height, bytes, jpeg_base64 FROM frame_image
     LEFT JOIN frame USING (pid, frame_set, start_ns) WHERE ${where} ORDER BY frame_set, start_ns`,
  );
  return rows.map(({ jpeg_base64, bytes, ...row }) => {
    const input = Buffer.from(jpeg_base64, 'base64');
    assert.equal(input.length, bytes);
    const decoded = JSON.parse(run([program('jpeg_colors')], { input }).stdout);
    assert.deepEqual([decoded.width, decoded.height], [row.width, row.height]);
    return { ...row, ...decoded };
  });
}

/** As near as JPEG keeps it. */
export const isColor = (actual, expected) =>
  expected.every((value, i) => Math.abs(actual[i] - value) <= 6);

export function assertColor(actual, expected) {
  assert.ok(isColor(actual, expected), `${actual} is not ${expected}`);
}
