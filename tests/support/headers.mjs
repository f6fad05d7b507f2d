// What the public headers declare, as Clang sees them.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { root } from './paths.mjs';
import { run } from './processes.mjs';

const directory = join(root, 'include/judder');
const headers = readdirSync(directory).filter((name) => name.endsWith('.h'));

/** The text of all of them. */
export const headerText = headers.map((name) => readFileSync(join(directory, name))).join('\n');

function clang(...flags) {
  const forPrograms = ['', '_pthread', '_lua', '_vulkan', '_opengl', '_opencl'];
  const input = forPrograms.map((part) => `#include <judder/judder${part}.h>\n`).join('');
  const lua = run(['pkg-config', '--cflags-only-I', 'lua5.4']).stdout.trim().split(/\s+/);
  const argv = ['clang', '-x', 'c', '-Iinclude', '-DCL_TARGET_OPENCL_VERSION=120', ...lua];
  const { status, stdout, stderr } = run([...argv, ...flags, '-'], { cwd: root, input });
  assert.equal(status, 0, stderr);
  return stdout;
}

const childrenOf = (node, kind) => (node.inner ?? []).filter((child) => child.kind === kind);

/** Names that end in an underscore serve the macros. */
export const isForPrograms = (name) => !name.endsWith('_');

const typed = (kind, name, { type }) => ({ kind, name, details: type.qualType });

// For each kind of node, what compiled programs depend on.
const DECLARES = {
  FunctionDecl: (node) =>
    isForPrograms(node.name) || node.storageClass !== 'static'
      ? typed('function', node.name, node)
      : [],
  VarDecl: (node) => typed('variable', node.name, node),
  TypedefDecl: (node) =>
    node.type.qualType.endsWith(node.name) ? [] : typed('type', node.name, node),
  RecordDecl: (node) =>
    childrenOf(node, 'FieldDecl').map((field, place) =>
      typed('field', `${node.name} ${place} ${field.name}`, field),
    ),
  EnumDecl: (node) =>
    childrenOf(node, 'EnumConstantDecl').map(({ name, inner }, place) => ({
      kind: 'constant',
      name: `${node.name} ${inner?.[0].value ?? place} ${name}`,
      details: '',
    })),
};

/** Each function, variable, type, field, constant and macro, as {kind, name, details}. */
export function declarations() {
  const dump = clang(
    '-fsyntax-only',
    '-Xclang',
    '-ast-dump=json',
    '-Xclang',
    '-ast-dump-filter=judder_',
  );
  const nodes = dump.match(/^\{$.*?^\}$/gms).map((text) => JSON.parse(text));
  const declared = nodes.flatMap((node) => DECLARES[node.kind](node));
  const macros = [...clang('-E', '-dM').matchAll(/^#define (JUDDER_\w+)(\(.*?\))?/gm)]
    .filter(([, name]) => isForPrograms(name) && !name.endsWith('_H'))
    .map(([, name, parameters]) => ({ kind: 'macro', name, details: parameters ?? '' }));
  return [...declared, ...macros];
}
