// The kernel's events as text, in the dialects of the tools that print them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';

import { assertRefused, DIAGNOSTICS, imported, rowsOf, saved, ZONES } from '../support/imports.mjs';

/** Lines of [microseconds, event, tid], as tracefs prints them. */
const text = (...events) =>
  events
    .map(([us, event, tid = 11]) => {
      const seconds = `100.${String(us).padStart(6, '0')}`;
      return `   my [game]-${tid}   (   10) [001] d..2  ${seconds}: ${event}\n`;
    })
    .join('');
const mark = (us, body, tid) => [us, `tracing_mark_write: ${body}`, tid];
const DRAW = text(mark(0, 'B|10|draw'), mark(5, 'E|10'));

test('marks become zones, async zones, counters and messages', () => {
  const { rows, stderr } = imported(
    saved(
      text(
        mark(0, 'B|10|a|b'),
        mark(1, 'B|10|H:inner |M62|key=1'),
        mark(2, 'E|10|M62'),
        mark(3, 'E'),
        mark(4, 'S|10|load|7'),
        mark(5, 'S|10|H:fetch 7'),
        mark(6, 'F|10|load|7', 12),
        mark(8, 'F|10|H:fetch 7'),
        mark(9, 'G|10|Camera|capture|1'),
        mark(10, 'H|10|Camera|1'),
        mark(11, 'C|10|queued frames|3'),
        mark(12, 'C|10|H:vsync 1'),
        mark(13, 'C|10|H:level|-2|M62'),
        mark(14, 'I|10|tap'),
        mark(15, 'hello there'),
        mark(16, 'trace_event_clock_sync: parent_ts=1.5'),
      ),
    ),
  );
  assert.equal(stderr, '');
  assert.deepEqual(rows(ZONES), [
    ['a|b', 0, 3000, 0],
    ['H:inner', 1000, 1000, 1],
    ['load', 4000, 2000, 0],
    ['H:fetch', 5000, 3000, 0],
    ['capture', 9000, 1000, 0],
  ]);
  assert.deepEqual(rows('SELECT name, value FROM counter ORDER BY time_ns'), [
    ['queued frames', 3],
    ['H:vsync', 1],
    ['H:level', -2],
  ]);
  assert.deepEqual(rows('SELECT text FROM message').flat(), ['tap', 'hello there']);
  assert.deepEqual(rows("SELECT name, pid, tid FROM track WHERE kind = 'thread'"), [
    ['my [game]', 10, 11],
  ]);
});

test('switches become turns on a processor and states of a thread', () => {
  const turn = (us, [from, tid], state, [to, next]) => [
    us,
    `sched_switch: prev_comm=${from} prev_pid=${tid} prev_prio=120 prev_state=${state} ==> ` +
      `next_comm=${to} next_pid=${next} next_prio=120`,
    tid,
  ];
  const [idle, game, other] = [
    ['swapper/1', 0],
    ['my game', 11],
    ['kworker/1:0', 12],
  ];
  const { rows, stderr } = imported(
    saved(
      text(
        turn(0, idle, 'R', game),
        mark(1, 'I|10|here'),
        turn(2, game, 'R+', other),
        [3, 'sched_switch: kworker/1:0:12 [120] S ==> my game:11 [120]', 12],
        turn(7, game, 'D', idle),
        mark(9, 'I|10|end', 13),
      ),
    ),
  );
  assert.equal(stderr, '');
  assert.deepEqual(rows(ZONES), [
    ['my game', 0, 2000, 0],
    ['kworker/1:0', 2000, 1000, 0],
    ['my game', 3000, 4000, 0],
  ]);
  assert.deepEqual(rows('SELECT state, dur_ns FROM thread_state ORDER BY start_ns'), [
    ['running', 2000],
    ['preempted', 1000],
    ['running', 4000],
    ['sleeping', 2000],
  ]);
});

