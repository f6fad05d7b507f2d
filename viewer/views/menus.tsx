// Menus, made from the table of commands.

import type { ComponentChildren, JSX } from 'preact';

import { groupBy } from '../lib/group-by';
import { clamp } from '../lib/math';
import type { App } from '../state/app';
import { commands, type Command } from '../state/commands';
import { Choice } from './choice';
import { Icon } from './icons';

/** What the menu of a row needs of the window, in pixels. */
const ROW_MENU = { width: 220, height: 140 };

function Entry({ app, command }: { app: App; command: Command }): JSX.Element {
  const isOn = command.isOn?.(app);
  return (
    <button
      class="entry"
      role={isOn === undefined ? 'menuitem' : 'menuitemcheckbox'}
      aria-checked={isOn}
      disabled={command.isEnabled?.(app) === false}
      onClick={() => {
        command.run(app, 1);
        if (command.section === 'Row') app.desk.showSheet(undefined);
      }}
    >
      <i>{isOn && <Icon name="check" />}</i>
      <span>{command.title}</span>
      {command.key && <kbd>{command.key}</kbd>}
    </button>
  );
}

export function CommandChoice({ app, name }: { app: App; name: string }): JSX.Element {
  const options = commands.filter(({ choice }) => choice === name);
  return (
    <Choice
      label={name}
      options={options.map(({ title }) => title)}
      chosen={options.find((option) => option.isOn?.(app))?.title}
      onChoose={(chosen) => options.find(({ title }) => title === chosen)?.run(app, 1)}
    />
  );
}

interface Props {
  readonly app: App;
  readonly section: NonNullable<Command['section']>;
  readonly children?: ComponentChildren;
}

export function Menu({ app, section, children }: Props): JSX.Element {
  const byChoice = groupBy(
    commands.filter((command) => command.section === section),
    ({ choice }) => choice,
  );
  const at = app.desk.sheetAt;
  const style = at && {
    left: clamp(at.x, 0, innerWidth - ROW_MENU.width),
    top: clamp(at.y, 0, innerHeight - ROW_MENU.height),
    right: 'auto',
    width: ROW_MENU.width,
  };
  return (
    <div class="sheet menu" role="menu" aria-label={section} style={style}>
      {[...byChoice].map(([choice, members]) =>
        choice === undefined ? (
          members.map((command) => <Entry app={app} command={command} />)
        ) : (
          <div class="setting">
            <span>{choice}</span>
            <CommandChoice app={app} name={choice} />
          </div>
        ),
      )}
      {children}
    </div>
  );
}
