// Tracy's functions for memory.
//
// Up to Tracy 0.13 each had an argument `secure`, which is 0 or 1, and bindings for other languages
// still pass it. At the end it does no harm. Where it comes before the name of a pool, it is told
// from a name by its value. So this file does not see the declarations, which are those of 0.14.
#include "cache.h"

static cache pools;

judder_pool *judder_tracy_pool_(const char *name) {
    static judder_pool default_pool = JUDDER_POOL_INITIALIZER("default");
    if (!name) return &default_pool;
    cache_entry *known = cache_find(&pools, (uintptr_t)name);
    if (known) return &known->pool;
    // The name is read on the pool's first use while something records, and has to last anyway.
    static _Thread_local judder_pool uncached;
    cache_entry *added = cache_claim(&pools, (uintptr_t)name);
    judder_pool *pool = added ? &added->pool : &uncached;
    *pool = (judder_pool){.literal_ = name};
    if (added) added->is_ready = true;
    return pool;
}

// Only the lower half of a register is defined where an int is passed.
static const char *pool_among(const char *name_or_secure, const char *next) {
    return (uint32_t)(uintptr_t)name_or_secure <= 1 ? next : name_or_secure;
}

JUDDER_API_ void ___tracy_emit_memory_alloc(const void *address, size_t size) {
    judder_allocated(judder_tracy_pool_(NULL), address, size);
}

JUDDER_API_ void ___tracy_emit_memory_alloc_callstack(const void *address, size_t size,
                                                      int32_t depth) {
    JUDDER_TRACY_ALLOC_(address, size, depth, NULL);
}

JUDDER_API_ void ___tracy_emit_memory_alloc_named(const void *address, size_t size,
                                                  const char *pool, const char *next) {
    judder_allocated(judder_tracy_pool_(pool_among(pool, next)), address, size);
}

JUDDER_API_ void ___tracy_emit_memory_alloc_callstack_named(const void *address, size_t size,
                                                            int32_t depth, const char *pool,
                                                            const char *next) {
    JUDDER_TRACY_ALLOC_(address, size, depth, pool_among(pool, next));
}

JUDDER_API_ void ___tracy_emit_memory_free(const void *address) {
    JUDDER_TRACY_FREE_(address, 0, NULL);
}

JUDDER_API_ void ___tracy_emit_memory_free_callstack(const void *address, int32_t depth) {
    JUDDER_TRACY_FREE_(address, depth, NULL);
}

JUDDER_API_ void ___tracy_emit_memory_free_named(const void *address, const char *pool,
                                                 const char *next) {
    JUDDER_TRACY_FREE_(address, 0, pool_among(pool, next));
}

JUDDER_API_ void ___tracy_emit_memory_free_callstack_named(const void *address, int32_t depth,
                                                           const char *pool, const char *next) {
    JUDDER_TRACY_FREE_(address, depth, pool_among(pool, next));
}

JUDDER_API_ void ___tracy_emit_memory_discard(const char *pool) { JUDDER_TRACY_DISCARD_(pool, 0); }

JUDDER_API_ void ___tracy_emit_memory_discard_callstack(const char *pool, int32_t depth) {
    JUDDER_TRACY_DISCARD_(pool, depth);
}
