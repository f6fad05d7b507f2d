// The viewer's coordinate spaces:
//
//   trace time   nanoseconds since the start of the trace. Doubles hold them exactly for 104 days.
//   tile time    nanoseconds since the start of a tile. It stays within data/tile.ts.
//   plot space   CSS pixels from the top left of a canvas. Drawing and the pointer use it.
//   stack space  CSS pixels from the top of the first row that scrolls. See state/layout.ts.
//
// Device pixels appear only in draw/surface.ts.

/** A stretch of trace time. A view's ends may lie between two nanoseconds. */
export interface TimeRange {
  readonly from: number;
  readonly to: number;
}

/** In plot space. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export function lengthOf(range: TimeRange): number {
  return range.to - range.from;
}

export function widen(range: TimeRange, margin: number): TimeRange {
  return { from: range.from - margin, to: range.to + margin };
}

/** The transform between trace time and x in plot space. */
export class TimeAxis {
  readonly nsPerPixel: number;

  constructor(
    readonly range: TimeRange,
    readonly width: number,
  ) {
    this.nsPerPixel = lengthOf(range) / Math.max(width, 1);
  }

  /** It subtracts first, so that nothing is lost an hour into a trace. */
  xAt(time: number): number {
    return (time - this.range.from) / this.nsPerPixel;
  }

  timeAt(x: number): number {
    return this.range.from + x * this.nsPerPixel;
  }
}
