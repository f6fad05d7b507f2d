// Where the sources, the build and a test's own files are.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const build = resolve(root, process.env.JUDDER_BUILD ?? 'build');
export const judderPath = join(build, 'judder');

/** The executable built from tests/programs/NAME.c or NAME.cpp. */
export const program = (name) => join(build, 'tests', name);

const scratch = mkdtempSync(join(tmpdir(), 'judder-test-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** A new, empty directory that lasts until this process exits. */
export const tempDir = () => mkdtempSync(join(scratch, 'd'));

/** A path in a directory of its own, at which there is no file yet. */
export const tempFile = (name = 'trace.judder') => join(tempDir(), name);

/** Copies the executable and its hook library into `directory`, and gives the executable's path. */
export function copyJudder(directory) {
  for (const name of ['judder', 'hooks']) {
    cpSync(join(build, name), join(directory, name), { recursive: true, verbatimSymlinks: true });
  }
  return join(directory, 'judder');
}
