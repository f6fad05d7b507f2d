// What the tests of sampling and of thread states share.
import { judderPath, program, tempFile } from './paths.mjs';
import { info, record } from './judder.mjs';
import { run } from './processes.mjs';

/** The remark of `judder info` on context switches, if it has one. */
export const switchesRemark = (trace) =>
  info(trace).sources.find(({ name }) => name === 'context switches')?.remark;

/** Options for a test that needs perf_event_open. Only the kernel's refusal skips it. */
export function needsPerf() {
  const remark = switchesRemark(record([program('scheduled'), 'nap', '0']).trace);
  return { skip: /refused perf_event_open \(|perf_event_paranoid is/.test(remark ?? '') && remark };
}

/** Words to run a command under. Root keeps its files, and loses what the kernel lets only it do. */
export const unprivileged =
  process.getuid() === 0 ? ['setpriv', '--bounding-set=-all', '--inh-caps=-all'] : [];

/** The two ways of sampling, each with the words to run the recorder under and its tests' options. */
export const samplingWays = () => [
  ['by perf events', unprivileged, needsPerf()],
  ['where perf events are refused', [...unprivileged, program('no_perf')], {}],
];

/** Runs `judder record --sample 1000`, after the words of `under`, and gives its result and trace. */
export function recordSamples(argv, { under = [], judder = judderPath, trace = tempFile() } = {}) {
  const command = [judder, 'record', '--frequency=0', '--sample', '1000', '-o', trace, '--'];
  return { trace, ...run([...under, ...command, ...argv]) };
}
