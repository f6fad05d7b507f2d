// Finds what is under the pointer, in the same runs that are drawn.

import type { Track } from '../data/api';
import type { FenceMark } from '../data/fences';
import { bandAt } from '../data/grid';
import type { Bar, SampleRun, ZoneRun } from '../data/tile';
import { widen, type TimeAxis } from '../lib/spaces';
import type { App, Pointer } from './app';
import { depthAt, rowAt, type PlacedRow } from './layout';
import { ROW_PADDING } from './rows';
import type { SelectedWait } from './selection';

/** How far the pointer may miss something thin, in pixels. */
const REACH = 3;

export type Hover =
  | { readonly form: 'fences'; readonly track: Track; readonly run: FenceMark }
  | {
      readonly form: 'zones';
      readonly track: Track;
      readonly run: ZoneRun;
      readonly row?: PlacedRow;
    }
  | { readonly form: 'samples'; readonly track: Track; readonly run: SampleRun }
  | { readonly form: 'bars'; readonly track: Track; readonly run: Bar };

interface Search {
  readonly track: Track;
  readonly depth: number;
  readonly axis: TimeAxis;
  readonly x: number;
  readonly reach: number;
}

/**
 * The run nearest to `x`. Of those within a pixel of it, slivers yield to the one with the longest
 * zone, which is what that pixel shows.
 */
function findRun(app: App, { track, depth, axis, x, reach }: Search): ZoneRun | undefined {
  const time = axis.timeAt(x);
  const range = widen({ from: time, to: time }, reach * axis.nsPerPixel);
  let best: ZoneRun | undefined;
  let least = Infinity;
  app.supply.tiles.forEachZone(bandAt(track.id, depth), depth, axis, range, (run) => {
    let distance = Math.max(run.start - time, time - run.end, 0) / axis.nsPerPixel;
    if (run.longest < 2 * axis.nsPerPixel) distance = Math.max(distance, 1);
    if (best && (distance - least || best.longest - run.longest) >= 0) return;
    best = { ...run };
    least = distance;
  });
  return best;
}

function hoverOnSamples(app: App, track: Track, x: number): Hover | undefined {
  const { axis } = app;
  const reach = track.kind === 'log' ? 2 * REACH : 1;
  const range = { from: axis.timeAt(x - reach), to: axis.timeAt(x + reach) };
  const runs = app.supply.tiles.samples(bandAt(track.id, 0), axis, range);
  const near = runs
    .filter((run) => run.end >= range.from)
    .sort((a, b) => Number(b.max) - Number(a.max));
  // A counter keeps its value until the next sample.
  const run = near.at(0) ?? (track.kind === 'log' ? undefined : runs.at(-1));
  return run && { form: 'samples', track, run };
}

function hoverOnBars({ axis, supply }: App, track: Track, x: number): Hover | undefined {
  const range = { from: axis.timeAt(x), to: axis.timeAt(x + 1) };
  const run = supply.tiles.bars(bandAt(track.id, 0), axis, range).at(0);
  return run && { form: 'bars', track, run };
}

/** A flag comes before a stall that lies under it. */
function hoverOnFences({ axis, supply }: App, track: Track, x: number): Hover | undefined {
  const distance = ({ from_ns, to_ns }: FenceMark) => {
    const away = Math.abs(axis.xAt(from_ns) - x);
    return axis.xAt(from_ns) < x && x < axis.xAt(to_ns) ? Math.min(away, 2 * REACH) : away;
  };
  const near = supply.fences.marksOf(track.parent_id).filter((mark) => distance(mark) <= 2 * REACH);
  const run = near.sort((a, b) => distance(a) - distance(b)).at(0);
  return run && { form: 'fences', track, run };
}

function hoverOnPlot(app: App, { x, y }: Pointer): Hover | undefined {
  const row = rowAt(app.rows, y);
  const track = row?.row.track;
  if (!row || !track) return undefined;
  if (track.kind === 'fences') return hoverOnFences(app, track, x);
  if (track.kind === 'residency') return hoverOnBars(app, track, x);
  if (track.kind === 'counter' || track.kind === 'log') return hoverOnSamples(app, track, x);

  const { axis } = app;
  const depth = depthAt(row, y);
  for (const overlay of row.row.overlays) {
    if (overlay.kind === 'states' && (depth >= 0 || y < row.y + ROW_PADDING)) continue;
    // One that is too thin to hatch is marked only above the zones.
    const run = findRun(app, { track: overlay, depth: 0, axis, x, reach: depth < 0 ? REACH : 0 });
    if (run && (depth < 0 || run.longest >= 2 * axis.nsPerPixel))
      return { form: 'zones', track: overlay, run };
  }
  const reach = track.kind === 'bookmarks' ? 2 * REACH : REACH;
  const run =
    depth < 0 || depth >= row.row.depths
      ? undefined
      : findRun(app, { track, depth, axis, x, reach });
  return run && { form: 'zones', track, run, row };
}

function hoverOnStrip(app: App, { x }: Pointer): Hover | undefined {
  const track = app.frames;
  const run = track && findRun(app, { track, depth: 0, axis: app.stripAxis, x, reach: REACH });
  return track && run && { form: 'zones', track, run };
}

export function findHover(app: App): Hover | undefined {
  const { pointer } = app;
  return pointer && (pointer.over === 'plot' ? hoverOnPlot : hoverOnStrip)(app, pointer);
}

/** The stretch off the processor that the pointer is over, in a thread's band of states. */
export function waitUnder(hover: Hover | undefined): SelectedWait | undefined {
  if (hover?.form !== 'zones' || hover.track.kind !== 'states') return undefined;
  const { start: from, end: to, label } = hover.run;
  const isWait = ['sleeping', 'preempted'].includes(label.name) && from < to;
  return isWait ? { track: hover.track.id, from, to, state: label.name } : undefined;
}
