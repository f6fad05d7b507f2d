// Links to the Source panel: one place, or each frame of a stack.

import type { ComponentChildren, JSX } from 'preact';

import type { Code, Stack } from '../data/stacks';
import type { App } from '../state/app';
import { placeOf } from '../views/waits';
import { Link } from './controls';

export function SourceLink(props: {
  app: App;
  code: Code;
  children: ComponentChildren;
}): JSX.Element {
  const { app, code } = props;
  return (
    <Link
      title={`Show the source${code.file ? ` in ${code.file}` : ''}`}
      onClick={() => {
        app.showSource(code);
      }}
    >
      {props.children}
    </Link>
  );
}

export function SourceButton({ app, code }: { app: App; code: Code }): JSX.Element {
  return (
    <button
      title="Show its source"
      onClick={() => {
        app.showSource(code);
      }}
    >
      Source
    </button>
  );
}

export function StackFacts({ app, of }: { app: App; of: Stack }): JSX.Element | null {
  if (!of.stack.length) return null;
  return (
    <section class="stack" aria-label="Stack">
      <h3>Stack</h3>
      <ol>
        {of.stack.map((frame, level) => (
          <li aria-current={level === of.own_level}>
            {frame.module === null ? (
              frame.function
            ) : (
              <SourceLink app={app} code={frame}>
                {frame.function}
              </SourceLink>
            )}{' '}
            <small>
              {placeOf(frame)}
              {frame.inlined && ', inlined'}
            </small>
          </li>
        ))}
      </ol>
    </section>
  );
}
