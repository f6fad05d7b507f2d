// scripts/setup on a pretended machine, whose package managers only note what they are asked.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';

import { root, tempDir } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const BUILD_TOOLS = { cmake: '', ninja: '', 'pkg-config': '' };
const NODE = { node: 'echo 20', npm: 'echo "npm $1"; mkdir -p node_modules' };
const debianLacking = (pattern) => ({
  'apt-get': 'echo "apt-get $*" >&2',
  'dpkg-query': `case $4 in ${pattern}) exit 1 ;; esac; echo install ok installed`,
  sudo: '"$@"',
});

/** A fresh checkout on a machine that has only `commands`, each given as a shell script. */
function machine(commands) {
  const [checkout, bin] = [tempDir(), tempDir()];
  mkdirSync(join(checkout, 'scripts'));
  copyFileSync(join(root, 'scripts/setup'), join(checkout, 'scripts/setup'));
  for (const name of ['cmp', 'cp', 'dirname', 'env', 'grep', 'id', 'mkdir', 'uname']) {
    symlinkSync(run(['which', name]).stdout.trim(), join(bin, name));
  }
  for (const [name, script] of Object.entries(commands)) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const lock = (content) => writeFileSync(join(checkout, 'package-lock.json'), content);
  lock('first');
  const options = { cwd: checkout, env: { PATH: bin } };
  const setup = (...jobs) => run(['./scripts/setup', ...jobs], options);
  return { setup, lock };
}

test('on Debian it installs just what is missing, and says so', () => {
  const { setup } = machine({
    ...debianLacking('libzstd-dev'),
    ...BUILD_TOOLS,
    ...NODE,
    groff: '',
  });
  const { status, stderr } = setup('build', 'test');
  assert.equal(status, 0);
  assert.match(stderr, /^setup: installing libzstd-dev clang chromium\S*\napt-get update/);
  assert.match(stderr, /^apt-get install .* libzstd-dev clang chromium(-headless-shell)?$/m);
});

test('npm ci runs once for each lock file, and otherwise there is not a word', () => {
  const { setup, lock } = machine({ ...debianLacking('none'), ...BUILD_TOOLS, ...NODE });
  assert.match(setup('build').stderr, /^setup: installing .* into node_modules\nnpm ci\n$/);
  assert.deepEqual(setup('build'), { status: 0, signal: null, stdout: '', stderr: '' });
  lock('second');
  assert.match(setup('build').stderr, /npm ci/);
});

test('Node is installed where there is none', () => {
  const { stderr } = machine({ ...debianLacking('none'), ...BUILD_TOOLS }).setup('build');
  assert.match(stderr, /^apt-get install .* nodejs npm$/m);
});

test('a Node that is too old is named', () => {
  const old = machine({ ...debianLacking('none'), ...BUILD_TOOLS, ...NODE, node: 'echo 12' });
  const { status, stderr } = old.setup('build');
  assert.equal(status, 1);
  assert.match(stderr, /Node 18 or later/);
});

test('elsewhere it lists what is needed, and lets the build try', () => {
  const { status, stderr } = machine(NODE).setup('build');
  assert.equal(status, 0);
  assert.match(stderr, /needs the equivalents of these Debian packages: cmake .* libzstd-dev/);
});
