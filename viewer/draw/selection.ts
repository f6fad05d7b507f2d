// What is drawn over the rows: the selected range, and the moment that the view was sent to.

import { formatDuration } from '../lib/format';
import { clamp } from '../lib/math';
import { lengthOf, type TimeRange } from '../lib/spaces';
import { RULER_HEIGHT } from '../state/layout';
import type { Scene } from './scene';

/** How much of what lies outside the range is veiled. */
const VEIL = 0.45;
const LABEL_PADDING = 6;

export function drawRange({ surface, axis }: Scene, range: TimeRange, name: string): void {
  const { theme, width, height } = surface;
  const [left, right] = [axis.xAt(range.from), axis.xAt(range.to)];
  if (right < 0 || left > width) return;
  if (left > 0) surface.fill(theme.background, 0, RULER_HEIGHT, left, height, VEIL);
  if (right < width) surface.fill(theme.background, right, RULER_HEIGHT, width, height, VEIL);
  surface.fill(theme.accent, left, 0, right, RULER_HEIGHT, 0.16);
  for (const x of [left, right]) surface.fill(theme.accent, x, 0, x, height);

  const label = `${name}${name && ' · '}${formatDuration(lengthOf(range))}`;
  const size = surface.measure(label) + 2 * LABEL_PADDING;
  const x = clamp((Math.max(left, 0) + Math.min(right, width) - size) / 2, 0, width - size);
  surface.fill(theme.accent, x, 3, x + size, RULER_HEIGHT - 4);
  surface.text(theme.background, label, x + LABEL_PADDING, RULER_HEIGHT / 2);
}

export function drawMoment({ surface, axis }: Scene, time: number): void {
  const x = axis.xAt(time);
  surface.fill(surface.theme.accent, x, 0, x, surface.height);
  surface.fill(surface.theme.accent, x - 3, RULER_HEIGHT - 4, x + 4, RULER_HEIGHT);
}
