// What has changed from the first trace to the second. It takes the place of the timelines.

import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';

import { ask } from '../data/ask';
import { occursIn, SIDES, type Changes, type Side, type ZoneChange } from '../data/changes';
import { formatCount } from '../lib/format';
import { Answered, Blank, Filter, matches } from '../panels/controls';
import { Edition, useAnswer, useKept } from '../panels/hooks';
import { revealExtreme } from '../panels/scope';
import { Table } from '../panels/table';
import type { Desk } from '../state/desk';
import { Choice } from '../views/choice';
import { overallColumns, zoneColumns } from './columns';
import { Differential } from './differential';
import { Distribution } from './distribution';

const GROUPINGS = { 'By path': 'path', 'By zone': 'zone', 'By system': 'system' } as const;
type Grouping = keyof typeof GROUPINGS;

/** The flame graph needs the paths, whatever the table shows. */
async function loadChanges(desk: Desk, grouping: Grouping, warmUp: string, signal: AbortSignal) {
  const load = (by: string) =>
    ask(desk.apps[0].api, 'compare', { by, warm_up: warmUp.trim() || undefined }, signal);
  const by = GROUPINGS[grouping];
  const [paths, grouped] = await Promise.all([load('path'), by === 'path' ? null : load(by)]);
  return { paths, table: grouped ?? paths };
}

function describeMethod({ per, intervals, rows, row_count }: Changes): string {
  return [
    per === 'frame' ? 'Times are per frame.' : 'Times are totals, since a trace has no frames.',
    intervals === 'slices' && 'Intervals show the noise within these two runs, not between runs.',
    rows.length < row_count && `Only the ${formatCount(rows.length)} largest changes are here.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function showLongest(desk: Desk, side: Side, zone: ZoneChange): void {
  desk.show(side);
  void revealExtreme(desk.focused, {}, zone, 'longest');
}

function Overall({ changes }: { changes: Changes }): JSX.Element {
  const hasFrames = changes.per === 'frame';
  return (
    <div class="overall">
      <div class="pane">
        <Table
          label="Overall changes"
          columns={overallColumns(hasFrames ? 'Frame' : 'Run')}
          rows={changes.overall}
          blank=""
        />
      </div>
      <div class="pane">
        {hasFrames ? (
          <Distribution changes={changes} />
        ) : (
          <Blank>A distribution takes frames in both traces.</Blank>
        )}
      </div>
    </div>
  );
}

function Content({ desk }: { desk: Desk }): JSX.Element {
  const [filter, setFilter] = useState('');
  const [grouping, setGrouping] = useKept<Grouping>('comparison.grouping', 'By path');
  const [warmUp, setWarmUp] = useKept('comparison.warmUp', '');
  const [picked, setPicked] = useState<ZoneChange>();
  const answer = useAnswer(
    (signal) => loadChanges(desk, grouping, warmUp, signal),
    [grouping, warmUp],
  );
  const { reply } = answer;
  const rows = useMemo(
    () =>
      reply?.table.rows.filter((row) => matches(filter, row.system, ...(row.path ?? [row.name]))),
    [reply, filter],
  );
  const zone =
    grouping === 'By system' || !rows?.some((row) => row === picked) ? undefined : picked;

  return (
    <div class="pane">
      <div class="tools">
        <Filter label="Filter zones" text={filter} onChange={setFilter} />
        <Choice
          label="Grouping"
          options={Object.keys(GROUPINGS) as Grouping[]}
          chosen={grouping}
          onChoose={setGrouping}
        />
        <label>
          Warm-up{' '}
          <input
            placeholder="frames, or 2s"
            defaultValue={warmUp}
            onChange={(event) => {
              setWarmUp(event.currentTarget.value);
            }}
          />
        </label>
        {SIDES.map((side) => (
          <button
            disabled={!zone || !occursIn(zone, side)}
            onClick={() => {
              if (zone) showLongest(desk, side, zone);
            }}
          >
            Longest in {side}
          </button>
        ))}
        <small>{reply && describeMethod(reply.table)}</small>
      </div>
      <Answered answer={answer}>
        {({ paths }) => (
          <>
            <Overall changes={paths} />
            <div class="pane changes">
              <Table
                label="Changes"
                columns={zoneColumns}
                rows={rows ?? []}
                blank={filter ? 'No zone matches.' : 'Neither trace has zones here.'}
                selected={picked}
                onSelect={setPicked}
                onOpen={(row) => {
                  const side = occursIn(row, 'head') ? 'head' : 'base';
                  if (grouping !== 'By system') showLongest(desk, side, row);
                }}
              />
            </div>
            <Differential rows={paths.rows} filter={filter} onChoose={setPicked} />
          </>
        )}
      </Answered>
    </div>
  );
}

/** It starts when it is first shown. While hidden it keeps its state, and asks nothing. */
export function Comparison({ desk }: { desk: Desk }): JSX.Element | null {
  const isShown = desk.showing === 'comparison';
  const held = useRef<number>();
  if (isShown) held.current = desk.apps.reduce((sum, app) => sum + app.live.panelEdition, 0);
  const edition = held.current;
  const content = useMemo(
    () =>
      edition !== undefined && (
        <Edition.Provider value={edition}>
          <Content desk={desk} />
        </Edition.Provider>
      ),
    [edition],
  );
  if (!content) return null;
  return (
    <section class={isShown ? 'dock comparison' : 'dock comparison away'}>
      <div role="tabpanel" aria-label="Comparison" class={isShown ? undefined : 'away'}>
        {content}
      </div>
    </section>
  );
}
