// What an open trace keeps in memory once it has been decoded: nodes, and runs at some resolution.
// It is bounded, and shared by all threads. An entry never changes, and stays while it has users.
#ifndef JUDDER_STORE_CACHE_H
#define JUDDER_STORE_CACHE_H

#include "base/map.h"
#include "os/threads.h"
#include "store/index/node.h"
#include "store/index/runs.h"

typedef struct trace_cache trace_cache;

// It holds one of the two.
typedef struct {
    node index;
    run_list runs;
    trace_cache *home;
    uint64_t key;
    size_t users;
    bool was_used; // since eviction last passed it
} cache_entry;

// Zero it, and initialise the lock.
struct trace_cache {
    os_mutex lock;
    jd_map slots; // from a key to 1 + an index
    ARRAY(cache_entry *) entries;
    size_t bytes, hand;
};

// These count the caller as a user. The first gives NULL if there is no such entry. The second
// takes over what `fresh` holds, and gives an earlier entry if another thread was quicker.
cache_entry *cache_find(trace_cache *cache, uint64_t key);
cache_entry *cache_add(trace_cache *cache, cache_entry fresh);
void cache_release(cache_entry *entry);
void cache_free(trace_cache *cache);

#endif
