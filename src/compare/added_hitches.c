#include "compare/added_hitches.h"

#include <math.h>

#include "analysis/frames.h"
#include "analysis/hitches.h"
#include "compare/statistics.h"

static const double ALLOWED_FACTOR = 1.5;

// Past the last rank it gives the shortest frame.
static int64_t whole_frame_of_rank(const portion *some, size_t rank) {
    size_t last = some->frames.count - 1;
    return some->frames.items[last - LESSER(rank, last)];
}

// The frame in which the process died takes its rank among the whole ones.
static int64_t frame_of_rank(const portion *some, size_t rank) {
    int64_t whole = whole_frame_of_rank(some, rank);
    if (some->unfinished <= whole) return whole;
    if (!rank) return some->unfinished;
    return LESSER(some->unfinished, whole_frame_of_rank(some, rank - 1));
}

frame_profile profile_of(const portion_array *runs) {
    frame_profile usual = {0};
    if (!runs->count) return usual;
    int64_t values[RUN_LIMIT];
    for (size_t i = 0; i < runs->count; i++) values[i] = (int64_t)runs->items[i].frames.count;
    size_t ranks = (size_t)median_of_few(values, runs->count);
    for (size_t rank = 0; rank < ranks; rank++) {
        for (size_t i = 0; i < runs->count; i++) values[i] = frame_of_rank(&runs->items[i], rank);
        ARRAY_PUSH(usual, median_of_few(values, runs->count));
    }
    return usual;
}

double added_hitch_time(const portion *some, const frame_profile *usual) {
    size_t count = some->frames.count;
    // A run that is slower throughout is a matter for the rules on the median and the mean.
    double usual_median = (double)GREATER(usual->items[usual->count / 2], 1);
    double slowdown = fmax((double)frame_of_rank(some, count / 2) / usual_median, 1);
    // In a fixed time a faster build has more frames, and so more of each length.
    double usual_ranks_per_rank = fmin((double)usual->count / (double)count, 1);

    double added = 0;
    for (size_t rank = 0; rank < count; rank++) {
        size_t usual_rank = (size_t)(((double)rank + 0.5) * usual_ranks_per_rank);
        double expected = slowdown * (double)usual->items[usual_rank];
        double length = (double)frame_of_rank(some, rank);
        if (length - expected >= LEAST_HITCH_NS)
            added += fmax(length - ALLOWED_FACTOR * expected, 0);
    }
    return added;
}
