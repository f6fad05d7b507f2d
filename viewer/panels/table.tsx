// The one table: it sorts, folds as a tree, copies as CSV, and has elements only for rows in view.

import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';

import { clamp } from '../lib/math';
import { Blank } from './controls';
import { toCsv } from './csv';
import { useSize } from './hooks';
import { arrange, type Column, type Line, type Order } from './rows';

/** As in dock.css. The heading is as high as a row. */
const ROW_HEIGHT = 22;
const COPY_WIDTH = 40;
const INDENT = 12;
const SPARE_ROWS = 8;
const COPIED_MS = 1200;

interface Props<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  /** What to say if there are no rows. */
  readonly blank: ComponentChildren;
  readonly order?: Order;
  /** Tells a row from the others, across replies. Without it, the object does. */
  readonly idOf?: (row: Row) => unknown;
  readonly childrenOf?: (row: Row) => readonly Row[];
  /** The id of a row to select and bring into view, whenever it changes. */
  readonly selected?: unknown;
  /** The row that is selected at first gets the middle of the view. */
  readonly startsCentred?: boolean;
  /** For a click, and for an arrow key. */
  readonly onSelect?: (row: Row) => void;
  /** For a double click, and for Enter. */
  readonly onOpen?: (row: Row) => void;
  /** For a click, and for Space. */
  readonly onToggle?: (row: Row) => void;
}

function Heading<Row>(props: {
  column: Column<Row>;
  order: Order | undefined;
  onOrder: (order: Order) => void;
}): JSX.Element {
  const { key, title, grow } = props.column;
  const own = props.order?.key === key ? props.order : undefined;
  return (
    <div role="columnheader" aria-sort={own && (own.isDescending ? 'descending' : 'ascending')}>
      <button
        class={grow ? undefined : 'number'}
        onClick={() => {
          props.onOrder({ key, isDescending: own ? !own.isDescending : !grow });
        }}
      >
        {title}
      </button>
    </div>
  );
}

function Cell<Row>(props: {
  column: Column<Row>;
  row: Row;
  children?: ComponentChildren;
}): JSX.Element {
  const { column, row } = props;
  const plain = column.value(row)?.toString();
  const bar = column.bar && { '--bar': `${clamp(column.bar(row), 0, 1) * 100}%` };
  return (
    <div role="gridcell" class={column.grow ? undefined : 'number'} title={plain} style={bar}>
      {props.children}
      {column.show ? column.show(row) : plain}
    </div>
  );
}

function Fold<Row>({ line, onFold }: { line: Line<Row>; onFold: () => void }): JSX.Element {
  return (
    <span
      class="fold"
      style={{ marginLeft: line.depth * INDENT }}
      onClick={(event) => {
        event.stopPropagation();
        onFold();
      }}
    />
  );
}

