// When a pool had the most live bytes.
#ifndef JUDDER_FEATURES_MEMORY_PEAKS_H
#define JUDDER_FEATURES_MEMORY_PEAKS_H

#include "features/memory/allocations.h"

typedef struct {
    int64_t time; // the first at which it was reached
    int64_t bytes;
} memory_peak;

// It is exact. `peaks` gets one for each of the pools, which are in order of id.
void find_peaks(query *asking, const track_list *pools, time_range range, memory_peak *peaks);

// Among pools in order of id, or their count if it is none of them.
size_t place_of_pool(const track_list *pools, uint32_t pool);

#endif
