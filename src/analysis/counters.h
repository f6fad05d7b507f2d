// The value of a counter at a moment, and over a range. It keeps a value until its next sample.
#ifndef JUDDER_ANALYSIS_COUNTERS_H
#define JUDDER_ANALYSIS_COUNTERS_H

#include "store/query.h"

// The value that the counter brings into the range counts, like those sampled in it.
typedef struct {
    uint64_t samples;            // in the range
    bool has_value;              // if not, nothing below is set
    trace_sample min, max, last; // `min` and `max` are NaN only if every value is
    // Weighted by how long each value was held, up to the end of the range or of the trace. Time
    // before the first sample, or at NaN, has no weight.
    double mean;
} counter_summary;

// It is exact, and reads every sample in the range. The track must hold samples.
counter_summary summarise_counter(query *asking, uint32_t track, time_range range);

// The last sample before a time, which gives the counter's value there. Returns false if none.
bool find_sample_before(query *asking, uint32_t track, int64_t time, trace_sample *found);

#endif
