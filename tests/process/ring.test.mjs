// JUDDER_RING, and snapshots of it.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, test } from 'node:test';

import { assertQuiet, hold, play } from '../support/capture.mjs';
import { assertClean, assertHas, callCounts, diagnosticCounts } from '../support/checks.mjs';
import { info, judder, sql } from '../support/judder.mjs';
import { assertMixture, MIXTURE } from '../support/mixture.mjs';
import { program, tempDir, tempFile } from '../support/paths.mjs';
import { until } from '../support/processes.mjs';

const newRing = () => tempFile('game.ring');
const small = (ring, env) => ({ JUDDER_RING: ring, JUDDER_RING_SIZE: '512kB', ...env });
const filesBeside = (ring) => readdirSync(dirname(ring)).sort();

/** Asserts that the spinner's zones nest as it made them, wherever the window falls. */
function assertSpun(trace) {
  const { outer, 'outer/inner': inner, ...rest } = callCounts(trace, '--thread', 'Spinner');
  assert.deepEqual(rest, {});
  assert.ok(outer > 0 && Math.abs(inner - 3 * outer) <= 6, `${outer} ${inner}`);
}

describe('the ring', () => {
  test('has every kind of event, and the size that was asked for', () => {
    const ring = newRing();
    assertQuiet(play(MIXTURE, { JUDDER_RING: ring }));
    assertMixture(ring);
    assert.equal(statSync(ring).size, 16 << 20);
    assertQuiet(play(MIXTURE, small(ring, { JUDDER_CLOCK: 'monotonic' })));
    assertMixture(ring);
    assert.deepEqual([statSync(ring).size, info(ring).file_bytes], [512 << 10, 512 << 10]);
  });

  test('says after SIGKILL what each thread was in, however long ago that began', () => {
    const ring = newRing();
    const steps =
      'hold=stuck begin=main sleep=50 begin=gone ticks=99999 end begin=level ticks=99999';
    const logs = [1, 2, 3, 4, 5, 6].map((n) => `log=line${n}`).join(' ');
    assert.equal(play(`${steps} ${logs} begin=last die`, small(ring)).signal, 'SIGKILL');
    const found = info(ring);
    const of = (rows, thread, key) => rows.filter((r) => r.thread === thread).map((r) => r[key]);
    assert.deepEqual(of(found.open_zones, 'Main', 'name'), ['main', 'level', 'last']);
    assert.deepEqual(of(found.open_zones, 'Holder', 'name'), ['stuck']);
    assert.ok(of(found.open_zones, 'Holder', 'open_ns')[0] > found.duration_ns + 49e6);
    assert.equal(of(found.last_messages, 'Main', 'text').join(), 'line2,line3,line4,line5,line6');
    assert.deepEqual(of(found.last_messages, 'Holder', 'text'), ['stuck']);
    assert.deepEqual(diagnosticCounts(found), { cut_short: 1 });
    assertHas(found, { lost_zones: 0, complete: false });

    const { 'main/level/tick': ticks, ...rest } = callCounts(ring);
    assert.deepEqual(rest, { stuck: 1, main: 1, 'main/level': 1, 'main/level/last': 1 });
    assert.ok(ticks > 24000 && ticks < 32768, `${ticks} zones in 512 kB`);
    assert.match(judder(['info', ring]).stdout, /open zone[^]*Holder +0 +stuck[^]*last messages/);
  });

  test('is sound wherever a kill falls', async () => {
    for (let round = 0; round < 8; round++) {
      const ring = newRing();
      const captive = hold(small(ring), 'spin');
      await until(async () => (await captive.tell('spun')) > 50000);
      captive.kill('SIGKILL');
      await captive.ended;
      assertSpun(ring);
      assert.deepEqual(diagnosticCounts(info(ring)), { cut_short: 1 });
    }
  });

  test('has room for as many threads, one after another, as it has slots', () => {
    const ring = newRing();
    assertQuiet(play('crowd=1 '.repeat(50), small(ring)));
    assertClean(ring, { zones: 500, threads: 50 });
  });

  test('takes halves of events whose other half is gone for no mistake', () => {
    const ring = newRing();
    for (const rounds of [400, 401, 402]) {
      assertQuiet(play('mixture '.repeat(rounds), small(ring)));
      assertClean(ring, { threads: 1 });
    }
  });

  test('keeps the one before it at a restart, and leaves other files alone', () => {
    const ring = newRing();
    play('ticks=1 die', small(ring));
    play('ticks=2', small(ring));
    assert.deepEqual([info(`${ring}.previous`).zones, info(ring).zones], [1, 2]);
    writeFileSync(ring, 'my notes');
    assert.match(play('ticks=1', small(ring)).stderr, /is not a ring, and is left as it is/);
    assert.equal(readFileSync(ring, 'utf8'), 'my notes');
    const image = Buffer.alloc(512 << 10, 'data').fill(0, 0, 1024);
    writeFileSync(ring, image);
    assert.match(play('ticks=1', small(ring)).stderr, /is not a ring/);
    assert.ok(readFileSync(ring).equals(image));
  });

  test('whose program died while making it is explained, and does not stop the next', () => {
    const ring = newRing();
    writeFileSync(ring, Buffer.alloc(256 << 10).fill('\x89JDR\r\n\x1a\n', 0, 8, 'latin1'));
    assert.match(judder(['info', ring]).stderr, /got no further than creating it/);
    assertQuiet(play('ticks=2', small(ring)));
    assert.equal(info(ring).zones, 2);
  });

  test('is not shared with a forked child or a second program', async () => {
    const ring = newRing();
    const captive = hold(small(ring), 'ticks=1 fork=0');
    const child = await captive.tell('fork=20');
    const other = hold(small(ring), 'ticks=300');
    assertQuiet(await other.end());
    assertQuiet(await captive.end());
    assert.equal(filesBeside(ring).length, 3);
    const zones = [ring, `${ring}.${child}`, `${ring}.${other.pid}`].map(
      (file) => info(file).zones,
    );
    assert.deepEqual(zones, [1, 20, 300]);
  });

  test('is not emptied by a recorder while its program runs', async () => {
    const ring = newRing();
    const captive = hold(small(ring));
    await captive.tell('ticks=1');
    const { status, stderr } = judder(['record', '-o', ring, '--', program('captive'), 'ticks=1']);
    assert.match(stderr, /a running program is writing/);
    assert.equal(status, 2);
    await captive.tell('ticks=2');
    assertQuiet(await captive.end());
    assertClean(ring, { zones: 3 });
  });

  test('may be started late, beside statistics', () => {
    const ring = newRing();
    const steps = `begin=early ticks=5 ring=${ring} ticks=200000 end ticks=7`;
    const { stderr } = play(steps, { JUDDER_STATS: '--json' });
    assert.equal(JSON.parse(stderr).rows.find((row) => row.name === 'tick').count, 200012);
    assertClean(ring);
    assert.deepEqual(Object.keys(callCounts(ring)), ['tick']);
  });

  test('states its limits on threads, names and depth', () => {
    const past = (steps) => {
      const ring = newRing();
      assertQuiet(play(steps, small(ring)));
      return info(ring);
    };
    const crowded = past('crowd=40');
    assert.equal(diagnosticCounts(crowded).too_many_threads, 1);
    assert.equal(crowded.zones + crowded.lost_zones, 400);
    const stuck = past('hold=stuck '.repeat(40));
    assert.ok(stuck.lost_zones > 0, 'threads that never exit lose zones too');
    assert.equal(stuck.zones + stuck.lost_zones, 40);
    assertHas(past('crowd=20 '.repeat(5)), { lost_zones: 0, diagnostics: [] });
    assertHas(past('names=3000'), { zones: 3000 });
    assert.ok(diagnosticCounts(past('names=3000')).ring_dictionary_full);
    const deep = past(`${'begin=deep '.repeat(300)} ticks=50000`);
    assert.deepEqual([deep.open_zones.length, diagnosticCounts(deep).too_deep], [256, 44]);
  });

  test('costs the program a warning if it cannot be as asked', () => {
    const ring = newRing();
    const warning = (env, command) => {
      const { status, stderr } = play('ticks=1', { JUDDER_RING: ring, ...env }, command);
      assert.equal(status, 0);
      return stderr;
    };
    assert.match(
      warning({}, ['sh', '-c', 'ulimit -f 9; exec "$0"', program('captive')]),
      /too large/,
    );
    assert.match(warning({ JUDDER_RING_SIZE: 'big' }), /JUDDER_RING_SIZE is ignored/);
    assert.match(warning({ JUDDER_RING_SIZE: '16' }), /this one gets 256 kB/);
    assertClean(ring, { zones: 1 });
  });

  test('that is cut or scribbled on never crashes the reader', () => {
    const ring = newRing();
    play(`${MIXTURE} ticks=40000`, small(ring));
    const whole = readFileSync(ring);
    writeFileSync(ring, whole.subarray(0, whole.length / 2));
    assert.match(judder(['info', ring]).stderr, /ends at byte \d+ of \d+/);
    for (let seed = 1, state = 1; seed <= 24; seed++) {
      const roll = (sides) => (state = (state * 48271) % 2147483647) % sides;
      const bytes = Buffer.from(whole);
      for (let hit = 0; hit < 30; hit++) {
        const inHeader = seed % 3 === 0 && hit < 3;
        const slot = 4096 + 8192 * roll(60) + roll(seed % 2 ? 128 : 8192);
        bytes[inHeader ? 8 + roll(300) : slot] = roll(256);
      }
      writeFileSync(ring, bytes);
      const { status, stderr } = judder(['info', ring]);
      assert.ok(status === 0 || (status === 2 && /damaged|version/.test(stderr)), stderr);
    }
  });
});

