import type { TargetedPointerEvent } from 'preact';

import type { Point } from '../lib/spaces';

/** A press that strays no further than this, in pixels, is a click. */
const SLOP = 3;

export interface Gesture {
  /** `by` is the way since the last call, and `at` a place within the element. */
  readonly onMove?: (by: Point, at: Point) => void;
  readonly onDrop?: () => void;
  readonly onClick?: () => void;
}

/** Follows a press of the main button until its release. */
export function followDrag(press: TargetedPointerEvent<HTMLElement>, gesture: Gesture): void {
  if (press.button !== 0) return;
  const element = press.currentTarget;
  const released = new AbortController();
  const { signal } = released;
  let last: PointerEvent = press;
  const follow = (move: PointerEvent) => {
    const by = { x: move.clientX - last.clientX, y: move.clientY - last.clientY };
    if (last === press && Math.hypot(by.x, by.y) <= SLOP) return;
    const { left, top } = element.getBoundingClientRect();
    gesture.onMove?.(by, { x: move.clientX - left, y: move.clientY - top });
    last = move;
  };
  const end = ({ type }: PointerEvent) => {
    released.abort();
    if (last !== press) gesture.onDrop?.();
    else if (type === 'pointerup') gesture.onClick?.();
  };
  element.setPointerCapture(press.pointerId);
  element.addEventListener('pointermove', follow, { signal });
  element.addEventListener('pointerup', end, { signal });
  element.addEventListener('lostpointercapture', end, { signal });
}
