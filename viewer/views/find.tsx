import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import type { Finder } from '../state/finder';
import { Icon } from './icons';

/** In UTF-16 units, so that its UTF-8 is within what the server takes. */
const LONGEST_TEXT = 256;

export function Find({ finder }: { finder: Finder }): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, [finder.openings]);
  return (
    <div class="find" role="search">
      <input
        ref={field}
        aria-label="Find a zone"
        placeholder="Find a zone"
        spellcheck={false}
        maxLength={LONGEST_TEXT}
        value={finder.text}
        onInput={(event) => {
          finder.type(event.currentTarget.value);
        }}
        onKeyDown={({ key, shiftKey }) => {
          if (key === 'Enter') void finder.find(shiftKey ? 'previous' : 'next');
        }}
      />
      <output>{finder.hasNoMatch && 'No match'}</output>
      <button title="Previous match (Shift+Enter)" onClick={() => void finder.find('previous')}>
        <Icon name="up" />
      </button>
      <button title="Next match (Enter)" onClick={() => void finder.find('next')}>
        <Icon name="down" />
      </button>
      <button
        title="Close (Escape)"
        onClick={() => {
          finder.close();
        }}
      >
        <Icon name="close" />
      </button>
    </div>
  );
}
