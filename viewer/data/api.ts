// The server's routes, as docs/viewer.md gives them. Relative paths carry the page's token.

import type { TimeRange } from '../lib/spaces';

export interface Track {
  readonly id: number;
  readonly parent_id: number;
  readonly kind: 'thread' | 'async' | 'counter' | 'frames' | 'pauses' | 'gaps' | 'bookmarks';
  readonly name: string;
  readonly group_name: string;
  readonly unit: string;
  readonly process: string;
  readonly pid: number;
  readonly tid: number;
  readonly count: number;
  readonly depths: number;
}

export interface Trace {
  readonly name: string;
  readonly duration_ns: number;
  readonly frame_track_id: number;
  readonly tracks: readonly Track[];
}

export interface Diagnostic {
  readonly kind: string;
  readonly count: number;
  readonly message: string;
}

export interface Zone {
  readonly number: number;
  readonly start_ns: number;
  readonly dur_ns: number;
  readonly self_ns: number;
  readonly system: string;
  readonly function: string;
  readonly file: string;
  readonly line: number;
  readonly arguments: readonly { readonly key: string; readonly text: string }[];
}

/** The server's limits on one request for a tile. */
export const TILE_TRACK_LIMIT = 256;
export const TILE_DEPTHS = 64;

/** The server is there, and has turned a request down. */
export class Refusal extends Error {}

async function get(path: string, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(path, { signal });
  if (response.ok) return response;
  // 403 comes from a later server on the same port, and 503 from one that is stopping.
  const isGone = response.status === 403 || response.status === 503;
  throw new (isGone ? Error : Refusal)(await response.text());
}

/** Above 2^53 a number prints rounded, and a BigInt in full. */
function rangeParameters(range: TimeRange): string {
  return `from=${BigInt(range.from).toString()}&to=${BigInt(range.to).toString()}`;
}

export async function fetchTrace(): Promise<Trace> {
  return (await (await get('api/trace')).json()) as Trace;
}

export async function fetchDiagnostics(): Promise<Diagnostic[]> {
  const reply = (await (await get('api/diagnostics')).json()) as { diagnostics: Diagnostic[] };
  return reply.diagnostics;
}

export async function fetchTile(
  request: { tracks: readonly number[]; window: TimeRange; width: number; depth: number },
  signal: AbortSignal,
): Promise<ArrayBuffer> {
  const { tracks, window, width, depth } = request;
  const query = `tracks=${tracks.join()}&${rangeParameters(window)}&width=${width}&depth=${depth}`;
  return (await get(`api/tile?${query}`, signal)).arrayBuffer();
}

/** The longest zone of a run. */
export async function fetchZone(
  track: number,
  run: { start: number; end: number; longest: number; depth: number },
  signal?: AbortSignal,
): Promise<Zone | null> {
  const starts = rangeParameters({ from: run.start, to: run.end - run.longest + 1 });
  const query = `track=${track}&depth=${run.depth}&${starts}&dur=${run.longest}`;
  return (await (await get(`api/zone?${query}`, signal)).json()) as Zone | null;
}
