// Drives tests/programs/puppet.c, which lists the steps that it knows.
import { program } from './paths.mjs';

/** The command line for `steps`, which are separated by spaces. */
export const puppet = (steps) => [program('puppet'), ...steps.split(' ')];

/** Waits until the puppet under `running` is at the step wait=LABEL. */
export async function reach(running, label) {
  const [, pid] = await running.expect(new RegExp(`${label} (\\d+)\\r?\\n`));
  return { pid: Number(pid), resume: () => process.kill(Number(pid), 'SIGUSR1') };
}
