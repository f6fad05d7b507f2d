// One process's locks: what its threads mark becomes zones on a `lock` track under each thread, and
// waits that name their holders.
//
// Any mark may lack its partner, since a recording can begin or lose events at any moment.
#ifndef JUDDER_INGEST_LOCKS_H
#define JUDDER_INGEST_LOCKS_H

#include "event/word.h"
#include "store/writer.h"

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

lock_book *locks_create(trace_writer *writer);
// `place` is any small number that is the thread's alone.
void locks_mark(lock_book *book, uint32_t place, const lock_mark *mark);
void locks_note_pause(lock_book *book, uint32_t place, time_range pause);
// The thread has lost events since `time`, so what it holds and waits for is no longer known.
void locks_forget_thread(lock_book *book, uint32_t place, int64_t time);
// Writes what happened before a time up to which all threads have been heard.
void locks_settle(lock_book *book, int64_t time);
// About how many holds and waits the next settling has to look at.
size_t locks_backlog(const lock_book *book);
// Writes the rest, cuts off holds and waits at `time`, and frees the book.
void locks_finish(lock_book *book, int64_t time);

#endif
