// Fetches the tiles that the view needs and the cache lacks, many tracks to a request.

import { TILE_TRACK_LIMIT, type Api } from './api';
import { BUCKETS_PER_TILE, rangeOf, type Band, type Cell } from './grid';
import { decodeTiles } from './tile';
import { tileKey, type TileCache } from './tile-cache';

/** A browser opens six connections to a server. The rest are for tooltips and the like. */
const REQUESTS_AT_ONCE = 4;
/** A younger request is left to finish though the view has moved on: its tiles can stand in. */
const PATIENCE_MS = 250;

export interface Need {
  readonly band: Band;
  readonly cell: Cell;
  /** It only stands in for others, so one of an earlier edition will do. */
  readonly isSpare?: true;
}

export function isMet({ band, cell, isSpare }: Need, cache: TileCache): boolean {
  return isSpare ? cache.get(band, cell) !== undefined : cache.has(band, cell);
}

interface Request {
  readonly keys: readonly string[];
  readonly controller: AbortController;
  readonly sentAt: number;
}

export class TileLoader {
  private readonly requests = new Set<Request>();

  constructor(
    private readonly api: Api,
    private readonly cache: TileCache,
    private readonly events: { onProgress: () => void; onFailure: (error: unknown) => void },
  ) {}

  /** Replaces what is needed, most urgent first. */
  want(needs: readonly Need[], mayFetch: boolean): void {
    const missing = new Map<string, Need>();
    for (const need of needs)
      if (!isMet(need, this.cache)) missing.set(tileKey(need.band, need.cell), need);

    for (const request of this.requests) {
      const stillWanted = request.keys.filter((key) => missing.delete(key));
      if (stillWanted.length || performance.now() - request.sentAt < PATIENCE_MS) continue;
      request.controller.abort();
      this.requests.delete(request);
    }
    for (const batch of mayFetch ? batches(missing.values()) : [])
      if (this.requests.size < REQUESTS_AT_ONCE) void this.send(batch);
  }

  private async send(batch: readonly Need[]): Promise<void> {
    const [{ cell, band }] = batch;
    const request = {
      keys: batch.map((need) => tileKey(need.band, cell)),
      controller: new AbortController(),
      sentAt: performance.now(),
    };
    const { edition } = this.api;
    this.requests.add(request);
    // By then the request may be unwanted, and in the way of others.
    const reminder = setTimeout(this.events.onProgress, PATIENCE_MS);
    try {
      const tracks = batch.map((need) => need.band.track);
      const reply = await this.api.tile(
        { tracks, window: rangeOf(cell), width: BUCKETS_PER_TILE, depth: band.firstDepth },
        request.controller.signal,
      );
      for (const [track, tile] of decodeTiles(reply))
        this.cache.put({ ...band, track }, cell, tile, edition);
    } catch (error) {
      if (!request.controller.signal.aborted) this.events.onFailure(error);
    }
    clearTimeout(reminder);
    this.requests.delete(request);
    this.events.onProgress();
  }
}

/** Groups the needs that differ only in their track. */
function batches(needs: Iterable<Need>): Need[][] {
  const groups = new Map<string, Need[]>();
  for (const need of needs) {
    const key = tileKey({ ...need.band, track: 0 }, need.cell);
    const group = groups.get(key) ?? [];
    if (group.length < TILE_TRACK_LIMIT) group.push(need);
    groups.set(key, group);
  }
  return [...groups.values()];
}
