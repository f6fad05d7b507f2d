import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import type { Diagnostic } from '../data/api';
import { numberColumn, textColumn, type Column } from './rows';
import type { PanelProps } from './scope';
import { Table } from './table';

const columns: readonly Column<Diagnostic>[] = [
  numberColumn('Count', 'count'),
  textColumn('Kind', (row) => row.kind, 130),
  textColumn('Message', (row) => row.message, 300, 9),
];

export function Diagnostics({ scope }: PanelProps): JSX.Element {
  const [selected, setSelected] = useState<Diagnostic>();
  return (
    <div class="pane">
      <Table
        label="Diagnostics"
        columns={columns}
        rows={scope.diagnostics}
        blank="Nothing is known to be wrong with this trace."
        idOf={(row) => row.message}
        onSelect={setSelected}
      />
      {selected && <p class="status in-full">{selected.message}</p>}
    </div>
  );
}
