// The names that scripts rely on, read from the running product and held against the released list.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';

import { sides, stageRuns } from '../support/builds.mjs';
import { listCommands, manPage } from '../support/help.mjs';
import { stageEvents } from '../support/events.mjs';
import { judder, judderJson, record, sql } from '../support/judder.mjs';
import { build, program, root, tempFile } from '../support/paths.mjs';
import { assertPinned, releaseData } from '../support/pinned.mjs';
import { run } from '../support/processes.mjs';
import { puppet } from '../support/puppet.mjs';
import { askEveryRoute } from '../support/routes.mjs';
import { stageStacks } from '../support/stacks.mjs';

const read = (...path) => readFileSync(join(root, ...path), 'utf8');
const distinct = (names) => [...new Set(names)].sort();
const sources = readdirSync(join(root, 'src'), { recursive: true })
  .filter((path) => /\.[ch]$/.test(path))
  .map((path) => read('src', path))
  .join('');

const varied = record([program('every_kind')]).trace;
const bare = record(puppet('ticks=1')).trace;
const leftOpen = tempFile('open.json');
writeFileSync(
  leftOpen,
  JSON.stringify(
    [
      { ph: 'X', name: 'step', ts: 0, dur: 10 },
      { ph: 'i', name: 'bookmark', ts: 5, s: 'g' },
      { ph: 'B', name: 'open', ts: 10 },
      { ph: 'X', name: 'step', ts: 20, dur: 10 },
    ].map((event) => ({ ...event, pid: 1, tid: 1 })),
  ),
);
const fenced = record([program('gpu'), 'fences', '0']).trace;
const [pooled, mistaken] = ['game', 'mistakes'].map(
  (scenario) => record([program('pools'), scenario]).trace,
);
const hitches = tempFile();
assert.equal(run([program('staged_hitches'), hitches]).status, 0);
const stacks = stageStacks();
const tagged = ['build:1', 'build:2'].map(
  (tag) => record([program('tagged'), tag, 'frames=3']).trace,
);
const counters = () => ({ heap: 1e6 });
const base = stageRuns({ counters });
const builds = sides(base, stageRuns({ scales: [2, 2, 2, 2] }));

/** For each shape of output, the command lines that between them fill all of its lists. */
const outputs = {
  info: [[varied], [leftOpen], [stacks], [tagged[0]]],
  report: [[varied, '--by=tree', '--per-thread', '--columns=extended', '--compensate']],
  frames: [[varied]],
  'frames --all': [[varied]],
  explain: [[hitches], [leftOpen, '--frames-from=step', '--frame=0']],
  registers: [[varied]],
  'registers --series': [
    ['simulate', varied],
    ['contacts', varied],
  ],
  fences: [[fenced]],
  locks: [[varied]],
  memory: [[pooled], [mistaken]],
  'memory --leaks': [[pooled]],
  'memory --peak': [[pooled]],
  source: [[stacks, 'load_save']],
  symbolize: [[stacks, '--debuginfod=']],
  events: [[stageEvents()]],
  'events --kind message': [[varied]],
  compare: [builds, tagged],
  check: [builds],
  'sql --tables': [[]],
};

function pathsIn(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, `${path}[]`));
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    `${path}.${key}`,
    ...pathsIn(inner, `${path}.${key}`),
  ]);
}

const headerOf = (csv) => csv.slice(0, csv.indexOf('\n')).split(',');

function outputLines() {
  const printed = Object.entries(outputs).flatMap(([shape, lines]) =>
    lines.flatMap((words) => {
      const ask = (format) => judder([...shape.split(' '), ...words, format]).stdout;
      return [
        ...pathsIn(JSON.parse(ask('--json'))).map((path) => `json ${shape}: ${path}`),
        ...headerOf(ask('--csv')).map((name) => `csv ${shape}: ${name}`),
      ];
    }),
  );
  const exported = headerOf(judder(['convert', varied, '-', '--format=csv']).stdout);
  return [...printed, ...exported.map((name) => `csv convert: ${name}`)];
}

function commandLines() {
  const kinds = judder(['report', varied, '--kind=?']).stderr.match(/(?<=there are ).*/)[0];
  const help = run([join(build, 'examples/tick_server')], { input: '--help\nquit\n' }).stdout;
  return [
    ...listCommands().flatMap(({ name, flags }) => [
      `command ${name}`,
      ...flags.flatMap(({ flag, alias, value }) => [
        ...(alias ? [`flag ${name} ${alias}`] : []),
        ...(value?.split('|') ?? ['']).map((each) => `flag ${name} ${flag} ${each}`.trim()),
      ]),
    ]),
    ...kinds.split(', ').map((kind) => `kind ${kind}`),
    ...help.match(/(?<=^usage: \[report\].*^ {2})[\w-]+/gms).map((word) => `console ${word}`),
  ];
}

