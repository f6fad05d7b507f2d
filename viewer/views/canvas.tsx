import type { JSX, TargetedMouseEvent } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { Surface } from '../draw/surface';
import { currentTheme } from '../draw/theme';
import type { Size } from '../lib/spaces';
import type { Pointer } from '../state/app';

interface Props {
  readonly size: Size;
  readonly label: string;
  readonly draw: (surface: Surface) => void;
  /** Changes whenever `draw` would draw something else. Without it, each render draws. */
  readonly version?: string;
}

export function Canvas({ size, label, draw, version }: Props): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = currentTheme();
  useLayoutEffect(() => {
    if (canvas.current && size.width >= 1) draw(new Surface(canvas.current, size, theme));
  }, [version ?? draw, size.width, size.height, theme, devicePixelRatio]);
  return <canvas ref={canvas} role="img" aria-label={label} />;
}

/** For an event on the element that a canvas fills. */
export function pointerOf(event: TargetedMouseEvent<HTMLElement>, over: Pointer['over']): Pointer {
  const { left, top } = event.currentTarget.getBoundingClientRect();
  const client = { x: event.clientX, y: event.clientY };
  return { over, client, x: client.x - left, y: client.y - top };
}
