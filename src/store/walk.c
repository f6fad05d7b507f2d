#include "store/walk.h"

static void enter(track_walk *walk, const node *index) {
    const node_row *row =
        walk->depth < WALK_DEPTH ? node_find_row(index, walk->track, walk->range) : NULL;
    walk->index = index;
    walk->row = row;
    if (!row) {
        query_release(walk->asking, index);
        return;
    }
    walk->path[walk->depth].index = index;
    walk->path[walk->depth].row = row;
    walk->path[walk->depth++].visited = 0;
}

void walk_start(track_walk *walk, query *asking, uint32_t track, time_range range,
                walk_direction direction) {
    walk->asking = asking;
    walk->track = track;
    walk->range = range;
    walk->direction = direction;
    walk->depth = 0;
    walk->is_before_root = query_top(asking)->level < INDEX_LEVELS;
    enter(walk, query_top(asking));
}

void walk_skip(track_walk *walk) { query_release(walk->asking, walk->path[--walk->depth].index); }

bool walk_step(track_walk *walk) {
    if (walk->depth && walk->is_before_root) {
        walk->is_before_root = false;
        walk->root = (part){walk->index->place, walk->row->holds};
        walk->at = &walk->root;
        if (extent_meets(&walk->root.holds, walk->range)) return !query_is_cancelled(walk->asking);
        walk_skip(walk);
    }
    while (walk->depth) {
        const node *index = walk->path[walk->depth - 1].index;
        const node_row *row = walk->path[walk->depth - 1].row;
        size_t visited = walk->path[walk->depth - 1].visited++;
        if (visited == row->part_count) {
            walk_skip(walk);
            continue;
        }
        walk->at = &row_parts(
            index, row)[walk->direction == WALK_FORWARD ? visited : row->part_count - 1 - visited];
        if (!extent_meets(&walk->at->holds, walk->range)) continue;
        if (query_is_cancelled(walk->asking)) return false;
        walk->row = NULL;
        if (index->level) enter(walk, query_node(walk->asking, walk->at->place, index->level));
        if (!index->level || walk->row) return true;
    }
    return false;
}

bool walk_read(track_walk *walk, block_reading reading, block *out) {
    if (walk->at->holds.first < walk->range.to) reading = READ_WHOLE;
    return query_block(walk->asking, walk->track, walk->at, reading, out);
}

bool walk_read_block(track_walk *walk, block *out) {
    while (walk_step(walk))
        if (!walk->row && walk_read(walk, READ_WHOLE, out)) return true;
    return false;
}

void walk_end(track_walk *walk) {
    while (walk->depth) walk_skip(walk);
}
