// What the captive's steps "ticks=1000 nest=500 mixture" have to leave in a trace.
import assert from 'node:assert/strict';

import { assertClean, callCounts } from './checks.mjs';
import { sql } from './judder.mjs';

export const MIXTURE = 'ticks=1000 nest=500 mixture';

export function assertMixture(trace) {
  assertClean(trace, { threads: 4, frames: 1, spans: 1, flows: 1, value_registers: 1 });
  assert.deepEqual(callCounts(trace), { tick: 1000, outer: 1500, 'outer/inner': 4500, draw: 1 });
  const [found] = sql(
    trace,
    `select (select group_concat(name) from track where kind = 'thread') threads,
       (select group_concat(value) from argument where key in ('mesh', 'least')) arguments,
       (select length(text) from message) message,
       (select value from counter where name = 'bodies') bodies,
       (select work.start_ns - draw.start_ns between -:error and draw.dur_ns + :error
        from zone work join track on id = work.track_id, zone draw
        where kind = 'gpu_work' and draw.name = 'draw') gpu_in_place`.replaceAll(
      ':error',
      '1000000',
    ),
  );
  assert.deepEqual(found, {
    threads: 'Main,Nester,Nester,Nester',
    arguments: 'teapot é,-9223372036854775808',
    message: 1000,
    bodies: 0.5,
    gpu_in_place: 1,
  });
}
