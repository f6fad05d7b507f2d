// Where threads wait and for what, and the lines that `explain` names, for a user without privileges.
import assert from 'node:assert/strict';
import { readFileSync, realpathSync } from 'node:fs';
import { describe, test } from 'node:test';

import { except, lineOf } from '../support/checks.mjs';
import { judder, judderJson, record, sql } from '../support/judder.mjs';
import { program, tempDir, tempFile } from '../support/paths.mjs';
import { needsPerf, recordSamples, samplingWays, unprivileged } from '../support/perf.mjs';

const MS = 1e6;

function sample(argv, under) {
  const result = recordSamples(argv, { under });
  assert.deepEqual([result.status, result.stderr], [0, '']);
  return result;
}

function longestWaitIn(trace, name) {
  const [longest] = sql(
    trace,
    `SELECT w.kind, call, object, t.name AS other, stack FROM wait w LEFT JOIN track t ON t.id = by_track_id
     WHERE stack || ';' LIKE '%;${name};%' ORDER BY dur_ns DESC`,
  );
  assert.match(longest?.stack, /^main;/);
  return [longest.kind, longest.call, longest.object, longest.other];
}

function planStalls() {
  const truth = tempFile('truth');
  const frames = () =>
    Object.fromEntries(
      readFileSync(truth, 'utf8')
        .trim()
        .split('\n')
        .map((line) => line.split(' ').reverse()),
    );
  return { argv: [program('stalls'), '8', '120', '120', tempFile('slot1.sav'), truth], frames };
}

for (const [way, under, options] of samplingWays())
  describe(way, options, () => {
    for (const name of ['waiting', 'waiting_unoptimised'])
      test(`a wait has its stack, its kind and its object: ${name}`, () => {
        const folder = realpathSync(tempDir());
        const { trace, stdout } = sample([program(name), 'things', folder], under);
        const poll = process.arch === 'x64' ? 'poll' : 'ppoll';
        assert.deepEqual(
          ['receive_reply', 'poll_display', 'lock_save', 'join_closer'].map((each) =>
            longestWaitIn(trace, each),
          ),
          [
            ['socket', 'recvfrom', `127.0.0.1:${stdout.trim()}`, null],
            ['poll', poll, 'display', null],
            ['file', 'flock', `${folder}/slot1.sav`, null],
            ['join', 'futex', null, 'Closer'],
          ],
        );
      });

    test('a wait has the right kind, and names only a thread that ended it', () => {
      const { trace } = sample([program('waiting'), 'others', tempDir()], under);
      const expected = {
        lock_in_time: ['lock', 'Other'],
        lock_robustly: ['lock', 'Other'],
        read_fifo: ['pipe', 'Other'],
        await_events: ['poll', 'Other'],
        fill_pipe: ['pipe', null],
        spin_until_stopped: ['stopped', null],
        sleep_through_stop: ['sleep', null],
      };
      for (const [name, truth] of Object.entries(expected)) {
        const [kind, , , other] = longestWaitIn(trace, name);
        assert.deepEqual([kind, other], truth, name);
      }
    });

    test('page faults are counted once, also in a system call', () => {
      const { trace, stdout } = sample([program('waiting'), 'never'], under);
      const truths = stdout.split('\n').map(Number);
      for (const [place, name] of ['read_into', 'touch'].entries()) {
        const [{ faults }] = sql(
          trace,
          `SELECT sum(page_faults) AS faults FROM stack_sample WHERE stack LIKE '%;${name}%'`,
        );
        const share = faults / truths[place];
        assert.ok(share > 0.5 && share < 1.3, `${name}: ${faults} of ${truths[place]}`);
      }
    });

    const plain = except(['address', 'thread'], 'the sanitizer would stall the program more');

    test('explain names the line of each kind of stall', plain, () => {
      const { argv, frames } = planStalls();
      const { trace } = sample(argv, under);
      const at = (name, text) =>
        `${name} \\(stalls.cpp:${lineOf('tests/programs/stalls/stalls.cpp', text)}\\)`;
      const waited = (name, text) => `${at(name, text)} waited [\\d.]+ m?s`;
      const helper = (name) => `${name} \\(stalls.cpp:\\d+\\)`;
      const sentences = {
        sort_particles: '',
        retry_later: `${waited('retry_later', 'sleep_until(end); // of its own')} in a sleep\\.`,
        read_world: `${waited('read_world', 'reading(world_lock)')} for a lock\\. Helper held it( while it ran ${helper('rebuild_world')})?\\.`,
        await_texture: `${waited('await_texture', 'job_done.wait(')} on a condition\\. Helper woke it( after it ran ${helper('decode_texture')})?\\.`,
        ask_server: `${waited('ask_server', 'read(channel[0]')} to read pipe:\\[\\d+\\]\\. Helper woke it after it waited in a sleep, in ${helper('answer_late')}\\.`,
        load_save: '',
        clear_pages: 'It had about [\\d,]+ page faults',
        index_names: '',
      };
      for (const [name, frame] of Object.entries(frames())) {
        const [cause] = judderJson(['explain', trace, '--frame', frame]).frames[0].causes;
        const told = cause.evidence.map(({ text }) => text).join(' ');
        assert.equal(cause.code?.function, name, told);
        assert.match(told, new RegExp(sentences[name]));
      }

      // Each pass touches 8 MB.
      const [{ faults, charged }] = sql(
        trace,
        `SELECT sum(page_faults) AS faults, 1.0 * sum(weight_ns) /
           (SELECT sum(weight_ns) FROM stack_sample, frame f WHERE f.number = ${frames().clear_pages}
            AND time_ns BETWEEN f.start_ns + 2e6 AND f.start_ns + f.dur_ns) AS charged
         FROM stack_sample WHERE stack LIKE '%;clear_pages%'`,
      );
      assert.ok(faults > 1000 && charged > 0.6, `${faults} faults, and a share of ${charged}`);
    });
  });

