// The columns of the comparison's tables.

import type { JSX } from 'preact';

import { occursIn, type Change, type Side, type ZoneChange } from '../data/changes';
import { formatDuration } from '../lib/format';
import { textColumn, type Column } from '../panels/rows';
import {
  describeCalls,
  describeInterval,
  describePercent,
  formatShift,
  includesZero,
} from './wording';

/** Only a change that its interval bears out gets a colour. */
function tinted(text: string, shift: number, low: number | null, high: number | null): JSX.Element {
  if (shift === 0 || includesZero(low, high)) return <span class="unclear">{text}</span>;
  return <span class={low === null ? undefined : shift > 0 ? 'slower' : 'faster'}>{text}</span>;
}

function sideColumn(title: string, side: Side): Column<Change> {
  const key = `${side}_ns` as const;
  const show = (row: Change) => (occursIn(row, side) ? formatDuration(row[key]) : '–');
  return { title, key, width: 66, value: (row) => row[key], show };
}

const changeColumns: readonly Column<Change>[] = [
  sideColumn('Base', 'base'),
  sideColumn('Head', 'head'),
  {
    title: 'Change',
    key: 'change_ns',
    width: 76,
    value: (row) => row.change_ns,
    show: (row) => tinted(formatShift(row.change_ns), row.change_ns, row.low_ns, row.high_ns),
  },
  {
    title: '%',
    key: 'change_percent',
    width: 92,
    value: (row) => row.change_percent,
    show: (row) => tinted(describePercent(row), row.change_ns, row.low_ns, row.high_ns),
  },
  {
    title: '95% interval',
    key: 'low_ns',
    width: 156,
    value: (row) => row.low_ns,
    show: describeInterval,
  },
];

export function overallColumns(title: string): readonly Column<Change>[] {
  return [textColumn(title, (row) => row.name, 62), ...changeColumns];
}

/** The end of a path tells most, so its callers follow the name and are what gets cut. */
function showZone({ name, path = [] }: ZoneChange): JSX.Element {
  return (
    <>
      {name}
      {path.length > 1 && <small> in {path.slice(0, -1).join('::')}</small>}
    </>
  );
}

export const zoneColumns: readonly Column<ZoneChange>[] = [
  { ...textColumn('Name', (row) => row.path?.join('::') ?? row.name, 130, 4), show: showZone },
  textColumn('System', (row) => row.system, 70),
  ...changeColumns,
  {
    title: 'Self',
    key: 'self_change_ns',
    width: 76,
    value: (row) => row.self_change_ns,
    show: ({ self_change_ns: shift, self_low_ns, self_high_ns }) =>
      tinted(formatShift(shift), shift, self_low_ns, self_high_ns),
  },
  {
    title: 'Calls',
    key: 'head_calls',
    width: 140,
    value: (row) => row.head_calls,
    show: describeCalls,
  },
];