test('clocks are in hertz, however they are spelt', () => {
  const clocks = (...events) =>
    rowsOf(
      saved(text(...events)),
      "SELECT name, value FROM counter WHERE name LIKE '% clock' AND value ORDER BY time_ns",
    );
  const rate = (us, name, hertz) => [us, `clock_set_rate: ${name} state=${hertz} cpu_id=0`];
  assert.deepEqual(
    clocks(
      [0, 'gpu_frequency: state=260000 gpu_id=0'],
      [1, 'gpu_frequency: gpu_freq=342000Khz gpu_id=1'],
      [2, 'cpu_frequency: state=1900800 cpu_id=4'],
      rate(3, 'gfx3d_clk_src', 260e6),
    ),
    [
      ['GPU 0 clock', 260e6],
      ['GPU 1 clock', 342e6],
      ['CPU 4 clock', 1900.8e6],
    ],
  );
  assert.deepEqual(
    clocks(
      rate(0, 'gpu_pll0_pll', 1028e6),
      rate(1, 'gpucc_gfx3d_clk', 514e6),
      rate(2, 'gfx3d_clk_src', 515e6),
      rate(3, 'bimc_clk', 1e6),
    ),
    [['GPU 0 clock', 515e6]],
  );
});

const DIALECTS = {
  'atrace -z': Buffer.concat([Buffer.from('capturing trace... done\nTRACE:\n'), deflateSync(DRAW)]),
  'a page of systrace': `<!DOCTYPE html>\n<title>Android System Trace</title>\n<script>\nvar x;
    </script>\n<script class="trace-data">\n# tracer: nop\n${DRAW}  </script>\n</html>\n`,
  "Chrome's JSON": JSON.stringify({ traceEvents: [], systemTraceEvents: `# tracer: nop\n${DRAW}` }),
  'trace-cmd': `cpus=2\n game-11 [001] 1.000000000: print:   tracing_mark_write: B|10|draw
    game-11 [001] 1.000005000: print:   tracing_mark_write: E|10`,
  'perf script': ` my game 10/11 [001] 1.000000: ftrace:print: B|10|draw
    my game 10/11 [001] 1.000005: ftrace:print: E|10\n`,
  'Windows line ends': `\ufeff${DRAW.replaceAll('\n', '\r\n')}`,
  'UTF-16 with no byte order mark': Buffer.from(DRAW, 'utf16le'),
  'carriage returns alone': DRAW.replaceAll('\n', '\r'),
  'lines out of order': DRAW.split('\n').reverse().join('\n'),
};

for (const [dialect, content] of Object.entries(DIALECTS)) {
  test(`it reads ${dialect}`, () => {
    const { rows, stderr } = imported(saved(content));
    assert.deepEqual([rows(ZONES), stderr], [[['draw', 0, 5000, 0]], '']);
  });
}

test('text with no event is refused', () => {
  const graph = '# tracer: function_graph\n 0)   0.370 us    |  mutex_unlock();\n';
  for (const content of ['# tracer: nop\n#\n', graph])
    assertRefused(['info', saved(content)], /ftrace text with no event in its \d+ bytes/);
});

test('what is left out is counted, and each kind gets one warning', () => {
  const others = text(
    [6, 'cpu_idle: state=1'],
    [7, 'cpu_idle: state=2'],
    [8, 'irq_handler_exit: x'],
  );
  const { rows, stderr } = imported(
    saved(`${DRAW}${others}CPU:1 [LOST 40 EVENTS]\nnoise\nmore noise\n   game-11 [0`),
  );
  assert.deepEqual(rows(DIAGNOSTICS), [
    ['bad_line', 2],
    ['cut_short', 1],
    ['lost_events', 1],
    ['skipped_events', 3],
  ]);
  assert.equal(stderr.split('\n').length - 1, 4);
  assert.match(stderr, /does not show: cpu_idle \(2\), irq_handler_exit \(1\)/);
});
