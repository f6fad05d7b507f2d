// The C API keeps what it has released. tests/data/release/ has the lists that are compared here.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { except } from '../support/checks.mjs';
import { declarations, headerText, isForPrograms } from '../support/headers.mjs';
import { assertPinned } from '../support/pinned.mjs';
import { build, root } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

describe('the public API', except(['address', 'thread'], 'a sanitizer adds symbols'), () => {
  const declared = declarations();
  const namesOf = (kind) =>
    declared.filter((one) => one.kind === kind && isForPrograms(one.name)).map(({ name }) => name);

  test('the headers declare what api.txt lists', () => {
    const lines = declared.map(({ kind, name, details }) => `${kind} ${name} ${details}`.trim());
    assertPinned('api.txt', lines.sort());
  });

  test('the libraries export what symbols.txt lists', () => {
    const exportsOf = (library, scope) =>
      run(['nm', scope, '--defined-only', '--format=just-symbols', join(build, library)])
        .stdout.split('\n')
        // In a static library, those with jd_ only join its own files.
        .filter((symbol) => /^\w+$/.test(symbol) && (scope === '-D' || !symbol.startsWith('jd_')))
        .map((symbol) => `${library} ${symbol}`)
        .sort();
    const adapters = ['lua', 'opencl', 'opengl', 'vulkan'].map((api) => `libjudder_${api}.a`);
    assertPinned('symbols.txt', [
      ...exportsOf('libjudder.so', '-D'),
      ...adapters.flatMap((library) => exportsOf(library, '-g')),
    ]);
  });

  test('each function has a comment', () => {
    const hasComment = (name) =>
      new RegExp(`^//.*\\n\\w[\\w *]*\\b${name}\\(`, 'm').test(headerText);
    assert.ok(!hasComment('judder_begin_'));
    assert.deepEqual(
      namesOf('function').filter((name) => !hasComment(name)),
      [],
    );
  });

  test('each function and macro is in a program that the tests run', () => {
    const find = ['find', 'tests', 'examples/gpu', '-name', '*.c', '-o', '-name', '*.cpp'];
    const files = run(find, { cwd: root }).stdout.trim().split('\n');
    const code = files.map((file) => readFileSync(join(root, file), 'utf8')).join('\n');
    const used = new Set(code.replace(/\/\/.*/g, '').match(/\bjudder_\w+/gi));
    assert.deepEqual(
      [...namesOf('function'), ...namesOf('macro')].filter((name) => !used.has(name)),
      [],
    );
  });
});
