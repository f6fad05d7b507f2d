// The names of the rows, the plot and the scrollbar, side by side.

import type { JSX, TargetedPointerEvent, TargetedWheelEvent } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { drawPlot } from '../draw/plot';
import { formatDuration } from '../lib/format';
import { lengthOf } from '../lib/spaces';
import type { App } from '../state/app';
import { findHover, type Hover } from '../state/hover';
import { RULER_HEIGHT, type PlacedRow } from '../state/layout';
import { Canvas, pointerOf } from './canvas';
import { followDrag } from './drag';

/** The turn of the wheel, in pixels, that doubles the zoom. A pinch reports much smaller ones. */
const WHEEL_PER_DOUBLING = 200;
const PINCH_PER_DOUBLING = 60;
const PIXELS_PER_WHEEL_LINE = 32;
const SHORTEST_THUMB = 24;

function wheelTurn(event: WheelEvent): { x: number; y: number } {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
  return { x: event.deltaX * unit, y: event.deltaY * unit };
}

function scrollByWheel(app: App, event: WheelEvent): void {
  event.preventDefault();
  // With Shift, some systems report the wheel as turning sideways.
  const { x, y } = wheelTurn(event);
  app.scrollTo(app.scroll + (y || (event.shiftKey ? x : 0)));
}

function moveByWheel(app: App, event: TargetedWheelEvent<HTMLElement>): void {
  event.preventDefault();
  app.point(pointerOf(event, 'plot'));
  const { x, y } = wheelTurn(event);
  if (event.shiftKey) scrollByWheel(app, event);
  else if (Math.abs(x) > Math.abs(y)) app.pan(x / app.plot.width);
  else app.zoom(2 ** (-y / (event.ctrlKey ? PINCH_PER_DOUBLING : WHEEL_PER_DOUBLING)));
}

/** The name stays in sight for as long as any of its row does. */
function RowName({ placed }: { placed: PlacedRow }): JSX.Element {
  const { name, note, track, isChild } = placed.row;
  return (
    <div
      class={`row-name ${track ? 'track' : 'heading'} ${isChild ? 'child' : ''}`}
      style={{ top: placed.clipTop, height: placed.clipBottom - placed.clipTop }}
      title={track?.kind === 'thread' ? `${name}\npid ${track.pid}, tid ${track.tid}` : name}
    >
      <span>{name}</span>
      <small>{note}</small>
    </div>
  );
}

function Names({ app }: { app: App }): JSX.Element {
  return (
    <div
      class="gutter"
      onWheel={(event) => {
        scrollByWheel(app, event);
      }}
    >
      <div class="view-length" style={{ height: RULER_HEIGHT }}>
        {formatDuration(lengthOf(app.camera.view))} in view
      </div>
      {app.rows.map((placed) => placed.row.name && <RowName placed={placed} />)}
    </div>
  );
}

function Plot({ app, hover }: { app: App; hover: Hover | undefined }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      app.resize({ width: contentRect.width, height: contentRect.height });
    });
    if (element.current) observer.observe(element.current);
    return () => {
      observer.disconnect();
    };
  }, [app]);

  return (
    <div
      class="plot"
      ref={element}
      onWheel={(event) => {
        moveByWheel(app, event);
      }}
      onPointerDown={(event) => {
        followDrag(event, (by) => {
          app.drag(by);
        });
      }}
      onPointerMove={(event) => {
        app.point(event.buttons ? undefined : pointerOf(event, 'plot'));
      }}
      onPointerLeave={() => {
        app.point(undefined);
      }}
      onDblClick={(event) => {
        app.point(pointerOf(event, 'plot'));
        const clicked = findHover(app);
        if (clicked?.form === 'zones' && clicked.run.busy) app.goToRun(clicked.run);
      }}
    >
      <Canvas
        label="Timeline"
        size={app.plot}
        draw={(surface) => {
          drawPlot(surface, app, hover);
        }}
      />
      {!app.layout.stackHeight && <p class="notice">This trace has no zones and no counters.</p>}
    </div>
  );
}

function Scrollbar({ app }: { app: App }): JSX.Element {
  const { pageHeight, layout } = app;
  const hidden = layout.stackHeight - pageHeight;
  const height = Math.max((pageHeight * pageHeight) / layout.stackHeight, SHORTEST_THUMB);
  const scrollPerPixel = hidden / Math.max(pageHeight - height, 1);
  const grab = (event: TargetedPointerEvent<HTMLElement>) => {
    if (event.target === event.currentTarget)
      app.scrollTo((event.offsetY - height / 2) * scrollPerPixel);
    let wanted = app.scroll;
    followDrag(event, (by) => {
      app.scrollTo((wanted += by.y * scrollPerPixel));
    });
  };
  return (
    <div
      class="scrollbar"
      style={{ marginTop: layout.stackTop }}
      onPointerDown={grab}
      onWheel={(event) => {
        scrollByWheel(app, event);
      }}
    >
      {hidden > 0 && <div class="thumb" style={{ top: app.scroll / scrollPerPixel, height }} />}
    </div>
  );
}

export function Timeline({ app, hover }: { app: App; hover: Hover | undefined }): JSX.Element {
  return (
    <main class="band">
      <Names app={app} />
      <Plot app={app} hover={hover} />
      <Scrollbar app={app} />
    </main>
  );
}
