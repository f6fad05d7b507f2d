// The linter of includes, on copies of the sources with one wrong line each.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';

import { build, root, tempDir } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

function checkWith(files, line) {
  const copy = tempDir();
  for (const part of ['src/base', 'docs/internals/architecture.md', 'cmake/client.cmake']) {
    cpSync(join(root, part), join(copy, part), { recursive: true });
  }
  for (const file of [files].flat()) {
    mkdirSync(dirname(join(copy, file)), { recursive: true });
    appendFileSync(join(copy, file), `${line}\n`);
  }
  return run([join(root, 'scripts/check-includes'), copy]);
}

test('an include may point up the table', () => {
  const { status, stdout } = checkWith('src/formats/new.c', '#include "base/memory.h"');
  assert.deepEqual([status, stdout], [0, '']);
});

test('a folder may have 20 sources, and no more', () => {
  const files = Array.from({ length: 21 }, (_, number) => `src/store/new_${number}.c`);
  assert.equal(checkWith(files.slice(1), '#include "base/memory.h"').status, 0);
  const { status, stdout } = checkWith(files, '#include "base/memory.h"');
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
  ['src/event/new.c', 'os/files.h', /is not above event/],
  ['src/cli/new.c', 'record/observer/linux/rings.h', /is for one system only/],
  ['src/store/new.c', 'base/os/linux.h', /is for one system only/],
  ['src/extras/new.c', 'base/macros.h', /extras is not in the table/],
]) {
  test(`${file} may not include ${header}`, () => {
    const { status, stdout } = checkWith(file, `#include "${header}"`);
    assert.notEqual(status, 0);
    assert.ok(stdout.startsWith(`${file}:`), stdout);
    assert.match(stdout, reason);
  });
}

for (const line of [
  '#include <unistd.h>',
  '#  include <sys/stat.h>',
  '#define _GNU_SOURCE',
  'unsigned __int128 product;',
  'static long double area;',
  'pthread_mutex_lock(&lock);',
]) {
  test(`${line} belongs in a folder for a system`, () => {
    const { status, stdout } = checkWith('src/store/file/new.c', line);
    assert.notEqual(status, 0);
    assert.match(stdout, /^src\/store\/file\/new\.c:1: .* belongs in a folder called os/);
    assert.equal(checkWith('src/store/file/linux/new.c', line).stdout, '');
  });
}

test('ISO C, the libraries and comments may stand anywhere', () => {
  const lines = '#include <stdio.h>\n#include <zstd.h>\nint sum; // no long double';
  const { status, stdout } = checkWith('src/store/new.c', lines);
  assert.deepEqual([status, stdout], [0, '']);
});

test('only the folders for a system are compiled with more than ISO C in sight', () => {
  const commands = JSON.parse(readFileSync(join(build, 'compile_commands.json'), 'utf8'));
  const sources = commands.filter(({ file }) => relative(root, file).startsWith('src/'));
  const isForSystem = (file) => /\/(os|linux|posix|windows)\//.test(relative(root, file));
  const wrong = sources.filter(
    ({ file, command }) =>
      !isForSystem(file) && /-D_\w+_SOURCE|-std=gnu/.test(command.replace('-D_FORTIFY_SOURCE', '')),
  );
  assert.ok(sources.length > 100);
  assert.deepEqual(
    wrong.map(({ file }) => file),
    [],
  );
});
