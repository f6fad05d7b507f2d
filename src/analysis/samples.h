// Finds single samples of a counter.
#ifndef JUDDER_ANALYSIS_SAMPLES_H
#define JUDDER_ANALYSIS_SAMPLES_H

#include "store/query.h"

// The last sample before a time, which gives the counter's value there. Returns false if none.
bool find_sample_before(query *asking, uint32_t track, int64_t time, trace_sample *found);

#endif
