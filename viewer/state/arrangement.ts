// The user's say over the tracks: which are on, pinned and collapsed, and in what order.
// It holds nothing itself: it reads and changes the settings, by key.

import type { Track } from '../data/api';
import { withKey, type ByKey, type SettingsStore } from './settings';
import {
  isFamily,
  isSolo,
  keyOf,
  type Family,
  type Group,
  type Item,
  type Member,
  type TrackTree,
} from './tracks';

export class Arrangement {
  constructor(
    private tree: TrackTree,
    private readonly store: SettingsStore,
  ) {}

  // ---- On and off

  /** The most particular switch decides, so a thread never seen before follows its group. */
  isOn({ key, group, members }: Family): boolean {
    const { switches } = this;
    return (
      switches[key] ??
      switches[group.key] ??
      switches[keyOf(group.kind)] ??
      (this.store.current.preset === 'timing' || members.some(({ track }) => track.has_loading))
    );
  }

  /** What hangs under a thread also follows the switch of its own kind. */
  membersOn(family: Family): Member[] {
    if (!this.isOn(family)) return [];
    const isOnUnlessSwitched = ({ kind }: Track) =>
      this.store.current.preset === 'timing' || kind === 'async';
    return family.members.filter(
      ({ track, isChild }) =>
        !isChild || (this.switches[keyOf(track.kind)] ?? isOnUnlessSwitched(track)),
    );
  }

  tracksOn(): Track[] {
    return this.tree.families.flatMap((family) => this.membersOn(family).map(({ track }) => track));
  }

  /** Sets a kind, a group or a family, and with it all that it holds. */
  turn(key: string, isOn: boolean): void {
    const others = Object.entries(this.switches).filter(([each]) => !each.startsWith(key));
    this.store.change({
      [this.store.current.preset]: Object.fromEntries([...others, [key, isOn]]),
    });
  }

  hasKind(kind: string): boolean {
    return this.tree.families.some(({ members }) =>
      members.some((each) => each.track.kind === kind),
    );
  }

  isKindOn(kind: string): boolean {
    return this.tracksOn().some((track) => track.kind === kind);
  }

  toggleKind(kind: string): void {
    if (this.hasKind(kind)) this.turn(keyOf(kind), !this.isKindOn(kind));
  }

  // ---- Pinning and collapsing

  isPinned(item: Item): boolean {
    return this.store.current.pinned[item.key] === true;
  }

  togglePinned(family: Family): void {
    const { pinned } = this.store.current;
    this.store.change({ pinned: withKey(pinned, family.key, !this.isPinned(family) || undefined) });
  }

  isCollapsed(item: Item): boolean {
    return this.store.current.collapsed[item.key] === true;
  }

  toggleCollapsed(item: Item): void {
    const { collapsed } = this.store.current;
    this.store.change({
      collapsed: withKey(collapsed, item.key, !this.isCollapsed(item) || undefined),
    });
  }

  /** Undoes whatever keeps a depth of a track out of sight. */
  uncover(track: number, depth: number): void {
    const family = this.tree.familyOf(track);
    const member = family?.members.find((each) => each.track.id === track);
    if (!family || !member) return;
    if (!this.isOn(family)) this.turn(family.key, true);
    if (!this.membersOn(family).includes(member)) this.turn(keyOf(member.track.kind), true);
    if (this.isCollapsed(family.group)) this.toggleCollapsed(family.group);
    if (this.isCollapsed(family) && (depth > 0 || member.track !== family.track))
      this.toggleCollapsed(family);
    const { depthLimit } = this.store.current;
    if (depthLimit && depth >= depthLimit) this.store.change({ depthLimit: 0 });
  }

  // ---- Order

  ordered<Each extends Item>(siblings: readonly Each[]): Each[] {
    return this.ranked(siblings).map(({ item }) => item);
  }

  pinnedFamilies(): Family[] {
    return this.tree.families.filter((family) => this.isPinned(family));
  }

  /** What moves when `item` is moved: a thread that is a group by itself moves as that group. */
  moverOf(item: Item): Item {
    return isFamily(item) && isSolo(item.group) && !this.isPinned(item) ? item.group : item;
  }

  /** Those among which a mover has its place, itself included, in their default order. */
  siblingsOf(mover: Item): readonly Item[] {
    if (this.isPinned(mover)) return this.pinnedFamilies();
    if (isFamily(mover)) return this.unpinnedOf(mover.group);
    return this.tree.processes.find(({ groups }) => groups.includes(mover))?.groups ?? [];
  }

  unpinnedOf(group: Group): Family[] {
    return group.families.filter((family) => !this.isPinned(family));
  }

  /** Puts a mover just above (-1) or below (1) one of its siblings. */
  place(mover: Item, side: -1 | 1, sibling: Item): void {
    const others = this.ranked(this.siblingsOf(mover)).filter(({ item }) => item !== mover);
    const at = others.findIndex(({ item }) => item === sibling);
    if (at < 0) return;
    const beyond = at + side in others ? others[at + side].rank : others[at].rank + 2 * side;
    const rank = (others[at].rank + beyond) / 2;
    this.store.change({ ranks: withKey(this.store.current.ranks, this.rankKey(mover), rank) });
  }

  /**
   * For a trace that has grown. New tracks shift the default places, against which the user's moves
   * are ranked, so those are made again where the order would otherwise change.
   */
  replaceTree(tree: TrackTree): void {
    const hasMoves = Object.keys(this.store.current.ranks).length > 0;
    const before = hasMoves ? this.siblingLists() : undefined;
    this.tree = tree;
    if (!before) return;
    for (const [name, now] of this.siblingLists()) {
      const byKey = new Map(now.map((item) => [item.key, item]));
      const wanted = before.get(name)?.flatMap(({ key }) => byKey.get(key) ?? []) ?? [];
      const known = new Set(wanted);
      const found = now.filter((item) => known.has(item));
      if (found.every((item, i) => item === wanted[i])) continue;
      wanted.forEach((item, i) => {
        if (this.store.current.ranks[this.rankKey(item)] === undefined) return;
        if (i) this.place(item, 1, wanted[i - 1]);
        else this.place(item, -1, found[0]);
      });
    }
  }

  /** Each set of siblings in its order, under a name that it keeps as the trace grows. */
  private siblingLists(): Map<string, readonly Item[]> {
    const lists = new Map<string, readonly Item[]>([['', this.ordered(this.pinnedFamilies())]]);
    for (const { key, groups } of this.tree.processes) {
      lists.set(key, this.ordered(groups));
      for (const group of groups)
        lists.set(`${key}/${group.key}`, this.ordered(this.unpinnedOf(group)));
    }
    return lists;
  }

  /** Brings back the preset's own choice of tracks, and their default order. */
  reset(): void {
    this.store.change({ [this.store.current.preset]: {}, pinned: {}, collapsed: {}, ranks: {} });
  }

  private get switches(): ByKey<boolean> {
    return this.store.current[this.store.current.preset];
  }

  private rankKey(item: Item): string {
    return this.isPinned(item) ? keyOf('pinned') + item.key : item.key;
  }

  private ranked<Each extends Item>(siblings: readonly Each[]): { item: Each; rank: number }[] {
    const { ranks } = this.store.current;
    return siblings
      .map((item, index) => ({ item, rank: ranks[this.rankKey(item)] ?? index }))
      .sort((a, b) => a.rank - b.rank);
  }
}
