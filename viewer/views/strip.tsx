import type { JSX } from 'preact';

import type { Track } from '../data/api';
import { drawStrip } from '../draw/strip';
import { formatCounted } from '../lib/format';
import type { App } from '../state/app';
import { findHover, type Hover } from '../state/hover';
import { Canvas, pointerOf } from './canvas';

const HEIGHT = 52;

interface Props {
  readonly app: App;
  readonly frames: Track;
  readonly hover: Hover | undefined;
}

export function Strip({ app, frames, hover }: Props): JSX.Element {
  const goToFrame = (event: JSX.TargetedMouseEvent<HTMLElement>) => {
    app.point(pointerOf(event, 'strip'));
    const clicked = findHover(app);
    if (clicked?.form === 'zones') void app.goToLongest(frames, clicked.run);
  };
  return (
    <section class="band strip-band">
      <div class="gutter caption">
        Frame times
        <small>{formatCounted(frames.count, 'frame')}</small>
      </div>
      <div
        class="strip"
        style={{ height: HEIGHT }}
        onClick={goToFrame}
        onPointerMove={(event) => {
          app.point(pointerOf(event, 'strip'));
        }}
        onPointerLeave={() => {
          app.point(undefined);
        }}
      >
        <Canvas
          label="Frame times"
          size={{ width: app.plot.width, height: HEIGHT }}
          draw={(surface) => {
            drawStrip(surface, app, frames, hover);
          }}
        />
      </div>
    </section>
  );
}
