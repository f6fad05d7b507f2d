// The header and the libraries, as the build of another project meets them.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertClean, callCounts, except } from '../support/checks.mjs';
import { record } from '../support/judder.mjs';
import { build, program, root, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const plainBuild = except(['address', 'thread'], 'the libraries would need their sanitizer');

const words = (text) => text.trim().split(/\s+/);
const strict = `-Wall -Wextra -Wpedantic -Werror -Wshadow -Wconversion -Wsign-conversion -Wundef
  -Wcast-qual -Wcast-align -Wdouble-promotion -Wredundant-decls -Wwrite-strings -Wformat=2`;
const c = `-x c -std=c11 ${strict} -Wstrict-prototypes -Wmissing-prototypes -Wc++-compat`;
const cpp = `-x c++ -std=c++11 ${strict} -Wold-style-cast -Wzero-as-null-pointer-constant -Weffc++`;
const compilers = {
  gcc: words(`gcc ${c}`),
  clang: words(`clang ${c} -Wcomma -Wmissing-variable-declarations`),
  'g++': words(`g++ ${cpp} -Wlogical-op`),
  'clang++': words(`clang++ ${cpp} -Wcomma -Wextra-semi`),
};
const linkages = {
  static: ['-O2', join(build, 'libjudder.a'), '-pthread', '-lm'],
  shared: ['-O0', `-L${build}`, `-Wl,-rpath,${build}`, '-ljudder', '-pthread'],
};

function compile(compiler, source, flags) {
  const output = tempFile('program');
  const argv = [...compiler, '-Iinclude', `tests/programs/${source}`, '-x', 'none', ...flags];
  const { status, stderr } = run([...argv, '-o', output], { cwd: root });
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return output;
}

const symbols = (...args) => words(run(['nm', '--format=just-symbols', ...args]).stdout);

for (const [name, compiler] of Object.entries(compilers)) {
  describe(name, plainBuild, () => {
    for (const [linkage, flags] of Object.entries(linkages)) {
      test(`builds every call without a warning, with the ${linkage} library`, () => {
        const { trace } = record([compile(compiler, 'api.c', flags)]);
        assertClean(trace, { frames: 3, spans: 3, flows: 2, counters: 3, messages: 4 });
        assert.deepEqual(callCounts(trace), callCounts(record([program('api')]).trace));
      });
    }

    test('JUDDER_DISABLE leaves no symbol, evaluates nothing and warns of nothing', () => {
      const [api, evaluation] = ['api.c', 'evaluation.c'].map((source) =>
        compile(compiler, source, ['-O0', '-DJUDDER_DISABLE', '-pthread']),
      );
      assert.deepEqual(
        symbols('--extern-only', api).filter((symbol) => symbol.includes('judder')),
        [],
      );
      assert.equal(run([api]).status, 0);
      assert.equal(run([evaluation]).stdout, ' clock=0');
    });
  });
}

test('the header serves C99', plainBuild, () => {
  for (const compiler of [compilers.gcc, compilers.clang])
    compile([...compiler, '-std=c99'], 'api.c', linkages.static);
});

describe('the compiler refuses', plainBuild, () => {
  const compiles = (compiler, body, ...flags) => {
    const input = `#include <judder/judder.h>\nvoid f(const char *text) { ${body}; }\n`;
    const argv = [...words(compiler), '-fsyntax-only', '-Iinclude', ...flags, '-'];
    return run(argv, { cwd: root, input }).status === 0;
  };

  // Each has to compile with a literal for @, so that it fails for the right reason without.
  const calls = [
    'JUDDER_ZONE(@)',
    'JUDDER_ZONE_IN(@, "name")',
    'JUDDER_ZONE_DYNAMIC(zone, @, text)',
    'JUDDER_BEGIN(zone, @)',
    'JUDDER_BEGIN_IN(zone, @, "name")',
    'JUDDER_BEGIN_DYNAMIC(zone, @, text)',
    'JUDDER_FRAME_NAMED(@)',
    'JUDDER_COUNTER(@, 1)',
    'JUDDER_COUNTER_IN(@, "name", 1)',
    'JUDDER_COUNTER_WITH("system", "name", @, 1)',
  ];
  const allWithLiterals = calls.map((call) => `{ ${call.replace('@', '"literal"')}; }`).join('');

  for (const compiler of ['gcc -x c', 'g++ -x c++']) {
    for (const mode of ['-UJUDDER_DISABLE', '-DJUDDER_DISABLE']) {
      test(`a name that is not a literal: ${compiler} ${mode}`, () => {
        assert.ok(compiles(compiler, allWithLiterals, mode));
        const accepted = calls.filter((call) =>
          compiles(compiler, call.replace('@', 'text'), mode),
        );
        assert.deepEqual(accepted, []);
      });
    }

    test(`JUDDER_END on a scoped zone: ${compiler}`, () => {
      const ending = (macro) => `${macro}(zone, "system", "name", 0); JUDDER_END(zone)`;
      assert.ok(compiles(compiler, ending('JUDDER_BEGIN_WITH'), '-Werror'));
      assert.ok(!compiles(compiler, ending('JUDDER_ZONE_WITH'), '-Werror'));
    });
  }
});

describe('the libraries', plainBuild, () => {
  const shared = join(build, 'libjudder.so');

  test('the shared one exports only judder_ symbols', () => {
    const exported = symbols('--dynamic', '--defined-only', shared);
    assert.ok(exported.includes('judder_thread_name'));
    assert.deepEqual(
      exported.filter((symbol) => !symbol.startsWith('judder_')),
      [],
    );
  });

  test('the static one defines only judder_ and jd_ symbols', () => {
    const defined = symbols('--extern-only', '--defined-only', join(build, 'libjudder.a'));
    assert.ok(defined.includes('judder_thread_name'));
    assert.deepEqual(
      defined.filter((symbol) => !/^(judder|jd)_|\.o:$/.test(symbol)),
      [],
    );
  });

  test('the shared one needs only the C library', () => {
    const needed = run(['objdump', '-p', shared]).stdout.match(/(?<=NEEDED +)\S+/g);
    assert.ok(needed.includes('libc.so.6'));
    assert.deepEqual(
      needed.filter((library) => !/^(libc|libm|libpthread|ld-linux.*)\.so/.test(library)),
      [],
    );
  });
});
