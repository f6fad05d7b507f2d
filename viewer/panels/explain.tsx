// Why a frame took so long, beside a list of the worst hitches. The server words every sentence.

import type { ComponentChildren, JSX } from 'preact';

import { ask } from '../data/ask';
import type {
  Cause,
  Evidence,
  ExplainedFrame,
  Explanations,
  FrameNote,
} from '../data/explanations';
import { formatDuration } from '../lib/format';
import type { App } from '../state/app';
import { useAnswer } from '../views/answer';
import { FrameImage } from '../views/frame-image';
import { placeOf } from '../views/waits';
import { Answered, Blank, Link } from './controls';
import type { PanelProps } from './scope';
import { SourceLink } from './stack';

export function hasFrames(app: App): boolean {
  return app.frameSet !== 0;
}

/** The longest call of a path, or the longest stretch in no zone. */
function reveal(app: App, { path, track_id: track, longest }: Cause): void {
  const { start_ns: start, dur_ns: duration } = longest;
  const system = longest.system ?? '';
  const name = path.at(-1);
  if (name === undefined || track === null) app.fit({ from: start, to: start + duration });
  else app.selection.revealZone({ track, start, duration, depth: path.length - 1, name, system });
}

function nameOf({ path, code }: Cause): string {
  return path.at(-1) ?? code?.function ?? 'time in no zone';
}

function Line(props: { label: string; tone?: string; children: ComponentChildren }): JSX.Element {
  return (
    <>
      <dt class={props.tone}>{props.label}</dt>
      <dd>{props.children}</dd>
    </>
  );
}

/** The server writes for terminals too, and keeps to ASCII. */
function worded(sentence: string): string {
  return sentence.replace(/(\d) us\b/g, '$1 µs');
}

function signed(ns: number): string {
  return `${ns < 0 ? '−' : '+'}${formatDuration(Math.abs(ns))}`;
}

function Clue({ app, clue, time }: { app: App; clue: Evidence; time: number }): JSX.Element {
  const { track_id: track, kind } = clue;
  const goTo = () => {
    app.selection.goToTime(time, track ?? undefined);
  };
  return (
    <p>
      {worded(clue.text)}{' '}
      {clue.code && (
        <SourceLink app={app} code={clue.code}>
          Source
        </SourceLink>
      )}{' '}
      {track !== null && kind !== 'awaited' && <Link onClick={goTo}>Go to {clue.track}</Link>}
    </p>
  );
}

function CauseLine({ app, cause }: { app: App; cause: Cause }): JSX.Element {
  const { start_ns, dur_ns, file, line } = cause.longest;
  const zone = cause.path.at(-1);
  const code =
    cause.code ?? (zone !== undefined && file !== null && { function: zone, file, line });
  const show = () => {
    reveal(app, cause);
  };
  return (
    <Line label={signed(cause.excess_ns)} tone={cause.minor ? undefined : 'excess'}>
      <p class={cause.minor ? 'minor' : 'finding'}>
        {worded(cause.text)} <Link onClick={show}>Show</Link>{' '}
        {code && (
          <small>
            {cause.code?.line && `${cause.code.function} `}
            <SourceLink app={app} code={code}>
              {placeOf(code) || code.function}
            </SourceLink>
          </small>
        )}
      </p>
      {!cause.minor &&
        cause.evidence
          .filter((clue) => clue.text !== cause.text)
          .map((clue) => <Clue app={app} clue={clue} time={start_ns + dur_ns / 2} />)}
    </Line>
  );
}

function NoteLine({ app, label, note }: { app: App; label: string; note: FrameNote }): JSX.Element {
  const goTo = () => {
    app.selection.goToTime(note.time_ns, note.track_id ?? undefined);
  };
  return (
    <Line label={label} tone={note.level}>
      <Link onClick={goTo}>
        {note.key === undefined ? note.text : `${note.zone ?? ''}: ${note.key} = ${note.text}`}
      </Link>
    </Line>
  );
}

function Explanation(props: {
  app: App;
  set: number;
  frame: ExplainedFrame;
  fellows: readonly ExplainedFrame[];
}): JSX.Element {
  const { app, set, frame, fellows } = props;
  const middle = frame.start_ns + frame.dur_ns / 2;
  return (
    <article aria-label="Explanation">
      <FrameImage app={app} set={set} number={frame.number} />
      <h2>{worded(frame.text)}</h2>
      <dl>
        {frame.causes.map((cause) => (
          <CauseLine app={app} cause={cause} />
        ))}
        {frame.evidence.map((clue) => (
          <Line
            label={
              ['saving', 'missed_refresh'].includes(clue.kind) ? signed(clue.excess_ns) : 'overall'
            }
          >
            <Clue app={app} clue={clue} time={middle} />
          </Line>
        ))}
        {frame.arguments.map((note, i) => (
          <NoteLine app={app} label={i ? '' : 'arguments'} note={note} />
        ))}
        {[...frame.bookmarks, ...frame.messages].map((note) => (
          <NoteLine app={app} label={note.level ?? 'bookmark'} note={note} />
        ))}
        {fellows.length > 0 && (
          <Line label="same cause">
            <p>
              {fellows.map(({ number }, i) => (
                <>
                  {i > 0 && ', '}
                  <Link onClick={() => void app.selection.goToFrame(number, set)}>
                    Frame {number}
                  </Link>
                </>
              ))}
            </p>
          </Line>
        )}
      </dl>
    </article>
  );
}

function Hitches(props: {
  app: App;
  set: number;
  worst: Explanations;
  shown?: number;
}): JSX.Element {
  const { app, set, worst, shown } = props;
  return (
    <nav aria-label="Hitches">
      <h3>
        {worst.text} {worst.tail && worded(worst.tail)}
      </h3>
      {worst.frames.map(({ number, dur_ns, causes }) => (
        <button
          aria-current={number === shown}
          onClick={() => void app.selection.goToFrame(number, set)}
        >
          <span>{number}</span>
          <span>{formatDuration(dur_ns)}</span>
          <span>{causes.length ? nameOf(causes[0]) : ''}</span>
        </button>
      ))}
    </nav>
  );
}

export function Explain({ scope: { app, frame, frameSet } }: PanelProps): JSX.Element {
  const track = frame?.set ?? frameSet;
  const worst = useAnswer(
    (signal) => ask(app.api, 'explain', { frame_track: track }, signal),
    [track],
  );
  const chosen = useAnswer(
    async (signal) =>
      frame ? ask(app.api, 'explain', { frame_track: track, frame: frame.number }, signal) : null,
    [frame],
  );
  const listed = worst.reply?.frames ?? [];
  const fellowsOf = ({ number }: ExplainedFrame) => {
    const group = listed.find((one) => one.number === number)?.group;
    return listed.filter((one) => one.group === group && one.number !== number);
  };
  const show = (reply: Explanations | null) => {
    const first = reply?.frames.at(0);
    if (first)
      return <Explanation app={app} set={track} frame={first} fellows={fellowsOf(first)} />;
    return reply && <Blank>There is no frame to explain.</Blank>;
  };
  return (
    <div class="pane explain">
      <Answered answer={worst}>
        {(reply) => (
          <Hitches app={app} set={track} worst={reply} shown={(frame ?? listed.at(0))?.number} />
        )}
      </Answered>
      <Answered answer={frame ? chosen : worst}>{show}</Answered>
    </div>
  );
}
