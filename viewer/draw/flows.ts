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
export const FURTHEST = 1e4;
/** So many arrows are drawn at full strength. */
const FEW = 8;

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
  /** One of its ends is in the selected zone, or in that under the pointer. */
  readonly isAnchored: boolean;
}

export function arrowsOf(scene: Scene, app: App, anchors: readonly Anchor[]): Arrow[] {
  const flows = app.desk.settings.current.showsFlows ? app.supply.flows.reply?.flows : undefined;
  // The arrows of a lock run between the threads, above their tracks of locks.
  const onThreads = anchors.map((anchor) => {
    const family = app.tree.familyOf(anchor.track);
    const isOfLock = family?.members.some(
      ({ track }) => track.id === anchor.track && track.kind === 'lock',
    );
    return family && isOfLock ? { ...anchor, track: family.track.id } : anchor;
  });
  const isInAnchor = (track: number, time: number) =>
    onThreads.some(
      (anchor) => anchor.track === track && time >= anchor.start && time <= anchor.end,
    );
  return (flows ?? []).flatMap(({ from_track_id, from_ns, to_track_id, to_ns }) => {
    const from = endAt(scene, app, from_track_id, from_ns);
    const to = endAt(scene, app, to_track_id, to_ns);
    if (!from || !to || !(from.isInSight || to.isInSight)) return [];
    const isAnchored = isInAnchor(from_track_id, from_ns) || isInAnchor(to_track_id, to_ns);
    return [{ from, to, isAnchored }];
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

function standsOut(arrow: Arrow): boolean {
  return arrow.isAnchored;
}

/** The more there are, the fainter. */
function opacityOf(arrows: readonly Arrow[]): number {
  return Math.min(Math.sqrt(FEW / arrows.length), 1);
}

/** One at a time, so that a bundle is darker than an arrow alone. */
function strokeShafts(
  { context }: Surface,
  arrows: readonly Arrow[],
  color: string,
  width: number,
): void {
  context.strokeStyle = color;
  context.lineWidth = width;
  context.globalAlpha = opacityOf(arrows);
  for (const arrow of arrows) {
    context.beginPath();
    traceShaft(context, arrow);
    context.stroke();
  }
}

function fillEnds({ context }: Surface, arrows: readonly Arrow[], color: string): void {
  context.fillStyle = color;
  context.globalAlpha = opacityOf(arrows);
  context.beginPath();
  for (const arrow of arrows) traceEnds(context, arrow);
  context.fill();
}

/** The shafts lie under the zones, so that labels stay legible. */
export function drawUnderZones(surface: Surface, arrows: readonly Arrow[]): void {
  const { theme, width, height } = surface;
  surface.clipped(0, RULER_HEIGHT, width, height, () => {
    strokeShafts(surface, arrows, theme.muted, 1);
    strokeShafts(surface, arrows.filter(standsOut), theme.accent, 1);
  });
}

/** The ends of all, and the whole of those that stand out, if they are few. */
export function drawOverZones(surface: Surface, arrows: readonly Arrow[]): void {
  const { theme, width, height } = surface;
  const chosen = arrows.filter(standsOut);
  surface.clipped(0, RULER_HEIGHT, width, height, () => {
    fillEnds(surface, arrows, theme.text);
    if (chosen.length > FEW) return;
    strokeShafts(surface, chosen, theme.accent, 1.5);
    fillEnds(surface, chosen, theme.accent);
  });
}
