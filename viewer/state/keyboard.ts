import type { App } from './app';
import { commands, type Command } from './commands';

/** A key that comes up sooner makes exactly one step. */
const TAP_MS = 120;
const STEP_MS = 90;

export class Keyboard {
  /** When each key of a continuous command went down. */
  private readonly held = new Map<Command, number>();

  constructor(private readonly app: App) {}

  get isHolding(): boolean {
    return this.held.size > 0;
  }

  press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const command = commandFor(event);
    if (!command) return;
    event.preventDefault();
    if (this.held.has(command)) return;
    if (command.isContinuous) this.held.set(command, performance.now());
    command.run(this.app, 1);
  }

  release(event: KeyboardEvent): void {
    const command = commandFor(event);
    if (command) this.held.delete(command);
  }

  /** A window that has lost the focus hears of no release. */
  releaseAll(): void {
    this.held.clear();
  }

  advance(elapsedMs: number): void {
    for (const [command, since] of this.held)
      if (performance.now() - since > TAP_MS) command.run(this.app, elapsedMs / STEP_MS);
  }
}

function commandFor(event: KeyboardEvent): Command | undefined {
  return commands.find(({ key, code }) => (code ? code === event.code : key === event.key));
}
