// The strip of frames over the whole trace. Each column of pixels shows its longest frame.

import type { Track } from '../data/api';
import { bandAt } from '../data/grid';
import { formatDuration } from '../lib/format';
import type { App } from '../state/app';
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
  const yAt = (duration: number) =>
    height - (height - TOP_MARGIN) * Math.min(duration / ceiling, 1);
  for (const { left, right, longest } of bars) {
    const ratio = longest / typical;
    const color = ratio > HITCH ? theme.danger : ratio > SLOW ? theme.warning : theme.calm;
    const gap = right - left >= NARROWEST_PARTED_BAR ? surface.hairline : 0;
    surface.fill(color, left, yAt(longest), Math.max(right - gap, left + 1), height);
  }
  const y = yAt(2 * typical);
  surface.fill(theme.muted, 0, y, surface.width, y, 0.3);
  surface.scaleLabel(formatDuration(2 * typical), y < 16 ? y + 9 : y - 8);
}

export function drawStrip(surface: Surface, app: App, frames: Track): void {
  const bars = barsOf(app, frames);
  if (bars.length) drawBars(surface, bars);
}
