// Finds zones by a part of their name, on the tracks that are on.

import type { Zone } from '../data/api';
import type { Desk } from './desk';
import { identify, selectedZoneOf } from './navigator';

export class Finder {
  /** Counts the times that it was called up, so that its field can take the focus at each. */
  openings = 0;
  text = '';
  hasNoMatch = false;
  private search: AbortController | undefined;

  constructor(private readonly desk: Desk) {}

  get isOpen(): boolean {
    return this.openings > 0;
  }

  get isSearching(): boolean {
    return this.search !== undefined;
  }

  open(): void {
    this.openings++;
    this.desk.display.onChange();
  }

  close(): void {
    this.openings = 0;
    this.type(this.text);
  }

  type(text: string): void {
    this.search?.abort();
    this.search = undefined;
    this.text = text;
    this.hasNoMatch = false;
    this.desk.display.onChange();
  }

  /** Goes on from the selected zone, or without one from the edge of the view. */
  async find(step: 'next' | 'previous'): Promise<void> {
    const app = this.desk.focused;
    const { text } = this;
    const { zone, zoneTracks: tracks } = app.selection;
    if (!text) return;
    this.search?.abort();
    const search = (this.search = new AbortController());
    this.desk.display.onMove();
    const { target } = app.camera;
    const origin = zone ? identify(zone) : { from: step === 'next' ? target.from : target.to };
    try {
      const found = tracks.length
        ? await app.api.json<Zone | null>('find', { text, tracks, step, ...origin }, search.signal)
        : null;
      this.hasNoMatch = !found;
      if (found) app.selection.revealZone(selectedZoneOf(found));
    } catch (error) {
      if (!search.signal.aborted) app.fail(error);
    }
    if (this.search === search) this.search = undefined;
    this.desk.display.onChange();
  }
}
