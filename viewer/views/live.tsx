// The state of a recording that the page has been following, and the button that pauses it.

import type { JSX } from 'preact';

import type { App } from '../state/app';

export function LiveStatus({ app: { live, trace, connection } }: { app: App }): JSX.Element | null {
  if (!live.isOn) return null;
  if (!trace.growing)
    return (
      <span class={`live ${trace.complete ? 'ended' : 'broken'}`} role="status">
        {trace.complete ? 'Recording ended' : 'Recording broke off'}
      </span>
    );
  if (connection.trouble)
    return (
      <span class="live broken" role="status">
        Disconnected
      </span>
    );
  return (
    <button
      class="live"
      aria-pressed={live.isFollowing}
      title={live.isFollowing ? 'Pause the view (Space)' : 'Follow the recording (Space)'}
      onClick={() => {
        live.toggle();
      }}
    >
      {live.isFollowing ? 'Live' : 'Paused'}
    </button>
  );
}
