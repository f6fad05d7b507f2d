// The call tree as a flame graph. It hangs from the top, as the timeline's zones do.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { durationPaint, paintFor, type Coloring, type Paint } from '../lib/color';
import { formatCounted, formatDuration } from '../lib/format';
import { ask } from './ask';
import { buildTree, describeCut, idOfTimer, type Call } from './call-tree';
import { Answered, Blank, Filter, matches } from './controls';
import { useAnswer, useSize } from './hooks';
import { useLayer } from './layers';
import { zoneInputs, zonesIn, type PanelProps, type Scope } from './scope';
import { TimerActions } from './timer-inspector';

const LEVEL_HEIGHT = 19;
const NARROWEST = 1.5;
const NARROWEST_LABELLED = 24;

interface Box {
  readonly call: Call;
  readonly level: number;
  readonly x: number;
  readonly width: number;
}

function findCall(calls: readonly Call[], id: string): Call | undefined {
  const next = calls.find((call) => id.startsWith(call.id));
  return next && (next.id === id ? next : findCall(next.children, id));
}

/** The focus and the calls above it fill the width. */
function layOut(roots: readonly Call[], focus: Call | undefined, width: number): Box[] {
  const above: Call[] = [];
  for (let call = focus; call; call = call.parent) above.unshift(call);
  const boxes = above.map((call, level) => ({ call, level, x: 0, width }));
  const total = focus?.total_ns ?? roots.reduce((sum, call) => sum + call.total_ns, 0);
  const place = (siblings: readonly Call[], level: number, x: number) => {
    for (const call of siblings) {
      const own = total && (call.total_ns / total) * width;
      if (own < NARROWEST) return; // siblings come longest first
      boxes.push({ call, level, x, width: own });
      place(call.children, level + 1, x);
      x += own;
    }
  };
  place(focus?.children ?? roots, above.length, 0);
  return boxes;
}

/** As on the timeline. */
function paintOfCall(call: Call, coloring: Coloring, programColor: number | undefined): Paint {
  if (coloring === 'duration') return durationPaint(call.mean_ns);
  if (coloring === 'system') return paintFor(call.system);
  return paintFor(call.name, coloring === 'program' ? programColor : 0);
}

function describeCall(call: Call): string {
  const total = `${formatDuration(call.total_ns)} (${call.total_percent.toFixed(1)}%)`;
  return `${total} · self ${formatDuration(call.self_ns)} · ${formatCounted(call.count, 'call')}`;
}

function Graph(props: {
  roots: readonly Call[];
  /** Those that the program gave, by the id of a timer. */
  colors: ReadonlyMap<string, number>;
  coloring: Coloring;
  focus: Call | undefined;
  filter: string;
  onFocus: (call: Call) => void;
  onPoint: (call: Call | undefined) => void;
}): JSX.Element {
  const { roots, colors, coloring, focus, filter, onFocus, onPoint } = props;
  const [element, { width }] = useSize<HTMLDivElement>();
  const boxes = useMemo(
    () =>
      layOut(roots, focus, width).map(({ call, level, x, width }) => {
        const { fill, ink } = paintOfCall(call, coloring, colors.get(idOfTimer(call)));
        const place = { left: x, top: level * LEVEL_HEIGHT, width };
        return (
          <button
            key={call.id}
            class={matches(filter, call.name, call.system) ? undefined : 'faded'}
            style={{ ...place, backgroundColor: fill, color: ink }}
            aria-label={call.name}
            onClick={() => {
              onFocus(call);
            }}
            onPointerEnter={() => {
              onPoint(call);
            }}
            onPointerLeave={() => {
              onPoint(undefined);
            }}
          >
            {width >= NARROWEST_LABELLED && (
              <span>
                {call.name} <small>{formatDuration(call.total_ns)}</small>
              </span>
            )}
          </button>
        );
      }),
    [roots, coloring, focus, filter, width],
  );
  return (
    <div ref={element} class="flame" role="group" aria-label="Call paths">
      {roots.length ? boxes : <Blank>The visible tracks have no zones here.</Blank>}
    </div>
  );
}

async function loadPaths(scope: Scope, signal: AbortSignal) {
  const [{ rows }, given] = await Promise.all([
    ask(scope.app.api, 'report', { ...zonesIn(scope), by: 'tree' }, signal),
    ask(scope.app.api, 'colors', {}, signal),
  ]);
  const colors = new Map(given.colors.map((timer) => [idOfTimer(timer), timer.color]));
  return { roots: buildTree(rows), colors, cut: describeCut(rows) };
}

export function Flame(props: PanelProps): JSX.Element {
  const [scope, layerTools] = useLayer(props.scope);
  const [filter, setFilter] = useState('');
  const [focusId, setFocusId] = useState('');
  const [pointed, setPointed] = useState<Call>();
  const answer = useAnswer((signal) => loadPaths(scope, signal), zoneInputs(scope));
  const focus = findCall(answer.reply?.roots ?? [], focusId);
  const described = pointed ?? focus;

  return (
    <div class="pane">
      <div class="tools">
        <Filter label="Find in the graph" text={filter} onChange={setFilter} />
        {layerTools}
        <button
          disabled={!focus}
          onClick={() => {
            setFocusId('');
          }}
        >
          Show all
        </button>
        <h2>
          {described?.name} <small>{described && describeCall(described)}</small>
        </h2>
        <small>{answer.reply?.cut}</small>
        {focus && <TimerActions scope={scope} timer={focus} />}
      </div>
      <Answered answer={answer}>
        {({ roots, colors }) => (
          <Graph
            roots={roots}
            colors={colors}
            coloring={scope.settings.coloring}
            focus={focus}
            filter={filter}
            onFocus={(call) => {
              setFocusId(call.id);
            }}
            onPoint={setPointed}
          />
        )}
      </Answered>
    </div>
  );
}
