// The dock under the timeline, and the table of its panels.

import type { FunctionComponent, JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';

import { clamp } from '../lib/math';
import type { App } from '../state/app';
import { Edition } from '../views/answer';
import { followDrag } from '../views/drag';
import { Counters } from './counters';
import { Details } from './details';
import { Diagnostics } from './diagnostics';
import { Events } from './events';
import { Explain, hasFrames } from './explain';
import { Flame } from './flame';
import { Frequency, hasFrequencies } from './frequency';
import { useKept } from './hooks';
import { Log } from './log';
import { Memory, poolsOf } from './memory';
import { Registers } from './registers';
import { describeScope, scopeOf, type PanelProps, type Scope } from './scope';
import { Source } from './source';
import { Sql } from './sql';
import { Timers } from './timers';

const PANELS: Readonly<Record<string, FunctionComponent<PanelProps>>> = {
  Timers,
  Explain,
  'Flame graph': Flame,
  Source,
  Memory,
  Registers,
  Details,
  Counters,
  Frequency,
  Log,
  Events,
  SQL: Sql,
  Diagnostics,
};
const TITLES = Object.keys(PANELS);
/** The panels that only some traces have. */
const CONDITIONS: Partial<Record<string, (app: App) => boolean>> = {
  Explain: hasFrames,
  Frequency: hasFrequencies,
  Memory: (app) => poolsOf(app).length > 0,
};

/** Shares of the window's height. */
const HEIGHT = { least: 0.15, first: 0.38, most: 0.8, step: 0.05 };

/** Escape in a field gives the keys back to the timeline, and leaves the selection alone. */
function leaveField(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (event.key !== 'Escape' || !target.matches('input, textarea, select')) return;
  event.stopPropagation();
  target.blur();
}

function Grip(props: {
  share: number;
  onDrag: (share: number) => void;
  onResize: (share: number) => void;
}): JSX.Element {
  let { share } = props;
  return (
    <div
      class="grip"
      role="separator"
      aria-label="Height of the panels"
      aria-valuenow={Math.round(share * 100)}
      tabIndex={0}
      onPointerDown={(event) => {
        followDrag(event, {
          onMove: (by) => {
            props.onDrag((share -= by.y / innerHeight));
          },
          onDrop: () => {
            props.onResize(share);
          },
        });
      }}
      onKeyDown={(event) => {
        const steps = Number(event.key === 'ArrowUp') - Number(event.key === 'ArrowDown');
        if (!steps) return;
        event.preventDefault();
        props.onResize(share + steps * HEIGHT.step);
      }}
    />
  );
}

function Tabs(props: {
  titles: readonly string[];
  shown: string | undefined;
  problems: number;
  onShow: (title: string) => void;
}): JSX.Element {
  return (
    <div role="tablist" aria-label="Panels">
      {props.titles.map((title) => (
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
  const content = useMemo(
    () =>
      scope && (
        <Edition.Provider value={scope.edition}>
          <Panel scope={scope} />
        </Edition.Provider>
      ),
    [scope],
  );
  if (!content) return null;
  return (
    <div role="tabpanel" aria-label={title} class={isShown ? undefined : 'away'}>
      {content}
    </div>
  );
}

function Panels({ scope }: PanelProps): JSX.Element {
  const [title, setTitle] = useKept('tab', TITLES[0]);
  const { app, range, highlight, settings } = scope;
  const { showsPanels: isOpen, panelHeight } = settings;
  useLayoutEffect(() => {
    if (scope.calledPanel) setTitle(scope.calledPanel.title);
  }, [scope.calledPanel]);
  const titles = TITLES.filter((one) => CONDITIONS[one]?.(app) ?? true);
  const shown = isOpen ? (titles.find((one) => one === title) ?? titles[0]) : undefined;
  // The settings are saved with each change, so they hear only of the end of a drag.
  const [dragged, setDragged] = useState<number>();
  useLayoutEffect(() => {
    setDragged(undefined);
  }, [settings]);
  const share = clamp(dragged ?? (panelHeight || HEIGHT.first), HEIGHT.least, HEIGHT.most);
  const resize = (to: number) => {
    app.desk.settings.change({ panelHeight: clamp(to, HEIGHT.least, HEIGHT.most) });
  };
  const toggle = () => {
    app.desk.settings.change({ showsPanels: !isOpen });
  };
  return (
    <section
      class="dock"
      style={{ height: isOpen ? `${share * 100}vh` : undefined }}
      onKeyDown={leaveField}
    >
      {isOpen && <Grip share={share} onDrag={setDragged} onResize={resize} />}
      <nav>
        <Tabs
          titles={titles}
          shown={shown}
          problems={scope.diagnostics.length}
          onShow={(next) => {
            setTitle(next);
            if (!isOpen) toggle();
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
          onClick={toggle}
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
