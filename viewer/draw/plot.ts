// The whole of the timeline's canvas.

import type { Track } from '../data/api';
import type { App } from '../state/app';
import type { Hover } from '../state/hover';
import { depthTop, type PlacedRow } from '../state/layout';
import { drawBookmarks } from './bookmarks';
import { drawCounter } from './counter';
import { drawRuler } from './ruler';
import type { Scene } from './scene';
import type { Surface } from './surface';
import { Wash } from './wash';
import { BOX_HEIGHT, drawZones } from './zones';

const painters: Record<Track['kind'], (scene: Scene, placed: PlacedRow, track: Track) => void> = {
  thread: drawZones,
  async: drawZones,
  frames: drawZones,
  pauses: drawZones,
  gaps: drawZones,
  counter: drawCounter,
  bookmarks: drawBookmarks,
};

function drawRow(scene: Scene, placed: PlacedRow, hover: Hover | undefined): void {
  const { surface, axis } = scene;
  const { track, name, height } = placed.row;
  if (!track) surface.fill(surface.theme.panel, 0, placed.y, surface.width, placed.y + height);
  if (name) surface.fill(surface.theme.grid, 0, placed.y, surface.width, placed.y);
  if (track) painters[track.kind](scene, placed, track);
  if (hover?.form === 'zones' && hover.row?.row === placed.row) {
    const { start, end, depth } = hover.run;
    const top = depthTop(placed, depth);
    surface.outline(surface.theme.text, axis.xAt(start), top, axis.xAt(end), top + BOX_HEIGHT);
  }
}

export function drawPlot(surface: Surface, app: App, hover: Hover | undefined): void {
  const { axis, tiles } = app;
  const scene = { surface, axis, tiles, wash: new Wash(axis) };
  drawRuler(scene);
  for (const placed of app.rows)
    surface.clipped(0, placed.clipTop, surface.width, placed.clipBottom, () => {
      drawRow(scene, placed, hover);
    });
  surface.fill(surface.theme.line, 0, app.layout.stackTop, surface.width, app.layout.stackTop);
}
