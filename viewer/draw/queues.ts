// What is drawn for queues beside their zones: fences, shading, guide lines and arrows.

import type { Track } from '../data/api';
import type { ArrowEnd, FenceMark } from '../data/fences';
import { bandAt } from '../data/grid';
import type { ZoneRun } from '../data/tile';
import { formatDuration } from '../lib/format';
import { clamp } from '../lib/math';
import type { Point } from '../lib/spaces';
import type { App } from '../state/app';
import { depthBottom, depthTop, RULER_HEIGHT, type PlacedRow } from '../state/layout';
import { FURTHEST } from './flows';
import type { Scene } from './scene';
import type { Surface } from './surface';

// In pixels.
const FLAG = 5;
/** Flags that lie closer than this, on average, are a crowd. */
const CLOSEST_FLAGS = 10;
const TEXT_INSET = 4;
const LOWEST_LABELLED_ROW = 12;
/** Guide lines that lie closer than this would only tint the plot. */
const CLOSEST_GUIDES = 6;
const HEAD_LENGTH = 7;
const HEAD_SPREAD = 3.5;
const SHORTEST_BEND = 22;

// Opacities.
const SHADE = 0.22;
const STALL = 0.35;
const GUIDE = 0.45;

// ---- Work

function forEachWork(
  { tiles, axis }: Scene,
  tracks: readonly Track[],
  visit: (run: Readonly<ZoneRun>) => void,
): void {
  for (const { id } of tracks) tiles.forEachZone(bandAt(id, 0), 0, axis, axis.range, visit);
}

/** Tints the rows of a queue's zones while it works, and the more the busier it is. */
export function shadeWork(scene: Scene, { row, clipTop, clipBottom }: PlacedRow): void {
  const { surface, axis } = scene;
  if (row.track?.kind !== 'gpu' || clipTop >= clipBottom) return;
  forEachWork(scene, row.work ?? [], ({ start, end, busy }) => {
    const share = Math.min(busy / Math.max(end - start, axis.nsPerPixel), 1);
    const [left, right] = [axis.xAt(start), axis.xAt(end)];
    surface.fill(surface.theme.calm, left, clipTop, right, clipBottom, SHADE * share);
  });
}

// ---- Fences

function colorOf({ theme }: Surface, { kind, stall_ns }: FenceMark): string {
  if (kind === 'signal') return theme.signal;
  return stall_ns === null ? theme.danger : stall_ns ? theme.warning : theme.muted;
}

function drawStall(scene: Scene, mark: FenceMark, top: number, bottom: number): void {
  const { surface, axis } = scene;
  const [left, right] = [axis.xAt(mark.from_ns), axis.xAt(mark.to_ns)];
  const share = mark.stalled_ns / (mark.to_ns - mark.from_ns);
  surface.fill(surface.theme.warning, left, top, right, bottom, STALL * share);
  if (bottom - top < LOWEST_LABELLED_ROW) return;
  const start = Math.max(left + FLAG, 0) + TEXT_INSET;
  const room = Math.min(right, surface.width) - start - TEXT_INSET;
  const whole = `${mark.fence} ${formatDuration(mark.stall_ns ?? 0)}`;
  const label = surface.measure(whole) <= room ? whole : surface.fit(mark.fence, room);
  surface.text(surface.theme.text, label, start, (top + bottom) / 2);
}

/**
 * A signal is a pole with a flag at its top that points back at the work, and a wait one with a flag
 * at its foot that points ahead. In a crowd they are ticks in the upper and the lower half.
 */
function drawFlag(
  { surface, axis }: Scene,
  { mark, isCrowded }: { mark: FenceMark; isCrowded: boolean },
  top: number,
  bottom: number,
): void {
  const color = colorOf(surface, mark);
  const x = surface.snap(surface.nearby(axis.xAt(mark.from_ns)));
  const size = Math.min(FLAG, (bottom - top) / 2);
  const [edge, way] = mark.kind === 'wait' ? [bottom, 1] : [top, -1];
  if (isCrowded) {
    const tip = edge - way * size;
    surface.fill(color, x, Math.min(edge, tip), x, Math.max(edge, tip));
    return;
  }
  surface.fill(color, x, top, x, bottom);
  const { context } = surface;
  context.beginPath();
  context.moveTo(x + 0.5, edge);
  context.lineTo(x + 0.5 + way * size, edge);
  context.lineTo(x + 0.5, edge - way * (size + 2));
  context.fill();
}

