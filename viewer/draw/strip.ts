// The strip of frames over the whole trace. Each column of pixels shows its longest frame.
// The server says which frames are hitches.

import { bandAt } from '../data/grid';
import type { Hitch } from '../data/replies';
import { clamp } from '../lib/math';
import type { App } from '../state/app';
import { budgetFor, canBeMissed, SLACK } from '../state/budget';
import type { Surface } from './surface';

/** The top of the strip follows the longest frame, between these multiples of the budget. */
const LOWEST_CEILING = 2.4;
const HIGHEST_CEILING = 4;

const TOP_MARGIN = 4;
const NARROWEST_PARTED_BAR = 3;

interface Bar {
  readonly left: number;
  readonly right: number;
  readonly longest: number;
}

interface Run extends Bar {
  readonly mean: number;
}

export interface Chart {
  /** The longest come last, so that they win the pixels that they share. */
  readonly bars: readonly Bar[];
  readonly hitches: readonly Bar[];
  /** The durations that have a line: the budget, and twice that. */
  readonly lines: readonly number[];
  readonly yAt: (duration: number) => number;
}

function barsOf({ frames, stripAxis: axis, supply }: App): Run[] {
  const bars: Run[] = [];
  if (!frames) return bars;
  supply.tiles.forEachZone(bandAt(frames.id, 0), 0, axis, axis.range, (run) => {
    const { longest, busy, count } = run;
    bars.push({ left: axis.xAt(run.start), right: axis.xAt(run.end), longest, mean: busy / count });
  });
  return bars;
}

/** The automatic budget is that of `measure`. */
export function chartOf(app: App, measure: App, hitches: readonly Hitch[], height: number): Chart {
  const bars = barsOf(app).sort((a, b) => a.longest - b.longest);
  const means = (measure === app ? bars : barsOf(measure)).map((bar) => bar.mean);
  const typical = means.sort((a, b) => a - b)[means.length >> 1] || 1;
  const budget = budgetFor(app.desk.settings.current.budget, typical);
  const ceiling = clamp(
    bars.at(-1)?.longest ?? 0,
    LOWEST_CEILING * budget,
    HIGHEST_CEILING * budget,
  );
  return {
    bars,
    hitches: hitches.map(({ start_ns, dur_ns }) => ({
      left: app.stripAxis.xAt(start_ns),
      right: app.stripAxis.xAt(start_ns + dur_ns),
      longest: dur_ns,
    })),
    lines: bars.length && means.length ? [budget, 2 * budget] : [],
    yAt: (duration) => height - (height - TOP_MARGIN) * Math.min(duration / ceiling, 1),
  };
}

export function drawStrip(surface: Surface, { bars, hitches, lines, yAt }: Chart): void {
  const { theme, width, height } = surface;
  const budget = lines.at(0) ?? 0;
  const late = canBeMissed(budget) ? theme.warning : theme.calm;
  const drawBar = (color: string, { left, right, longest }: Bar) => {
    const gap = right - left >= NARROWEST_PARTED_BAR ? surface.hairline : 0;
    surface.fill(color, left, yAt(longest), Math.max(right - gap, left + 1), height);
  };
  for (const bar of bars) drawBar(bar.longest > budget * SLACK ? late : theme.calm, bar);
  for (const bar of hitches) drawBar(theme.danger, bar);
  for (const line of lines) surface.fill(late, 0, yAt(line), width, yAt(line), 0.4);
}
