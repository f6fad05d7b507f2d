// Reads what a trace says of memory.
import { judderJson, sql } from './judder.mjs';

export const SEED = process.env.JUDDER_SEED ?? String(Math.floor(Math.random() * 1e6));

export const memory = (trace, ...args) => judderJson(['memory', trace, ...args]);

/** In the form in which the test programs print their own. */
export const tallyOf = (trace, condition = 'true') =>
  sql(
    trace,
    `SELECT count(*) AS count, sum(size_bytes) AS bytes, sum(end_ns IS NULL) AS leaks,
       sum(size_bytes * (end_ns IS NULL)) AS leaked FROM allocation WHERE ${condition}`,
  )[0];
