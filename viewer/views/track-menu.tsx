// The menu of tracks: the commands, and a checkbox for each group and for each of its tracks.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { formatCount } from '../lib/format';
import { groupBy } from '../lib/group-by';
import type { App } from '../state/app';
import type { Family } from '../state/tracks';
import { Icon } from './icons';
import { Menu } from './menus';

interface SwitchProps {
  readonly app: App;
  readonly name: string;
  readonly switchKey: string;
  readonly families: readonly Family[];
}

function Switch({ app: { arrangement }, name, switchKey, families }: SwitchProps): JSX.Element {
  const on = families.filter((family) => arrangement.isOn(family)).length;
  return (
    <label title={name}>
      <input
        type="checkbox"
        checked={on === families.length}
        indeterminate={on > 0 && on < families.length}
        onChange={(event) => {
          arrangement.turn(switchKey, event.currentTarget.checked);
        }}
      />
      <span>{name}</span>
    </label>
  );
}

function GroupEntry({ app, families }: { app: App; families: readonly Family[] }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const { name, key } = families[0].group;
  return (
    <>
      <li class="group">
        <Switch app={app} name={name} switchKey={key} families={families} />
        <small>{formatCount(families.length)}</small>
        <button
          aria-label={`List ${name}`}
          aria-expanded={isOpen}
          onClick={() => {
            setOpen(!isOpen);
          }}
        >
          <Icon name={isOpen ? 'down' : 'right'} />
        </button>
      </li>
      {isOpen &&
        [...groupBy(families, (family) => family.key)].map(([familyKey, namesakes]) => (
          <li class="member">
            <Switch app={app} name={namesakes[0].name} switchKey={familyKey} families={namesakes} />
          </li>
        ))}
    </>
  );
}

export function TrackMenu({ app }: { app: App }): JSX.Element {
  // With a thousand threads it is too long to make anew for each picture.
  return useMemo(() => {
    const { arrangement, frames, tree } = app;
    const families = tree.processes
      .flatMap(({ groups }) => arrangement.ordered(groups))
      .flatMap((group) => group.families)
      .filter(({ track }) => track !== frames);
    return (
      <Menu app={app} section="Tracks">
        <ul class="groups">
          {[...groupBy(families, ({ group }) => group.key)].map(([key, members]) => (
            <GroupEntry key={key} app={app} families={members} />
          ))}
        </ul>
      </Menu>
    );
  }, [app.tree, app.desk.settings.current]);
}
