// The Memory panel: who allocated in the range or holds memory, as a table and as a flame graph.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import type { Parameters, Track } from '../data/api';
import { ask } from '../data/ask';
import type { MemoryGroup, WeighedRow } from '../data/memory';
import { paintFor } from '../lib/color';
import { formatCount, formatCounted, formatValue } from '../lib/format';
import type { App } from '../state/app';
import { useAnswer } from '../views/answer';
import { Choice } from '../views/choice';
import { Answered } from './controls';
import {
  BottomUpButton,
  FlameGraph,
  FlameTools,
  growBranches,
  useAttention,
  type Grown,
} from './flame-graph';
import { useKept } from './hooks';
import { numberColumn, textColumn, type Column } from './rows';
import type { PanelProps, Scope } from './scope';
import { SourceButton, SourceLink } from './stack';
import { Table } from './table';

const MEASURES = ['bytes', 'count', 'live', 'peak'] as const;
const MEASURE_TITLES = { bytes: 'Bytes', count: 'Count', live: 'Live at end', peak: 'At peak' };
const GROUPINGS = ['line', 'function', 'zone', 'thread', 'size'] as const;
const MOST_GROUPS = 500;

type Measure = (typeof MEASURES)[number];
type Node = Grown<WeighedRow>;

export function poolsOf({ trace }: App): Track[] {
  return trace.tracks.filter((track) => track.pool);
}

/** A launcher that ends in an exec has the pid of its program. */
function isOfOneProcess(one: Track, other: Track): boolean {
  return one.pid === other.pid && one.process === other.process;
}

/** The first pool of the process that has the frames, or else the one that changes most often. */
function usualPool({ frames }: App, pools: readonly Track[]): Track {
  return (
    pools.find((pool) => frames && isOfOneProcess(pool, frames)) ??
    pools.reduce((most, pool) => (pool.count > most.count ? pool : most))
  );
}

export function formatBytes(bytes: number): string {
  return formatValue(bytes, 'bytes');
}

/** What api/memory is asked, for the table. */
function questionFor({ app, range }: Scope, measure: Measure): Parameters {
  if (measure === 'peak') return { ...range, peak: 1 };
  if (measure === 'count') return { ...range, churn: 1 };
  if (measure === 'bytes') return { ...range };
  return range && range.to <= app.trace.duration_ns
    ? { at: `${Math.ceil(range.to) - 1}ns` }
    : { leaks: 1 };
}

interface Choices {
  readonly pool: Track;
  readonly measure: Measure;
  readonly by: string;
  readonly isBottomUp: boolean;
}

async function loadMemory(scope: Scope, choices: Choices, signal: AbortSignal) {
  const { api } = scope.app;
  const { pool, measure, by } = choices;
  const asked = { ...questionFor(scope, measure), pool: pool.id, by, limit: MOST_GROUPS };
  const reply = await ask(api, 'memory', asked, signal);
  const peak = measure === 'peak' ? reply.pools.at(0)?.time_ns : undefined;
  const flame = await ask(
    api,
    'memory_flame',
    {
      ...(peak === undefined ? scope.range : { from: peak, to: peak + 1 }),
      pool: pool.id,
      of: measure === 'peak' ? 'live' : measure,
      direction: choices.isBottomUp ? 'up' : 'down',
    },
    signal,
  );
  return {
    groups: reply.groups,
    growth: reply.growth?.at(0)?.text,
    roots: growBranches(flame.rows, (row) => row.name),
    whole: flame.total_weight,
    isOfCount: measure === 'count',
    isOfRange: measure === 'count' || measure === 'bytes',
  };
}

function bytesColumn(title: string, key: 'bytes' | 'added_bytes'): Column<MemoryGroup> {
  const value = (row: MemoryGroup) => row[key] ?? 0;
  return { title, key, width: 76, value, show: (row) => formatBytes(value(row)) };
}

