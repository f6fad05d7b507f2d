// Which track each living thread has while a trace is recorded, so that the client's account of a
// thread and the kernel's end up on the same one. Either may come first.
#ifndef JUDDER_STORE_THREAD_REGISTRY_H
#define JUDDER_STORE_THREAD_REGISTRY_H

#include "base/map.h"

// A zeroed registry is empty. A process is listed as its thread 0, with its id in the catalog.
typedef struct {
    jd_map entries;
    uint64_t changes;
} thread_registry;

typedef enum { LISTED_BY_CLIENT, LISTED_BY_KERNEL } listed_by;

// In the place of what was listed before, as when a process has become another program.
void thread_registry_enter(thread_registry *registry, uint32_t pid, uint32_t tid, uint32_t id,
                           listed_by witness);
// These give 0 if there is none. The second leaves out what a client has made or taken over.
uint32_t thread_registry_find(const thread_registry *registry, uint32_t pid, uint32_t tid);
uint32_t thread_registry_unclaimed(const thread_registry *registry, uint32_t pid, uint32_t tid);
// Once it has exited, since its number will be used again.
void thread_registry_remove(thread_registry *registry, uint32_t pid, uint32_t tid);
void thread_registry_free(thread_registry *registry);

#endif
