// The dock under the timeline, and the table of its panels.

import type { FunctionComponent, JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';

import { clamp } from '../lib/math';
import type { App } from '../state/app';
import { followDrag } from '../views/drag';
import { Counters } from './counters';
import { Details } from './details';
import { Diagnostics } from './diagnostics';
import { Flame } from './flame';
import { useKept } from './hooks';
import { Log } from './log';
import { Registers } from './registers';
import { describeScope, scopeOf, type PanelProps, type Scope } from './scope';
import { Sql } from './sql';
import { Timers } from './timers';

const PANELS: Readonly<Record<string, FunctionComponent<PanelProps>>> = {
  Timers,
  'Flame graph': Flame,
  Registers,
  Details,
  Counters,
  Log,
  SQL: Sql,
  Diagnostics,
};
const TITLES = Object.keys(PANELS);

/** Shares of the window's height. */
const HEIGHT = { least: 0.15, first: 0.38, most: 0.8, step: 0.05 };

/** Typing, and pressing a button, are not commands for the timeline. */
function keepOwnKeys(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (!target.matches('input, textarea, select')) {
    if (target.matches('button') && ['Enter', ' '].includes(event.key)) event.stopPropagation();
    return;
  }
  event.stopPropagation();
  if (event.key === 'Escape') target.blur();
}

/** For a pair of arrow keys: takes the event, and gives -1 or 1. */
function takeArrow(event: KeyboardEvent, back: string, forward: string): number {
  const step = Number(event.key === forward) - Number(event.key === back);
  if (step) event.stopPropagation();
  return step;
}

function Grip({ share, onResize }: { share: number; onResize: (share: number) => void }) {
  const resize = (to: number) => {
    onResize(clamp(to, HEIGHT.least, HEIGHT.most));
  };
  return (
    <div
      class="grip"
      role="separator"
      aria-label="Height of the panels"
      aria-valuenow={Math.round(share * 100)}
      tabIndex={0}
      onPointerDown={(event) => {
        let dragged = share;
        followDrag(event, {
          onMove: (by) => {
            resize((dragged -= by.y / innerHeight));
          },
        });
      }}
      onKeyDown={(event) => {
        resize(share + HEIGHT.step * takeArrow(event, 'ArrowDown', 'ArrowUp'));
      }}
    />
  );
}

function Tabs(props: {
  shown: string | undefined;
  problems: number;
  onShow: (title: string) => void;
}): JSX.Element {
  return (
    <div role="tablist" aria-label="Panels">
      {TITLES.map((title) => (
        <button
          role="tab"
          aria-selected={title === props.shown}
          onClick={() => {
            props.onShow(title);
          }}
        >
          {title}
          {title === 'Diagnostics' && props.problems > 0 && <b>{props.problems}</b>}
        </button>
      ))}
    </div>
  );
}

/** A panel starts when it is first shown. While hidden it keeps its scope, and so asks nothing. */
function Slot(props: { title: string; scope: Scope; isShown: boolean }): JSX.Element | null {
  const { title, isShown } = props;
  const held = useRef<Scope>();
  if (isShown) held.current = props.scope;
  const scope = held.current;
  const Panel = PANELS[title];
  const content = useMemo(() => scope && <Panel scope={scope} />, [scope]);
  if (!content) return null;
  return (
    <div role="tabpanel" aria-label={title} class={isShown ? undefined : 'away'}>
      {content}
    </div>
  );
}

function Panels({ scope }: PanelProps): JSX.Element {
  const [title, setTitle] = useKept('tab', TITLES[0]);
  const [isOpen, setIsOpen] = useKept('open', true);
  const [share, setShare] = useKept('height', HEIGHT.first);
  const shown = isOpen ? title : undefined;
  const { app, range, highlight } = scope;
  return (
    <section
      class="dock"
      style={{ height: isOpen ? `${share * 100}vh` : undefined }}
      onKeyDown={keepOwnKeys}
    >
      {isOpen && <Grip share={share} onResize={setShare} />}
      <nav>
        <Tabs
          shown={shown}
          problems={scope.diagnostics.length}
          onShow={(next) => {
            setTitle(next);
            setIsOpen(true);
          }}
        />
        {highlight !== undefined && (
          <button
            class="chip"
            title="Stop highlighting"
            onClick={() => {
              app.selection.highlightName(undefined);
            }}
          >
            <span>Highlighting {highlight}</span>
          </button>
        )}
        <button
          class="chip scope"
          disabled={!range}
          title={range && 'Clear the selection'}
          onClick={() => {
            app.selection.selectRange(undefined);
          }}
        >
          <span>{describeScope(scope)}</span>
        </button>
        <button
          class="collapse"
          aria-label={isOpen ? 'Hide the panels' : 'Show the panels'}
          data-open={isOpen}
          onClick={() => {
            setIsOpen(!isOpen);
          }}
        />
      </nav>
      <div class="slots" key={app.api.index}>
        {TITLES.map((one) => (
          <Slot title={one} scope={scope} isShown={one === shown} />
        ))}
      </div>
    </section>
  );
}

/** The page renders for every picture of the timeline, and the panels only for a new scope. */
export function Dock({ app }: { app: App }): JSX.Element {
  const scope = scopeOf(app);
  return useMemo(() => <Panels scope={scope} />, Object.values(scope));
}
