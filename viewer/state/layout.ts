// Turns the tree of tracks into rows: a few that are pinned under the ruler, and a stack of the
// rest, which scrolls.

import type { Trace, Track } from '../data/api';
import { formatCount } from '../lib/format';
import { clamp, firstIndex } from '../lib/math';

// In CSS pixels.
export const RULER_HEIGHT = 24;
export const DEPTH_HEIGHT = 18;
export const ROW_PADDING = 4;
const BOTTOM_PADDING = ROW_PADDING - 1; // each depth ends with a pixel of its own
const HEADING_HEIGHT = 22;
const COUNTER_HEIGHT = 46;

interface RowContent {
  /** Empty for a lane that goes by the name of the row above. */
  readonly name: string;
  /** A few words beside the name. */
  readonly note: string;
  readonly height: number;
  /** The room above its first depth of zones. */
  readonly padding: number;
  /** A heading has none. */
  readonly track?: Track;
  /** The pauses and gaps that are drawn over a thread. */
  readonly overlays: readonly Track[];
  /** It hangs under the thread above. */
  readonly isChild: boolean;
}

export interface Row extends RowContent {
  /** In stack space, or for a pinned row in plot space. */
  readonly top: number;
}

/** A row that is in sight. All three numbers are in plot space. */
export interface PlacedRow {
  readonly row: Row;
  readonly y: number;
  /** The part of it that is neither under the pinned rows nor below the plot. */
  readonly clipTop: number;
  readonly clipBottom: number;
}

function groupBy<Key, Item>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

function nameOf(track: Track): string {
  return track.name || (track.kind === 'thread' ? `Thread ${track.tid}` : 'Unnamed');
}

const naturalOrder = new Intl.Collator('en', { numeric: true });

function byName(a: Track, b: Track): number {
  return naturalOrder.compare(nameOf(a), nameOf(b)) || a.id - b.id;
}

function heading(name: string, note: string): RowContent {
  return { name, note, height: HEADING_HEIGHT, padding: 0, overlays: [], isChild: false };
}

function plainRow(track: Track, name: string): RowContent {
  const zonesHeight = Math.max(track.depths, 1) * DEPTH_HEIGHT + ROW_PADDING + BOTTOM_PADDING;
  const height = track.kind === 'counter' ? COUNTER_HEIGHT : zonesHeight;
  return {
    name,
    note: track.unit,
    height,
    padding: ROW_PADDING,
    track,
    overlays: [],
    isChild: false,
  };
}

function isOverlay(track: Track): boolean {
  return track.kind === 'pauses' || track.kind === 'gaps';
}

/** The rows of a track, of its lanes and of whatever else hangs under it. */
function familyRows(track: Track, children: Map<number, Track[]>): RowContent[] {
  const own = children.get(track.id) ?? [];
  const rows: RowContent[] = [
    { ...plainRow(track, nameOf(track)), overlays: own.filter(isOverlay) },
  ];
  for (const child of own.filter((each) => !isOverlay(each))) {
    if (child.kind === track.kind && child.name === track.name) {
      // Lanes lie as close together as the depths of a thread.
      const [above, lane] = [rows[rows.length - 1], plainRow(child, '')];
      rows[rows.length - 1] = { ...above, height: above.height - BOTTOM_PADDING };
      rows.push({ ...lane, height: lane.height - ROW_PADDING, padding: 0 });
    } else {
      for (const row of familyRows(child, children)) rows.push({ ...row, isChild: true });
    }
  }
  return rows;
}

const SECTION_NAMES: Partial<Record<Track['kind'], string>> = {
  async: 'Async',
  frames: 'Frame sets',
  counter: 'Counters',
};

/** The top-level tracks of a process under their headings. Threads of no group have none. */
function sectionsOf(tracks: readonly Track[]): [string, Track[]][] {
  const threads = tracks.filter((track) => track.kind === 'thread');
  const groups = [...groupBy(threads, (track) => track.group_name)]
    .map(([name, members]): [string, Track[]] => [name, name ? members.sort(byName) : members])
    .sort(([a], [b]) => naturalOrder.compare(a, b));
  const others = Object.entries(SECTION_NAMES).map(([kind, name]): [string, Track[]] => [
    name,
    tracks.filter((track) => track.kind === kind).sort(byName),
  ]);
  return [...groups, ...others].filter(([, members]) => members.length);
}

