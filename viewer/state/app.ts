// All that the page shows, and the moves that change it. Views read it and call its methods.

import { TILE_DEPTHS, type Api, type Trace, type Track } from '../data/api';
import { bandAt, cellsFor, overviewCell, type Band, type Cell } from '../data/grid';
import type { ZoneRun } from '../data/tile';
import { TileCache } from '../data/tile-cache';
import { TileLoader, type Need } from '../data/tile-loader';
import { clamp } from '../lib/math';
import { lengthOf, TimeAxis, widen, type Point, type Size, type TimeRange } from '../lib/spaces';
import { Address, readPlace } from './address';
import { Camera } from './camera';
import { Connection } from './connection';
import { Layout, visibleDepths, type PlacedRow } from './layout';
import { Selection, type Stage } from './selection';

/** What is left free on each side of a frame or zone that the view goes to, as a share of it. */
const FRAMING_MARGIN = 0.1;

export interface Pointer extends Point {
  readonly over: 'plot' | 'strip';
  /** The same place in the window. */
  readonly client: Point;
}

export type Sheet = 'keys' | 'diagnostics';

export interface Display {
  /** The page has to be drawn again. */
  onChange(): void;
  /** The same, and what it shows now is no longer the view. */
  onMove(): void;
}

export class App implements Stage {
  readonly selection: Selection = new Selection(this);
  readonly layout: Layout;
  readonly camera: Camera;
  readonly tiles: TileCache;
  readonly connection: Connection;
  /** The strip of frames is as wide as the plot. */
  plot: Size = { width: 0, height: 0 };
  /** What is at the top of the stack's window, in stack space. */
  scroll = 0;
  pointer: Pointer | undefined;
  sheet: Sheet | undefined;
  private readonly loader: TileLoader;
  private readonly address: Address;

  constructor(
    readonly api: Api,
    readonly trace: Trace,
    private readonly display: Display,
  ) {
    const onChange = () => {
      display.onChange();
    };
    this.layout = new Layout(trace);
    this.camera = new Camera(trace.duration_ns);
    this.tiles = new TileCache(trace.duration_ns);
    this.connection = new Connection(api, onChange);
    this.loader = new TileLoader(api, this.tiles, {
      onProgress: onChange,
      onFailure: (error) => {
        this.connection.fail(error);
      },
    });
    this.address = new Address(() => {
      const { target, whole } = this.camera;
      return { range: lengthOf(target) < whole.to ? target : undefined, scroll: this.scroll };
    });
    const idsOf = (...kinds: string[]) =>
      trace.tracks.filter(({ kind }) => kinds.includes(kind)).map(({ id }) => id);
    this.selection.setVisibleTracks(idsOf('thread', 'async'), idsOf('counter'));
    this.selection.subscribe(onChange);
  }

  get frameSet(): number {
    return this.layout.frames?.id ?? 0;
  }

  get axis(): TimeAxis {
    return new TimeAxis(this.camera.view, this.plot.width);
  }

  get stripAxis(): TimeAxis {
    return new TimeAxis(this.camera.whole, this.plot.width);
  }

  get stripNeeds(): Need[] {
    const { frames } = this.layout;
    if (!frames) return [];
    return this.cellsOf(this.stripAxis).map((cell) => ({ band: bandAt(frames.id, 0), cell }));
  }

  get rows(): PlacedRow[] {
    return this.layout.place(this.scroll, this.plot.height);
  }

  /** The height of the window on the stack. */
  get pageHeight(): number {
    return Math.max(this.plot.height - this.layout.stackTop, 0);
  }

  resize(plot: Size): void {
    this.plot = plot;
    this.scrollTo(this.scroll);
  }

  scrollTo(y: number): void {
    this.scroll = Math.round(clamp(y, 0, this.layout.stackHeight - this.pageHeight));
    this.display.onMove();
  }

  /** Zooms about the pointer, or without one about the middle. */
  zoom(factor: number): void {
    this.camera.zoom(
      factor,
      this.pointer?.over === 'plot' ? this.pointer.x / this.plot.width : 0.5,
    );
    this.display.onMove();
  }

  pan(share: number): void {
    this.camera.pan(share);
    this.display.onMove();
  }

  /** Moves what is shown along with the hand, without a glide. */
  drag(by: Point): void {
    this.camera.pan(-by.x / this.plot.width);
    this.camera.arrive();
    this.scrollTo(this.scroll - by.y);
  }

  /** A jump, which the back button undoes. */
  goTo(range: TimeRange): void {
    this.address.record(() => {
      this.camera.aim(range);
    });
    this.display.onMove();
  }

  jump(change: () => void): void {
    this.address.record(change);
    this.display.onMove();
  }

  fit(range: TimeRange): void {
    this.camera.aim(widen(range, lengthOf(range) * FRAMING_MARGIN));
  }

  centre(time: number): void {
    this.camera.aim(widen({ from: time, to: time }, lengthOf(this.camera.target) / 2));
  }

  scrollToTrack(track: number, depth: number): void {
    const y = this.layout.topOf(track, depth);
    if (y !== undefined) this.scrollTo(y - this.pageHeight / 2);
  }

  fail(error: unknown): void {
    this.connection.fail(error);
  }

  goToRun({ start, end }: { start: number; end: number }): void {
    this.goTo(widen({ from: start, to: end }, (end - start) * FRAMING_MARGIN));
  }

  async goToLongest(track: Track, run: ZoneRun): Promise<void> {
    try {
      const zone = run.count > 1 ? await this.api.zone(track.id, run) : null;
      this.goToRun(zone ? { start: zone.start_ns, end: zone.start_ns + zone.dur_ns } : run);
    } catch (error) {
      this.connection.fail(error);
    }
  }

  /** Shows what the URL names. */
  followAddress(): void {
    const { range, scroll } = readPlace();
    this.camera.aim(range ?? this.camera.whole);
    this.camera.arrive();
    this.scrollTo(scroll);
  }

  point(pointer: Pointer | undefined): void {
    this.pointer = pointer;
    this.display.onChange();
  }

  showSheet(sheet: Sheet | undefined): void {
    this.sheet = sheet;
    this.display.onChange();
  }

  /** Call it after each picture. Returns whether that one was final and in full detail. */
  settle(): boolean {
    if (!this.plot.width) return false;
    const isComplete = this.loader.want(this.needs(), !this.connection.trouble);
    this.tiles.trim();
    this.address.update();
    return isComplete && !this.camera.isMoving;
  }

  /** The overviews come first: with them in the cache, every view has something to stand in. */
  private needs(): Need[] {
    const bands = this.rows.flatMap(visibleBands);
    const detail = this.cellsOf(new TimeAxis(this.camera.target, this.plot.width));
    const cells = [overviewCell(this.trace.duration_ns), ...detail];
    return [...cells.flatMap((cell) => bands.map((band) => ({ band, cell }))), ...this.stripNeeds];
  }

  private cellsOf(axis: TimeAxis): Cell[] {
    return cellsFor(axis, axis.range, this.trace.duration_ns);
  }
}

function visibleBands(placed: PlacedRow): Band[] {
  const { track, overlays } = placed.row;
  const bands = overlays.map(({ id }) => bandAt(id, 0));
  if (!track) return bands;
  const { first, last } = visibleDepths(placed);
  for (let depth = bandAt(track.id, first).firstDepth; depth <= last; depth += TILE_DEPTHS)
    bands.push(bandAt(track.id, depth));
  return bands;
}
