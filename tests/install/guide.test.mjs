// The commands in the guide work, when typed one by one after an installation.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { build, root, tempDir } from '../support/paths.mjs';
import { start } from '../support/processes.mjs';
import { assertServesViewer, directoryWith, sh, usingPrefix } from './newcomer.mjs';

const prefix = tempDir();
sh('cmake --install "$BUILD" --prefix "$PREFIX"', {
  env: { BUILD: build, PREFIX: prefix, DESTDIR: undefined },
});

const blocksOf = (page, language) =>
  [...page.matchAll(new RegExp(`^\`{3}${language}\n(.*?)^\`{3}$`, 'gms'))].map(([, text]) => text);

/** A block of C starts with the name of its file. */
const filesOf = (page) =>
  Object.fromEntries(blocksOf(page, 'c').map((text) => [text.match(/^\/\/ (\S+)\n/)[1], text]));

/** Each command of the page, with the lines that the page shows after it. */
const stepsOf = (page) =>
  blocksOf(page, 'console')
    .flatMap((text) => text.split(/^\$ /m).slice(1))
    .map((text) => text.trimEnd().split('\n'))
    .map(([command, ...shown]) => ({ command, shown }));

/** Times differ from run to run, and with them the widths. The headings of tables stay. */
function headingsOf(lines) {
  const startsTable = (line, index) => !lines[index - 1] && /^[a-z][a-z %\d]*$/.test(line);
  return lines.filter(startsTable).map((line) => line.replace(/ +/g, ' '));
}

async function assertWorks({ command, shown }, options) {
  const { status, stdout, stderr } = await start(['sh', '-ec', command], options).ended;
  // The verdict on real runs depends on what else the machine is doing.
  const statuses = command.startsWith('judder check ') ? [0, 1, 3] : [0];
  assert.ok(statuses.includes(status), `${command} gave ${status}:\n${stderr}`);

  const printed = stdout + stderr;
  assert.equal(printed.length > 0, shown.length > 0, `${command} printed:\n${printed}`);
  const found = headingsOf(printed.split('\n'));
  for (const heading of headingsOf(shown))
    assert.ok(found.includes(heading), `${command} lacks "${heading}":\n${printed}`);
}

// The programs mostly sleep, so the pages run at once. install.test.mjs follows install.md.
describe('the guide', { concurrency: true }, () => {
  for (const name of readdirSync(join(root, 'docs/guide'))) {
    if (name === 'install.md') continue;
    test(name, async () => {
      const page = readFileSync(join(root, 'docs/guide', name), 'utf8');
      const options = { cwd: directoryWith(filesOf(page)), env: usingPrefix(prefix) };
      symlinkSync(build, join(options.cwd, 'build'));
      const steps = stepsOf(page);
      assert.ok(steps.some(({ shown }) => shown.length));
      for (const step of steps) {
        if (step.command.startsWith('judder view '))
          await assertServesViewer(step.command, options);
        else await assertWorks(step, options);
      }
    });
  }
});
