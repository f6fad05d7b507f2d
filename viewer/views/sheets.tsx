// What the buttons of the header open.

import type { JSX } from 'preact';

import type { Diagnostic } from '../data/api';
import { formatCount } from '../lib/format';
import { commands, gestures } from '../state/commands';

export function KeysSheet(): JSX.Element {
  return (
    <aside class="sheet" role="dialog" aria-label="Keys">
      <table>
        {commands.map(({ title, key }) => (
          <tr>
            <th>
              <kbd>{key}</kbd>
            </th>
            <td>{title}</td>
          </tr>
        ))}
        {gestures.map(({ title, gesture }) => (
          <tr>
            <th>{gesture}</th>
            <td>{title}</td>
          </tr>
        ))}
      </table>
    </aside>
  );
}

export function DiagnosticsSheet({ list }: { list: readonly Diagnostic[] }): JSX.Element {
  return (
    <aside class="sheet" role="dialog" aria-label="Diagnostics">
      <table>
        {list.map(({ count, message }) => (
          <tr>
            <th>{formatCount(count)} ×</th>
            <td>{message}</td>
          </tr>
        ))}
      </table>
    </aside>
  );
}
