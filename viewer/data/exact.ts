// Whole numbers of 64 bits, which JSON.parse would round.

import { formatCount } from '../lib/format';

/** A bigint only where a double could not hold it. */
export type Exact = number | bigint;
/** Of a cell of a table. */
export type Value = string | Exact | null;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?\d{16,}$/;

function wrapIfUnsafe(token: string): string {
  const isUnsafe = LONG_INTEGER.test(token) && !Number.isSafeInteger(Number(token));
  return isUnsafe ? `{"bigint":"${token}"}` : token;
}

function unwrap(_key: string, value: unknown): unknown {
  const isWrapped = typeof value === 'object' && value !== null && 'bigint' in value;
  return isWrapped ? BigInt(value.bigint as string) : value;
}

export function parseExact(json: string): unknown {
  if (!/\d{16}/.test(json)) return JSON.parse(json);
  return JSON.parse(json.replace(STRING_OR_NUMBER, wrapIfUnsafe), unwrap);
}

/** "9,223,372,036,854,775,807" */
export function formatExact(value: Exact): string {
  return typeof value === 'bigint' ? value.toLocaleString('en-US') : formatCount(value);
}
