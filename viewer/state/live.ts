// A trace that is still being recorded: fetches its editions, and keeps the view at its end.

import { lengthOf, type TimeRange } from '../lib/spaces';
import type { App } from './app';

const FIRST_SPAN_NS = 1e9;
/** The next edition is fetched once this one is drawn, or else after this long. */
const LONGEST_DRAWING_MS = 500;
/** Between editions while the view stands still, and between the panels' updates. */
const CALM_MS = 1000;

export class Live {
  /** Whether the trace was growing when the page opened. */
  readonly isOn: boolean;
  isFollowing: boolean;
  /** The edition that the panels are to show. While paused they hold still. */
  panelEdition: number;
  private panelsUpdatedAt = 0;
  /** The length that the view keeps. Infinity is the whole trace. */
  private span = FIRST_SPAN_NS;
  /** The camera's target for as long as the user leaves it alone. */
  private aimed: TimeRange | undefined;
  private wake: (() => void) | undefined;

  constructor(private readonly app: App) {
    this.isOn = this.isFollowing = app.trace.growing;
    this.panelEdition = app.trace.edition;
  }

  pause(): void {
    this.isFollowing = false;
    this.app.desk.display.onChange();
  }

  /** Follows at the present zoom, or with `isReset` at the first. */
  resume(isReset = false): void {
    if (!this.app.trace.growing) return;
    this.span = isReset ? FIRST_SPAN_NS : this.chosenSpan();
    this.isFollowing = true;
    this.aim();
    this.wake?.();
    this.app.desk.display.onMove();
  }

  toggle(): void {
    if (this.isFollowing) this.pause();
    else this.resume();
  }

  /** Call it after each picture. */
  settle(isFinal: boolean): void {
    this.noticeMoves();
    if (isFinal && this.isFollowing) this.wake?.();
  }

  /** Runs until the recording is over. */
  async run(): Promise<void> {
    const { app } = this;
    while (app.trace.growing) {
      try {
        const next = await app.api.trace(app.trace.edition);
        if (next.edition === app.trace.edition) continue;
        this.noticeMoves();
        app.adopt(next);
        this.keepUp();
        await this.rest(this.isFollowing && !document.hidden ? LONGEST_DRAWING_MS : CALM_MS);
      } catch (error) {
        app.fail(error);
        await new Promise((resolve) => setTimeout(resolve, CALM_MS));
      }
    }
    void app.connection.refresh();
  }

  private keepUp(): void {
    const { growing, edition } = this.app.trace;
    if (this.isFollowing) this.aim();
    const isDue = this.isFollowing && performance.now() - this.panelsUpdatedAt >= CALM_MS;
    if (isDue || !growing) {
      this.panelEdition = edition;
      this.panelsUpdatedAt = performance.now();
    }
    if (!growing) this.isFollowing = false;
  }

  private aim(): void {
    this.app.camera.aimAtEnd(this.span);
    this.aimed = this.app.camera.target;
  }

  private chosenSpan(): number {
    const { target, whole } = this.app.camera;
    if (target === this.aimed) return this.span;
    return lengthOf(target) < lengthOf(whole) ? lengthOf(target) : Infinity;
  }

  /** A move that keeps the end in view is a zoom. Any other means that the user wants to look. */
  private noticeMoves(): void {
    const { camera, draft } = this.app;
    if (!this.isFollowing) return;
    if (draft || camera.whole.to - camera.target.to > 1) {
      this.pause();
    } else {
      this.span = this.chosenSpan();
      this.aimed = camera.target;
    }
  }

  private rest(ms: number): Promise<void> {
    if (!this.app.trace.growing) return Promise.resolve();
    return new Promise((resolve) => {
      this.wake = resolve;
      setTimeout(resolve, ms);
    });
  }
}
