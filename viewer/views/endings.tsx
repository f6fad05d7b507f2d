// How the processes of a trace ended: the first that failed, and all of them in a tooltip.

import type { JSX } from 'preact';

import type { Ending } from '../data/api';
import { formatCount } from '../lib/format';
import type { App } from '../state/app';

const MOST_LISTED = 30;

function headline(endings: readonly Ending[], failures: readonly Ending[]): string {
  const [first, ...rest] = failures.length > 0 ? failures : endings;
  if (rest.length === 0) return `${first.process} ${first.text}`;
  if (failures.length > 0)
    return `${first.process} ${first.text}, and ${formatCount(rest.length)} more failed`;
  const isAlike = rest.every(({ text }) => text === first.text);
  return `${formatCount(endings.length)} processes, ${isAlike ? `each ${first.text}` : 'none failed'}`;
}

function Headline({ endings }: { endings: readonly Ending[] }): JSX.Element | null {
  if (endings.length === 0) return null;
  const failures = endings.filter(({ failed }) => failed);
  const lines = [...failures, ...endings.filter(({ failed }) => !failed)]
    .slice(0, MOST_LISTED)
    .map(({ process, pid, text }) => `${process} (process ${String(pid)}) ${text}`);
  if (endings.length > MOST_LISTED) lines.push('“judder info” lists the rest');
  return (
    <span class={failures.length > 0 ? 'endings failed' : 'endings'} title={lines.join('\n')}>
      {headline(endings, failures)}
    </span>
  );
}

/** A program may survive its own crash, or be still running, so there need be no ending. */
export function Endings({ app }: { app: App }): JSX.Element {
  const { endings, has_crashes } = app.trace;
  return (
    <>
      <Headline endings={endings} />
      {has_crashes && (
        <button
          class="crash-link"
          onClick={() => {
            app.showStop('crashes');
          }}
        >
          Show the crash
        </button>
      )}
    </>
  );
}
