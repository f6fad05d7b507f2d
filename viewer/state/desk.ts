// What the page has once, however many traces it shows.

import type { Api, Trace } from '../data/api';
import type { Point } from '../lib/spaces';
import { Address, fieldsOf, readField, readPlace } from './address';
import { App } from './app';
import { Finder } from './finder';
import { SettingsStore, type Stored } from './settings';

/** What floats above the page. There is one at a time. */
export type Sheet = 'keys' | 'Tracks' | 'GPU' | 'View' | 'Row';

/** What the page shows of two traces. The first is the default. */
export const SHOWINGS = ['comparison', 'base', 'head', 'both'] as const;
export type Showing = (typeof SHOWINGS)[number];

export interface Display {
  /** The page has to be drawn again. */
  onChange(): void;
  /** The same, and what it shows now is no longer the view. */
  onMove(): void;
}

export class Desk {
  readonly settings: SettingsStore;
  readonly address = new Address(() => [
    ...(this.apps.length > 1 && this.showing !== SHOWINGS[0] ? [['show', this.showing]] : []),
    ...this.apps.flatMap((app, index) => fieldsOf(app.place, index)),
  ]);
  readonly finder: Finder = new Finder(this);
  readonly apps: readonly App[];
  /** The one last clicked. The keys, the menus and the panels are its. */
  focused: App;
  /** With one trace it is "base". */
  showing: Showing = 'base';
  sheet: Sheet | undefined;
  /** Where the menu of a row was asked for, in the window. */
  sheetAt: Point | undefined;
  /** The panel that a command last brought up: a new object each time. */
  calledPanel: { readonly title: string } | undefined;

  constructor(
    traces: readonly { api: Api; trace: Trace }[],
    storedSettings: Stored,
    readonly display: Display,
  ) {
    this.settings = new SettingsStore(storedSettings, () => {
      for (const app of this.apps) app.followSettings();
      display.onMove();
    });
    this.apps = traces.map(({ api, trace }) => new App(this, api, trace));
    this.focused = this.apps[0];
  }

  /** Those whose timelines are on the page. */
  get shown(): readonly App[] {
    const { apps } = this;
    return { comparison: [], base: apps.slice(0, 1), head: apps.slice(1), both: apps }[
      this.showing
    ];
  }

  /** The one that zooming and panning by key are for. */
  get pointed(): App {
    return this.shown.find((app) => app.pointer) ?? this.focused;
  }

  get trouble(): string | undefined {
    return this.apps.find((app) => app.connection.trouble)?.connection.trouble;
  }

  focus(app: App): void {
    this.focused = app;
    this.display.onChange();
  }

  /** The back button undoes it. */
  show(showing: Showing): void {
    this.address.record(() => {
      this.turnTo(showing);
    });
  }

  private turnTo(showing: Showing): void {
    if (this.apps.length < 2 || showing === this.showing) return;
    this.showing = showing;
    this.sheet = undefined;
    if (this.shown.length === 1) this.focused = this.shown[0];
    for (const app of this.apps) app.point(undefined);
    this.display.onMove();
  }

  showSheet(sheet: Sheet | undefined, at?: Point): void {
    this.sheet = sheet;
    this.sheetAt = at;
    this.display.onChange();
  }

  showPanel(title: string): void {
    this.calledPanel = { title };
    this.settings.change({ showsPanels: true });
  }

  toggleSheet(sheet: Sheet): void {
    this.showSheet(this.sheet === sheet ? undefined : sheet);
  }

  /** Shows what the URL names. */
  followAddress(): void {
    this.turnTo(SHOWINGS.find((showing) => showing === readField('show')) ?? SHOWINGS[0]);
    for (const app of this.apps) app.restore(readPlace(app.api.index));
  }

  /** Call it after each picture. Returns whether that one was final and in full detail. */
  settle(): boolean {
    const unsettled = this.shown.filter((app) => !app.settle());
    this.address.update();
    return !unsettled.length && this.settings.isSettled && !this.finder.isSearching;
  }
}
