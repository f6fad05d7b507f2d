// The clocks of GPUs and CPUs: from the program, from a sysfs tree, and from a stand-in for NVML.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { assertHas } from '../support/checks.mjs';
import { info, judder, record, sql } from '../support/judder.mjs';
import { build, judderPath, program, tempDir, tempFile } from '../support/paths.mjs';
import { start, until } from '../support/processes.mjs';
import { puppet, reach } from '../support/puppet.mjs';

const MHZ = 1e6;
const DEVFREQ = 'class/devfreq';
const DRM = 'class/drm';
const CPUFREQ = 'devices/system/cpu/cpufreq';

/** The machine's own NVML is kept out, even where there is one. */
const WITH_MOCK = { LD_LIBRARY_PATH: join(build, 'tests', 'nvml') };
const NO_DRIVER = { ...WITH_MOCK, MOCK_NVML: 'no-driver' };

function stageSysfs(files) {
  const root = join(tempDir(), 'sys [*]');
  mkdirSync(root);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `${text}\n`);
  }
  return root;
}

/** Starts a recording. end() finishes it, and it has to be a clean one. */
async function sample(files, env = NO_DRIVER) {
  const [trace, root] = [tempFile(), stageSysfs(files)];
  const options = ['--sysfs', root, '--frequency', '200', '-o', trace];
  const running = start([judderPath, 'record', ...options, ...puppet('ticks=1 wait=on')], { env });
  const { resume } = await reach(running, 'on');
  return {
    /** In place and at the same length, so that it changes at once, as in sysfs. */
    change: (path, text) => writeFileSync(join(root, path), `${text}\n`, { flag: 'r+' }),
    until: (query) =>
      until(() => existsSync(trace) && readFileSync(trace).length && sql(trace, query).length),
    async end() {
      resume();
      assertHas(await running.ended, { status: 0, stderr: '' });
      assertHas(info(trace), { diagnostics: [], complete: true });
      return trace;
    },
  };
}

const sourcesOf = (trace) => Object.fromEntries(info(trace).sources.map((one) => [one.name, one]));
const clocksOf = (trace) =>
  sql(trace, "select distinct name, value from counter where unit = 'Hz' order by 1, 2").map(
    ({ name, value }) => `${name}: ${value / MHZ}`,
  );
const levelsOf = (trace) =>
  sql(
    trace,
    `select gpu, source, frequency_hz / 1e6 mhz,
       round(1.0 * sum(run_ns) / sum(run_ns + idle_ns), 3) load
     from gpu_frequency group by 1, 2, 3`,
  ).map(Object.values);
const hasWindows = (gpus) =>
  `select count(*) from gpu_frequency having count(distinct gpu) = ${gpus}`;

test('a program tells the clock and the load of its GPUs', () => {
  const { trace, stderr } = record([program('frequency')]);
  assert.equal(stderr, '');
  assert.deepEqual(levelsOf(trace), [
    ['GPU 0', 'program', 300, 0.25],
    ['GPU 0', 'program', 900, 1],
    ['GPU 7', 'program', 500, null],
  ]);
  const times =
    'select round(sum(total_ns) / 1e6) ms from gpu_frequency group by gpu, frequency_hz';
  assert.deepEqual(sql(trace, times), [{ ms: 100 }, { ms: 250 }, { ms: 50 }]);
  assert.deepEqual(
    sql(trace, 'select id from track where parent_id not in (select id from track)'),
    [],
  );

  const all = sql(trace, "select * from gpu_frequency where gpu = 'GPU 0' order by start_ns");
  const { start_ns: middle } = all.at(-2);
  assert.deepEqual(
    sql(trace, `select * from gpu_frequency where start_ns > ${middle} and gpu like '%0'`),
    [all.at(-1)],
  );
});

test('each source in sysfs is read in its own unit', async () => {
  const recording = await sample({
    [`${DEVFREQ}/fb000000.gpu/cur_freq`]: 333333333,
    [`${DEVFREQ}/57000000.gv11b/cur_freq`]: 114750000,
    [`${DEVFREQ}/57000000.gv11b/device/drm/card5`]: '',
    [`${DEVFREQ}/dmc/cur_freq`]: 1560000000,
    [`${DRM}/card0/device/hwmon/hwmon3/name`]: 'amdgpu',
    [`${DRM}/card0/device/hwmon/hwmon3/freq1_input`]: 2387000000,
    [`${DRM}/card0/device/gpu_busy_percent`]: 40,
    [`${DRM}/card0-DP-1/device/pp_dpm_sclk`]: '0: 1Mhz *',
    [`${DRM}/card1/device/pp_dpm_sclk`]: '0: 300Mhz \n1: 1077Mhz *\n2: 1340Mhz ',
    [`${DRM}/card2/gt_act_freq_mhz`]: 1150,
    [`${DRM}/card2/power/rc6_enable`]: 1,
    [`${DRM}/card2/power/rc6_residency_ms`]: 81234,
    [`${DRM}/card3/gt_act_freq_mhz`]: 0,
    [`${DRM}/card3/gt_cur_freq_mhz`]: 350,
    [`${DRM}/card3/power/rc6_enable`]: 0,
    [`${DRM}/card3/power/rc6_residency_ms`]: 0,
    [`${CPUFREQ}/policy0/scaling_cur_freq`]: 1804800,
    [`${CPUFREQ}/policy0/related_cpus`]: '0 1 2 3 6',
    [`${CPUFREQ}/policy10/scaling_cur_freq`]: 3200000,
  });
  await recording.until(hasWindows(6));
  await recording.until("select 1 from gpu_frequency where gpu = 'i915 card2' and run_ns");
  const trace = await recording.end();
  assert.deepEqual(levelsOf(trace), [
    ['57000000.gv11b', 'devfreq', 114.75, null],
    ['amdgpu card0', 'amdgpu', 2400, 0.4],
    ['amdgpu card1', 'amdgpu', 1077, null],
    ['fb000000.gpu', 'devfreq', 333.333, null],
    ['i915 card2', 'i915', 1150, 1],
    ['i915 card3', 'i915', 350, null],
  ]);
  assert.deepEqual(
    clocksOf(trace).filter((clock) => /^(CPU|dmc|amdgpu card0)/.test(clock)),
    [
      'CPU 0-3,6 clock: 1804.8',
      'CPU 10 clock: 3200',
      'amdgpu card0 clock: 2387',
      'dmc clock: 1560',
    ],
  );
  const { devfreq, amdgpu, i915, cpufreq } = sourcesOf(trace);
  assertHas(devfreq, { devices: 3, remark: 'no run or idle time: devfreq tells no load' });
  assertHas(amdgpu, { devices: 2, remark: 'no run or idle time: card1 has no gpu_busy_percent' });
  assertHas(i915, { devices: 2, remark: 'no run or idle time: card3 does not use RC6' });
  assertHas(cpufreq, { present: true, devices: 2, remark: null });
});

