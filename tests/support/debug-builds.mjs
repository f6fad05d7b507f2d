// Builds the sampled programs with options that a test chooses.
import assert from 'node:assert/strict';
import { join } from 'node:path';

import { judder } from './judder.mjs';
import { judderPath, root, tempDir, tempFile } from './paths.mjs';
import { run, start } from './processes.mjs';

export const SOURCE = 'tests/programs/sampled/busy.c';

export function succeed(argv, options) {
  const { status, stdout, stderr } = run(argv, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** Builds busy.c in a directory of its own, where any .dwo file goes too. */
export function build(command) {
  const cwd = tempDir();
  const words = [...command.split(' '), '-O2', '-fno-omit-frame-pointer', '-D_GNU_SOURCE', '-w'];
  succeed([...words, '-c', join(root, SOURCE), '-o', 'busy.o'], { cwd });
  succeed([...words, 'busy.o', '-o', 'busy', '-pthread', '-ldl'], { cwd });
  return join(cwd, 'busy');
}

export function startSampling(target) {
  const trace = tempFile();
  const options = ['--frequency=0', '--sample', '1000', '-o', trace];
  return { trace, recorder: start([judderPath, 'record', ...options, ...target]) };
}

/** The stacks of the samples so far, one on each line. The trace need not exist yet. */
export const stacksSoFar = (trace) =>
  judder(['sql', trace, 'SELECT DISTINCT stack FROM stack_sample', '--csv']).stdout.replaceAll(
    '"',
    '',
  );
