// The call paths of both traces in one flame graph, coloured by the change in their self time.

import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';

import type { ZoneChange } from '../data/changes';
import { formatDuration } from '../lib/format';
import { idOfTimer } from '../panels/call-tree';
import { FlameGraph, FlameTools, useAttention, type Look } from '../panels/flame-graph';
import { describeCalls, describePercent, formatShift, includesZero } from './wording';

/** How much of its colour the least and the greatest change get, in percent. */
const TINT = { least: 12, most: 80 };

interface Path {
  readonly id: string;
  readonly name: string;
  readonly system: string;
  readonly change: ZoneChange;
  readonly parent?: Path;
  readonly children: Path[];
  /** Each zone has room for the greater of its two self times, so what has vanished shows too. */
  size: number;
}

function buildPaths(rows: readonly ZoneChange[]): Path[] {
  const roots: Path[] = [];
  const byId = new Map<number | undefined, Path>();
  // A parent has a lower id than its children.
  for (const change of [...rows].sort((a, b) => (a.id ?? 0) - (b.id ?? 0))) {
    const { name, system, parent_id, self_base_ns, self_head_ns } = change;
    const parent = byId.get(parent_id);
    if (parent_id && !parent) continue;
    const id = (parent?.id ?? '') + idOfTimer(change);
    const path: Path = { id, name, system, change, parent, children: [], size: 0 };
    byId.set(change.id, path);
    (parent?.children ?? roots).push(path);
    for (let above: Path | undefined = path; above; above = above.parent)
      above.size += Math.max(self_base_ns, self_head_ns);
  }
  for (const siblings of [roots, ...[...byId.values()].map(({ children }) => children)])
    siblings.sort((a, b) => b.size - a.size);
  return roots;
}

function clearShiftOf({ status, self_change_ns, self_low_ns, self_high_ns }: ZoneChange): number {
  return status === 'both' && includesZero(self_low_ns, self_high_ns) ? 0 : self_change_ns;
}

function lookFor(rows: readonly ZoneChange[]): Look<Path> {
  const greatest = rows.reduce((most, row) => Math.max(most, Math.abs(row.self_change_ns)), 0);
  return {
    sizeOf: ({ size }) => size,
    paintOf: ({ change }) => {
      const shift = clearShiftOf(change);
      const tint = shift && TINT.least + (TINT.most - TINT.least) * (Math.abs(shift) / greatest);
      const hue = shift > 0 ? 'var(--danger)' : 'var(--accent)';
      return { fill: `color-mix(in srgb, ${hue} ${tint}%, var(--frame))`, ink: 'var(--text)' };
    },
    noteOf: ({ change }) =>
      change.status === 'both' ? formatShift(change.change_ns) : describePercent(change),
  };
}

function describe({ change }: Path): string {
  const times = `${formatDuration(change.base_ns)} to ${formatDuration(change.head_ns)}`;
  const rest = `self ${formatShift(change.self_change_ns)} · calls ${describeCalls(change)}`;
  return `${times} (${describePercent(change)}) · ${rest}`;
}

export function Differential(props: {
  rows: readonly ZoneChange[];
  filter: string;
  onChoose: (change: ZoneChange) => void;
}): JSX.Element {
  const { rows, filter } = props;
  const [roots, look] = useMemo(() => [buildPaths(rows), lookFor(rows)] as const, [rows]);
  const attention = useAttention(roots);
  return (
    <div class="pane differential">
      <div class="tools">
        <FlameTools attention={attention} describe={describe} />
        <small>
          Self time: <i class="swatch slower" />
          slower <i class="swatch faster" />
          faster <i class="swatch" />
          no clear change
        </small>
      </div>
      <FlameGraph
        label="Changes by call path"
        roots={roots}
        blank="Neither trace has zones here."
        look={look}
        attention={attention}
        filter={filter}
        onChoose={({ change }) => {
          props.onChoose(change);
        }}
      />
    </div>
  );
}
