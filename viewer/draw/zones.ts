// Rows of zones: threads, async lanes and frames, and the pauses and gaps over a thread.

import type { Track } from '../data/api';
import { bandAt } from '../data/grid';
import type { ZoneRun } from '../data/tile';
import { paintOf, type Paint } from '../lib/color';
import { formatDuration } from '../lib/format';
import { depthBottom, depthTop, visibleDepths, type PlacedRow } from '../state/layout';
import { ROW_PADDING } from '../state/rows';
import type { Scene } from './scene';
import { drawStates } from './states';

// In pixels.
const LOWEST_LABELLED_BOX = 12;
const NARROWEST_BOX = 2;
const NARROWEST_PARTED_BOX = 3;
const NARROWEST_LABEL = 20;
const NARROWEST_FULL_FRAME_NAME = 130;
const FRAYED_END = 48;
const TEXT_INSET = 4;
const TEXT_GAP = 6;

/** The opacity of the zones that a highlight leaves out. */
const DIMMED = 0.2;

type Run = Readonly<ZoneRun>;

function themePaint(color: string): Paint {
  return paintOf(parseInt(color.slice(1), 16));
}

/** Hands the zones that are wide enough to `drawBox`, and leaves the others in the wash. */
function sortOut(
  scene: Scene,
  { track, depth, paint }: { track: Track; depth: number; paint: Paint | undefined },
  drawBox: (run: Run, left: number, right: number) => void,
): void {
  const { axis, tiles, wash, isLit } = scene;
  tiles.forEachZone(bandAt(track.id, depth), depth, axis, axis.range, (run) => {
    if (run.count === 1 && run.longest >= NARROWEST_BOX * axis.nsPerPixel)
      drawBox(run, axis.xAt(run.start), axis.xAt(run.end));
    else if (!paint && isLit?.(run.label)) wash.addLit(run, scene.paintOf(run).rgb);
    else wash.add(run, (paint ?? scene.paintOf(run)).rgb);
  });
}

/** It keeps to the part of the zone that is in sight. The duration is the first to go. */
function drawLabel(
  { surface }: Scene,
  label: { name: string; duration: string; ink: string },
  box: { left: number; right: number; middle: number },
): void {
  const room = box.right - box.left - 2 * TEXT_INSET;
  const { middle } = box;
  const name = surface.fit(label.name, room);
  if (name) surface.text(label.ink, name, box.left + TEXT_INSET, middle);
  const used = surface.measure(name) + TEXT_GAP;
  if (name === label.name && used + surface.measure(label.duration) <= room)
    surface.text(label.ink, label.duration, box.left + TEXT_INSET + used, middle, 0.7);
}

export function drawZones(scene: Scene, placed: PlacedRow, track: Track): void {
  const { surface, wash } = scene;
  const { theme } = surface;
  const isFrames = track.kind === 'frames';
  const plain = isFrames ? theme.frame : track.kind === 'gpu_work' ? theme.calm : undefined;
  const paint = plain ? themePaint(plain) : undefined;
  const isLit = paint ? undefined : scene.isLit;
  const { first, last } = visibleDepths(placed);
  for (let depth = first; depth <= last; depth++) {
    const top = depthTop(placed, depth);
    const bottom = depthBottom(placed, depth);
    sortOut(scene, { track, depth, paint }, (run, left, end) => {
      const { fill, ink } = paint ?? scene.paintOf(run);
      const isDimmed = isLit?.(run.label) === false;
      const right = end - left >= NARROWEST_PARTED_BOX ? end - surface.hairline : end;
      surface.fill(fill, left, top, right, bottom, run.unfinished || isDimmed ? DIMMED : 1);
      if (run.unfinished) {
        surface.outline(fill, left, top, right, bottom);
        surface.hatch(fill, Math.max(left, right - FRAYED_END), top, right, bottom);
      }

      const middle = (top + bottom) / 2;
      const box = { left: Math.max(left, 0), right: Math.min(right, surface.width), middle };
      if (box.right - box.left < NARROWEST_LABEL || bottom - top < LOWEST_LABELLED_BOX) return;
      const duration = (track.estimated ? '~' : '') + formatDuration(run.longest);
      const label = {
        name: isFrames ? frameName(run, box.right - box.left) : run.label.name,
        duration: run.unfinished ? `${duration}, unfinished` : duration,
        ink: isDimmed ? theme.muted : run.unfinished ? theme.text : ink,
      };
      drawLabel(scene, label, box);
    });
    for (const run of scene.highlight.runsAt(track.id, depth))
      if (isLit?.(run.label)) wash.addLit(run, scene.paintOf(run).rgb);
    wash.flush(surface, top, bottom, isLit ? DIMMED : 1);
  }
  for (const overlay of placed.row.overlays)
    (overlay.kind === 'states' ? drawStates : drawOverlay)(scene, placed, overlay);
}

function frameName(run: Run, width: number): string {
  return width < NARROWEST_FULL_FRAME_NAME ? String(run.number) : `Frame ${run.number}`;
}

/** A mark above the thread, and where there is room a hatch across it. */
function drawOverlay(scene: Scene, placed: PlacedRow, track: Track): void {
  const { surface, wash } = scene;
  const paint = themePaint(track.kind === 'gaps' ? surface.theme.danger : surface.theme.warning);
  const [top, bottom] = [placed.y + 1, placed.y + ROW_PADDING - 1];
  sortOut(scene, { track, depth: 0, paint }, (_, left, right) => {
    surface.fill(surface.theme.background, left, placed.clipTop, right, placed.clipBottom, 0.45);
    surface.hatch(paint.fill, left, placed.clipTop, right, placed.clipBottom);
    surface.fill(paint.fill, left, top, right, bottom);
  });
  wash.flush(surface, top, bottom, 1);
}