describe('a snapshot', () => {
  test('of a busy program is sound, by a call, by the command and by reading the ring', async () => {
    const ring = newRing();
    const [called, byFile] = [tempFile('called'), tempFile()];
    const captive = hold({ JUDDER_RING: ring }, 'begin=main spin');
    await until(async () => (await captive.tell('spun')) > 1_200_000);
    assert.equal(await captive.tell(`snapshot=${called}`), 1);
    assert.equal(await captive.tell(`snapshot=${ring}`), 0);
    assertQuiet(judder(['snapshot', ring, '-o', byFile]));
    const cwd = tempDir();
    assert.equal(
      judder(['snapshot', '--pid', `${captive.pid}`], { cwd }).stdout,
      'snapshot-1.judder\n',
    );
    assertHas(info(ring), { diagnostics: [], complete: true });
    await captive.tell('rest');
    await captive.end();
    for (const trace of [called, byFile, `${cwd}/snapshot-1.judder`]) {
      assertHas(info(trace), { diagnostics: [], complete: true });
      assert.equal(info(trace).open_zones[0].name, 'main');
      assertSpun(trace);
    }
  });

  test('is finished by a thread that has been cancelled', () => {
    const ring = newRing();
    const env = small(ring, { JUDDER_SNAPSHOT_INTERVAL: '1ns' });
    assertQuiet(play('ticks=1 cancelled=snapshot ticks=1 snapshot', env));
    assert.deepEqual([info(`${ring}.snapshot-1`).zones, info(`${ring}.snapshot-2`).zones], [1, 2]);
  });

  test('needs a ring', () => {
    assert.match(judder(['snapshot', '--pid', `${process.pid}`]).stderr, /has no ring/);
    assert.match(judder(['snapshot', program('captive')]).stderr, /is not a ring/);
    assertQuiet(play('snapshot budget=1 frame sleep=5 frame'));
  });

  test('is saved of a frame over the budget, once in an interval', () => {
    const ring = newRing();
    const hitch = 'frame begin=hitch sleep=30 end frame';
    const env = { JUDDER_SNAPSHOT_BUDGET: '20ms', JUDDER_SNAPSHOT_INTERVAL: '1000s' };
    assertQuiet(play(`${hitch} ${hitch} snapshot`, small(ring, env)));
    assert.deepEqual(filesBeside(ring), ['game.ring', 'game.ring.snapshot-1']);
    const [worst] = sql(`${ring}.snapshot-1`, 'select max(dur_ns) ns from frame');
    assert.ok(worst.ns >= 30e6);
    assert.equal(
      sql(`${ring}.snapshot-1`, 'select text from bookmark')[0].text,
      'frame over budget',
    );

    const calm = newRing();
    assertQuiet(play(hitch, small(calm, { JUDDER_SNAPSHOT_BUDGET: '1000s' })));
    assert.deepEqual(filesBeside(calm), ['game.ring']);
  });

  test('is not saved past the quota, which counts those of earlier runs', () => {
    const ring = newRing();
    const env = small(ring, { JUDDER_SNAPSHOT_QUOTA: '1200kB', JUDDER_SNAPSHOT_INTERVAL: '1ns' });
    assertQuiet(play('ticks=50000 snapshot', env));
    const { stderr } = play('ticks=50000 snapshot snapshot snapshot', env);
    assert.match(stderr, /^judder: no more snapshots .* quota[^\n]*\n$/);
    assert.equal(filesBeside(ring).filter((name) => name.includes('snapshot')).length, 2);
    rmSync(`${ring}.snapshot-1`);
    assertQuiet(play('snapshot', env));
    assert.ok(existsSync(`${ring}.snapshot-3`));
  });
});
