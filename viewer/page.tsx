// The page as a whole: the header, the timelines, the dock or the comparison, and what floats.

import type { JSX } from 'preact';

import { Comparison } from './compare/comparison';
import { Dock } from './panels/dock';
import type { App } from './state/app';
import type { Desk } from './state/desk';
import { findHover } from './state/hover';
import { Header, Title } from './views/header';
import { LiveStatus } from './views/live';
import { Menu } from './views/menus';
import { KeysSheet } from './views/sheets';
import { Strip } from './views/strip';
import { Timeline } from './views/timeline';
import { Tooltip } from './views/tooltip';
import { TrackMenu } from './views/track-menu';

export function Trouble({ message }: { message: string }): JSX.Element {
  return (
    <p class="trouble" role="alert">
      {message}
    </p>
  );
}

/** One trace. */
function Pane({ app }: { app: App }): JSX.Element {
  const { desk, pointer, frames } = app;
  const hover = findHover(app);
  return (
    <section
      class="trace"
      aria-label={app.trace.name}
      aria-current={app === desk.focused}
      onPointerDownCapture={() => {
        desk.focus(app);
      }}
    >
      {desk.apps.length > 1 && (
        <div class="trace-title">
          <Title app={app} />
          <LiveStatus app={app} />
        </div>
      )}
      {frames && <Strip app={app} frames={frames} hover={hover} />}
      <Timeline app={app} hover={hover} />
      {hover && pointer && <Tooltip app={app} hover={hover} at={pointer.client} />}
    </section>
  );
}

export function Page({ desk }: { desk: Desk }): JSX.Element {
  const { focused: app, sheet, settings } = desk;
  const trouble =
    desk.trouble ?? (settings.problem && `The settings are not saved: ${settings.problem}`);
  return (
    <>
      <Header desk={desk} />
      <main>
        {desk.shown.map((each) => (
          <Pane key={each.api.index} app={each} />
        ))}
      </main>
      {desk.shown.length > 0 && <Dock app={app} />}
      <Comparison desk={desk} />
      {sheet === 'keys' && <KeysSheet />}
      {sheet === 'Tracks' && <TrackMenu app={app} />}
      {(sheet === 'GPU' || sheet === 'View' || sheet === 'Row') && (
        <Menu app={app} section={sheet} />
      )}
      {trouble && <Trouble message={trouble} />}
    </>
  );
}
