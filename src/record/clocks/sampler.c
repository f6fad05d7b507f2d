#include "record/clocks/sampler.h"

#include <math.h>
#include <string.h>

#include "os/files.h"
#include "os/threads.h"
#include "record/clocks/sources.h"

// For a driver to answer once the recording is over. Its thread is then left behind.
#define PATIENCE (2 * SECONDS)
// A reading that is so overdue leaves a gap, since the clock may have done anything meanwhile.
#define OVERDUE (1 * SECONDS)

enum { WAITING_LIMIT = 1 << 16 }; // readings of one source

static const clock_source *const sources[] = {&devfreq_source, &amdgpu_source, &i915_source,
                                              &xe_source,      &nvml_source,   &cpufreq_source};

typedef struct {
    size_t device;
    int64_t time;
    clock_reading value;
} timed_reading;

typedef ARRAY(timed_reading) reading_array;

typedef struct {
    frequency_meter *meter;
    int64_t read_at;
    bool has_clock; // some reading was a number
} device_state;

// The thread owns `found` until it sets `is_started`, and then only the devices' own fields.
typedef struct {
    const clock_source *source;
    int64_t period;
    clock_findings found;
    bool has_thread;
    os_thread thread;
    ARRAY(device_state) states; // the recorder's

    os_mutex lock; // over the rest
    os_condition changed;
    reading_array waiting;
    bool is_started, is_stopping, is_over;
} clock_reader;

struct clock_sampler {
    trace_writer *writer;
    int64_t origin;
    clock_reader *readers[COUNT_OF(sources)];
    reading_array taken;
};

// The lock must be held. Returns `*flag`.
static bool wait_for(clock_reader *reader, const bool *flag, int64_t deadline) {
    while (!*flag && condition_wait_until(&reader->changed, &reader->lock, deadline)) continue;
    return *flag;
}

// ---- A source's thread

static void read_devices(clock_reader *reader) {
    for (size_t i = 0; i < reader->found.devices.count; i++) {
        clock_device *device = &reader->found.devices.items[i];
        int64_t now = jd_monotonic_ns();
        timed_reading reading = {i, now, device->read(device, now)};
        mutex_lock(&reader->lock);
        if (reader->waiting.count < WAITING_LIMIT) ARRAY_PUSH(reader->waiting, reading);
        mutex_unlock(&reader->lock);
    }
}

static void *read_until_stopped(void *context) {
    clock_reader *reader = context;
    if (reader->source->start) reader->source->start(&reader->found);
    mutex_lock(&reader->lock);
    reader->is_started = true;
    // The last turn comes after the stop, so that the load is known up to the end.
    for (int64_t due = 0; reader->found.devices.count && !reader->is_over;) {
        bool is_last = wait_for(reader, &reader->is_stopping, due);
        mutex_unlock(&reader->lock);
        read_devices(reader);
        int64_t now = jd_monotonic_ns();
        due = (due + reader->period > now ? due : now) + reader->period;
        mutex_lock(&reader->lock);
        reader->is_over = is_last;
    }
    reader->is_over = true;
    condition_wake_all(&reader->changed);
    mutex_unlock(&reader->lock);
    return NULL;
}

static void start_thread(clock_reader *reader) {
    int cause = thread_start(&reader->thread, read_until_stopped, reader);
    reader->has_thread = !cause;
    if (cause) jd_fail(&reader->found.remark, "cannot start a thread: %s", strerror(cause));
}

// ---- The recorder's side

static clock_reader *start_reader(const clock_source *source, clock_options options) {
    clock_reader *reader = jd_alloc(1, sizeof *reader);
    reader->source = source;
    reader->period =
        SECONDS * source->slowdown / (options.rate ? options.rate : CLOCK_RATE_DEFAULT);
    condition_init(&reader->changed);
    mutex_init(&reader->lock);

    if (options.why_off) jd_fail(&reader->found.remark, "%s", options.why_off);
    else if (source->find(options.sysfs ? options.sysfs : "/sys", &reader->found))
        start_thread(reader);
    return reader;
}

