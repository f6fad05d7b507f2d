// The one table of commands. The keyboard, the menus and the help all come from it.

import type { App } from './app';
import { SHOWINGS } from './desk';
import type { Step } from './navigator';
import { BUDGETS, DEPTH_LIMITS, type Settings } from './settings';
import { isFamily } from './tracks';

/** In the order of the help. "Tracks", "GPU", "View" and "Row" are menus too. */
export const SECTIONS = ['Move', 'Select', 'Tracks', 'GPU', 'Row', 'View', 'Page'] as const;

export interface Command {
  readonly title: string;
  /** By default "Page". */
  readonly section?: (typeof SECTIONS)[number];
  /** As the help shows it: "Ctrl+", "Alt+" or "Shift+", then KeyboardEvent.key or an arrow. */
  readonly key?: string;
  /** KeyboardEvent.code, for a key that is chosen for its place. */
  readonly code?: string;
  /** While its key is held, it runs on smoothly, with fractions of a step. */
  readonly isContinuous?: true;
  /** Its key works on the comparison of two traces too. */
  readonly needsNoTimeline?: true;
  /** The name of the choice of which it is one option. */
  readonly choice?: string;
  /** Makes it a checkbox, or the option of a choice that is in force. */
  readonly isOn?: (app: App) => boolean;
  readonly isEnabled?: (app: App) => boolean;
  readonly run: (app: App, steps: number) => void;
}

const ZOOM_STEP = 1.5;
const PAN_STEP = 0.12;
const PAGE_STEP = 0.85;

// ---- Kinds of command

function zoom(title: string, key: string, way: 1 | -1): Command {
  const run = (app: App, steps: number) => {
    app.zoom(ZOOM_STEP ** (way * steps));
  };
  return { title, key, code: `Key${key}`, isContinuous: true, run };
}

function pan(title: string, key: string, way: 1 | -1): Command {
  const run = (app: App, steps: number) => {
    app.pan(way * PAN_STEP * steps);
  };
  return { title, key, code: `Key${key}`, isContinuous: true, run };
}

function scroll(title: string, key: string, way: 1 | -1): Command {
  const run = (app: App) => {
    app.scrollTo(app.scroll + way * PAGE_STEP * app.pageHeight);
  };
  return { title, key, run };
}

function step(title: string, key: string, way: Step): Command {
  const run = (app: App) => {
    app.navigator.step(way);
  };
  return { title, key, run };
}

function hitch(title: string, key: string, way: 'next' | 'previous'): Command {
  const run = (app: App) => {
    app.navigator.goToHitch(way);
  };
  return { title, key, isEnabled: (app) => app.frameSet !== 0, run };
}

function kindSwitch(title: string, key: string, kind: string): Command {
  return {
    title,
    key,
    isOn: (app) => app.arrangement.isKindOn(kind),
    isEnabled: (app) => app.arrangement.hasKind(kind),
    run: (app) => {
      app.arrangement.toggleKind(kind);
    },
  };
}

type Flag = {
  [Name in keyof Settings]: Settings[Name] extends boolean ? Name : never;
}[keyof Settings];

function flag(title: string, key: string, name: Flag): Command {
  return {
    title,
    key,
    isOn: ({ desk }) => desk.settings.current[name],
    run: ({ desk }) => {
      desk.settings.change({ [name]: !desk.settings.current[name] });
    },
  };
}

function choice<Name extends keyof Settings>(
  title: string,
  name: Name,
  options: readonly (readonly [title: string, value: Settings[Name]])[],
): Command[] {
  return options.map(([option, value]) => ({
    title: option,
    choice: title,
    isOn: ({ desk }) => desk.settings.current[name] === value,
    run: ({ desk }) => {
      desk.settings.change({ [name]: value });
    },
  }));
}

function moveRow(title: string, key: string, side: 1 | -1): Command {
  const run = (app: App) => {
    app.moveCurrent(side);
  };
  return { title, key, isEnabled: hasRow, run };
}

function hasRow({ current }: App): boolean {
  return current !== undefined;
}

function inSection(section: Command['section'], members: readonly Command[]): Command[] {
  return members.map((command) => ({ ...command, section }));
}

/** One thing at a time, from the most fleeting to the most lasting. */
function dismiss(app: App): void {
  const { desk, selection } = app;
  if (desk.sheet) desk.showSheet(undefined);
  else if (desk.finder.isOpen) desk.finder.close();
  else
    app.jump(() => {
      app.moment = app.current = undefined;
      if (selection.highlight !== undefined) selection.highlightName(undefined);
      else if (selection.zone ?? selection.thread) selection.selectZone(undefined);
      else selection.selectRange(undefined);
    });
}

// ---- The table

