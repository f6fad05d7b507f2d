import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { ask } from '../data/ask';
import type { Exact } from '../data/exact';
import type { FrameSpan, Register, Series } from '../data/replies';
import { clamp } from '../lib/math';
import type { Size } from '../lib/spaces';
import { useAnswer } from '../views/answer';
import { Blank } from './controls';
import { useSize } from './hooks';
import { idOfRegister, nameOfRegister, type Metric } from './metrics';
import { findTrack, type PanelProps, type Scope } from './scope';

/** The most points on a line. Up to as many frames, each has its own. */
const POINTS = 600;
const FRAMES_AROUND = 150;
const SERVER_WIDTH_LIMIT = 16384;
const SCALE_CHARACTERS = 10;
const MARGIN = { top: 8, bottom: 4 };

export interface Plotted {
  readonly register: Register;
  readonly color: string;
}

interface Curve extends Plotted, Series {}

type Frames = Pick<FrameSpan, 'frame' | 'frames'>;

/** One frame makes no line, so it is shown among its neighbours, which change only now and then. */
function framesToShow({ app, frameSet }: Scope, { frame, frames }: Frames): Frames {
  if (frames !== 1) return { frame, frames };
  const all = findTrack(app, frameSet)?.count ?? 1;
  const shown = Math.min(all, 3 * FRAMES_AROUND);
  const first = (Math.floor(frame / FRAMES_AROUND) - 1) * FRAMES_AROUND;
  return { frame: clamp(first, 0, all - shown), frames: shown };
}

function askSeries(
  { app, frameSet }: Scope,
  { track_id: track, site_id: site }: Register,
  { frame, frames }: Frames,
  width: number,
  signal?: AbortSignal,
): Promise<Series> {
  const parameters = { track, site, frame, frames, points: width, frame_track: frameSet };
  return ask(app.api, 'series', parameters, signal);
}

function pointAt({ points }: Series, frame: number): Series['points'][number] | undefined {
  return points.find((point) => frame >= point.frame && frame < point.frame + point.frames);
}

/** Where a point stands for several frames, goes to the one in which its highest line peaks. */
async function goToPeak(scope: Scope, curves: readonly Curve[], frame: number, { key }: Metric) {
  const highest = <Item,>(items: readonly Item[], heightOf: (item: Item) => unknown) =>
    [...items].sort((a, b) => Number(heightOf(b) ?? 0) - Number(heightOf(a) ?? 0)).at(0);
  try {
    const curve = highest(curves, (one) => pointAt(one, frame)?.[key]);
    const span = curve && pointAt(curve, frame);
    if (span && span.frames > 1) {
      const { points } = await askSeries(scope, curve.register, span, SERVER_WIDTH_LIMIT);
      frame = highest(points, (point) => point[key])?.frame ?? frame;
    }
    await scope.app.selection.goToFrame(frame, scope.frameSet);
  } catch (error) {
    scope.app.fail(error);
  }
}

function Lines(props: { curves: readonly Curve[]; shown: Frames; metric: Metric; size: Size }) {
  const { curves, shown, metric, size } = props;
  const values = curves.flatMap(({ points }) => points.map((point) => point[metric.key] ?? 0));
  const low = values.reduce((a, b) => (b < a ? b : a), 0);
  const high = values.reduce((a, b) => (b > a ? b : a), 0);
  const perUnit = (size.height - MARGIN.top - MARGIN.bottom) / (Number(high) - Number(low) || 1);
  const yAt = (value: number) => size.height - MARGIN.bottom - (value - Number(low)) * perUnit;
  const label = (value: Exact) =>
    metric.format(value).length > SCALE_CHARACTERS
      ? Number(value).toExponential(2)
      : metric.format(value);
  const place = (point: Series['points'][number]) => {
    const x = ((point.frame + point.frames / 2 - shown.frame) / shown.frames) * size.width;
    return `${x.toFixed(1)},${yAt(Number(point[metric.key] ?? 0)).toFixed(1)}`;
  };
  return (
    <>
      <div class="scale">
        <span>{label(high)}</span>
        <span>{label(low)}</span>
      </div>
      <svg role="img" aria-label={`${metric.title} over frames`} {...size}>
        {[Number(high), Number(high) / 2, 0].map((value) => (
          <path class="rule" d={`M0,${Math.round(yAt(value)) + 0.5}H${size.width}`} />
        ))}
        {curves.map(({ points, color }) => (
          <polyline stroke={color} points={points.map(place).join(' ')} />
        ))}
      </svg>
    </>
  );
}

