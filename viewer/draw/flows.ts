// Flows: an arrow from the innermost zone at its start to the innermost zone at its end.

import { bandAt } from '../data/grid';
import { clamp } from '../lib/math';
import type { Point } from '../lib/spaces';
import type { App } from '../state/app';
import { depthBottom, depthTop, RULER_HEIGHT, visibleDepths } from '../state/layout';
import type { Scene } from './scene';
import type { Surface } from './surface';

/** A zone whose arrows stand out. */
export interface Anchor {
  readonly track: number;
  readonly start: number;
  readonly end: number;
}

interface End extends Point {
  readonly isInSight: boolean;
}

const HEAD_LENGTH = 5;
const HEAD_SPREAD = 2.5;
const TAIL_RADIUS = 1.5;
/** A curve leaves and arrives along time for at least this many pixels. */
const SHORTEST_BEND = 16;
/** Deep in a zoom, an end is further away than a canvas can count. */
const FURTHEST = 1e4;
/** So many arrows are drawn at full strength. */
const FEW = 12;

/** An end that is scrolled out of sight lies at that edge of the stack. */
function endAt({ axis, tiles }: Scene, app: App, track: number, time: number): End | undefined {
  const placed = app.layout.placeTrack(track, app.scroll);
  if (!placed) return undefined;
  const x = clamp(axis.xAt(time), -FURTHEST, FURTHEST);
  const { first, last } = visibleDepths(placed);
  let depth = first;
  const holdsEnd = (deeper: number) => {
    let found = false;
    tiles.forEachZone(bandAt(track, deeper), deeper, axis, { from: time, to: time + 1 }, () => {
      found = true;
    });
    return found;
  };
  const isInSight = placed.clipTop < placed.clipBottom;
  while (isInSight && x >= 0 && x <= axis.width && depth < last && holdsEnd(depth + 1)) depth++;
  const middle = (depthTop(placed, depth) + depthBottom(placed, depth)) / 2;
  return { x, y: Math.max(middle, placed.clipTop), isInSight };
}

/** Its ends are found once, since it is drawn in two goes. */
export interface Arrow {
  readonly from: Point;
  readonly to: Point;
  readonly standsOut: boolean;
}

export function arrowsOf(scene: Scene, app: App, anchors: readonly Anchor[]): Arrow[] {
  const flows = app.desk.settings.current.showsFlows ? app.supply.flows.reply?.flows : undefined;
  const isAnchored = (track: number, time: number) =>
    anchors.some((anchor) => anchor.track === track && time >= anchor.start && time <= anchor.end);
  return (flows ?? []).flatMap(({ from_track_id, from_ns, to_track_id, to_ns }) => {
    const from = endAt(scene, app, from_track_id, from_ns);
    const to = endAt(scene, app, to_track_id, to_ns);
    if (!from || !to || !(from.isInSight || to.isInSight)) return [];
    const standsOut = isAnchored(from_track_id, from_ns) || isAnchored(to_track_id, to_ns);
    return [{ from, to, standsOut }];
  });
}

function traceShaft(context: CanvasPath, { from, to }: Arrow): void {
  const bend = Math.max(Math.abs(to.x - from.x) / 2, SHORTEST_BEND);
  const neck = to.x - HEAD_LENGTH;
  context.moveTo(from.x, from.y);
  context.bezierCurveTo(from.x + bend, from.y, neck - bend, to.y, neck, to.y);
}

function traceEnds(context: CanvasPath, { from, to }: Arrow): void {
  context.moveTo(from.x, from.y);
  context.arc(from.x, from.y, TAIL_RADIUS, 0, 2 * Math.PI);
  context.moveTo(to.x, to.y);
  context.lineTo(to.x - HEAD_LENGTH, to.y + HEAD_SPREAD);
  context.lineTo(to.x - HEAD_LENGTH, to.y - HEAD_SPREAD);
}

/** The more there are, the fainter. */
function opacityOf(arrows: readonly Arrow[]): number {
  return Math.min(Math.sqrt(FEW / arrows.length), 1);
}

/** Call it before the zones are drawn, so that their labels stay legible. */
export function drawShafts(surface: Surface, arrows: readonly Arrow[]): void {
  const { context, theme, width, height } = surface;
  surface.clipped(0, RULER_HEIGHT, width, height, () => {
    context.strokeStyle = theme.muted;
    context.globalAlpha = 0.8 * opacityOf(arrows);
    context.lineWidth = 1;
    for (const arrow of arrows) {
      context.beginPath();
      traceShaft(context, arrow);
      context.stroke();
    }
  });
}

/** The ends of all, and the whole of those that stand out. */
export function drawArrows(surface: Surface, arrows: readonly Arrow[]): void {
  const { context, theme, width, height } = surface;
  const chosen = arrows.filter(({ standsOut }) => standsOut);
  surface.clipped(0, RULER_HEIGHT, width, height, () => {
    context.fillStyle = theme.text;
    context.globalAlpha = opacityOf(arrows);
    context.beginPath();
    for (const arrow of arrows) traceEnds(context, arrow);
    context.fill();

    context.strokeStyle = context.fillStyle = theme.accent;
    context.globalAlpha = opacityOf(chosen);
    context.lineWidth = 1.5;
    for (const arrow of chosen) {
      context.beginPath();
      traceShaft(context, arrow);
      context.stroke();
      context.beginPath();
      traceEnds(context, arrow);
      context.fill();
    }
  });
}
