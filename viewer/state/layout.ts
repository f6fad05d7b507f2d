// Gives each row its place: a few stay under the ruler, and the rest are a stack that scrolls.

import type { Track } from '../data/api';
import { clamp, firstIndex } from '../lib/math';
import { familyRows, fixedRow, processRows, type RowContent, type RowRules } from './rows';
import type { TrackTree } from './tracks';

/** In CSS pixels. */
export const RULER_HEIGHT = 24;
/** Pinned rows that would end below this share of the plot head the stack instead. */
const PINNED_SHARE = 0.7;
/** So do bookmarks and the log, in a plot that is lower than this. */
const LOWEST_WITH_MARKERS = 240;

export interface Row extends RowContent {
  /** In stack space, or for a pinned row in plot space. */
  readonly top: number;
}

/** A row on the plot. All three numbers are in plot space. */
export interface PlacedRow {
  readonly row: Row;
  readonly y: number;
  /** The part of it that is neither under the pinned rows nor below the plot. */
  readonly clipTop: number;
  readonly clipBottom: number;
}

function pile(contents: readonly RowContent[], top: number): Row[] {
  return contents.map((content) => {
    top += content.height;
    return { ...content, top: top - content.height };
  });
}

function heightOf(rows: readonly RowContent[]): number {
  return rows.reduce((sum, row) => sum + row.height, 0);
}

export class Layout {
  /** The set of frames that the strip shows, if there is any. */
  readonly frames: Track | undefined;
  /** Where the stack begins, in plot space. */
  readonly stackTop: number;
  readonly stackHeight: number;
  readonly pinned: readonly Row[];
  readonly stack: readonly Row[];
  private readonly rowsByTrack: Map<number | undefined, Row>;

  constructor(
    tree: TrackTree,
    rules: RowRules,
    private readonly plotHeight: number,
  ) {
    const { arrangement, frames } = rules;
    const markers = tree.markers.map((track) =>
      fixedRow(track, track.kind === 'log' ? 'Log' : 'Bookmarks'),
    );
    const isLow = plotHeight < LOWEST_WITH_MARKERS;
    const pinned = isLow ? [] : [...markers];
    if (frames) pinned.push(fixedRow(frames, 'Frames'));
    const overflow: RowContent[] = [];
    for (const family of arrangement.ordered(arrangement.pinnedFamilies())) {
      const rows = familyRows(rules, family);
      const fits = RULER_HEIGHT + heightOf(pinned) + heightOf(rows) <= PINNED_SHARE * plotHeight;
      (fits && !overflow.length ? pinned : overflow).push(...rows);
    }
    this.frames = frames;
    this.pinned = pile(pinned, RULER_HEIGHT);
    this.stack = pile(
      [...(isLow ? markers : []), ...overflow, ...processRows(rules, tree.processes)],
      0,
    );
    this.stackTop = RULER_HEIGHT + heightOf(this.pinned);
    this.stackHeight = heightOf(this.stack);
    this.rowsByTrack = new Map([...this.pinned, ...this.stack].map((row) => [row.track?.id, row]));
  }

  /** The rows that are in sight when `scroll`, in stack space, is at the top. */
  place(scroll: number): PlacedRow[] {
    const { stack } = this;
    const bottom = scroll + this.plotHeight - this.stackTop;
    const first = firstIndex(stack.length, (i) => stack[i].top + stack[i].height > scroll);
    const end = firstIndex(stack.length, (i) => stack[i].top >= bottom);
    return [...this.pinned, ...stack.slice(first, end)].map((row) => this.placeRow(row, scroll));
  }

  /** The row of a track, in sight or not. */
  placeTrack(track: number, scroll: number): PlacedRow | undefined {
    const row = this.rowsByTrack.get(track);
    return row && this.placeRow(row, scroll);
  }

  private placeRow(row: Row, scroll: number): PlacedRow {
    const ceiling = this.pinned.includes(row) ? 0 : this.stackTop;
    const y = ceiling ? ceiling + row.top - scroll : row.top;
    const clipBottom = Math.min(y + row.height, this.plotHeight);
    return { row, y, clipTop: Math.max(y, ceiling), clipBottom };
  }
}

/** The top of a depth of zones, in plot space. */
export function depthTop(placed: PlacedRow, depth: number): number {
  return placed.y + placed.row.padding + depth * placed.row.depthHeight;
}

/** The bottom of its zones, which leaves a pixel before the next depth. */
export function depthBottom(placed: PlacedRow, depth: number): number {
  return depthTop(placed, depth + 1) - 1;
}

/** The depth at `y`, which the row may not have. */
export function depthAt(placed: PlacedRow, y: number): number {
  return Math.floor((y - depthTop(placed, 0)) / placed.row.depthHeight);
}

/** The depths that are in sight, from `first` to `last`. There is at least one. */
export function visibleDepths(placed: PlacedRow): { first: number; last: number } {
  const near = (y: number) => clamp(depthAt(placed, y), 0, placed.row.depths - 1);
  return { first: near(placed.clipTop), last: near(placed.clipBottom) };
}

export function rowAt(rows: readonly PlacedRow[], y: number): PlacedRow | undefined {
  return rows.find(({ clipTop, clipBottom }) => y >= clipTop && y < clipBottom);
}
