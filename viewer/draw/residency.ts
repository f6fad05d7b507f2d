// A GPU's residency: a bar for each window, stacked by level from the slowest up. The whole height
// is the whole window. Within a level, run time is solid and idle time is pale.

import type { Track } from '../data/api';
import { bandAt } from '../data/grid';
import type { PlacedRow } from '../state/layout';
import { levelColor } from '../state/levels';
import type { Scene } from './scene';

/** The opacity of each part of a level's time. */
const SHADES = { run: 1, unknown: 0.7, idle: 0.3 };
const NARROWEST_PARTED_BAR = 6;
const BOTTOM_MARGIN = 3;

export function drawResidency(scene: Scene, { y, row }: PlacedRow, gpu: Track): void {
  const { surface, axis, tiles, levelFilter } = scene;
  const bottom = y + row.height - BOTTOM_MARGIN;
  const room = bottom - y - row.padding;
  const shown = gpu.levels_hz?.filter((hz) => levelFilter.shows(gpu.id, hz));
  const colors = new Map(shown?.map((hz) => [hz, levelColor(gpu, hz)]));

  for (const { start, end, levels } of tiles.bars(bandAt(gpu.id, 0), axis, axis.range)) {
    const [left, right] = [axis.xAt(start), axis.xAt(end)];
    const gap = right - left >= NARROWEST_PARTED_BAR ? surface.hairline : 0;
    let level = bottom;
    const stack = (color: string, time: number, shade: number) => {
      const top = level - (room * time) / (end - start);
      if (surface.snap(top) < surface.snap(level))
        surface.fill(color, left, top, right - gap, level, shade);
      level = top;
    };
    for (const { hz, total, run, idle } of levels) {
      const color = colors.get(hz);
      if (!color) continue;
      stack(color, run, SHADES.run);
      stack(color, total - run - idle, SHADES.unknown);
      stack(color, idle, SHADES.idle);
    }
  }
}
