// Turns clicks and arrow keys into selections, and asks the server for what the tiles do not tell.

import type { Parameters, Track, Zone } from '../data/api';
import type { ZoneRun } from '../data/tile';
import { clamp } from '../lib/math';
import { lengthOf, type TimeRange } from '../lib/spaces';
import type { App } from './app';
import { waitUnder, type Hover } from './hover';
import { rangeOfZone, type SelectedZone } from './selection';
import { holdsProgramZones } from './tracks';

export type Step = 'next' | 'previous' | 'parent' | 'child';

/** A held key repeats faster than a busy server answers, and must not run on after its release. */
const MOST_WAITING = 4;

export function selectedZoneOf(zone: Zone): SelectedZone {
  const { track_id, start_ns, dur_ns, depth, name, system } = zone;
  return { track: track_id, start: start_ns, duration: dur_ns, depth, name, system };
}

/** The parameters by which the server knows a zone. */
export function identify({ track, start, duration, depth }: SelectedZone): Parameters {
  return { track, from: start, to: start + 1, dur: duration, depth };
}

function rangeOfReply({ start_ns, dur_ns }: Zone): TimeRange {
  return { from: start_ns, to: start_ns + dur_ns };
}

export class Navigator {
  private waiting = 0;
  private queue = Promise.resolve();

  constructor(private readonly app: App) {}

  get isIdle(): boolean {
    return !this.waiting;
  }

  /** Selects the zone, wait or frame under the pointer; of merged ones, the longest. */
  pick(hover: Hover | undefined): void {
    const { app } = this;
    this.enqueue(async () => {
      const wait = waitUnder(hover);
      if (wait) {
        app.showStop(wait);
      } else if (hover?.form === 'zones' && hover.track.kind === 'frames') {
        const { range, number } = await this.longestFrame(hover.track, hover.run);
        app.jump(() => {
          app.selection.selectRange(range, { set: hover.track.id, number });
        });
      } else {
        const isZone = hover?.form === 'zones' && holdsProgramZones(hover.track);
        const zone = isZone ? await this.longestZone(hover.track, hover.run) : undefined;
        app.jump(() => {
          app.selection.selectZone(zone);
        });
      }
    });
  }

  goToLongestFrame(set: Track, run: ZoneRun): void {
    this.enqueue(async () => {
      await this.app.selection.goToFrame((await this.longestFrame(set, run)).number, set.id);
    });
  }

  /** From the selected frame, or else from the edge of the view. Shows its explanation too. */
  goToHitch(way: 'next' | 'previous'): void {
    const { app } = this;
    if (this.waiting >= MOST_WAITING) return;
    app.desk.showPanel('Explain');
    this.enqueue(async () => {
      const { frame, range } = app.selection;
      const track = frame?.set ?? app.frameSet;
      const { from, to } =
        frame && range ? { from: range.from + 1, to: range.from } : app.camera.target;
      const origin = way === 'next' ? { from: Math.max(from, 0) } : { before: to };
      const hitch = await app.api.json<{ number: number } | null>('hitch', {
        frame_track: track,
        ...origin,
      });
      if (hitch) await app.selection.goToFrame(hitch.number, track);
    });
  }

  /** Moves the selected zone, or else the frame, or else the range by its own length. */
  step(step: Step): void {
    if (this.waiting >= MOST_WAITING) return;
    this.enqueue(async () => {
      const { zone } = this.app.selection;
      if (zone) await this.stepZone(zone, step);
      else if (step === 'next' || step === 'previous')
        await this.stepRange(step === 'next' ? 1 : -1);
    });
  }

  private async stepZone(zone: SelectedZone, step: Step): Promise<void> {
    const { app } = this;
    const found = await app.api.json<Zone | null>('zone', { ...identify(zone), step });
    if (!found) return;
    const next = selectedZoneOf(found);
    app.selection.selectZone(next);
    app.bringIntoView(rangeOfZone(next));
    app.scrollToTrack(next.track, next.depth);
  }

  private async stepRange(by: 1 | -1): Promise<void> {
    const { app } = this;
    const { range, frame } = app.selection;
    if (frame) {
      const number = frame.number + by;
      const found = number < 0 ? null : await app.api.frame(frame.set, number);
      if (found) app.selection.selectRange(rangeOfReply(found), { ...frame, number });
    } else if (range) {
      const length = lengthOf(range);
      const from = clamp(range.from + by * length, 0, app.trace.duration_ns - length);
      app.selection.selectRange({ from, to: from + length });
    }
    if (app.selection.range) app.bringIntoView(app.selection.range);
  }

  private async longestZone(track: Track, run: ZoneRun): Promise<SelectedZone> {
    const zone = run.count > 1 ? await this.app.api.zone(track.id, run) : null;
    if (zone) return selectedZoneOf(zone);
    const { start, longest, depth, label } = run;
    const { name, system } = label;
    return { track: track.id, start, duration: longest, depth, name, system };
  }

  private async longestFrame(
    set: Track,
    run: ZoneRun,
  ): Promise<{ range: TimeRange; number: number }> {
    const frame = run.count > 1 ? await this.app.api.zone(set.id, run) : null;
    return frame
      ? { range: rangeOfReply(frame), number: frame.number }
      : { range: { from: run.start, to: run.end }, number: run.number };
  }

  /** One at a time, since each starts from the selection that the last has made. */
  private enqueue(move: () => Promise<void>): void {
    const { display } = this.app.desk;
    this.waiting++;
    display.onMove();
    this.queue = this.queue
      .then(move)
      .catch((error: unknown) => {
        this.app.fail(error);
      })
      .finally(() => {
        this.waiting--;
        display.onChange();
      });
  }
}
