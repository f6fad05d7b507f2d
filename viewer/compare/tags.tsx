// The tags of the two traces, with those that differ first.

import type { JSX } from 'preact';

import type { ComparedTag } from '../data/tags';

function joined(values: ComparedTag['base']): string {
  return values.map((value) => value ?? '(not set)').join(', ');
}

export function ComparedTags({ tags }: { tags: readonly ComparedTag[] }): JSX.Element | null {
  if (!tags.length) return null;
  return (
    <ul class="tags" aria-label="Tags">
      {tags.map(({ key, differs, base, head }) => (
        <li class={differs ? 'differs' : undefined}>
          <span>{key}</span> {differs ? `${joined(base)} → ${joined(head)}` : joined(base)}
        </li>
      ))}
    </ul>
  );
}
