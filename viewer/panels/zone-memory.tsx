// What a zone has allocated, for its details.

import type { JSX } from 'preact';

import { ask } from '../data/ask';
import type { MemoryGroup, MemoryReply } from '../data/memory';
import { formatCounted } from '../lib/format';
import type { App } from '../state/app';
import { rangeOfZone, type SelectedZone } from '../state/selection';
import { Facts, type Fact } from './facts';
import { formatBytes, poolsOf } from './memory';
import { findTrack } from './scope';
import { SourceLink } from './stack';

const MOST_LINES = 5;

export async function loadZoneMemory(
  app: App,
  zone: SelectedZone,
  signal: AbortSignal,
): Promise<MemoryReply | undefined> {
  if (!poolsOf(app).length || findTrack(app, zone.track)?.kind !== 'thread' || !zone.duration)
    return undefined;
  const asked = { ...rangeOfZone(zone), tracks: [zone.track], limit: MOST_LINES };
  return ask(app.api, 'memory', asked, signal);
}

function amountOf({ bytes, count }: Pick<MemoryGroup, 'bytes' | 'count'>): JSX.Element {
  return (
    <>
      {formatBytes(bytes)} <small>in {formatCounted(count, 'allocation')}</small>
    </>
  );
}

export function ZoneMemory({ app, of }: { app: App; of: MemoryReply }): JSX.Element | null {
  const pools = of.pools.filter(({ count }) => count);
  const lineFact = (group: MemoryGroup): Fact => [
    group.function === null ? (
      group.name
    ) : (
      <SourceLink app={app} code={{ ...group, function: group.function }}>
        {group.name}
      </SourceLink>
    ),
    amountOf(group),
  ];
  const facts = pools.map((row): Fact => [`From ${row.pool}`, amountOf(row)]);
  return (
    <Facts
      title="Allocated"
      facts={pools.length ? [...facts, ...of.groups.map(lineFact)] : [['Nothing', '']]}
    />
  );
}
