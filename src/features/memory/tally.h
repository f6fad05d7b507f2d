// Sums allocations by what they have in common.
#ifndef JUDDER_FEATURES_MEMORY_TALLY_H
#define JUDDER_FEATURES_MEMORY_TALLY_H

#include "features/memory/allocations.h"

// The first seven are in the order of the choices of `--by`.
typedef enum {
    BY_LINE,
    BY_FUNCTION,
    BY_STACK,
    BY_ZONE,
    BY_POOL,
    BY_THREAD,
    BY_SIZE,
    BY_ORIGIN
} memory_grouping;

enum { GROWTH_STEPS = 16 };

// Pools are never summed, since one may lie within another. The sums are modulo 2^64.
typedef struct {
    uint32_t pool;
    // What its allocations share, as far as the grouping goes. By line or function, the stack ends
    // at that, and those with no stack go by their zones.
    uint32_t stack, zones, thread;
    uint64_t least_size, most_size;

    uint64_t count, bytes; // that are live, or were made in the range

    // Only of a range.
    uint64_t added_count, added_bytes; // live at its end, less those at its start
    uint64_t in_frames, transient;     // made in its whole frames, and also freed in the same one
    uint64_t *steps; // the bytes that each step of the range added, or NULL for none
} memory_group;

typedef ARRAY(memory_group) memory_groups;

// NULL lists have all. The others are in order of id.
typedef struct {
    const track_list *pools, *threads;
    const origin_map *origins;
} memory_filter;

// The whole frames of a range, and steps for telling growth: of frames, or without those of time.
typedef struct memory_span {
    time_range range;
    ARRAY(int64_t) marks;            // the start of each frame, and the end of the last
    int64_t steps[GROWTH_STEPS + 1]; // their bounds
    double step_lengths[GROWTH_STEPS];
    size_t step_count;
    bool ends_in_shutdown; // so that the last step may free what has grown

    ARRAY(struct memory_span) others; // of the processes that have frames of their own
    jd_map other_places;              // from a pool of such a one to 1 + an index
} memory_span;

// `frame_set` may be 0.
memory_span span_of_range(query *asking, uint32_t frame_set, time_range range);
// Lets each pool go by the set of that name which its own process has, if there is one.
void add_own_spans(query *asking, uint32_t frame_set, const track_list *pools, memory_span *span);
void memory_span_free(memory_span *span);

static inline const memory_span *span_of_pool(const memory_span *span, uint32_t pool) {
    uint64_t place = span->others.count ? jd_map_get(&span->other_places, pool) : 0;
    return place ? &span->others.items[place - 1] : span;
}

static inline size_t frames_of_span(const memory_span *span) {
    return span->marks.count ? span->marks.count - 1 : 0;
}

// Each gives groups by origin, or else by thread or size if `by` is one of those.
memory_groups tally_live(query *asking, const memory_filter *filter, memory_grouping by,
                         int64_t time);
memory_groups tally_unfreed(query *asking, const memory_filter *filter, memory_grouping by);
memory_groups tally_range(query *asking, const memory_filter *filter, memory_grouping by,
                          const memory_span *span);
// Merges those into groups by `by`.
memory_groups regroup(const catalog *all, const memory_groups *groups, memory_grouping by);
void memory_groups_free(memory_groups *groups);

// By how many bytes it grows in each frame, or without frames in each second. 0 unless it does so
// steadily: in three steps of four, and with no fall of any weight.
double steady_growth(const memory_group *group, const memory_span *span);

#endif
