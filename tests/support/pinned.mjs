// Compares the product with the lists in tests/data/release/.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { root } from './paths.mjs';

export const releaseData = join(root, 'tests/data/release');

/** Asserts that a list has just these lines, in any order, besides its comments. */
export function assertPinned(list, lines) {
  const pinned = readFileSync(join(releaseData, list), 'utf8').match(/^[^#\n].*/gm) ?? [];
  const without = (all, some) => all.filter((line) => !some.includes(line));
  const gone = without(pinned, lines);
  assert.ok(!gone.length, `these are released, and have to keep working:\n${gone.join('\n')}`);
  const added = without(lines, pinned);
  assert.ok(
    !added.length,
    `if these are to stay for good, add them to ${list}:\n${added.join('\n')}`,
  );
}
