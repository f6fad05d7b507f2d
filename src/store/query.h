// A query: one thread's access to a trace. Whatever it finds damaged, it notes and passes over.
#ifndef JUDDER_STORE_QUERY_H
#define JUDDER_STORE_QUERY_H

#include "event/paths.h"
#include "store/index/runs.h"
#include "store/trace.h"

// Asked now and then whether the query is still wanted. Once it is not, it finds nothing more.
typedef struct {
    bool (*is_cancelled)(void *context);
    void *context;
} cancellation;

typedef struct query {
    trace *file;
    chunk_reader chunks;
    block content;  // working space for whoever holds the query
    jd_buffer text; // likewise
    cancellation asker;
    bool cancelled;
    bool ignore_derived; // use no summaries or tiers, and read every block: the reference result
    uint64_t blocks_read;
    struct query *of_derived; // see events/derived.h
    bool is_of_derived;
} query;

// `asker` may be NULL.
query query_start(trace *file, const cancellation *asker);
void query_end(query *asking);
bool query_is_cancelled(query *asking);

// Checks the checksums that opening the file did not, so that trace_diagnostics() knows of all
// damage. The first call on a large file reads all of it.
void query_verify(query *asking);

// The highest node: the only root, or one of level INDEX_LEVELS above all roots.
// It needs no release.
const node *query_top(const query *asking);
// A node of a level below `above`, rebuilt if it is damaged. It stays in memory until released.
const node *query_node(query *asking, node_place place, uint32_t above);
void query_release(query *asking, const node *index);

// These return false if the chunk is damaged.
// Reads a node for the caller to keep.
bool query_read_node(query *asking, node_place place, uint32_t above, node *out);
bool query_block(query *asking, uint32_t track, const part *where, block_reading reading,
                 block *out);
// Adds a summary to a tree. An offset of 0 gives false too.
bool query_summary(query *asking, uint64_t offset, path_tree *into);
// The same for the summary of a track of events, as add_to_sums() has it.
bool query_event_sums(query *asking, uint64_t offset, const event_schema *schema,
                      event_value *sums);
// These add to a list, as runs_add_block() does. The first gives false too if the row has no tier
// that is fine enough.
bool query_tier_runs(query *asking, const node_row *row, time_range window, run_list *into);
bool query_block_runs(query *asking, uint32_t track, const part *where, time_range window,
                      run_list *into);

#endif
