// What a trace knows about each thread.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { assertHas, except } from '../support/checks.mjs';
import { info, judder, record, sql } from '../support/judder.mjs';
import { program } from '../support/paths.mjs';

describe('a thread', () => {
  const { trace, stdout } = record([program('threads'), 'details']);
  const told = stdout.trimEnd().split('\n').map(JSON.parse);
  const listed = info(trace).thread_list;
  const threads = Object.fromEntries(
    told.map(({ role, tid }) => [role, listed.find((thread) => thread.tid === tid)]),
  );

  test("has its own name, or else the system's where that is not the process's", () => {
    assert.deepEqual(
      Object.entries(threads).map(([role, { name, group_name }]) => [role, name, group_name]),
      [
        ['main', null, null],
        ['named', 'Loader', 'Workers'],
        ['renamed', 'mixer', null],
        ['nameless', null, null],
        ['survivor', 'survivor', null],
      ],
    );
  });

  test('has its CPU and its priority', () => {
    for (const { role, cpu, priority } of told) assertHas(threads[role], { cpu, priority });
    assert.equal(threads.named.priority, 19);
  });

  test('has the size of its stack', () => {
    for (const role of ['named', 'renamed', 'nameless']) {
      assert.equal(threads[role].stack_bytes, 3 << 20, role);
    }
    const limit = readFileSync('/proc/self/limits', 'utf8').match(/^Max stack size +(\S+)/m)[1];
    assert.equal(threads.main.stack_bytes, limit === 'unlimited' ? null : Number(limit));
  });

  test('starts before its zone and exits after it, before the next one starts', () => {
    const moments = ['named', 'renamed', 'nameless', 'survivor'].flatMap((role) => {
      const { tid, started_ns, exited_ns } = threads[role];
      const query = `select * from zone join track on id = track_id where tid = ${tid}`;
      const [{ start_ns, dur_ns }] = sql(trace, query);
      return [started_ns, start_ns, start_ns + dur_ns, exited_ns];
    });
    assert.ok(moments.every(Number.isInteger), `${moments}`);
    assert.deepEqual(
      moments,
      [...moments].sort((a, b) => a - b),
    );
  });

  test('is the same in SQL', () => {
    const columns = 'name, group_name, tid, pid, started_ns, exited_ns, cpu, priority';
    const rows = sql(trace, `select ${columns}, stack_bytes from track where kind = 'thread'`);
    assert.equal(rows.length, 5);
    rows.forEach((row, i) => assertHas(listed[i], row));
  });

  test('is a line of the text of info', () => {
    const line = new RegExp(`^Loader +Workers +${threads.named.tid} .* 19 +3,145,728$`, 'm');
    assert.match(judder(['info', trace]).stdout, line);
  });
});

// The only way to get an id again is to go through all of them.
const ids = Number(readFileSync('/proc/sys/kernel/pid_max', 'utf8'));
const { skip } = except(['address', 'thread'], 'their threads are too slow');
const options = { skip: skip || (ids > 65536 && 'this system has too many ids') };

test('two threads that reuse an id stay two tracks', options, () => {
  const { trace, stdout } = record([program('threads'), 'reuse', `${3 * ids}`]);
  const tid = Number(stdout);
  const query = `select zones from track where kind = 'thread' and tid = ${tid} order by id`;
  assert.deepEqual(sql(trace, query), [{ zones: 1 }, { zones: 2 }]);
  const text = judder(['report', trace, '--per-thread', '--thread', `${tid}`]).stdout;
  assert.equal(text.match(/^Worker \(thread \d+\)$/gm).length, 2);
});
