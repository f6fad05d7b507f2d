// What is drawn over the rows: the selected range, and the moment that the view was sent to.

import { formatDuration } from '../lib/format';
import { clamp } from '../lib/math';
import { lengthOf, type TimeRange } from '../lib/spaces';
import { RULER_HEIGHT } from '../state/layout';
import type { Scene } from './scene';

/** The opacity of the veil around a range that fills the view. A narrow one has next to none. */
const VEIL = 0.45;
const LABEL_PADDING = 6;

/** The label of a range on the ruler. */
export interface Plate {
  readonly text: string;
  readonly left: number;
  readonly right: number;
}

/** Undefined if the range is out of view. */
export function plateOf(
  { surface, axis }: Scene,
  range: TimeRange,
  frame: number | undefined,
): Plate | undefined {
  const from = Math.max(axis.xAt(range.from), 0);
  const to = Math.min(axis.xAt(range.to), surface.width);
  if (from > to) return undefined;
  const text = (frame === undefined ? '' : `Frame ${frame} · `) + formatDuration(lengthOf(range));
  const width = surface.measure(text) + 2 * LABEL_PADDING;
  const left = clamp((from + to - width) / 2, 0, surface.width - width);
  return { text, left, right: left + width };
}

export function drawRange({ surface, axis }: Scene, range: TimeRange, plate: Plate): void {
  const { theme, width, height } = surface;
  const [left, right] = [axis.xAt(range.from), axis.xAt(range.to)];
  const veil = VEIL * Math.min((right - left) / width, 1);
  if (left > 0) surface.fill(theme.background, 0, RULER_HEIGHT, left, height, veil);
  if (right < width) surface.fill(theme.background, right, RULER_HEIGHT, width, height, veil);
  surface.fill(theme.accent, left, 0, right, RULER_HEIGHT, 0.16);
  for (const x of [left, right]) surface.fill(theme.accent, x, RULER_HEIGHT, x, height);
  surface.fill(theme.accent, plate.left, 3, plate.right, RULER_HEIGHT - 4);
  surface.text(theme.background, plate.text, plate.left + LABEL_PADDING, RULER_HEIGHT / 2);
}

export function drawMoment({ surface, axis }: Scene, time: number): void {
  const x = axis.xAt(time);
  surface.fill(surface.theme.accent, x, 0, x, surface.height);
  surface.fill(surface.theme.accent, x - 3, RULER_HEIGHT - 4, x + 4, RULER_HEIGHT);
}
