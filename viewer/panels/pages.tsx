// Turns the pages of events, which the server gives in order of time.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { formatCounted } from '../lib/format';

/** Events can share a time, so `skip` counts those at `from` that are on earlier pages. */
interface PageStart {
  readonly from: number;
  readonly skip: number;
}

interface Pages {
  /** A new object for each search. */
  readonly search: object;
  /** Of each page after the first, up to the one that is shown. */
  readonly starts: readonly PageStart[];
  readonly start: PageStart;
  readonly turnTo: (starts: readonly PageStart[]) => void;
}

/** A change of the inputs is another search, which starts again from its first page. */
export function usePages(inputs: unknown[], from: number): Pages {
  const search = useMemo(() => ({}), inputs);
  const [paging, setPaging] = useState({ search, starts: [] as readonly PageStart[] });
  const starts = paging.search === search ? paging.starts : [];
  const turnTo = (next: readonly PageStart[]) => {
    setPaging({ search, starts: next });
  };
  return { search, starts, start: starts.at(-1) ?? { from, skip: 0 }, turnTo };
}

function startAfter(start: PageStart, times: readonly number[]): PageStart {
  const from = times.at(-1) ?? start.from;
  const shown = times.filter((time) => time === from).length;
  return { from, skip: from === start.from ? start.skip + shown : shown };
}

export function Pager(props: {
  pages: Pages;
  noun: string;
  /** Of the events on the page that is shown. */
  times: readonly number[] | undefined;
  hasMore: boolean | undefined;
  isBusy: boolean;
}): JSX.Element {
  const { times, hasMore } = props;
  const { starts, start, turnTo } = props.pages;
  const isPaged = starts.length > 0 || hasMore;
  const turn = (label: string, to: readonly PageStart[] | undefined) => (
    <button
      disabled={!to || props.isBusy}
      onClick={() => {
        if (to) turnTo(to);
      }}
    >
      {label}
    </button>
  );
  return (
    <>
      <small>
        {times && formatCounted(times.length, props.noun)}
        {isPaged && ` on page ${starts.length + 1}`}
      </small>
      {isPaged && turn('Earlier', starts.length ? starts.slice(0, -1) : undefined)}
      {isPaged &&
        turn('Later', hasMore && times ? [...starts, startAfter(start, times)] : undefined)}
    </>
  );
}
