// `judder sql`, on a recording of tests/programs/sql_world.c.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import {
  info,
  judder,
  judderJson,
  record,
  recordCommand,
  report,
  sql,
} from '../support/judder.mjs';
import { judderPath, program, root, tempDir, tempFile } from '../support/paths.mjs';
import { start, until } from '../support/processes.mjs';
import { puppet, reach } from '../support/puppet.mjs';

const { trace } = record([program('sql_world')]);

const rows = (query) => sql(trace, query).map(Object.values);
const value = (query) => rows(query)[0][0];
const ask = (query, ...flags) => judder(['sql', trace, query, ...flags]);
const planOf = (query) => sql(trace, `EXPLAIN QUERY PLAN ${query}`).map((step) => step.detail);
const pick = (row, keys) => Object.fromEntries(keys.map((key) => [key, row[key]]));

const main = value(`SELECT id FROM track WHERE name = 'Main'`);
const endless = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';

function assertRefused({ status, stdout, stderr }, pattern) {
  assert.deepEqual([status, stdout], [2, '']);
  assert.match(stderr, pattern);
}

describe('tables', () => {
  test('columns keep their names and their order', () => {
    const promised = {
      track: 'id parent_id kind name group_name pid tid process system unit zones',
      zone: 'track_id name system file line start_ns dur_ns self_ns depth unfinished function color end_ns number',
      argument: 'track_id start_ns depth key value zone_number',
      frame: 'frame_set number start_ns dur_ns pid end_ns',
      counter: 'track_id name time_ns value system unit',
      flow: 'name from_track_id from_ns to_track_id to_ns',
      message: 'track_id time_ns level text',
      bookmark: 'track_id time_ns text',
      gap: 'track_id start_ns dur_ns end_ns',
      pause: 'track_id start_ns dur_ns end_ns',
      diagnostic: 'kind count message',
    };
    for (const [table, columns] of Object.entries(promised)) {
      const found = rows(`SELECT name FROM pragma_table_info('${table}')`).flat();
      assert.deepEqual(found.slice(0, columns.split(' ').length), columns.split(' '));
    }
  });

  test('--tables lists what sqlite_schema does, and the manual has all of it', () => {
    const listed = judderJson(['sql', '--tables']);
    const tables = [...new Set(listed.map((column) => column.table))];
    assert.deepEqual(tables, rows('SELECT name FROM sqlite_schema').flat());
    assert.match(judder(['sql', '--tables']).stdout, /^zone: .*\n {2}\* track_id +INTEGER/m);
    const manual = readFileSync(join(root, 'docs/reference/tables.md'), 'utf8');
    for (const name of [...tables, ...listed.map(({ column }) => column)]) {
      assert.match(manual, new RegExp(`\`[^\`]*\\b${name}\\b[^\`]*\``));
    }
  });

  test('track has the public tracks, with NULL for what one lacks', () => {
    const columns = 'kind, name, parent_id IS NOT NULL, group_name, system, unit, zones';
    assert.deepEqual(rows(`SELECT ${columns} FROM track ORDER BY 1, 2, 3`), [
      ['async', 'Loading', 0, null, null, null, 2],
      ['async', 'Loading', 1, null, null, null, 1],
      ['counter', 'odd', 0, null, 'default', null, null],
      ['counter', 'queued', 0, null, 'jobs', 'jobs', null],
      ['thread', 'Main', 0, null, null, null, 10642],
      ['thread', 'Worker', 0, 'Workers', null, null, 1061],
      ['thread', 'Worker', 0, 'Workers', null, null, 1061],
    ]);
  });

  test('zone has every zone once, with its call site', () => {
    const all = `SELECT count(*), count(DISTINCT track_id || '/' || number) FROM zone`;
    assert.deepEqual(rows(all), [[info(trace).zones + 3, info(trace).zones + 3]]);
    const [job] = sql(trace, `SELECT * FROM zone WHERE name = 'job' AND track_id = ${main}`);
    assert.deepEqual(pick(job, ['system', 'file', 'function', 'color', 'depth', 'end_ns']), {
      system: 'jobs',
      file: 'tests/programs/sql_world.c',
      function: 'run_job',
      color: 0x336699,
      depth: 2,
      end_ns: job.start_ns + job.dur_ns,
    });
    assert.deepEqual(rows('SELECT name, color FROM zone WHERE unfinished'), [['never ends', null]]);
  });

  test('each frame holds the zones that were made in it', () => {
    const perFrame = `SELECT count(*) FROM frame f JOIN zone z
      ON z.start_ns >= f.start_ns AND z.start_ns < f.end_ns AND z.name = 'job'
      WHERE f.frame_set = 'default' AND z.track_id = ${main} GROUP BY f.number`;
    assert.deepEqual(rows(perFrame).flat(), Array(40).fill(250));
    assert.deepEqual(rows(`SELECT number FROM frame WHERE frame_set = 'slow'`).flat(), [0, 1, 2]);
  });

  test('arguments join to their zone, and keep their type and every digit', () => {
    const query = `SELECT key, typeof(value), value FROM zone JOIN argument
      USING (track_id, start_ns, depth) WHERE name = 'described'`;
    assert.deepEqual(ask(query, '--csv').stdout.trim().split('\n').slice(1), [
      'least,integer,-9223372036854775808',
      'most,integer,9223372036854775807',
      'ratio,real,0.25',
      'digits,text,007',
    ]);
    assert.match(ask(query, '--json').stdout, /"value": 9223372036854775807\}/);
  });

  test('counters, flows, messages, bookmarks and diagnostics', () => {
    assert.deepEqual(rows(`SELECT value FROM counter WHERE name = 'odd'`), [[null], [1.5]]);
    assert.equal(value(`SELECT count(*) FROM counter WHERE unit = 'jobs'`), 6000);
    const flows = `SELECT flow.name, from_track_id, track.name, count(*)
      FROM flow JOIN track ON id = to_track_id GROUP BY id`;
    assert.deepEqual(rows(flows), Array(2).fill(['kick', main, 'Worker', 10]));
    assert.deepEqual(rows('SELECT level, count(*) FROM message GROUP BY 1'), [
      ['debug', 2],
      ['info', 40],
      ['warning', 1],
    ]);
    assert.deepEqual(rows('SELECT track_id, text FROM bookmark'), [[main, 'loaded']]);
    assert.deepEqual(sql(trace, 'SELECT * FROM diagnostic'), info(trace).diagnostics);
  });

  test('pauses and gaps belong to the thread that outran a stopped recorder', async () => {
    const stalled = tempFile();
    const steps = 'wait=ready say=going ticks=2000000 wait=again ticks=2000000 say=done';
    const recorder = start(recordCommand(stalled, puppet(steps)));
    const running = await reach(recorder, 'ready');
    // The first stop ends as soon as the program sleeps. The second outlasts its patience.
    recorder.kill('SIGSTOP');
    running.resume();
    await recorder.expect(/going/);
    await until(() => /\) S /.test(readFileSync(`/proc/${running.pid}/stat`, 'utf8')));
    recorder.kill('SIGCONT');
    await reach(recorder, 'again');
    recorder.kill('SIGSTOP');
    running.resume();
    await recorder.expect(/done/);
    recorder.kill('SIGCONT');
    await recorder.ended;

    const [{ id }] = sql(stalled, `SELECT id FROM track WHERE kind = 'thread'`);
    const on = (table, relation) =>
      sql(
        stalled,
        `SELECT count(*) n, total(dur_ns) ns FROM ${table} WHERE track_id ${relation}`,
      )[0];
    assert.ok(on('gap', `= ${id}`).n > 0);
    assert.ok(on('pause', `= ${id}`).n > 0);
    assert.equal(on('pause', `= ${id}`).ns, info(stalled).paused_ns);
    assert.deepEqual([on('gap', `> ${id}`).n, on('pause', `> ${id}`).n], [0, 0]);
  });
});

