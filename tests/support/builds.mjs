// Stages the runs of a small game, in which every time is known.
import assert from 'node:assert/strict';
import { join } from 'node:path';

import { program, tempDir } from './paths.mjs';
import { run } from './processes.mjs';
import { MS } from './serving.mjs';

/** `self` is in ms, and comes before the children. */
export const zone = (system, name, self, ...children) => ({ system, name, self, children });

/** A frame of 10 ms: update 1 > physics 4, and draw 2 > submit 3. */
export const usualFrame = ({ physics = 4, inDraw = [zone('render', 'submit', 3)] } = {}) => [
  zone('sim', 'update', 1, zone('sim', 'physics', physics)),
  zone('render', 'draw', 2, ...inDraw),
];

function* ordersFor(path, scale, options) {
  const { frames = 40, frame = () => usualFrame(), frameSet = 'default', line = 1 } = options;
  let now = 0;
  function* play({ system, name, self, children }) {
    if (name !== null) yield ['begin', now, line, name, system];
    now += Math.round(self * MS * scale);
    for (const child of children) yield* play(child);
    if (name !== null) yield ['end', now, line, name, system];
  }
  yield ['open', 0, 0, path];
  for (let number = 0; number < frames; number++) {
    const start = now;
    for (const [name, value] of Object.entries(options.counters?.(number) ?? {}))
      yield ['counter', now, value, name];
    yield ['thread', 0, 0, 'Main'];
    for (const root of frame(number)) yield* play(root);
    if (frameSet) yield ['frame', start, now, frameSet];
    if (!options.job) continue;
    yield ['thread', 0, 0, 'Worker'];
    yield ['begin', start, line, 'job', 'sim'];
    yield ['end', start + options.job * MS, line, 'job', 'sim'];
  }
  yield* options.orders ?? [];
  yield ['close', now, 0];
}

/**
 * Gives a trace for each of `scales`, by which its times are multiplied. `frame` and `counters` give
 * the zones and the values of a frame by its number; a zone named null is time in no zone. `job` is
 * the ms of a zone in each frame on another thread. `orders` go to tests/browser/staged_runs.c.
 */
export function stageRuns({ scales = [1, 1, 1, 1, 1, 1, 1], name = 'run', ...options } = {}) {
  const directory = tempDir();
  const paths = scales.map((_, index) => join(directory, `${name}${index || ''}.judder`));
  const input = paths
    .flatMap((path, index) => [...ordersFor(path, scales[index], options)])
    .map(([verb, time, number, first = '', second = '']) =>
      [verb, time, number, first, second, ''].join('\0'),
    )
    .join('');
  assert.equal(run([program('staged_runs')], { input }).status, 0);
  return paths;
}

export const sides = (base, head) => ['--base', ...base, '--head', ...head];

/** A name that means something in a terminal, Markdown, XML and a spreadsheet. */
export const AWKWARD = '=a|b\\|`*c*` <img src=x> & "d" ]]> @e [f](g)\n\x1b[2J\uffff';
