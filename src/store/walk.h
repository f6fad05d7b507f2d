// Walks down the index to the blocks of one track that bear on a range of time.
//
// It stops at each node on the way, so that the caller can answer from the node's summary or tier,
// or see that nothing of interest lies below, and skip it.
#ifndef JUDDER_STORE_WALK_H
#define JUDDER_STORE_WALK_H

#include "store/query.h"

typedef enum { WALK_FORWARD, WALK_BACKWARD } walk_direction;

// A rebuilt node brings its own levels, so a path may be longer than the index is high.
enum { WALK_DEPTH = 2 * INDEX_LEVELS + 1 };

typedef struct {
    query *asking;
    uint32_t track;
    time_range range; // the caller may narrow it on the way
    walk_direction direction;

    // Where the last step led: `at` is a block if `row` is NULL, and else the part that `row` of
    // `index` describes.
    const part *at;
    const node *index;
    const node_row *row;

    // Where the top is itself a root, the first step leads to it, by a part that no node has.
    bool is_before_root;
    part root;

    size_t depth;
    struct {
        const node *index;
        const node_row *row;
        size_t visited;
    } path[WALK_DEPTH];
} track_walk;

void walk_start(track_walk *walk, query *asking, uint32_t track, time_range range,
                walk_direction direction);
// Returns false at the end, or once the query is cancelled.
bool walk_step(track_walk *walk);
// Leaves out what lies below the node that the last step led to.
void walk_skip(track_walk *walk);
// Reads the block that the last step led to. Of one that starts after the range it reads only the
// outer ends, if `reading` allows. Returns false if it is damaged.
bool walk_read(track_walk *walk, block_reading reading, block *out);
// Steps to the next block that is sound, and reads it whole.
bool walk_read_block(track_walk *walk, block *out);
void walk_end(track_walk *walk);

#endif