describe('push-down', () => {
  // xorshift32
  let state = 20240607;
  function below(limit) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % limit;
  }
  const oneOf = (choices) => choices[below(choices.length)];

  const oddValues = `NULL 0 -1 0.5 -0.5 1e300 -1e999 9223372036854775807 -9223372036854775808
    9223372036854775808 2305843009213693952 4294967297 '' 'x' x'31' 1 '1'`.split(/\s+/);

  // Mostly at or beside a value that occurs, since that is where a bound can be off by one.
  function literalNear(sample) {
    if (sample === null || below(6) === 0) return oneOf(oddValues);
    if (typeof sample === 'string') {
      return `'${oneOf([sample, sample, sample.toUpperCase(), `${sample} `])}'`;
    }
    return oneOf([
      sample,
      sample,
      sample + 1,
      sample - 1,
      sample + 0.5,
      `${sample}.0`,
      `'${sample}'`,
    ]);
  }

  function condition(columns, samples) {
    const column = oneOf(columns);
    const literal = () => literalNear(oneOf(samples)[column]);
    const collation = () => oneOf(['', '', ' COLLATE NOCASE', ' COLLATE RTRIM']);
    return oneOf([
      () => `${column} ${oneOf(['<', '<=', '>', '>=', '!=', 'IS'])} ${literal()}`,
      () => `${literal()} ${oneOf(['<', '<=', '>', '>='])} ${column}`,
      () => `${column} = ${literal()}${collation()}`,
      () => `${column} = CAST(${literal()} AS ${oneOf(['INTEGER', 'REAL', 'TEXT'])})`,
      () => `${column} BETWEEN ${literal()} AND ${literal()}`,
      () => `${column}${collation()} IN (${literal()}, ${literal()}, ${literal()})`,
      () => `${column} IN (SELECT ${literal()}${collation()})`,
      () => `${column} ${oneOf([`LIKE 'J%'`, `GLOB '*o*'`, `LIKE '1%'`, `GLOB ${literal()}`])}`,
      () => `(${column} = ${literal()} OR ${condition(columns, samples)})`,
    ])();
  }

  const indexed = judderJson(['sql', '--tables']).filter((column) => column.indexed);
  for (const table of ['zone', 'frame', 'counter', 'argument', 'flow', 'message', 'track']) {
    test(`random conditions on ${table} give the rows that a full scan gives`, () => {
      const columns = indexed.filter((entry) => entry.table === table).map(({ column }) => column);
      const samples = sql(trace, `SELECT * FROM ${table}`);
      const conditions = Array.from({ length: 150 }, () =>
        Array.from({ length: 1 + below(2) }, () => condition(columns, samples)).join(' AND '),
      );
      // A unary plus would also drop the column's affinity. A materialised copy keeps it.
      const digests = (from) => {
        const each = conditions.map(
          (text) => `((SELECT count(*) || '/' || total(row) FROM ${from} WHERE ${text}))`,
        );
        return rows(`WITH pushed AS NOT MATERIALIZED (SELECT rowid AS row, * FROM ${table}),
          copied AS MATERIALIZED (SELECT rowid AS row, * FROM ${table}) VALUES ${each}`).flat();
      };
      const [pushed, copied] = [digests('pushed'), digests('copied')];
      conditions.forEach((text, i) => assert.equal(pushed[i], copied[i], text));
      assert.ok(new Set(copied).size > 5, 'the conditions tell rows apart');
    });
  }

  // `@` stands for nothing, or for the unary plus that keeps a condition from the index.
  const inFrame = {
    starts: '@z.start_ns >= f.start_ns AND @z.start_ns < f.start_ns + f.dur_ns',
    between: '@z.start_ns BETWEEN f.start_ns AND f.start_ns + f.dur_ns',
    overlaps: '@z.start_ns < f.end_ns AND @z.end_ns > f.start_ns',
    'lies within': '@z.start_ns >= f.start_ns AND f.end_ns >= @z.end_ns',
  };
  for (const [name, on] of Object.entries(inFrame)) {
    test(`zones are looked up from their frame, between two bounds: ${name}`, () => {
      const query = (plus) => `SELECT z.track_id, z.number FROM zone z JOIN frame f
        ON ${on.replaceAll('@', plus)} WHERE f.number IN (2, 30) ORDER BY 1, 2`;
      const [outer, inner] = planOf(query('')).filter((step) => step.startsWith('SCAN'));
      assert.match(outer, /^SCAN f .*number=/);
      assert.match(inner, /^SCAN z (?=.*_ns>)(?=.*_ns<)/);
      assert.deepEqual(rows(query('')), rows(query('+')));
    });
  }

  test('a join on several columns at once finds the same rows', () => {
    const query = (plus) => `SELECT count(*), total(self_ns) FROM zone
      WHERE (${plus}track_id, ${plus}start_ns, ${plus}name)
      IN (SELECT track_id, start_ns, 'job' FROM argument WHERE value < 20)`;
    assert.equal(value(query('')), 42 * 5);
    assert.deepEqual(rows(query('')), rows(query('+')));
  });

  test('start_ns + dur_ns means what it does in SQLite', () => {
    const count = (from) => value(`SELECT count(*) FROM ${from}`);
    // A sum has no affinity, so it is compared with text as text. The column end_ns is a number.
    const early = (sum) => count(`frame WHERE ${sum} < CAST(${10n ** 18n} AS TEXT)`);
    assert.equal(early('start_ns + dur_ns'), early('start_ns + dur_ns + 0'));
    assert.ok(early('start_ns + dur_ns') < early('end_ns'));
    assert.equal(count('(SELECT 1 start_ns, 2 dur_ns, 9 end_ns) WHERE start_ns + dur_ns < 5'), 1);
    assert.equal(count('frame WHERE 0 * start_ns + dur_ns = dur_ns'), 43);
    assert.equal(count('frame WHERE start_ns = start_ns + dur_ns * 0'), 43);
    assert.equal(count(`frame WHERE start_ns + dur_ns > '5'`), 0);
    assert.equal(
      count('frame WHERE (SELECT start_ns + dur_ns = dur_ns FROM (SELECT 0 start_ns))'),
      43,
    );
    assert.deepEqual(
      sql(trace, `SELECT start_ns + dur_ns > 0, ' start_ns + dur_ns > ' t FROM frame LIMIT 1`),
      [{ 'start_ns + dur_ns > 0': 1, t: ' start_ns + dur_ns > ' }],
    );
  });
});

