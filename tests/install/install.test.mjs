// The packages, and each way of adding the client, used outside the checkout as the manual says.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { build, judderPath, root, tempDir } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';
import {
  assertServesViewer,
  barePath,
  directoryWith,
  libraries,
  repositoryOfWorkingTree,
  sh,
  snippet,
  usingPrefix,
} from './newcomer.mjs';

const EXAMPLE = snippet('README.md', 'Profile your program', 'c');
const ADAPTERS = readFileSync(join(root, 'tests/install/adapters.c'), 'utf8');
const STRICT = '-std=c11 -Wall -Wextra -Wpedantic -Werror';
const manual = (heading, language) => snippet('docs/guide/install.md', heading, language);
const lines = (text) => text.split('\n').filter(Boolean);
const filesIn = (cwd) => lines(sh(`find . ! -type d -printf '%P\n' | sort`, { cwd }));

// Other tests are running what has been built, so `all` must not be made again.
const make = (words) =>
  sh(`make --no-print-directory --old-file=all BUILD="$BUILD" ${words}`, {
    cwd: root,
    env: { BUILD: build, MAKEFLAGS: '', MFLAGS: '', DESTDIR: undefined },
  });

const version = run([judderPath, '--version']).stdout.match(/\d+\.\d+\.\d+/)[0];
const packages = lines(make('package'));
const [tarball, deb] = ['.tar.gz', '.deb'].map((end) => packages.find((at) => at.endsWith(end)));
const needs = (tool) => ({
  skip: run(['sh', '-c', `command -v ${tool}`]).status !== 0 && `there is no ${tool}`,
});

function unpack(command, archive, inner) {
  const cwd = tempDir();
  sh(command, { cwd, env: { ARCHIVE: archive } });
  return join(cwd, inner);
}
const packaged = unpack('tar -xf "$ARCHIVE" --strip-components=1', tarball, '.');
const bare = { PATH: `${packaged}/bin:${barePath()}` };

/** Records a program with the `judder` that `env` finds, and gives the calls on each path. */
function callsOf(program, cwd, env) {
  const script = `judder record --frequency=0 -o calls.judder -- ${program} >/dev/null
                  judder report calls.judder --by path --json`;
  const { rows } = JSON.parse(sh(script, { cwd, env }));
  return Object.fromEntries(rows.map((row) => [row.path.join('/'), row.count]));
}

// What the example gives with the library of the build, for all other ways to match.
const expected = (() => {
  const cwd = directoryWith({ 'game.c': EXAMPLE });
  sh(`cc game.c -I"${root}/include" "${build}/libjudder.a" -pthread -lm -o game`, { cwd });
  return callsOf('./game', cwd, { PATH: build });
})();
const assertProfiles = (program, cwd, env = bare) =>
  assert.deepEqual(callsOf(program, cwd, env), expected);
const assertHasLuaZone = (program, cwd) =>
  assert.deepEqual(callsOf(program, cwd, bare), { 'from Lua': 1 });

/** Types the README's commands, one by one. */
async function followReadme(prefix) {
  const options = { cwd: directoryWith({ 'game.c': EXAMPLE }), env: usingPrefix(prefix) };
  const commands = lines(snippet('README.md', 'Profile your program', 'sh').replaceAll('\\\n', ''));
  const views = (command) => /^judder view /.test(command);
  assert.ok(commands.some(views));
  let printed = '';
  for (const command of commands) {
    if (views(command)) await assertServesViewer(command, options);
    else printed += sh(`exec 2>&1\n${command}`, options);
  }
  for (const path of Object.keys(expected)) assert.ok(printed.includes(path.split('/').at(-1)));
  assertProfiles('./game', options.cwd, options.env);
}

