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
    [`${DEVFREQ}/57000000.rogue/cur_freq`]: 114750000,
    [`${DEVFREQ}/57000000.rogue/device/drm/card5`]: '',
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
    ['57000000.rogue', 'devfreq', 114.75, null],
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

test("a Jetson's GPU is one, and its other engines are not", async () => {
  const gpus = ['17000000.ga10b', '17000000.gp10b', '17000000.gv11b', '57000000.gpu', 'gpu-gpc-0'];
  const others = ['15340000.vic', '15480000.nvdec', 'gpu-nvd-0'];
  const recording = await sample(
    Object.fromEntries([...gpus, ...others].map((name) => [`${DEVFREQ}/${name}/cur_freq`, 306e6])),
  );
  await recording.until(hasWindows(gpus.length));
  const trace = await recording.end();
  assert.deepEqual(
    levelsOf(trace),
    gpus.map((name) => [name, 'devfreq', 306, null]),
  );
  assert.equal(clocksOf(trace).length, gpus.length + others.length);
});

const idleOf = (gpu) =>
  `select coalesce(sum(idle_ns), 0) ns from gpu_frequency where gpu = '${gpu}'`;

/** Adds 1 ms to a counter of sleep, and waits until the GPU's idle time has come to `ms`. */
async function sleepIn(recording, counter, value, gpu, ms) {
  recording.change(counter, value + 1);
  await recording.until(`select 1 from (${idleOf(gpu)}) where ns > ${ms * 1e6 - 100}`);
}

test("i915 gives the render unit's clock, and every depth of sleep is idle time", async () => {
  const [render, video, old] = ['card0/gt/gt0', 'card0/gt/gt1', 'card1/power'];
  const counters = [render, old].flatMap((directory) =>
    ['rc6', 'rc6p', 'rc6pp'].map((state) => `${DRM}/${directory}/${state}_residency_ms`),
  );
  const recording = await sample({
    ...Object.fromEntries(counters.map((counter) => [counter, 5000])),
    [`${DRM}/${render}/rps_act_freq_mhz`]: 0,
    [`${DRM}/${render}/rps_cur_freq_mhz`]: 800,
    [`${DRM}/${video}/rps_act_freq_mhz`]: 1300,
    [`${DRM}/card0/gt_act_freq_mhz`]: 1300,
    [`${DRM}/card0/power/rc6_residency_ms`]: 7,
    [`${DRM}/card1/gt_act_freq_mhz`]: 650,
  });
  await recording.until(hasWindows(2));
  for (let depth = 0; depth < 3; depth++)
    await Promise.all([
      sleepIn(recording, counters[depth], 5000, 'i915 card0', depth + 1),
      sleepIn(recording, counters[3 + depth], 5000, 'i915 card1', depth + 1),
    ]);
  const trace = await recording.end();
  assert.deepEqual(clocksOf(trace), ['i915 card0 clock: 800', 'i915 card1 clock: 650']);
  for (const gpu of ['i915 card0', 'i915 card1'])
    assert.equal(Math.round(sql(trace, idleOf(gpu))[0].ns / 1e3), 3000);
});

test('xe gives the render unit of each tile, and does not wake it for a clock', async () => {
  const [render, video, second] = ['tile0/gt0', 'tile0/gt1', 'tile1/gt2'].map(
    (unit) => `${DRM}/card0/device/${unit}`,
  );
  const [clock, counter] = [`${render}/freq0/act_freq`, `${render}/gtidle/idle_residency_ms`];
  const sixtyDays = 60 * 86400e3;
  const recording = await sample({
    [clock]: '0000',
    [counter]: sixtyDays,
    [`${render}/freq0/cur_freq`]: 999,
    [`${render}/freq0/rpn_freq`]: 400,
    [`${video}/freq0/act_freq`]: 1200,
    [`${second}/freq0/act_freq`]: 1600,
  });
  await recording.until(hasWindows(2));
  recording.change(clock, 1950);
  await recording.until('select 1 from gpu_frequency where frequency_hz = 1950e6');
  recording.change(clock, '0000');
  await sleepIn(recording, counter, sixtyDays, 'xe card0', 1);
  const trace = await recording.end();
  assert.deepEqual(
    sql(trace, "select name, value / 1e6 from counter where unit = 'Hz' order by 1, time_ns").map(
      Object.values,
    ),
    [
      ['xe card0 clock', 400],
      ['xe card0 clock', 1950],
      ['xe card0 tile1 clock', 1600],
    ],
  );
  assertHas(sourcesOf(trace).xe, {
    devices: 2,
    remark: 'no run or idle time: card0 has no gtidle',
  });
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
    /xe +no +0 .*class\/drm has no xe card/,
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
