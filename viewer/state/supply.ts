// Works out what the view of one trace needs from the server, and keeps what has come.

import { TILE_DEPTHS, type Flow, type Trace } from '../data/api';
import { bandAt, cellsFor, overviewCell, type Band, type Cell } from '../data/grid';
import { TileCache } from '../data/tile-cache';
import { isMet, TileLoader, type Need } from '../data/tile-loader';
import { ViewQuery } from '../data/view-query';
import { TimeAxis } from '../lib/spaces';
import type { App } from './app';
import { FenceSupply } from './fences';
import { HighlightSupply } from './highlight';
import { visibleDepths, type PlacedRow } from './layout';

export class Supply {
  readonly tiles: TileCache;
  readonly flows: ViewQuery<{ flows: readonly Flow[] }>;
  readonly occupied: ViewQuery<{ track_ids: readonly number[] }>;
  readonly fences: FenceSupply;
  readonly highlight: HighlightSupply;
  private readonly loader: TileLoader;

  constructor(private readonly app: App) {
    const events = {
      onProgress: () => {
        app.desk.display.onChange();
      },
      onFailure: (error: unknown) => {
        app.fail(error);
      },
    };
    this.tiles = new TileCache(() => app.trace);
    this.loader = new TileLoader(app.api, this.tiles, events);
    this.flows = new ViewQuery(app.api, 'flows', events);
    this.occupied = new ViewQuery(app.api, 'occupied', events);
    this.fences = new FenceSupply(app, events);
    this.highlight = new HighlightSupply(app, events);
  }

  get stripNeeds(): Need[] {
    const { frames, stripAxis } = this.app;
    return frames
      ? this.cellsOf(stripAxis).map((cell) => ({ band: bandAt(frames.id, 0), cell }))
      : [];
  }

  /** Asks for what is missing. Returns whether nothing was. */
  refresh(): boolean {
    const { camera, connection, desk, trace } = this.app;
    const { showsFlows, hidesEmpty } = desk.settings.current;
    const mayFetch = !connection.trouble;
    const needs = this.needs();
    const hasTiles = needs.every((need) => isMet(need, this.tiles));
    this.loader.want(hasTiles ? [...needs, ...this.nextNeeds()] : needs, mayFetch);
    const hasFlows = !(showsFlows && trace.has_flows) || this.flows.want(camera.target, mayFetch);
    // Rows that came and went during a glide would be hard to follow.
    const hasRows = !hidesEmpty || this.occupied.want(camera.target, mayFetch && !camera.isMoving);
    const hasFences = this.fences.refresh(mayFetch);
    const hasHighlight = this.highlight.refresh(mayFetch);
    this.tiles.trim();
    return hasTiles && hasFences && hasHighlight && hasFlows && hasRows;
  }

  /** The overviews come first: with them in the cache, every view has something to stand in. */
  private needs(): Need[] {
    const { rows, camera, plot, trace } = this.app;
    const bands = rows.flatMap(visibleBands);
    const detail = this.cellsOf(new TimeAxis(camera.target, plot.width));
    return [
      ...bands.map((band) => spareOf(band, trace)),
      ...detail.flatMap((cell) => bands.map((band) => ({ band, cell }))),
      ...this.stripNeeds,
    ];
  }

  /** The overviews of the pages above and below, so that scrolling uncovers no blank rows. */
  private nextNeeds(): Need[] {
    const { layout, scroll, pageHeight, trace } = this.app;
    return [scroll + pageHeight, scroll - pageHeight]
      .flatMap((top) => layout.place(top).flatMap(visibleBands))
      .map((band) => spareOf(band, trace));
  }

  private cellsOf(axis: TimeAxis): Cell[] {
    return cellsFor(axis, axis.range, this.app.trace.duration_ns);
  }
}

function spareOf(band: Band, trace: Trace): Need {
  return { band, cell: overviewCell(trace.duration_ns), isSpare: true };
}

function visibleBands(placed: PlacedRow): Band[] {
  const { track, overlays, work = [] } = placed.row;
  const bands = [...overlays, ...work].map(({ id }) => bandAt(id, 0));
  if (!track || track.kind === 'fences') return bands;
  const { first, last } = visibleDepths(placed);
  for (let depth = bandAt(track.id, first).firstDepth; depth <= last; depth += TILE_DEPTHS)
    bands.push(bandAt(track.id, depth));
  return bands;
}
