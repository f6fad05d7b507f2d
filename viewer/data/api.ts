// The server's routes, as docs/reference/routes.md gives them. Relative paths carry the token.

import type { TimeRange } from '../lib/spaces';
import type { Tag } from './tags';

export interface Track {
  readonly id: number;
  readonly parent_id: number;
  /** src/store/model.c lists the kinds. */
  readonly kind: string;
  readonly name: string;
  readonly group_name: string;
  readonly unit: string;
  readonly system: string;
  /** The name of one value of a register. */
  readonly label: string;
  /** It has async spans of the system "loading". */
  readonly has_loading: boolean;
  /** Its zones are made from sampled stacks. */
  readonly estimated: boolean;
  /** A queue or a thread that signals or waits. */
  readonly has_fences: boolean;
  /** A counter of the live bytes of a pool of memory. */
  readonly pool: boolean;
  readonly process: string;
  readonly pid: number;
  readonly tid: number;
  readonly count: number;
  readonly depths: number;
  /** Of a GPU's residency, slowest first. */
  readonly levels_hz: readonly number[] | null;
}

/** How a process ended, where the trace says. */
export interface Ending {
  readonly process: string;
  readonly pid: number;
  /** It died, or exited with a status other than 0. */
  readonly failed: boolean;
  /** What follows its name in a sentence, such as "was killed by SIGABRT". */
  readonly text: string;
}

export interface Trace {
  readonly name: string;
  readonly duration_ns: number;
  /** It is still being recorded, and there will be later editions. */
  readonly growing: boolean;
  readonly edition: number;
  readonly complete: boolean;
  readonly frame_track_id: number;
  readonly has_flows: boolean;
  /** Of native stacks. A trace of release 1.0 has only the zones that were made of them. */
  readonly has_samples: boolean;
  readonly has_waits: boolean;
  readonly has_crashes: boolean;
  readonly has_images: boolean;
  /** That the program has attached. */
  readonly has_zone_stacks: boolean;
  readonly has_message_stacks: boolean;
  readonly tags: readonly Tag[];
  readonly endings: readonly Ending[];
  readonly tracks: readonly Track[];
}

export interface Diagnostic {
  readonly kind: string;
  readonly count: number;
  readonly message: string;
}

export interface Flow {
  readonly from_track_id: number;
  readonly from_ns: number;
  readonly to_track_id: number;
  readonly to_ns: number;
}

export const LEVELS = ['debug', 'info', 'warning', 'error'] as const;

export interface Message {
  readonly time_ns: number;
  readonly track_id: number;
  readonly level: (typeof LEVELS)[number];
  readonly text: string;
}

export interface Zone {
  readonly track_id: number;
  readonly depth: number;
  readonly name: string;
  readonly number: number;
  readonly start_ns: number;
  readonly dur_ns: number;
  readonly self_ns: number;
  readonly unfinished: boolean;
  /** Of a zone on a thread whose states are known. */
  readonly running_ns: number | null;
  readonly sleeping_ns: number | null;
  readonly preempted_ns: number | null;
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

export async function request(path: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(path, options);
  if (response.ok) return response;
  // 403 comes from a later server on the same port, and 503 from one that is stopping.
  const isGone = response.status === 403 || response.status === 503;
  throw new (isGone ? Error : Refusal)(await response.text());
}

/** A list is sent with commas between its items, and undefined is left out. */
export type Parameters = Readonly<Record<string, string | number | readonly number[] | undefined>>;

/** Above 2^53 a number prints rounded, and a BigInt in full. */
function parameterText(value: string | number | readonly number[]): string {
  if (typeof value === 'string') return encodeURIComponent(value);
  return typeof value === 'number' ? BigInt(Math.round(value)).toString() : value.join();
}

type RunOfZones = Readonly<Record<'start' | 'end' | 'longest' | 'depth', number>>;

/** The parameters by which the server knows the longest zone of a run. */
export function longestOf(track: number, { start, end, longest, depth }: RunOfZones): Parameters {
  return { track, depth, from: start, to: end - longest + 1, dur: longest };
}

export async function fetchTraceCount(): Promise<number> {
  return ((await (await request('api/traces')).json()) as { count: number }).count;
}

/** The routes of one of the server's traces. */
export class Api {
  /** The edition that the page shows. What was fetched for an earlier one may be out of date. */
  edition = 0;

  /** `index` is the trace's place on the command line, from 0. */
  constructor(readonly index: number) {}

  /** `route` is what follows "api/". */
  get(route: string, parameters: Parameters = {}, signal?: AbortSignal): Promise<Response> {
    const fields = Object.entries(parameters).map(([name, value]) =>
      value === undefined ? '' : `&${name}=${parameterText(value)}`,
    );
    return request(`api/${route}?trace=${this.index}${fields.join('')}`, { signal });
  }

  async json<Reply>(route: string, parameters?: Parameters, signal?: AbortSignal): Promise<Reply> {
    return (await (await this.get(route, parameters, signal)).json()) as Reply;
  }

  /** With `after`, the server waits a while for a later edition than that. */
  trace(after?: number): Promise<Trace> {
    return this.json('trace', { after });
  }

  async diagnostics(): Promise<Diagnostic[]> {
    return (await this.json<{ diagnostics: Diagnostic[] }>('diagnostics')).diagnostics;
  }

  async tile(
    wanted: { tracks: readonly number[]; window: TimeRange; width: number; depth: number },
    signal: AbortSignal,
  ): Promise<ArrayBuffer> {
    const { window, ...rest } = wanted;
    return (await this.get('tile', { ...rest, ...window }, signal)).arrayBuffer();
  }

  /** The longest zone of a run. */
  zone(track: number, run: RunOfZones, signal?: AbortSignal): Promise<Zone | null> {
    return this.json('zone', longestOf(track, run), signal);
  }

  frame(set: number, number: number): Promise<Zone | null> {
    return this.json('frame', { frame_track: set, frame: number });
  }
}
