// The inside of an open trace, shared by the files that open, repair and read it.
#ifndef JUDDER_STORE_TRACE_PRIVATE_H
#define JUDDER_STORE_TRACE_PRIVATE_H

#include <pthread.h>

#include "store/cache.h"
#include "store/checkpoint.h"
#include "store/trace.h"

typedef struct {
    const trace_memo *memo;
    void *result;
} kept_memo;

struct trace {
    char *path;
    int file;
    uint64_t size;
    trace_options options;
    catalog catalog;
    bool had_broken_input; // it was made from a file that was cut or damaged
    checkpoint latest;
    node top; // above every root, so that all walks start in one place

    trace_cache cache;

    pthread_mutex_t memo_lock;
    ARRAY(kept_memo) memos;

    // Held while a part of the index is rebuilt.
    pthread_mutex_t scratch_lock;
    _Atomic int scratch_file;
    chunk_sink scratch;
    jd_map rebuilt; // from the offset of a damaged node to that of its replacement

    pthread_mutex_t damage_lock;
    jd_map damaged; // the offsets of chunks
    char *damage_message, *cut_message;
};

chunk_source trace_source(trace *file);
void trace_note_damage(trace *file, uint64_t offset);
void trace_forget_memos(trace *file);

// ---- repair.c

typedef enum {
    SCAN_CATALOG = 1, // apply catalog chunks and checkpoints; only while opening
    SCAN_BLOCKS = 2   // index the blocks
} scan_work;

// Reads every chunk of a stretch of the file, and notes damage. Returns the offset in the scratch
// file of a root over its blocks, or 0 if there is none.
uint64_t trace_scan(trace *file, uint64_t from, uint64_t to, unsigned work);
// Cuts off the zones that are still open at the end of each track. Returns a root as above.
uint64_t trace_cut_open_zones(trace *file, int64_t time);

#endif
