// Every timer's statistics, beside a closer look at one of them.

import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';

import { ask } from '../data/ask';
import type { Timer } from '../data/replies';
import { useAnswer } from '../views/answer';
import { Choice } from '../views/choice';
import { buildTree, describeCut, idOfTimer, type Call } from './call-tree';
import { Answered, Blank, Filter, matches } from './controls';
import { useKept } from './hooks';
import { useLayer } from './layers';
import { numberColumn, textColumn, type Column } from './rows';
import { revealExtreme, zoneInputs, zonesIn, type PanelProps, type Scope } from './scope';
import { Table } from './table';
import { TimerInspector } from './timer-inspector';

const GROUPINGS = ['Flat', 'By system'] as const;

const columns: readonly Column<Call>[] = [
  textColumn('Name', (row) => row.name, 130, 3),
  textColumn('System', (row) => row.system, 64),
  numberColumn('Calls', 'count'),
  { ...numberColumn('Total', 'total_ns'), bar: (row) => row.total_percent / 100 },
  { ...numberColumn('Self', 'self_ns'), bar: (row) => row.self_percent / 100 },
  numberColumn('Mean', 'mean_ns'),
  numberColumn('Min', 'min_ns'),
  numberColumn('Max', 'max_ns'),
];

async function loadTimers(scope: Scope, isGrouped: boolean, signal: AbortSignal) {
  const load = async (by: string) =>
    (await ask(scope.app.api, 'report', { ...zonesIn(scope), by }, signal)).rows;
  const [timers, systems] = await Promise.all([load('zone'), isGrouped ? load('system') : null]);
  return { timers: buildTree(timers), systems };
}

/** A system's row has its own totals, whichever of its timers the filter leaves. */
function group({ timers, systems }: Awaited<ReturnType<typeof loadTimers>>, filter: string) {
  const kept = timers.filter(({ name, system }) => matches(filter, name, system));
  if (!systems) return kept;
  const groups = new Map(
    systems.map((row): [string, Call] => [row.system, { ...row, id: row.system, children: [] }]),
  );
  for (const timer of kept) groups.get(timer.system)?.children.push(timer);
  return [...groups.values()].filter(({ children }) => children.length);
}

export function Timers(props: PanelProps): JSX.Element {
  const { scope, layerChoice, layerNote } = useLayer(props.scope);
  const [filter, setFilter] = useState('');
  const [grouping, setGrouping] = useKept<(typeof GROUPINGS)[number]>('grouping', 'Flat');
  const [chosen, setChosen] = useState<Timer | undefined>(scope.zone);
  useLayoutEffect(() => {
    if (scope.zone) setChosen(scope.zone);
  }, [scope.zone]);

  const answer = useAnswer(
    (signal) => loadTimers(scope, grouping === 'By system', signal),
    [...zoneInputs(scope), grouping],
  );
  const { reply } = answer;
  const rows = useMemo(() => (reply ? group(reply, filter) : []), [reply, filter]);

  return (
    <div class="split">
      <div class="pane">
        <div class="tools">
          <Filter label="Filter timers" text={filter} onChange={setFilter} />
          <Choice label="Grouping" options={GROUPINGS} chosen={grouping} onChoose={setGrouping} />
          {layerChoice}
          {layerNote}
          <small>{reply && describeCut(reply.timers)}</small>
        </div>
        <Answered answer={answer}>
          {({ systems }) => (
            <Table
              label="Timers"
              columns={columns}
              rows={rows}
              blank={filter ? 'No timer matches.' : 'The visible tracks have no zones here.'}
              order={{ key: 'total_ns', isDescending: true }}
              idOf={(row) => row.id}
              childrenOf={systems ? (row) => row.children : undefined}
              selected={chosen && idOfTimer(chosen)}
              onSelect={(row) => {
                if (!row.children.length) setChosen(row);
              }}
              onOpen={(row) => {
                if (!row.children.length)
                  void revealExtreme(scope.app, zonesIn(scope), row, 'longest');
              }}
            />
          )}
        </Answered>
      </div>
      <div class="pane">
        {chosen ? (
          <TimerInspector scope={scope} timer={chosen} onChoose={setChosen} />
        ) : (
          <Blank>Select a timer or a zone to see its durations, callers and callees.</Blank>
        )}
      </div>
    </div>
  );
}
