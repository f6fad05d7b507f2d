// What a newcomer has: the manual's snippets, a directory of their own, and a few tools.
import assert from 'node:assert/strict';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { build, root, tempDir } from '../support/paths.mjs';
import { run, start } from '../support/processes.mjs';
import { fetchOnce } from '../support/serving.mjs';

/** The first block in `language` under a heading of a page of the manual. */
export function snippet(page, heading, language) {
  const sections = readFileSync(join(root, page), 'utf8').split(/^#{2,} /m);
  const section = sections.find((text) => text.startsWith(`${heading}\n`));
  const block = section?.match(new RegExp(`^\`{3}${language}\n(.*?)^\`{3}$`, 'ms'));
  assert.ok(block, `${page} has no ${language} block under "${heading}"`);
  return block[1];
}

/** Runs a shell script, which has to succeed without a word on stderr, and gives its output. */
export function sh(script, options = {}) {
  const { status, stdout, stderr } = run(['/bin/sh', '-ec', script], options);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' }, `${script}\n${stdout}${stderr}`);
  return stdout;
}

/** A new directory with these files. */
export function directoryWith(files) {
  const directory = tempDir();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  return directory;
}

/** A PATH with a compiler, CMake, git and what those call: no Node, npm or pkg-config. */
export function barePath() {
  const tools = `cc c++ as ld ar ranlib cmake ninja git git-upload-pack sh uname basename sed`;
  const bin = tempDir();
  for (const name of tools.split(' '))
    symlinkSync(sh(`command -v ${name}`).trim(), join(bin, name));
  return bin;
}

/**
 * The URL of a repository with the client's part of the working tree, committed or not, which
 * itself need not be a repository.
 */
export function repositoryOfWorkingTree() {
  const repository = tempDir();
  const env = {
    GIT_DIR: join(repository, '.git'),
    GIT_INDEX_FILE: join(repository, '.git/index'),
    GIT_WORK_TREE: root,
    GIT_CONFIG_GLOBAL: '/dev/null',
  };
  sh(
    `git init --quiet --initial-branch=main
     git add CMakeLists.txt cmake include src
     git -c user.name=test -c user.email= commit --quiet --message=test
     git config --unset core.worktree`,
    { cwd: root, env },
  );
  return `file://${repository}`;
}

export const libraries = (prefix) => sh(`dirname "$(find "${prefix}" -name libjudder.a)"`).trim();

/** The environment of one who has installed under `prefix`, and whose browser does nothing. */
export function usingPrefix(prefix) {
  const browser = tempDir();
  symlinkSync('/bin/true', join(browser, 'xdg-open'));
  return {
    PATH: `${prefix}/bin:${browser}:${process.env.PATH}`,
    PKG_CONFIG_PATH: join(libraries(prefix), 'pkgconfig'),
    XDG_CONFIG_HOME: tempDir(),
  };
}

export async function assertServesViewer(command, options) {
  const viewer = start(['/bin/sh', '-c', `exec env ${command}`], options);
  try {
    const [url] = await viewer.expect(/^http\S+(?=\n)/);
    const page = await (await fetchOnce(url)).text();
    const script = await fetchOnce(new URL(page.match(/<script[^>]* src="([^"]+)"/)[1], url));
    assert.equal(await script.text(), readFileSync(join(build, 'viewer/viewer.js'), 'utf8'));
  } finally {
    viewer.kill('SIGINT');
  }
  assert.equal((await viewer.ended).status, 0);
}
