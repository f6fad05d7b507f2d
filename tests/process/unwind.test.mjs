// The unwinder on real stacks, as each compiler lays them out. tests/programs/unwound has the checks.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { build, root, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const PROBES = '-fstack-clash-protection';
const FRAMED = '-fno-omit-frame-pointer';

const isInstalled = (command) => run(['sh', '-c', `command -v ${command}`]).status === 0;

// A build is a compiler with its options, and then those of the linker.
const machines = [
  {
    name: 'this machine',
    library: join(build, 'tests/unwound/libunwound.a'),
    linker: 'gcc',
    runner: [],
    steps: process.arch === 'x64' ? 500 : 6,
    builds: [
      ['gcc -O2'],
      ['gcc -O2', '-static'],
      ['gcc -O0'],
      [`gcc -O2 ${FRAMED} ${PROBES}`],
      ['clang -O2', isInstalled('ld.lld') ? '-fuse-ld=lld' : '-no-pie'],
      ['clang -O0'],
      [`clang -O2 ${FRAMED} ${PROBES}`],
    ],
  },
  {
    name: 'arm64',
    library: join(build, 'tests/ports/arm64/unwound/libunwound.a'),
    linker: 'aarch64-linux-gnu-gcc',
    runner: ['qemu-aarch64', '-L', '/usr/aarch64-linux-gnu'],
    steps: 6,
    builds: [
      ['aarch64-linux-gnu-gcc -O2', '-static'],
      [`aarch64-linux-gnu-gcc -O0 ${PROBES} -mbranch-protection=standard`],
      ['clang --target=aarch64-linux-gnu -O2 -mbranch-protection=pac-ret+b-key'],
    ],
  },
];

function succeed(argv) {
  const { status, stdout, stderr } = run(argv);
  assert.equal(status, 0, stderr);
  return stdout;
}

for (const { name, library, linker, runner, steps, builds } of machines) {
  const skip = !existsSync(library) && 'not built: that takes its cross compiler, and no sanitizer';
  describe(name, { skip }, () => {
    for (const [compiling, linking = '-pie'] of builds) {
      const compiler = compiling.split(' ');
      test(`${compiling} ${linking}`, { skip: !isInstalled(compiler[0]) }, () => {
        const program = tempFile('unwound');
        const scenes = join(root, 'tests/programs/unwound/scenes.c');
        succeed([...compiler, '-D_GNU_SOURCE', '-fPIE', '-c', scenes, '-o', `${program}.o`]);
        succeed([linker, ...linking.split(' '), `${program}.o`, library, '-o', program]);
        const tally = JSON.parse(succeed([...runner, program]));
        assert.ok(tally.compared > 50 && tally.blocked > 30, 'scenes were left out');
        assert.ok(tally.instructions >= steps, 'instructions were left out');
      });
    }
  });
}
