// The whole of the timeline's canvas.

import type { Track } from '../data/api';
import { paintOfRun, type Label } from '../data/tile';
import type { App } from '../state/app';
import type { Hover } from '../state/hover';
import { depthBottom, depthTop, type PlacedRow } from '../state/layout';
import { drawCounter } from './counter';
import { arrowsOf, drawOverZones, drawUnderZones, type Anchor } from './flows';
import { drawBookmarks, drawMessages } from './markers';
import { drawFenceArrows, drawFences, drawGuides, shadeWork } from './queues';
import { drawResidency } from './residency';
import { drawRuler } from './ruler';
import type { Scene } from './scene';
import { drawMoment, drawRange, plateOf } from './selection';
import type { Surface } from './surface';
import { Wash } from './wash';
import { drawZones } from './zones';

type Painter = (scene: Scene, placed: PlacedRow, track: Track) => void;

/** Any other kind holds zones. */
const painters: Partial<Record<string, Painter>> = {
  counter: drawCounter,
  bookmarks: drawBookmarks,
  log: drawMessages,
  fences: drawFences,
  residency: drawResidency,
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
    for (const out of [0.5, 1])
      surface.outline(text, left - out, top - out, right + out, bottom + out);
  }
  surface.outline(text, left, top, right, bottom);
}

function drawBackdrop(surface: Surface, { row, y, clipTop, clipBottom }: PlacedRow): void {
  if (!row.track) surface.fill(surface.theme.panel, 0, clipTop, surface.width, clipBottom);
  if (row.name && y === clipTop) surface.fill(surface.theme.grid, 0, y, surface.width, y);
}

function drawRow(scene: Scene, placed: PlacedRow, outlines: readonly Outline[]): void {
  const { track, depths } = placed.row;
  if (!track) return;
  scene.surface.clipped(0, placed.clipTop, scene.surface.width, placed.clipBottom, () => {
    (painters[track.kind] ?? drawZones)(scene, placed, track);
    for (const outline of outlines)
      if (outline.track === track.id && outline.depth < depths) drawOutline(scene, placed, outline);
  });
}

function lightOf({ supply }: App): Scene['isLit'] {
  const { sought } = supply.highlight;
  if (!sought) return undefined;
  if ('name' in sought) return (label: Label) => label.name === sought.name;
  const text = sought.text.toLowerCase();
  return (label: Label) => label.lowerName.includes(text);
}

export function drawPlot(surface: Surface, app: App, hover: Hover | undefined): void {
  const { axis, rows, layout, selection, supply } = app;
  const { coloring, shadesWork } = app.desk.settings.current;
  const scene: Scene = {
    surface,
    axis,
    tiles: supply.tiles,
    levelFilter: app.levelFilter,
    fences: supply.fences,
    highlight: supply.highlight,
    wash: new Wash(axis),
    scaleLabels: [],
    paintOf: (run) => paintOfRun(run, coloring),
    isLit: lightOf(app),
  };
  const outlines = outlinesOf(app, hover);
  const arrows = arrowsOf(scene, app, outlines);
  const range = app.draft ?? selection.range;
  const plate = range && plateOf(scene, range, app.draft ? undefined : selection.frame?.number);

  drawRuler(scene, plate);
  for (const placed of rows) drawBackdrop(surface, placed);
  if (shadesWork) for (const placed of rows) shadeWork(scene, placed);
  drawGuides(scene, app);
  drawUnderZones(surface, arrows);
  for (const placed of rows) drawRow(scene, placed, outlines);
  surface.fill(surface.theme.line, 0, layout.stackTop, surface.width, layout.stackTop);
  drawOverZones(surface, arrows);
  drawFenceArrows(scene, app);
  if (range && plate) drawRange(scene, range, plate);
  for (const { text, middle } of scene.scaleLabels) surface.scaleLabel(text, middle);
  if (app.moment !== undefined) drawMoment(scene, app.moment);
}
