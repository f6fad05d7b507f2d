#include "store/thread_roll.h"

void thread_roll_enter(thread_roll *roll, uint32_t pid, uint32_t tid, uint32_t id,
                       roll_witness witness) {
    if (id) jd_map_put(&roll->entries, jd_pair(pid, tid), jd_pair(witness, id));
    roll->changes++;
}

uint32_t thread_roll_find(const thread_roll *roll, uint32_t pid, uint32_t tid) {
    return (uint32_t)jd_map_get(&roll->entries, jd_pair(pid, tid));
}

uint32_t thread_roll_unclaimed(const thread_roll *roll, uint32_t pid, uint32_t tid) {
    uint64_t entry = jd_map_get(&roll->entries, jd_pair(pid, tid));
    return entry >> 32 == LISTED_BY_KERNEL ? (uint32_t)entry : 0;
}

void thread_roll_remove(thread_roll *roll, uint32_t pid, uint32_t tid) {
    jd_map_take(&roll->entries, jd_pair(pid, tid));
}

void thread_roll_free(thread_roll *roll) { jd_map_free(&roll->entries); }
