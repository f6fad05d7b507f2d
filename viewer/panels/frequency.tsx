// For each level of each GPU, the statistics of its windows in the range.

import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';

import { ask } from '../data/ask';
import type { LevelSummary } from '../data/replies';
import { formatCount, formatDuration } from '../lib/format';
import type { App } from '../state/app';
import { levelName } from '../state/levels';
import { useAnswer } from '../views/answer';
import { Swatch } from '../views/levels';
import { Answered } from './controls';
import { textColumn, type Column } from './rows';
import { findTrack, trackName, type PanelProps } from './scope';
import { Table } from './table';

function timeColumn(
  title: string,
  part: 'time' | 'run' | 'idle',
  statistic: 'total' | 'mean' | 'min' | 'max',
): Column<LevelSummary> {
  const value = (row: LevelSummary) => row[part]?.[`${statistic}_ns`] ?? null;
  const show = (row: LevelSummary) => {
    const ns = value(row);
    return ns === null ? '–' : formatDuration(ns);
  };
  return { title, key: `${part}_${statistic}_ns`, width: 84, value, show };
}

function columnsFor(app: App): Column<LevelSummary>[] {
  const showLevel = ({ track_id: id, frequency_hz: hz }: LevelSummary) => {
    const gpu = findTrack(app, id);
    return (
      <span class="level" data-hidden={!app.levelFilter.shows(id, hz)}>
        {gpu && <Swatch gpu={gpu} hz={hz} />}
        {levelName(hz)}
      </span>
    );
  };
  return [
    textColumn('GPU', (row) => trackName(app, row.track_id), 110),
    {
      title: 'Level',
      key: 'hz',
      width: 110,
      grow: 0.1,
      value: (row) => row.frequency_hz,
      show: showLevel,
    },
    {
      title: 'Windows',
      key: 'windows',
      width: 80,
      value: (row) => row.time.count,
      show: (row) => formatCount(row.time.count),
    },
    { ...timeColumn('Time', 'time', 'total'), bar: (row) => row.total_percent / 100 },
    ...(['Run', 'Idle'] as const).flatMap((title) =>
      (['total', 'mean', 'min', 'max'] as const).map((statistic) =>
        timeColumn(`${title} ${statistic}`, title === 'Run' ? 'run' : 'idle', statistic),
      ),
    ),
  ];
}

export function hasFrequencies({ trace }: App): boolean {
  return trace.tracks.some(({ kind }) => kind === 'residency');
}

export function Frequency({ scope: { app, range } }: PanelProps): JSX.Element {
  const answer = useAnswer((signal) => ask(app.api, 'frequency', { ...range }, signal), [range]);
  const unmeasured = useMemo(
    () => new Set(answer.reply?.levels.filter((row) => !row.run).map((row) => row.track_id)),
    [answer.reply],
  );
  return (
    <div class="pane">
      <Answered answer={answer}>
        {({ levels }) => (
          <Table
            label="Frequency"
            columns={columnsFor(app)}
            rows={levels}
            blank="No GPU has a known clock here."
            idOf={(row) => `${row.track_id}/${row.frequency_hz}`}
            onToggle={({ track_id: id, frequency_hz: hz }) => {
              const gpu = findTrack(app, id);
              if (gpu) app.levelFilter.toggle(gpu, hz);
            }}
          />
        )}
      </Answered>
      {unmeasured.size > 0 && (
        <p class="status">
          A dash means that the source told no load:{' '}
          {[...unmeasured].map((id) => trackName(app, id)).join(', ')}.
        </p>
      )}
    </div>
  );
}
