// Waits and the frames of stacks, in words.

import type { Code, Wait } from '../data/stacks';
import { baseName, formatDuration, formatTime } from '../lib/format';

const TITLES: Partial<Record<string, string>> = {
  lock: 'Waiting for a lock',
  condition: 'Waiting for a condition',
  join: 'Waiting for a thread or a process',
  sleep: 'Sleeping for a set time',
  poll: 'Waiting in a poll',
  file: 'Waiting for a file',
  pipe: 'Waiting for a pipe',
  socket: 'Waiting for a socket',
  page_fault: 'Waiting in a page fault',
  stopped: 'Stopped by a signal or a debugger',
  call: 'Waiting in a system call',
  processor: 'Preempted: ready, but without a processor',
};

const ROLES: Partial<Record<string, string>> = { lock: 'Held by', processor: 'Gave way to' };

export function titleOfWait({ kind }: Wait): string {
  return TITLES[kind] ?? 'Sleeping';
}

/** What the other thread did, as the name of a field. */
export function roleInWait({ kind }: Wait): string {
  return ROLES[kind] ?? 'Ended by';
}

/** All but the other thread. */
export function fieldsOfWait(wait: Wait): (readonly [string, string])[] {
  const fields = [
    ['Duration', formatDuration(wait.dur_ns)],
    ['Start', formatTime(wait.start_ns)],
    [wait.kind === 'processor' ? 'Gave way to' : 'For', wait.object ?? ''],
    ['System call', wait.call ?? ''],
  ] as const;
  return fields.filter(([, value]) => value);
}

/** "save.c:88", or without a line the name of the module. */
export function placeOf({ file, line, module }: Code & { module?: string | null }): string {
  return file && line ? `${baseName(file)}:${line}` : baseName(module ?? '');
}
