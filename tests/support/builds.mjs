// Stages the runs of a small game, in which every time is known, and has them judged.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { judder } from './judder.mjs';
import { program, tempDir, tempFile } from './paths.mjs';
import { run } from './processes.mjs';
import { MS } from './serving.mjs';

/** `self` is in ms, and comes before the children. */
export const zone = (system, name, self, ...children) => ({ system, name, self, children });

/** A frame of 10 ms: update 1 > physics 4, and draw 2 > submit 3. */
export const usualFrame = ({ physics = 4, inDraw = [zone('render', 'submit', 3)] } = {}) => [
  zone('sim', 'update', 1, zone('sim', 'physics', physics)),
  zone('render', 'draw', 2, ...inDraw),
];

/** Runs with the same times differ in this, as real ones do, and so are no copies of each other. */
let lastPid = 0;

function* ordersOfProcess(scale, options) {
  const { frames = 40, frame = () => usualFrame(), frameSet = 'default', line = 1 } = options;
  let now = 0;
  function* play({ system, name, self, children }) {
    if (name !== null) yield ['begin', now, line, name, system];
    now += Math.round(self * MS * scale);
    for (const child of children) yield* play(child);
    if (name !== null) yield ['end', now, line, name, system];
  }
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
  if (options.stall) yield* play(zone('io', 'stall', options.stall));
  if (options.end) yield ['ending', now, options.end[1] ?? 0, options.end[0]];
  yield* options.orders ?? [];
  return now;
}

function* ordersFor(path, scale, { processes = [{}], ...shared }) {
  let duration = 0;
  yield ['open', 0, 0, path];
  for (const [index, own] of processes.entries()) {
    yield ['process', index, ++lastPid, own.name ?? 'stage'];
    duration = Math.max(duration, yield* ordersOfProcess(scale, { ...shared, ...own }));
  }
  yield ['close', duration, 0];
}

/**
 * Gives a trace for each of `scales`, by which its times are multiplied. `frame` and `counters` give
 * the zones and the values of a frame by its number; a zone named null is time in no zone. `job` is
 * the ms of a zone in each frame on another thread. `stall` is the ms of a zone after the last
 * frame, and `end` such as ['signal', 6]. `orders` go to tests/browser/staged_runs.c. `processes` has
 * a `name` and any of those options for each process.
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

const STATUSES = { pass: 0, regression: 1, unusable: 2, inconclusive: 3 };

export function rulesFlag(...lines) {
  const path = tempFile('perf.rules');
  writeFileSync(path, lines.join('\n'));
  return ['--rules', path];
}

/** The JSON of `judder check`, whose verdict has to agree with its status. */
export function check(...args) {
  const { status, stdout, stderr } = judder(['check', ...args, '--json']);
  const result = JSON.parse(stdout);
  assert.equal(status, STATUSES[result.verdict]);
  return { ...result, stderr };
}

/** A name that means something in a terminal, Markdown, XML and a spreadsheet. */
export const AWKWARD = '=a|b\\|`*c*` <img src=x> & "d" ]]> @e [f](g)\n\x1b[2J\uffff';
