// The rows of a report, as a tree.

import type { Api } from '../data/api';
import { ask } from '../data/ask';
import { DEPTH_LIMIT, ROW_LIMIT, type ReportRow } from '../data/replies';
import { formatCount } from '../lib/format';

export interface Call extends ReportRow {
  /** The same for the same path in any reply. */
  readonly id: string;
  readonly parent?: Call;
  readonly children: Call[];
}

export function idOfTimer({ name, system }: { name: string; system: string }): string {
  return `${name}\0${system}\0`;
}

/** Those that the program gave, by the id of a timer. */
export async function loadColors(api: Api, signal: AbortSignal): Promise<Map<string, number>> {
  const { colors } = await ask(api, 'colors', {}, signal);
  return new Map(colors.map((timer) => [idOfTimer(timer), timer.color]));
}

/** Gives the roots. Rows with no path are all roots. */
export function buildTree(rows: readonly ReportRow[]): Call[] {
  const roots: Call[] = [];
  const open: Call[] = [];
  for (const row of rows) {
    open.length = (row.path?.length ?? 1) - 1;
    const parent = open.at(-1);
    const call = { ...row, id: (parent?.id ?? '') + idOfTimer(row), parent, children: [] };
    (parent?.children ?? roots).push(call);
    open.push(call);
  }
  return roots;
}

/** Says so if the server has cut a report short. */
export function describeCut(rows: readonly ReportRow[]): string | undefined {
  if (rows.length >= ROW_LIMIT) return `Only the first ${formatCount(ROW_LIMIT)} rows`;
  const isDeep = rows.some(({ path }) => path?.length === DEPTH_LIMIT);
  return isDeep ? `Only the first ${DEPTH_LIMIT} levels` : undefined;
}
