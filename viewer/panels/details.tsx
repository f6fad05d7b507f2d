// All that is known about the selected zone, thread or stop. What no route gives comes by SQL.

import type { JSX } from 'preact';

import type { Api, Zone } from '../data/api';
import { ask } from '../data/ask';
import type { Value } from '../data/exact';
import { formatCount, formatDuration, formatTime, formatValue } from '../lib/format';
import type { App } from '../state/app';
import { rangeOfZone, type SelectedZone } from '../state/selection';
import { useAnswer } from '../views/answer';
import { Answered, Blank, Link } from './controls';
import { Facts, type Fact } from './facts';
import { loadLockWaits, type LockWait } from './lock-waits';
import { findTrack, trackName, type PanelProps } from './scope';
import { SourceButton, SourceLink, StackFacts } from './stack';
import { CrashDetails, WaitDetails } from './stop-details';
import { TagDetails } from './tags';
import { TimerActions } from './timer-inspector';
import { loadZoneMemory, ZoneMemory } from './zone-memory';

// ---- A zone

/** Innermost first. Zones are numbered as they end, so at each depth the parent is the next. */
async function loadParents(api: Api, zone: SelectedZone, number: number, signal: AbortSignal) {
  const { track, start, duration, depth } = zone;
  const query = `
    SELECT name, system, start_ns, dur_ns, depth, min(number) FROM zone
    WHERE track_id = ${track} AND start_ns <= ${start} AND end_ns >= ${start + duration}
      AND depth < ${depth} AND number > ${number}
    GROUP BY depth ORDER BY depth DESC`;
  const { rows } = await ask(api, 'sql', { query }, signal);
  return rows.map(([name, system, start, duration, depth]): SelectedZone => ({
    track,
    name: String(name ?? ''),
    system: String(system ?? ''),
    start: Number(start),
    duration: Number(duration),
    depth: Number(depth),
  }));
}

function loadStack(app: App, zone: SelectedZone, signal: AbortSignal) {
  const { track, depth, name } = zone;
  if (!app.trace.has_samples || findTrack(app, track)?.kind !== 'native' || !zone.duration)
    return undefined;
  return ask(app.api, 'zone_stack', { ...rangeOfZone(zone), track, depth, name }, signal);
}

async function loadAttachedStacks(app: App, zone: Zone, signal: AbortSignal) {
  if (!app.trace.has_zone_stacks) return [];
  const { track_id: track, start_ns: from, dur_ns: dur, depth, number } = zone;
  const owner = { of: 'zone', track, from, dur, depth, number };
  return (await ask(app.api, 'attached_stacks', owner, signal)).stacks;
}

async function loadZone(app: App, zone: SelectedZone, signal: AbortSignal) {
  const { api } = app;
  const { track, start, duration: longest, depth } = zone;
  const found = await api.zone(track, { start, end: start + longest, longest, depth }, signal);
  const parents = found && depth ? await loadParents(api, zone, found.number, signal) : [];
  if (!found) return null;
  const waits = await loadLockWaits(app, zone, signal);
  const stack = await loadStack(app, zone, signal);
  const attached = await loadAttachedStacks(app, found, signal);
  const memory = await loadZoneMemory(app, zone, signal);
  const code = stack?.stack.at(0) ?? { function: found.name, file: found.file, line: found.line };
  return { ...found, depth, parents, waits, stack, attached, memory, code };
}

function stateFacts({ dur_ns, running_ns, sleeping_ns, preempted_ns }: Zone): Fact[] {
  const share = (ns: number | null) =>
    ns !== null && (
      <>
        {formatDuration(ns)} <small>{Math.round((100 * ns) / dur_ns)}%</small>
      </>
    );
  return [
    ['Running', share(running_ns)],
    ['Sleeping', share(sleeping_ns)],
    ['Preempted', share(preempted_ns)],
  ];
}

