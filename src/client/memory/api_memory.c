// The public functions for memory. Each writes what its own thread did, and the recorder pairs a
// free with its allocation.
#include "client/memory/records.h"
#include "client/stacks/own_stack.h"

static const char memory_gate = GATE_UNKNOWN;
judder_site_ jd_memory_site = {.gate = &memory_gate, .system = "memory"};

uint32_t jd_name_pool_slowly(judder_pool *pool) {
    const runtime *host = recording(&jd_memory_site);
    if (!host) return 0;
    uint32_t name = pool->name_;
    if (!name) name = host->string(pool->literal_ && *pool->literal_ ? pool->literal_ : "unnamed");
    *AS_ATOMIC(uint32_t, &pool->used_name_) = name;
    return name;
}

void jd_write_memory_slowly(record_type type, uint32_t pool, const int64_t *values,
                            uint32_t count) {
    enum { MOST_VALUES = 4 };
    uint64_t payload[1 + MOST_VALUES] = {pool};
    for (uint32_t i = 0; i < count; i++) payload[1 + i] = (uint64_t)values[i];
    jd_host()->record(type, payload, 1 + count, NULL);
}

judder_pool judder_pool_create(const char *name) {
    const runtime *host = started();
    return (judder_pool){.name_ = host ? host->name(name) : 0};
}

void judder_allocated(judder_pool *pool, const void *address, size_t size) {
    uint32_t name = jd_pool_to_allocate(pool);
    if (name && address)
        jd_write_memory(RECORD_ALLOCATION, name, (int64_t[]){(intptr_t)address, (int64_t)size}, 2);
}

NEVER_INLINE void judder_allocated_with_stack(judder_pool *pool, const void *address, size_t size) {
    uint32_t name = jd_pool_to_allocate(pool);
    if (!name || !address) return;
    int64_t values[] = {(intptr_t)address, (int64_t)size, jd_callers_stack()};
    jd_write_memory(RECORD_ALLOCATION, name, values, 3);
}

void judder_freeing(judder_pool *pool, const void *address) {
    uint32_t name = jd_pool_to_free(pool);
    if (name && address) jd_write_memory(RECORD_FREE, name, &(int64_t){(intptr_t)address}, 1);
}

void judder_freeing_all(judder_pool *pool) {
    uint32_t name = jd_pool_to_free(pool);
    if (name) jd_write_memory_slowly(RECORD_FREE_POOL, name, NULL, 0);
}
