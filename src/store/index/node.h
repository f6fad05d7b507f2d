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
// A node of more than PAGE_ROWS rows has them in pages, and PAGED_NODE added to its level. After
// the summaries it has a count of kinds, the items of all its tracks of each, and then for each
// page:
//
//     rows, parts     how many it has
//     track, summary  the highest of its rows, each minus that of the page before
//     earliest, last  the times that its rows bear on, the second minus the first
//     page            its rows as above; see file/page.h
//
// Because of the reach, a walk finds a zone that crosses many blocks with no side index. A reader
// accepts 12 levels and 1,024 roots, and 2,097,152 parts in a node, at most one for each 18 bytes
// that it covers.
#ifndef JUDDER_STORE_INDEX_NODE_H
#define JUDDER_STORE_INDEX_NODE_H

#include "store/block.h"
#include "store/file/page.h"

enum {
    INDEX_VERSION = 1, // of nodes, summaries and tiers. A reader rebuilds an index of another.
    INDEX_LEVELS = 12,
    PAGED_NODE = 64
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

// Where the rows of a page begin, or the rows of the next one would.
typedef struct {
    size_t row, part;
    uint32_t last_track;   // of the rows before
    uint64_t last_summary; // likewise
} page_border;

typedef struct {
    page_border begin, end;
    int64_t earliest, last;
    packed_page packed;
} node_page;

// A zeroed node is empty.
typedef struct {
    uint32_t level;
    uint64_t summaries[TRACK_KINDS]; // of all its tracks of a kind: offsets, or 0
    // In order of track. Those of a page are not there until node_row_at() or the like wants one.
    ARRAY(node_row) rows;
    ARRAY(part) parts;
    node_place place; // of one that was decoded
    ARRAY(node_page) pages;
    ARRAY(uint64_t) items_of_kind; // kept in the file only along with pages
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
// NULL if the node has no such track. It may be NULL too if the row does not meet the range.
const node_row *node_find_row(const node *index, uint32_t track, time_range range);
// The rows of a malformed page are zeroed.
const node_row *node_row_at(const node *index, size_t at);
// The time of its last edge or item.
int64_t node_last_time(const node *index);

static inline const part *row_parts(const node *index, const node_row *row) {
    return index->parts.items + row->first_part;
}

// Returns the offset of its chunk. It gets pages if it has more than `page_rows` rows.
uint64_t node_write(const node *index, size_t page_rows, chunk_sink *sink);
// Returns false if it is malformed, or refers to anything outside `place`.
bool node_decode(node *out, jd_reader in, node_place place);
void node_free(node *index);

#endif
