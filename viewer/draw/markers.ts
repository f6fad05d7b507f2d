// The rows of bookmarks and of log messages.

import type { Track } from '../data/api';
import { bandAt } from '../data/grid';
import { depthBottom, depthTop, type PlacedRow } from '../state/layout';
import type { Scene } from './scene';

const TEXT_INSET = 6;

/** By level: debug, info, warning, error. The heights tell them apart without their colours. */
const MESSAGE_MARKS = [
  { color: 'calm', height: 6 },
  { color: 'muted', height: 9 },
  { color: 'warning', height: 13 },
  { color: 'danger', height: 17 },
] as const;

/** A pin for each, with as much of its text as fits before the next. */
export function drawBookmarks(
  { surface, axis, tiles }: Scene,
  placed: PlacedRow,
  track: Track,
): void {
  const marks: { x: number; text: string }[] = [];
  tiles.forEachZone(bandAt(track.id, 0), 0, axis, axis.range, ({ start, count, label }) => {
    marks.push({
      x: axis.xAt(start),
      text: count > 1 ? `${label.name} +${count - 1}` : label.name,
    });
  });
  const [top, bottom] = [depthTop(placed, 0), depthBottom(placed, 0)];
  marks.forEach(({ x, text }, i) => {
    const room = (marks.at(i + 1)?.x ?? surface.width) - x - 2 * TEXT_INSET;
    surface.fill(surface.theme.accent, x, top, x + 2, bottom);
    surface.text(surface.theme.text, surface.fit(text, room), x + TEXT_INSET, (top + bottom) / 2);
  });
}

/** The gravest come last, so that they win the pixels that they share. */
export function drawMessages(
  { surface, axis, tiles }: Scene,
  placed: PlacedRow,
  track: Track,
): void {
  const runs = tiles.samples(bandAt(track.id, 0), axis, axis.range);
  const bottom = depthBottom(placed, 0);
  MESSAGE_MARKS.forEach(({ color, height }, level) => {
    for (const { start, end, max } of runs) {
      if (Math.min(Number(max), MESSAGE_MARKS.length - 1) !== level) continue;
      surface.fill(
        surface.theme[color],
        axis.xAt(start),
        bottom - height,
        axis.xAt(end) + 2,
        bottom,
      );
    }
  });
}
