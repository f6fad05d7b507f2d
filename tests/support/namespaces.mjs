// Runs programs in namespaces of their own, as any user may.
import { run } from './processes.mjs';

/** The words that run a command under `unshare OPTIONS`, as the root of a user namespace. */
export const unshare = (...options) => ['unshare', '--map-root-user', '--fork', ...options];

/** Options for a test that needs the command `words`. Only the kernel's refusal skips it. */
export function needsNamespace(words) {
  const { stderr } = run([...words, 'true'], { env: { LC_ALL: 'C' } });
  return {
    skip: /unshare failed|uid_map|setgroups|Operation not permitted/.test(stderr) && stderr,
  };
}
