// A counter: a step line, scaled to the values in sight. Merged samples keep their extremes.

import type { Track } from '../data/api';
import { bandAt } from '../data/grid';
import { paintFor } from '../lib/color';
import { formatValue } from '../lib/format';
import type { PlacedRow } from '../state/layout';
import { ROW_PADDING } from '../state/rows';
import type { Scene } from './scene';

/** From the middle of a scale's label to its edge, in pixels. */
const LABEL_REACH = 9;

export function drawCounter(
  { surface, axis, tiles, scaleLabels }: Scene,
  placed: PlacedRow,
  track: Track,
): void {
  const runs = tiles.samples(bandAt(track.id, 0), axis, axis.range);
  if (!runs.length) return;
  let lowest: number | bigint = 0;
  let highest: number | bigint = 0;
  for (const { min, max } of runs) {
    if (min < lowest && min > -Infinity) lowest = min;
    if (max > highest && max < Infinity) highest = max;
  }
  const [low, high] = [Number(lowest), Number(highest)];
  const top = placed.y + ROW_PADDING;
  const bottom = placed.y + placed.row.height - ROW_PADDING;
  // Halves cannot overflow. An infinity ends up at the edge.
  const yAt = (value: number) =>
    bottom -
    (bottom - top) * Math.max(Math.min((value / 2 - low / 2) / (high / 2 - low / 2 || 1), 1), 0);

  const { fill } = paintFor(track.name + track.label);
  const zero = yAt(0);
  let before = NaN;
  runs.forEach((run, i) => {
    const left = axis.xAt(run.start);
    const right = i + 1 < runs.length ? axis.xAt(runs[i + 1].start) : surface.width;
    const reached = [Number(run.min), Number(run.max), before].filter(
      (value) => !Number.isNaN(value),
    );
    if (reached.length) {
      const [upper, lower] = [yAt(Math.max(...reached)), yAt(Math.min(...reached))];
      surface.fill(fill, left, upper, axis.xAt(run.end), lower + surface.hairline);
    }
    before = Number(run.last);
    if (Number.isNaN(before) || surface.snap(left) === surface.snap(right)) return;
    const y = yAt(before);
    surface.fill(fill, left, Math.min(y, zero), right, Math.max(y, zero), 0.2);
    surface.fill(fill, left, y, right, y);
  });

  const label = (value: number | bigint, middle: number) => {
    if (middle - LABEL_REACH >= placed.clipTop)
      scaleLabels.push({ text: formatValue(value, track.unit), middle });
  };
  const hasTwoLines = bottom - top > 4 * LABEL_REACH;
  const isNegative = low < 0 && high === 0;
  if (hasTwoLines || !isNegative) label(highest, top + LABEL_REACH);
  if (hasTwoLines ? low < 0 : isNegative) label(lowest, bottom - LABEL_REACH);
}
