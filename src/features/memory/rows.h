// How a trace holds allocations.
//
// A pool is a counter of its live bytes, in the system "memory". In each millisecond it has the
// highest value and the last.
//
// An allocation is one row, written at its free. The recorder ages the live ones ten times a
// second, and one that has not come of age by then is brief. The others are written twice: as begun
// when they come of age, so that a file whose recorder was killed has them, and as lasting at their
// free. Those that have begun and never last to a free are derived, as unfreed.
//
// Blocks of lasting rows are kept apart by the length of life. So what is live at a time lies in
// few blocks beside the ones that a query is after.
#ifndef JUDDER_FEATURES_MEMORY_ROWS_H
#define JUDDER_FEATURES_MEMORY_ROWS_H

#include "base/clock.h"
#include "store/events/kind.h"

#define POOL_SYSTEM "memory"
#define LEVEL_INTERVAL (1 * MILLISECONDS)
// A forged size cannot make a sum of a million overflow, and longer sums wrap.
#define ALLOCATION_SIZE_LIMIT (UINT64_C(1) << 48)

typedef struct {
    int64_t start, end; // an unfreed one ends with its process, or with the trace
    uint64_t address, size;
    uint32_t thread;
    uint32_t pool;   // a track
    uint32_t origin; // its number in the pool
    uint32_t is_unfreed;
} allocation;

// What many allocations of a pool have in common. It is written again once its stack has been
// named, and the later row holds.
typedef struct {
    int64_t time; // 0, so that every cut has it
    uint32_t pool, number;
    uint32_t stack; // or 0
    uint32_t zones; // a stack of the zones that were open, or 0
} allocation_origin;

// The values are stored in files.
typedef enum { FREE_UNKNOWN, FREE_DOUBLE, BAD_FREE_KINDS } bad_free_kind;

typedef struct {
    int64_t time;
    uint64_t address;
    uint32_t thread, pool;
    uint32_t kind;
    uint32_t origin; // of the allocation that was freed twice
    uint32_t zones;
} bad_free;

extern const char *const bad_free_names[BAD_FREE_KINDS + 1];
extern const event_kind brief_allocations, lasting_allocations, begun_allocations,
    unfreed_allocations, allocation_origins, bad_frees;

#endif
