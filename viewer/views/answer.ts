// Keeps a component supplied with what the server answers.

import { createContext } from 'preact';
import { useContext, useEffect, useMemo, useRef, useState } from 'preact/hooks';

import { Refusal } from '../data/api';

/** While a range is dragged or a filter typed, only the pauses make requests. */
const SETTLE_MS = 40;
/** As a trace grows, a panel rests so many times as long as its last answer took. */
const REST_FACTOR = 4;

export interface Answer<Reply> {
  /** The one before stays while the next is on its way, so that nothing flashes. */
  readonly reply?: Reply;
  readonly error?: string;
  readonly isBusy: boolean;
}

/** That of the trace which a component asks about; for a panel, that of its scope. */
export const Edition = createContext(0);

/**
 * Runs `load` whenever `inputs` change, and aborts the run before. As a trace grows it also runs
 * for each edition that finds it idle, unless `isFixed`, and that counts as no wait.
 */
export function useAnswer<Reply>(
  load: (signal: AbortSignal) => Promise<Reply>,
  inputs: readonly unknown[],
  { isFixed = false } = {},
): Answer<Reply> {
  const edition = useContext(Edition);
  const asking = useMemo(() => new AbortController(), inputs);
  const [last, setLast] = useState<{
    to?: AbortController;
    edition?: number;
    restsUntil?: number;
    reply?: Reply;
    error?: string;
  }>({});
  const isLoading = useRef<AbortController>();
  function ask(): void {
    const started = performance.now();
    isLoading.current = asking;
    const settle = (outcome: typeof last) => {
      if (asking.signal.aborted) return;
      isLoading.current = undefined;
      const restsUntil = performance.now() + REST_FACTOR * (performance.now() - started);
      setLast({ ...outcome, to: asking, edition, restsUntil });
    };
    load(asking.signal).then(
      (reply) => {
        settle({ reply });
      },
      (error: unknown) => {
        settle({ error: error instanceof Refusal ? error.message : 'No answer came.' });
      },
    );
  }
  useEffect(() => {
    const timer = setTimeout(ask, SETTLE_MS);
    return () => {
      clearTimeout(timer);
      asking.abort();
    };
  }, [asking]);
  useEffect(() => {
    const isIdle = last.to === asking && isLoading.current !== asking;
    if (!isIdle || isFixed || last.edition === edition) return undefined;
    const timer = setTimeout(ask, (last.restsUntil ?? 0) - performance.now());
    return () => {
      clearTimeout(timer);
    };
  }, [edition, last, asking]);
  const isBusy = last.to !== asking;
  return { reply: last.reply, error: isBusy ? undefined : last.error, isBusy };
}
