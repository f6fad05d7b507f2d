// When a thread ran, slept or was preempted: a thin band above its zones.

import type { Track } from '../data/api';
import { bandAt } from '../data/grid';
import type { PlacedRow } from '../state/layout';
import { ROW_PADDING, STATES_HEIGHT } from '../state/rows';
import type { Scene } from './scene';
import type { Theme } from './theme';

/** Sleep is left blank. */
function colorOfState(theme: Theme, state: string): string | undefined {
  return state === 'running' ? theme.running : state === 'preempted' ? theme.preempted : undefined;
}

/** Stretches that are too short to tell apart take the state of the longest among them. */
export function drawStates({ surface, axis, tiles }: Scene, placed: PlacedRow, track: Track): void {
  const top = placed.y + ROW_PADDING;
  const bottom = top + STATES_HEIGHT - 1;
  // Neighbours of one colour become one box, and none is drawn over another.
  let box = { color: '', left: 0, right: 0 };
  const flush = () => {
    if (box.color) surface.fill(box.color, box.left, top, box.right, bottom);
  };
  tiles.forEachZone(bandAt(track.id, 0), 0, axis, axis.range, (run) => {
    const color = colorOfState(surface.theme, run.label.name) ?? '';
    const [left, right] = [axis.xAt(run.start), axis.xAt(run.end)];
    if (right - left < 1 && right - box.right < 1 && box.color) return;
    if (color === box.color && left - box.right < 1) {
      box.right = right;
    } else {
      flush();
      box = { color, left, right };
    }
  });
  flush();
}
