// Asks every route of a running server about the first release's sample.
import assert from 'node:assert/strict';
import { join } from 'node:path';

import { sql } from './judder.mjs';
import { releaseData } from './pinned.mjs';
import { fetchOnce, serve } from './serving.mjs';

const sample = join(releaseData, '1.0/recorded.judder');

/** Between them, the requests have every parameter, and their replies fill every list. */
async function requestsOf(json) {
  const { duration_ns, frame_track_id: frame_track, tracks } = await json('trace');
  const [{ site_id: site }] = (await json('registers')).time_registers;
  const idOf = (name) => tracks.find((track) => track.name === name).id;
  const placeOf = (name) => {
    const columns = 'track_id AS track, start_ns AS "from", end_ns AS "to", dur_ns AS dur, depth';
    return sql(sample, `SELECT ${columns} FROM zone WHERE name = '${name}' LIMIT 1`)[0];
  };
  const range = { from: 0, to: duration_ns };
  const scope = { ...range, tracks: idOf('Main') };
  const timer = { ...scope, name: 'load', system: 'io' };
  const frames = { frame_track, frame: 0, frames: 2, points: 2 };
  const { track, from, dur, depth } = placeOf('shadows');
  const [{ file, line }] = sql(sample, `SELECT file, line FROM zone WHERE name = 'load'`);
  return {
    traces: [{}],
    settings: [{}],
    trace: [{ trace: 1, after: 0 }],
    diagnostics: [{}],
    tile: [{ ...range, tracks: [idOf('Main'), frame_track], width: 100, depth: 0 }],
    occupied: [range],
    flows: [range],
    fences: [range],
    arrows: [{ track, from, dur, depth }],
    message: [{ ...range, level: 'warning' }],
    find: [{ ...placeOf('load'), tracks: idOf('Main'), text: 'load', step: 'previous' }],
    highlight: [
      { ...scope, width: 1, name: 'load' },
      { ...scope, width: 1, text: 'LOAD' },
    ],
    zone: [placeOf('load'), { ...placeOf('load'), step: 'parent' }],
    frame: [{ frame_track, frame: 0 }],
    frame_image: [{ frame_track, frame: 0 }],
    hitch: [
      { frame_track: 8, from: 0, trace: 1 },
      { frame_track: 8, before: 0, trace: 1 },
    ],
    hitches: [{ frame_track: 8, trace: 1 }],
    explain: [{ frame_track }, { frame_track, frame: 0 }],
    report: [{ ...scope, by: 'tree', callers: 'load' }, { callees: 'update' }],
    colors: [{}],
    extreme: [{ ...timer, which: 'shortest' }],
    histogram: [timer],
    registers: [{ ...scope, frame_track }],
    series: [
      { ...frames, track: idOf('Main'), site },
      { ...frames, track: idOf('streams') },
    ],
    counters: [{ ...range, tracks: idOf('heap') }],
    frequency: [range],
    log: [{ ...scope, level: 'info', text: 'old', skip: 0 }],
    event_kinds: [range],
    events: [{ ...range, kind: 'message', text: 'old', skip: 0 }],
    source: [{ ...scope, function: 'load', file, line }],
    flame: [{ ...scope, of: 'zones', direction: 'up' }],
    memory_flame: [{ ...scope, pool: idOf('heap'), of: 'count', direction: 'up' }],
    wait: [{ ...range, track, state: 'sleeping' }],
    zone_stack: [{ ...range, track, depth, name: 'load' }],
    attached_stacks: [{ of: 'zone', track, from, dur, depth, number: 0 }],
    crashes: [{}],
    compare: [{ by: 'zone', warm_up: 0 }],
    sql: [{ query: 'SELECT 1' }],
  };
}

/**
 * Gives {route, parameters, reply} for each request. `parameters` are those that the server heeds.
 * `hitches` is the trace of tests/browser/staged_hitches.c.
 */
export async function askEveryRoute(hitches) {
  const { url, stop } = await serve(sample, { args: [hitches, '--no-open'] });
  async function ask(route, parameters) {
    const response = await fetchOnce(`${url}api/${route}?${new URLSearchParams(parameters)}`);
    return { status: response.status, body: Buffer.from(await response.arrayBuffer()) };
  }
  async function answerOf(route, given) {
    const { status, body } = await ask(route, given);
    assert.equal(status, 200, `${route}: ${body}`);
    const parameters = [];
    for (const name of Object.keys(given))
      if (!(await ask(route, { ...given, [name]: '-' })).body.equals(body)) parameters.push(name);
    const text = route === 'tile' ? body.subarray(4, 4 + body.readUInt32LE()) : body;
    return { route, parameters, reply: JSON.parse(text) };
  }
  try {
    const answers = [];
    const requests = await requestsOf(async (route) => (await answerOf(route, {})).reply);
    for (const [route, all] of Object.entries(requests))
      for (const given of all) answers.push(await answerOf(route, given));
    return answers;
  } finally {
    await stop();
  }
}
