import type { Track } from '../data/api';
import { bandAt } from '../data/grid';
import { depthTop, type PlacedRow } from '../state/layout';
import type { Scene } from './scene';
import { BOX_HEIGHT } from './zones';

const TEXT_INSET = 6;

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
  const top = depthTop(placed, 0);
  marks.forEach(({ x, text }, i) => {
    const room = (marks.at(i + 1)?.x ?? surface.width) - x - 2 * TEXT_INSET;
    surface.fill(surface.theme.accent, x, top, x + 2, top + BOX_HEIGHT);
    surface.text(surface.theme.text, surface.fit(text, room), x + TEXT_INSET, top + BOX_HEIGHT / 2);
  });
}
