// What the answers should be, by the plainest means: a loop over every zone, and no fold.
#ifndef JUDDER_TESTS_NAIVE_H
#define JUDDER_TESTS_NAIVE_H

#include "support/random_trace.h"

typedef struct {
    int64_t total, self, paused;                     // clipped to the range
    int64_t count, unfinished, sum, min, max, first; // of the whole zones that overlap it
    long double spread;                              // the sum of squared distances from the mean
    int64_t untimed; // unfinished and of no length, and no part of `min` or `spread`
} naive_stats;

static inline int64_t naive_timed(const naive_stats *stats) {
    return stats->count - stats->untimed;
}

bool naive_overlaps(const trace_zone *zone, time_range range);
// An entry for each of the trace's paths. The caller frees them.
naive_stats *naive_paths(const random_trace *known, const track_list *tracks, time_range range);
// The same, with every unfinished zone untimed.
naive_stats *naive_report_paths(const random_trace *known, const track_list *tracks,
                                time_range range);
// Adds all but `total`, for which the caller has to mind recursion.
void naive_merge(naive_stats *into, const naive_stats *from);
double naive_deviation(const naive_stats *stats);

void assert_same_zone(const trace_zone *actual, const trace_zone *expected);

#endif
