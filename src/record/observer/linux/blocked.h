// Finds out what a sleeping thread waits for, from the system call that /proc says it is in. That
// does not disturb the thread, but takes the right to trace it.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_BLOCKED_H
#define JUDDER_RECORD_OBSERVER_LINUX_BLOCKED_H

#include "record/stacks/linux/proc.h"
#include "store/events/stacks.h"

typedef struct {
    int64_t number; // -1 if the thread is in none, and so in a page fault or stopped
    uint64_t arguments[6];
    uint64_t sp, pc;
} blocking_call;

typedef enum { CALL_FOUND, CALL_NONE, CALL_HIDDEN } call_search;

// CALL_NONE means that the thread runs, could run, or is gone.
call_search find_blocking_call(thread_id thread, blocking_call *call);

// It owns `object`.
typedef struct {
    wait_kind kind;
    const char *call; // or NULL
    char *object;     // or NULL
    bool has_timeout;
    bool is_for_room;  // to write in, which no other writer makes
    bool may_be_mutex; // by what it waits for its futex to leave
    uint64_t futex;    // its address, or 0
    uint32_t joined;   // a futex may hold the id of a thread until that ends; if so this is it
} wait_reason;

// A call that a signal has broken off may go on under another number. `last` is the thread's call
// before this one, and is updated.
wait_reason find_wait_reason(thread_id thread, const blocking_call *call, blocking_call *last);
// Of the futex of a lock: what would be the id of its holder, if it is a mutex of the C library.
uint32_t read_lock_holder(thread_id waiter, uint64_t futex);

#endif
