// The small parts that every panel is made of.

import type { ComponentChildren, JSX } from 'preact';

import type { Answer } from '../views/answer';

export function Link(props: {
  title?: string;
  onClick: () => void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <button class="link" title={props.title} onClick={props.onClick}>
      {props.children}
    </button>
  );
}

export function Filter(props: {
  label: string;
  text: string;
  onChange: (text: string) => void;
}): JSX.Element {
  return (
    <input
      type="search"
      placeholder={props.label}
      aria-label={props.label}
      spellcheck={false}
      value={props.text}
      onInput={(event) => {
        props.onChange(event.currentTarget.value);
      }}
    />
  );
}

/** Whether each word of a filter is in one of the texts, in any case. */
export function matches(filter: string, ...texts: string[]): boolean {
  const all = texts.join(' ').toLowerCase();
  return filter
    .toLowerCase()
    .split(' ')
    .every((word) => all.includes(word));
}

export function Blank({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="blank">{children}</p>;
}

/** Shows a reply, or why there is none. One that is out of date fades. */
export function Answered<Reply>(props: {
  answer: Answer<Reply>;
  children: (reply: Reply) => ComponentChildren;
}): JSX.Element {
  const { reply, error, isBusy } = props.answer;
  return (
    <div class="answer" aria-busy={isBusy}>
      {error && <p class="blank failure">{error}</p>}
      {reply !== undefined ? props.children(reply) : isBusy && <p class="blank late">Working…</p>}
    </div>
  );
}
