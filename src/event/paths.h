// The call-path tree: statistics for each distinct chain of nested call sites.
#ifndef JUDDER_EVENT_PATHS_H
#define JUDDER_EVENT_PATHS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An unsigned 128-bit number. Sums of squares are kept exactly, so that the order in which
// summaries are merged cannot change a standard deviation.
typedef struct {
    uint64_t low, high;
} wide;

static inline void jd_wide_add(wide *sum, wide term) {
    sum->low += term.low;
    sum->high += term.high + (sum->low < term.low);
}

wide jd_wide_product(uint64_t a, uint64_t b);

typedef struct {
    // Time during which this path was the innermost open one, clipped to the range folded.
    // A path's total is not stored: it is the sum of these over its subtree.
    uint64_t self;
    uint64_t paused; // the part of `self` that was spent waiting for the profiler

    // Over the whole durations of its zones, also of those that reach out of the range.
    uint64_t count, unfinished, sum, min, max;
    // The unfinished ones of no length, such as leaked zones. `min` leaves them out.
    uint64_t untimed;
    // The other unfinished ones in a tree that `times_only_ended`, and the sum of their lengths.
    uint64_t left_out, left_out_sum;
    wide squares;
    int64_t first; // the start of the earliest
} path_stats;

#define NO_STATS ((path_stats){.min = UINT64_MAX, .first = INT64_MAX})

static inline uint64_t jd_timed_calls(const path_stats *stats) {
    return stats->count - stats->untimed - stats->left_out;
}

// Of all the zones as they are stored.
static inline uint64_t jd_least_length(const path_stats *stats) {
    return stats->untimed ? 0 : stats->min;
}

void jd_stats_merge(path_stats *into, const path_stats *from);
// Of the population of timed calls.
double jd_stats_deviation(const path_stats *stats);

typedef struct {
    uint32_t parent, site;
    uint32_t recent_child, recent_site; // calls come in runs, so this saves most lookups
    path_stats stats;
} path_node;

// Like realloc, but told the old size. A size of 0 frees.
typedef void *path_allocator(void *memory, size_t old_size, size_t new_size);

// A zeroed tree is empty. Node 0 is the root, which is no path, and a parent precedes its children.
typedef struct {
    path_node *nodes;
    uint32_t count, capacity;
    uint32_t *table;          // node numbers, hashed by parent and site; twice `capacity` long
    path_allocator *allocate; // NULL for the C library's
    bool incomplete;          // memory ran out, and some paths were charged to their parents
    // Unfinished zones count as calls and in `self`, but not in what is summed over durations.
    bool times_only_ended;
} path_tree;

// Makes sure that the root exists. Returns false if there is no memory for it.
bool jd_paths_ready(path_tree *tree);
// Finds or adds a child. The tree must be ready. It may move `nodes`.
uint32_t jd_paths_child(path_tree *tree, uint32_t parent, uint32_t site);
// Adds every path of `from`. `rename`, unless NULL, maps its sites to those of `into`.
void jd_paths_merge(path_tree *into, const path_tree *from,
                    uint32_t (*rename)(void *context, uint32_t site), void *context);
// Empties the tree, and keeps its memory.
void jd_paths_clear(path_tree *tree);
void jd_paths_free(path_tree *tree);

#endif
