// Turns the tracks that are on into rows, each with its name and its height.

import type { Track } from '../data/api';
import { formatCount } from '../lib/format';
import type { Arrangement } from './arrangement';
import { withQueueRows } from './queue-rows';
import type { Settings } from './settings';
import {
  holdsProgramZones,
  isSolo,
  nameOf,
  type Family,
  type Group,
  type Item,
  type Member,
  type Process,
} from './tracks';

// In CSS pixels.
export const ROW_PADDING = 4;
export const STATES_HEIGHT = 4;
export const LEGEND_HEIGHT = 22;
const BOTTOM_PADDING = ROW_PADDING - 1; // each depth ends with a pixel of its own
const FIXED_PADDING = 2;
const HEADING_HEIGHT = 20;
const LOWEST_NAMED_ROW = 18;
const BARS_HEIGHT = 60;
const ROOMY = { depth: 18, counter: 46 };
const COMPACT = { depth: 5, counter: 26 };

export interface RowContent {
  /** Empty for a lane that goes by the name of the row above. */
  readonly name: string;
  /** A few words beside the name. */
  readonly note: string;
  readonly height: number;
  /** The room above its first depth of zones. */
  readonly padding: number;
  /** How many depths it shows: at least one. */
  readonly depths: number;
  readonly depthHeight: number;
  /** A heading has none. */
  readonly track?: Track;
  /** The states, pauses and gaps that are drawn over a thread. */
  readonly overlays: readonly Track[];
  /** Of a queue's rows: the tracks of its work, which shade them. */
  readonly work?: readonly Track[];
  /** Says which part of a queue or a thread it shows. It takes the place of the note. */
  readonly caption?: string;
  /** It hangs under the thread above. */
  readonly isChild: boolean;
  /** The family or the group that it belongs to, and whether it is the first row of that. */
  readonly item?: Item;
  readonly isHead: boolean;
}

export interface RowRules {
  readonly settings: Settings;
  readonly arrangement: Arrangement;
  /** The set that has its row under the ruler, and so none in the stack. */
  readonly frames: Track | undefined;
  /** The tracks of zones that are not to be hidden as empty. Undefined for all. */
  readonly occupied: ReadonlySet<number> | undefined;
}

const PLAIN = {
  note: '',
  padding: ROW_PADDING,
  depths: 1,
  depthHeight: ROOMY.depth,
  overlays: [],
  isChild: false,
  isHead: false,
};

/** One of the rows under the ruler. */
export function fixedRow(track: Track, name: string): RowContent {
  const height = ROOMY.depth + 2 * FIXED_PADDING - 1;
  return { ...PLAIN, name, track, padding: FIXED_PADDING, height };
}

function heading(name: string, note: string, item?: Item): RowContent {
  return { ...PLAIN, name, note, item, isHead: true, height: HEADING_HEIGHT };
}

function memberRow(rules: RowRules, item: Family, member: Member, next?: Member): RowContent {
  const { track, overlays, isLane, isChild } = member;
  const isCollapsed = rules.arrangement.isCollapsed(item);
  const sizes = rules.settings.isCompact ? COMPACT : ROOMY;
  const row = { ...PLAIN, track, overlays, isChild, item, isHead: track === item.track };
  if (track.kind === 'residency') {
    const isLow = isCollapsed || sizes === COMPACT;
    const height = isLow ? COMPACT.counter : LEGEND_HEIGHT + BARS_HEIGHT;
    return { ...row, name: nameOf(track), height, padding: isLow ? ROW_PADDING : LEGEND_HEIGHT };
  }
  if (item.track.kind === 'residency')
    return { ...row, name: track.name.replace(`${item.name} `, ''), height: sizes.counter };
  if (track.kind === 'counter') {
    // Registers are low, so that they do not part the threads too far.
    const height = (isCollapsed || isChild ? COMPACT : sizes).counter;
    return { ...row, name: nameOf(track), note: track.label || track.unit, height };
  }

  const limit = isCollapsed ? 1 : rules.settings.depthLimit || Infinity;
  const depths = Math.max(Math.min(track.depths, limit), 1);
  const notes = [
    track.estimated && 'estimated',
    track.depths > depths && `${formatCount(track.depths - depths)} deeper`,
  ];
  // Lanes lie as close together as the depths of a thread.
  const hasStates = overlays.some(({ kind }) => kind === 'states');
  const padding = isLane ? 0 : ROW_PADDING + (hasStates ? STATES_HEIGHT : 0);
  const height = padding + depths * sizes.depth + (next?.isLane ? 0 : BOTTOM_PADDING);
  return {
    ...row,
    name: isLane ? '' : nameOf(track),
    note: notes.filter(Boolean).join(', '),
    height: isLane ? height : Math.max(height, LOWEST_NAMED_ROW),
    padding,
    depths,
    depthHeight: sizes.depth,
  };
}

function withoutEmpty(members: Member[], occupied: ReadonlySet<number>): Member[] {
  const hasZones = ({ track, overlays }: Member) =>
    [track, ...overlays].some(({ id, kind }) => kind !== 'states' && occupied.has(id));
  if (members.length && holdsProgramZones(members[0].track) && !members.some(hasZones)) return [];
  // A lane needs the row that names it.
  const parents = new Set(members.filter(hasZones).map(({ track }) => track.parent_id));
  return members.filter(
    (member, i) =>
      !i || !holdsProgramZones(member.track) || hasZones(member) || parents.has(member.track.id),
  );
}

export function familyRows(rules: RowRules, family: Family): RowContent[] {
  if (family.track === rules.frames) return [];
  let members = rules.arrangement.membersOn(family);
  if (rules.occupied) members = withoutEmpty(members, rules.occupied);
  const isCollapsed = rules.arrangement.isCollapsed(family);
  if (isCollapsed) members = members.slice(0, 1);
  const rows = members.map((member, i) => memberRow(rules, family, member, members.at(i + 1)));
  const hidden = isCollapsed && { showsWork: false, showsFences: false };
  return withQueueRows({ ...rules.settings, ...hidden }, family, rows);
}

function groupRows(rules: RowRules, group: Group): RowContent[] {
  const { arrangement } = rules;
  const families = arrangement
    .ordered(arrangement.unpinnedOf(group))
    .map((family) => familyRows(rules, family))
    .filter((rows) => rows.length);
  if (!families.length || isSolo(group)) return families.flat();
  const title = heading(group.name, formatCount(families.length), group);
  return arrangement.isCollapsed(group) ? [title] : [title, ...families.flat()];
}

export function processRows(rules: RowRules, processes: readonly Process[]): RowContent[] {
  return processes.flatMap(({ pid, name, groups }) => {
    const rows = rules.arrangement.ordered(groups).flatMap((group) => groupRows(rules, group));
    const title = heading(name, pid ? `pid ${pid}` : '');
    return rows.length && processes.length > 1 ? [title, ...rows] : rows;
  });
}
