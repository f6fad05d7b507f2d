// How the durations of some zones are distributed.
#ifndef JUDDER_ANALYSIS_HISTOGRAM_H
#define JUDDER_ANALYSIS_HISTOGRAM_H

#include "analysis/zones.h"

enum { HISTOGRAM_BINS = 48 };

typedef struct {
    uint64_t count; // of all the zones, which is always exact
    // If not, the bins are scaled up from a sample of blocks. None is then lower than the number of
    // zones that the summaries prove it to hold, so rare outliers still show.
    bool is_exact;
    size_t bin_count;
    // Bin i has the durations in [edges[i], edges[i + 1]). The edges grow by a constant factor,
    // from the shortest duration to just past the longest.
    int64_t edges[HISTOGRAM_BINS + 1];
    uint64_t bins[HISTOGRAM_BINS];
} histogram;

// Of the whole durations of the zones that overlap the range. It decodes about `zone_budget` zones
// at most, wanted or not; 0 is 8 million.
histogram histogram_of_durations(query *asking, const track_list *tracks, const site_set *sites,
                                 time_range range, uint64_t zone_budget);

#endif
