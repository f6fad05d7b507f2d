// Finds out whom each wait for a lock was for: the thread with the longest hold within it.
//
// Streams are read one after the other, so holds and waits are kept back until all threads have
// been heard. A hold of a lock that nobody waits for is then only forgotten.
#ifndef JUDDER_FEATURES_LOCKS_CONTENTION_H
#define JUDDER_FEATURES_LOCKS_CONTENTION_H

#include "store/writer.h"

// A thread's hold of a lock, or its wait for one.
typedef struct {
    uint64_t lock; // its address
    int64_t start, end;
    uint32_t thread; // a track
    uint32_t name;   // a string of the catalog
} lock_use;

typedef ARRAY(lock_use) lock_use_array;

typedef struct {
    lock_use use;
    wait_outcome outcome;
} lock_waiter;

// Set `writer`, and leave the rest zero.
typedef struct {
    trace_writer *writer;
    lock_use_array holds;
    ARRAY(lock_waiter) waits;
    lock_use_array awaited, contended; // working space
} contention;

static inline void contention_add_hold(contention *state, lock_use hold) {
    ARRAY_PUSH(state->holds, hold);
}

static inline void contention_add_wait(contention *state, lock_use wait, wait_outcome outcome) {
    ARRAY_PUSH(state->waits, (lock_waiter){wait, outcome});
}

// Writes the waits that ended by `time`, up to which all threads have been heard. The lists have
// the holds and the waits that have not ended yet, with an `end` of TIME_LIMIT.
void contention_settle(contention *state, int64_t time, const lock_use_array *holding,
                       const lock_use_array *waiting);
// Writes the rest, with the waits that never ended cut off at `time`, and frees the state. Threads
// that wait for each other in a circle get a diagnostic.
void contention_finish(contention *state, int64_t time, const lock_use_array *holding,
                       const lock_use_array *waiting);

#endif