describe('functions', () => {
  const [[from, to]] = rows(`SELECT start_ns + 1000, end_ns FROM frame WHERE number = 7`);
  const range = ['--from', `${from}ns`, '--to', `${to}ns`];
  const keys = ['name', 'system', 'count', 'total_ns', 'self_ns', 'min_ns', 'max_ns'];

  test('summaries equal judder report', () => {
    const cases = [
      ['zone_summary', []],
      [`zone_summary(${from}, ${to})`, range],
      [`zone_summary(NULL, NULL, ${main})`, ['--thread', 'Main']],
      [`path_summary WHERE from_ns = ${from} AND to_ns = ${to}`, ['--by', 'path', ...range]],
    ];
    for (const [call, flags] of cases) {
      assert.deepEqual(
        sql(trace, `SELECT * FROM ${call}`).map((row) => [
          pick(row, keys),
          row.path && JSON.parse(row.path),
        ]),
        report(trace, ...flags).map((row) => [pick(row, keys), row.path]),
      );
    }
  });

  test('arguments can come from another table, in either order', () => {
    const call = `zone_summary(f.start_ns, f.end_ns, ${main}) s`;
    for (const tables of [`frame f, ${call}`, `${call}, frame f`]) {
      const query = `SELECT s.count FROM ${tables} WHERE frame_set = 'slow' AND s.name = 'job'`;
      assert.deepEqual(rows(query).flat(), [2500, 2500, 2500]);
    }
  });

  test('searches find what sorting finds', () => {
    const jobs = `zone WHERE name = 'job'`;
    const near = `AND start_ns < ${to} AND end_ns > ${from} AND track_id = ${main}`;
    const start = value(`SELECT min(start_ns) FROM ${jobs} AND start_ns > ${from}`);
    const cases = [
      ['dur_ns FROM longest_zone', 'max(dur_ns) FROM zone'],
      [`dur_ns FROM shortest_zone('job')`, `min(dur_ns) FROM ${jobs}`],
      [
        `dur_ns FROM longest_zone('job', ${from}, ${to}, ${main})`,
        `max(dur_ns) FROM ${jobs} ${near}`,
      ],
      [`start_ns FROM next_zone('job')`, `min(start_ns) FROM ${jobs}`],
      [
        `start_ns FROM next_zone('job', ${start})`,
        `min(start_ns) FROM ${jobs} AND start_ns > ${start}`,
      ],
      [`start_ns FROM previous_zone('job')`, `max(start_ns) FROM ${jobs}`],
      [
        `start_ns FROM previous_zone('job', ${start})`,
        `max(start_ns) FROM ${jobs} AND start_ns < ${start}`,
      ],
    ];
    for (const [search, sort] of cases) {
      assert.deepEqual(rows(`SELECT ${search}`), rows(`SELECT ${sort}`), search);
    }
    assert.deepEqual(rows(`SELECT * FROM longest_zone('no such zone')`), []);
  });

  test('an argument of the wrong type is an error', () => {
    assertRefused(ask(`SELECT * FROM zone_summary('2s')`), /needs a number or NULL for from_ns/);
  });
});

