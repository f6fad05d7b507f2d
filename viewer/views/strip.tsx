import type { JSX, TargetedMouseEvent } from 'preact';
import { useMemo } from 'preact/hooks';

import type { Track } from '../data/api';
import { chartOf, drawStrip } from '../draw/strip';
import { formatCounted, formatDuration } from '../lib/format';
import { lengthOf, type TimeRange } from '../lib/spaces';
import type { App } from '../state/app';
import { findHover, type Hover } from '../state/hover';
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

export function Strip({ app, frames, hover }: Props): JSX.Element {
  const goToFrame = (event: TargetedMouseEvent<HTMLElement>) => {
    app.point(pointerOf(event, 'strip'));
    const clicked = findHover(app);
    if (clicked?.form === 'zones') app.navigator.goToLongestFrame(frames, clicked.run);
  };
  const isAlone = app.desk.apps.length === 1;
  const height = isAlone ? HEIGHTS.alone : HEIGHTS.paired;
  const { view, whole } = app.camera;
  // Two strips share a budget, or the slower trace could get a laxer one and look the better.
  const measure = app.desk.shown.find((each) => each.frames) ?? app;
  const version = [app.desk.settings.current.budget, ...[app, measure].map(versionOf)].join();
  const chart = useMemo(() => chartOf(app, measure, height), [version]);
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