export function Table<Row>(props: Props<Row>): JSX.Element {
  const { columns, rows, childrenOf, idOf = (row) => row } = props;
  const [scroller, { height }] = useSize<HTMLDivElement>();
  const [scroll, setScroll] = useState(0);
  const [order, setOrder] = useState(props.order);
  const [folded, setFolded] = useState<ReadonlySet<unknown>>(new Set());
  const [selected, setSelected] = useState(props.selected);
  const [copyLabel, setCopyLabel] = useState('CSV');

  const arranged = (isOpen: (row: Row) => boolean) => {
    const column = columns.find(({ key }) => key === order?.key);
    const sorting = column && order && { column, isDescending: order.isDescending };
    return arrange(rows, sorting, childrenOf ?? (() => []), isOpen);
  };
  const lines = useMemo(() => arranged((row) => !folded.has(idOf(row))), [rows, order, folded]);
  const indexOf = (id: unknown) => lines.findIndex(({ row }) => idOf(row) === id);

  function reveal(index: number): void {
    const box = scroller.current;
    if (!box || index < 0) return;
    const top = index * ROW_HEIGHT;
    box.scrollTop = clamp(box.scrollTop, top + 2 * ROW_HEIGHT - box.clientHeight, top);
  }
  useLayoutEffect(() => {
    const box = scroller.current;
    if (box && props.startsCentred)
      box.scrollTop = (indexOf(props.selected) + 1) * ROW_HEIGHT - box.clientHeight / 2;
  }, []);
  useLayoutEffect(() => {
    setSelected(props.selected);
    if (props.selected !== undefined) reveal(indexOf(props.selected));
  }, [props.selected]);

  function select(row: Row): void {
    setSelected(idOf(row));
    props.onSelect?.(row);
  }

  function fold(row: Row, isOpen: boolean): void {
    const next = new Set(folded);
    if (isOpen) next.delete(idOf(row));
    else next.add(idOf(row));
    setFolded(next);
  }

  async function copy(): Promise<void> {
    const heading = [...columns.map(({ key }) => key), ...(childrenOf ? ['depth'] : [])];
    const body = arranged(() => true).map(({ row, depth }) => [
      ...columns.map(({ value }) => value(row)),
      ...(childrenOf ? [depth] : []),
    ]);
    const written = navigator.clipboard.writeText(toCsv([heading, ...body]));
    setCopyLabel(await written.then(() => '✓').catch(() => 'Failed'));
    setTimeout(setCopyLabel, COPIED_MS, 'CSV');
  }

  /** Returns whether the key is one of the table's. */
  function press({ key, ctrlKey, metaKey }: KeyboardEvent): boolean {
    const at = indexOf(selected);
    const page = Math.floor(height / ROW_HEIGHT) - 1;
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page };
    const line = at < 0 ? undefined : lines[at];
    if (key in steps && lines.length) {
      const next = clamp(at + steps[key as keyof typeof steps], 0, lines.length - 1);
      select(lines[next].row);
      reveal(next);
    } else if (key === 'c' && (ctrlKey || metaKey) && !getSelection()?.toString()) void copy();
    else if (line && key === 'Enter' && props.onOpen) props.onOpen(line.row);
    else if (line && key === ' ' && props.onToggle) props.onToggle(line.row);
    else if (line?.isOpen !== undefined && (key === 'ArrowLeft' || key === 'ArrowRight'))
      fold(line.row, key === 'ArrowRight');
    else return false;
    return true;
  }

  const lastTop = Math.max(lines.length * ROW_HEIGHT - height, 0);
  const first = Math.max(Math.floor(Math.min(scroll, lastTop) / ROW_HEIGHT) - SPARE_ROWS, 0);
  const inView = lines.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 2 * SPARE_ROWS);
  const widths = columns.map(({ width, grow }) =>
    grow ? `minmax(${width}px, ${grow}fr)` : `${width}px`,
  );
  const sheet = {
    '--columns': `${widths.join(' ')} minmax(${COPY_WIDTH}px, 0.01fr)`,
    minWidth: columns.reduce((sum, { width }) => sum + width, COPY_WIDTH),
    height: (lines.length + 1) * ROW_HEIGHT,
  };

  return (
    <div
      ref={scroller}
      class="table"
      role={childrenOf ? 'treegrid' : 'grid'}
      aria-label={props.label}
      aria-rowcount={lines.length + 1}
      tabIndex={0}
      onScroll={(event) => {
        setScroll(event.currentTarget.scrollTop);
      }}
      onKeyDown={(event) => {
        if (event.target !== event.currentTarget || !press(event)) return;
        event.preventDefault();
        event.stopPropagation();
      }}
    >
      <div style={sheet}>
        <div role="row" class="headings" aria-rowindex={1}>
          {columns.map((column) => (
            <Heading column={column} order={order} onOrder={setOrder} />
          ))}
          <button
            class="copy"
            aria-label="Copy as CSV"
            title="Copy as CSV"
            onClick={() => void copy()}
          >
            {copyLabel}
          </button>
        </div>
        <div style={{ paddingTop: first * ROW_HEIGHT }}>
          {inView.map((line, index) => (
            <div
              key={first + index}
              role="row"
              aria-rowindex={first + index + 2}
              aria-level={childrenOf && line.depth + 1}
              aria-expanded={line.isOpen}
              aria-selected={idOf(line.row) === selected}
              onClick={() => {
                select(line.row);
                props.onToggle?.(line.row);
              }}
              onDblClick={() => props.onOpen?.(line.row)}
            >
              {columns.map((column, place) => (
                <Cell column={column} row={line.row}>
                  {childrenOf && !place && (
                    <Fold
                      line={line}
                      onFold={() => {
                        fold(line.row, !line.isOpen);
                      }}
                    />
                  )}
                </Cell>
              ))}
            </div>
          ))}
        </div>
      </div>
      {!lines.length && <Blank>{props.blank}</Blank>}
    </div>
  );
}
