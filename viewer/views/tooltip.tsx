// What a tile knows is shown at once. The rest follows from the server.

import { Fragment, type JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

import {
  LEVELS,
  longestOf,
  type Api,
  type Message,
  type Parameters,
  type Track,
  type Zone,
} from '../data/api';
import type { Wait } from '../data/stacks';
import { paintOfRun, type SampleRun, type ZoneRun } from '../data/tile';
import { formatCounted, formatDuration, formatTime, formatValue } from '../lib/format';
import { clamp } from '../lib/math';
import type { Point } from '../lib/spaces';
import type { App } from '../state/app';
import { waitUnder, type Hover } from '../state/hover';
import { holdsProgramZones, nameOf } from '../state/tracks';
import { describeFence } from './fences';
import { FrameImage } from './frame-image';
import { describeBar } from './levels';
import { fieldsOfWait, placeOf, roleInWait, titleOfWait } from './waits';

/** A pointer that only passes over a zone asks the server nothing. */
const REST_MS = 40;
const POINTER_GAP = 14;
const FRAMES_SHOWN = 8;

type Details = Zone | Message | Wait;

type Field = readonly [name: string, value: string];

export interface Content {
  readonly title: string;
  readonly fields: readonly (Field | false)[];
  readonly args?: readonly Field[];
  readonly stack?: readonly Field[];
  readonly source?: string;
  /** The number of a frame whose picture goes with it. */
  readonly frame?: number;
}

function describeSamples({ name, label, unit }: Track, run: SampleRun): Content {
  const isMerged = run.count > 1;
  return {
    title: label ? `${name}: ${label}` : name,
    fields: [
      isMerged && ['Merged', formatCounted(run.count, 'sample')],
      isMerged && ['Maximum', formatValue(run.max, unit)],
      isMerged && ['Minimum', formatValue(run.min, unit)],
      [isMerged ? 'Last' : 'Value', formatValue(run.last, unit)],
      ['Time', formatTime(run.start)],
    ],
  };
}

/** `message` is the gravest of the run. */
function describeMessages(app: App, run: SampleRun, message: Message | undefined): Content {
  const thread = message && app.tree.familyOf(message.track_id)?.track;
  return {
    title: message?.text ?? 'Log',
    fields: [
      message !== undefined && ['Level', message.level],
      thread !== undefined && ['Thread', nameOf(thread)],
      ['Time', formatTime(message?.time_ns ?? run.start)],
      run.count > 1 && ['Beside it', formatCounted(run.count - 1, 'message')],
    ],
  };
}

function describeBookmarks(run: ZoneRun): Content {
  return {
    title: run.label.name,
    fields: [
      ['Time', formatTime(run.start)],
      run.count > 1 && ['Beside it', formatCounted(run.count - 1, 'bookmark')],
    ],
  };
}

/** `zone` is the longest of the run. */
function describeFrames(run: ZoneRun, zone: Zone | undefined): Content {
  const frame = run.count === 1 ? { number: run.number, start_ns: run.start } : zone;
  return {
    title: frame ? `Frame ${frame.number}` : 'Frame',
    fields: [
      ['Duration', formatDuration(run.longest)],
      frame !== undefined && ['Start', formatTime(frame.start_ns)],
      run.count > 1 && ['Longest of', formatCounted(run.count, 'frame')],
    ],
    frame: frame?.number,
  };
}

function describeStates(run: ZoneRun): Content {
  const meanings: Partial<Record<string, string>> = {
    running: 'Running',
    sleeping: 'Sleeping',
    preempted: 'Preempted: ready, but without a processor',
  };
  return {
    title: meanings[run.label.name] ?? run.label.name,
    fields: [
      ['Duration', formatDuration(run.longest)],
      run.count > 1
        ? ['Longest of', formatCounted(run.count, 'state')]
        : ['Start', formatTime(run.start)],
    ],
  };
}

/** The frames start at most two inside the program's own code. */
function describeWait(app: App, run: ZoneRun, wait: Wait): Content {
  const other = app.tree.familyOf(wait.by_track_id ?? 0)?.track;
  const first = Math.max((wait.own_level ?? 0) - 2, 0);
  const frames = wait.stack.slice(first, first + FRAMES_SHOWN);
  return {
    title: titleOfWait(wait),
    fields: [
      ...fieldsOfWait(wait),
      other !== undefined && [roleInWait(wait), nameOf(other)],
      run.count > 1 && ['Longest of', formatCounted(run.count, 'state')],
    ],
    stack: frames.map((frame) => [frame.function, placeOf(frame)]),
    source: frames.length < wait.stack.length ? 'Click for the whole stack' : undefined,
  };
}

function describeMerged(run: ZoneRun): Content {
  return {
    title: formatCounted(run.count, 'zone'),
    fields: [
      ['Longest', `${run.label.name}, ${formatDuration(run.longest)}`],
      ['Busy', `${formatDuration(run.busy)} of ${formatDuration(run.end - run.start)}`],
      ['Start', formatTime(run.start)],
    ],
  };
}

function describeZone(track: Track, run: ZoneRun, zone: Zone | undefined): Content {
  const measured = formatDuration(run.longest);
  const duration = track.estimated ? `about ${measured}, estimated from samples` : measured;
  const place = zone?.line ? `${zone.file}:${zone.line}` : zone?.file;
  return {
    title: run.label.name,
    fields: [
      ['Duration', run.unfinished ? `at least ${duration}, unfinished` : duration],
      zone !== undefined && track.kind === 'thread' && ['Self', formatDuration(zone.self_ns)],
      !!zone?.sleeping_ns && ['Sleeping', formatDuration(zone.sleeping_ns)],
      !!zone?.preempted_ns && ['Preempted', formatDuration(zone.preempted_ns)],
      ['Start', formatTime(run.start)],
      zone !== undefined && zone.system !== '' && ['System', zone.system],
    ],
    args: zone?.arguments.map(({ key, text }) =>
      track.kind === 'gpu_work' && key === 'queued_ns'
        ? ['Submitted', `${formatDuration(Number(text))} before`]
        : [key, text],
    ),
    source: [zone?.function, place].filter(Boolean).join(' · '),
  };
}

function describe(app: App, hover: Hover, details: Details | undefined): Content {
  if (details && 'stack' in details)
    return hover.form === 'zones'
      ? describeWait(app, hover.run, details)
      : describe(app, hover, undefined);
  const [zone, message] = details && 'level' in details ? [undefined, details] : [details];
  if (hover.form === 'fences') return describeFence(app, hover.run);
  if (hover.form === 'bars') return describeBar(app, hover.track, hover.run);
  if (hover.form === 'samples' && hover.track.kind === 'log')
    return describeMessages(app, hover.run, message);
  if (hover.form === 'samples') return describeSamples(hover.track, hover.run);
  if (hover.track.kind === 'bookmarks') return describeBookmarks(hover.run);
  if (hover.track.kind === 'states') return describeStates(hover.run);
  if (hover.track.kind === 'frames') return describeFrames(hover.run, zone);
  return hover.run.count > 1
    ? describeMerged(hover.run)
    : describeZone(hover.track, hover.run, zone);
}

function colorOf({ desk }: App, hover: Hover): string | undefined {
  if (hover.form !== 'zones' || !holdsProgramZones(hover.track) || hover.track.kind === 'gpu_work')
    return undefined;
  return paintOfRun(hover.run, desk.settings.current.coloring).fill;
}

/** The request for what the tooltip has to say and the tile does not. */
function lookUp(hover: Hover): [route: string, Parameters] | undefined {
  const { form, track, run } = hover;
  const wait = waitUnder(hover);
  if (track.kind === 'states') return wait && ['wait', { ...wait }];
  if (form === 'bars' || form === 'fences') return undefined;
  if (form === 'samples') {
    const gravest = {
      from: run.start,
      to: run.end + 1,
      level: LEVELS.at(Number(run.max)) ?? 'error',
    };
    return track.kind === 'log' ? ['message', gravest] : undefined;
  }
  const isMerged = run.count > 1;
  const isWanted = track.kind === 'frames' ? isMerged : !isMerged && track.kind !== 'bookmarks';
  return isWanted ? ['zone', longestOf(track.id, run)] : undefined;
}

function useDetails(api: Api, hover: Hover): Details | undefined {
  const wanted = lookUp(hover);
  const key = JSON.stringify(wanted);
  const [found, setFound] = useState<{ key: string; details: Details | null }>();
  useEffect(() => {
    if (!wanted) return undefined;
    const controller = new AbortController();
    const timer = setTimeout(() => {
      api.json<Details | null>(...wanted, controller.signal).then(
        (details) => {
          setFound({ key, details });
        },
        // The tooltip can do without, and the heartbeat tells of a server that has gone.
        () => undefined,
      );
    }, REST_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [key]);
  return (wanted && found?.key === key ? found.details : undefined) ?? undefined;
}

/** After the pointer, or before it where there is no room, and in the window in any case. */
function beside(pointer: number, size: number, limit: number): number {
  const after = pointer + POINTER_GAP;
  return Math.round(
    clamp(after + size < limit ? after : pointer - POINTER_GAP - size, 0, limit - size),
  );
}

function Fields({ fields }: { fields: readonly Field[] }): JSX.Element {
  return (
    <dl>
      {fields.map(([name, value]) => (
        <Fragment>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function Tooltip({ app, hover, at }: { app: App; hover: Hover; at: Point }): JSX.Element {
  const content = describe(app, hover, useDetails(app.api, hover));
  const { title, fields, args, stack, source, frame } = content;
  const color = colorOf(app, hover);
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return undefined;
    const place = () => {
      box.style.left = `${beside(at.x, box.offsetWidth, innerWidth)}px`;
      box.style.top = `${beside(at.y, box.offsetHeight, innerHeight)}px`;
    };
    place();
    // A picture comes later, and makes it larger.
    const observer = new ResizeObserver(place);
    observer.observe(box);
    return () => {
      observer.disconnect();
    };
  });
  return (
    <div class="tooltip" role="tooltip" ref={element}>
      <h3>
        {color && <i style={{ background: color }} />}
        {title}
      </h3>
      <Fields fields={fields.filter((field) => field !== false)} />
      {args?.length ? <Fields fields={args} /> : null}
      {stack?.length ? (
        <ol>
          {stack.map(([name, place]) => (
            <li>
              {name} <small>{place}</small>
            </li>
          ))}
        </ol>
      ) : null}
      {frame !== undefined && <FrameImage app={app} set={hover.track.id} number={frame} />}
      {source && <footer>{source}</footer>}
    </div>
  );
}
