// All that the page shows of one trace, and the moves that change it. Views read it and call its
// methods.

import type { Api, Trace, Track } from '../data/api';
import type { Code } from '../data/stacks';
import { clamp } from '../lib/math';
import { lengthOf, TimeAxis, widen, type Point, type Size, type TimeRange } from '../lib/spaces';
import type { Place } from './address';
import { Arrangement } from './arrangement';
import { Camera } from './camera';
import { Connection } from './connection';
import type { Desk } from './desk';
import { depthBottom, depthTop, Layout, type PlacedRow } from './layout';
import { LevelFilter } from './levels';
import { Live } from './live';
import { Navigator } from './navigator';
import { rangeOfZone, Selection, type SelectedWait, type Stage } from './selection';
import { Supply } from './supply';
import { holdsProgramZones, isFamily, TrackTree, type Item } from './tracks';

/** What is left free on each side of a frame or zone that the view goes to, as a share of it. */
const FRAMING_MARGIN = 0.1;

export interface Pointer extends Point {
  readonly over: 'plot' | 'strip';
  /** The same place in the window. */
  readonly client: Point;
}

export class App implements Stage {
  readonly selection: Selection = new Selection(this);
  readonly navigator: Navigator = new Navigator(this);
  /** It is replaced along with `trace`, by each edition of a trace that grows. */
  tree: TrackTree;
  readonly arrangement: Arrangement;
  readonly camera: Camera;
  readonly connection: Connection;
  readonly supply: Supply;
  readonly live: Live;
  readonly levelFilter: LevelFilter;
  /** The strip of frames is as wide as the plot. */
  plot: Size = { width: 0, height: 0 };
  pointer: Pointer | undefined;
  /** What the commands for a row act on: the name last clicked, or the selected zone's track. */
  current: Item | undefined;
  /** The moment that the view was last sent to. */
  moment: number | undefined;
  /** The range that is being dragged out on the ruler. The panels wait for its release. */
  draft: TimeRange | undefined;
  private selectedTrack: number | undefined;
  private wantedScroll = 0;
  private laidOut: { inputs: readonly unknown[]; layout: Layout } | undefined;

  constructor(
    readonly desk: Desk,
    readonly api: Api,
    public trace: Trace,
  ) {
    const onChange = () => {
      desk.display.onChange();
    };
    api.edition = trace.edition;
    this.tree = new TrackTree(trace);
    this.arrangement = new Arrangement(this.tree, desk.settings);
    this.camera = new Camera(trace.duration_ns);
    this.connection = new Connection(api, onChange);
    this.supply = new Supply(this);
    this.live = new Live(this);
    this.levelFilter = new LevelFilter(onChange);
    this.followSettings();
  }

  // ---- What is shown

  get frames(): Track | undefined {
    const { frameSets } = this.tree;
    const main = frameSets.find(({ id }) => id === this.trace.frame_track_id);
    const chosen = frameSets.find(
      (set) => this.nameOfSet(set) === this.desk.settings.current.frameSet,
    );
    return chosen ?? main ?? frameSets.at(0);
  }

  get frameSet(): number {
    return this.frames?.id ?? 0;
  }

  /** Several processes may have a set of one name. */
  nameOfSet(set: Track): string {
    const isShared = this.tree.frameSets.some((each) => each !== set && each.name === set.name);
    return isShared ? `${set.name} (pid ${set.pid})` : set.name;
  }

  get layout(): Layout {
    const settings = this.desk.settings.current;
    const found = settings.hidesEmpty ? this.supply.occupied.reply?.track_ids : undefined;
    // The selected zone keeps its row, so that the view can scroll to it before it arrives there.
    const kept = (found && this.selection.zone?.track) ?? 0;
    const inputs = [this.tree, settings, found, kept, this.plot.height];
    if (!this.laidOut?.inputs.every((input, i) => input === inputs[i])) {
      const { arrangement, frames } = this;
      const rules = { settings, arrangement, frames, occupied: found && new Set([...found, kept]) };
      this.laidOut = { inputs, layout: new Layout(this.tree, rules, this.plot.height) };
    }
    return this.laidOut.layout;
  }

