// The trace of tests/browser/staged_stacks.c, and the sources that it names.
import assert from 'node:assert/strict';
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { program, tempDir, tempFile } from './paths.mjs';
import { run } from './processes.mjs';
import { MARKUP } from './serving.mjs';

/** In seconds since 1970. */
export const RECORDED_AT = 1_600_000_000;

export const GAME_SOURCE = `#include "game.h"

static int fib(int n) {
    if (n < 2) return n;
    return fib(n - 1) + fib(n - 2);
}

static inline int square(int x) { return x * x; }

void load_save(void) {
    JUDDER_ZONE("loading");
    read(file, buffer, size); // café
    total += square(total);
    total += fib(30);
    puts("${MARKUP}\x1b[2J");
}

int main(void) {
    load_save();
    draw_all();
}

void save(void)
{
    JUDDER_ZONE("saving");
#if SAFE
    sync();
#endif
}

int last;
`;

export function stageStacks(...words) {
  const trace = tempFile();
  assert.equal(run([program('staged_stacks'), trace, ...words]).status, 0);
  return trace;
}

/** A new directory of files by their paths, all older than the recording. */
export function stageSources(files = { 'src/game.c': GAME_SOURCE }) {
  const directory = tempDir();
  for (const [name, text] of Object.entries(files)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    utimesSync(path, RECORDED_AT - 1, RECORDED_AT - 1);
  }
  return directory;
}
