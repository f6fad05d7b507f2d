// No sources may use each other in a circle, so that each can be read after those that it calls.
// The uses are the symbols that one object file takes from another.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { test } from 'node:test';

import { build, root, tempDir } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

// The store's reader repairs a file by querying it, and its writer reads back what it has written.
// The files of the hook library share one state, and call each other both ways.
// The list of features is how the lower layers reach them without naming any.
const CHECKED = /^src\/(?!store\/|hooks\/|features\/features\.c)/;
// The system's files publish and compare its address, and call nothing through it.
const IDENTITY = 'jd_own_runtime';

// From each source to those that it uses, each with one of the symbols.
function readUses(sourceOfObject) {
  const { status, stdout, stderr } = run(['nm', '-A', '-g', '-P', ...sourceOfObject.keys()]);
  assert.equal(status, 0, stderr);
  const definers = new Map();
  const needs = [];
  for (const [, object, symbol, type] of stdout.matchAll(/^(.+): (\S+) (\w)/gm)) {
    if (type === 'U') needs.push([sourceOfObject.get(object), symbol]);
    else definers.set(symbol, sourceOfObject.get(object));
  }
  const uses = new Map([...sourceOfObject.values()].map((source) => [source, new Map()]));
  for (const [source, symbol] of needs) {
    const used = definers.get(symbol);
    if (used && symbol !== IDENTITY) uses.get(source).set(used, symbol);
  }
  return uses;
}

// At least one circle of each tangle, in words.
function findCircles(uses) {
  const circles = [];
  const finished = new Set();
  function visit(source, path) {
    if (path.includes(source)) {
      const members = [...path.slice(path.indexOf(source)), source];
      const steps = members.slice(1).map((to, i) => `${uses.get(members[i]).get(to)} of ${to}`);
      circles.push(`${source} uses ${steps.join(', which uses ')}`);
    } else if (!finished.has(source)) {
      for (const used of uses.get(source).keys()) visit(used, [...path, source]);
      finished.add(source);
    }
  }
  for (const source of uses.keys()) visit(source, []);
  return circles;
}

test('a circle is found, and named with its symbols', () => {
  const directory = tempDir();
  const sources = {
    'a.c': 'int b(void); int a(void) { return b(); }',
    'b.c': 'extern int (*table)(void); int b(void) { return table(); }',
    'c.c': 'int a(void); int (*table)(void) = a;',
    'd.c': 'int a(void), b(void); int d(void) { return a() + b(); }',
  };
  for (const [name, text] of Object.entries(sources)) writeFileSync(join(directory, name), text);
  assert.equal(run(['cc', '-c', ...Object.keys(sources)], { cwd: directory }).status, 0);
  const circlesOf = (...names) =>
    findCircles(
      readUses(new Map(names.map((name) => [join(directory, `${name}.o`), `${name}.c`]))),
    );
  assert.deepEqual(circlesOf('a', 'b', 'd'), []);
  assert.deepEqual(circlesOf('a', 'b', 'c', 'd'), [
    'a.c uses b of b.c, which uses table of c.c, which uses a of a.c',
  ]);
});

test('the sources outside the store and the hook library have no circle', () => {
  const sourceOfObject = new Map();
  for (const entry of JSON.parse(readFileSync(join(build, 'compile_commands.json'), 'utf8'))) {
    const source = relative(root, entry.file);
    const object = resolve(entry.directory, entry.command.match(/ -o (\S+)/)[1]);
    if (CHECKED.test(source) && existsSync(object)) sourceOfObject.set(object, source);
  }
  const uses = readUses(sourceOfObject);
  for (const source of ['client/runtime.c', 'adapters/lua/open.c', 'formats/import/import.c']) {
    assert.ok(uses.get(`src/${source}`)?.size, `${source} has not been built`);
  }
  assert.deepEqual(findCircles(uses), []);
});