function ZoneDetails({ scope, zone }: PanelProps & { zone: SelectedZone }): JSX.Element {
  const { app } = scope;
  const answer = useAnswer((signal) => loadZone(app, zone, signal), [zone]);
  const exactly = (ns: number) => (
    <>
      {formatDuration(ns)} {ns >= 1000 && <small>{formatCount(ns)} ns</small>}
    </>
  );
  const link = (text: string, onClick: () => void) => <Link onClick={onClick}>{text}</Link>;
  const isEstimated = findTrack(app, zone.track)?.estimated ?? false;
  const linkToTrack = (id: number) =>
    link(trackName(app, id), () => {
      app.selection.selectThread(id);
    });
  const waitFact = ({ relation, thread, duration, outcome }: LockWait): Fact => [
    relation,
    <>
      {thread === undefined ? 'No recorded thread' : linkToTrack(thread)}{' '}
      <small>
        a wait of {formatDuration(duration)}, {outcome}
      </small>
    </>,
  ];
  const parentFact = (parent: SelectedZone): Fact => [
    link(parent.name, () => {
      app.selection.revealZone(parent);
    }),
    formatDuration(parent.duration),
  ];

  return (
    <div class="pane">
      <div class="tools">
        <h2>{zone.name}</h2>
        {link('Zoom to it', () => {
          app.selection.revealZone(zone);
        })}
        <TimerActions scope={scope} timer={zone} />
        {answer.reply && <SourceButton app={app} code={answer.reply.code} />}
      </div>
      <Answered answer={answer}>
        {(found) =>
          found ? (
            <div class="facts">
              <Facts
                title="Zone"
                facts={[
                  ['Duration', exactly(found.dur_ns)],
                  ['Self', exactly(found.self_ns)],
                  ['Start', formatTime(found.start_ns)],
                  ['End', formatTime(found.start_ns + found.dur_ns)],
                  ['Unfinished', found.unfinished && 'Its real end is not known'],
                  [
                    'Estimated',
                    isEstimated && 'From samples: it may be several calls, or part of one',
                  ],
                  ['Track', linkToTrack(zone.track)],
                  ['Depth', found.depth],
                ]}
              />
              <Facts title="Lock" facts={found.waits.map(waitFact)} />
              <Facts title="Scheduler" facts={stateFacts(found)} />
              <Facts
                title="Source"
                facts={[
                  ['System', found.system || null],
                  ['Function', found.function || null],
                  [
                    'File',
                    found.file !== '' && (
                      <SourceLink app={app} code={found.code}>
                        {found.line ? `${found.file}:${found.line}` : found.file}
                      </SourceLink>
                    ),
                  ],
                ]}
              />
              {found.stack && <StackFacts app={app} of={found.stack} />}
              {found.attached.map((stack) => (
                <StackFacts app={app} of={stack} />
              ))}
              {found.memory && <ZoneMemory app={app} of={found.memory} />}
              <Facts title="Arguments" facts={found.arguments.map((one) => [one.key, one.text])} />
              <Facts title="Parents" facts={found.parents.map(parentFact)} />
            </div>
          ) : (
            <Blank>The trace has no such zone.</Blank>
          )
        }
      </Answered>
    </div>
  );
}

// ---- A thread

type TrackRow = Partial<Record<string, Value>>;
type Field = readonly [name: string, column: string, format?: (value: number) => string];

const THREAD_FIELDS: Record<string, readonly Field[]> = {
  Identity: [
    ['Group', 'group_name'],
    ['Thread id', 'tid'],
    ['Process', 'process'],
    ['Process id', 'pid'],
  ],
  Lifetime: [
    ['Started', 'started_ns', formatTime],
    ['Exited', 'exited_ns', formatTime],
    ['Zones', 'zones', formatCount],
  ],
  'At its start': [
    ['CPU', 'cpu'],
    ['Nice', 'priority'],
    ['Real-time priority', 'realtime_priority'],
    ['Stack', 'stack_bytes', (bytes) => formatValue(bytes, 'bytes')],
  ],
};

async function loadTrack(api: Api, id: number, signal: AbortSignal): Promise<TrackRow> {
  const query = `SELECT * FROM track WHERE id = ${id}`;
  const { columns, rows } = await ask(api, 'sql', { query }, signal);
  return Object.fromEntries(columns.map((column, index) => [column, rows.at(0)?.[index]]));
}

function factOf(track: TrackRow, [name, column, format]: Field): Fact {
  const value = track[column] ?? null;
  return [name, format && value !== null ? format(Number(value)) : value];
}

function ThreadDetails({ scope: { app }, id }: PanelProps & { id: number }): JSX.Element {
  const answer = useAnswer((signal) => loadTrack(app.api, id, signal), [id]);
  return (
    <div class="pane">
      <div class="tools">
        <h2>{trackName(app, id)}</h2>
      </div>
      <Answered answer={answer}>
        {(track) => (
          <div class="facts">
            {Object.entries(THREAD_FIELDS).map(([title, fields]) => (
              <Facts title={title} facts={fields.map((field) => factOf(track, field))} />
            ))}
          </div>
        )}
      </Answered>
    </div>
  );
}

export function Details({ scope }: PanelProps): JSX.Element {
  if (scope.zone) return <ZoneDetails scope={scope} zone={scope.zone} />;
  if (scope.stop === 'crashes') return <CrashDetails app={scope.app} />;
  if (scope.stop) return <WaitDetails app={scope.app} wait={scope.stop} />;
  if (scope.thread) return <ThreadDetails scope={scope} id={scope.thread} />;
  if (scope.app.trace.tags.length) return <TagDetails tags={scope.app.trace.tags} />;
  return <Blank>Click a zone, or the name of a thread.</Blank>;
}
