import type { JSX, TargetedMouseEvent } from 'preact';

import type { Track } from '../data/api';
import { drawStrip } from '../draw/strip';
import { formatCounted } from '../lib/format';
import { lengthOf, type TimeRange } from '../lib/spaces';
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
  const goToFrame = (event: TargetedMouseEvent<HTMLElement>) => {
    app.point(pointerOf(event, 'strip'));
    const clicked = findHover(app);
    if (clicked?.form === 'zones') void app.goToLongest(frames, clicked.run);
  };
  const { view, whole } = app.camera;
  const tilesInHand = app.stripNeeds.map(({ band, cell }) => Boolean(app.tiles.get(band, cell)));
  const extentOf = ({ from, to }: TimeRange) => {
    const [left, right] = [from, to].map((time) => Math.round(app.stripAxis.xAt(time)));
    return { left, width: right - left };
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
          version={tilesInHand.join()}
          draw={(surface) => {
            drawStrip(surface, app, frames);
          }}
        />
        {lengthOf(view) < lengthOf(whole) && <div class="lens" style={extentOf(view)} />}
        {hover?.track === frames && (
          <div class="pointed" style={extentOf({ from: hover.run.start, to: hover.run.end })} />
        )}
      </div>
    </section>
  );
}
