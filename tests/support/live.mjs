// Recordings of tests/programs/performer.c that are watched while they run.
import { judderPath, program, tempDir, tempFile } from './paths.mjs';
import { start, until } from './processes.mjs';
import { fetchOnce } from './serving.mjs';

export const recordLive = (trace, ...rest) => [
  ...[judderPath, 'record', '--frequency=0', '--view', '--no-open', '-o', trace],
  ...rest,
];

/** Runs `judder record --view` for test `t`, and gives {running, url, trace}. */
export async function perform(
  t,
  { trace = tempFile(), launch = start, source = ['--', program('performer')] } = {},
) {
  const running = launch(recordLive(trace, ...source), { env: { XDG_CONFIG_HOME: tempDir() } });
  t.after(() => {
    running.kill('SIGTERM');
    return running.ended;
  });
  const [, url] = await running.expect(/^(http\S+)\r?\n/);
  return { running, url, trace };
}

export const getJson = async (url, route) => (await fetchOnce(`${url}api/${route}`)).json();

/** Fetches the editions of a served trace until one passes `check`, and gives that. */
export function untilEdition(url, check) {
  let after = '';
  return until(async () => {
    const trace = await getJson(url, `trace${after}`);
    after = `?after=${trace.edition}`;
    return check(trace) && trace;
  });
}
