// The one table of commands. The keyboard and the help both come from it.

import type { App } from './app';

export interface Command {
  readonly title: string;
  /** As the help shows it. */
  readonly key: string;
  /** KeyboardEvent.code, for a key that is chosen for its place. Others go by KeyboardEvent.key. */
  readonly code?: string;
  /** While its key is held, it runs on smoothly, with fractions of a step. */
  readonly isContinuous?: true;
  readonly run: (app: App, steps: number) => void;
}

const ZOOM_STEP = 1.5;
const PAN_STEP = 0.12;
const PAGE_STEP = 0.85;

export const commands: readonly Command[] = [
  {
    title: 'Zoom in',
    key: 'W',
    code: 'KeyW',
    isContinuous: true,
    run: (app, steps) => {
      app.zoom(ZOOM_STEP ** steps);
    },
  },
  {
    title: 'Zoom out',
    key: 'S',
    code: 'KeyS',
    isContinuous: true,
    run: (app, steps) => {
      app.zoom(ZOOM_STEP ** -steps);
    },
  },
  {
    title: 'Pan to earlier',
    key: 'A',
    code: 'KeyA',
    isContinuous: true,
    run: (app, steps) => {
      app.pan(-PAN_STEP * steps);
    },
  },
  {
    title: 'Pan to later',
    key: 'D',
    code: 'KeyD',
    isContinuous: true,
    run: (app, steps) => {
      app.pan(PAN_STEP * steps);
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
    title: 'Scroll up',
    key: 'PageUp',
    run: (app) => {
      app.scrollTo(app.scroll - PAGE_STEP * app.pageHeight);
    },
  },
  {
    title: 'Scroll down',
    key: 'PageDown',
    run: (app) => {
      app.scrollTo(app.scroll + PAGE_STEP * app.pageHeight);
    },
  },
  {
    title: 'Show or hide this help',
    key: '?',
    run: (app) => {
      app.showSheet(app.sheet === 'keys' ? undefined : 'keys');
    },
  },
  {
    title: 'Close the help or the diagnostics',
    key: 'Escape',
    run: (app) => {
      app.showSheet(undefined);
    },
  },
];

/** What the mouse does, for the help. */
export const gestures: readonly { readonly title: string; readonly gesture: string }[] = [
  { title: 'Zoom about the pointer', gesture: 'Wheel' },
  { title: 'Pan and scroll', gesture: 'Drag' },
  { title: 'Scroll', gesture: 'Shift + wheel' },
  { title: 'Zoom to a zone', gesture: 'Double click' },
  { title: 'Go to a frame', gesture: 'Click in the strip' },
];
