// The Flame graph panel: what it shows, and the tree of zones from the top down.

import type { ComponentChildren, JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { ask } from '../data/ask';
import { durationPaint, paintFor, type Coloring, type Paint } from '../lib/color';
import { formatCounted, formatDuration } from '../lib/format';
import { useAnswer } from '../views/answer';
import { Choice } from '../views/choice';
import { buildTree, describeCut, idOfTimer, loadColors, type Call } from './call-tree';
import { Answered, Filter } from './controls';
import { BottomUpButton, FlameGraph, FlameTools, useAttention, type Look } from './flame-graph';
import { useKept } from './hooks';
import { useLayer } from './layers';
import { zoneInputs, zonesIn, type PanelProps, type Scope } from './scope';
import { SourceButton } from './stack';
import { StackFlame } from './stack-flame';
import { useThreads } from './threads';
import { TimerActions } from './timer-inspector';

const MEASURES = ['work', 'waits', 'both'] as const;
const MEASURE_TITLES = { work: 'Work', waits: 'Waits', both: 'Both' };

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
  const [{ rows }, colors] = await Promise.all([
    ask(scope.app.api, 'report', { ...zonesIn(scope), by: 'tree' }, signal),
    loadColors(scope.app.api, signal),
  ]);
  return { roots: buildTree(rows), colors, cut: describeCut(rows) };
}

function ZoneFlame(props: {
  scope: Scope;
  filter: string;
  children: ComponentChildren;
}): JSX.Element {
  const { scope, filter } = props;
  const answer = useAnswer((signal) => loadPaths(scope, signal), zoneInputs(scope));
  const { coloring } = scope.settings;
  const look = useMemo(() => lookFor(coloring, answer.reply?.colors), [coloring, answer.reply]);
  const attention = useAttention(answer.reply?.roots ?? []);
  const { focus } = attention;

  return (
    <div class="pane">
      <div class="tools">
        {props.children}
        <FlameTools attention={attention} describe={describeCall} />
        <small>{answer.reply?.cut}</small>
        {focus && <TimerActions scope={scope} timer={focus} />}
        {focus && <SourceButton app={scope.app} code={{ function: focus.name }} />}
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

export function Flame({ scope: whole }: PanelProps): JSX.Element {
  const { has_samples, has_waits } = whole.app.trace;
  const hasStacks = has_samples || has_waits;
  const { scope, layer, layerChoice, layerNote } = useLayer(whole, hasStacks);
  const [filter, setFilter] = useState('');
  const [measure, setMeasure] = useKept<(typeof MEASURES)[number]>('measure', 'work');
  const [isBottomUp, setBottomUp] = useKept('bottom-up', false);
  const [threads, threadTool] = useThreads(whole, measure !== 'work');
  const showsStacks = hasStacks && layer === 'Native';
  const tools = (
    <>
      <Filter label="Find in the graph" text={filter} onChange={setFilter} />
      {layerChoice}
      <BottomUpButton isOn={isBottomUp} onSwitch={setBottomUp} />
      {showsStacks && (
        <Choice
          label="Time"
          options={MEASURES}
          titles={MEASURE_TITLES}
          chosen={measure}
          onChoose={setMeasure}
        />
      )}
      {showsStacks && threadTool}
      {layerNote}
    </>
  );
  if (!showsStacks && !isBottomUp)
    return (
      <ZoneFlame scope={scope} filter={filter}>
        {tools}
      </ZoneFlame>
    );
  return (
    <StackFlame
      scope={scope}
      tracks={showsStacks ? threads : scope.zoneTracks}
      measure={showsStacks ? measure : 'zones'}
      isBottomUp={isBottomUp}
      filter={filter}
    >
      {tools}
    </StackFlame>
  );
}
