// What the user has chosen, for all traces. The server keeps it between runs.

import { request } from '../data/api';
import { COLORINGS, type Coloring } from '../lib/color';

/** It rises only when a key changes its meaning. A new key or value needs no new version. */
const VERSION = 1;
/** The server's limit. */
const MOST_BYTES = 64 * 1024;

const THEMES = ['system', 'light', 'dark'] as const;
const PRESETS = ['timing', 'loading'] as const;
/** 0 is none. */
export const DEPTH_LIMITS = [0, 4, 1] as const;
/** In frames per second. 0 is the rate that the trace seems to aim for. */
export const BUDGETS = [0, 30, 60, 90, 120, 144] as const;

/** By the keys of state/tracks.ts, the oldest first. */
export type ByKey<Value> = Readonly<Partial<Record<string, Value>>>;

export interface Settings {
  readonly theme: (typeof THEMES)[number];
  readonly coloring: Coloring;
  readonly preset: (typeof PRESETS)[number];
  readonly depthLimit: number;
  readonly budget: number;
  /** The name of the set in the strip. A trace without it shows its main set. */
  readonly frameSet: string;
  readonly isCompact: boolean;
  readonly hidesEmpty: boolean;
  readonly showsFlows: boolean;
  readonly showsPanels: boolean;
  readonly showsWork: boolean;
  readonly shadesWork: boolean;
  readonly showsWorkGuides: boolean;
  readonly showsFences: boolean;
  readonly showsFenceGuides: boolean;
  readonly showsArrows: boolean;
  /** As a share of the window's. 0 is the default. */
  readonly panelHeight: number;
  /** What has been switched on or off in each preset. */
  readonly timing: ByKey<boolean>;
  readonly loading: ByKey<boolean>;
  readonly pinned: ByKey<boolean>;
  readonly collapsed: ByKey<boolean>;
  /** Places among siblings. They have fractions, so that a move changes only one. */
  readonly ranks: ByKey<number>;
}

/** What the file holds. Null if that is not JSON. */
export type Stored = Readonly<Record<string, unknown>> | null;

const BY_KEY = ['timing', 'loading', 'pinned', 'collapsed', 'ranks'];

function entriesOf(value: unknown): [string, unknown][] {
  return value && typeof value === 'object' ? Object.entries(value) : [];
}

/** The file may have been edited, so whatever makes no sense becomes its default. */
function parse(stored: NonNullable<Stored>): Settings {
  const oneOf = <Value>(name: string, values: readonly Value[]) =>
    values.find((value) => value === stored[name]) ?? values[0];
  const byKey = <Value>(name: string, example: Value) =>
    Object.fromEntries(
      entriesOf(stored[name]).filter(([, value]) => typeof value === typeof example),
    ) as ByKey<Value>;
  return {
    theme: oneOf('theme', THEMES),
    coloring: oneOf('coloring', COLORINGS),
    preset: oneOf('preset', PRESETS),
    depthLimit: oneOf('depthLimit', DEPTH_LIMITS),
    budget: oneOf('budget', BUDGETS),
    frameSet: typeof stored.frameSet === 'string' ? stored.frameSet : '',
    isCompact: stored.isCompact === true,
    hidesEmpty: stored.hidesEmpty === true,
    showsFlows: stored.showsFlows !== false,
    showsPanels: stored.showsPanels !== false,
    showsWork: stored.showsWork !== false,
    shadesWork: stored.shadesWork !== false,
    showsWorkGuides: stored.showsWorkGuides === true,
    showsFences: stored.showsFences !== false,
    showsFenceGuides: stored.showsFenceGuides === true,
    showsArrows: stored.showsArrows !== false,
    panelHeight: typeof stored.panelHeight === 'number' ? stored.panelHeight : 0,
    timing: byKey('timing', true),
    loading: byKey('loading', true),
    pinned: byKey('pinned', true),
    collapsed: byKey('collapsed', true),
    ranks: byKey('ranks', 0),
  };
}

/** Keys pile up from trace to trace. When they no longer fit, the oldest are left out. */
function serialise(settings: object): string {
  for (let kept = 1024; ; kept >>= 1) {
    const fields = entriesOf(settings).map(([name, value]): [string, unknown] => [
      name,
      BY_KEY.includes(name)
        ? Object.fromEntries(entriesOf(value).filter((_, i, all) => i >= all.length - kept))
        : value,
    ]);
    const text = JSON.stringify({ version: VERSION, ...Object.fromEntries(fields) }, null, 1);
    if (!kept || new Blob([text]).size <= MOST_BYTES) return text;
  }
}

/** A copy in which `key` is the newest, or is gone if `value` is undefined. */
export function withKey<Value>(map: ByKey<Value>, key: string, value?: Value): ByKey<Value> {
  const others = Object.entries(map).filter(([each]) => each !== key);
  return Object.fromEntries(value === undefined ? others : [...others, [key, value]]);
}

export async function fetchSettings(): Promise<Stored> {
  const response = await request('api/settings');
  return (await response.json().catch(() => null)) as Stored;
}

function isLater({ version }: NonNullable<Stored>): boolean {
  return typeof version === 'number' && version > VERSION;
}

/** The rest of the file stays as it is, since other pages and later releases write it too. */
async function writeSettings(fields: Partial<Settings>): Promise<void> {
  const stored = await fetchSettings();
  if (!stored) throw new Error('viewer.json is not valid JSON; mend it or delete it');
  if (isLater(stored)) throw new Error('viewer.json is from a later version of Judder');
  await request('api/settings', { method: 'PUT', body: serialise({ ...stored, ...fields }) });
}

export class SettingsStore {
  /** Replaced by each change. */
  current: Settings;
  /** Why the last change was not saved. */
  problem: string | undefined;
  private unsaved: Partial<Settings> = {};
  private isSaving = false;

  constructor(
    stored: Stored,
    private readonly onChange: () => void,
  ) {
    this.current = parse(stored && !isLater(stored) ? stored : {});
  }

  get isSettled(): boolean {
    return !this.isSaving;
  }

  change(fields: Partial<Settings>): void {
    this.current = { ...this.current, ...fields };
    this.unsaved = { ...this.unsaved, ...fields };
    if (!this.isSaving) void this.save();
    this.onChange();
  }

  /** One write at a time, so that the last change is the last to be written. */
  private async save(): Promise<void> {
    this.isSaving = true;
    for (let tried; tried !== this.current;) {
      tried = this.current;
      try {
        await writeSettings(this.unsaved);
        if (tried === this.current) this.unsaved = {};
        this.problem = undefined;
      } catch (error) {
        this.problem = error instanceof Error ? error.message : String(error);
      }
    }
    this.isSaving = false;
    this.onChange();
  }
}
