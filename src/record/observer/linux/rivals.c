#include "record/observer/linux/rivals.h"

#include <unistd.h>

#include "base/clock.h"

enum {
    SLICE_NS = 200000,
    SEARCH_INTERVAL_NS = 400000 // so that many preempted threads cost no more than one
};

#define ROUND_INTERVAL (500 * MILLISECONDS)

static void suspect(rival_search *search, thread_id thread) {
    for (size_t i = 0; i < SUSPECT_LIMIT; i++)
        if (search->suspects[i].tid == thread.tid) return;
    search->suspects[search->next_suspect++ % SUSPECT_LIMIT] = thread;
}

// The newest processes come first.
static void go_on_with_round(rival_search *search, int64_t now, const jd_map *recorded) {
    if (!search->pids.count && !search->tids.count && now >= search->next_round)
        list_processes(&search->pids);
    while ((search->pids.count || search->tids.count) && jd_monotonic_ns() - now < SLICE_NS) {
        search->next_round = now + ROUND_INTERVAL;
        if (!search->tids.count) {
            search->pid = search->pids.items[--search->pids.count];
            list_threads(search->pid, &search->tids);
            continue;
        }
        thread_id thread = {search->pid, search->tids.items[--search->tids.count]};
        thread_status status;
        if (!jd_map_get(recorded, thread.tid) && thread.pid != (uint32_t)getpid() &&
            read_thread_status(thread, &status) && status.is_runnable)
            suspect(search, thread);
    }
}

char *find_rival(rival_search *search, uint32_t processor, const jd_map *recorded) {
    int64_t now = jd_monotonic_ns();
    if (now - search->last_search < SEARCH_INTERVAL_NS) return NULL;
    search->last_search = now;
    go_on_with_round(search, now, recorded);
    for (thread_id *each = search->suspects; each < search->suspects + SUSPECT_LIMIT; each++) {
        thread_status status;
        if (!each->tid) continue;
        if (!read_thread_status(*each, &status) || jd_map_get(recorded, each->tid)) {
            *each = (thread_id){0};
        } else if (status.is_runnable && status.processor == processor) {
            read_thread_status((thread_id){each->pid, each->pid}, &status);
            return jd_copy_text(status.name);
        }
    }
    return NULL;
}

void rival_search_free(rival_search *search) {
    ARRAY_FREE(search->pids);
    ARRAY_FREE(search->tids);
}
