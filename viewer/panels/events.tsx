// Any kind of event as a plain table. The trace says what its columns are.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import { ask } from '../data/ask';
import { formatExact, type Value } from '../data/exact';
import type { EventColumn, EventKinds, EventRow } from '../data/replies';
import { formatCount, formatDuration, formatTime } from '../lib/format';
import type { App } from '../state/app';
import { useAnswer } from '../views/answer';
import { Answered, Blank, Filter } from './controls';
import { useKept } from './hooks';
import { Pager, usePages } from './pages';
import type { Column } from './rows';
import { trackName, type PanelProps } from './scope';
import { Table } from './table';

const CHARACTER_WIDTH = 7.5;
const ROWS_MEASURED = 200;

const titleOf = (name: string) => name.replace(/(.)_ns$|(track)_id$/, '$1$2').replaceAll('_', ' ');

function columnOf(app: App, { name, form }: EventColumn, rows: EventRow[]): Column<EventRow> {
  const isTrack = form === 'track' || form === 'actor';
  const value = (row: EventRow): Value => {
    const cell = row[name];
    if (isTrack && cell !== null) return trackName(app, Number(cell));
    return typeof cell === 'boolean' ? String(cell) : cell;
  };
  const show = (row: EventRow) => {
    const cell = value(row);
    if (cell === null || typeof cell === 'string') return cell ?? '-';
    if (form === 'start' || form === 'time') return formatTime(Number(cell), 1000);
    if (form === 'duration') return formatDuration(Number(cell));
    return form === 'count' ? formatExact(cell) : cell.toString();
  };
  const title = titleOf(name);
  const lengths = rows.slice(0, ROWS_MEASURED).map((row) => show(row).length);
  const width =
    Math.ceil(Math.min(Math.max(title.length + 2, ...lengths), 40) * CHARACTER_WIDTH) + 16;
  const grow = form === 'text' ? 4 : isTrack ? 1 : undefined;
  return { title, key: name, width, grow, value, show };
}

function describeSums({ sums }: EventKinds, kind: string): string[] {
  const own = sums.filter((one) => one.kind === kind);
  return own.map(({ column, sum }) => {
    const total = column.endsWith('_ns') ? formatDuration(Number(sum)) : formatExact(sum ?? 0);
    return `${titleOf(column)}: ${total} in all`;
  });
}

function Kinds({ scope, found }: PanelProps & { found: EventKinds }): JSX.Element {
  const { app, range } = scope;
  const [text, setText] = useState('');
  const [chosen, choose] = useKept('events', '');
  const { kind, purpose } = found.kinds.find((one) => one.kind === chosen) ?? found.kinds[0];
  const pages = usePages([app, range, kind, text], range?.from ?? 0);
  const { start } = pages;
  const to = range?.to ?? app.trace.duration_ns + 1;
  const answer = useAnswer(
    (signal) => ask(app.api, 'events', { ...start, to, kind, text }, signal),
    [pages.search, start.from, start.skip],
  );
  const { reply } = answer;
  const nameOf = (form: EventColumn['form']) =>
    reply?.columns.find((one) => one.form === form)?.name ?? '';
  const timeOf = (row: EventRow) => Number(row[nameOf('start')]);

  return (
    <div class="pane">
      <div class="tools">
        <select
          aria-label="Kind of event"
          value={kind}
          onChange={(event) => {
            choose(event.currentTarget.value);
          }}
        >
          {found.kinds.map((one) => (
            <option value={one.kind}>{`${one.kind} (${formatCount(one.count)})`}</option>
          ))}
        </select>
        <Filter label="Search the events" text={text} onChange={setText} />
        <Pager
          pages={pages}
          noun="event"
          times={reply?.events.map(timeOf)}
          hasMore={reply?.more}
          isBusy={answer.isBusy}
        />
      </div>
      <Answered answer={answer}>
        {({ columns, events }) => (
          <Table
            key={[pages.starts.length, ...columns.map((one) => one.name)].join()}
            label="Events"
            columns={columns.map((one) => columnOf(app, one, events))}
            rows={events}
            blank="No such event starts here."
            order={{ key: nameOf('start'), isDescending: false }}
            onSelect={(row) => {
              app.selection.goToTime(timeOf(row), Number(row[nameOf('actor')] ?? 0));
            }}
          />
        )}
      </Answered>
      <p class="status">{[purpose, ...describeSums(found, kind)].join(' · ')}</p>
    </div>
  );
}

export function Events({ scope }: PanelProps): JSX.Element {
  const { app, range } = scope;
  const answer = useAnswer(
    (signal) => ask(app.api, 'event_kinds', { ...range }, signal),
    [app, range],
  );
  if (answer.reply?.kinds.length) return <Kinds scope={scope} found={answer.reply} />;
  return (
    <Answered answer={answer}>
      {() => <Blank>The trace has no events, such as messages, bookmarks or flows.</Blank>}
    </Answered>
  );
}
