// Reads the commands, their flags and their examples from judder's help.
import assert from 'node:assert/strict';
import { join } from 'node:path';

import { judder } from './judder.mjs';
import { build } from './paths.mjs';

export const manPage = join(build, 'share/man/man1/judder.1');
export const completion = join(build, 'share/bash-completion/completions/judder');

function describe(name) {
  const { status, stdout: help, stderr } = judder([name, '--help']);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  const flags = [...help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)(?: (\S+))?(?: {2}|$)/gm)].map(
    ([, alias, flag, value]) => ({ alias, flag, value }),
  );
  return { name, help, flags, examples: help.match(/(?<=^ {2})judder .*/gm) ?? [] };
}

/** Gives {name, help, flags: [{flag, alias, value}], examples} for each command. */
export const listCommands = () =>
  judder(['--help'])
    .stdout.match(/(?<=^ {2})\w+/gm)
    .map(describe);
