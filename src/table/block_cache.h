// Decoded blocks, kept for the length of one statement. A join or a subquery makes a pass over a
// table for each row of another, and those passes mostly land in the same few blocks.
#ifndef JUDDER_TABLE_BLOCK_CACHE_H
#define JUDDER_TABLE_BLOCK_CACHE_H

#include "store/walk.h"

typedef struct {
    int64_t start;
    const event_value *values;
} cached_event;

typedef struct {
    uint32_t track;
    uint64_t before; // items of the track in earlier blocks
    size_t count;
    union {
        void *items;
        trace_zone *zones;     // in order of end
        trace_sample *samples; // in order of time
        cached_event *events;  // in order of start
    };
    event_rows rows; // that those point at

    uint64_t key;
    size_t bytes, users;
} cached_block;

// A zeroed cache is empty.
typedef struct {
    ARRAY(cached_block *) blocks;
    jd_map by_key; // to 1 + an index
    size_t bytes, hand;
    zone_array zones; // working space
} block_cache;

// The block that a walk has led to, or NULL if it is damaged. It stays until it is released.
cached_block *block_cache_get(block_cache *cache, track_walk *walk);
// Accepts NULL.
void block_cache_release(cached_block *held);
void block_cache_free(block_cache *cache);

#endif
