// The call tree as a flame graph.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { ask } from '../data/ask';
import { durationPaint, paintFor, type Coloring, type Paint } from '../lib/color';
import { formatCounted, formatDuration } from '../lib/format';
import { useAnswer } from '../views/answer';
import { buildTree, describeCut, idOfTimer, type Call } from './call-tree';
import { Answered, Filter } from './controls';
import { FlameGraph, FlameTools, useAttention, type Look } from './flame-graph';
import { useLayer } from './layers';
import { zoneInputs, zonesIn, type PanelProps, type Scope } from './scope';
import { TimerActions } from './timer-inspector';

/** As on the timeline. */
function paintOfCall(call: Call, coloring: Coloring, programColor: number | undefined): Paint {
  if (coloring === 'duration') return durationPaint(call.mean_ns ?? 0);
  if (coloring === 'system') return paintFor(call.system);
  return paintFor(call.name, coloring === 'program' ? programColor : 0);
}

function describeCall(call: Call): string {
  const total = `${formatDuration(call.total_ns)} (${call.total_percent.toFixed(1)}%)`;
  return `${total} · self ${formatDuration(call.self_ns)} · ${formatCounted(call.count, 'call')}`;
}

/** `colors` are those that the program gave, by the id of a timer. */
function lookFor(coloring: Coloring, colors: ReadonlyMap<string, number> | undefined): Look<Call> {
  return {
    sizeOf: (call) => call.total_ns,
    paintOf: (call) => paintOfCall(call, coloring, colors?.get(idOfTimer(call))),
    noteOf: (call) => formatDuration(call.total_ns),
  };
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
  const answer = useAnswer((signal) => loadPaths(scope, signal), zoneInputs(scope));
  const { coloring } = scope.settings;
  const look = useMemo(() => lookFor(coloring, answer.reply?.colors), [coloring, answer.reply]);
  const attention = useAttention(answer.reply?.roots ?? []);
  const { focus } = attention;

  return (
    <div class="pane">
      <div class="tools">
        <Filter label="Find in the graph" text={filter} onChange={setFilter} />
        {layerTools}
        <FlameTools attention={attention} describe={describeCall} />
        <small>{answer.reply?.cut}</small>
        {focus && <TimerActions scope={scope} timer={focus} />}
      </div>
      <Answered answer={answer}>
        {({ roots }) => (
          <FlameGraph
            label="Call paths"
            roots={roots}
            blank="The visible tracks have no zones here."
            look={look}
            attention={attention}
            filter={filter}
          />
        )}
      </Answered>
    </div>
  );
}
