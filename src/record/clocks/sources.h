// The places where a machine tells the clocks of its processors.
//
// Paths start at /sys. Each source has a thread, and one that does not answer delays the end by
// 2 s.
//
// - devfreq: class/devfreq/NAME/cur_freq, in Hz. A device is a GPU if it has a DRM node, or its
//   name has gpu, mali, kgsl-3d, g3d or a Jetson's chip in it, and none of bw, bus and nvd.
// - amdgpu: class/drm/cardN/device/hwmon/NAME/freq1_input, in Hz and rounded to 50 MHz, or else the
//   starred line of pp_dpm_sclk. The load is gpu_busy_percent, the firmware's own average.
// - i915: class/drm/cardN/gt/gt0/rps_act_freq_mhz, or the requested rps_cur_freq_mhz while the GPU
//   sleeps. Idle time is the sum of rc6_residency_ms, rc6p_residency_ms and rc6pp_residency_ms.
//   Without gt/gt0, the card's gt_act_freq_mhz, gt_cur_freq_mhz and power/ serve.
// - xe: class/drm/cardN/device/tileN/gtN/freq0/act_freq. While that is 0 it is the last clock, or
//   at first rpn_freq. Idle time is gtidle/idle_residency_ms. Each tile is a GPU.
// - nvml: nvmlDeviceGetClockInfo() of libnvidia-ml.so.1. The load, from
//   nvmlDeviceGetUtilizationRates(), is an average over the last 1/6 to 1 s.
// - cpufreq: devices/system/cpu/cpufreq/policyN/scaling_cur_freq, in kHz.
//
// Of an Intel card only the unit that renders is read, and a wait too short for it to fall asleep
// counts as run time. An AMD or Intel card that is powered down is not asked, since that would wake
// it. A reading that is over a second late leaves a gap.
#ifndef JUDDER_RECORD_CLOCKS_SOURCES_H
#define JUDDER_RECORD_CLOCKS_SOURCES_H

#include "base/error.h"
#include "store/frequency.h"

// As meter_read() takes them.
typedef struct {
    double hertz, load;
} clock_reading;

enum { DEVICE_FILES = 6, DEVICE_NAME_SIZE = 128 };

typedef struct clock_device {
    char name[DEVICE_NAME_SIZE];
    bool is_gpu;
    uint32_t step_khz; // as in meter_options
    // `now` is on the monotonic clock.
    clock_reading (*read)(struct clock_device *self, int64_t now);

    // The rest is the source's own.
    int files[DEVICE_FILES]; // -1 where unused
    void *handle;
    int64_t read_at, asleep_ms, asleep_owed;
    double last_awake_mhz;
} clock_device;

typedef struct {
    ARRAY(clock_device) devices;
    jd_error remark; // why there are none, or what they lack; or empty
} clock_findings;

typedef struct {
    const char *name;
    int slowdown; // it is read at every so-manyth turn
    // Adds the devices. Returns false if the source is absent.
    bool (*find)(const char *sysfs, clock_findings *found);
    // If there is one, it follows on the source's own thread, and may take seconds.
    void (*start)(clock_findings *found);
} clock_source;

extern const clock_source devfreq_source, amdgpu_source, i915_source, xe_source, cpufreq_source,
    nvml_source;

static inline clock_device *add_clock_device(clock_findings *found) {
    clock_device device = {0};
    for (int i = 0; i < DEVICE_FILES; i++) device.files[i] = -1;
    ARRAY_PUSH(found->devices, device);
    return &ARRAY_LAST(found->devices);
}

#endif
