// The strip of frames over the whole trace. Each column of pixels shows its longest frame.

import type { Track } from '../data/api';
import { bandAt } from '../data/grid';
import { formatDuration } from '../lib/format';
import { lengthOf } from '../lib/spaces';
import type { App } from '../state/app';
import type { Hover } from '../state/hover';
import type { Surface } from './surface';

// As multiples of the typical frame.
const SLOW = 1.5;
const HITCH = 3;
const TALLEST = 6;

const TOP_MARGIN = 4;
const NARROWEST_PARTED_BAR = 3;

interface Bar {
  readonly left: number;
  readonly right: number;
  readonly longest: number;
  readonly mean: number;
}

function barsOf(app: App, frames: Track): Bar[] {
  const axis = app.stripAxis;
  const bars: Bar[] = [];
  app.tiles.forEachZone(bandAt(frames.id, 0), 0, axis, axis.range, (run) => {
    const { longest, busy, count } = run;
    bars.push({ left: axis.xAt(run.start), right: axis.xAt(run.end), longest, mean: busy / count });
  });
  return bars;
}

function drawBars(surface: Surface, bars: Bar[]): void {
  const { theme, height } = surface;
  const typical = bars.map((bar) => bar.mean).sort((a, b) => a - b)[bars.length >> 1] || 1;
  // The longest come last, so that they win the pixels that they share.
  bars.sort((a, b) => a.longest - b.longest);
  const ceiling = Math.min(Math.max(bars[bars.length - 1].longest, 2 * typical), TALLEST * typical);
  const yAt = (duration: number) => height - (height - TOP_MARGIN) * Math.min(duration / ceiling, 1);
  for (const { left, right, longest } of bars) {
    const ratio = longest / typical;
    const color = ratio > HITCH ? theme.danger : ratio > SLOW ? theme.warning : theme.calm;
    const gap = right - left >= NARROWEST_PARTED_BAR ? surface.hairline : 0;
    surface.fill(color, left, yAt(longest), Math.max(right - gap, left + 1), height);
  }
  const y = yAt(2 * typical);
  surface.fill(theme.muted, 0, y, surface.width, y, 0.3);
  surface.text(theme.muted, formatDuration(2 * typical), 5, y < 16 ? y + 9 : y - 8);
}

/** Marks the part of the trace that the timeline shows. */
function drawLens(surface: Surface, app: App): void {
  const { view, whole } = app.camera;
  if (lengthOf(view) >= lengthOf(whole)) return;
  const left = app.stripAxis.xAt(view.from) - 1;
  const right = app.stripAxis.xAt(view.to) + 1;
  surface.fill(surface.theme.accent, left, 0, right, surface.height, 0.16);
  surface.outline(surface.theme.accent, left, 0, right, surface.height);
}

export function drawStrip(surface: Surface, app: App, frames: Track, hover: Hover | undefined): void {
  const bars = barsOf(app, frames);
  if (bars.length) drawBars(surface, bars);
  drawLens(surface, app);
  if (hover?.track !== frames) return;
  const [left, right] = [hover.run.start, hover.run.end].map((time) => app.stripAxis.xAt(time));
  surface.fill(surface.theme.text, left, 0, right, surface.height, 0.25);
}
