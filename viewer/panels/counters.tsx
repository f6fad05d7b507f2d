import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { ask } from '../data/ask';
import { formatExact, type Exact } from '../data/exact';
import type { Counter } from '../data/replies';
import { formatValue } from '../lib/format';
import type { App } from '../state/app';
import { useAnswer } from '../views/answer';
import { Answered, Filter, Link, matches } from './controls';
import { numberColumn, textColumn, type Column } from './rows';
import { findTrack, trackName, type PanelProps } from './scope';
import { Table } from './table';

function nameOf({ name, label }: Counter): string {
  return label ? `${name} · ${label}` : name;
}

/** Of the value of a register. Other counters belong to no thread. */
function threadName(app: App, id: number): string {
  const track = findTrack(app, id);
  if (!track) return '';
  return track.kind === 'thread' ? trackName(app, id) : threadName(app, track.parent_id);
}

/** A whole number with no unit may be an id or a mask, so it keeps every digit. */
function format(value: Exact | null, unit: string): string {
  if (value === null) return 'not finite';
  const isWhole = typeof value === 'bigint' || Number.isSafeInteger(value);
  return isWhole && !unit ? formatExact(value) : formatValue(Number(value), unit);
}

function valueColumn(title: string, key: 'min' | 'max' | 'mean' | 'last'): Column<Counter> {
  const show = (row: Counter) => format(row[key], row.unit);
  return { title, key, width: 190, value: (row) => row[key], show };
}

function extremeColumn(app: App, title: string, key: 'min' | 'max'): Column<Counter> {
  const show = (row: Counter) => (
    <Link
      title={`Go to the ${title.toLowerCase()}`}
      onClick={() => {
        app.selection.goToTime(row[`${key}_time_ns`], row.track_id);
      }}
    >
      {format(row[key], row.unit)}
    </Link>
  );
  return { ...valueColumn(title, key), show };
}

export function Counters({ scope: { app, range, counterTracks } }: PanelProps): JSX.Element {
  const [filter, setFilter] = useState('');
  const answer = useAnswer(
    (signal) => ask(app.api, 'counters', { ...range, tracks: counterTracks }, signal),
    [range, counterTracks],
  );
  const rows = useMemo(
    () => answer.reply?.counters.filter((row) => matches(filter, nameOf(row), row.system)) ?? [],
    [answer.reply, filter],
  );
  const columns: Column<Counter>[] = [
    textColumn('Name', nameOf, 130, 2),
    textColumn('System', (row) => row.system, 64),
    textColumn('Thread', (row) => threadName(app, row.track_id), 80),
    extremeColumn(app, 'Minimum', 'min'),
    extremeColumn(app, 'Maximum', 'max'),
    valueColumn('Mean over time', 'mean'),
    valueColumn('Last', 'last'),
    numberColumn('Samples', 'samples'),
  ];
  return (
    <div class="pane">
      <div class="tools">
        <Filter label="Filter counters" text={filter} onChange={setFilter} />
      </div>
      <Answered answer={answer}>
        {() => (
          <Table
            label="Counters"
            columns={columns}
            rows={rows}
            blank={filter ? 'No counter matches.' : 'No visible counter has a value here.'}
            order={{ key: 'name', isDescending: false }}
            idOf={(row) => row.track_id}
          />
        )}
      </Answered>
    </div>
  );
}
