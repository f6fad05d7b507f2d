import type { TargetedPointerEvent } from 'preact';

import type { Point } from '../lib/spaces';

/** Follows a press of the main button until its release, and reports each move since the last. */
export function followDrag(
  press: TargetedPointerEvent<HTMLElement>,
  onMove: (by: Point) => void,
): void {
  if (press.button !== 0) return;
  const element = press.currentTarget;
  const released = new AbortController();
  const { signal } = released;
  let last: PointerEvent = press;
  element.setPointerCapture(press.pointerId);
  element.addEventListener(
    'pointermove',
    (move) => {
      onMove({ x: move.clientX - last.clientX, y: move.clientY - last.clientY });
      last = move;
    },
    { signal },
  );
  element.addEventListener(
    'lostpointercapture',
    () => {
      released.abort();
    },
    { signal },
  );
}