clock_sampler *clock_sampler_start(trace_writer *writer, clock_options options, int64_t origin) {
    clock_sampler *sampler = jd_alloc(1, sizeof *sampler);
    *sampler = (clock_sampler){.writer = writer, .origin = origin};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        sampler->readers[i] = start_reader(sources[i], options);
    return sampler;
}

static void write_reading(clock_sampler *sampler, clock_reader *reader, timed_reading reading) {
    ARRAY_COVER(reader->states, reading.device);
    device_state *state = &reader->states.items[reading.device];
    const clock_device *device = &reader->found.devices.items[reading.device];
    if (!state->meter)
        state->meter = meter_open(sampler->writer, (meter_options){.name = device->name,
                                                                   .source = reader->source->name,
                                                                   .is_gpu = device->is_gpu,
                                                                   .step_khz = device->step_khz});
    int64_t time = reading.time - sampler->origin, due = state->read_at + reader->period;
    if (time > due + OVERDUE) meter_read(state->meter, due, NAN, LOAD_UNKNOWN);
    meter_read(state->meter, time, reading.value.hertz, reading.value.load);
    state->read_at = time;
    state->has_clock |= reading.value.hertz <= FREQUENCY_LIMIT;
}

static void collect(clock_sampler *sampler, clock_reader *reader) {
    mutex_lock(&reader->lock);
    reading_array taken = reader->waiting;
    reader->waiting = sampler->taken;
    mutex_unlock(&reader->lock);
    for (size_t i = 0; i < taken.count; i++) write_reading(sampler, reader, taken.items[i]);
    taken.count = 0;
    sampler->taken = taken;
}

void clock_sampler_collect(clock_sampler *sampler) {
    for (size_t i = 0; i < COUNT_OF(sources); i++) collect(sampler, sampler->readers[i]);
}

static void free_reader(clock_reader *reader) {
    if (reader->has_thread) thread_join(reader->thread);
    for (size_t i = 0; i < reader->found.devices.count; i++)
        for (int k = 0; k < DEVICE_FILES; k++) file_close(reader->found.devices.items[i].files[k]);
    ARRAY_FREE(reader->found.devices);
    ARRAY_FREE(reader->waiting);
    condition_destroy(&reader->changed);
    mutex_destroy(&reader->lock);
    free(reader);
}

static void finish_reader(clock_sampler *sampler, clock_reader *reader, int64_t deadline) {
    mutex_lock(&reader->lock);
    bool is_over = !reader->has_thread || wait_for(reader, &reader->is_over, deadline);
    jd_error remark = {"its driver had not started when the recording ended"};
    if (is_over) remark = reader->found.remark;
    else if (reader->is_started) jd_fail(&remark, "its driver stopped answering");
    mutex_unlock(&reader->lock);
    collect(sampler, reader);

    catalog *all = writer_catalog(sampler->writer);
    catalog_source outcome = {.name = catalog_add_string(all, reader->source->name)};
    for (size_t i = 0; i < reader->states.count; i++) {
        const device_state *state = &reader->states.items[i];
        meter_close(state->meter, state->read_at);
        if (state->has_clock) outcome.devices++;
        else
            jd_fail(&remark, "%s never told its clock: it was powered down, or cannot be read",
                    reader->found.devices.items[i].name);
    }
    outcome.remark = catalog_add_string(all, remark.message);
    catalog_add_source(all, outcome);
    ARRAY_FREE(reader->states);
    if (is_over) free_reader(reader);
    else thread_detach(reader->thread);
}

void clock_sampler_stop(clock_sampler *sampler) {
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        clock_reader *reader = sampler->readers[i];
        mutex_lock(&reader->lock);
        reader->is_stopping = true;
        condition_wake_all(&reader->changed);
        mutex_unlock(&reader->lock);
    }
}

void clock_sampler_finish(clock_sampler *sampler) {
    int64_t deadline = jd_monotonic_ns() + PATIENCE;
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        finish_reader(sampler, sampler->readers[i], deadline);
    ARRAY_FREE(sampler->taken);
    free(sampler);
}
