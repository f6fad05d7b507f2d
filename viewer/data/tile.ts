// A tile: one window of one track at one level of detail, as columns of runs. A run is a zone or a
// sample, or several that are too close together to tell apart.

import { durationPaint, paintFor, type Coloring, type Paint } from '../lib/color';
import { firstIndex } from '../lib/math';
import type { TimeRange } from '../lib/spaces';

export interface Label {
  readonly name: string;
  /** For searching. */
  readonly lowerName: string;
  readonly system: string;
  /** Its colour under each way of colouring that goes by the label. */
  readonly paints: Readonly<Record<Exclude<Coloring, 'duration'>, Paint>>;
}

export function labelOf(site: { name: string; system?: string; color?: number }): Label {
  const { name, system = '', color } = site;
  return {
    name,
    lowerName: name.toLowerCase(),
    system,
    paints: { program: paintFor(name, color), zone: paintFor(name), system: paintFor(system) },
  };
}

export interface ZoneRun {
  start: number;
  end: number;
  count: number;
  /** The sum of the zones' durations. */
  busy: number;
  /** The greatest of them, whose label this is. */
  longest: number;
  label: Label;
  depth: number;
  unfinished: boolean;
  /** On a track of frames, that of the run's first. */
  number: number;
}

export function paintOfRun(run: Pick<ZoneRun, 'longest' | 'label'>, coloring: Coloring): Paint {
  return coloring === 'duration' ? durationPaint(run.longest) : run.label.paints[coloring];
}

export interface SampleRun {
  start: number;
  end: number;
  count: number;
  /** Those of a value register are exact. */
  min: number | bigint;
  max: number | bigint;
  last: number | bigint;
}

/** One window of a GPU's residency, or several that are too narrow to tell apart. */
export interface Bar {
  readonly start: number;
  readonly end: number;
  readonly count: number;
  /** Slowest first. What run and idle leave of the total is time of unknown load. */
  readonly levels: Readonly<Record<'hz' | 'total' | 'run' | 'idle', number>>[];
}

interface TrackHead {
  readonly id: number;
  readonly form: 'zones' | 'samples' | 'integers' | 'bars';
  readonly runs: number;
  readonly labels?: readonly { name: string; system?: string; color: number }[];
  readonly first_number?: number;
}

type ColumnType<Column> = (new (buffer: ArrayBuffer) => Column) & { BYTES_PER_ELEMENT: number };

/** Copies each column out of the reply, so that a cached tile keeps no other tile's memory. */
class ColumnReader {
  constructor(
    private readonly reply: ArrayBuffer,
    public offset: number,
  ) {}

  take<Column>(type: ColumnType<Column>, length: number): Column {
    const size = length * type.BYTES_PER_ELEMENT;
    const column = new type(this.reply.slice(this.offset, this.offset + size));
    this.offset += Math.ceil(size / 8) * 8;
    return column;
  }
}

abstract class Runs {
  protected readonly start: Float64Array;
  protected readonly end: Float64Array;
  protected readonly count: Float64Array;

  /** `origin` is the trace time at which tile time is 0. */
  constructor(
    protected readonly origin: number,
    readonly length: number,
    columns: ColumnReader,
  ) {
    this.start = columns.take(Float64Array, length);
    this.end = columns.take(Float64Array, length);
    this.count = columns.take(Float64Array, length);
  }
}

export class ZoneTile extends Runs {
  private readonly busy: Float64Array;
  private readonly longest: Float64Array;
  private readonly label: Uint32Array;
  private readonly depth: Uint16Array;
  private readonly unfinished: Uint8Array;
  private readonly labels: readonly Label[];
  private readonly numbers: number[] = [];

  constructor(origin: number, head: TrackHead, columns: ColumnReader) {
    super(origin, head.runs, columns);
    this.busy = columns.take(Float64Array, head.runs);
    this.longest = columns.take(Float64Array, head.runs);
    this.label = columns.take(Uint32Array, head.runs);
    this.depth = columns.take(Uint16Array, head.runs);
    this.unfinished = columns.take(Uint8Array, head.runs);
    this.labels = (head.labels ?? []).map(labelOf);
    if (head.first_number === undefined) return;
    let number = head.first_number;
    for (const count of this.count) {
      this.numbers.push(number);
      number += count;
    }
  }

