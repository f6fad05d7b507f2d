// The rows for work and fences: above the zones of a queue, and below those of a thread.

import { fencesTrackOf } from '../data/fences';
import type { RowContent } from './rows';
import type { Settings } from './settings';
import type { Family } from './tracks';

/** In compact mode, the first row needs this much for the queue's name. */
const NAME_HEIGHT = 16;

function isWork({ track }: RowContent): boolean {
  return track?.kind === 'gpu_work';
}

/** A row of one depth, with no name and no room around it. */
function headerLike(row: RowContent, caption: string): RowContent {
  const plain = { name: '', note: '', overlays: [], isChild: false, isHead: false, padding: 0 };
  return { ...row, ...plain, caption, depths: 1, height: row.depthHeight };
}

/** Gives a row this much room above its zones, and so much more below. */
function padded(row: RowContent, above: number, below: number): RowContent {
  return { ...row, padding: above, height: above + row.depths * row.depthHeight + below };
}

/** `rows` are the family's, as any other would have them. */
export function withQueueRows(
  settings: Settings,
  family: Family,
  rows: RowContent[],
): RowContent[] {
  const owner = family.track;
  const head = rows.at(0);
  if (!head) return rows;
  const margin = head.padding;
  const fences =
    owner.has_fences && settings.showsFences
      ? [{ ...headerLike(head, 'Fences'), track: fencesTrackOf(owner) }]
      : [];
  if (owner.kind !== 'gpu') {
    const end = rows.filter(({ isChild }) => !isChild).length;
    return [
      ...rows.slice(0, end),
      ...fences.map((row) => padded(row, 0, margin)),
      ...rows.slice(end),
    ];
  }

  const work = family.members.map(({ track }) => track).filter(({ kind }) => kind === 'gpu_work');
  const zones = rows.filter((row) => !isWork(row)).map((row) => ({ ...row, work }));
  const workRows = rows
    .filter((row) => settings.showsWork && isWork(row))
    .map((row, i) => ({ ...headerLike(row, i ? '' : 'Work'), depths: row.depths, work }));
  const headers = [...workRows, ...fences];
  if (!headers.length) return zones;

  // The first row takes over the queue's name, and its controls.
  const body = owner.count
    ? zones.map((row, i) => (i ? row : { ...row, caption: row.note || 'Zones' }))
    : [];
  return [...headers, ...body].map((row, i, all) => ({
    ...padded(
      row,
      i ? 0 : Math.max(margin, NAME_HEIGHT - row.depthHeight),
      i + 1 < all.length ? 0 : margin,
    ),
    name: i ? '' : head.name,
    isHead: !i,
  }));
}
