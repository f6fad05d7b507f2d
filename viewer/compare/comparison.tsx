// What has changed from the first trace to the second. It takes the place of the timelines.

import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';

import { ask } from '../data/ask';
import { occursIn, SIDES, type Changes, type Side, type ZoneChange } from '../data/changes';
import { formatCount } from '../lib/format';
import { Answered, Blank, Filter, matches } from '../panels/controls';
import { useKept } from '../panels/hooks';
import { revealExtreme } from '../panels/scope';
import { Table } from '../panels/table';
import type { Desk } from '../state/desk';
import { Edition, useAnswer } from '../views/answer';
import { Choice } from '../views/choice';
import { overallColumns, zoneColumns } from './columns';
import { Differential } from './differential';
import { Distribution } from './distribution';
import { ComparedTags } from './tags';
import { describeSubject, nameSubject } from './wording';

const GROUPINGS = { 'By path': 'path', 'By zone': 'zone', 'By system': 'system' } as const;
type Grouping = keyof typeof GROUPINGS;

/** The flame graph needs the paths, whatever the table shows. */
async function loadChanges(desk: Desk, grouping: Grouping, warmUp: string, signal: AbortSignal) {
  const load = (by: string) =>
    ask(desk.apps[0].api, 'compare', { by, warm_up: warmUp.trim() || undefined }, signal);
  const by = GROUPINGS[grouping];
  const [paths, grouped] = await Promise.all([load('path'), by === 'path' ? null : load(by)]);
  const table = grouped ?? paths;
  const tables = [table, ...table.others];
  const subjects = [paths, ...paths.others].map((each, i) => ({
    paths: each,
    table: tables.at(i) ?? each,
  }));
  return { subjects, problems: paths.problems, tags: paths.tags };
}

type Subject = Awaited<ReturnType<typeof loadChanges>>['subjects'][number];

/** The page opens on the frames whose mean has changed the most. */
function chooseSubject(subjects: readonly Subject[], name: string | undefined): Subject {
  const sizeOf = ({ paths }: Subject) => Math.abs(paths.overall.at(-1)?.change_percent ?? 0);
  return (
    subjects.find(({ paths }) => nameSubject(paths) === name) ??
    subjects.reduce((most, each) => (sizeOf(each) > sizeOf(most) ? each : most))
  );
}

function SubjectChoice(props: {
  subjects: readonly Subject[];
  chosen: Changes;
  onChoose: (name: string) => void;
}): JSX.Element {
  const titles = Object.fromEntries(
    props.subjects.map(({ paths }) => [nameSubject(paths), describeSubject(paths)]),
  );
  return (
    <div class="subjects">
      <Choice
        label="Frames to compare"
        options={Object.keys(titles)}
        titles={titles}
        chosen={nameSubject(props.chosen)}
        onChoose={props.onChoose}
      />
    </div>
  );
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

/** The zones of a set of frames are those of its process, and of the processes that have none. */
function showLongest(desk: Desk, changes: Changes, side: Side, zone: ZoneChange): void {
  desk.show(side);
  const { tree, trace } = desk.focused;
  const { pid } = changes[side][0];
  const others = new Set(tree.frameSets.map((set) => set.pid).filter((each) => each !== pid));
  const threads = trace.tracks.filter((track) => track.kind === 'thread' && !others.has(track.pid));
  const within = pid && others.size ? { tracks: threads.map(({ id }) => id) } : {};
  void revealExtreme(desk.focused, within, zone, 'longest');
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
  const [subjectName, setSubjectName] = useState<string>();
  const reply = answer.reply && chooseSubject(answer.reply.subjects, subjectName);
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
              if (zone && reply) showLongest(desk, reply.table, side, zone);
            }}
          >
            Longest in {side}
          </button>
        ))}
        <small>{reply && describeMethod(reply.table)}</small>
      </div>
      <Answered answer={answer}>
        {({ subjects, problems, tags }) => {
          const { paths } = chooseSubject(subjects, subjectName);
          return (
            <>
              {problems.length > 0 && (
                <ul class="problems" aria-label="Problems">
                  {problems.map((problem) => (
                    <li>{problem}</li>
                  ))}
                </ul>
              )}
              <ComparedTags tags={tags} />
              {subjects.length > 1 && (
                <SubjectChoice subjects={subjects} chosen={paths} onChoose={setSubjectName} />
              )}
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
                    if (grouping !== 'By system') showLongest(desk, paths, side, row);
                  }}
                />
              </div>
              <Differential rows={paths.rows} filter={filter} onChoose={setPicked} />
            </>
          );
        }}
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
