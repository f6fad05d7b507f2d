// The view as the fragment of the page's URL: #from=NS&to=NS&y=PIXELS.

import type { TimeRange } from '../lib/spaces';

/** Browsers ignore a page that rewrites its URL too often. */
const WRITE_EVERY_MS = 200;

export interface Place {
  /** Undefined for the whole trace. */
  readonly range: TimeRange | undefined;
  readonly scroll: number;
}

export function readPlace(): Place {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [from, to, y] = ['from', 'to', 'y'].map((key) => parseFloat(fields.get(key) ?? ''));
  return {
    range: Number.isFinite(to - from) && from < to ? { from, to } : undefined,
    scroll: y || 0,
  };
}

function urlOf({ range, scroll }: Place): string {
  const fields = [
    ...(range ? [`from=${Math.round(range.from)}`, `to=${Math.round(range.to)}`] : []),
    ...(scroll ? [`y=${scroll}`] : []),
  ];
  return location.pathname + (fields.length ? `#${fields.join('&')}` : '');
}

export class Address {
  private timer: number | undefined;

  constructor(private readonly currentPlace: () => Place) {}

  /** Brings the URL up to date: now, or if that was done a moment ago, soon. */
  update(): void {
    if (this.timer !== undefined) return;
    const url = urlOf(this.currentPlace());
    if (url === location.pathname + location.hash) return;
    history.replaceState(null, '', url);
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.update();
    }, WRITE_EVERY_MS);
  }

  /** Makes a move that the back button undoes. */
  record(move: () => void): void {
    const before = urlOf(this.currentPlace());
    move();
    const after = urlOf(this.currentPlace());
    if (after === before) return;
    history.replaceState(null, '', before);
    history.pushState(null, '', after);
  }
}
