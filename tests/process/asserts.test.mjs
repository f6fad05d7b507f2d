// JD_ASSERT stops a test build at a broken invariant, and leaves no trace in any other.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { build, judderPath, root, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const MISUSE = `#include "base/map.h"
int main(void) {
    jd_map map = {0};
    jd_map_put(&map, 1, 0);
    return 0;
}`;

function runMisuse(...flags) {
  const program = tempFile('misuse');
  const sources = ['src/base/map.c', 'src/base/memory.c', '-x', 'c', '-'];
  const compiled = run(['cc', '-std=c11', '-Isrc', ...flags, '-o', program, ...sources], {
    cwd: root,
    input: MISUSE,
  });
  assert.equal(compiled.status, 0, compiled.stderr);
  const outcome = run(['sh', '-c', 'ulimit -c 0; "$0"; exit $?', program]);
  return { ...outcome, hasMessage: readFileSync(program).includes('the invariant') };
}

test('a broken invariant is named, and aborts', () => {
  const { status, stderr } = runMisuse('-DJUDDER_ASSERTS');
  assert.equal(status, 128 + 6);
  assert.match(stderr, /^judder: src\/base\/map\.c:\d+: the invariant 'value != 0' is broken$/m);
});

test('nothing of it is left otherwise, also without NDEBUG', () => {
  const { status, stderr, hasMessage } = runMisuse();
  assert.deepEqual({ status, stderr, hasMessage }, { status: 0, stderr: '', hasMessage: false });
});

test('the option reaches the executable and the client', () => {
  const cache = readFileSync(join(build, 'CMakeCache.txt'), 'utf8');
  const isOn = /^JUDDER_ASSERTS:BOOL=ON$/m.test(cache);
  for (const file of [judderPath, join(build, 'libjudder.a')]) {
    assert.equal(readFileSync(file).includes("the invariant '"), isOn, file);
  }
});

test('of the targets of make, only test turns it on', () => {
  const settings = { test: 'ON', all: 'OFF', bench: 'OFF', install: 'OFF', package: 'OFF' };
  for (const [target, setting] of Object.entries(settings)) {
    const { stdout } = run(['make', '--dry-run', target], { cwd: root });
    assert.deepEqual(
      stdout.match(/-DJUDDER_ASSERTS=\w+/g),
      [`-DJUDDER_ASSERTS=${setting}`],
      target,
    );
  }
});
