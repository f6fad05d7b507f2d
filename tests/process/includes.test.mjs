// The linter of includes, on copies of the sources with one wrong line each.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { root, tempDir } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

function checkWith(files, header) {
  const copy = tempDir();
  for (const part of ['src/base', 'docs/internals/architecture.md', 'cmake/client.cmake']) {
    cpSync(join(root, part), join(copy, part), { recursive: true });
  }
  for (const file of [files].flat()) {
    mkdirSync(dirname(join(copy, file)), { recursive: true });
    appendFileSync(join(copy, file), `#include "${header}"\n`);
  }
  return run([join(root, 'scripts/check-includes'), copy]);
}

test('an include may point up the table', () => {
  const { status, stdout } = checkWith('src/formats/new.c', 'base/memory.h');
  assert.deepEqual([status, stdout], [0, '']);
});

test('a folder may have 20 sources, and no more', () => {
  const files = Array.from({ length: 21 }, (_, number) => `src/store/new_${number}.c`);
  assert.equal(checkWith(files.slice(1), 'base/memory.h').status, 0);
  const { status, stdout } = checkWith(files, 'base/memory.h');
  assert.notEqual(status, 0);
  assert.match(stdout, /src\/store has more than 20 sources/);
});

for (const [file, header, reason] of [
  ['src/store/new.c', 'analysis/zones.h', /is not above store/],
  ['src/store/new.c', '../cli/command.h', /is not above store/],
  ['src/client/os/new.c', 'base/memory.h', /is for the executable only/],
  ['src/base/macros.h', 'base/map.h', /is for the executable only/],
  ['src/base/printer.c', 'base/bytes.h', /is for the executable only/],
  ['src/record/new.c', 'client/runtime.h', /is for programs only/],
  ['src/adapters/new.c', 'base/macros.h', /only the public headers/],
  ['src/extras/new.c', 'base/macros.h', /extras is not in the table/],
]) {
  test(`${file} may not include ${header}`, () => {
    const { status, stdout } = checkWith(file, header);
    assert.notEqual(status, 0);
    assert.ok(stdout.startsWith(`${file}:`), stdout);
    assert.match(stdout, reason);
  });
}
