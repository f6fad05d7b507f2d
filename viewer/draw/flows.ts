// Flows: an arrow from the innermost zone at its start to the innermost zone at its end.

import type { Flow } from '../data/api';
import { bandAt } from '../data/grid';
import { clamp } from '../lib/math';
import type { Point } from '../lib/spaces';
import type { App } from '../state/app';
import { depthBottom, depthTop, visibleDepths } from '../state/layout';
import type { Scene } from './scene';

/** A zone whose arrows stand out. */
export interface Anchor {
  readonly track: number;
  readonly start: number;
  readonly end: number;
}

interface End extends Point {
  readonly isInSight: boolean;
}

const HEAD_LENGTH = 6;
const HEAD_SPREAD = 3;
/** A curve leaves and arrives along time for at least this many pixels. */
const SHORTEST_BEND = 16;
/** Deep in a zoom, an end is further away than a canvas can count. */
const FURTHEST = 1e4;
/** More arrows than this are drawn fainter. */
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

function drawArrow({ context }: Scene['surface'], from: Point, to: Point): void {
  const bend = Math.max(Math.abs(to.x - from.x) / 2, SHORTEST_BEND);
  const neck = to.x - HEAD_LENGTH;
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.bezierCurveTo(from.x + bend, from.y, neck - bend, to.y, neck, to.y);
  context.stroke();
  context.beginPath();
  context.arc(from.x, from.y, 1.75, 0, 2 * Math.PI);
  context.moveTo(to.x, to.y);
  context.lineTo(neck, to.y - HEAD_SPREAD);
  context.lineTo(neck, to.y + HEAD_SPREAD);
  context.fill();
}

export function drawFlows(scene: Scene, app: App, flows: readonly Flow[], anchors: readonly Anchor[]): void {
  const { context, theme } = scene.surface;
  const isAnchored = (track: number, time: number) =>
    anchors.some((anchor) => anchor.track === track && time >= anchor.start && time <= anchor.end);
  context.save();
  for (const { from_track_id, from_ns, to_track_id, to_ns } of flows) {
    const from = endAt(scene, app, from_track_id, from_ns);
    const to = endAt(scene, app, to_track_id, to_ns);
    if (!from || !to || !(from.isInSight || to.isInSight)) continue;
    const standsOut = isAnchored(from_track_id, from_ns) || isAnchored(to_track_id, to_ns);
    context.strokeStyle = context.fillStyle = standsOut ? theme.accent : theme.text;
    context.globalAlpha = standsOut ? 1 : 0.55 * Math.min(Math.sqrt(FEW / flows.length), 1);
    context.lineWidth = standsOut ? 1.5 : 1;
    drawArrow(scene.surface, from, to);
  }
  context.restore();
}
