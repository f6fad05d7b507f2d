import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';

import type { Trace } from '../data/api';
import { formatCounted, formatDuration } from '../lib/format';
import { Dock } from '../panels/dock';
import type { App, Sheet } from '../state/app';
import { findHover } from '../state/hover';
import { DiagnosticsSheet, KeysSheet } from './sheets';
import { Strip } from './strip';
import { Timeline } from './timeline';
import { Tooltip } from './tooltip';

function summarise({ duration_ns, tracks }: Trace): string {
  const threads = tracks.filter((track) => track.kind === 'thread');
  return [
    formatDuration(duration_ns),
    formatCounted(
      threads.reduce((sum, track) => sum + track.count, 0),
      'zone',
    ),
    formatCounted(threads.filter((track) => !track.parent_id).length, 'thread'),
  ].join(' · ');
}

function SheetButton(props: { app: App; sheet: Sheet; children: ComponentChildren }): JSX.Element {
  const { app, sheet, children } = props;
  const isOpen = app.sheet === sheet;
  return (
    <button
      class={sheet}
      aria-expanded={isOpen}
      onClick={() => {
        app.showSheet(isOpen ? undefined : sheet);
      }}
    >
      {children}
    </button>
  );
}

function Header({ app }: { app: App }): JSX.Element {
  const summary = useMemo(() => summarise(app.trace), [app.trace]);
  const problems = app.connection.diagnostics.length;
  return (
    <header>
      <div class="brand">
        <img src="icon.svg" alt="" />
        Judder
      </div>
      <h1>{app.trace.name}</h1>
      <p>{summary}</p>
      {problems > 0 && (
        <SheetButton app={app} sheet="diagnostics">
          {formatCounted(problems, 'diagnostic')}
        </SheetButton>
      )}
      <SheetButton app={app} sheet="keys">
        Keys <kbd>?</kbd>
      </SheetButton>
    </header>
  );
}

export function Trouble({ message }: { message: string }): JSX.Element {
  return (
    <p class="trouble" role="alert">
      {message}
    </p>
  );
}

export function Page({ app }: { app: App }): JSX.Element {
  const { pointer, sheet, connection, layout } = app;
  const hover = findHover(app);
  return (
    <>
      <Header app={app} />
      {layout.frames && <Strip app={app} frames={layout.frames} hover={hover} />}
      <Timeline app={app} hover={hover} />
      <Dock app={app} />
      {hover && pointer && <Tooltip api={app.api} hover={hover} at={pointer.client} />}
      {sheet === 'keys' && <KeysSheet />}
      {sheet === 'diagnostics' && <DiagnosticsSheet list={connection.diagnostics} />}
      {connection.trouble && <Trouble message={connection.trouble} />}
    </>
  );
}
