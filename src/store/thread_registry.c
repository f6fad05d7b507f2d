#include "store/thread_registry.h"

void thread_registry_enter(thread_registry *registry, uint32_t pid, uint32_t tid, uint32_t id,
                           listed_by witness) {
    if (id) jd_map_put(&registry->entries, jd_pair(pid, tid), jd_pair(witness, id));
    registry->changes++;
}

uint32_t thread_registry_find(const thread_registry *registry, uint32_t pid, uint32_t tid) {
    return (uint32_t)jd_map_get(&registry->entries, jd_pair(pid, tid));
}

uint32_t thread_registry_unclaimed(const thread_registry *registry, uint32_t pid, uint32_t tid) {
    uint64_t entry = jd_map_get(&registry->entries, jd_pair(pid, tid));
    return entry >> 32 == LISTED_BY_KERNEL ? (uint32_t)entry : 0;
}

void thread_registry_remove(thread_registry *registry, uint32_t pid, uint32_t tid) {
    jd_map_take(&registry->entries, jd_pair(pid, tid));
}

void thread_registry_free(thread_registry *registry) { jd_map_free(&registry->entries); }
