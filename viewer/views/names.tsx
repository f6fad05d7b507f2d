// The names of the rows, by which they are selected, collapsed, pinned and dragged into order.

import type { JSX, TargetedMouseEvent, TargetedPointerEvent } from 'preact';
import { useState } from 'preact/hooks';

import { formatDuration } from '../lib/format';
import { lengthOf } from '../lib/spaces';
import type { App } from '../state/app';
import { rowAt, RULER_HEIGHT, type PlacedRow } from '../state/layout';
import { isFamily, type Item } from '../state/tracks';
import { pointerOf } from './canvas';
import { followDrag } from './drag';
import { Icon } from './icons';
import { scrollByWheel } from './wheel';

/** The height of a name's line, unless its row is lower. */
const LINE_HEIGHT = 25;
const LOWEST_CAPTIONED_DEPTH = 14;

/** Where a dragged row would land. */
interface Landing {
  readonly sibling: Item;
  readonly side: -1 | 1;
  readonly y: number;
}

function landingAt(app: App, mover: Item, y: number): Landing | undefined {
  const { rows, arrangement } = app;
  const siblings = new Set(arrangement.siblingsOf(mover));
  const siblingOf = ({ row: { item } }: PlacedRow) => {
    if (!item || siblings.has(item)) return item;
    const isInGroup = isFamily(item) && !arrangement.isPinned(item) && siblings.has(item.group);
    return isInGroup ? item.group : undefined;
  };
  const under = rowAt(rows, y);
  const sibling = under && siblingOf(under);
  if (!sibling || sibling === mover) return undefined;
  const own = rows.filter((placed) => siblingOf(placed) === sibling);
  const [top, bottom] = [own[0].clipTop, own[own.length - 1].clipBottom];
  return y < (top + bottom) / 2 ? { sibling, side: -1, y: top } : { sibling, side: 1, y: bottom };
}

function choose(app: App, item: Item): void {
  const isThread = isFamily(item) && item.track.kind === 'thread';
  app.jump(() => {
    app.selection.selectThread(isThread ? item.track.id : undefined);
  });
  app.current = item;
}

function Controls({ app, item }: { app: App; item: Item }): JSX.Element {
  const { arrangement } = app;
  const isCollapsed = arrangement.isCollapsed(item);
  return (
    <>
      <button
        class="fold"
        aria-label={`Collapse ${item.name}`}
        aria-pressed={isCollapsed}
        onClick={() => {
          arrangement.toggleCollapsed(item);
        }}
      >
        <Icon name={isCollapsed ? 'right' : 'down'} />
      </button>
      {isFamily(item) && (
        <button
          class="pin"
          aria-label={`Pin ${item.name}`}
          aria-pressed={arrangement.isPinned(item)}
          onClick={() => {
            arrangement.togglePinned(item);
          }}
        >
          <Icon name="pin" />
        </button>
      )}
    </>
  );
}

/** The name stays in sight for as long as any of its row does. */
function RowName({ app, placed }: { app: App; placed: PlacedRow }): JSX.Element {
  const { name, note, track, isChild, item, isHead, height, caption } = placed.row;
  const isCaptioned = caption !== undefined && placed.row.depthHeight >= LOWEST_CAPTIONED_DEPTH;
  const line = isCaptioned ? 2 * placed.row.padding + placed.row.depthHeight : LINE_HEIGHT;
  const classes = [
    track ? 'track' : 'heading',
    isChild && 'child',
    !name && 'continued',
    item && item === app.current && 'current',
  ];
  return (
    <div
      class={`row-name ${classes.filter(Boolean).join(' ')}`}
      style={{
        top: placed.clipTop,
        height: placed.clipBottom - placed.clipTop,
        lineHeight: `${Math.min(height + 1, line)}px`,
      }}
      title={track?.kind === 'thread' ? `${name}\npid ${track.pid}, tid ${track.tid}` : name}
    >
      <span>{name}</span>
      <small>{isCaptioned ? caption : note}</small>
      {item && isHead && <Controls app={app} item={item} />}
    </div>
  );
}

export function Names({ app }: { app: App }): JSX.Element {
  const [landing, setLanding] = useState<Landing>();
  const itemAt = (event: TargetedMouseEvent<HTMLElement>) =>
    rowAt(app.rows, pointerOf(event, 'plot').y)?.row.item;

  const press = (event: TargetedPointerEvent<HTMLElement>) => {
    const item = itemAt(event);
    if (!item || (event.target instanceof Element && event.target.closest('button'))) return;
    const mover = app.arrangement.moverOf(item);
    let last: Landing | undefined;
    followDrag(event, {
      onClick: () => {
        choose(app, item);
      },
      onMove: (_, at) => {
        setLanding((last = landingAt(app, mover, at.y)));
      },
      onDrop: () => {
        if (last) app.arrangement.place(mover, last.side, last.sibling);
        setLanding(undefined);
      },
    });
  };
  const openMenu = (event: TargetedMouseEvent<HTMLElement>) => {
    const item = itemAt(event);
    if (!item) return;
    event.preventDefault();
    app.current = item;
    app.desk.showSheet('Row', { x: event.clientX, y: event.clientY });
  };

  return (
    <div
      class="gutter"
      onPointerDown={press}
      onContextMenu={openMenu}
      onWheel={(event) => {
        scrollByWheel(app, event);
      }}
    >
      <div class="view-length" style={{ height: RULER_HEIGHT }}>
        {formatDuration(lengthOf(app.camera.view))} in view
      </div>
      {app.rows
        .filter(({ row }) => row.name || row.caption)
        .map((placed) => (
          <RowName key={placed.row.track?.id ?? `at ${placed.row.top}`} app={app} placed={placed} />
        ))}
      {landing && <div class="landing" style={{ top: landing.y - 1 }} />}
    </div>
  );
}
