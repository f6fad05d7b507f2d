// The grid that tiles are cut on. It depends on neither the view nor the window, so a tile
// changes only if the trace grows, and serves every view that touches it.

import type { TimeAxis, TimeRange } from '../lib/spaces';
import { TILE_DEPTHS } from './api';

export const BUCKETS_PER_TILE = 1024;

/** The `index`th stretch of time, in buckets of 2^shift ns. It is two cells of the next finer shift. */
export interface Cell {
  readonly shift: number;
  readonly index: number;
}

/** The part of a track that one tile can hold: a deep track has several bands of depths. */
export interface Band {
  readonly track: number;
  readonly firstDepth: number;
}

export function bandAt(track: number, depth: number): Band {
  return { track, firstDepth: depth - (depth % TILE_DEPTHS) };
}

export function rangeOf({ shift, index }: Cell): TimeRange {
  const length = BUCKETS_PER_TILE * 2 ** shift;
  return { from: index * length, to: (index + 1) * length };
}

/** The finest cell that holds the whole of a trace. */
export function overviewCell(duration: number): Cell {
  let shift = 0;
  while (BUCKETS_PER_TILE * 2 ** shift <= duration) shift++;
  return { shift, index: 0 };
}

/** The cells that show `range` in full detail on `axis`: their buckets are at most a pixel wide. */
export function cellsFor(axis: TimeAxis, range: TimeRange, duration: number): Cell[] {
  const fitting = Math.max(Math.floor(Math.log2(axis.nsPerPixel)), 0);
  const shift = Math.min(fitting, overviewCell(duration).shift);
  const bucket = 2 ** shift;
  const indexAt = (time: number) => Math.floor(time / (BUCKETS_PER_TILE * bucket));
  // A run belongs to the cell in which it starts, and can end up to a bucket past it.
  const first = indexAt(Math.max(range.from - bucket, 0));
  const last = indexAt(Math.min(range.to, duration));
  return Array.from({ length: last - first + 1 }, (_, i) => ({ shift, index: first + i }));
}
