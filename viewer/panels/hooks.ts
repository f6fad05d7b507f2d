import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import type { Size } from '../lib/spaces';

export function useSize<Box extends HTMLElement>(): [RefObject<Box>, Size] {
  const element = useRef<Box>(null);
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      setSize({ width: contentRect.width, height: contentRect.height });
    });
    if (element.current) observer.observe(element.current);
    return () => {
      observer.disconnect();
    };
  }, []);
  return [element, size];
}

/** State that outlasts a reload of the tab. */
export function useKept<Kept>(name: string, initial: Kept): [Kept, (value: Kept) => void] {
  const key = `panels.${name}`;
  const [value, setValue] = useState(() => {
    try {
      return (JSON.parse(sessionStorage.getItem(key) ?? 'null') as Kept | null) ?? initial;
    } catch {
      return initial;
    }
  });
  const keep = (next: Kept) => {
    setValue(next);
    try {
      sessionStorage.setItem(key, JSON.stringify(next));
    } catch {
      // Storage can be switched off or full, and the value then lasts as long as the page.
    }
  };
  return [value, keep];
}