export function drawFences(scene: Scene, placed: PlacedRow, track: Track): void {
  const marks = scene.fences.marksOf(track.parent_id);
  const [top, bottom] = [depthTop(placed, 0), depthBottom(placed, 0)];
  const isCrowded = marks.length * CLOSEST_FLAGS > scene.surface.width;
  for (const mark of marks) if (mark.stalled_ns) drawStall(scene, mark, top, bottom);
  for (const mark of marks) drawFlag(scene, { mark, isCrowded }, top, bottom);
}

// ---- Guide lines

/** Lines down the whole plot, from one source. They are left out while they are a crowd. */
function drawLines(
  { surface, axis }: Scene,
  lines: readonly [time: number, color: string][],
): void {
  if (lines.length * CLOSEST_GUIDES > surface.width) return;
  for (const [time, color] of lines) {
    const x = axis.xAt(time);
    surface.fill(color, x, RULER_HEIGHT, x, surface.height, GUIDE);
  }
}

/** For the queues and threads that have a row in sight. */
export function drawGuides(scene: Scene, { rows, desk }: App): void {
  const { surface, fences } = scene;
  const { showsWorkGuides, showsFenceGuides } = desk.settings.current;
  const work = new Set(showsWorkGuides ? rows.flatMap(({ row }) => row.work ?? []) : []);
  for (const track of work) {
    const lines: [number, string][] = [];
    forEachWork(scene, [track], ({ start, end }) => {
      lines.push([start, surface.theme.muted], [end, surface.theme.muted]);
    });
    drawLines(scene, lines);
  }
  const actors = rows.flatMap(({ row: { track } }) =>
    showsFenceGuides && track?.has_fences ? [Math.abs(track.id)] : [],
  );
  for (const actor of new Set(actors))
    drawLines(
      scene,
      fences.marksOf(actor).map((mark) => [mark.from_ns, colorOf(surface, mark)]),
    );
}

// ---- Arrows

/** In its zone; or where none was open or its row is gone, in the fences or any other row. */
function pointOf({ axis }: Scene, app: App, end: ArrowEnd): Point | undefined {
  const place = (track: number) => app.layout.placeTrack(track, app.scroll);
  const zoned = end.anchor && place(end.anchor.track_id);
  const placed =
    zoned ??
    place(-end.track_id) ??
    app.tree
      .familyOf(end.track_id)
      ?.members.map(({ track }) => place(track.id))
      .find(Boolean);
  if (!placed) return undefined;
  const depth = Math.min((zoned && end.anchor.depth) ?? 0, placed.row.depths - 1);
  const middle = (depthTop(placed, depth) + depthBottom(placed, depth)) / 2;
  return {
    x: clamp(axis.xAt(end.time_ns), -FURTHEST, FURTHEST),
    y: Math.max(middle, placed.clipTop),
  };
}

/** A stall points back in time, so the curve leaves and arrives upright. On one line it bows. */
function traceArrow(context: CanvasRenderingContext2D, from: Point, to: Point): Path2D {
  const way = to.y < from.y ? -1 : 1;
  const bend = Math.max(Math.abs(to.y - from.y) / 2, SHORTEST_BEND);
  const neck = to.y - way * HEAD_LENGTH;
  const out = from.y + (from.y === to.y ? -bend - HEAD_LENGTH : way * bend);
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.bezierCurveTo(from.x, out, to.x, neck - way * bend, to.x, neck);
  const ends = new Path2D();
  ends.arc(from.x, from.y, 2.5, 0, 2 * Math.PI);
  ends.moveTo(to.x, to.y);
  ends.lineTo(to.x - HEAD_SPREAD, neck);
  ends.lineTo(to.x + HEAD_SPREAD, neck);
  ends.closePath();
  return ends;
}

/** Each has a rim of the background's colour, which keeps it clear over any zone. */
export function drawFenceArrows(scene: Scene, app: App): void {
  const { surface, fences } = scene;
  const { context, theme } = surface;
  surface.clipped(0, RULER_HEIGHT, surface.width, surface.height, () => {
    for (const { signal, wait } of fences.arrows) {
      const [from, to] = [pointOf(scene, app, signal), pointOf(scene, app, wait)];
      if (!from || !to) continue;
      const ends = traceArrow(context, from, to);
      context.strokeStyle = theme.background;
      context.lineWidth = 2;
      context.stroke(ends);
      context.lineWidth = 4;
      context.stroke();
      context.strokeStyle = context.fillStyle = theme.accent;
      context.lineWidth = 2;
      context.stroke();
      context.fill(ends);
    }
  });
}
