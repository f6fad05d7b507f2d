// One timer: where its instances are, how long they take, what calls it and what it calls.

import type { JSX } from 'preact';

import { ask } from '../data/ask';
import type { Timer } from '../data/replies';
import { useAnswer } from '../views/answer';
import { Choice } from '../views/choice';
import { buildTree, describeCut, idOfTimer, type Call } from './call-tree';
import { Answered } from './controls';
import { Histogram } from './histogram';
import { useKept } from './hooks';
import { numberColumn, textColumn, type Column } from './rows';
import { revealExtreme, zoneInputs, zonesIn, type PanelProps } from './scope';
import { Table } from './table';

const ASPECTS = ['Durations', 'Callers', 'Callees'] as const;

interface Props extends PanelProps {
  readonly timer: Timer;
  readonly onChoose: (timer: Timer) => void;
}

function shareOfRoot(call: Call): number {
  let root = call;
  while (root.parent) root = root.parent;
  return root.total_ns && call.total_ns / root.total_ns;
}

/** A caller's row has the timer's own figures, in which a self time would read as the caller's. */
const callers: readonly Column<Call>[] = [
  textColumn('Name', (row) => row.name, 130),
  numberColumn('Calls', 'count'),
  { ...numberColumn('Total', 'total_ns'), bar: shareOfRoot },
];
const COLUMNS = { Callers: callers, Callees: [...callers, numberColumn('Self', 'self_ns')] };

function Relatives(props: Props & { kind: keyof typeof COLUMNS }): JSX.Element {
  const { scope, timer, kind } = props;
  const answer = useAnswer(
    async (signal) => {
      const parameters = { ...zonesIn(scope), [kind.toLowerCase()]: timer.name };
      const { rows } = await ask(scope.app.api, 'report', parameters, signal);
      const roots = buildTree(rows).filter(({ system }) => system === timer.system);
      return { roots, cut: describeCut(rows) };
    },
    [...zoneInputs(scope), idOfTimer(timer)],
  );
  return (
    <Answered answer={answer}>
      {({ roots, cut }) => (
        <>
          <Table<Call>
            label={kind}
            columns={COLUMNS[kind]}
            rows={roots}
            blank="It has no instances here."
            order={{ key: 'total_ns', isDescending: true }}
            idOf={(row) => row.id}
            childrenOf={(row) => row.children}
            onOpen={props.onChoose}
          />
          {cut && <p class="status">{cut}</p>}
        </>
      )}
    </Answered>
  );
}

export function TimerActions({ scope, timer }: PanelProps & { timer: Timer }): JSX.Element {
  const isHighlighted = scope.highlight === timer.name;
  return (
    <>
      <button
        title="Go to the longest instance"
        onClick={() => void revealExtreme(scope.app, zonesIn(scope), timer, 'longest')}
      >
        Longest
      </button>
      <button
        title="Go to the shortest instance"
        onClick={() => void revealExtreme(scope.app, zonesIn(scope), timer, 'shortest')}
      >
        Shortest
      </button>
      <button
        title="Highlight all instances"
        aria-pressed={isHighlighted}
        onClick={() => {
          scope.app.selection.highlightName(isHighlighted ? undefined : timer.name);
        }}
      >
        Highlight
      </button>
    </>
  );
}

export function TimerInspector(props: Props): JSX.Element {
  const { scope, timer } = props;
  const [aspect, setAspect] = useKept<(typeof ASPECTS)[number]>('aspect', 'Durations');
  return (
    <>
      <div class="tools">
        <h2 title={timer.name}>{timer.name}</h2>
        <TimerActions scope={scope} timer={timer} />
        <Choice label="Aspect" options={ASPECTS} chosen={aspect} onChoose={setAspect} />
      </div>
      {aspect === 'Durations' ? (
        <Histogram scope={scope} timer={timer} />
      ) : (
        <Relatives key={aspect} {...props} kind={aspect} />
      )}
    </>
  );
}
