#include "features/locks/locks.h"

#include <string.h>

#include "analysis/tracks.h"
#include "base/top.h"
#include "store/events/cursor.h"

const char *const lock_systems[LOCK_ROLES] = {"lock", "shared lock", "lock wait"};

// ---- Waits

// Passes over a wait that ends just as the range begins.
static bool next_wait(event_cursor *cursor, lock_wait *wait) {
    for (const lock_wait *next; (next = event_cursor_next(cursor));) {
        *wait = *next;
        if (wait->end > cursor->walk.range.from && wait->start <= wait->end) return true;
    }
    return false;
}

static int by_start(const void *left, const void *right) {
    const lock_wait *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->thread, b->thread);
}

void find_lock_waits(query *asking, uint32_t thread, time_range range, lock_wait_array *out) {
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &lock_wait_events, range, WALK_FORWARD);
    for (lock_wait wait; next_wait(&cursor, &wait);)
        if (!thread || wait.thread == thread) ARRAY_PUSH(*out, wait);
    event_cursor_end(&cursor);
    ARRAY_SORT(*out, by_start);
}

// Zones come in the order of their ends, so the innermost is the first. The nanosecond before the
// release is the last of the hold.
bool find_holders_zone(query *asking, const lock_wait *wait, trace_zone *found) {
    time_range last = {wait->released - 1, wait->released};
    return holds_zones(catalog_get_track(trace_catalog(asking->file), wait->holder)) &&
           find_zone(asking, ONE_TRACK(wait->holder), zones_overlapping(last), found);
}

// ---- The ranking

typedef struct {
    lock_ranking result;
    const track_list *threads; // that are wanted
    jd_map places;             // from a name to 1 + an index
    jd_map waiters;            // has a name and a thread that has waited
    jd_map blame;              // from a name and a holder to 1 + the time waited
} tally;

static lock_summary *summary_of(tally *sums, uint32_t name) {
    uint64_t place = jd_map_get(&sums->places, name);
    if (!place) {
        ARRAY_PUSH(sums->result.locks, (lock_summary){.name = name});
        jd_map_put(&sums->places, name, place = sums->result.locks.count);
    }
    return &sums->result.locks.items[place - 1];
}

// A damaged file can hold any number of waits of any length.
static int64_t add_time(int64_t sum, uint64_t more) {
    return (int64_t)LESSER((uint64_t)sum + LESSER(more, (uint64_t)TIME_LIMIT), TIME_LIMIT);
}

static void add_wait(tally *sums, const lock_wait *wait, time_range range) {
    lock_summary *lock = summary_of(sums, wait->name);
    uint64_t waited = (uint64_t)(LESSER(wait->end, range.to) - GREATER(wait->start, range.from));
    lock->waits++;
    lock->waited = add_time(lock->waited, waited);
    lock->longest_wait = GREATER(lock->longest_wait, wait->end - wait->start);
    if (!jd_map_get(&sums->waiters, jd_pair(wait->name, wait->thread))) {
        jd_map_put(&sums->waiters, jd_pair(wait->name, wait->thread), 1);
        lock->waiters++;
    }
    if (!wait->holder) return;
    uint64_t key = jd_pair(wait->name, wait->holder), known = jd_map_get(&sums->blame, key);
    int64_t blame = add_time(known ? (int64_t)known - 1 : 0, waited);
    jd_map_put(&sums->blame, key, 1 + (uint64_t)blame);
    if (blame > lock->waited_for) {
        lock->holder = wait->holder;
        lock->waited_for = blame;
    }
}

static int by_gravity(const void *left, const void *right) {
    const lock_wait *a = left, *b = right;
    bool a_ended = a->outcome != WAIT_UNFINISHED, b_ended = b->outcome != WAIT_UNFINISHED;
    if (a_ended != b_ended) return ORDER(a_ended, b_ended);
    int64_t a_length = a->end - a->start, b_length = b->end - b->start;
    return a_length != b_length ? ORDER(b_length, a_length) : by_start(a, b);
}

static void add_waits(tally *sums, query *asking, time_range range, size_t worst) {
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &lock_wait_events, range, WALK_FORWARD);
    for (lock_wait wait; next_wait(&cursor, &wait);) {
        if (!lists_track(sums->threads, wait.thread)) continue;
        add_wait(sums, &wait, range);
        TOP_OFFER(sums->result.worst, worst, by_gravity, wait);
    }
    event_cursor_end(&cursor);
    ARRAY_SORT(sums->result.worst, by_gravity);
}

static void add_holds(tally *sums, query *asking, time_range range) {
    const catalog *all = trace_catalog(asking->file);
    track_list lanes = {0};
    for (uint32_t id = 0; (id = catalog_next_track(all, TRACK_LOCKS, id));)
        if (trace_extent_in(asking->file, id, range) &&
            lists_track(sums->threads, catalog_get_track(all, catalog_lane_owner(all, id))->parent))
            ARRAY_PUSH(lanes, id);

    path_tree paths = {0};
    range_paths(asking, &lanes, range, &paths);
    for (uint32_t i = 1; i < paths.count; i++) {
        const catalog_site *site = catalog_get_site(all, paths.nodes[i].site);
        const path_stats *stats = &paths.nodes[i].stats;
        if ((!stats->count && !stats->self) ||
            strcmp(catalog_string(all, site->system), lock_systems[LOCK_AWAITED]) == 0)
            continue;
        lock_summary *lock = summary_of(sums, site->name);
        lock->holds += stats->count;
        lock->held = add_time(lock->held, stats->self);
        lock->longest_hold = GREATER(lock->longest_hold, add_time(0, stats->max));
    }
    jd_paths_free(&paths);
    ARRAY_FREE(lanes);
}

static int by_time_waited(const void *left, const void *right) {
    const lock_summary *a = left, *b = right;
    if (a->waited != b->waited) return ORDER(b->waited, a->waited);
    return a->held != b->held ? ORDER(b->held, a->held) : ORDER(a->name, b->name);
}

lock_ranking rank_locks(query *asking, const track_list *threads, time_range range, size_t worst) {
    tally sums = {.threads = threads};
    add_waits(&sums, asking, range, worst);
    add_holds(&sums, asking, range);
    ARRAY_SORT(sums.result.locks, by_time_waited);
    jd_map_free(&sums.places);
    jd_map_free(&sums.waiters);
    jd_map_free(&sums.blame);
    return sums.result;
}

void lock_ranking_free(lock_ranking *ranking) {
    ARRAY_FREE(ranking->locks);
    ARRAY_FREE(ranking->worst);
}
