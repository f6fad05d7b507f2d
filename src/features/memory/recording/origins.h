// Finds where the allocations of one process were made: in which zones, and with which stack.
#ifndef JUDDER_FEATURES_MEMORY_RECORDING_ORIGINS_H
#define JUDDER_FEATURES_MEMORY_RECORDING_ORIGINS_H

#include "features/memory/rows.h"
#include "record/own_stacks/stack_reader.h"

// The zones that a stream had open when it was last asked, as stacks. A zeroed one is empty.
typedef struct {
    struct zone_level {
        uint32_t site, stack;
    } * levels;
    size_t depth, room;
    int64_t innermost_start;
} zone_trail;

uint32_t find_open_zones_slowly(const ingest_stream *stream, zone_trail *trail);

// Two zones at one depth with one start and one site are taken to lie in the same zones.
static inline uint32_t find_open_zones(const ingest_stream *stream, zone_trail *trail) {
    size_t depth = stream->open.count;
    if (!depth) return 0;
    const open_site *innermost = &stream->open.items[depth - 1];
    bool is_same = depth == trail->depth && innermost->start == trail->innermost_start &&
                   innermost->site == trail->levels[depth - 1].site;
    return is_same ? trail->levels[depth - 1].stack : find_open_zones_slowly(stream, trail);
}

// Of one pool. A zeroed one is empty.
typedef jd_map origin_numbers;

uint32_t add_origin(stack_reader *stacks, const record *event, uint32_t pool,
                    origin_numbers *numbers, uint32_t stack, uint32_t zones);

// `stack` is a string of the segment, or 0.
static inline uint32_t find_origin(stack_reader *stacks, const record *event, uint32_t pool,
                                   origin_numbers *numbers, uint32_t stack, uint32_t zones) {
    if (!stack && !zones) return 0;
    uint64_t known = jd_map_get(numbers, jd_pair(stack, zones));
    return LIKELY(known) ? (uint32_t)known : add_origin(stacks, event, pool, numbers, stack, zones);
}

#endif
