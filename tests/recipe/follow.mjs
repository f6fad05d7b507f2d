// follow.mjs DIRECTORY does what "Add a kind of event" in CONTRIBUTING.md says, to copies of the
// files that it names. It adds a program that makes the new call.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { root } from '../support/paths.mjs';

const MOST_EDITED_FILES = 3;
const PROGRAM = `#include <judder/judder.h>

int main(void) {
    judder_thread_name("Loader", 0);
    JUDDER_PAGE_LOAD("level.pak", 4096);
    JUDDER_PAGE_LOAD("<b>music</b>.ogg", 512);
    judder_event_("unheard_of", "", 1, 2, 3, 4);
    JUDDER_PAGE_LOAD("level.pak", 100);
    return 0;
}
`;

const [tree] = process.argv.slice(2);
const read = (path) => readFileSync(join(root, path), 'utf8');

function write(path, text) {
  mkdirSync(dirname(join(tree, path)), { recursive: true });
  writeFileSync(join(tree, path), text);
}

/** The lines are one that the file has, and then those to add after it. */
function edit([path, context, ...added]) {
  const lines = read(path).split('\n');
  const place = lines.indexOf(context.slice(1));
  assert.ok(place >= 0, `${path} lacks the line "${context}" of CONTRIBUTING.md`);
  lines.splice(place + 1, 0, ...added.map((line) => line.slice(1)));
  write(path, lines.join('\n'));
}

const [, recipe] = /^## Add a kind of event\n(.*?)^## /ms.exec(read('CONTRIBUTING.md'));
const [, path, source] = /The new file `(.*?)`.*?```c\n(.*?)```/s.exec(recipe);
const edits = /```diff\n(.*?)```/s.exec(recipe)[1].split(/^--- /m).slice(1);
assert.ok(edits.length <= MOST_EDITED_FILES);

cpSync(join(root, 'include'), join(tree, 'include'), { recursive: true });
write(path, source);
for (const one of edits) edit(one.trimEnd().split('\n'));
write('program.c', PROGRAM);
