// Hitches: frames that took far longer than those around them. docs/reference/explain.md has the
// rule.
#ifndef JUDDER_ANALYSIS_HITCHES_H
#define JUDDER_ANALYSIS_HITCHES_H

#include "analysis/zones.h"

// Half before a frame and half after it, or more on one side where the trace ends on the other.
enum { NEIGHBOURS = 20 };

enum {
    LEAST_HITCH_NS = 500000,       // of excess
    SHORTEST_REFRESH_NS = 2000000, // 500 Hz. Shorter frames are paced by no display.
};

typedef struct {
    uint64_t number;
    time_range time;
    int64_t typical; // the median of the frames around it, or its own length if there are none
    bool is_hitch;
    bool is_in_burst;   // a hitch among others, so that its neighbours are those beyond the burst
    bool is_unfinished; // its process died in it; see find_unfinished_frame()
} rated_frame;

typedef ARRAY(rated_frame) rated_frames;

typedef struct {
    uint64_t frames;      // whole ones
    rated_frames hitches; // in order of time
    rated_frame longest;  // hitch or not; set if there are frames
} hitch_survey;

// Covers the frames that overlap the range. Their neighbours may lie outside it. The caller frees
// `hitches`.
hitch_survey find_hitches(query *asking, uint32_t set, time_range range);

typedef struct {
    rated_frame frame;
    time_range neighbours[NEIGHBOURS];
    size_t count;
} neighbourhood;

// Returns false if the set has no such frame.
bool find_neighbourhood(query *asking, uint32_t set, uint64_t number, neighbourhood *found);

static inline int64_t length_of_range(time_range range) { return range.to - range.from; }

// Sorts some dozens of values at most, and gives the middle one or the mean of the middle two.
int64_t median_of_few(int64_t *values, size_t count);

#endif
