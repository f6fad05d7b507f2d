// Fetches where the highlighted zones lie that are too short for a pixel. A tile names only the
// longest of the zones that it merges.

import type { Parameters } from '../data/api';
import { labelOf, type Label, type ZoneRun } from '../data/tile';
import { ViewQuery, type QueryEvents } from '../data/view-query';
import { groupBy } from '../lib/group-by';
import type { App } from './app';
import { holdsProgramZones } from './tracks';

/** The most that the server takes. */
const WIDTH_LIMIT = 8192;

type Sought = { readonly name: string } | { readonly text: string };
type LitRun = Pick<ZoneRun, 'start' | 'end' | 'longest' | 'label'> & { readonly place: string };

interface RunReply {
  readonly track_id: number;
  readonly depth: number;
  readonly from_ns: number;
  readonly to_ns: number;
  readonly max_ns: number;
  readonly name: string;
  readonly system: string;
  readonly color: number;
}

const placeOf = (track: number, depth: number) => `${track}/${depth}`;

function parseRuns(json: string): Map<string, LitRun[]> {
  const labels = new Map<string, Label>();
  const runs = (JSON.parse(json) as { runs: RunReply[] }).runs.map((run) => {
    const key = JSON.stringify([run.name, run.system, run.color]);
    const label = labels.get(key) ?? labelOf(run);
    labels.set(key, label);
    const place = placeOf(run.track_id, run.depth);
    return { start: run.from_ns, end: run.to_ns, longest: run.max_ns, label, place };
  });
  return groupBy(runs, ({ place }) => place);
}

export class HighlightSupply {
  private readonly inView: ViewQuery<Map<string, LitRun[]>>;

  constructor(
    private readonly app: App,
    events: QueryEvents,
  ) {
    this.inView = new ViewQuery(app.api, 'highlight', events, parseRuns);
  }

  /** The text that is being searched for, or else the highlighted name. */
  get sought(): Sought | undefined {
    const { finder } = this.app.desk;
    if (finder.isOpen && finder.text) return { text: finder.text };
    const name = this.app.selection.highlight;
    return name === undefined ? undefined : { name };
  }

  /** Those of an earlier view or search stand in, so the caller checks their labels. */
  runsAt(track: number, depth: number): readonly LitRun[] {
    return this.inView.reply?.get(placeOf(track, depth)) ?? [];
  }

  /** Asks for what is missing. Returns whether nothing was. */
  refresh(mayFetch: boolean): boolean {
    const { camera, live } = this.app;
    const wanted = this.request;
    // A wide view of a large trace takes seconds. A live view moves on before any reply could come.
    if (!wanted || !live.isFollowing) this.inView.abandonAllBut(wanted);
    if (!wanted) return true;
    return this.inView.wantReplyTo(wanted, mayFetch && (live.isFollowing || !camera.isMoving));
  }

  private get request(): Parameters | undefined {
    const { sought } = this;
    if (!sought) return undefined;
    const { rows, camera, plot } = this.app;
    const tracks = rows.flatMap(({ row: { track } }) =>
      track && track.kind !== 'fences' && holdsProgramZones(track) ? [track.id] : [],
    );
    if (!tracks.length) return undefined;
    const { from, to } = camera.target;
    const width = Math.min(Math.ceil(plot.width), WIDTH_LIMIT);
    return { ...sought, tracks, from: Math.floor(from), to: Math.ceil(to), width };
  }
}
