// The client as built for other systems, run under Wine and qemu into this system's judder.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, before, describe, test } from 'node:test';

import { assertQuiet, hold, listen, play } from '../support/capture.mjs';
import { assertHas, callCounts } from '../support/checks.mjs';
import { info } from '../support/judder.mjs';
import { assertMixture, MIXTURE } from '../support/mixture.mjs';
import { build, tempFile } from '../support/paths.mjs';
import { run } from '../support/processes.mjs';

const built = (port, name) => join(build, 'tests/ports', port, name);

const wine = {
  WINEPREFIX: built('windows', 'prefix'),
  WINEPATH: built('windows', 'judder'),
  WINEDEBUG: '-all',
  // Without these it would offer to download parts of itself, and make menu entries.
  WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  LC_ALL: 'C.UTF-8',
  DISPLAY: '',
};
const qemu = ['qemu-aarch64', '-L', '/usr/aarch64-linux-gnu'];

const ports = [
  { name: 'Windows', command: ['wine', built('windows', 'captive.exe')], env: wine },
  {
    name: 'Windows, as a DLL',
    command: ['wine', built('windows', 'captive_dll.exe')],
    env: wine,
    ending: 'exit-process',
  },
  { name: 'arm64 Linux', command: [...qemu, built('arm64', 'captive')], clock: 'cntvct' },
  { name: 'plain POSIX', command: [built('unix', 'captive')] },
];

const isBuilt = ({ command }) => existsSync(command.at(-1));
// A server that stays saves each program seconds. It must not inherit a pipe that is waited on.
const serve = (...argv) => isBuilt(ports[0]) && run(argv, { env: wine, stdio: 'ignore' });
before(() => {
  serve('mkdir', '-p', wine.WINEPREFIX);
  serve('wineserver', '-p60');
  serve('wine', 'wineboot');
});
after(() => serve('wineserver', '-k'));

for (const port of ports) {
  const { name, command, env, clock, ending = '' } = port;
  const skip = !isBuilt(port) && 'not built: that takes its cross compiler, and no sanitizer';
  describe(name, { skip }, () => {
    test('statistics', () => {
      const { stderr } = play(MIXTURE, { ...env, JUDDER_STATS: '--json' }, command);
      const counts = JSON.parse(stderr).rows.map((row) => [row.name, row.count]);
      assert.deepEqual(Object.fromEntries(counts), {
        tick: 1000,
        outer: 1500,
        inner: 4500,
        draw: 1,
      });
    });

    test('a plain file', () => {
      const file = tempFile('größe.wire');
      assertQuiet(play(MIXTURE, { ...env, JUDDER_OUTPUT: file }, command));
      assertMixture(file);
      const [main, worker] = info(file).thread_list;
      assert.ok(worker.exited_ns < main.exited_ns, 'the exit of a thread went unnoticed');
      if (clock) assert.equal(main.clock, clock);
    });

    test('a remote recorder', async () => {
      const recorder = await listen();
      const captive = hold({ ...env, JUDDER_CONNECT: recorder.address }, MIXTURE, command);
      assertQuiet(await captive.end());
      assertQuiet(await recorder.ended);
      assertMixture(recorder.trace);
    });

    test('the flight recorder, with a snapshot and a restart', () => {
      const ring = tempFile('game.ring');
      const settings = { ...env, JUDDER_RING: ring, JUDDER_RING_SIZE: '512kB' };
      play('hold=stuck begin=main ticks=60000 snapshot log=last die', settings, command);
      assertQuiet(play(`${MIXTURE} ${ending}`, settings, command));
      assertMixture(ring);
      assert.equal(readdirSync(dirname(ring)).length, 3);
      const crash = info(`${ring}.previous`);
      assert.deepEqual(crash.open_zones.map((zone) => zone.name).sort(), ['main', 'stuck']);
      assert.ok(crash.last_messages.some(({ text }) => text === 'last'));
      assertHas(callCounts(`${ring}.snapshot-1`), { main: 1, stuck: 1 });
    });
  });
}
