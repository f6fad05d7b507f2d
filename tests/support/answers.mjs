// A file of answers lies beside each stored sample, and says what the release that wrote the sample
// read in it. It holds queries, each on a line that starts with "> " and followed by its CSV.
//
// This writes one, for the given queries or else for every table:
//
//     node tests/support/answers.mjs SAMPLE [QUERY...]
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

import { judder, judderJson } from './judder.mjs';

export function answer(trace, query) {
  const { status, stdout, stderr } = judder(['sql', '--csv', trace, query]);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** Gives [query, CSV] for each. */
export const storedAnswers = (sample) =>
  readFileSync(`${sample}.answers`, 'utf8')
    .split(/^> /m)
    .slice(1)
    .map((text) => text.match(/(.*)\n([^]*)/).slice(1));

// The columns are named, since tables may gain more. Messages to the user may be reworded.
function queriesOfEveryTable() {
  const columns = judderJson(['sql', '--tables']);
  const isFunction = (name) => columns.some(({ table, parameter }) => table === name && parameter);
  const tables = [...new Set(columns.map(({ table }) => table))];
  return tables
    .filter((name) => !isFunction(name))
    .map((name) => {
      const kept = columns
        .filter(
          ({ table, column }) => table === name && `${table}.${column}` !== 'diagnostic.message',
        )
        .map(({ column }) => column);
      return `SELECT ${kept.join(', ')} FROM ${name} ORDER BY ${kept.map((_, i) => i + 1)}`;
    });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [sample, ...given] = process.argv.slice(2);
  const answers = (given.length ? given : queriesOfEveryTable())
    .map((query) => [query, answer(sample, query)])
    .filter(([query, csv]) => csv.trim().includes('\n') || query.includes('FROM diagnostic'));
  writeFileSync(`${sample}.answers`, answers.map(([query, csv]) => `> ${query}\n${csv}`).join(''));
}
