// A function's source, with the work and the waiting of each line in the selected range.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import { ask } from '../data/ask';
import type { Code, SourceFunction, SourceLine, SourceReply } from '../data/stacks';
import { formatCount, formatDuration } from '../lib/format';
import type { App } from '../state/app';
import { useAnswer } from '../views/answer';
import { placeOf } from '../views/waits';
import { Answered, Blank } from './controls';
import type { Column } from './rows';
import { zoneInputs, zonesIn, type PanelProps } from './scope';
import { Table } from './table';

/** As the command line spells them out: they would hide text, or turn its direction round. */
const UNSEEN = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

function visible(text: string): string {
  return text.replace(UNSEEN, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function timeColumns(title: string, of: 'work' | 'wait'): Column<SourceLine>[] {
  const [total, percent, self] = [`${of}_ns`, `${of}_percent`, `self_${of}_ns`] as const;
  const duration = (title: string, key: typeof total | typeof self): Column<SourceLine> => ({
    title,
    key,
    width: 76,
    value: (row) => row[key],
    show: (row) => row[key] > 0 && formatDuration(row[key]),
  });
  const share: Column<SourceLine> = {
    title: `${title} %`,
    key: percent,
    width: 70,
    value: (row) => row[percent],
    show: (row) =>
      row[total] > 0 && (
        <span class={`share ${of}`} style={{ '--share': `${row[percent]}%` }}>
          {row[percent].toFixed(1)}%
        </span>
      ),
  };
  return [duration(title, total), share, duration(`Self ${of}`, self)];
}

function columnsFor({ work_ns, wait_ns, lines }: SourceFunction): Column<SourceLine>[] {
  const longest = lines.reduce((most, { text }) => Math.max(most, text?.length ?? 0), 0);
  return [
    ...(work_ns ? timeColumns('Work', 'work') : []),
    ...(wait_ns ? timeColumns('Wait', 'wait') : []),
    {
      title: 'Line',
      key: 'line',
      width: 60,
      value: (row) => row.line,
    },
    {
      title: 'Source',
      key: 'text',
      width: 100 + 8 * longest,
      grow: 1,
      value: (row) => row.text,
      show: (row) =>
        row.line === null ? 'At an unknown line' : <code>{visible(row.text ?? '')}</code>,
    },
  ];
}

/** The line that was asked for or, if that is only the function's first, its slowest. */
function lineToShow(code: Code, shown: SourceFunction): number | null | undefined {
  if (code.line && code.line !== shown.line) return code.line;
  const timeOf = (line: SourceLine) => line.work_ns + line.wait_ns;
  const slowest = shown.lines
    .filter(({ line }) => line)
    .sort((a, b) => timeOf(b) - timeOf(a))
    .at(0);
  return slowest && timeOf(slowest) ? slowest.line : shown.line;
}

function titleOf(shown: SourceFunction): string {
  const place = placeOf({ function: '', file: shown.file, line: shown.line });
  return [shown.signature ?? shown.function, place, shown.module].filter(Boolean).join(' · ');
}

function describeTimes(shown: SourceFunction): string {
  const share = (ns: number, percent: number, what: string) =>
    ns ? `${formatDuration(ns)} of ${what} (${percent.toFixed(1)}% of all)` : `no ${what}`;
  const work = share(shown.work_ns, shown.work_percent, 'work');
  return `${work}, ${share(shown.wait_ns, shown.wait_percent, 'waiting')}`;
}

function Namesakes(props: {
  reply: SourceReply;
  shown: SourceFunction;
  onChoose: (title: string) => void;
}): JSX.Element {
  const { functions, function_count: count } = props.reply;
  return (
    <select
      class="namesakes"
      aria-label="Functions of that name"
      value={titleOf(props.shown)}
      onChange={(event) => {
        props.onChoose(event.currentTarget.value);
      }}
    >
      {functions.map((one) => (
        <option>{titleOf(one)}</option>
      ))}
      {count > functions.length && (
        <option disabled>and {formatCount(count - functions.length)} more</option>
      )}
    </select>
  );
}

function NameField({ app, name }: { app: App; name: string }): JSX.Element {
  return (
    <input
      key={name}
      type="search"
      placeholder="Function or zone"
      aria-label="Function or zone"
      spellcheck={false}
      defaultValue={name}
      onKeyDown={({ key, currentTarget: { value } }) => {
        if (key === 'Enter' && value.trim()) app.showSource({ function: value.trim() });
      }}
    />
  );
}

function Listing(props: { code: Code; shown: SourceFunction; isSampled: boolean }): JSX.Element {
  const { code, shown } = props;
  return (
    <>
      {shown.remark && (
        <p class="remark" role="note">
          {shown.remark}
        </p>
      )}
      <Table
        key={JSON.stringify([code, titleOf(shown)])}
        label="Source"
        columns={columnsFor(shown)}
        rows={shown.lines}
        blank="There are no lines to show."
        idOf={(row) => row.line}
        selected={lineToShow(code, shown)}
        startsCentred
      />
      {!props.isSampled && (
        <p class="status">
          The trace has no times of lines. “judder record --sample 1000” records them.
        </p>
      )}
    </>
  );
}

export function Source({ scope }: PanelProps): JSX.Element {
  const { app, code } = scope;
  const [chosen, setChosen] = useState('');
  const answer = useAnswer(
    async (signal) => {
      if (!code) return null;
      // A zone or a frame with no place has "" and 0, which would match no function.
      const place = code.file && code.line ? { file: code.file, line: code.line } : {};
      const parameters = { ...zonesIn(scope), function: code.function, ...place };
      return { code, ...(await ask(app.api, 'source', parameters, signal)) };
    },
    [...zoneInputs(scope), code],
  );
  const { reply } = answer;
  const shown = reply?.functions.find((one) => titleOf(one) === chosen) ?? reply?.functions.at(0);
  return (
    <div class="pane source">
      <div class="tools">
        <NameField app={app} name={code?.function ?? ''} />
        {reply && shown && reply.function_count > 1 && (
          <Namesakes reply={reply} shown={shown} onChoose={setChosen} />
        )}
        <h2 title={shown?.path ?? shown?.file ?? undefined}>
          {shown && reply?.function_count === 1 && titleOf(shown)}{' '}
          <small>{shown && reply?.sampled && describeTimes(shown)}</small>
        </h2>
      </div>
      <Answered answer={answer}>
        {(found) =>
          found && shown ? (
            <Listing code={found.code} shown={shown} isSampled={found.sampled} />
          ) : (
            <Blank>Type a name, or follow a link from a zone, a stack or a cause.</Blank>
          )
        }
      </Answered>
    </div>
  );
}