  /** An estimate of its memory. */
  get bytes(): number {
    return this.labels.reduce(
      (sum, { name }) => sum + 200 + 2 * name.length,
      1500 + 47 * this.length,
    );
  }

  /** Visits the runs of one depth that touch `range`, in order. All visits share one object. */
  forEach(depth: number, range: TimeRange, visit: (run: Readonly<ZoneRun>) => void): void {
    const from = range.from - this.origin;
    const to = range.to - this.origin;
    // Fields that start out as doubles are overwritten in place, and others boxed anew each time.
    const run = { start: NaN, end: NaN, count: NaN, busy: NaN, longest: NaN } as ZoneRun;
    let i = firstIndex(this.length, (at) =>
      this.depth[at] === depth ? this.end[at] >= from : this.depth[at] > depth,
    );
    for (; i < this.length && this.depth[i] === depth && this.start[i] < to; i++) {
      run.start = this.origin + this.start[i];
      run.end = this.origin + this.end[i];
      run.count = this.count[i];
      run.busy = this.busy[i];
      run.longest = this.longest[i];
      run.label = this.labels[this.label[i]];
      run.depth = depth;
      run.unfinished = this.unfinished[i] !== 0;
      run.number = i < this.numbers.length ? this.numbers[i] : 0;
      visit(run);
    }
  }
}

export class SampleTile extends Runs {
  private readonly min: Float64Array | BigInt64Array;
  private readonly max: Float64Array | BigInt64Array;
  private readonly last: Float64Array | BigInt64Array;

  constructor(origin: number, head: TrackHead, columns: ColumnReader) {
    super(origin, head.runs, columns);
    const type: ColumnType<Float64Array | BigInt64Array> =
      head.form === 'integers' ? BigInt64Array : Float64Array;
    this.min = columns.take(type, head.runs);
    this.max = columns.take(type, head.runs);
    this.last = columns.take(type, head.runs);
  }

  /** An estimate of its memory. */
  get bytes(): number {
    return 1000 + 48 * this.length;
  }

  /** The runs that start in `range`, after the one that gives the value where it starts. */
  within(range: TimeRange): SampleRun[] {
    const indexAt = (time: number) =>
      firstIndex(this.length, (at) => this.start[at] >= time - this.origin);
    const runs: SampleRun[] = [];
    for (let i = Math.max(indexAt(range.from) - 1, 0), end = indexAt(range.to); i < end; i++)
      runs.push({
        start: this.origin + this.start[i],
        end: this.origin + this.end[i],
        count: this.count[i],
        min: this.min[i],
        max: this.max[i],
        last: this.last[i],
      });
    return runs;
  }
}

export class BarTile extends Runs {
  readonly bars: Bar[] = [];

  /** The reply has a run for each level of each bar. */
  constructor(origin: number, head: TrackHead, columns: ColumnReader) {
    super(origin, head.runs, columns);
    const khz = columns.take(Uint32Array, head.runs);
    const total = columns.take(Float64Array, head.runs);
    const run = columns.take(Float64Array, head.runs);
    const idle = columns.take(Float64Array, head.runs);
    for (let i = 0; i < head.runs; i++) {
      const [start, end] = [origin + this.start[i], origin + this.end[i]];
      if (this.bars.at(-1)?.start !== start)
        this.bars.push({ start, end, count: this.count[i], levels: [] });
      this.bars
        .at(-1)
        ?.levels.push({ hz: khz[i] * 1000, total: total[i], run: run[i], idle: idle[i] });
    }
  }

  /** An estimate of its memory. */
  get bytes(): number {
    return 1000 + 160 * this.length;
  }
}

export type Tile = ZoneTile | SampleTile | BarTile;

const TILE_TYPES = { zones: ZoneTile, samples: SampleTile, integers: SampleTile, bars: BarTile };

/** The tiles of a reply, by track. */
export function decodeTiles(reply: ArrayBuffer): Map<number, Tile> {
  const headSize = new DataView(reply).getUint32(0, true);
  const head = JSON.parse(new TextDecoder().decode(new Uint8Array(reply, 4, headSize))) as {
    from_ns: number;
    tracks: TrackHead[];
  };
  const columns = new ColumnReader(reply, 4 + headSize);
  return new Map(
    head.tracks.map((track) => [
      track.id,
      new TILE_TYPES[track.form](head.from_ns, track, columns),
    ]),
  );
}