function stackedRows(trace: Trace): RowContent[] {
  const children = groupBy(trace.tracks, (track) => track.parent_id);
  // Damage can take a parent away, and must not hide what hung under it.
  const known = new Set(trace.tracks.map((track) => track.id));
  const roots = trace.tracks.filter(
    ({ id, kind, parent_id }) =>
      !known.has(parent_id) && id !== trace.frame_track_id && kind !== 'bookmarks',
  );
  const processes = [...groupBy(roots, (track) => track.pid)];
  return processes.flatMap(([pid, tracks]) => [
    ...(processes.length > 1 ? [heading(tracks[0].process || 'Process', `pid ${pid}`)] : []),
    ...sectionsOf(tracks).flatMap(([name, members]) => [
      ...(name ? [heading(name, formatCount(members.length))] : []),
      ...members.flatMap((track) => familyRows(track, children)),
    ]),
  ]);
}

function pile(contents: readonly RowContent[], top: number): Row[] {
  return contents.map((content) => {
    top += content.height;
    return { ...content, top: top - content.height };
  });
}

function bottomOf(rows: readonly Row[]): number | undefined {
  const last = rows.at(-1);
  return last && last.top + last.height;
}

export class Layout {
  /** The main set of frames, if it has any. */
  readonly frames: Track | undefined;
  /** Where the stack begins, in plot space. */
  readonly stackTop: number;
  readonly stackHeight: number;
  private readonly pinned: readonly Row[];
  private readonly stack: readonly Row[];

  constructor(trace: Trace) {
    this.frames = trace.tracks.find(({ id, count }) => id === trace.frame_track_id && count);
    const bookmarks = trace.tracks.find(({ kind, count }) => kind === 'bookmarks' && count);
    const pinned = [
      bookmarks && plainRow(bookmarks, 'Bookmarks'),
      this.frames && plainRow(this.frames, 'Frames'),
    ].filter((row) => row !== undefined);
    this.pinned = pile(pinned, RULER_HEIGHT);
    this.stack = pile(stackedRows(trace), 0);
    this.stackTop = bottomOf(this.pinned) ?? RULER_HEIGHT;
    this.stackHeight = bottomOf(this.stack) ?? 0;
  }

  /** The top of a depth of a track, in stack space. */
  topOf(track: number, depth: number): number | undefined {
    const row = this.stack.find((each) => each.track?.id === track);
    return row && row.top + depth * DEPTH_HEIGHT;
  }

  /** The rows that show in a plot of some height, when `scroll` in stack space is at the top. */
  place(scroll: number, plotHeight: number): PlacedRow[] {
    const { stack, stackTop } = this;
    const placed = (row: Row, y: number, ceiling: number) => ({
      row,
      y,
      clipTop: Math.max(y, ceiling),
      clipBottom: Math.min(y + row.height, plotHeight),
    });
    const first = firstIndex(stack.length, (i) => stack[i].top + stack[i].height > scroll);
    const end = firstIndex(stack.length, (i) => stack[i].top >= scroll + plotHeight - stackTop);
    return [
      ...this.pinned.map((row) => placed(row, row.top, 0)),
      ...stack.slice(first, end).map((row) => placed(row, stackTop + row.top - scroll, stackTop)),
    ];
  }
}

/** The top of a depth of zones, in plot space. */
export function depthTop(placed: PlacedRow, depth: number): number {
  return placed.y + placed.row.padding + depth * DEPTH_HEIGHT;
}

/** The depth at `y`, which the row may not have. */
export function depthAt(placed: PlacedRow, y: number): number {
  return Math.floor((y - depthTop(placed, 0)) / DEPTH_HEIGHT);
}

/** The depths that are in sight, from `first` to `last`. There is at least one. */
export function visibleDepths(placed: PlacedRow): { first: number; last: number } {
  const deepest = Math.max((placed.row.track?.depths ?? 0) - 1, 0);
  const near = (y: number) => clamp(depthAt(placed, y), 0, deepest);
  return { first: near(placed.clipTop), last: near(placed.clipBottom) };
}