describe('the command', () => {
  test('nothing can be written', () => {
    const directory = tempDir();
    const statements = [
      `ATTACH 'new.db' AS other`,
      `VACUUM INTO 'new.db'`,
      'CREATE TEMP TABLE copy AS SELECT 1',
      'PRAGMA temp_store = FILE',
      `SELECT load_extension('./missing')`,
      'DELETE FROM zone',
      `UPDATE sqlite_schema SET name = 'x'`,
      'DROP TABLE zone',
    ];
    for (const statement of statements) {
      const result = judder(['sql', trace, statement], { cwd: directory });
      assertRefused(result, /not authorized|may not be modified/);
    }
    assert.deepEqual(readdirSync(directory), []);
  });

  test('a query is one valid statement', () => {
    assertRefused(ask('SELEC 1'), /near "SELEC": syntax error/);
    assertRefused(ask('SELECT * FROM zones'), /no such table: zones; 'judder sql --tables'/);
    assertRefused(ask('SELECT 1; SELECT 2'), /more than one statement/);
    assertRefused(ask(' ; '), /empty/);
    assertRefused(judder(['sql', trace]), /missing an argument/);
    assert.equal(value('SELECT 1; -- done'), 1);
  });

  test('all three formats carry a result of any length', () => {
    for (const count of [0, 1, 4096, 4097]) {
      const query = `${endless} SELECT i FROM n LIMIT ${count}`;
      const numbers = Array.from({ length: count }, (_, i) => i + 1);
      assert.deepEqual(rows(query).flat(), numbers);
      assert.equal(ask(query, '--csv').stdout, `${['i', ...numbers].join('\n')}\n`);
      assert.deepEqual((ask(query).stdout.match(/\d+/g) ?? []).map(Number), numbers);
    }
  });

  test('columns of one name stay apart, and a blob is hexadecimal', () => {
    assert.deepEqual(sql(trace, `SELECT 1 a, x'00fe' a, '' a`), [
      { a: 1, 'a:1': '00FE', 'a:2': '' },
    ]);
  });

  test('text from a trace stays text', () => {
    const query = `SELECT text FROM message WHERE level = 'warning'`;
    assert.equal(value(query), '=1+1,"\x1b[31m\n');
    assert.equal(ask(query).stdout, 'text\n=1+1,"\\x1b[31m\\x0a\n');
    assert.equal(ask(query, '--csv').stdout, 'text\n"\'=1+1,""\\x1b[31m\n"\n');
  });

  test('a result that breaks off does not pass for a whole one', () => {
    const failingAt = (row) => `${endless} SELECT abs(${row} - i - 9223372036854775807 - 1) FROM n`;
    assertRefused(ask(failingAt(3), '--json'), /integer overflow/);
    const { status, stdout, stderr } = ask(failingAt(5000), '--json');
    assert.equal(status, 2);
    assert.throws(() => JSON.parse(stdout), SyntaxError);
    assert.match(stderr, /integer overflow; the rows above are not the whole result/);
  });

  test('an infinity in CSV is a number, where text that looks like one is not', () => {
    const { stdout } = ask("SELECT 1e999 AS a, -1e999 AS b, '-Inf' AS c", '--csv');
    assert.equal(stdout, "a,b,c\nInf,-Inf,'-Inf\n");
  });

  test('an infinity in JSON is a number, and not null', () => {
    assert.deepEqual(rows('SELECT 1e999, -1e999, NULL'), [[Infinity, -Infinity, null]]);
  });

  test('CSV guards a formula behind white space, and leaves negative numbers alone', () => {
    const { stdout } = ask("SELECT ' =1+1' AS ' @a', -1 AS b, -0.5 AS c", '--csv');
    assert.equal(stdout, "' @a,b,c\n' =1+1,-1,-0.5\n");
  });

  test('--memory takes a size', () => {
    assertRefused(ask('SELECT 1', '--memory', '512'), /--memory takes a size from 1MB up/);
    assertRefused(ask('SELECT 1', '--memory', 'lots'), /such as 512MB or 2GB, not 'lots'/);
  });

  test('--memory bounds a sort, and does not bound a result', () => {
    const query = `${endless} SELECT i FROM (SELECT i FROM n LIMIT 200000)`;
    assertRefused(ask(`${query} ORDER BY -i`, '--memory', '2MB'), /needs more than 2 MB/);
    assert.equal(ask(query, '--memory', '2MB', '--csv').status, 0);
  });

  test('--timeout cancels a query, in SQLite or in the store', () => {
    assertRefused(ask(`${endless} SELECT count(*) FROM n`, '--timeout', '20ms'), /interrupted/);
    assertRefused(ask('SELECT count(*) FROM frame', '--timeout', '0ns'), /interrupted/);
  });

  test('Ctrl-C ends a query', async () => {
    const running = start([judderPath, 'sql', trace, `${endless} SELECT i FROM n WHERE i < 5000`]);
    await running.expect(/1000/);
    running.kill('SIGINT');
    assert.equal((await running.ended).signal, 'SIGINT');
  });
});
