// Writes the records of memory, for the public functions and for the hooks.
#ifndef JUDDER_CLIENT_MEMORY_RECORDS_H
#define JUDDER_CLIENT_MEMORY_RECORDS_H

#include "client/api.h"

extern judder_site_ jd_memory_site;

uint32_t jd_name_pool_slowly(judder_pool *pool);
void jd_write_memory_slowly(record_type type, uint32_t pool, const int64_t *values, uint32_t count);

// The string of the pool's name, or 0 while its allocations are not recorded.
JUDDER_INLINE_ uint32_t jd_pool_to_allocate(judder_pool *pool) {
    int gate = judder_is_on_(&jd_memory_site);
    if (!gate || !pool) return 0;
    uint32_t name =
        atomic_load_explicit(AS_ATOMIC(uint32_t, &pool->used_name_), memory_order_acquire);
    return LIKELY(gate == 1 && name) ? name : jd_name_pool_slowly(pool);
}

// A pool that has been recorded keeps its frees while the system is off, or all would seem to leak.
JUDDER_INLINE_ uint32_t jd_pool_to_free(judder_pool *pool) {
    uint32_t name = jd_pool_to_allocate(pool);
    if (LIKELY(name) || !pool) return name;
    name = *AS_ATOMIC(uint32_t, &pool->used_name_);
    return name && recording(NULL) ? name : 0;
}

// `count` is at least 1.
JUDDER_INLINE_ void jd_write_memory(record_type type, uint32_t pool, const int64_t *values,
                                    uint32_t count) {
    if (!LIKELY(judder_write_(jd_record_tag(type, 1 + count), 1, pool, values, count)))
        jd_write_memory_slowly(type, pool, values, count);
}

#endif
