// The details of where a thread stopped: in a wait, or in a crash.

import type { JSX } from 'preact';

import { ask } from '../data/ask';
import type { Crash, Wait } from '../data/stacks';
import { formatTime } from '../lib/format';
import type { App } from '../state/app';
import type { SelectedWait } from '../state/selection';
import { useAnswer } from '../views/answer';
import { fieldsOfWait, roleInWait, titleOfWait } from '../views/waits';
import { Answered, Blank, Link } from './controls';
import { Facts } from './facts';
import { trackName } from './scope';
import { StackFacts } from './stack';

function ThreadAt(props: { app: App; track: number; time: number }): JSX.Element {
  const { app, track, time } = props;
  return (
    <Link
      title="Go to it at that moment"
      onClick={() => {
        app.selection.goToTime(time, track);
      }}
    >
      {trackName(app, track)}
    </Link>
  );
}

function WaitFacts({ app, wait }: { app: App; wait: Wait }): JSX.Element {
  const { start_ns: start, dur_ns: duration, by_track_id: other } = wait;
  return (
    <div class="facts">
      <Facts
        title="Wait"
        facts={[
          ['Thread', <ThreadAt app={app} track={wait.track_id} time={start} />],
          ...fieldsOfWait(wait),
          [roleInWait(wait), other && <ThreadAt app={app} track={other} time={start + duration} />],
        ]}
      />
      <StackFacts app={app} of={wait} />
    </div>
  );
}

export function WaitDetails({ app, wait }: { app: App; wait: SelectedWait }): JSX.Element {
  const answer = useAnswer((signal) => ask(app.api, 'wait', { ...wait }, signal), [wait]);
  const why = app.trace.has_waits
    ? 'The trace has no stack for it. Of the waits under a millisecond it keeps only a few.'
    : 'The trace has no stacks of waits. “judder record --sample 1000” records them.';
  return (
    <div class="pane">
      <div class="tools">
        <h2>{answer.reply && titleOfWait(answer.reply)}</h2>
      </div>
      <Answered answer={answer}>
        {(found) => (found ? <WaitFacts app={app} wait={found} /> : <Blank>{why}</Blank>)}
      </Answered>
    </div>
  );
}

function CrashFacts({ app, crash }: { app: App; crash: Crash }): JSX.Element {
  const { track_id: track, time_ns: time } = crash;
  return (
    <div class="crash">
      <h2>{crash.text}</h2>
      <Facts
        title="Crash"
        facts={[
          ['Signal', crash.signal],
          ['Address', crash.address],
          ['Time', formatTime(time)],
          ['Process id', crash.pid],
          ['Thread', track && <ThreadAt app={app} track={track} time={time} />],
        ]}
      />
      <StackFacts app={app} of={crash} />
    </div>
  );
}

export function CrashDetails({ app }: { app: App }): JSX.Element {
  const answer = useAnswer((signal) => ask(app.api, 'crashes', {}, signal), [app]);
  return (
    <Answered answer={answer}>
      {({ crashes }) => (
        <div class="facts">
          {crashes.map((crash) => (
            <CrashFacts app={app} crash={crash} />
          ))}
        </div>
      )}
    </Answered>
  );
}
