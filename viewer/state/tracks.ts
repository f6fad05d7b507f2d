// Sorts the tracks of a trace into families and groups, in their default order.
//
// A key names one of these in any trace, and so in the settings. Keys are paths: "thread/" is the
// kind, "thread/Workers/" a group and "thread/Workers/Worker 1/0/" the first family of that name.

import type { Trace, Track } from '../data/api';
import { groupBy } from '../lib/group-by';

interface Kind {
  readonly name: string;
  /** Of the group that has those of its tracks which name none. */
  readonly heading: string;
}

/** From the top down. A kind that is not here comes last, under its own name. */
const KINDS: readonly Kind[] = [
  { name: 'gpu', heading: 'GPU' },
  { name: 'lock', heading: 'Locks' },
  { name: 'script', heading: 'Scripts' },
  { name: 'native', heading: 'Native stacks' },
  { name: 'cpu', heading: 'Processors' },
  { name: 'thread', heading: 'Other Threads' },
  { name: 'fiber', heading: 'Fibers' },
  { name: 'async', heading: 'Async' },
  { name: 'frames', heading: 'Frame sets' },
  { name: 'residency', heading: 'GPU frequency' },
  { name: 'counter', heading: 'Counters' },
];

/** They are drawn over their thread. */
const OVERLAY_KINDS = ['states', 'pauses', 'gaps'];
/** They have fixed rows under the ruler. */
const MARKER_KINDS = ['bookmarks', 'log'];

export interface Member {
  readonly track: Track;
  readonly overlays: readonly Track[];
  /** It goes on with the track above, whose zones or values did not fit in one. */
  readonly isLane: boolean;
  /** It hangs under the family's first track. */
  readonly isChild: boolean;
}

/** A top-level track with all that hangs under it. */
export interface Family {
  readonly key: string;
  readonly name: string;
  readonly track: Track;
  readonly members: readonly Member[];
  readonly group: Group;
}

/** Within one process. Groups of one name in several processes share their key. */
export interface Group {
  readonly key: string;
  readonly name: string;
  readonly kind: string;
  readonly families: Family[];
}

export interface Process {
  readonly key: string;
  readonly pid: number;
  readonly name: string;
  readonly groups: readonly Group[];
}

export type Item = Family | Group;

export function isFamily(item: Item): item is Family {
  return 'track' in item;
}

/** A thread that is a group by itself needs no heading. */
export function isSolo({ kind, name, families }: Group): boolean {
  return kind === 'thread' && families.length === 1 && families[0].name === name;
}

/** Zones that the program made, as against frames, markers and interruptions. */
export function holdsProgramZones({ kind }: Track): boolean {
  return !['counter', 'frames', 'residency', ...OVERLAY_KINDS, ...MARKER_KINDS].includes(kind);
}

export function nameOf(track: Track): string {
  return track.name || (track.kind === 'thread' ? `Thread ${track.tid}` : 'Unnamed');
}

export function keyOf(...path: readonly string[]): string {
  return path.map((step) => `${step.replace(/[%/]/g, encodeURIComponent)}/`).join('');
}

const naturalOrder = new Intl.Collator('en', { numeric: true });

function placeOfKind({ kind }: Track): number {
  const place = KINDS.findIndex(({ name }) => name === kind);
  return place < 0 ? KINDS.length : place;
}

function groupNameOf(track: Track): string {
  if (track.pool) return 'Live memory';
  if (track.kind === 'counter' && track.system === 'process') return 'Usage';
  const ownName = track.kind === 'thread' ? track.name : '';
  return track.group_name || ownName || (KINDS.at(placeOfKind(track))?.heading ?? track.kind);
}

