// The tags of the run, which Details shows while nothing is selected.

import type { JSX } from 'preact';

import type { Tag } from '../data/tags';
import { formatTime } from '../lib/format';
import { groupBy } from '../lib/group-by';
import { Facts, type Fact } from './facts';

function titleOf({ process, pid }: Tag): string {
  return pid === null ? 'Tags of the recording' : `Tags of ${process ?? 'a program'} (pid ${pid})`;
}

function factOf({ key, value, time_ns }: Tag): Fact {
  return [
    key,
    <>
      {value} {time_ns > 0 && <small>since {formatTime(time_ns, 1e6)}</small>}
    </>,
  ];
}

export function TagDetails({ tags }: { tags: readonly Tag[] }): JSX.Element {
  return (
    <div class="pane">
      <div class="facts of-run">
        {[...groupBy(tags, titleOf)].map(([title, own]) => (
          <Facts title={title} facts={own.map(factOf)} />
        ))}
      </div>
      <p class="status">Click a zone, or the name of a thread, for its details.</p>
    </div>
  );
}
