// A tree as a flame graph. It hangs from the top, as the timeline's zones do.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import type { Timer } from '../data/replies';
import type { Paint } from '../lib/color';
import { Blank, matches } from './controls';
import { useSize } from './hooks';

const LEVEL_HEIGHT = 19;
const NARROWEST = 1.5;
const NARROWEST_LABELLED = 24;

export interface Branch<Node> extends Timer {
  /** It starts with that of the parent. */
  readonly id: string;
  readonly parent?: Node;
  /** The largest first. */
  readonly children: readonly Node[];
}

/** A row of a reply, in its place in the tree. */
export type Grown<Row> = Omit<Row, 'parent'> & {
  readonly id: string;
  readonly parent?: Grown<Row>;
  readonly children: Grown<Row>[];
};

/** The `parent` of a row is 1 + the index of an earlier one, or 0. Gives the roots. */
export function growBranches<Row extends { parent: number; site_id: number }>(
  rows: readonly Row[],
  nameOf: (row: Row) => string,
): Grown<Row>[] {
  const roots: Grown<Row>[] = [];
  const nodes: Grown<Row>[] = [];
  for (const row of rows) {
    const parent = row.parent ? nodes[row.parent - 1] : undefined;
    const name = nameOf(row);
    const id = `${parent?.id ?? ''}${row.site_id} ${name}\0`;
    const node = { ...row, name, id, parent, children: [] };
    (parent?.children ?? roots).push(node);
    nodes.push(node);
  }
  return roots;
}

/** How the nodes of one sort of tree are drawn. The graph is made again for each new one. */
export interface Look<Node> {
  readonly sizeOf: (node: Node) => number;
  readonly paintOf: (node: Node) => Pick<Paint, 'fill' | 'ink'>;
  /** What follows the name. */
  readonly noteOf: (node: Node) => string;
}

function findBranch<Node extends Branch<Node>>(
  nodes: readonly Node[],
  id: string,
): Node | undefined {
  const next = nodes.find((node) => id.startsWith(node.id));
  return next && (next.id === id ? next : findBranch(next.children, id));
}

export interface Attention<Node> {
  readonly focus: Node | undefined;
  readonly onFocus: (node: Node | undefined) => void;
  readonly onPoint: (node: Node | undefined) => void;
  /** The node under the pointer, or else the focus. */
  readonly described: Node | undefined;
}

/** It goes by ids, and so carries over to the next reply. */
export function useAttention<Node extends Branch<Node>>(roots: readonly Node[]): Attention<Node> {
  const [focusId, setFocusId] = useState('');
  const [pointedId, setPointedId] = useState('');
  const focus = findBranch(roots, focusId);
  return {
    focus,
    onFocus: (node) => {
      setFocusId(node?.id ?? '');
    },
    onPoint: (node) => {
      setPointedId(node?.id ?? '');
    },
    described: findBranch(roots, pointedId) ?? focus,
  };
}

/** The way back from a focus, and the figures of a node. */
export function FlameTools<Node extends Timer>(props: {
  attention: Attention<Node>;
  describe: (node: Node) => string;
}): JSX.Element {
  const { focus, onFocus, described } = props.attention;
  return (
    <>
      <button
        disabled={!focus}
        onClick={() => {
          onFocus(undefined);
        }}
      >
        Show all
      </button>
      <h2>
        {described?.name} <small>{described && props.describe(described)}</small>
      </h2>
    </>
  );
}

/** The focus and the nodes above it fill the width. */
function layOut<Node extends Branch<Node>>(
  roots: readonly Node[],
  focus: Node | undefined,
  width: number,
  sizeOf: (node: Node) => number,
) {
  const above: Node[] = [];
  for (let node = focus; node; node = node.parent) above.unshift(node);
  const boxes = above.map((node, level) => ({ node, level, x: 0, width }));
  const total = focus ? sizeOf(focus) : roots.reduce((sum, node) => sum + sizeOf(node), 0);
  const place = (siblings: readonly Node[], level: number, x: number) => {
    for (const node of siblings) {
      const own = total && (sizeOf(node) / total) * width;
      if (own < NARROWEST) return;
      boxes.push({ node, level, x, width: own });
      place(node.children, level + 1, x);
      x += own;
    }
  };
  place(focus?.children ?? roots, above.length, 0);
  return boxes;
}

export function FlameGraph<Node extends Branch<Node>>(props: {
  label: string;
  roots: readonly Node[];
  /** What to say if there are none. */
  blank: string;
  look: Look<Node>;
  attention: Attention<Node>;
  filter: string;
  onChoose?: (node: Node) => void;
}): JSX.Element {
  const { roots, look, filter, onChoose } = props;
  const { focus, onFocus, onPoint } = props.attention;
  const [element, { width }] = useSize<HTMLDivElement>();
  const boxes = useMemo(
    () =>
      layOut(roots, focus, width, look.sizeOf).map(({ node, level, x, width }) => {
        const { fill, ink } = look.paintOf(node);
        const place = { left: x, top: level * LEVEL_HEIGHT, width };
        return (
          <button
            key={node.id}
            class={matches(filter, node.name, node.system) ? undefined : 'faded'}
            style={{ ...place, backgroundColor: fill, color: ink }}
            aria-label={node.name}
            onClick={() => {
              onFocus(node);
              onChoose?.(node);
            }}
            onPointerEnter={() => {
              onPoint(node);
            }}
            onPointerLeave={() => {
              onPoint(undefined);
            }}
          >
            {width >= NARROWEST_LABELLED && (
              <span>
                <b>{node.name}</b> <small>{look.noteOf(node)}</small>
              </span>
            )}
          </button>
        );
      }),
    [roots, look, focus, filter, width],
  );
  return (
    <div ref={element} class="flame" role="group" aria-label={props.label}>
      {roots.length ? boxes : <Blank>{props.blank}</Blank>}
    </div>
  );
}

export function BottomUpButton(props: {
  isOn: boolean;
  onSwitch: (isOn: boolean) => void;
}): JSX.Element {
  return (
    <button
      title="Start at the innermost frames, with their callers below them"
      aria-pressed={props.isOn}
      onClick={() => {
        props.onSwitch(!props.isOn);
      }}
    >
      Bottom-up
    </button>
  );
}
