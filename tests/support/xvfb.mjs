// An X server with no screen, for one test file.
import { start } from './processes.mjs';

/** Gives its `pid`, the `display` for DISPLAY, and `stop()`, which the caller has to await. */
export async function startXvfb() {
  const options = '-displayfd 1 -nolisten tcp -noreset -screen 0 640x480x24'.split(' ');
  const server = start(['Xvfb', ...options], { timeout: 900_000 });
  const [, number] = await server.expect(/^(\d+)\n/);
  return {
    pid: server.pid,
    display: `:${number}`,
    stop() {
      server.kill('SIGCONT');
      server.kill('SIGTERM');
      return server.ended;
    },
  };
}
