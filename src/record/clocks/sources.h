// The places where a machine tells the clocks of its processors. docs/reference/frequency.md has
// the units.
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
