import { commands, type Command } from './commands';
import type { Desk } from './desk';

/** A key that comes up sooner makes exactly one step. */
const TAP_MS = 120;
const STEP_MS = 90;

const KEY_NAMES: Partial<Record<string, string>> = {
  ' ': 'Space',
  ArrowLeft: '←',
  ArrowRight: '→',
  ArrowUp: '↑',
  ArrowDown: '↓',
};

export class Keyboard {
  /** When each key of a continuous command went down. */
  private readonly held = new Map<Command, number>();

  constructor(private readonly desk: Desk) {}

  get isHolding(): boolean {
    return this.held.size > 0;
  }

  press(event: KeyboardEvent): void {
    const command = commandFor(event);
    if (!command || event.defaultPrevented || isForControl(event)) return;
    if (!this.desk.shown.length && !command.needsNoTimeline) return;
    event.preventDefault();
    if (this.held.has(command)) return;
    if (command.isContinuous) this.held.set(command, performance.now());
    const app = command.isContinuous ? this.desk.pointed : this.desk.focused;
    if (command.isEnabled?.(app) !== false) command.run(app, 1);
  }

  release(event: KeyboardEvent): void {
    for (const command of this.held.keys())
      if (command.code === event.code) this.held.delete(command);
  }

  /** A window that has lost the focus hears of no release. */
  releaseAll(): void {
    this.held.clear();
  }

  advance(elapsedMs: number): void {
    for (const [command, since] of this.held)
      if (performance.now() - since > TAP_MS) command.run(this.desk.pointed, elapsedMs / STEP_MS);
  }
}

/** A layout with another script has no Latin letters, so its letters go by their place. */
function latinKeyOf({ key, code }: KeyboardEvent): string {
  const isOtherScript = /^(?!\p{Script=Latin})\p{Letter}$/u.test(key);
  return isOtherScript && code.startsWith('Key') ? code.slice('Key'.length) : key;
}

/** The key as the table of commands spells it. A sign such as "?" has its Shift in it already. */
function chordOf(event: KeyboardEvent): string {
  const { ctrlKey, metaKey, altKey, shiftKey } = event;
  const key = latinKeyOf(event);
  const isSign = key.length === 1 && key.toUpperCase() === key.toLowerCase();
  return [
    ctrlKey || metaKey ? 'Ctrl+' : '',
    altKey ? 'Alt+' : '',
    shiftKey && !isSign ? 'Shift+' : '',
    KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key),
  ].join('');
}

function commandFor(event: KeyboardEvent): Command | undefined {
  const chord = chordOf(event);
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
  return commands.find(({ key, code }) => (code ? isPlain && code === event.code : key === chord));
}

/** Whether the field or button that has the focus has its own use for the key. */
function isForControl(event: KeyboardEvent): boolean {
  const { target, key } = event;
  if (!(target instanceof Element) || ['Escape', 'Ctrl+F'].includes(chordOf(event))) return false;
  if (target.matches('textarea, select, input:not([type=checkbox])')) return true;
  if (key === ' ') return target.matches('button, summary, input');
  return key === 'Enter' && target.matches('button, a, summary');
}
