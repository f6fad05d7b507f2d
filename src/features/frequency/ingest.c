// The clocks of GPUs that a program reads by itself, and tells with judder_gpu_frequency().
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "ingest/records.h"
#include "store/frequency.h"

enum { GPU_LIMIT = 64 };

typedef struct {
    uint32_t gpu;
    frequency_meter *meter;
} reported_clock;

typedef ARRAY(reported_clock) reported_clocks;

// NULL past the limit on their number.
static frequency_meter *meter_of(const record *event) {
    reported_clocks *clocks = event->state;
    uint32_t gpu = (uint32_t)event->payload[0];
    for (size_t i = 0; i < clocks->count; i++)
        if (clocks->items[i].gpu == gpu) return clocks->items[i].meter;
    if (clocks->count == GPU_LIMIT) {
        catalog_diagnose(
            event->from->catalog, DIAGNOSTIC_TOO_MANY_GPUS, 1,
            "a program told the frequencies of more than %d GPUs; the rest are left out",
            GPU_LIMIT);
        return NULL;
    }
    char name[sizeof "GPU 4294967295"];
    snprintf(name, sizeof name, "GPU %u", gpu);
    meter_options options = {name, "program", .is_gpu = true,
                             .process = ingest_process(event->from)};
    ARRAY_PUSH(*clocks, (reported_clock){gpu, meter_open(event->from->writer, options)});
    return ARRAY_LAST(*clocks).meter;
}

// A reading cannot be from the future.
static void take_frequency(const record *event) {
    frequency_meter *meter = meter_of(event);
    double reading[2];
    memcpy(reading, &event->payload[2], sizeof reading);
    if (meter) meter_read(meter, LESSER(time_in(event, 1), event->time), reading[0], reading[1]);
}

static void *start_clocks(trace_writer *writer) {
    (void)writer;
    return jd_alloc(1, sizeof(reported_clocks));
}

// Any thread may give readings, so no clock is known from a gap until its next one.
static void forget_clocks(void *state, uint32_t thread, int64_t since) {
    (void)thread;
    reported_clocks *clocks = state;
    for (size_t i = 0; i < clocks->count; i++)
        meter_read(clocks->items[i].meter, since, NAN, LOAD_UNKNOWN);
}

static void finish_clocks(void *state, int64_t time) {
    reported_clocks *clocks = state;
    for (size_t i = 0; i < clocks->count; i++) meter_close(clocks->items[i].meter, time);
    ARRAY_FREE(*clocks);
    free(clocks);
}

const record_reader frequency_reader = {
    {[RECORD_GPU_FREQUENCY] = {take_frequency, 4}},
    .start = start_clocks,
    .note_gap = forget_clocks,
    .finish = finish_clocks,
};
