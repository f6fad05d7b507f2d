// Reads the allocations of a trace, whichever way rows.h has them.
#ifndef JUDDER_FEATURES_MEMORY_ALLOCATIONS_H
#define JUDDER_FEATURES_MEMORY_ALLOCATIONS_H

#include "analysis/range.h"
#include "features/memory/rows.h"
#include "store/events/cursor.h"

typedef struct {
    event_cursor rows;
    query *asking;
    time_range range;
    size_t kind;
} allocation_cursor;

// Gives those whose life touches the range, also at its start, in no order.
void allocation_cursor_start(allocation_cursor *cursor, query *asking, time_range range);
// The same for only those that the trace has no free of.
void unfreed_cursor_start(allocation_cursor *cursor, query *asking);
// NULL at the end. It is valid until the next call.
const allocation *allocation_cursor_next(allocation_cursor *cursor);
// Of the last one. It is the same under any range.
int64_t allocation_cursor_id(const allocation_cursor *cursor);
void allocation_cursor_end(allocation_cursor *cursor);

uint64_t count_allocations(const trace *file);

// Once all events of that nanosecond have happened. What was never freed goes with its process.
static inline bool is_live_at(const allocation *row, int64_t time) {
    return row->start <= time && (time < row->end || (row->is_unfreed && time == row->end));
}

// ---- Origins

typedef struct {
    uint32_t stack, zones;
} origin_stacks;

// From a pool above a number.
typedef jd_map origin_map;

origin_map read_origins(query *asking);

static inline origin_stacks stacks_of_origin(const origin_map *origins, uint32_t pool,
                                             uint32_t number) {
    uint64_t both = jd_map_get(origins, jd_pair(pool, number));
    return (origin_stacks){(uint32_t)(both >> 32), (uint32_t)both};
}

// The innermost frame of the program's own, or else the innermost of all. It passes over
// functions that are named like allocators.
uint32_t telling_frame(const catalog *all, uint32_t stack);

#endif
