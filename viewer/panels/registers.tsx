// A graph of some registers over frames, above the table in which they are chosen.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { ask } from '../data/ask';
import type { FrameSpan, Register } from '../data/replies';
import { formatCount } from '../lib/format';
import { useAnswer } from '../views/answer';
import { Choice } from '../views/choice';
import { Answered, Blank, Filter, matches } from './controls';
import {
  idOfRegister,
  METRICS,
  nameOfRegister,
  threadOf,
  type Metric,
  type RegisterKind,
} from './metrics';
import { RegisterGraph, type Plotted } from './register-graph';
import { textColumn, type Column } from './rows';
import { findTrack, trackName, type PanelProps, type Scope } from './scope';
import { Table } from './table';

const KINDS = Object.keys(METRICS) as RegisterKind[];
const COLORS = [
  '#4f93e3',
  '#e08a3c',
  '#41b07f',
  '#b57be0',
  '#d9b23a',
  '#e06c9f',
  '#3fb8c9',
  '#8f98a6',
];
const PLOTTED_AT_FIRST = 4;

/** Those with the most time of their own. Values have none, and stay in their order. */
function firstChoice(registers: readonly Register[]): Plotted[] {
  return [...registers]
    .sort((a, b) => (b.self_ns ?? 0) - (a.self_ns ?? 0))
    .slice(0, PLOTTED_AT_FIRST)
    .map((register, index) => ({ register, color: COLORS[index] }));
}

/** Once the colours run out, the oldest line gives up its own. */
function toggled(plotted: readonly Plotted[], register: Register): Plotted[] {
  const others = plotted.filter((line) => idOfRegister(line.register) !== idOfRegister(register));
  if (others.length < plotted.length) return others;
  const free = COLORS.find((color) => !others.some((line) => line.color === color));
  return [...others.slice(free ? 0 : 1), { register, color: free ?? others[0].color }];
}

function columnsFor(scope: Scope, kind: RegisterKind, plotted: readonly Plotted[]) {
  const colors = new Map(plotted.map(({ register, color }) => [idOfRegister(register), color]));
  const showName = (row: Register) => {
    const color = colors.get(idOfRegister(row));
    return (
      <>
        <i class="swatch" role="checkbox" aria-checked={!!color} style={{ background: color }} />
        {nameOfRegister(row)}
      </>
    );
  };
  const metricColumn = ({ title, key, width, format }: Metric): Column<Register> => ({
    title,
    key,
    width,
    value: (row) => row[key] ?? null,
    show: (row) => format(row[key] ?? 0),
  });
  const source = ({ file, line }: Register) => file && `${file.replace(/.*\//, '')}:${line}`;
  return [
    { ...textColumn('Name', nameOfRegister, 150, 2), show: showName },
    textColumn<Register>('Thread', (row) => trackName(scope.app, threadOf(row))),
    textColumn<Register>('System', (row) => row.system, 64),
    textColumn('Source', source),
    ...METRICS[kind].map(metricColumn),
  ];
}

function describeFrames({ frame, frames }: FrameSpan): string {
  if (frames <= 1) return frames ? `Frame ${frame}` : '';
  return `${formatCount(frames)} frames, ${frame} to ${frame + frames - 1}`;
}

function ThreadFilter(props: {
  scope: Scope;
  threads: readonly number[];
  chosen: number;
  onChoose: (thread: number) => void;
}): JSX.Element {
  const { scope, threads } = props;
  const options = useMemo(
    () => threads.map((id) => <option value={id}>{trackName(scope.app, id)}</option>),
    [threads],
  );
  return (
    <select
      aria-label="Thread"
      value={props.chosen}
      onChange={(event) => {
        props.onChoose(Number(event.currentTarget.value));
      }}
    >
      <option value={0}>All visible threads</option>
      {options}
    </select>
  );
}

export function Registers({ scope }: PanelProps): JSX.Element {
  const { app, range, zoneTracks, frameSet } = scope;
  const [kind, setKind] = useState<RegisterKind>('Time');
  const [metricTitle, setMetricTitle] = useState('');
  const [filter, setFilter] = useState('');
  const [wantedThread, setThread] = useState(0);
  const threads = useMemo(
    () => zoneTracks.filter((id) => findTrack(app, id)?.kind === 'thread'),
    [zoneTracks],
  );
  const thread = threads.includes(wantedThread) ? wantedThread : 0;

  const answer = useAnswer(
    (signal) => {
      const tracks = thread ? [thread] : threads;
      const parameters = { ...range, tracks, frame_track: frameSet || undefined };
      return ask(app.api, 'registers', parameters, signal);
    },
    [range, threads, thread, frameSet],
  );
  const { reply } = answer;
  const registers = kind === 'Time' ? reply?.time_registers : reply?.value_registers;
  const rows = useMemo(
    () => registers?.filter((row) => matches(filter, nameOfRegister(row), row.system)) ?? [],
    [registers, filter],
  );

  // Each kind and thread has its own choice. The first is made once, so that the lines stay put as
  // the selection moves.
  const [choices, setChoices] = useState(new Map<string, readonly Plotted[]>());
  const choiceKey = `${kind} ${thread}`;
  if (!answer.isBusy && registers?.length && !choices.has(choiceKey))
    choices.set(choiceKey, firstChoice(registers));
  const choice = choices.get(choiceKey);
  const plotted = useMemo(
    () => choice?.filter(({ register }) => threads.includes(threadOf(register))) ?? [],
    [choice, threads],
  );

  if (!frameSet) return <Blank>Registers go by frames. Mark them with JUDDER_FRAME().</Blank>;
  const metrics: readonly Metric[] = METRICS[kind];
  const metric = metrics.find(({ title }) => title === metricTitle) ?? metrics[0];
  return (
    <div class="pane">
      <div class="tools">
        <Filter label="Filter registers" text={filter} onChange={setFilter} />
        <ThreadFilter scope={scope} threads={threads} chosen={thread} onChoose={setThread} />
        <Choice label="Kind" options={KINDS} chosen={kind} onChoose={setKind} />
        <Choice
          label="Metric"
          options={metrics.map(({ title }) => title)}
          chosen={metric.title}
          onChoose={setMetricTitle}
        />
        <small>
          {reply && describeFrames(reply)}
          {reply?.more && ' · not all registers; choose a thread'}
        </small>
      </div>
      <Answered answer={answer}>
        {(span) => (
          <>
            <RegisterGraph scope={scope} span={span} plotted={plotted} metric={metric} />
            <Table
              key={kind}
              label="Registers"
              columns={columnsFor(scope, kind, plotted)}
              rows={rows}
              blank={span.frames ? 'There are no such registers here.' : 'There is no frame here.'}
              order={{ key: 'self_ns', isDescending: true }}
              idOf={idOfRegister}
              onToggle={(row) => {
                setChoices(new Map(choices).set(choiceKey, toggled(choice ?? [], row)));
              }}
            />
          </>
        )}
      </Answered>
    </div>
  );
}