test('changes are followed, and what cannot be read is a gap', async () => {
  const clock = `${DRM}/card0/gt_act_freq_mhz`;
  const asleep = `${DRM}/card0/power/rc6_residency_ms`;
  const power = `${DRM}/card1/device/power/runtime_status`;
  const recording = await sample({
    [clock]: 300,
    [asleep]: 100000000,
    [`${DRM}/card1/device/pp_dpm_sclk`]: '0: 500Mhz *',
    [power]: 'suspended',
    [`${CPUFREQ}/policy0/scaling_cur_freq`]: '<unknown>',
  });
  await recording.until('select 1 from gpu_frequency where run_ns');
  recording.change(clock, 900);
  await recording.until('select 1 from gpu_frequency where frequency_hz = 9e8 and run_ns');
  recording.change(asleep, 100000003);
  await recording.until('select count(*) from gpu_frequency having sum(idle_ns) >= 2e6');
  recording.change(clock, '9x0');
  await recording.until("select 1 from counter where unit = 'Hz' and value is null");
  const trace = await recording.end();

  const [found] = sql(
    trace,
    `select sum(idle_ns) idle, max(start_ns + dur_ns) =
       (select max(time_ns) from counter where unit = 'Hz' and value is null) ends_at_gap,
       group_concat(distinct gpu) gpus
     from gpu_frequency`,
  );
  assertHas(found, { ends_at_gap: 1, gpus: 'i915 card0' });
  assert.ok(found.idle <= 3e6 + 10, `${found.idle} ns of 3 ms`);
  const { amdgpu, cpufreq } = sourcesOf(trace);
  assert.ok(!amdgpu.present && !cpufreq.present);
  assert.match(amdgpu.remark, /^amdgpu card1 never told its clock: it was powered down/);
});

test('NVML gives what each GPU supports', async () => {
  const recording = await sample({}, WITH_MOCK);
  await recording.until(
    'select count(*) from gpu_frequency having count(distinct frequency_hz) = 3 and sum(run_ns) > 1e6',
  );
  const trace = await recording.end();
  assert.deepEqual(levelsOf(trace), [
    ['Mock Lite #1', 'nvml', 210, null],
    ['Mock Ultra #0', 'nvml', 1410, 0.75],
    ['Mock Ultra #0', 'nvml', 1425, 0.75],
  ]);
  assertHas(sourcesOf(trace).nvml, { devices: 2, remark: 'no clock of GPU 2: Not Supported' });
});

test('a driver that hangs holds up neither the other sources nor the end', async () => {
  const env = { ...WITH_MOCK, MOCK_NVML: 'hang' };
  const recording = await sample({ [`${DEVFREQ}/gpu/cur_freq`]: 1000000 }, env);
  await recording.until(hasWindows(1));
  assert.match(sourcesOf(await recording.end()).nvml.remark, /had not started/);
});

test('info says why a source is absent, and nothing is made up', async () => {
  const trace = await (await sample({ [`${DRM}/card0/device/vendor`]: '0x1af4' })).end();
  const { stdout, stderr } = judder(['info', trace]);
  assert.equal(stderr, '');
  for (const line of [
    /devfreq +no +0 +cannot list .*class\/devfreq: No such file/,
    /amdgpu +no +0 .*class\/drm has no amdgpu card/,
    /i915 +no +0 .*class\/drm has no i915 card/,
    /nvml +no +0 +NVML does not start: Driver Not Loaded/,
    /cpufreq +no +0 +cannot list /,
  ])
    assert.match(stdout, line);
  assert.deepEqual([levelsOf(trace), clocksOf(trace)], [[], []]);
});

test('sampling can be switched off, and its options are checked', () => {
  assert.match(sourcesOf(record(puppet('ticks=1')).trace).nvml.remark, /switched off/);
  for (const [option, message] of [
    ['--frequency=1001', /--frequency must be at most 1000/],
    [`--sysfs=${tempFile()}`, /cannot use .* as sysfs: No such file/],
  ]) {
    const result = judder(['record', '-o', tempFile(), option, ...puppet('say=ran')]);
    assertHas(result, { status: 2, stdout: '' });
    assert.match(result.stderr, message);
  }
});
