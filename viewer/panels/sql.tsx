import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { ask } from '../data/ask';
import type { Value } from '../data/exact';
import type { Replies } from '../data/replies';
import { formatCounted, formatDuration, formatTime } from '../lib/format';
import { useAnswer } from '../views/answer';
import { Answered, Blank } from './controls';
import { useKept } from './hooks';
import type { Column } from './rows';
import type { PanelProps, Scope } from './scope';
import { EXAMPLES } from './sql-examples';
import { linkOf } from './sql-links';
import { Table } from './table';

type Result = Replies['sql'];

const ROWS_MEASURED = 200;
const CHARACTER_WIDTH = 7.5;
const MOMENT = /^(time|start|end|from|to|started|exited|wait|signal|released)_ns$/;
/** Quotes and comments match too, so that what they hold is passed over. */
const VARIABLE = /'[^']*'|"[^"]*"|--.*|\/\*[^]*?\*\/|\$(from|to|tracks)\b/g;

function fillIn(query: string, { app, range, zoneTracks }: Scope): string {
  const values = { from: 0, to: app.trace.duration_ns + 1, ...range, tracks: zoneTracks };
  return query.replace(VARIABLE, (text, name?: keyof typeof values) =>
    name ? values[name].toString() : text,
  );
}

function show(title: string, value: Value): string {
  if (typeof value !== 'number' || !title.endsWith('_ns')) return value?.toString() ?? '';
  if (value < 0 || value === Infinity) return value.toString();
  return MOMENT.test(title) ? formatTime(value) : formatDuration(value);
}

function columnsOf({ columns, rows }: Result): Column<Value[]>[] {
  const some = rows.slice(0, ROWS_MEASURED);
  return columns.map((title, index) => {
    const length = Math.max(title.length + 2, ...some.map((row) => show(title, row[index]).length));
    return {
      title,
      key: title,
      width: Math.ceil(Math.min(length, 40) * CHARACTER_WIDTH) + 16,
      grow: some.some((row) => typeof row[index] === 'string') ? 1 : undefined,
      value: (row) => row[index],
      show: (row) => (row[index] === null ? <small>null</small> : show(title, row[index])),
    };
  });
}

function Rows({ scope: { app }, result }: PanelProps & { result: Result }): JSX.Element {
  const columns = useMemo(() => columnsOf(result), [result]);
  const { rows, more } = result;
  const isLinked = rows.length > 0 && linkOf(app, result.columns, rows[0]);
  return (
    <>
      <Table
        key={result.columns.join()}
        label="Result"
        columns={columns}
        rows={rows}
        blank="No rows."
        onSelect={(row) => linkOf(app, result.columns, row)?.()}
      />
      <p class="status">
        {more && 'Only the first '}
        {formatCounted(rows.length, 'row')}
        {isLinked && ' · click one to see it on the timeline'}
      </p>
    </>
  );
}

export function Sql({ scope }: PanelProps): JSX.Element {
  const [text, setText] = useKept('query', Object.values(EXAMPLES)[0]);
  // An object, so that running the same query again is a change.
  const [asked, setAsked] = useState<{ query: string }>();
  const answer = useAnswer(
    async (signal) => (asked ? ask(scope.app.api, 'sql', asked, signal) : null),
    [asked],
    { isFixed: true },
  );
  const run = (query: string) => {
    setAsked({ query: fillIn(query, scope) });
  };
  const isRunning = asked && answer.isBusy;

  return (
    <div class="split editor-first">
      <div class="pane">
        <div class="tools">
          <button
            class="primary"
            onClick={() => {
              if (isRunning) setAsked(undefined);
              else run(text);
            }}
          >
            {isRunning ? 'Stop' : 'Run'}
          </button>
          <select
            aria-label="Examples"
            value=""
            onChange={({ currentTarget }) => {
              const query = EXAMPLES[currentTarget.value];
              setText(query);
              run(query);
            }}
          >
            <option value="" hidden>
              Examples
            </option>
            {Object.keys(EXAMPLES).map((title) => (
              <option>{title}</option>
            ))}
          </select>
          <small>Ctrl+Enter runs</small>
        </div>
        <textarea
          aria-label="Query"
          spellcheck={false}
          value={text}
          onInput={(event) => {
            setText(event.currentTarget.value);
          }}
          onKeyDown={(event) => {
            if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) run(text);
          }}
        />
      </div>
      <div class="pane">
        <Answered answer={answer}>
          {(result) =>
            result ? (
              <Rows scope={scope} result={result} />
            ) : (
              <Blank>
                {isRunning
                  ? 'Working…'
                  : '$from and $to stand for the selection, and $tracks for the visible tracks.'}
              </Blank>
            )
          }
        </Answered>
      </div>
    </div>
  );
}
