import type { TargetedWheelEvent } from 'preact';

import type { App } from '../state/app';
import { pointerOf } from './canvas';

/** The turn of the wheel, in pixels, that doubles the zoom. A pinch reports much smaller ones. */
const WHEEL_PER_DOUBLING = 200;
const PINCH_PER_DOUBLING = 60;
const PIXELS_PER_WHEEL_LINE = 32;

function wheelTurn(event: WheelEvent): { x: number; y: number } {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
  return { x: event.deltaX * unit, y: event.deltaY * unit };
}

export function scrollByWheel(app: App, event: WheelEvent): void {
  event.preventDefault();
  // With Shift, some systems report the wheel as turning sideways.
  const { x, y } = wheelTurn(event);
  app.scrollTo(app.scroll + (y || (event.shiftKey ? x : 0)));
}

export function moveByWheel(app: App, event: TargetedWheelEvent<HTMLElement>): void {
  event.preventDefault();
  app.point(pointerOf(event, 'plot'));
  const { x, y } = wheelTurn(event);
  if (event.shiftKey) scrollByWheel(app, event);
  else if (Math.abs(x) > Math.abs(y)) app.pan(x / app.plot.width);
  else app.zoom(2 ** (-y / (event.ctrlKey ? PINCH_PER_DOUBLING : WHEEL_PER_DOUBLING)));
}