function Readout(props: { curves: readonly Curve[]; frame: number; metric: Metric }): JSX.Element {
  const { curves, frame, metric } = props;
  const points = curves.map((curve) => pointAt(curve, frame));
  const span = points.find((point) => point && point.frames > 1);
  return (
    <output>
      <b>{span ? `Frames ${span.frame} to ${span.frame + span.frames - 1}` : `Frame ${frame}`}</b>
      {curves.map(({ register, color }, index) => (
        <span>
          <i class="swatch" style={{ background: color }} />
          {nameOfRegister(register)} {metric.format(points[index]?.[metric.key] ?? 0)}
        </span>
      ))}
    </output>
  );
}

export function RegisterGraph(
  props: PanelProps & { span: Frames; plotted: readonly Plotted[]; metric: Metric },
): JSX.Element {
  const { scope, span, plotted, metric } = props;
  const [element, size] = useSize<HTMLDivElement>();
  const [pointed, setPointed] = useState<number>();
  const wanted = framesToShow(scope, span);
  const known = useMemo(
    () => new Map<string, Series>(),
    [wanted.frame, wanted.frames, scope.frameSet],
  );
  const { reply, error, isBusy } = useAnswer(
    async (signal) => {
      const load = async (line: Plotted): Promise<Curve> => {
        const id = idOfRegister(line.register);
        const series =
          known.get(id) ?? (await askSeries(scope, line.register, wanted, POINTS, signal));
        known.set(id, series);
        return { ...line, ...series };
      };
      return { shown: wanted, curves: await Promise.all(wanted.frames ? plotted.map(load) : []) };
    },
    [known, plotted],
  );
  const { shown, curves } = reply ?? { shown: wanted, curves: [] };
  const lines = useMemo(
    () => <Lines curves={curves} shown={shown} metric={metric} size={size} />,
    [reply, metric, size],
  );

  const frameAt = ({ offsetX }: MouseEvent) =>
    shown.frame + clamp(Math.floor((offsetX / size.width) * shown.frames), 0, shown.frames - 1);
  const band = (frame: number) => ({
    left: `${(100 * (frame - shown.frame)) / shown.frames}%`,
    width: `${100 / shown.frames}%`,
  });
  return (
    <figure class="graph" aria-busy={isBusy}>
      <div
        ref={element}
        class="lines"
        onPointerMove={(event) => {
          setPointed(frameAt(event));
        }}
        onPointerLeave={() => {
          setPointed(undefined);
        }}
        onClick={(event) => void goToPeak(scope, curves, frameAt(event), metric)}
      >
        {curves.length > 0 && lines}
        {span.frames === 1 && <div class="mark selected" style={band(span.frame)} />}
        {pointed !== undefined && <div class="mark" style={band(pointed)} />}
        {!curves.length && !isBusy && <Blank>{error ?? 'Click a register to draw it.'}</Blank>}
      </div>
      {curves.length > 0 && (
        <figcaption>
          <span>Frame {shown.frame}</span>
          {pointed !== undefined && <Readout curves={curves} frame={pointed} metric={metric} />}
          {pointed === undefined && curves.some(({ exact }) => !exact) && (
            <span class="estimate" title="From summaries. A shorter range is exact.">
              estimate
            </span>
          )}
          <span>{shown.frame + shown.frames - 1}</span>
        </figcaption>
      )}
    </figure>
  );
}
