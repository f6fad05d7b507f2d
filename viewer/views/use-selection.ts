import { useLayoutEffect, useState } from 'preact/hooks';

import type { App } from '../state/app';
import type { Selection } from '../state/selection';

/** Renders the calling component again whenever the selection changes. */
export function useSelection({ selection }: App): Selection {
  const [, setChanges] = useState(0);
  useLayoutEffect(
    () =>
      selection.subscribe(() => {
        setChanges((changes) => changes + 1);
      }),
    [selection],
  );
  return selection;
}
