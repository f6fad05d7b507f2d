// The order of a table's rows.

import type { ComponentChildren } from 'preact';

import type { Value } from '../data/exact';
import { formatCount, formatDuration } from '../lib/format';

export interface Column<Row> {
  readonly title: string;
  /** Its heading in CSV, which has the plain values. */
  readonly key: string;
  /** In pixels: the least that a column of text gets, and just what one of numbers does. */
  readonly width: number;
  /** Its share of the room that is left. Only text has one, and text is aligned left. */
  readonly grow?: number;
  readonly value: (row: Row) => Value;
  readonly show?: (row: Row) => ComponentChildren;
  /** How much of the cell a bar fills, from 0 to 1. */
  readonly bar?: (row: Row) => number;
}

export interface Order {
  readonly key: string;
  readonly isDescending: boolean;
}

export interface Line<Row> {
  readonly row: Row;
  readonly depth: number;
  /** Undefined if it has no children. */
  readonly isOpen: boolean | undefined;
}

export function textColumn<Row>(
  title: string,
  value: (row: Row) => string,
  width = 90,
  grow = 1,
): Column<Row> {
  return { title, key: title.toLowerCase(), width, grow, value };
}

export function numberColumn<Key extends string>(
  title: string,
  key: Key,
): Column<Record<Key, number | null>> {
  const isTime = key.endsWith('_ns');
  const format = isTime ? formatDuration : formatCount;
  const width = isTime ? 70 : 98;
  const show = (value: number | null) => (value === null ? '-' : format(value));
  return { title, key, width, value: (row) => row[key], show: (row) => show(row[key]) };
}

const collator = new Intl.Collator('en', { numeric: true });

/** As in SQL: nulls, then numbers, then text. */
function compare(a: Value, b: Value): number {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  if (typeof a === 'string') return typeof b === 'string' ? collator.compare(a, b) : 1;
  return typeof b === 'string' ? -1 : Number(a > b) - Number(a < b);
}

/** Depth first, with siblings in order. Those that tie stay as they came. */
export function arrange<Row>(
  roots: readonly Row[],
  sorting: { column: Column<Row>; isDescending: boolean } | undefined,
  childrenOf: (row: Row) => readonly Row[],
  isOpen: (row: Row) => boolean,
): Line<Row>[] {
  const lines: Line<Row>[] = [];
  const add = (siblings: readonly Row[], depth: number) => {
    const rows = [...siblings];
    if (sorting) {
      const { value } = sorting.column;
      rows.sort((a, b) => compare(value(a), value(b)) * (sorting.isDescending ? -1 : 1));
    }
    for (const row of rows) {
      const children = childrenOf(row);
      const line = { row, depth, isOpen: children.length ? isOpen(row) : undefined };
      lines.push(line);
      if (line.isOpen) add(children, depth + 1);
    }
  };
  add(roots, 0);
  return lines;
}
