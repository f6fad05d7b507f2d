// Builds the index from blocks as they go by: while recording, and when a reader has to rebuild it.
// Its memory does not grow with the length of the trace.
#ifndef JUDDER_STORE_INDEX_INDEXER_H
#define JUDDER_STORE_INDEX_INDEXER_H

#include "store/index/node.h"

// Zero means the default. Tests make a deep index of a small trace with these.
typedef struct {
    size_t epoch_items;    // zones, samples and events in an epoch
    size_t fan_out;        // children of a higher node
    size_t zones_per_row;  // that a summary has to cover before it is worth its size
    size_t tier_reduction; // items per run in an epoch's tier
    size_t tier_floor;     // runs that a tier may always have
    size_t page_rows;      // of a node, at most PAGE_ROWS
} index_options;

// A block of at most so many edges, all from before its epoch, is a straggler; see node.h.
enum { STRAGGLER_EDGES = 8 };

typedef struct indexer indexer;
typedef ARRAY(node_place) place_array;

indexer *indexer_create(chunk_sink *sink, index_options options);
// Returns how many zones, samples or events the block has.
uint64_t indexer_add(indexer *index, uint64_t offset, const block *content);
// Lists the nodes that have no parent yet, oldest first.
void indexer_roots(const indexer *index, place_array *roots);
// The offset from which blocks are in no node yet.
uint64_t indexer_frontier(const indexer *index);
// Closes every open node, which leaves at most one root.
void indexer_finish(indexer *index);
void indexer_free(indexer *index);

#endif
