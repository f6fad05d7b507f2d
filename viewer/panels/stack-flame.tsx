// A flame graph of what api/flame sums: samples and waits, or zones from the bottom up.

import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';

import { ask } from '../data/ask';
import type { FlameRow } from '../data/stacks';
import { paintFor, paintOf, type Coloring, type Paint } from '../lib/color';
import { formatDuration } from '../lib/format';
import { useAnswer } from '../views/answer';
import { idOfTimer, loadColors } from './call-tree';
import { Answered } from './controls';
import {
  FlameGraph,
  FlameTools,
  growBranches,
  useAttention,
  type Grown,
  type Look,
} from './flame-graph';
import type { Scope } from './scope';
import { SourceButton } from './stack';
import { TimerActions } from './timer-inspector';

export type Measure = 'work' | 'waits' | 'both' | 'zones';

const WAIT_PAINT = paintOf(0xb4bcc8);

const BLANKS: Record<Measure, string> = {
  work: 'The chosen threads have no samples here.',
  waits: 'The chosen threads have no waits here.',
  both: 'The chosen threads have no samples and no waits here.',
  zones: 'The visible tracks have no zones here.',
};

type Node = Grown<FlameRow>;

function nameOf({ name, wait }: FlameRow): string {
  return wait === null ? name : `[${wait.replace('_', ' ')}${name && ': '}${name}]`;
}

function timeOf({ work_ns, wait_ns }: Node): number {
  return work_ns + wait_ns;
}

/** A box has no calls and so no duration of one, and then takes the colour of its name. */
function paintOfNode(node: Node, coloring: Coloring, programColor: number | undefined): Paint {
  if (node.wait !== null) return WAIT_PAINT;
  if (coloring === 'system') return paintFor(node.system);
  return paintFor(node.name, coloring === 'program' ? programColor : 0);
}

function describeNode(node: Node, whole: number): string {
  const parts = [
    `${formatDuration(timeOf(node))} (${((100 * timeOf(node)) / whole).toFixed(1)}%)`,
    node.work_ns > 0 && node.wait_ns > 0 && `waiting ${formatDuration(node.wait_ns)}`,
    node.self_ns > 0 && `self ${formatDuration(node.self_ns)}`,
    node.system,
  ];
  return parts.filter(Boolean).join(' · ');
}

export function StackFlame(props: {
  scope: Scope;
  tracks: readonly number[];
  measure: Measure;
  isBottomUp: boolean;
  filter: string;
  /** The tools that choose what is shown. */
  children: ComponentChildren;
}): JSX.Element {
  const { scope, tracks, measure, isBottomUp } = props;
  const { app, range } = scope;
  const answer = useAnswer(
    async (signal) => {
      const parameters = { ...range, tracks, of: measure, direction: isBottomUp ? 'up' : 'down' };
      const [reply, colors] = await Promise.all([
        ask(app.api, 'flame', parameters, signal),
        loadColors(app.api, signal),
      ]);
      return {
        roots: growBranches(reply.rows, nameOf),
        whole: reply.total_ns,
        isCut: reply.more,
        colors,
      };
    },
    [app, range, tracks.join(), measure, isBottomUp],
  );
  const { reply } = answer;
  const { coloring } = scope.settings;
  const look = useMemo(
    (): Look<Node> => ({
      sizeOf: timeOf,
      paintOf: (node) => paintOfNode(node, coloring, reply?.colors.get(idOfTimer(node))),
      noteOf: (node) => formatDuration(timeOf(node)),
    }),
    [coloring, reply],
  );
  const attention = useAttention(reply?.roots ?? []);
  const chosen = attention.focus?.site_id ? attention.focus : undefined;
  const isOfZones = measure === 'zones';

  return (
    <div class="pane">
      <div class="tools">{props.children}</div>
      <div class="tools">
        <FlameTools
          attention={attention}
          describe={(node) => describeNode(node, reply?.whole ?? 1)}
        />
        {reply?.isCut && <small>The narrowest and deepest boxes are left out</small>}
        {chosen && chosen.work_ns > 0 && <TimerActions scope={scope} timer={chosen} />}
        {chosen && (
          <SourceButton
            app={app}
            code={{
              function: chosen.name,
              ...(!isOfZones && { file: chosen.file, line: chosen.line }),
            }}
          />
        )}
      </div>
      <Answered answer={answer}>
        {({ roots }) => (
          <FlameGraph
            label={isBottomUp ? 'Callers' : 'Call paths'}
            roots={roots}
            blank={BLANKS[measure]}
            look={look}
            attention={attention}
            filter={props.filter}
          />
        )}
      </Answered>
    </div>
  );
}
