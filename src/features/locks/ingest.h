// One process's locks: what its threads mark becomes zones on a `lock` track under each thread, and
// waits that name their holders.
//
// Any mark may lack its partner, since a recording can begin or lose events at any moment.
#ifndef JUDDER_FEATURES_LOCKS_INGEST_H
#define JUDDER_FEATURES_LOCKS_INGEST_H

#include "ingest/records.h"

// Taking a free lock takes less than this, so a program need not try a lock before marking a wait.
enum { SHORTEST_WAIT_NS = 200 };
enum { HELD_LOCK_LIMIT = 256 }; // by one thread at once

typedef struct {
    record_type type; // one of RECORD_LOCK_*
    uint32_t thread;  // a track
    uint32_t name;    // a string of the catalog
    uint64_t lock;
    int64_t time;
} lock_mark;

typedef struct lock_book lock_book;

// Its state is a lock_book.
extern const record_reader lock_reader;

// `place` is any small number that is the thread's alone.
void locks_mark(lock_book *book, uint32_t place, const lock_mark *mark);

#endif
