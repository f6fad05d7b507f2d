// Samples the clocks of the machine's GPUs and processors during a recording.
//
// A driver may take milliseconds to answer, or never do. So each source that is present has a
// thread of its own, and the recorder only collects what has been read. An absent source has none.
#ifndef JUDDER_RECORD_CLOCKS_SAMPLER_H
#define JUDDER_RECORD_CLOCKS_SAMPLER_H

#include "store/writer.h"

enum { CLOCK_RATE_DEFAULT = 50, CLOCK_RATE_LIMIT = 1000 }; // readings a second

// Zero means the default.
typedef struct {
    const char *sysfs;
    int rate;
    const char *why_off; // if set, nothing is sampled, and the trace gives this as the reason
} clock_options;

typedef struct clock_sampler clock_sampler;

// `origin` is the start of the trace on the monotonic clock.
clock_sampler *clock_sampler_start(trace_writer *writer, clock_options options, int64_t origin);
// Writes the readings so far. Until it is called, a bounded number of them waits.
void clock_sampler_collect(clock_sampler *sampler);
// Has each source read once more, and then no longer. It does not wait.
void clock_sampler_stop(clock_sampler *sampler);
// Follows the stop. Writes the rest, and what became of each source, and frees the sampler.
void clock_sampler_finish(clock_sampler *sampler);

#endif
