// The stretch of time that is on screen. Moves change its target, and the view glides after it.

import { clamp } from '../lib/math';
import { lengthOf, type TimeRange } from '../lib/spaces';

const SHORTEST_VIEW_NS = 10;
/** The view covers two thirds of the way to its target in this time. */
const GLIDE_MS = 35;
/** It has arrived when it is this share of its length away: about a pixel. */
const ARRIVED = 1e-3;

export class Camera {
  whole: TimeRange;
  view: TimeRange;
  target: TimeRange;

  constructor(duration: number) {
    this.whole = this.view = this.target = { from: 0, to: Math.max(duration, SHORTEST_VIEW_NS) };
  }

  get isMoving(): boolean {
    return this.view !== this.target;
  }

  /** For a trace that has grown. What is in view stays so, as far as the trace still has it. */
  setDuration(duration: number): void {
    this.whole = { from: 0, to: Math.max(duration, SHORTEST_VIEW_NS) };
    if (this.target.to > this.whole.to) this.view = this.target = this.whole;
  }

  /** Jumps to the last `length` of the trace. A zoom that is under way glides on. */
  aimAtEnd(length: number): void {
    const { to } = this.whole;
    const endingThere = (span: number) => ({ from: Math.max(to - span, 0), to });
    const gliding = this.isMoving ? endingThere(lengthOf(this.view)) : undefined;
    this.target = endingThere(length);
    this.view = gliding ?? this.target;
  }

  /** Aims as near to `range` as the trace allows. */
  aim(range: TimeRange): void {
    const length = clamp(lengthOf(range), SHORTEST_VIEW_NS, this.whole.to);
    const from = clamp(range.from + (lengthOf(range) - length) / 2, 0, this.whole.to - length);
    this.target = { from, to: from + length };
  }

  /** Magnifies by `factor`, about a place that is a share of the way across the view. */
  zoom(factor: number, place: number): void {
    const before = lengthOf(this.target);
    const after = clamp(before / factor, SHORTEST_VIEW_NS, this.whole.to);
    const from = this.target.from + (before - after) * place;
    this.aim({ from, to: from + after });
  }

  /** Moves later by a share of the view's length. */
  pan(share: number): void {
    const step = share * lengthOf(this.target);
    this.aim({ from: this.target.from + step, to: this.target.to + step });
  }

  /** Skips the glide. */
  arrive(): void {
    this.view = this.target;
  }

  /** Both ends cover the same share of their way, so the place of a zoom stands still. */
  advance(elapsedMs: number): void {
    if (!this.isMoving) return;
    const left = Math.exp(-elapsedMs / GLIDE_MS);
    const early = (this.view.from - this.target.from) * left;
    const late = (this.view.to - this.target.to) * left;
    this.view = { from: this.target.from + early, to: this.target.to + late };
    // Late in a long trace, the spacing of doubles can be too wide to come any closer.
    const tolerance = Math.max(ARRIVED * lengthOf(this.target), 8 * Number.EPSILON * this.view.to);
    if (Math.max(Math.abs(early), Math.abs(late)) <= tolerance) this.arrive();
  }
}