export const commands: readonly Command[] = [
  ...inSection('Move', [
    zoom('Zoom in', 'W', 1),
    zoom('Zoom out', 'S', -1),
    pan('Pan to earlier', 'A', -1),
    pan('Pan to later', 'D', 1),
    scroll('Scroll up', 'PageUp', -1),
    scroll('Scroll down', 'PageDown', 1),
    {
      title: 'Fit the selection',
      key: 'F',
      run: (app) => {
        app.fitSelection();
      },
    },
    {
      title: 'Show the whole trace',
      key: 'Home',
      run: (app) => {
        app.goTo(app.camera.whole);
      },
    },
    {
      title: 'Pause or follow a recording',
      key: 'Space',
      run: ({ live }) => {
        live.toggle();
      },
    },
  ]),

  ...inSection('Select', [
    hitch('Next hitch, and why', 'N', 'next'),
    hitch('Previous hitch', 'Shift+N', 'previous'),
    step('Previous zone, frame or range', '←', 'previous'),
    step('Next zone, frame or range', '→', 'next'),
    step('Parent', '↑', 'parent'),
    step('First child', '↓', 'child'),
    {
      title: 'Select the zone’s range',
      key: 'Enter',
      run: (app) => {
        app.selectRangeOfZone();
      },
    },
    {
      title: 'Highlight zones of that name',
      key: 'H',
      run: ({ selection }) => {
        const name = selection.zone?.name;
        selection.highlightName(name === selection.highlight ? undefined : name);
      },
    },
    {
      title: 'Find',
      key: 'Ctrl+F',
      run: ({ desk }) => {
        desk.finder.open();
      },
    },
    { title: 'Close, or clear the selection', key: 'Escape', needsNoTimeline: true, run: dismiss },
  ]),

  ...inSection('Tracks', [
    kindSwitch('CPU tracks', 'U', 'thread'),
    kindSwitch('GPU tracks', 'Y', 'gpu'),
    kindSwitch('Script tracks', 'Shift+V', 'script'),
    kindSwitch('Counters', 'G', 'counter'),
    {
      title: 'Reset the tracks',
      run: (app) => {
        app.arrangement.reset();
      },
    },
  ]),

  ...inSection('GPU', [
    flag('Work track', '1', 'showsWork'),
    flag('Work shading', '2', 'shadesWork'),
    flag('Guide lines at work', '3', 'showsWorkGuides'),
    flag('Fences track', '4', 'showsFences'),
    flag('Guide lines at fences', '5', 'showsFenceGuides'),
    flag('Fence arrows', '6', 'showsArrows'),
  ]),

  ...inSection('Row', [
    {
      title: 'Pin to the top',
      key: 'P',
      isOn: ({ arrangement, current }) => current !== undefined && arrangement.isPinned(current),
      isEnabled: ({ current }) => current !== undefined && isFamily(current),
      run: ({ arrangement, current }) => {
        if (current && isFamily(current)) arrangement.togglePinned(current);
      },
    },
    {
      title: 'Collapse',
      key: 'O',
      isOn: ({ arrangement, current }) => current !== undefined && arrangement.isCollapsed(current),
      isEnabled: hasRow,
      run: ({ arrangement, current }) => {
        if (current) arrangement.toggleCollapsed(current);
      },
    },
    moveRow('Move up', 'Alt+↑', -1),
    moveRow('Move down', 'Alt+↓', 1),
    {
      title: 'Hide',
      key: 'Delete',
      isEnabled: hasRow,
      run: ({ arrangement, current }) => {
        if (current) arrangement.turn(arrangement.moverOf(current).key, false);
      },
    },
  ]),

  ...inSection('View', [
    flag('Compact mode', 'C', 'isCompact'),
    flag('Hide empty tracks', 'V', 'hidesEmpty'),
    flag('Flows', 'L', 'showsFlows'),
    flag('Panels', 'B', 'showsPanels'),
    {
      title: 'Next depth limit',
      key: 'X',
      run: ({ desk: { settings } }) => {
        const at = DEPTH_LIMITS.findIndex((limit) => limit === settings.current.depthLimit);
        settings.change({ depthLimit: DEPTH_LIMITS[(at + 1) % DEPTH_LIMITS.length] });
      },
    },
    ...choice(
      'Depth limit',
      'depthLimit',
      DEPTH_LIMITS.map((limit) => [limit ? String(limit) : 'None', limit]),
    ),
    ...choice('Colour', 'coloring', [
      ['Program’s', 'program'],
      ['Zone', 'zone'],
      ['System', 'system'],
      ['Duration', 'duration'],
    ]),
    ...choice(
      'Budget, fps',
      'budget',
      BUDGETS.map((rate) => [rate ? String(rate) : 'Auto', rate]),
    ),
    ...choice('Theme', 'theme', [
      ['Auto', 'system'],
      ['Light', 'light'],
      ['Dark', 'dark'],
    ]),
  ]),

  ...choice('Preset', 'preset', [
    ['Timing', 'timing'],
    ['Loading', 'loading'],
  ]),
  {
    title: 'Of two traces: the comparison, base, head or both',
    key: 'T',
    needsNoTimeline: true,
    run: ({ desk }) => {
      desk.show(SHOWINGS[(SHOWINGS.indexOf(desk.showing) + 1) % SHOWINGS.length]);
    },
  },
  {
    title: 'Show or hide this help',
    key: '?',
    needsNoTimeline: true,
    run: ({ desk }) => {
      desk.toggleSheet('keys');
    },
  },
];

/** What the mouse does, for the help. */
export const gestures: readonly { readonly title: string; readonly gesture: string }[] = [
  { title: 'Zoom about the pointer', gesture: 'Wheel' },
  { title: 'Scroll', gesture: 'Shift + wheel' },
  { title: 'Pan and scroll', gesture: 'Drag' },
  { title: 'Select', gesture: 'Click' },
  { title: 'Zoom to a zone', gesture: 'Double click' },
  { title: 'Select a range', gesture: 'Drag the ruler' },
  { title: 'Go to a frame', gesture: 'Click the strip' },
  { title: 'Reorder', gesture: 'Drag a name' },
];