/** Threads of no group come first: `Main`, and then the others as they appeared. */
function defaultOrder(a: Track, b: Track): number {
  const tier = ({ kind, group_name, name }: Track) =>
    group_name ? 1 : kind === 'thread' && name ? 0 : 2;
  if (a.kind !== b.kind) return placeOfKind(a) - placeOfKind(b) || a.kind.localeCompare(b.kind);
  const rank = ({ name }: Track) => (name === 'Main' ? 0 : 1);
  if (tier(a) !== tier(b) || !tier(a)) return tier(a) - tier(b) || rank(a) - rank(b) || a.id - b.id;
  return (
    naturalOrder.compare(a.group_name, b.group_name) ||
    naturalOrder.compare(nameOf(a), nameOf(b)) ||
    a.id - b.id
  );
}

function membersOf(track: Track, children: Map<number, Track[]>, isChild: boolean): Member[] {
  const own = children.get(track.id) ?? [];
  const overlays = own.filter(({ kind }) => OVERLAY_KINDS.includes(kind));
  const lanes = own.filter(({ kind }) => kind === track.kind);
  const others = own.filter(({ kind }) => kind !== track.kind && !OVERLAY_KINDS.includes(kind));
  // The lanes of fibers have locks of their own.
  others.push(...lanes.flatMap((lane) => children.get(lane.id) ?? []));
  return [
    { track, overlays, isLane: false, isChild },
    ...lanes.map((lane) => ({ track: lane, overlays: [], isLane: true, isChild })),
    ...others.sort(defaultOrder).flatMap((child) => membersOf(child, children, true)),
  ];
}

function groupsOf(roots: Track[], children: Map<number, Track[]>): Group[] {
  const sorted = groupBy(roots.sort(defaultOrder), (root) => keyOf(root.kind, groupNameOf(root)));
  return [...sorted].map(([key, tracks]) => {
    const group: Group = { key, name: groupNameOf(tracks[0]), kind: tracks[0].kind, families: [] };
    const namesakes = new Map<string, number>();
    for (const track of tracks) {
      const name = nameOf(track);
      const ordinal = namesakes.get(name) ?? 0;
      namesakes.set(name, ordinal + 1);
      const members = membersOf(track, children, false);
      group.families.push({ key: key + keyOf(name, String(ordinal)), name, track, members, group });
    }
    return group;
  });
}

const SCHEDULER = 'Scheduler';
const MACHINE = 'Machine';

/** An imported process may have a label in place of an id. */
function processKeyOf({ kind, pid, process }: Track): string {
  if (pid) return String(pid);
  return process ? keyOf(process) : kind === 'cpu' ? SCHEDULER : MACHINE;
}

export class TrackTree {
  readonly processes: readonly Process[];
  readonly families: readonly Family[];
  readonly frameSets: readonly Track[];
  readonly markers: readonly Track[];
  private readonly familiesByTrack = new Map<number, Family>();

  constructor({ tracks }: Trace) {
    const children = groupBy(tracks, (track) => track.parent_id);
    // Damage can take a parent away, and must not hide what hung under it.
    const known = new Set(tracks.map((track) => track.id));
    const roots = tracks.filter(
      ({ kind, parent_id }) => !known.has(parent_id) && !MARKER_KINDS.includes(kind),
    );
    // What belongs to no process, such as the clocks of the machine, comes last.
    // Processors go above the threads that ran on them, and the rest of the machine below.
    const byProcess = [...groupBy(roots, processKeyOf)];
    const placeOf = (key: string) => Number(key === MACHINE) - Number(key === SCHEDULER);
    byProcess.sort(([a], [b]) => placeOf(a) - placeOf(b));
    this.processes = byProcess.map(([key, own]) => ({
      key,
      pid: own[0].pid,
      name: own[0].process || (own[0].pid ? 'Process' : key),
      groups: groupsOf(own, children),
    }));
    this.families = this.processes.flatMap(({ groups }) => groups.flatMap((each) => each.families));
    for (const family of this.families)
      for (const { track } of family.members) this.familiesByTrack.set(track.id, family);
    const filled = (kind: string) => tracks.filter((track) => track.kind === kind && track.count);
    this.frameSets = filled('frames');
    this.markers = MARKER_KINDS.flatMap(filled);
  }

  familyOf(track: number): Family | undefined {
    return this.familiesByTrack.get(track);
  }
}