function assertIsWhole(prefix) {
  const files = filesIn(prefix).map((file) =>
    file.replace(/^lib64|\.gz$/, '').replace(/^\//, 'lib/'),
  );
  const wanted = [
    ...filesIn(join(root, 'include/judder')).map((name) => `include/judder/${name}`),
    'share/judder/tracy/public',
    ...['a', 'so', 'so.1', `so.${version}`].map((ending) => `lib/libjudder.${ending}`),
    ...['LICENSE', 'docs/guide/install.md', 'notices/preact'].map(
      (name) => `share/doc/judder/${name}`,
    ),
    'lib/judder/libjudder_hooks.so',
    'lib/judder/libjudder_marks.so',
    'lib/judder/vulkan/implicit_layer.d/judder.json',
    'share/man/man1/judder.1',
    'share/bash-completion/completions/judder',
  ];
  assert.deepEqual(
    wanted.filter((file) => !files.includes(file)),
    [],
  );
  const places = [root, `${build}/`].flatMap((place) => ['-e', place]);
  assert.equal(run(['grep', '-rlF', ...places, prefix]).stdout, '');
}

test('the example has nested zones', () => {
  assert.ok(Object.keys(expected).some((path) => path.includes('/')));
});

describe('the tarball', () => {
  test('is whole, and names no directory of the build', () => assertIsWhole(packaged));
  test('lets one follow the README', () => followReadme(packaged));

  test('leaves only the libraries that the manual names to the system', needs('dpkg-deb'), () => {
    const loaded = sh(`ldd "${packaged}/bin/judder"`);
    const needed = sh(`objdump -p "${packaged}/bin/judder"`).match(/(?<=NEEDED +)\S+/g);
    const usual = /^(lib(c|m|z|zstd|sqlite3|dw|elf|gcc_s)|ld-linux.*)\.so/;
    for (const name of needed.filter((name) => !usual.test(name))) {
      assert.ok(loaded.includes(`${name} => ${packaged}/`), `${name} in\n${loaded}`);
    }
    assert.ok(readdirSync(join(packaged, 'share/doc/judder/notices')).join().includes('civetweb'));
  });
});

describe('the .deb', needs('dpkg-deb'), () => {
  const prefix = deb && unpack('dpkg-deb -x "$ARCHIVE" .', deb, 'usr');
  test('is whole, and names no directory of the build', () => assertIsWhole(prefix));
  test('lets one follow the README', () => followReadme(prefix));

  test('has its version, its dependencies and the trigger for ldconfig', () => {
    const field = (name) => sh(`dpkg-deb --field "${deb}" ${name}`).trim();
    assert.equal(field('Version'), version);
    for (const name of ['libc6', 'libcivetweb', 'libsqlite3', 'libzstd', 'libdw']) {
      assert.match(field('Depends'), new RegExp(`(^|, )${name}`));
    }
    assert.match(sh(`dpkg-deb --info "${deb}" triggers`), /ldconfig/);
  });
});

describe('make install', () => {
  test('gives a tree that works after it has been moved', async () => {
    const [stage, moved] = [tempDir(), join(tempDir(), 'moved')];
    make(`install DESTDIR="${stage}" PREFIX=/opt/judder`);
    renameSync(join(stage, 'opt/judder'), moved);
    assert.deepEqual(filesIn(stage), []);
    assertIsWhole(moved);
    await followReadme(moved);
  });

  test('is undone by make uninstall, which leaves the files of others', () => {
    const prefix = tempDir();
    make(`install PREFIX="${prefix}"`);
    sh('touch bin/other include/judder/mine.h', { cwd: prefix });
    make(`uninstall PREFIX="${prefix}"`);
    assert.deepEqual(filesIn(prefix), ['bin/other', 'include/judder/mine.h']);
    assert.equal(sh('find . -name judder', { cwd: prefix }), './include/judder\n');
  });
});

describe('pkg-config', () => {
  const env = usingPrefix(packaged);

  test('links the static library, or the shared one by its soname', () => {
    const cwd = directoryWith({ 'game.c': EXAMPLE });
    const command = manual('pkg-config', 'sh');
    assert.equal(sh('pkg-config --modversion judder', { env }).trim(), version);
    sh(command, { cwd, env });
    assertProfiles('./game', cwd);
    sh(command.replace('judder', 'judder-shared'), { cwd, env });
    assert.match(sh('objdump -p game', { cwd }), /NEEDED +libjudder\.so\.1$/m);
    assertProfiles('./game', cwd, { ...bare, LD_LIBRARY_PATH: libraries(packaged) });
  });

  test('links the adapters', () => {
    const cwd = directoryWith({ 'game.c': ADAPTERS });
    const withGpus = '--libs judder-vulkan judder-opengl judder-opencl';
    sh(manual('Lua', 'sh').replace('--libs', withGpus), { cwd, env });
    assertHasLuaZone('./game', cwd);
  });
});

describe('CMake, with no Node and no pkg-config', () => {
  const url = repositoryOfWorkingTree();
  const luaFlags = (option) => sh(`pkg-config ${option} lua5.4`).trim();
  const WITH_LUA = `add_library(lua INTERFACE)
    target_compile_options(lua INTERFACE ${luaFlags('--cflags')})
    target_link_libraries(lua INTERFACE ${luaFlags('--libs')})
    ${manual('Lua', 'cmake')}`;
  const WITH_THE_REST = `add_executable(adapters adapters.cpp)
    target_link_libraries(adapters judder::lua judder::vulkan judder::opengl judder::opencl)
    add_executable(shared game.cpp)
    target_link_libraries(shared judder::shared)`;

  /** Builds a project in C or CXX that has a clone in judder/, and `text` after its target `game`. */
  function buildProject(language, text) {
    const source = language === 'C' ? 'game.c' : 'game.cpp';
    const cwd = directoryWith({
      [source]: EXAMPLE,
      'adapters.cpp': ADAPTERS,
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
        project(game ${language})
        set(JUDDER_URL ${url})
        add_executable(game ${source})
        ${text}`,
    });
    sh(
      `git clone --quiet ${url} judder
       cmake -B build -G Ninja
       cmake --build build`,
      { cwd, env: { ...bare, GIT_DIR: undefined, GIT_INDEX_FILE: undefined } },
    );
    assertProfiles('build/game', cwd);
    return cwd;
  }

  test('find_package, from C', () => void buildProject('C', manual('find_package', 'cmake')));
  test('find_package, from C++', () => void buildProject('CXX', manual('find_package', 'cmake')));

  for (const way of ['find_package', 'add_subdirectory']) {
    test(`${way} gives a project in C++ the shared library and the adapters`, () => {
      const cwd = buildProject('CXX', WITH_LUA + manual(way, 'cmake') + WITH_THE_REST);
      assertProfiles('build/shared', cwd);
      assertHasLuaZone('build/adapters', cwd);
    });
  }

  test('FetchContent brings the client, and nothing else', () => {
    const disabled = `add_compile_definitions(JUDDER_DISABLE)
      ${manual('FetchContent', 'cmake')}
      target_compile_options(game PRIVATE -UJUDDER_DISABLE)`;
    const cwd = join(buildProject('C', disabled), 'build');

    const cache = lines(readFileSync(join(cwd, 'CMakeCache.txt'), 'utf8'));
    const settings = cache.filter((line) => /^\w+:(BOOL|STRING|PATH|FILEPATH)=/.test(line));
    assert.deepEqual(
      settings.filter((line) => !/^(CMAKE_|FETCHCONTENT_|GIT_)/.test(line)),
      [],
    );
    assert.ok(cache.includes('CMAKE_BUILD_TYPE:STRING='));
    assert.ok(!cache.some((line) => line.startsWith('CMAKE_PROJECT_VERSION')));

    const commands = lines(sh('ninja -t commands', { cwd }));
    assert.ok(!commands.some((command) => / -W(all|error)/.test(command)));
    const ofGame = commands.find((command) => command.endsWith('game.c'));
    assert.doesNotMatch(ofGame, /-std=|_GNU_SOURCE|judder-src\/src| -f/);
    assert.equal(sh(`find . -name 'libjudder*' -printf '%f '`, { cwd }), 'libjudder.a ');
    sh('cmake --install . --prefix installed', { cwd });
    assert.ok(!readdirSync(cwd).includes('installed'));
  });
});

describe("in Tracy's place", () => {
  const installed = join(packaged, 'share/judder/tracy');
  const GAME = `#include <tracy/Tracy.hpp>
    struct Physics { void update() { ZoneScoped; } };
    int main() { Physics().update(); }`;

  /** Builds a project that has `tracy` for its copy of Tracy, and gives the calls that it records. */
  function callsWith(tracy, text, options = '') {
    const cwd = directoryWith({
      'game.cpp': GAME,
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
        project(game CXX)
        add_executable(game game.cpp)
        ${text}`,
    });
    symlinkSync(tracy, join(cwd, 'tracy'));
    sh(`cmake -B build -G Ninja ${options} && cmake --build build`, { cwd, env: bare });
    return callsOf('build/game', cwd, bare);
  }
  const LINK = 'target_link_libraries(game Tracy::TracyClient)';
  const CALLS = { 'Physics::update': 1 };

  test('find_package finds it only when it is named', () => {
    const text = `find_package(Tracy 0.11 CONFIG QUIET PATHS "${packaged}" NO_DEFAULT_PATH)
      if(Tracy_FOUND)
        message(FATAL_ERROR "it shadows Tracy")
      endif()
      set(Tracy_DIR "${installed}" CACHE PATH "" FORCE)
      find_package(Tracy 0.11 REQUIRED)
      ${LINK}`;
    assert.deepEqual(callsWith(installed, text), CALLS);
  });

  test('FetchContent takes it, also for a library that is exported', () => {
    const text = `include(FetchContent)
      FetchContent_Declare(tracy GIT_REPOSITORY nowhere)
      FetchContent_MakeAvailable(tracy)
      target_compile_definitions(TracyClient PUBLIC TRACY_NO_EXIT)
      add_library(engine INTERFACE)
      target_link_libraries(engine INTERFACE TracyClient)
      install(TARGETS engine EXPORT engine)
      install(EXPORT engine DESTINATION lib)
      target_link_libraries(game engine)`;
    assert.deepEqual(
      callsWith(installed, text, `-DFETCHCONTENT_SOURCE_DIR_TRACY="${installed}"`),
      CALLS,
    );
  });

  test('add_subdirectory takes a link into a checkout', () =>
    assert.deepEqual(
      callsWith(join(root, 'cmake/tracy'), `add_subdirectory(tracy)\n${LINK}`),
      CALLS,
    ));

  test("it takes a project's options for C++", () => {
    const text = `add_compile_options(-Werror -std=c++17 $<$<BOOL:1>:-Werror=all> -fno-rtti)
      add_subdirectory(tracy)
      ${LINK}`;
    for (const tracy of [installed, join(root, 'cmake/tracy')])
      assert.deepEqual(callsWith(tracy, text), CALLS);
  });

  test('the imported target names its include directories', () => {
    const text = `find_package(Tracy REQUIRED)
      get_target_property(includes Tracy::TracyClient INTERFACE_INCLUDE_DIRECTORIES)
      target_include_directories(game PRIVATE \${includes})
      ${LINK}`;
    assert.deepEqual(callsWith(installed, text, `-DTracy_DIR="${installed}"`), CALLS);
  });

  test('a project can compile TracyClient.cpp itself', () => {
    const cwd = directoryWith({ 'game.cpp': GAME });
    const command = `c++ -DTRACY_ENABLE -I"${installed}/public" game.cpp \
      "${installed}/public/TracyClient.cpp" $(pkg-config --libs judder-tracy) -o game`;
    sh(command, { cwd, env: usingPrefix(packaged) });
    assert.deepEqual(callsOf('./game', cwd, bare), CALLS);
  });
});

describe('the two files', () => {
  const allCopies = readdirSync(join(packaged, 'share/judder')).filter((name) => name !== 'tracy');

  function directoryWithCopies(names = ['judder.h', 'judder.c'], source = EXAMPLE) {
    const cwd = directoryWith({ 'game.c': source });
    for (const name of names)
      cpSync(join(packaged, 'share/judder', name), join(cwd, 'judder', name));
    return cwd;
  }
  const symbols = (words, cwd) =>
    lines(sh(`nm --defined-only --format=just-symbols ${words}`, { cwd }));
  const LINK = '-I. game.c judder.o -pthread -lm -o game';

  test('build as the manual says', () => {
    const cwd = directoryWithCopies();
    // The optimiser has warnings of its own.
    sh(manual('Two files', 'sh').replace(' -c ', ` ${STRICT} -c `), { cwd, env: bare });
    assertProfiles('./game', cwd);
  });

  test('need no option, and define only judder_ and jd_ symbols', () => {
    const cwd = directoryWithCopies();
    sh(`cc -c judder/judder.c && cc ${LINK}`, { cwd, env: bare });
    assertProfiles('./game', cwd);
    const defined = symbols('--extern-only judder.o', cwd);
    assert.ok(defined.includes('judder_thread_name'));
    assert.deepEqual(
      defined.filter((symbol) => !/^(judder|jd)_/.test(symbol)),
      [],
    );
  });

  test('build with Clang, into a plugin that exports what libjudder.so does', () => {
    const cwd = directoryWithCopies();
    sh(`clang ${STRICT} -fPIC -c judder/judder.c && clang -shared judder.o -o plugin.so`, { cwd });
    sh(`clang ${STRICT} ${LINK}`, { cwd });
    assertProfiles('./game', cwd);
    assert.deepEqual(symbols('--dynamic plugin.so', cwd), symbols('--dynamic libjudder.so', build));
  });

  test('build for another POSIX system', () => {
    const cwd = directoryWithCopies();
    sh(`cc ${STRICT} -U__linux__ -c judder/judder.c && cc ${LINK}`, { cwd });
    assert.ok(!symbols('judder.o', cwd).includes('look_in_module'));
    const script = 'JUDDER_OUTPUT=out ./game >/dev/null; judder report out --by path --json';
    const { rows } = JSON.parse(sh(script, { cwd, env: bare }));
    assert.deepEqual(
      Object.fromEntries(rows.map((row) => [row.path.join('/'), row.count])),
      expected,
    );
  });

  const mingw = 'x86_64-w64-mingw32-gcc';
  test('build for Windows', needs(mingw), () => {
    const cwd = directoryWithCopies();
    sh(`${mingw} ${STRICT} -I. game.c judder/judder.c -lws2_32 -o game.exe`, { cwd });
  });

  test('give a zone the same instructions as the headers do', () => {
    const cwd = directoryWithCopies();
    const code = (include) => sh(`cc -O2 -S -I"${include}" game.c -o - | grep -v '^#'`, { cwd });
    assert.match(code('.'), /judder_thread_writer_/);
    assert.equal(code('.'), code(join(packaged, 'include')));
  });

  test('take the adapters beside them, and are empty under JUDDER_DISABLE', () => {
    const cwd = directoryWithCopies(allCopies, ADAPTERS);
    const flags = `${STRICT} -I. $(pkg-config --cflags lua5.4)`;
    const lua = '$(pkg-config --libs lua5.4)';
    sh(`clang ${flags} game.c judder/*.c ${lua} -lOpenCL -pthread -lm -o game`, { cwd });
    assertHasLuaZone('./game', cwd);
    sh(`cc ${flags} -DJUDDER_DISABLE -c judder/*.c && cc -shared *.o -o off.so`, { cwd });
    assert.deepEqual(symbols('--dynamic off.so', cwd), []);
  });

  test('say in one error that they are not C++, or that the Lua is another', () => {
    const cwd = directoryWithCopies(allCopies);
    const errors = (command) =>
      run(['sh', '-c', `${command} -fsyntax-only`], { cwd }).stderr.match(/error: .*/g);
    for (const file of ['judder.c', 'judder_lua.c']) {
      const [first, ...others] = errors(`c++ $(pkg-config --cflags lua5.4) judder/${file}`);
      assert.match(first, /This file is C/);
      assert.deepEqual(others, []);
    }
    sh(`touch lauxlib.h; echo '#define LUA_VERSION_NUM 503' > lua.h`, { cwd });
    assert.match(errors('cc -I. judder/judder_lua.c')[0], /The adapter is for Lua 5\.4/);
  });

  test('build in a project that is set to gnu99', () => {
    const cwd = directoryWithCopies(allCopies);
    const flags = '-std=gnu99 -Wall -Wextra -Werror $(pkg-config --cflags lua5.4)';
    sh(`cc ${flags} -c judder/judder.c judder/judder_lua.c && cc ${flags} ${LINK}`, { cwd });
    assertProfiles('./game', cwd);
  });

  // In one unit, two static variables of one name and type are one variable, and no compiler objects.
  test('join no two files that have a static variable of the same name', () => {
    for (const name of readdirSync(build).filter((file) =>
      /^libjudder(_(lua|vulkan))?\.a$/.test(file),
    )) {
      const variables = sh(`nm ${name}`, { cwd: build }).match(/(?<= [bdr] )\w+$/gm) ?? [];
      assert.deepEqual(
        variables.filter((variable, at) => variables.indexOf(variable) !== at),
        [],
      );
    }
  });
});
