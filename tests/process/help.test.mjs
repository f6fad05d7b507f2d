// The help, the suggestions, the man page and the bash completion.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';

import { stageRuns } from '../support/builds.mjs';
import { completion, listCommands, manPage } from '../support/help.mjs';
import { judder, record } from '../support/judder.mjs';
import { judderPath, program, root, tempDir } from '../support/paths.mjs';
import { run, shellQuote, startOnTerminal } from '../support/processes.mjs';

const commands = listCommands();
const names = commands.map(({ name }) => name);

describe('help', () => {
  test('--version is that of the header', () => {
    const header = readFileSync(join(root, 'include/judder/judder_base.h'), 'utf8');
    const numbers = header.match(/(?<=#define JUDDER_VERSION_[A-Z]+ )\d+/g);
    assert.equal(judder(['--version']).stdout, `judder ${numbers.join('.')}\n`);
  });

  test('each way of asking gives the same', () => {
    const overview = judder(['--help']);
    assert.equal(overview.status, 0);
    for (const args of [['-h'], ['help'], ['help', 'help'], ['--help', '--version']])
      assert.deepEqual(judder(args), overview);
    const { help } = commands.find(({ name }) => name === 'report');
    for (const line of ['report -h', 'help report', '--help report', 'report absent --help']) {
      assert.equal(judder(line.split(' ')).stdout, help);
    }
  });

  test('it fits 80 columns, but for examples, which are there to be copied', () => {
    const all = [judder(['--help']).stdout, ...commands.map(({ help }) => help)].join('');
    assert.deepEqual(all.match(/^(?! {2}judder ).{81,}/gm), null);
  });
});

describe('the examples', () => {
  const cwd = tempDir();
  const env = { PATH: `${dirname(judderPath)}:${process.env.PATH}` };
  const shell = (line) => run(['sh', '-c', line], { cwd, env });
  const runs = stageRuns({ scales: [1, 1, 1] });
  const allocated = record([program('pools'), 'game']).trace;
  symlinkSync(dirname(stageRuns()[0]), join(cwd, 'main'));
  symlinkSync(dirname(stageRuns()[0]), join(cwd, 'branch'));
  writeFileSync(join(cwd, 'perf.rules'), 'frame p99 budget 20ms\n');
  writeFileSync(join(cwd, 'game'), `#!/bin/sh\nexec ${shellQuote(program('puppet'))} ticks=3\n`, {
    mode: 0o755,
  });
  assert.equal(shell('JUDDER_RING=game.ring ./game').status, 0);

  // These would wait for the user, or touch a process or a port that is not the test's.
  const isOnlyParsed = (example) => /^judder (view|symbolize)|--view|--pid|--listen/.test(example);

  for (const { name, examples } of commands) {
    test(`of ${name} work`, () => {
      assert.ok(examples.length > 0);
      for (const example of examples) {
        for (const [index, file] of ['run', 'before', 'after'].entries())
          copyFileSync(runs[index], join(cwd, `${file}.judder`));
        if (name === 'memory') copyFileSync(allocated, join(cwd, 'run.judder'));
        // A bad flag ends the parsing before it gets to --help.
        const { status, stderr } = shell(
          isOnlyParsed(example) ? example.replace(/ -- .*|$/, ' --help') : example,
        );
        assert.equal(status, 0, `${example}\n${stderr}`);
      }
    });
  }
});

describe('a suggestion', () => {
  const cases = [
    ['reprot', 'report'],
    ['frame', 'frames'],
    ['reg', 'registers'],
    ['INFO', 'info'],
    ['hlep', 'help'],
    ['help veiw', 'view'],
    ['version', '--version'],
    ['--verison', '--version'],
    ['-v', '--version'],
    ['export', 'convert'],
    ['diff', 'compare'],
    ['README.md', 'judder view README.md'],
    ['report --therad Main', '--thread'],
    ['report -json', '--json'],
    ['report --comp', '--compensate'],
    ['report --by tre', 'tree'],
    ['report --sort=worst_lap', 'worst-lap'],
    ['convert --format pefetto', 'perfetto'],
    ['top', null],
    ['report -x', null],
    ['report --foo', null],
    ['report --by colour', null],
    [`report --${'x'.repeat(500)}`, null],
  ];
  for (const [line, meant] of cases) {
    test(`for ${line.slice(0, 30)} is ${meant ?? 'left out'}`, () => {
      const { status, stdout, stderr } = judder(line.split(' '), { cwd: root });
      assert.deepEqual({ status, stdout }, { status: 2, stdout: '' });
      assert.equal(stderr.match(/did you mean (.*)\?/)?.[1] ?? null, meant);
    });
  }
});

describe('the man page', () => {
  const render = (columns) =>
    run(['groff', '-man', '-ww', '-Tascii', '-P-cbou', `-rLL=${columns}n`, manPage]);

  test('gives groff nothing to warn of', () => {
    for (const columns of [78, 120]) {
      const { status, stderr } = render(columns);
      assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
    }
  });

  test('has every flag and example under its command', () => {
    const sections = render(200).stdout.split(/^ {3}(?=\w)/m);
    for (const { name, flags, examples } of commands) {
      const section = sections.find((text) => text.startsWith(`${name}\n`));
      const options = flags
        .filter(({ flag }) => flag !== '--help')
        .map(({ flag, value }) => (value ? `${flag} ${value}` : flag));
      for (const text of [...options, ...examples]) assert.ok(section.includes(text), text);
    }
  });
});

describe('completion', () => {
  const cwd = tempDir();
  mkdirSync(join(cwd, 'runs'));
  for (const name of ['run.judder', 'a b.judder']) writeFileSync(join(cwd, name), '');

  /** What is offered for the last word of `line`, which is split as bash would. */
  function offers(line) {
    const script = `source "$1"; shift; COMP_WORDS=(judder "$@"); COMP_CWORD=$#
      _judder; for offer in "\${COMPREPLY[@]}"; do echo "$offer"; done`;
    const words = line.replace(/=(?=.)/, '= ').replace('=', ' =');
    // Without --norc, bash takes the socket on its stdin for a remote login, and reads bashrc.
    const { stdout, stderr } = run(
      ['bash', '--norc', '-uc', script, 'bash', completion, ...words.split(' ')],
      { cwd },
    );
    assert.equal(stderr, '');
    return stdout.split('\n').filter(Boolean).sort();
  }

  test('offers every command, and every flag and choice of each', () => {
    assert.deepEqual(offers(''), [...names, 'help', '--help', '--version'].sort());
    for (const { name, flags } of commands) {
      assert.deepEqual(offers(`${name} --`), flags.map(({ flag }) => flag).sort());
      for (const { flag, value } of flags.filter((each) => /^[a-z].*\|/.test(each.value ?? '')))
        assert.deepEqual(offers(`${name} ${flag} `), value.split('|').sort());
    }
  });

  const cases = [
    ['help re', ['record', 'registers', 'report']],
    ['help report ', []],
    ['nothing ', ['--help']],
    ['report ru', ['run.judder', 'runs']],
    ['report --by tree ru', ['run.judder', 'runs']],
    ['report --by=tree ru', ['run.judder', 'runs']],
    ['report --by=t', ['tree']],
    ['report --columns=', ['extended', 'short']],
    ['report --kind gp', ['gpu', 'gpu_work']],
    ['report --depth ', []],
    ['report --thread --', []],
    ['report -- --', []],
    ['record -o a', ['a b.judder']],
    ['record --sysfs ru', ['runs']],
    ['record --listen host : 7700 --on', ['--once']],
    ['record -- compge', ['compgen']],
    ['record -- game --', []],
    ['record game run.', ['run.judder']],
    ['check --base runs run.', ['run.judder']],
    ['check --base runs --hea', ['--head']],
  ];
  for (const [line, expected] of cases) {
    test(`of judder ${line}`, () => assert.deepEqual(offers(line), expected));
  }

  test('fills in a line that is typed into bash', async () => {
    const bash = startOnTerminal(['bash', '--norc', '-i'], {
      cwd,
      env: { PS1: 'ready> ', HISTFILE: '', INPUTRC: '/dev/null' },
    });
    await bash.expect(/ready> /);
    bash.write(
      `source ${shellQuote(completion)}; judder() { printf '[%s]' "$@"; }; PS1=$((6*7))\n`,
    );
    await bash.expect(/\D42$/);
    bash.write('judder repo\t--by=tr\t--so\tse\ta\\ \t\n');
    const [line] = await bash.expect(/\[report\].*\](?=.*42$)/s);
    bash.write('exit\n');
    await bash.ended;
    assert.equal(line, '[report][--by=tree][--sort][self][a b.judder]');
  });
});
