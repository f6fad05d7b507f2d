// What the user has picked out in one trace. The timeline draws it, and the panels follow it.
//
// A field keeps its identity until it changes, so it can be the dependency of a hook.

import type { Api } from '../data/api';
import type { Code } from '../data/stacks';
import { lengthOf, type TimeRange } from '../lib/spaces';

export interface SelectedZone {
  readonly track: number;
  readonly start: number;
  readonly duration: number;
  readonly depth: number;
  readonly name: string;
  readonly system: string;
}

export interface SelectedFrame {
  /** The id of its set's track. */
  readonly set: number;
  readonly number: number;
}

/** A stretch of a thread's states, as api/wait takes it. */
export interface SelectedWait extends TimeRange {
  readonly track: number;
  readonly state: string;
}

/** What a selection needs of the timeline that shows it. */
export interface Stage {
  readonly api: Api;
  /** The id of the track of frames that the strip shows, or 0. */
  readonly frameSet: number;
  /** Runs `change` as one step of the browser's history. */
  jump(change: () => void): void;
  fit(range: TimeRange): void;
  centre(time: number): void;
  /** Scrolls to a depth of a track, and shows the track if it is hidden. */
  scrollToTrack(track: number, depth: number): void;
  /** `changed` has the fields that have just taken a new value. */
  followSelection(changed: Partial<Selection>): void;
  fail(error: unknown): void;
}

export function rangeOfZone({ start, duration }: SelectedZone): TimeRange {
  return { from: start, to: start + duration };
}

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export class Selection {
  /** In whole nanoseconds, and not empty. Without one, the panels cover the whole trace. */
  readonly range: TimeRange | undefined;
  /** The frame that `range` is, if it was selected as one. */
  readonly frame: SelectedFrame | undefined;
  readonly zone: SelectedZone | undefined;
  /** The id of a thread's track. */
  readonly thread: number | undefined;
  /** Where a thread stopped: in one wait, or in the crashes of the trace. */
  readonly stop: SelectedWait | 'crashes' | undefined;
  /** What the Source panel shows. */
  readonly code: Code | undefined;
  /** The name whose zones all stand out. */
  readonly highlight: string | undefined;
  /** The ids of the tracks that are switched on, lanes included, whether or not scrolled to. */
  readonly zoneTracks: readonly number[] = [];
  readonly counterTracks: readonly number[] = [];

  constructor(private readonly stage: Stage) {}

  selectRange(range: TimeRange | undefined, frame?: SelectedFrame): void {
    const whole = range && { from: Math.round(range.from), to: Math.round(range.to) };
    this.change(
      whole && lengthOf(whole) > 0
        ? { range: whole, frame }
        : { range: undefined, frame: undefined },
    );
  }

  /** Only one of a zone, a thread and a stop is selected at a time. */
  selectZone(zone: SelectedZone | undefined): void {
    this.change({ zone, thread: undefined, stop: undefined });
  }

  selectThread(thread: number | undefined): void {
    this.change({ thread, zone: undefined, stop: undefined });
  }

  selectStop(stop: SelectedWait | 'crashes'): void {
    this.change({ stop, zone: undefined, thread: undefined });
  }

  selectCode(code: Code): void {
    this.change({ code });
  }

  highlightName(highlight: string | undefined): void {
    this.change({ highlight });
  }

  setVisibleTracks(zoneTracks: readonly number[], counterTracks: readonly number[]): void {
    this.change({ zoneTracks, counterTracks });
  }

  /** Selects a zone, zooms to it and scrolls to its track. The selected range stays. */
  revealZone(zone: SelectedZone): void {
    this.stage.jump(() => {
      this.selectZone(zone);
      this.stage.fit(rangeOfZone(zone));
      this.stage.scrollToTrack(zone.track, zone.depth);
    });
  }

  /** Selects a frame and zooms to it. Nothing happens if the set has no such frame. */
  async goToFrame(number: number, set = this.stage.frameSet): Promise<void> {
    try {
      const frame = await this.stage.api.frame(set, number);
      if (!frame) return;
      const range = { from: frame.start_ns, to: frame.start_ns + frame.dur_ns };
      this.stage.jump(() => {
        this.selectRange(range, { set, number });
        this.stage.fit(range);
      });
    } catch (error) {
      this.stage.fail(error);
    }
  }

  /** Brings a moment to the middle of the view, and a track into sight if one is given. */
  goToTime(time: number, track?: number): void {
    this.stage.jump(() => {
      this.stage.centre(time);
      if (track) this.stage.scrollToTrack(track, 0);
    });
  }

  private change(fields: Partial<Selection>): void {
    const changed = Object.entries(fields).filter(
      ([key, value]) => !isSame(this[key as keyof Selection], value),
    );
    if (!changed.length) return;
    Object.assign(this, Object.fromEntries(changed));
    this.stage.followSelection(Object.fromEntries(changed));
  }
}