/** What SQLite itself knows of, so that a table or a column that is meant to be private shows. */
const sqlLines = () =>
  sql(
    varied,
    `SELECT t.name AS owner, c.name, c.type, c.hidden,
            row_number() OVER (PARTITION BY t.name, c.hidden ORDER BY c.cid) AS place
     FROM sqlite_schema t, pragma_table_xinfo(t.name) c`,
  ).map(({ owner, name, type, hidden, place }) =>
    `sql ${owner} ${hidden ? 'argument' : 'column'} ${place}: ${name} ${type}`.trim(),
  );

const variables = distinct(readFileSync(manPage, 'utf8').match(/(?<=^\.BI? )JUDDER_[A-Z_]+/gm));

/** No run gives them all, so they are taken from the page that is made from their table. */
const diagnostics = readFileSync(join(build, 'pages/diagnostics.md'), 'utf8').match(
  /(?<=^\| `)\w+/gm,
);

/** These reply as the commands of their names do, whose inner keys are listed already. */
const COMMAND_ROUTES = ['report', 'explain', 'source', 'compare'];
/** These are for the page alone, and free to change. */
const PAGE_ROUTES = [
  'attached_stacks',
  'crashes',
  'event_kinds',
  'events',
  'flame',
  'frame_image',
  'highlight',
  'hitches',
  'memory_flame',
  'wait',
  'zone_stack',
];
const answers = await askEveryRoute(hitches);
const promised = answers.filter(({ route }) => !PAGE_ROUTES.includes(route));
const replyLines = promised.flatMap(({ route, reply }) =>
  pathsIn(reply)
    .filter((path) => !COMMAND_ROUTES.includes(route) || path.lastIndexOf('.') === 0)
    .map((path) => `reply api/${route}: ${path}`),
);
const routeLines = promised.flatMap(({ route, parameters }) => [
  `route api/${route}`,
  ...parameters.map((name) => `route api/${route}?${name}`),
]);

const data = [...outputLines(), ...sqlLines(), ...replyLines];

test('the public names are those that were released', () => {
  const lines = [
    ...commandLines(),
    ...data,
    ...variables.map((name) => `variable ${name}`),
    ...diagnostics.map((kind) => `diagnostic ${kind}`),
    ...routeLines,
  ];
  assertPinned('surface.txt', distinct(lines));
});

test('keys and columns follow the naming rules', () => {
  const names = distinct(data.map((line) => line.match(/: (?:\S*\.)?(\S+)/)[1]));
  const isOdd = (name) =>
    !/^[a-z][a-z\d_]*$/.test(name) || /^is_|(^|_)(s|ms|us|kb|mb|khz)$/.test(name);
  assert.deepEqual(names.filter(isOdd), []);
});

test('every route and parameter of the server has been asked', () => {
  const routes = distinct(sources.match(/(?<=\{"api\/|answer \w+_route = \{\s*")\w+/g));
  assert.deepEqual(distinct(answers.map(({ route }) => route)), routes);
  // The flags that have no help are those of routes.
  const names = sources
    .match(/(?<=\{"--)[\w-]+", FLAG_[^}]*/g)
    .filter((row) => !/\.help|"\w+ \w/.test(row))
    .map((row) => row.split('"')[0].replaceAll('-', '_'));
  const asked = answers.flatMap(({ parameters }) => parameters);
  assert.deepEqual(
    names.filter((name) => !asked.includes(name)),
    [],
  );
});

test('the man page has the variables that the code reads, and no others', () => {
  assert.deepEqual(distinct(sources.match(/(?<=(\(|_VARIABLE )")JUDDER_[A-Z_]+(?=")/g)), variables);
});

test('every kind of diagnostic is raised somewhere', () => {
  // Its constant occurs once in the enum, and once in the table.
  const isRaised = (kind) =>
    sources.split(new RegExp(`\\bDIAGNOSTIC_${kind.toUpperCase()}\\b`)).length > 3;
  assert.deepEqual(
    diagnostics.filter((kind) => !isRaised(kind)),
    [],
  );
});

test('the rules of the first release mean what they did', () => {
  const rules = join(releaseData, '1.0/perf.rules');
  const result = judderJson(['check', '--rules', rules, ...sides(base, stageRuns({ counters }))]);
  assert.deepEqual(
    result.rules.map(({ limit }) => limit),
    [3, 2e7, 5e5, 2e7, 2e7, 1e9, 0, 0, 40, 6e10, 3.6e12, 5e6, 5e6, 2e6, -5, 4e6, 6e6].concat([
      2 ** 10,
      2 ** 10,
      2 ** 21,
      2 ** 21,
      -1,
      2 ** 30,
      2 ** 30,
    ]),
  );
});

test('a question with no answer is no error, and has the same keys', () => {
  const lines = ['report --from=1h', 'frames', 'frames --all', 'fences', 'locks'];
  for (const [command, ...flags] of lines.map((line) => line.split(' '))) {
    const shapeIn = (trace) => [
      Object.keys(judderJson([command, trace, ...flags])),
      headerOf(judder([command, trace, ...flags, '--csv']).stdout),
    ];
    assert.deepEqual(shapeIn(bare), shapeIn(varied), command);
  }
});
