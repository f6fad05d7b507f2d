// What a tile knows is shown at once. The rest follows from the server.

import { Fragment, type JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

import type { Api, Track, Zone } from '../data/api';
import type { SampleRun, ZoneRun } from '../data/tile';
import { formatCounted, formatDuration, formatTime, formatValue } from '../lib/format';
import { clamp } from '../lib/math';
import type { Point } from '../lib/spaces';
import type { Hover } from '../state/hover';

/** A pointer that only passes over a zone asks the server nothing. */
const REST_MS = 40;
const POINTER_GAP = 14;

type Field = readonly [name: string, value: string];

interface Content {
  readonly title: string;
  readonly color?: string;
  readonly fields: readonly (Field | false)[];
  readonly args?: readonly Field[];
  readonly source?: string;
}

function describeSamples({ name, unit }: Track, run: SampleRun): Content {
  const isMerged = run.count > 1;
  return {
    title: name,
    fields: [
      isMerged && ['Merged', formatCounted(run.count, 'sample')],
      isMerged && ['Maximum', formatValue(run.max, unit)],
      isMerged && ['Minimum', formatValue(run.min, unit)],
      [isMerged ? 'Last' : 'Value', formatValue(run.last, unit)],
      ['Time', formatTime(run.start)],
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
  };
}

function describeMerged(run: ZoneRun): Content {
  return {
    title: formatCounted(run.count, 'zone'),
    color: run.label.paint.fill,
    fields: [
      ['Longest', `${run.label.name}, ${formatDuration(run.longest)}`],
      ['Busy', `${formatDuration(run.busy)} of ${formatDuration(run.end - run.start)}`],
      ['Start', formatTime(run.start)],
    ],
  };
}

function describeZone(track: Track, run: ZoneRun, zone: Zone | undefined): Content {
  const duration = formatDuration(run.longest);
  const isProgramZone = track.kind === 'thread' || track.kind === 'async';
  const place = zone?.file ? `${zone.file}:${zone.line}` : '';
  return {
    title: run.label.name,
    color: isProgramZone ? run.label.paint.fill : undefined,
    fields: [
      ['Duration', run.unfinished ? `at least ${duration}, unfinished` : duration],
      zone !== undefined && track.kind === 'thread' && ['Self', formatDuration(zone.self_ns)],
      ['Start', formatTime(run.start)],
      zone !== undefined && zone.system !== '' && ['System', zone.system],
    ],
    args: zone?.arguments.map(({ key, text }) => [key, text]),
    source: [zone?.function, place].filter(Boolean).join(' · '),
  };
}

function describe(hover: Hover, zone: Zone | undefined): Content {
  if (hover.form === 'samples') return describeSamples(hover.track, hover.run);
  if (hover.track.kind === 'bookmarks') return describeBookmarks(hover.run);
  if (hover.track.kind === 'frames') return describeFrames(hover.run, zone);
  return hover.run.count > 1
    ? describeMerged(hover.run)
    : describeZone(hover.track, hover.run, zone);
}

/** The run whose longest zone the tooltip has more to say about than its tile does. */
function runToLookUp(hover: Hover): ZoneRun | undefined {
  if (hover.form !== 'zones' || hover.track.kind === 'bookmarks') return undefined;
  const isMerged = hover.run.count > 1;
  return (hover.track.kind === 'frames' ? isMerged : !isMerged) ? hover.run : undefined;
}

function useZone(api: Api, hover: Hover): Zone | undefined {
  const run = runToLookUp(hover);
  const key = run && [hover.track.id, run.depth, run.start, run.end].join();
  const [found, setFound] = useState<{ key: string | undefined; zone: Zone | null }>();
  useEffect(() => {
    if (!run) return undefined;
    const controller = new AbortController();
    const timer = setTimeout(() => {
      api.zone(hover.track.id, run, controller.signal).then(
        (zone) => {
          setFound({ key, zone });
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
  return (found?.key === key ? found?.zone : undefined) ?? undefined;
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

export function Tooltip({ api, hover, at }: { api: Api; hover: Hover; at: Point }): JSX.Element {
  const { title, color, fields, args, source } = describe(hover, useZone(api, hover));
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!element.current) return;
    const { style, offsetWidth, offsetHeight } = element.current;
    style.left = `${beside(at.x, offsetWidth, innerWidth)}px`;
    style.top = `${beside(at.y, offsetHeight, innerHeight)}px`;
  });
  return (
    <div class="tooltip" role="tooltip" ref={element}>
      <h3>
        {color && <i style={{ background: color }} />}
        {title}
      </h3>
      <Fields fields={fields.filter((field) => field !== false)} />
      {args?.length ? <Fields fields={args} /> : null}
      {source && <footer>{source}</footer>}
    </div>
  );
}
