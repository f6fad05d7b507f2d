import { formatTime } from '../lib/format';
import { RULER_HEIGHT } from '../state/layout';
import type { Scene } from './scene';
import type { Plate } from './selection';

const LABEL_GAP = 40;
const LABEL_INSET = 5;

/** The shortest step of 1, 2 or 5 times a power of ten, in ns, that leaves room for its labels. */
function tickStep({ surface, axis }: Scene): number {
  for (let power = 1; ; power *= 10) {
    for (const step of [power, 2 * power, 5 * power]) {
      const label = formatTime(axis.range.to, step);
      if (step / axis.nsPerPixel >= surface.measure(label) + LABEL_GAP) return step;
    }
  }
}

/** The ruler, and a line down the plot from each of its ticks. */
export function drawRuler(scene: Scene, plate: Plate | undefined): void {
  const { surface, axis } = scene;
  const { theme } = surface;
  const step = tickStep(scene);
  const first = Math.floor(axis.range.from / step);
  for (let tick = 0; tick <= axis.range.to / step - first; tick++) {
    const time = (first + tick) * step;
    const x = axis.xAt(time);
    surface.fill(theme.grid, x, RULER_HEIGHT, x, surface.height);
    surface.fill(theme.line, x, 6, x, RULER_HEIGHT);
    // Part of a number would read as another number.
    const label = formatTime(time, step);
    const end = x + LABEL_INSET + surface.measure(label);
    const isCovered = plate && end > plate.left && x < plate.right;
    if (x >= 0 && end <= surface.width && !isCovered)
      surface.text(theme.muted, label, x + LABEL_INSET, RULER_HEIGHT / 2);
  }
  surface.fill(theme.line, 0, RULER_HEIGHT - surface.hairline, surface.width, RULER_HEIGHT);
}