  get axis(): TimeAxis {
    return new TimeAxis(this.camera.view, this.plot.width);
  }

  get stripAxis(): TimeAxis {
    return new TimeAxis(this.camera.whole, this.plot.width);
  }

  get rows(): PlacedRow[] {
    return this.layout.place(this.scroll);
  }

  /** The height of the window on the stack. */
  get pageHeight(): number {
    return Math.max(this.plot.height - this.layout.stackTop, 0);
  }

  /** What is at the top of the stack's window, in stack space. */
  get scroll(): number {
    return Math.round(clamp(this.wantedScroll, 0, this.layout.stackHeight - this.pageHeight));
  }

  followSettings(): void {
    const tracks = this.arrangement.tracksOn();
    // Work covers the same time as a queue's zones, and a processor's turns that of the threads'.
    const hasThreadZones = tracks.some(({ kind, count }) => kind === 'thread' && count);
    const countsTwice = ({ kind }: Track) =>
      kind === 'gpu_work' || (kind === 'cpu' && hasThreadZones);
    this.selection.setVisibleTracks(
      tracks.filter((track) => holdsProgramZones(track) && !countsTwice(track)).map(({ id }) => id),
      tracks.filter(({ kind }) => kind === 'counter').map(({ id }) => id),
    );
  }

  followSelection(changed: Partial<Selection>): void {
    const track = this.selection.zone?.track ?? this.selection.thread;
    if (track !== this.selectedTrack) this.current = track ? this.tree.familyOf(track) : undefined;
    this.selectedTrack = track;
    // What has just been selected is not to be carried out of sight.
    if (changed.zone ?? changed.range) this.live.pause();
    this.desk.display.onChange();
  }

  /** Call it after each picture. Returns whether that one was final and in full detail. */
  settle(): boolean {
    if (!this.plot.width) return false;
    const isFinal = this.supply.refresh() && !this.camera.isMoving && this.navigator.isIdle;
    this.live.settle(isFinal);
    return isFinal;
  }

  /** Shows a later edition. The row at the top of a scrolled stack stays where it is. */
  adopt(trace: Trace): void {
    const { current, scroll } = this;
    const anchor = scroll ? this.layout.stack.find((row) => row.track && row.top >= scroll) : null;
    this.trace = trace;
    this.api.edition = trace.edition;
    this.tree = new TrackTree(trace);
    this.arrangement.replaceTree(this.tree);
    this.camera.setDuration(trace.duration_ns);
    this.followSettings();

    const family = current && (isFamily(current) ? current : current.families[0]);
    const successor = family && this.tree.familyOf(family.track.id);
    this.current = current && !isFamily(current) ? successor?.group : successor;
    const moved = anchor && this.layout.stack.find((row) => row.track?.id === anchor.track?.id);
    this.scrollTo(moved ? scroll + moved.top - anchor.top : scroll);
  }

  fail(error: unknown): void {
    this.connection.fail(error);
  }

  // ---- Moves

  resize(plot: Size): void {
    this.plot = plot;
    this.desk.display.onMove();
  }

  scrollTo(y: number): void {
    this.wantedScroll = y;
    this.desk.display.onMove();
  }

  /** Zooms about the pointer, or without one about the middle. A live view keeps to its end. */
  zoom(factor: number): void {
    const place = this.pointer?.over === 'plot' ? this.pointer.x / this.plot.width : 0.5;
    this.camera.zoom(factor, this.live.isFollowing ? 1 : place);
    this.desk.display.onMove();
  }

  pan(share: number): void {
    this.camera.pan(share);
    this.desk.display.onMove();
  }

  /** Moves what is shown along with the hand, without a glide. */
  drag(by: Point): void {
    this.camera.pan(-by.x / this.plot.width);
    this.camera.arrive();
    this.scrollTo(this.scroll - by.y);
  }

  point(pointer: Pointer | undefined): void {
    this.pointer = pointer;
    this.desk.display.onChange();
  }

  sketch(draft: TimeRange | undefined): void {
    this.draft = draft;
    this.desk.display.onChange();
  }

