import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { LEVELS, type Message } from '../data/api';
import { ask } from '../data/ask';
import { formatCounted, formatTime } from '../lib/format';
import { useAnswer } from '../views/answer';
import { Choice } from '../views/choice';
import { Answered, Filter } from './controls';
import { textColumn, type Column } from './rows';
import { trackName, zoneInputs, type PanelProps } from './scope';
import { Table } from './table';

/** In the order of LEVELS. Each includes those after it. */
const THRESHOLDS = ['All', 'Info', 'Warnings', 'Errors'] as const;

/** A message that its row may not show whole. */
const LONG = /\n.|.{100}/;

/** Messages can share a time, so `skip` counts those at `from` that are on earlier pages. */
interface PageStart {
  readonly from: number;
  readonly skip: number;
}

function startAfter(start: PageStart, messages: readonly Message[]): PageStart {
  const from = messages.at(-1)?.time_ns ?? start.from;
  const shown = messages.filter(({ time_ns }) => time_ns === from).length;
  return { from, skip: from === start.from ? start.skip + shown : shown };
}

export function Log({ scope }: PanelProps): JSX.Element {
  const { app, range, zoneTracks } = scope;
  const [text, setText] = useState('');
  const [selected, setSelected] = useState<Message>();
  const [threshold, setThreshold] = useState<(typeof THRESHOLDS)[number]>('All');
  const level = LEVELS[THRESHOLDS.indexOf(threshold)];

  // When each page after the first starts. Another search starts again from its first page.
  const search = useMemo(() => ({}), [...zoneInputs(scope), text, level]);
  const [paging, setPaging] = useState({ search, starts: [] as PageStart[] });
  const starts = paging.search === search ? paging.starts : [];
  const start = starts.at(-1) ?? { from: range?.from ?? 0, skip: 0 };
  const to = range?.to ?? app.trace.duration_ns + 1;
  const answer = useAnswer(
    (signal) => ask(app.api, 'log', { ...start, to, tracks: zoneTracks, level, text }, signal),
    [search, start.from, start.skip],
  );
  const { reply } = answer;
  const next = reply?.more && startAfter(start, reply.messages);

  const columns: Column<Message>[] = [
    {
      title: 'Time',
      key: 'time_ns',
      width: 124,
      value: (row) => row.time_ns,
      show: (row) => formatTime(row.time_ns, 1000),
    },
    {
      ...textColumn<Message>('Level', (row) => row.level, 76, 0.1),
      show: (row) => <span class={`level-${row.level}`}>{row.level}</span>,
    },
    textColumn('Thread', (row) => trackName(app, row.track_id), 110),
    textColumn('Message', (row) => row.text, 240, 8),
  ];
  const turn = (label: string, pages: PageStart[] | undefined) => (
    <button
      disabled={!pages || answer.isBusy}
      onClick={() => {
        if (pages) setPaging({ search, starts: pages });
      }}
    >
      {label}
    </button>
  );
  const isPaged = starts.length > 0 || reply?.more;

  return (
    <div class="pane">
      <div class="tools">
        <Filter label="Search the log" text={text} onChange={setText} />
        <Choice label="Level" options={THRESHOLDS} chosen={threshold} onChoose={setThreshold} />
        <small>
          {reply && formatCounted(reply.messages.length, 'message')}
          {isPaged && ` on page ${starts.length + 1}`}
        </small>
        {isPaged && turn('Earlier', starts.length ? starts.slice(0, -1) : undefined)}
        {isPaged && turn('Later', next ? [...starts, next] : undefined)}
      </div>
      <Answered answer={answer}>
        {({ messages }) => (
          <Table
            key={starts.length}
            label="Log"
            columns={columns}
            rows={messages}
            blank="The visible threads logged no such message here."
            order={{ key: 'time_ns', isDescending: false }}
            onSelect={(row) => {
              setSelected(row);
              app.selection.goToTime(row.time_ns, row.track_id);
            }}
          />
        )}
      </Answered>
      {selected && reply?.messages.includes(selected) && LONG.test(selected.text) && (
        <p class="status in-full">{selected.text}</p>
      )}
    </div>
  );
}
