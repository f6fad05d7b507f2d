// What the tooltip says of fences.

import type { FenceMark } from '../data/fences';
import { formatCounted, formatDuration, formatTime } from '../lib/format';
import type { App } from '../state/app';
import { nameOf } from '../state/tracks';
import type { Content } from './tooltip';

export function describeFence({ tree }: App, mark: FenceMark): Content {
  const { kind, count, stall_ns } = mark;
  const waits = kind === 'wait';
  const signaller = tree.familyOf(mark.signaler_track_id ?? 0)?.track;
  const stall = stall_ns ? formatDuration(stall_ns) : 'none: signalled already';
  return {
    title: `${waits ? 'Wait for' : 'Signal of'} ${mark.fence}`,
    fields: [
      ['Value', mark.value],
      waits && ['Stall', stall_ns === null ? 'never released' : stall],
      signaller !== undefined && ['Signalled by', nameOf(signaller)],
      ['Time', formatTime(mark.from_ns)],
      count > 1 && [waits ? 'Worst of' : 'First of', formatCounted(count, kind)],
    ],
  };
}
