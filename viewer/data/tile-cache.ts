// Holds the tiles that were used last, and reads runs from the best of them.

import type { TimeAxis, TimeRange } from '../lib/spaces';
import type { Trace } from './api';
import { cellsFor, overviewCell, rangeOf, type Band, type Cell } from './grid';
import {
  BarTile,
  SampleTile,
  ZoneTile,
  type Bar,
  type SampleRun,
  type Tile,
  type ZoneRun,
} from './tile';

const BYTES_KEPT = 64e6;
/** How many levels of finer tiles may stand in. Each doubles the work of drawing. */
const FINER_LEVELS = 2;

interface Entry {
  readonly tile: Tile;
  readonly bytes: number;
  readonly edition: number;
  /** The value of the cache's clock when it was last used. */
  used: number;
}

/** A tile, and the stretch of time for which it is the best there is. */
interface Piece {
  readonly tile: Tile;
  readonly range: TimeRange;
}

export function tileKey(band: Band, cell: Cell): string {
  return `${band.track}/${band.firstDepth}/${cell.shift}/${cell.index}`;
}

export class TileCache {
  private readonly entries = new Map<string, Entry>();
  private bytes = 0;
  private clock = 0;

  /** `trace` gives the edition that is shown. */
  constructor(private readonly trace: () => Trace) {}

  /** Whether the tile is there and up to date. An older one stands in until it is replaced. */
  has(band: Band, cell: Cell): boolean {
    const entry = this.entries.get(tileKey(band, cell));
    if (entry) entry.used = this.clock;
    return entry?.edition === this.trace().edition;
  }

  get(band: Band, cell: Cell): Tile | undefined {
    const entry = this.entries.get(tileKey(band, cell));
    if (entry) entry.used = this.clock;
    return entry?.tile;
  }

  put(band: Band, cell: Cell, tile: Tile, edition: number): void {
    const key = tileKey(band, cell);
    const { bytes } = tile;
    this.bytes += bytes - (this.entries.get(key)?.bytes ?? 0);
    this.entries.set(key, { tile, bytes, edition, used: this.clock });
  }

  /** Call it after each picture. It spares the tiles that were used since the call before. */
  trim(): void {
    if (this.bytes > BYTES_KEPT) {
      const oldestFirst = [...this.entries].sort(([, a], [, b]) => a.used - b.used);
      for (const [key, entry] of oldestFirst) {
        if (this.bytes < 0.75 * BYTES_KEPT || entry.used === this.clock) break;
        this.entries.delete(key);
        this.bytes -= entry.bytes;
      }
    }
    this.clock++;
  }

  /** Visits the runs of one depth in `range`, in order. A visitor must copy a run to keep it. */
  forEachZone(
    band: Band,
    depth: number,
    axis: TimeAxis,
    range: TimeRange,
    visit: (run: Readonly<ZoneRun>) => void,
  ): void {
    let reached = -1;
    for (const piece of this.cover(band, axis, range)) {
      if (!(piece.tile instanceof ZoneTile)) continue;
      // A zone that crosses a border is in the tiles on both sides.
      const seenUntil = reached;
      piece.tile.forEach(depth, piece.range, (run) => {
        if (run.start < seenUntil) return;
        reached = run.end;
        visit(run);
      });
    }
  }

  /** The runs that start in `range`, after the one that gives the value where it starts. */
  samples(band: Band, axis: TimeAxis, range: TimeRange): SampleRun[] {
    const runs: SampleRun[] = [];
    for (const piece of this.cover(band, axis, range)) {
      if (!(piece.tile instanceof SampleTile)) continue;
      const seenUntil = runs.at(-1)?.end ?? -1;
      runs.push(...piece.tile.within(piece.range).filter((run) => run.start > seenUntil));
    }
    return runs;
  }

  /** The bars that touch `range`, in order. */
  bars(band: Band, axis: TimeAxis, range: TimeRange): Bar[] {
    const bars: Bar[] = [];
    for (const { tile, range: part } of this.cover(band, axis, range))
      for (const bar of tile instanceof BarTile ? tile.bars : [])
        if (bar.start < part.to && bar.end > range.from && bar.start >= (bars.at(-1)?.end ?? 0))
          bars.push(bar);
    return bars;
  }

  private cover(band: Band, axis: TimeAxis, range: TimeRange): Piece[] {
    return cellsFor(axis, range, this.trace().duration_ns)
      .flatMap((cell) => this.bestFor(band, cell, FINER_LEVELS))
      .map(({ tile, range: { from, to } }) => ({
        tile,
        range: { from: Math.max(from, range.from), to: Math.min(to, range.to) },
      }));
  }

  /** The cell's own tile, or else finer ones, and a coarser one wherever those are missing too. */
  private bestFor(band: Band, cell: Cell, finerLevels: number): Piece[] {
    let tile = this.get(band, cell);
    if (!tile && finerLevels > 0 && cell.shift > 0)
      return [0, 1].flatMap((half) =>
        this.bestFor(
          band,
          { shift: cell.shift - 1, index: 2 * cell.index + half },
          finerLevels - 1,
        ),
      );
    const coarsestShift = tile ? 0 : overviewCell(this.trace().duration_ns).shift;
    for (let up = 1; !tile && cell.shift + up <= coarsestShift; up++)
      tile = this.get(band, { shift: cell.shift + up, index: Math.floor(cell.index / 2 ** up) });
    return tile ? [{ tile, range: rangeOf(cell) }] : [];
  }
}
