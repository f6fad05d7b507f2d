// The inside of an open trace, shared by the files that open, repair and read it.
#ifndef JUDDER_STORE_TRACE_PRIVATE_H
#define JUDDER_STORE_TRACE_PRIVATE_H

#include "os/threads.h"
#include "store/cache.h"
#include "store/file/checkpoint.h"
#include "store/trace.h"

struct trace {
    _Atomic size_t users;
    char *path;
    int file;
    uint64_t size;
    trace_options options;
    catalog catalog;
    bool had_broken_input;    // it was made from a file that was cut or damaged
    _Atomic bool is_verified; // every checksum has been checked
    checkpoint latest;
    uint64_t checkpoint_at;
    node top; // the only root, or above every root, so that all walks start in one place
    uint64_t items_of_kind[TRACK_KINDS];

    trace_cache cache;

    // Of an edition of a feed. It is a user of the two traces, if it has them.
    bool is_growing;
    uint32_t edition;
    trace *lender;        // whose cache has what is read from the file, for all editions
    trace *catalog_owner; // of whose catalog this one is a shallow copy

    os_mutex derived_lock;
    trace *derived;         // see events/derived.h. It is a user of that.
    int64_t derived_expiry; // of a lender's, on the monotonic clock

    // Held while a part of the index is rebuilt.
    os_mutex scratch_lock;
    _Atomic int scratch_file;
    chunk_sink scratch;
    jd_map rebuilt;         // from the offset of a damaged node to that of its replacement
    uint64_t rebuilt_bytes; // that were scanned for those
    uint64_t forged_at;     // the first chunk that a scan has found to be so, or 0

    os_mutex damage_lock;
    jd_map damaged; // the offsets of chunks
    char *damage_message, *cut_message;
};

// For each track, the zones that were left open by its last block.
typedef struct {
    uint64_t last_block; // its offset
    block after;         // it has only what it inherits
} track_end;

typedef ARRAY(track_end) track_ends;

// An empty trace, which takes over the descriptor.
trace *trace_create(int descriptor, const char *path);
// Sets `latest` to the last checkpoint between `from` and `size`. Returns false if there is none.
bool trace_find_checkpoint(trace *file, chunk_reader *chunks, uint64_t from);
// Applies the chunks of the checkpoint's catalog that lie after the offset `known`.
bool trace_load_catalog(trace *file, chunk_reader *chunks, uint64_t known);
// Puts the top above the checkpoint's roots, if they are wanted, and above `rest`, a root in the
// scratch file or 0. Cuts the open zones of a trace that is not whole.
void trace_build_top(trace *file, bool with_roots, uint64_t rest, track_ends *ends);

// ---- repair.c

chunk_reader trace_chunk_reader(trace *file);
void trace_note_damage(trace *file, uint64_t offset);

enum {
    SCAN_CATALOG = 1, // apply catalog chunks; only while opening
    SCAN_BLOCKS = 2   // index the blocks
};

// Reads every chunk of a stretch of the file, notes damage, and does the `work` of those flags.
// Returns the offset in the scratch file of a root over its blocks, or 0 if there is none.
uint64_t trace_scan(trace *file, uint64_t from, uint64_t to, unsigned work);
// Puts a node into the scratch file. Returns its offset, or 0.
uint64_t trace_add_node(trace *file, const node *index);
// An index in the scratch file. The second frees it, accepts NULL, and returns a root as above.
indexer *trace_start_index(trace *file);
uint64_t trace_finish_index(trace *file, indexer *index);

// ---- open_ends.c

// Cuts off the zones that are still open at the end of each track. Returns a root as above.
// `ends` spares it the tracks that have not changed since an earlier call.
uint64_t trace_cut_open_zones(trace *file, int64_t time, track_ends *ends);
void track_ends_free(track_ends *ends);

#endif
