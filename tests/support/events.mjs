import assert from 'node:assert/strict';

import { program, tempFile } from './paths.mjs';
import { run } from './processes.mjs';

/** Writes the trace that tests/browser/staged_events.c describes, with so many more events. */
export function stageEvents(more = 0) {
  const trace = tempFile('events.judder');
  assert.equal(run([program('staged_events'), trace, String(more)]).status, 0);
  return trace;
}
