// Fetches and keeps the fences in view, and the arrows of the selected zone.

import { parseMarks, type FenceArrow, type FenceMark } from '../data/fences';
import { ViewQuery, type QueryEvents } from '../data/view-query';
import type { App } from './app';
import { identify } from './navigator';

export class FenceSupply {
  private readonly inView: ViewQuery<{ marks: readonly FenceMark[] }>;
  private readonly ofZone: ViewQuery<{ arrows: readonly FenceArrow[] }>;

  constructor(
    private readonly app: App,
    events: QueryEvents,
  ) {
    this.inView = new ViewQuery(app.api, 'fences', events, parseMarks);
    this.ofZone = new ViewQuery(app.api, 'arrows', events);
  }

  /** Of a queue or a thread: its waits in order of time, and then its signals. */
  marksOf(track: number): FenceMark[] {
    return this.inView.reply?.marks.filter(({ track_id }) => track_id === track) ?? [];
  }

  /** Those of another zone never stand in. */
  get arrows(): readonly FenceArrow[] {
    const wanted = this.arrowRequest;
    return (wanted && this.ofZone.replyTo(wanted)?.arrows) ?? [];
  }

  /** Asks for what is missing. Returns whether nothing was. */
  refresh(mayFetch: boolean): boolean {
    const { rows, camera, desk } = this.app;
    const { showsFenceGuides } = desk.settings.current;
    const needsMarks = rows.some(
      ({ row: { track } }) => track?.kind === 'fences' || (showsFenceGuides && track?.has_fences),
    );
    const wanted = this.arrowRequest;
    const hasMarks = !needsMarks || this.inView.want(camera.target, mayFetch);
    return (!wanted || this.ofZone.wantReplyTo(wanted, mayFetch)) && hasMarks;
  }

  private get arrowRequest(): ReturnType<typeof identify> | undefined {
    const { selection, desk, tree } = this.app;
    const { zone } = selection;
    const isWanted = desk.settings.current.showsArrows && zone;
    return isWanted && tree.familyOf(zone.track)?.track.has_fences ? identify(zone) : undefined;
  }
}