describe('by the scheduler’s own events', needsPerf(), () => {
  test('short waits are sampled, and add up', () => {
    const { trace } = sample([program('waiting'), 'briefly'], unprivileged);
    const [{ total }] = sql(
      trace,
      `SELECT sum(dur_ns + omitted_ns) AS total FROM wait WHERE stack LIKE 'main;doze;%'`,
    );
    const [{ asleep }] = sql(
      trace,
      `SELECT sum(dur_ns) AS asleep FROM thread_state WHERE state = 'sleeping'`,
    );
    assert.ok(total > 50 * MS && total < 1.5 * asleep, `${total} of ${asleep}`);
  });

  test('a thread that has been woken and waits for a processor is not asleep', (t) => {
    const { trace, stdout } = sample([program('waiting'), 'starved'], unprivileged);
    const [asked, delayed] = stdout.split(' ').map((ms) => ms * MS);
    if (delayed < asked / 4) return t.skip('this scheduler let it run at once');
    const [{ asleep }] = sql(
      trace,
      `SELECT sum(dur_ns) AS asleep FROM thread_state JOIN track ON id = track_id
       WHERE state = 'sleeping' AND tid = pid`,
    );
    assert.ok(asleep > 0.9 * asked && asleep < asked + 0.7 * delayed, `${asleep} ns, of ${stdout}`);
  });

  test('a thread that is preempted is told by whom', () => {
    const { trace } = sample([program('scheduled'), 'crowd', '60'], unprivileged);
    const rivals = sql(
      trace,
      `SELECT 1 FROM wait WHERE kind = 'processor' AND (by_track_id != track_id OR object NOT NULL)`,
    );
    assert.ok(rivals.length > 0);
  });

  test('without --sample, explain says what would name the line', () => {
    const { argv, frames } = planStalls();
    const { trace } = record([argv[0], '2', ...argv.slice(2)]);
    const words = ['explain', trace, '--frame', frames().retry_later];
    assert.equal(judderJson(words).frames[0].causes[0].code, null);
    assert.match(
      judder(words).stdout,
      /With 'judder record --sample 1000', this would say which line waited/,
    );
  });
});
