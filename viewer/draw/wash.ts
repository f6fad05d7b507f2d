// Zones that are too short to draw one by one. Each column of pixels takes the colour of its
// longest zone, and is as opaque as it is busy.

import type { ZoneRun } from '../data/tile';
import type { TimeAxis } from '../lib/spaces';
import type { Surface } from './surface';

/** The opacity of a column that is all but idle. */
const FAINTEST = 0.25;
/** A zone this many times as long as any in the columns around it is drawn at full strength. */
const STANDS_OUT = 8;
const AROUND = 8;

/** One line of pixels, which is stretched to the height of a zone. */
const line = new OffscreenCanvas(1, 1);
const lineContext = line.getContext('2d');

export class Wash {
  private readonly busy: Float64Array;
  /** Plus 1, so that 0 means no zone. */
  private readonly longest: Float64Array;
  private readonly rgb: Uint32Array;
  private readonly image: ImageData;
  private isEmpty = true;

  constructor(private readonly axis: TimeAxis) {
    const columns = Math.ceil(axis.width);
    this.busy = new Float64Array(columns);
    this.longest = new Float64Array(columns);
    this.rgb = new Uint32Array(columns);
    this.image = new ImageData(columns, 1);
    if (line.width !== columns) line.width = columns;
  }

  /** Spreads the run's busy time evenly over the columns that it covers. */
  add(run: Readonly<ZoneRun>, rgb: number): void {
    const left = this.axis.xAt(run.start);
    const right = this.axis.xAt(run.end);
    const density = run.busy && run.busy / (run.end - run.start);
    const last = Math.min(Math.floor(right), this.busy.length - 1);
    for (let x = Math.max(Math.floor(left), 0); x <= last; x++) {
      this.busy[x] += density * (Math.min(right, x + 1) - Math.max(left, x));
      if (run.longest < this.longest[x]) continue;
      this.longest[x] = run.longest + 1;
      this.rgb[x] = rgb;
    }
    this.isEmpty = false;
  }

  /** A highlighted run takes its columns whatever else is in them, and at full strength. */
  addLit(run: Pick<ZoneRun, 'start' | 'end'>, rgb: number): void {
    const last = Math.min(Math.floor(this.axis.xAt(run.end)), this.busy.length - 1);
    for (let x = Math.max(Math.floor(this.axis.xAt(run.start)), 0); x <= last; x++) {
      this.longest[x] = Infinity;
      this.rgb[x] = rgb;
    }
    this.isEmpty = false;
  }

  /** Draws what was added, and starts afresh. `strength` is for all but the highlighted runs. */
  flush(surface: Surface, top: number, bottom: number, strength: number): void {
    if (this.isEmpty) return;
    const { data } = this.image;
    for (let x = 0; x < this.busy.length; x++) {
      data[4 * x] = this.rgb[x] >> 16;
      data[4 * x + 1] = (this.rgb[x] >> 8) & 255;
      data[4 * x + 2] = this.rgb[x] & 255;
      data[4 * x + 3] = this.longest[x] === Infinity ? 255 : 255 * strength * this.opacityAt(x);
    }
    lineContext?.putImageData(this.image, 0, 0);
    const y = surface.snap(top);
    surface.context.drawImage(line, 0, y, line.width, surface.snap(bottom) - y);
    this.busy.fill(0);
    this.longest.fill(0);
    this.isEmpty = true;
  }

  private opacityAt(x: number): number {
    if (!this.longest[x]) return 0;
    return this.standsOut(x) ? 1 : FAINTEST + (1 - FAINTEST) * this.busy[x];
  }

  private standsOut(x: number): boolean {
    const { longest } = this;
    const last = Math.min(x + AROUND, longest.length - 1);
    for (let near = Math.max(x - AROUND, 0); near <= last; near++) {
      // A run that straddles two columns is no rival of itself.
      const isSame = Math.abs(near - x) <= 1 && longest[near] === longest[x];
      if (!isSame && STANDS_OUT * longest[near] > longest[x]) return false;
    }
    return true;
  }
}