  /** Pans to a range that is not wholly in view, unless it fills the view already. */
  bringIntoView(range: TimeRange): void {
    const { target } = this.camera;
    const [early, late] = [range.from - target.from, range.to - target.to];
    if (early * late <= 0) return;
    const spare = lengthOf(target) - lengthOf(range);
    const from = range.from - (spare < 0 ? FRAMING_MARGIN * lengthOf(target) : spare / 2);
    this.camera.aim({ from, to: from + lengthOf(target) });
    this.desk.display.onMove();
  }

  scrollToTrack(track: number, depth: number): void {
    this.arrangement.uncover(track, depth);
    const placed = this.layout.placeTrack(track, this.scroll);
    if (!placed) return;
    const top = depthTop(placed, depth);
    if (top < placed.clipTop || depthBottom(placed, depth) > placed.clipBottom)
      this.scrollTo(this.scroll + top - this.layout.stackTop - this.pageHeight / 2);
  }

  /** Swaps the current row with its neighbour above (-1) or below (1). */
  moveCurrent(side: -1 | 1): void {
    const { arrangement, current, layout } = this;
    if (!current) return;
    const mover = arrangement.moverOf(current);
    const shown = new Set(
      [...layout.pinned, ...layout.stack].map(({ item }) => item && arrangement.moverOf(item)),
    );
    const siblings = arrangement
      .ordered(arrangement.siblingsOf(mover))
      .filter((each) => shown.has(each));
    const at = siblings.indexOf(mover) + side;
    if (at in siblings) arrangement.place(mover, side, siblings[at]);
  }

  showSource(code: Code): void {
    this.selection.selectCode(code);
    this.desk.showPanel('Source');
  }

  showStop(stop: SelectedWait | 'crashes'): void {
    this.desk.focus(this);
    this.selection.selectStop(stop);
    this.desk.showPanel('Details');
  }

  // ---- Jumps, which the back button undoes

  jump(change: () => void): void {
    this.desk.address.record(change);
    this.desk.display.onMove();
  }

  goTo(range: TimeRange): void {
    this.jump(() => {
      this.camera.aim(range);
    });
  }

  fit(range: TimeRange): void {
    this.goTo(widen(range, lengthOf(range) * FRAMING_MARGIN));
  }

  /** The selected zone, or without one the selected range. */
  fitSelection(): void {
    const { zone, range } = this.selection;
    if (zone) this.selection.revealZone(zone);
    else if (range) this.fit(range);
  }

  selectRangeOfZone(): void {
    const { zone } = this.selection;
    this.jump(() => {
      if (zone) this.selection.selectRange(rangeOfZone(zone));
    });
  }

  centre(time: number): void {
    this.moment = time;
    this.goTo(widen({ from: time, to: time }, lengthOf(this.camera.target) / 2));
  }

  // ---- The URL

  get place(): Place {
    const { target, whole } = this.camera;
    const { range, frame, zone, thread, highlight } = this.selection;
    const view = lengthOf(target) < whole.to && !this.live.isFollowing ? target : undefined;
    return { view, scroll: this.scroll, range, frame, zone, thread, highlight };
  }

  /** A URL may be from another trace, so what this one lacks is dropped. */
  restore({ view, scroll, range, frame, zone, thread, highlight }: Place): void {
    const { selection, camera } = this;
    const trackOf = (id?: number) => this.trace.tracks.find((track) => track.id === id);
    const zoneTrack = trackOf(zone?.track);
    const isZone =
      zoneTrack && holdsProgramZones(zoneTrack) && zone && zone.depth < zoneTrack.depths;
    camera.aim(view ?? camera.whole);
    camera.arrive();
    if (view) this.live.pause();
    selection.selectRange(
      range && { from: range.from, to: Math.min(range.to, camera.whole.to) },
      trackOf(frame?.set)?.kind === 'frames' ? frame : undefined,
    );
    if (isZone) selection.selectZone(zone);
    else selection.selectThread(trackOf(thread)?.kind === 'thread' ? thread : undefined);
    selection.highlightName(highlight);
    if (!view) this.live.resume(true);
    this.moment = undefined;
    this.scrollTo(scroll);
  }
}
