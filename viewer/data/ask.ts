// Asks the panels' routes, a few requests at a time.

import type { Api, Parameters } from './api';
import { parseExact } from './exact';
import type { Replies } from './replies';

/** A browser opens six connections to a server, and tiles have four of them. */
const REQUESTS_AT_ONCE = 2;
/** Their numbers are values of the program. The others have only times and counts. */
const EXACT_ROUTES: readonly (keyof Replies)[] = [
  'registers',
  'series',
  'counters',
  'event_kinds',
  'events',
  'sql',
];

let running = 0;
const waiting: (() => void)[] = [];

async function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  if (running < REQUESTS_AT_ONCE) running++;
  else await new Promise<void>((resume) => waiting.push(resume));
  try {
    return await work();
  } finally {
    const resume = waiting.shift();
    if (resume) resume();
    else running--;
  }
}

/** Aborting closes the connection, and the server then cancels the query. */
export async function ask<Route extends keyof Replies>(
  api: Api,
  route: Route,
  parameters: Parameters,
  signal?: AbortSignal,
): Promise<Replies[Route]> {
  const text = await inTurn(async () => (await api.get(route, parameters, signal)).text());
  return (EXACT_ROUTES.includes(route) ? parseExact(text) : JSON.parse(text)) as Replies[Route];
}
