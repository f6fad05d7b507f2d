// Runs child processes: to their end, in the background, or on a pseudo-terminal.
import { spawn, spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

// Only a hang takes this long, however busy the machine is.
const PATIENCE_MS = 120_000;

const withDefaults = ({ env, ...options }) => ({
  timeout: PATIENCE_MS,
  killSignal: 'SIGKILL',
  ...options,
  env: { ...process.env, ...env },
});

/** Runs `argv` to its end and gives {status, signal, stdout, stderr}. `env` adds to our own. */
export function run([file, ...args], options = {}) {
  const { error, status, signal, stdout, stderr } = spawnSync(file, args, {
    encoding: 'utf8',
    maxBuffer: Infinity,
    ...withDefaults(options),
  });
  if (error) throw error;
  return { status, signal, stdout, stderr };
}

/** Polls until `check` gives something truthy, and returns that. */
export async function until(check) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(10)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${check}`);
}

/**
 * Starts `argv` in the background. `stdout` and `stderr` hold its output so far. `ended` gives what
 * run() does, once the process and all that inherited its output are gone.
 */
export function start([file, ...args], options = {}) {
  const child = spawn(file, args, withDefaults(options));
  let isOver = false;
  const running = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    write: (text) => child.stdin.write(text),
    kill: (signal) => child.kill(signal),
    /** Waits for `pattern` to appear on stdout, and gives the match. */
    expect: (pattern) =>
      until(() => {
        const match = running.stdout.match(pattern);
        if (match || !isOver) return match;
        throw new Error(`${file} never printed ${pattern}:\n${running.stdout}${running.stderr}`);
      }),
    ended: new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (status, signal) => {
        isOver = true;
        resolve({ status, signal, stdout: running.stdout, stderr: running.stderr });
      });
    }),
  };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => (running[name] += text));
  }
  return running;
}

export const shellQuote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Like start(), on a terminal: write() types, and `stdout` is all that the terminal was sent. */
export function startOnTerminal(argv, { columns = 100, env, ...options } = {}) {
  const command = `stty cols ${columns} rows 40; exec ${argv.map(shellQuote).join(' ')}`;
  return start(['script', '--quiet', '--return', '--flush', '--command', command, '/dev/null'], {
    ...options,
    env: { SHELL: '/bin/sh', TERM: 'xterm', ...env },
  });
}
