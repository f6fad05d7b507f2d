import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import { LEVELS, type Message } from '../data/api';
import { ask } from '../data/ask';
import { formatTime } from '../lib/format';
import type { App } from '../state/app';
import { useAnswer } from '../views/answer';
import { Choice } from '../views/choice';
import { Answered, Filter } from './controls';
import { Pager, usePages } from './pages';
import { textColumn, type Column } from './rows';
import { trackName, zoneInputs, type PanelProps } from './scope';
import { StackFacts } from './stack';
import { Table } from './table';

/** In the order of LEVELS. Each includes those after it. */
const THRESHOLDS = ['All', 'Info', 'Warnings', 'Errors'] as const;

/** A message that its row may not show whole. */
const LONG = /\n.|.{100}/;

function MessageStack({ app, message }: { app: App; message: Message }): JSX.Element {
  const owner = { of: 'message', track: message.track_id, from: message.time_ns };
  const { reply, error, isBusy } = useAnswer(
    (signal) => ask(app.api, 'attached_stacks', owner, signal),
    [app, message],
  );
  const stack = reply?.stacks.at(0);
  return (
    <div class="facts" aria-busy={isBusy}>
      {!isBusy &&
        (stack ? (
          <StackFacts app={app} of={stack} />
        ) : (
          <small>{error ?? 'This message has no stack.'}</small>
        ))}
    </div>
  );
}

export function Log({ scope }: PanelProps): JSX.Element {
  const { app, range, zoneTracks } = scope;
  const [text, setText] = useState('');
  const [selected, setSelected] = useState<Message>();
  const [threshold, setThreshold] = useState<(typeof THRESHOLDS)[number]>('All');
  const level = LEVELS[THRESHOLDS.indexOf(threshold)];

  const pages = usePages([...zoneInputs(scope), text, level], range?.from ?? 0);
  const { start } = pages;
  const to = range?.to ?? app.trace.duration_ns + 1;
  const answer = useAnswer(
    (signal) => ask(app.api, 'log', { ...start, to, tracks: zoneTracks, level, text }, signal),
    [pages.search, start.from, start.skip],
  );
  const { reply } = answer;
  const shown = selected && reply?.messages.includes(selected) ? selected : undefined;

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

  return (
    <div class="pane">
      <div class="tools">
        <Filter label="Search the log" text={text} onChange={setText} />
        <Choice label="Level" options={THRESHOLDS} chosen={threshold} onChoose={setThreshold} />
        <Pager
          pages={pages}
          noun="message"
          times={reply?.messages.map((one) => one.time_ns)}
          hasMore={reply?.more}
          isBusy={answer.isBusy}
        />
      </div>
      <div class="log">
        <div class="pane">
          <Answered answer={answer}>
            {({ messages }) => (
              <Table
                key={pages.starts.length}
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
        </div>
        {shown && app.trace.has_message_stacks && <MessageStack app={app} message={shown} />}
      </div>
      {shown && LONG.test(shown.text) && <p class="status in-full">{shown.text}</p>}
    </div>
  );
}
