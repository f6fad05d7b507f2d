// Which track each living thread has while a trace is recorded, so that the client's account of a
// thread and the kernel's end up on the same one. Either may come first.
#ifndef JUDDER_STORE_THREAD_ROLL_H
#define JUDDER_STORE_THREAD_ROLL_H

#include "base/map.h"

// A zeroed roll is empty. A process is listed as its thread 0, with its id in the catalog.
typedef struct {
    jd_map entries;
    uint64_t changes;
} thread_roll;

typedef enum { LISTED_BY_CLIENT, LISTED_BY_KERNEL } roll_witness;

// In the place of what was listed before, as when a process has become another program.
void thread_roll_enter(thread_roll *roll, uint32_t pid, uint32_t tid, uint32_t id,
                       roll_witness witness);
// These give 0 if there is none. The second leaves out what a client has made or taken over.
uint32_t thread_roll_find(const thread_roll *roll, uint32_t pid, uint32_t tid);
uint32_t thread_roll_unclaimed(const thread_roll *roll, uint32_t pid, uint32_t tid);
// Once it has exited, since its number will be used again.
void thread_roll_remove(thread_roll *roll, uint32_t pid, uint32_t tid);
void thread_roll_free(thread_roll *roll);

#endif
