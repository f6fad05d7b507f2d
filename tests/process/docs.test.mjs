// The manual is short, its links lead somewhere, its generated pages are current, and the code that
// it shows to contributors compiles.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';

import { build, root } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const manual = readdirSync(join(root, 'docs'), { recursive: true }).filter((name) =>
  name.endsWith('.md'),
);
const pages = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  ...manual.map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(root, page), 'utf8');
const proseOf = (page) => read(page).replace(/^ *```[^]*?^ *```/gm, '');

const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function linksOf(page) {
  return [...proseOf(page).matchAll(/\]\(([^)#:]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

test('every link leads to a file, and to a heading in it', () => {
  const isSound = ({ file, anchor }) =>
    existsSync(join(root, file)) && (!anchor || anchorsOf(file).includes(anchor));
  const broken = pages.flatMap((page) =>
    linksOf(page)
      .filter((link) => !isSound(link))
      .map(({ file, anchor }) => `${page}: ${file}#${anchor ?? ''}`),
  );
  assert.deepEqual(broken, []);
});

for (const name of readdirSync(join(root, 'src/manual/pages'))) {
  test(`docs/reference/${name} is what the code gives`, () => {
    const isCurrent =
      read(`docs/reference/${name}`) === readFileSync(join(build, 'pages', name), 'utf8');
    assert.ok(isCurrent, "it has drifted; run 'make reference' and commit the page");
  });
}

test('the hand-written pages stay under 25,000 words', () => {
  const isGenerated = (text) => text.startsWith('<!-- `make reference`');
  const written = pages
    .filter((page) => page !== 'CHANGELOG.md')
    .map(read)
    .filter((text) => !isGenerated(text));
  const words = written.join(' ').match(/\S+/g).length;
  assert.ok(words < 25_000, `they have ${words}; leave something out, or generate it`);
});

test('the README lists every page', () => {
  const listed = linksOf('README.md').map(({ file }) => file);
  assert.deepEqual(
    pages.slice(1).filter((page) => !listed.includes(page)),
    [],
  );
});

test('every source file that the manual names is there', () => {
  const named = manual.flatMap(
    (name) => proseOf(`docs/${name}`).match(/(?<=`)\w+\/[\w/.-]+\.(c|h|tsx?|mjs)(?=`)/g) ?? [],
  );
  assert.ok(named.length > 0);
  const exists = (path) =>
    ['', 'src', 'viewer'].some((folder) => existsSync(join(root, folder, path)));
  assert.deepEqual(
    named.filter((path) => !exists(path)),
    [],
  );
});

test('the examples in CONTRIBUTING.md compile', () => {
  const examples = [...read('CONTRIBUTING.md').matchAll(/^```c\n([^]*?)^```/gm)];
  assert.equal(examples.length, 3);
  const flags = '-std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -Iinclude -Isrc -fsyntax-only -x c -';
  for (const [, input] of examples) {
    const { status, stderr } = run(['cc', ...flags.split(' ')], { cwd: root, input });
    assert.equal(status, 0, stderr);
  }
});
