// Chooses the threads whose stacks a panel sums.

import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

import { findTrack, trackName, type Scope } from './scope';

const ALL = 0;

/**
 * Gives the visible threads or one of them, and the tool for that. It follows the selected thread.
 * Idle workers wait all the time and would fill the picture, so with `showsWaits` it starts on the
 * main thread.
 */
export function useThreads(scope: Scope, showsWaits: boolean): [number[], JSX.Element | false] {
  const { app, thread, zoneTracks } = scope;
  const [wanted, setWanted] = useState<number>();
  useLayoutEffect(() => {
    setWanted(thread);
  }, [thread]);

  const visible = zoneTracks
    .flatMap((id) => findTrack(app, id) ?? [])
    .filter(({ kind, parent_id }) => kind === 'thread' && !parent_id);
  const framesPid = app.frames?.pid;
  const mains = visible.filter(({ pid, tid }) => pid === tid);
  const main = mains.find(({ pid }) => pid === framesPid) ?? mains.at(0);
  const isOffered = wanted === ALL || visible.some(({ id }) => id === wanted);
  const chosen = (isOffered ? wanted : showsWaits ? main?.id : ALL) ?? ALL;
  return [
    chosen === ALL ? visible.map(({ id }) => id) : [chosen],
    visible.length > 1 && (
      <select
        aria-label="Threads"
        value={chosen}
        onChange={(event) => {
          setWanted(Number(event.currentTarget.value));
        }}
      >
        <option value={ALL}>All visible threads</option>
        {visible.map(({ id }) => (
          <option value={id}>{trackName(app, id)}</option>
        ))}
      </select>
    ),
  ];
}
