// The clocks of GPUs that a program reads by itself, and tells with judder_gpu_frequency().
#ifndef JUDDER_INGEST_REPORTED_CLOCKS_H
#define JUDDER_INGEST_REPORTED_CLOCKS_H

#include "store/frequency.h"

typedef struct {
    uint32_t gpu;
    frequency_meter *meter;
} reported_clock;

// A zeroed one is empty.
typedef ARRAY(reported_clock) reported_clocks;

// The meter of a process's GPU. NULL past the limit on their number.
frequency_meter *reported_clock_of(reported_clocks *clocks, trace_writer *writer, uint32_t process,
                                   uint32_t gpu);
// For when events have been lost: no clock is known from then until its next reading.
void reported_clocks_forget(reported_clocks *clocks, int64_t time);
void reported_clocks_finish(reported_clocks *clocks, int64_t time);

#endif
