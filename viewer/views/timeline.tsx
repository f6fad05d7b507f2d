// The names of the rows, the plot and the scrollbar, side by side.

import type { JSX, TargetedPointerEvent } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { drawPlot } from '../draw/plot';
import { clamp } from '../lib/math';
import type { App } from '../state/app';
import { findHover, type Hover } from '../state/hover';
import { RULER_HEIGHT } from '../state/layout';
import { Canvas, pointerOf } from './canvas';
import { followDrag } from './drag';
import { Legends } from './levels';
import { Names } from './names';
import { moveByWheel, scrollByWheel } from './wheel';

const SHORTEST_THUMB = 24;

/** A drag selects a range, and a click clears it. */
function pressRuler(app: App, event: TargetedPointerEvent<HTMLElement>): void {
  const timeAt = (x: number) => app.axis.timeAt(clamp(x, 0, app.plot.width));
  const anchor = timeAt(pointerOf(event, 'plot').x);
  const select = () => {
    app.jump(() => {
      app.selection.selectRange(app.draft);
    });
    app.sketch(undefined);
  };
  followDrag(event, {
    onMove: (_, { x }) => {
      app.sketch({ from: Math.min(anchor, timeAt(x)), to: Math.max(anchor, timeAt(x)) });
    },
    onDrop: select,
    onClick: select,
  });
}

function pressRows(app: App, event: TargetedPointerEvent<HTMLElement>): void {
  const pointer = pointerOf(event, 'plot');
  followDrag(event, {
    onMove: (by) => {
      app.drag(by);
    },
    onClick: () => {
      app.point(pointer);
      app.navigator.pick(findHover(app));
    },
  });
}

function whyEmpty({ tree, desk, layout, selection, trace }: App): string | undefined {
  if ([layout.stack, layout.pinned].some((rows) => rows.some(({ item }) => item))) return undefined;
  if (tree.families.every(({ group }) => group.kind === 'frames'))
    return trace.growing
      ? 'Waiting for the first events…'
      : 'This trace has no zones and no counters.';
  if (selection.zoneTracks.length) return 'No track has a zone in view. V shows empty tracks.';
  return desk.settings.current.preset === 'loading' &&
    !tree.families.some(({ members }) => members.some(({ track }) => track.has_loading))
    ? 'This trace has no async spans of the system “loading”. Timing shows all its tracks.'
    : 'All tracks are switched off. The Tracks menu brings them back.';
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

  const notice = whyEmpty(app);
  return (
    <div
      class="plot"
      ref={element}
      onWheel={(event) => {
        moveByWheel(app, event);
      }}
      onPointerDown={(event) => {
        (pointerOf(event, 'plot').y < RULER_HEIGHT ? pressRuler : pressRows)(app, event);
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
        if (clicked?.form === 'zones' && clicked.run.busy)
          app.fit({ from: clicked.run.start, to: clicked.run.end });
      }}
    >
      <Canvas
        label="Timeline"
        size={app.plot}
        draw={(surface) => {
          drawPlot(surface, app, hover);
        }}
      />
      <div class="ruler" style={{ height: RULER_HEIGHT }} />
      <Legends app={app} />
      {notice && <p class="notice">{notice}</p>}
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
    followDrag(event, {
      onMove: (by) => {
        app.scrollTo((wanted += by.y * scrollPerPixel));
      },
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
    <div class="band rows">
      <Names app={app} />
      <Plot app={app} hover={hover} />
      <Scrollbar app={app} />
    </div>
  );
}
