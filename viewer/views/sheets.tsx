// The help on keys and gestures.

import type { JSX } from 'preact';

import { commands, gestures, SECTIONS } from '../state/commands';

export function KeysSheet(): JSX.Element {
  return (
    <aside class="sheet help" role="dialog" aria-label="Keys">
      <div>
        {SECTIONS.map((name) => (
          <table>
            <caption>{name === 'Row' ? 'The row last clicked' : name}</caption>
            {commands
              .filter(({ key, section = 'Page' }) => key && section === name)
              .map(({ title, key }) => (
                <tr>
                  <th>
                    <kbd>{key}</kbd>
                  </th>
                  <td>{title}</td>
                </tr>
              ))}
          </table>
        ))}
        <table>
          <caption>Mouse</caption>
          {gestures.map(({ title, gesture }) => (
            <tr>
              <th>{gesture}</th>
              <td>{title}</td>
            </tr>
          ))}
        </table>
      </div>
    </aside>
  );
}
