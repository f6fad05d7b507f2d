// The whole of the timeline's canvas.

import type { Track } from '../data/api';
import { paintOfRun, type Label } from '../data/tile';
import type { App } from '../state/app';
import type { Hover } from '../state/hover';
import { depthBottom, depthTop, RULER_HEIGHT, type PlacedRow } from '../state/layout';
import { drawCounter } from './counter';
import { drawFlows, type Anchor } from './flows';
import { drawBookmarks, drawMessages } from './markers';
import { drawRuler } from './ruler';
import type { Scene } from './scene';
import { drawMoment, drawRange } from './selection';
import type { Surface } from './surface';
import { Wash } from './wash';
import { drawZones } from './zones';

type Painter = (scene: Scene, placed: PlacedRow, track: Track) => void;

/** Any other kind holds zones. */
const painters: Partial<Record<string, Painter>> = {
  counter: drawCounter,
  bookmarks: drawBookmarks,
  log: drawMessages,
};

/** The zone under the pointer, or the selected one. */
interface Outline extends Anchor {
  readonly depth: number;
  readonly isSelected: boolean;
}

function outlinesOf({ selection: { zone } }: App, hover: Hover | undefined): Outline[] {
  const outlines: Outline[] = [];
  if (hover?.form === 'zones' && hover.row)
    outlines.push({ ...hover.run, track: hover.track.id, isSelected: false });
  if (zone) outlines.push({ ...zone, end: zone.start + zone.duration, isSelected: true });
  return outlines;
}

function drawOutline({ surface, axis }: Scene, placed: PlacedRow, outline: Outline): void {
  const { text, background } = surface.theme;
  const [left, right] = [axis.xAt(outline.start), axis.xAt(outline.end)];
  const [top, bottom] = [depthTop(placed, outline.depth), depthBottom(placed, outline.depth)];
  if (outline.isSelected) {
    if (right - left > 6) surface.outline(background, left + 1, top + 1, right - 1, bottom - 1);
    for (const out of [0.5, 1]) surface.outline(text, left - out, top - out, right + out, bottom + out);
  }
  surface.outline(text, left, top, right, bottom);
}

function drawRow(scene: Scene, placed: PlacedRow): void {
  const { surface } = scene;
  const { track, name, height } = placed.row;
  if (!track) surface.fill(surface.theme.panel, 0, placed.y, surface.width, placed.y + height);
  if (name) surface.fill(surface.theme.grid, 0, placed.y, surface.width, placed.y);
  if (track) (painters[track.kind] ?? drawZones)(scene, placed, track);
}

function lightOf({ desk: { finder }, selection: { highlight } }: App): Scene['isLit'] {
  const sought = finder.isOpen ? finder.text.toLowerCase() : '';
  if (sought) return (label: Label) => label.lowerName.includes(sought);
  return highlight === undefined ? undefined : (label: Label) => label.name === highlight;
}

export function drawPlot(surface: Surface, app: App, hover: Hover | undefined): void {
  const { axis, rows, layout, selection, supply } = app;
  const { coloring, showsFlows } = app.desk.settings.current;
  const scene: Scene = {
    surface,
    axis,
    tiles: supply.tiles,
    wash: new Wash(axis),
    paintOf: (run) => paintOfRun(run, coloring),
    isLit: lightOf(app),
  };
  const outlines = outlinesOf(app, hover);
  drawRuler(scene);
  for (const placed of rows)
    surface.clipped(0, placed.clipTop, surface.width, placed.clipBottom, () => {
      drawRow(scene, placed);
      for (const outline of outlines)
        if (outline.track === placed.row.track?.id && outline.depth < placed.row.depths)
          drawOutline(scene, placed, outline);
    });
  surface.fill(surface.theme.line, 0, layout.stackTop, surface.width, layout.stackTop);

  const flows = showsFlows ? supply.flows.reply?.flows : undefined;
  if (flows)
    surface.clipped(0, RULER_HEIGHT, surface.width, surface.height, () => {
      drawFlows(scene, app, flows, outlines);
    });
  const { range, frame } = selection;
  if (app.draft) drawRange(scene, app.draft, '');
  else if (range) drawRange(scene, range, frame ? `Frame ${frame.number}` : '');
  if (app.moment !== undefined) drawMoment(scene, app.moment);
}
