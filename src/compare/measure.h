// A measure is a way to make one number of a run. Both commands compare nothing else.
#ifndef JUDDER_COMPARE_MEASURE_H
#define JUDDER_COMPARE_MEASURE_H

#include "compare/added_hitches.h"
#include "compare/comparison.h"

typedef enum {
    FRAME_PERCENTILE,
    FRAME_MEAN,
    FRAME_HITCHES,
    ADDED_HITCH_TIME,
    FRAME_COUNT,
    RUN_DURATION,
    ZONE_TOTAL,
    ZONE_SELF,
    ZONE_CALLS,
    ZONE_LONGEST,
    ZONE_ALLOCATIONS,
    ZONE_GROWTH,
    POOL_ALLOCATIONS,
    POOL_GROWTH,
    POOL_PEAK,
    COUNTER_MEAN,
    COUNTER_MIN,
    COUNTER_MAX,
    COUNTER_LAST
} quantity;

static inline bool is_of_frames(quantity what) { return what <= FRAME_COUNT; }
static inline bool is_of_zones(quantity what) { return what >= ZONE_TOTAL && what <= ZONE_GROWTH; }
static inline bool is_of_memory(quantity what) {
    return what >= ZONE_ALLOCATIONS && what <= POOL_PEAK;
}
static inline bool is_of_counter(quantity what) { return what >= COUNTER_MEAN; }

static inline bool is_time(quantity what) {
    return what != FRAME_HITCHES && what != FRAME_COUNT && what != ZONE_CALLS &&
           !is_of_memory(what) && !is_of_counter(what);
}

static inline bool is_bytes(quantity what) {
    return what == ZONE_GROWTH || what == POOL_GROWTH || what == POOL_PEAK;
}

typedef struct {
    uint32_t path;
    bool is_nested; // in another of the group, whose total includes its own
} grouped_path;

typedef ARRAY(grouped_path) path_group;

typedef struct {
    quantity what;
    uint32_t millionths; // a percentile
    int64_t hitch; // a hitch is a frame longer than this, or for 0 what `judder explain` calls one
    int64_t shortest_hitch;            // of the second sort
    const frame_profile *usual_frames; // of the base, for the added hitch time
    const path_group *paths;           // of zones
    const char *name, *system; // of a counter or a pool. NULL for a system or a pool is any.
} measure;

bool is_longest_frame(const measure *how);

// NaN if the portion has no such frames, counter or pool. Zones that it lacks cost 0.
double measure_portion(const comparison *all, const portion *some, const measure *how);
// Leaves out each NaN.
run_values measure_each(const comparison *all, const portion_array *parts, const measure *how);
// The trimmed mean of one side's runs.
double usual_value(const comparison *all, side which, measure how);
// Whether any of the portions has a zone on any of the paths.
bool group_occurs(const path_group *paths, const portion_array *parts);

// The paths whose last names, joined with "::", spell `name`, and that end in the system. NULL for
// either matches all.
path_group group_named(const comparison *all, const char *name, const char *system);

typedef ARRAY(const char *) name_array;

// Replaces `names` with those on a path, outermost first.
void list_path(const comparison *all, uint32_t path, name_array *names);

#endif
