// Tracy knows call sites, pools and fibers by the address of a constant. A cache keeps what Judder
// has made of each. It takes no lock and allocates nothing, so an allocator may use it.
//
// Entries are never replaced. A key that finds no room is made anew on each use, which is only
// slower.
#ifndef JUDDER_ADAPTERS_TRACY_CACHE_H
#define JUDDER_ADAPTERS_TRACY_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "interface.h"

enum { CACHE_BITS = 13, CACHE_PROBES = 16 };

typedef struct {
    _Atomic uint64_t key; // 0 while the entry is free
    atomic_bool is_ready;
    union {
        struct {
            judder_site site;
            judder_tracy_place_ place;
        };
        judder_pool pool;
        judder_fiber fiber;
        _Atomic int32_t plot_format;
    };
} cache_entry;

typedef struct {
    cache_entry entries[(1 << CACHE_BITS) + CACHE_PROBES];
} cache;

static inline cache_entry *first_entry_for(cache *all, uint64_t key) {
    return &all->entries[key * 0x9E3779B97F4A7C15u >> (64 - CACHE_BITS)];
}

// NULL if there is none that is ready.
static inline cache_entry *cache_find(cache *all, uint64_t key) {
    for (cache_entry *at = first_entry_for(all, key), *end = at + CACHE_PROBES; at < end; at++) {
        uint64_t found = at->key;
        if (found == key) return at->is_ready ? at : NULL;
        if (!found) break;
    }
    return NULL;
}

// An entry for the caller to fill in and make ready. NULL if the key has one, or there is no room.
static inline cache_entry *cache_claim(cache *all, uint64_t key) {
    for (cache_entry *at = first_entry_for(all, key), *end = at + CACHE_PROBES; at < end; at++) {
        uint64_t found = at->key;
        if (!found && atomic_compare_exchange_strong(&at->key, &found, key)) return at;
        if (found == key) break;
    }
    return NULL;
}

#endif
