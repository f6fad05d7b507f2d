// The view and the selection as the fragment of the page's URL.
// docs/reference/viewer.md lists its fields.

import type { TimeRange } from '../lib/spaces';
import type { SelectedFrame, SelectedZone } from './selection';

/** Browsers ignore a page that rewrites its URL too often. */
const WRITE_EVERY_MS = 200;

/** Where the user is in one trace. */
export interface Place {
  /** Undefined for the whole trace. */
  readonly view: TimeRange | undefined;
  readonly scroll: number;
  readonly range: TimeRange | undefined;
  readonly frame: SelectedFrame | undefined;
  readonly zone: SelectedZone | undefined;
  readonly thread: number | undefined;
  readonly highlight: string | undefined;
}

/** The fields of the second trace are "from2" and so on. */
function suffixOf(index: number): string {
  return index ? String(index + 1) : '';
}

export function readField(name: string): string | undefined {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? undefined;
}

export function readPlace(index: number): Place {
  const text = (name: string) => readField(name + suffixOf(index));
  const numbers = (name: string, count: number) => {
    const parts = text(name)?.split('-') ?? [];
    const isSound = parts.length === count && parts.every((part) => /^\d{1,18}$/.test(part));
    return isSound ? parts.map(Number) : undefined;
  };
  const [from, to] = ['from', 'to'].map((name) => numbers(name, 1)?.[0] ?? NaN);
  const [range, frame, zone] = [numbers('range', 2), numbers('frame', 2), numbers('zone', 4)];
  return {
    view: from < to ? { from, to } : undefined,
    scroll: numbers('y', 1)?.[0] ?? 0,
    range: range && { from: range[0], to: range[1] },
    frame: frame && { set: frame[0], number: frame[1] },
    zone: zone && {
      track: zone[0],
      start: zone[1],
      duration: zone[2],
      depth: zone[3],
      name: text('name') ?? '',
      system: text('system') ?? '',
    },
    thread: numbers('thread', 1)?.[0],
    highlight: text('highlight'),
  };
}

export function fieldsOf(place: Place, index: number): string[][] {
  const { view, scroll, range, frame, zone, thread, highlight } = place;
  const fields = {
    from: view && Math.round(view.from),
    to: view && Math.round(view.to),
    y: scroll || undefined,
    range: range && [range.from, range.to].join('-'),
    frame: frame && [frame.set, frame.number].join('-'),
    zone: zone && [zone.track, zone.start, zone.duration, zone.depth].join('-'),
    name: zone?.name,
    system: zone?.system,
    thread,
    highlight,
  };
  return Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : [[name + suffixOf(index), String(value)]],
  );
}

export class Address {
  private timer: number | undefined;
  private isRecording = false;

  constructor(private readonly currentFields: () => string[][]) {}

  /** Brings the URL up to date: now, or if that was done a moment ago, soon. */
  update(): void {
    if (this.timer !== undefined) return;
    const { url } = this;
    if (url === location.pathname + location.hash) return;
    history.replaceState(null, '', url);
    // For a script that reads the URL.
    document.body.toggleAttribute('data-url-may-lag', true);
    this.timer = setTimeout(() => {
      this.timer = undefined;
      document.body.toggleAttribute('data-url-may-lag', false);
      this.update();
    }, WRITE_EVERY_MS);
  }

  /** Makes a move that the back button undoes. Moves within it are part of the same step. */
  record(move: () => void): void {
    if (this.isRecording) {
      move();
      return;
    }
    const before = this.url;
    this.isRecording = true;
    move();
    this.isRecording = false;
    if (this.url === before) return;
    history.replaceState(null, '', before);
    history.pushState(null, '', this.url);
  }

  private get url(): string {
    const fragment = new URLSearchParams(this.currentFields()).toString();
    return location.pathname + (fragment && `#${fragment}`);
  }
}
