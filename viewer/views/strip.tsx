import type { JSX, TargetedMouseEvent } from 'preact';
import { useMemo } from 'preact/hooks';

import type { Track } from '../data/api';
import { ask } from '../data/ask';
import type { Hitch } from '../data/replies';
import { chartOf, drawStrip } from '../draw/strip';
import { formatCounted, formatDuration } from '../lib/format';
import { lengthOf, type TimeRange } from '../lib/spaces';
import type { App } from '../state/app';
import { findHover, type Hover } from '../state/hover';
import { Edition, useAnswer } from './answer';
import { Canvas, pointerOf } from './canvas';

/** With two traces there is room for neither the count of frames nor the second budget's label. */
const HEIGHTS = { alone: 52, paired: 28 };

interface Props {
  readonly app: App;
  readonly frames: Track;
  readonly hover: Hover | undefined;
}

function SetChoice({ app, frames }: { app: App; frames: Track }): JSX.Element {
  return (
    <select
      aria-label="Frame set"
      value={app.nameOfSet(frames)}
      onChange={({ currentTarget }) => {
        app.desk.settings.change({ frameSet: currentTarget.value });
        // Or the keys would go on choosing sets.
        currentTarget.blur();
      }}
    >
      {app.tree.frameSets.map((set) => (
        <option value={app.nameOfSet(set)}>{app.nameOfSet(set)}</option>
      ))}
    </select>
  );
}

/** It changes whenever the bars of a trace's strip may have. */
function versionOf({ api, frameSet, plot, supply }: App): string {
  const tilesInHand = supply.stripNeeds.map(({ band, cell }) => supply.tiles.has(band, cell));
  return [api.index, api.edition, frameSet, plot.width, ...tilesInHand].join();
}

/** Finding them reads every frame, so the strip is drawn first and does not wait. */
function useHitches(app: App, { id }: Track): readonly Hitch[] {
  const { reply } = useAnswer(
    async (signal) => ({
      app,
      id,
      ...(await ask(app.api, 'hitches', { frame_track: id }, signal)),
    }),
    [app, id],
  );
  return reply?.app === app && reply.id === id ? reply.hitches : [];
}

function Band({ app, frames, hover }: Props): JSX.Element {
  const hitches = useHitches(app, frames);
  const goToFrame = (event: TargetedMouseEvent<HTMLElement>) => {
    const pointer = pointerOf(event, 'strip');
    app.point(pointer);
    const clicked = findHover(app);
    // No track holds the frame in which the process died.
    const unfinished = hitches.find(({ number }) => number === frames.count);
    if (unfinished && pointer.x >= app.stripAxis.xAt(unfinished.start_ns))
      void app.selection.goToFrame(unfinished.number, frames.id);
    else if (clicked?.form === 'zones') app.navigator.goToLongestFrame(frames, clicked.run);
  };
  const isAlone = app.desk.apps.length === 1;
  const height = isAlone ? HEIGHTS.alone : HEIGHTS.paired;
  const { view, whole } = app.camera;
  // Two strips share a budget, or the slower trace could get a laxer one and look the better.
  const measure = app.desk.shown.find((each) => each.frames) ?? app;
  const version = [
    app.desk.settings.current.budget,
    hitches.length,
    hitches.at(-1)?.start_ns,
    ...[app, measure].map(versionOf),
  ].join();
  const chart = useMemo(() => chartOf(app, measure, hitches, height), [version]);
  const extentOf = ({ from, to }: TimeRange) => {
    const [left, right] = [from, to].map((time) => Math.round(app.stripAxis.xAt(time)));
    return { left, width: right - left };
  };
  return (
    <div class="band strip-band">
      <div class="gutter caption">
        {app.tree.frameSets.length > 1 ? <SetChoice app={app} frames={frames} /> : 'Frame times'}
        {isAlone && <small>{formatCounted(frames.count, 'frame')}</small>}
        {chart.lines.slice(0, isAlone ? 2 : 1).map((line) => (
          <small class="budget" style={{ top: chart.yAt(line) }}>
            {formatDuration(line)}
          </small>
        ))}
      </div>
      <div
        class="strip"
        style={{ height }}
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
          size={{ width: app.plot.width, height }}
          version={version}
          draw={(surface) => {
            drawStrip(surface, chart);
          }}
        />
        {lengthOf(view) < lengthOf(whole) && <div class="lens" style={extentOf(view)} />}
        {app.selection.range && <div class="chosen" style={extentOf(app.selection.range)} />}
        {hover?.form === 'zones' && hover.track === frames && (
          <div class="pointed" style={extentOf({ from: hover.run.start, to: hover.run.end })} />
        )}
      </div>
    </div>
  );
}

export function Strip(props: Props): JSX.Element {
  return (
    <Edition.Provider value={props.app.trace.edition}>
      <Band {...props} />
    </Edition.Provider>
  );
}
