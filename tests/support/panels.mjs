import assert from 'node:assert/strict';

import { program, tempFile } from './paths.mjs';
import { run } from './processes.mjs';

export const MS = 1e6;

/** Writes the trace that tests/browser/staged_panels.c describes. */
export function stagePanels(...args) {
  const trace = tempFile('panels.judder');
  assert.equal(run([program('staged_panels'), trace, ...args]).status, 0);
  return trace;
}