function columnsFor(app: App, isOfRange: boolean): Column<MemoryGroup>[] {
  const where: Column<MemoryGroup> = {
    ...textColumn('Where', (row) => row.name, 150, 3),
    show: (row) =>
      row.function === null ? (
        row.name
      ) : (
        <SourceLink app={app} code={{ ...row, function: row.function }}>
          {row.name}
        </SourceLink>
      ),
  };
  const always = [where, bytesColumn('Bytes', 'bytes'), numberColumn('Allocations', 'count')];
  if (!isOfRange) return always;
  const perFrame: Column<MemoryGroup> = {
    title: 'Per frame',
    key: 'per_frame',
    width: 76,
    value: (row) => row.per_frame ?? null,
    show: ({ per_frame }) => (typeof per_frame === 'number' ? formatValue(per_frame, '') : '-'),
  };
  return [...always, perFrame, bytesColumn('Added', 'added_bytes')];
}

function PoolChoice(props: {
  pools: readonly Track[];
  chosen: Track;
  onChoose: (id: number) => void;
}): JSX.Element {
  const hasProcesses = props.pools.some((pool) => !isOfOneProcess(pool, props.chosen));
  return (
    <select
      aria-label="Pool"
      value={props.chosen.id}
      onChange={(event) => {
        props.onChoose(Number(event.currentTarget.value));
      }}
    >
      {props.pools.map(({ id, name, process, pid }) => (
        <option value={id}>{hasProcesses ? `${name} of ${process} (${pid})` : name}</option>
      ))}
    </select>
  );
}

export function Memory({ scope }: PanelProps): JSX.Element {
  const { app, range } = scope;
  const pools = poolsOf(app);
  const [poolId, setPoolId] = useState<number>();
  const [measure, setMeasure] = useKept<Measure>('memory measure', 'bytes');
  const [by, setBy] = useKept<(typeof GROUPINGS)[number]>('memory grouping', 'line');
  const [isBottomUp, setBottomUp] = useKept('memory bottom-up', false);
  const pool = pools.find(({ id }) => id === poolId) ?? usualPool(app, pools);
  const answer = useAnswer(
    (signal) => loadMemory(scope, { pool, measure, by, isBottomUp }, signal),
    [app, range, pool.id, measure, by, isBottomUp],
  );
  const { reply } = answer;
  const look = useMemo(
    () => ({
      sizeOf: (node: Node) => node.weight,
      paintOf: (node: Node) => paintFor(node.name),
      noteOf: ({ weight }: Node) => (reply?.isOfCount ? formatCount(weight) : formatBytes(weight)),
    }),
    [reply],
  );
  const attention = useAttention(reply?.roots ?? []);
  const { focus } = attention;
  const describe = ({ weight }: Node) =>
    `${reply?.isOfCount ? formatCounted(weight, 'allocation') : formatBytes(weight)} ` +
    `(${((100 * weight) / (reply?.whole ?? 1)).toFixed(1)}%)`;

  return (
    <div class="split even">
      <div class="pane">
        <div class="tools">
          <PoolChoice pools={pools} chosen={pool} onChoose={setPoolId} />
          <Choice
            label="Measure"
            options={MEASURES}
            titles={MEASURE_TITLES}
            chosen={measure}
            onChoose={setMeasure}
          />
          <Choice label="Group by" options={GROUPINGS} chosen={by} onChoose={setBy} />
        </div>
        {reply?.growth && (
          <div class="tools" role="note">
            {reply.growth}
          </div>
        )}
        <Answered answer={answer}>
          {({ groups, isOfRange, isOfCount }) => (
            <Table
              key={isOfCount}
              label="Allocations"
              columns={columnsFor(app, isOfRange)}
              rows={groups}
              blank="The pool has no allocations here."
              order={{ key: isOfCount ? 'count' : 'bytes', isDescending: true }}
              idOf={(row) => `${row.name} ${row.file}`}
            />
          )}
        </Answered>
      </div>
      <div class="pane">
        <div class="tools">
          <BottomUpButton isOn={isBottomUp} onSwitch={setBottomUp} />
          <FlameTools attention={attention} describe={describe} />
          {focus?.file && (
            <SourceButton
              app={app}
              code={{ function: focus.name, file: focus.file, line: focus.line }}
            />
          )}
        </div>
        <Answered answer={answer}>
          {({ roots }) => (
            <FlameGraph
              label="Stacks of allocations"
              roots={roots}
              blank=""
              look={look}
              attention={attention}
              filter=""
            />
          )}
        </Answered>
      </div>
    </div>
  );
}
