// The index: a tree of nodes over the blocks of a file, in the order in which they were written.
//
// A node of level 0, an epoch, covers about a million zones of all tracks. A higher one covers up
// to 4 nodes of the level below. A node has a row for each track that occurs in it, which lists
// the parts that hold that track and, where they pay, names a summary and a tier of runs.
//
// A node lies right behind the chunks that it covers. It starts with its level, a count of track
// kinds, and for each kind the offset of a summary of all its tracks. The rows follow, in order of
// track:
//
//     track          minus that of the row before, minus 1
//     summary, tier  the offsets of the track's own, where they pay
//     shift          the tier's buckets are 2^shift ns
//     count          of the parts that follow: blocks in an epoch, and nodes above it
//     stragglers     how many of an epoch's first parts its summaries leave out, because a
//                    preempted thread delivered them late. Higher summaries include them.
//
// Each part is stored relative to the one before it in the row, or to zeros:
//
//     offset        minus the one before, minus 1
//     span          above level 0 only: the offset minus that of the child's first chunk
//     svar skipped  the track's items before this part, minus those up to the end of the last
//     count         of its items
//     svar first    the time of its first edge or item, minus `last` of the part before
//     last          the time of its last one, minus `first`
//     reach         `first` minus the earliest time that it bears on
//
// Because of the reach, a walk finds a zone that crosses many blocks with no side index. A reader
// accepts 12 levels and 1,024 roots, and 2,097,152 parts in a node, at most one for each 18 bytes
// that it covers.
#ifndef JUDDER_STORE_INDEX_NODE_H
#define JUDDER_STORE_INDEX_NODE_H

#include "store/block.h"

enum {
    INDEX_VERSION = 1, // of nodes, summaries and tiers. A reader rebuilds an index of another.
    INDEX_LEVELS = 12
};

// A node lies right behind the chunks that it covers, so it can be rebuilt from this alone.
typedef struct {
    uint64_t begin, offset;
} node_place;

// What a stretch of one track holds.
typedef struct {
    uint64_t before, count; // zones that end in it, samples or events; and how many precede it
    int64_t first, last;    // the times of its first and last edge
    // No later than the start of any zone that ends in it, nor than the time from which it charges
    // self time. So a query has nothing to learn from it unless it meets [earliest, last].
    int64_t earliest;
} extent;

typedef struct {
    node_place place; // of a node, or in an epoch of a block, which has no `begin`
    extent holds;
} part;

typedef struct {
    uint32_t track;
    part where;
} track_part;

typedef ARRAY(track_part) track_part_array;

typedef struct {
    uint32_t track;
    int shift;              // of the tier
    uint64_t summary, tier; // offsets, or 0
    size_t first_part, part_count;
    // A thread that is preempted in mid-event delivers that event late, maybe epochs later. So many
    // of an epoch's first parts are such stragglers, and are left out of its summaries, which a
    // range would otherwise seldom cover.
    size_t stragglers;
    extent holds, summarised; // derived: of all parts, and of those but the stragglers
} node_row;

// A zeroed node is empty.
typedef struct {
    uint32_t level;
    uint64_t summaries[TRACK_KINDS]; // of all its tracks of a kind: offsets, or 0
    ARRAY(node_row) rows;            // in order of track
    ARRAY(part) parts;
} node;

// Of a block that has just been written or read whole.
extent extent_of_block(const block *content);

static inline bool extent_meets(const extent *holds, time_range range) {
    return holds->earliest < range.to && holds->last >= range.from;
}

// Appends a row with at least one part, and fills in its derived fields.
void node_add_row(node *index, node_row row, const part *parts, size_t count);
// Sorts the parts, and adds a row for each of their tracks to an empty node.
void node_add_rows(node *index, track_part_array *parts);
// NULL if the node has no such track.
const node_row *node_find_row(const node *index, uint32_t track);

static inline const part *row_parts(const node *index, const node_row *row) {
    return index->parts.items + row->first_part;
}

void node_encode(const node *index, jd_buffer *out);
// Returns false if it is malformed, or refers to anything outside `place`.
bool node_decode(node *out, jd_reader in, node_place place);
void node_free(node *index);

#endif
