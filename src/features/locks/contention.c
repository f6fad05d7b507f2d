#include "features/locks/contention.h"

// ---- The holds that matter
//
// They are kept in order of lock and then of end. A wait reaches from its start to the present, so
// a hold can never again be the longest within one once a later hold has been as long. What is left
// of a lock's holds falls in length, which makes it short.

static int by_lock_and_end(const void *left, const void *right) {
    const lock_use *a = left, *b = right;
    if (a->lock != b->lock) return ORDER(a->lock, b->lock);
    return a->end != b->end ? ORDER(a->end, b->end) : ORDER(a->thread, b->thread);
}

static int64_t length_of(const lock_use *use) { return use->end - use->start; }

static int64_t overlap(const lock_use *hold, const lock_use *wait) {
    return LESSER(hold->end, wait->end) - GREATER(hold->start, wait->start);
}

// Makes a list of all waits that can be searched: in order, and each starting as early as any
// later one for its lock.
static void list_awaited(contention *state, const lock_use_array *waiting) {
    lock_use_array *all = &state->awaited;
    all->count = 0;
    for (size_t i = 0; i < state->waits.count; i++) ARRAY_PUSH(*all, state->waits.items[i].use);
    for (size_t i = 0; i < waiting->count; i++) ARRAY_PUSH(*all, waiting->items[i]);
    ARRAY_SORT(*all, by_lock_and_end);
    for (size_t i = all->count; i-- > 1;)
        if (all->items[i - 1].lock == all->items[i].lock)
            all->items[i - 1].start = LESSER(all->items[i - 1].start, all->items[i].start);
}

static bool is_awaited(const lock_use_array *awaited, const lock_use *hold) {
    const lock_use *waits = awaited->items;
    size_t at;
    BISECT(at, awaited->count,
           waits[at].lock != hold->lock ? waits[at].lock < hold->lock
                                        : waits[at].end <= hold->start);
    return at < awaited->count && waits[at].lock == hold->lock && waits[at].start < hold->end;
}

// Moves the holds that are within some wait to `contended`. Of the others it keeps only those that
// ended after `time`, which may be within a wait that has not been heard of yet.
static void pick_contended(contention *state, int64_t time, const lock_use_array *holding) {
    size_t kept = state->contended.count = 0;
    for (size_t i = 0; i < state->holds.count; i++) {
        lock_use hold = state->holds.items[i];
        if (is_awaited(&state->awaited, &hold)) ARRAY_PUSH(state->contended, hold);
        else if (hold.end > time) state->holds.items[kept++] = hold;
    }
    state->holds.count = kept;
    for (size_t i = 0; i < holding->count; i++)
        if (is_awaited(&state->awaited, &holding->items[i]))
            ARRAY_PUSH(state->contended, holding->items[i]);
}

// A walk through the sorted holds that thins them out in place, in step with the sorted waits.
typedef struct {
    lock_use *holds;
    size_t count, next, kept;
} sweep;

static void sweep_up_to(sweep *along, const lock_use *limit, int64_t time) {
    for (; along->next < along->count; along->next++) {
        lock_use hold = along->holds[along->next];
        if (limit && (hold.lock != limit->lock ? hold.lock > limit->lock : hold.end > limit->end))
            return;
        while (hold.end <= time && along->kept && along->holds[along->kept - 1].lock == hold.lock &&
               length_of(&along->holds[along->kept - 1]) <= length_of(&hold))
            along->kept--;
        along->holds[along->kept++] = hold;
    }
}

static const lock_use *longer_within(const lock_use *wait, const lock_use *best,
                                     const lock_use *hold) {
    return overlap(hold, wait) > (best ? overlap(best, wait) : 0) ? hold : best;
}

// NULL if no recorded thread held the lock.
static const lock_use *find_holder(const sweep *along, const lock_waiter *waiter) {
    const lock_use *wait = &waiter->use, *best = NULL;
    for (size_t i = along->kept; i-- > 0;) {
        if (along->holds[i].lock != wait->lock || along->holds[i].end <= wait->start) break;
        best = longer_within(wait, best, &along->holds[i]);
    }
    // Only a wait that failed can have been for a hold that outlasted it.
    if (waiter->outcome == WAIT_ACQUIRED) return best;
    enum { LOOK_AHEAD = 1024 }; // as a rule it is the very next, but readers overlap
    size_t end = LESSER(along->count, along->next + LOOK_AHEAD);
    for (size_t i = along->next; i < end && along->holds[i].lock == wait->lock; i++)
        best = longer_within(wait, best, &along->holds[i]);
    return best;
}

// ---- Writing

static void write_wait(contention *state, const lock_waiter *waiter, const lock_use *holder) {
    const lock_use *wait = &waiter->use;
    int64_t released = holder ? LESSER(holder->end, wait->end) : wait->end;
    writer_event(state->writer, &lock_wait_events,
                 &(lock_wait){wait->start, wait->end, wait->name, wait->thread,
                              holder ? holder->thread : 0, released, waiter->outcome});
    if (holder)
        writer_event(state->writer, &flow_events,
                     &(trace_flow){released, wait->end, holder->thread, wait->thread, wait->name});
}

void contention_settle(contention *state, int64_t time, const lock_use_array *holding,
                       const lock_use_array *waiting) {
    list_awaited(state, waiting);
    pick_contended(state, time, holding);
    ARRAY_SORT(state->contended, by_lock_and_end);
    ARRAY_SORT(state->waits, by_lock_and_end);

    sweep along = {state->contended.items, state->contended.count, 0, 0};
    size_t kept = 0;
    for (size_t i = 0; i < state->waits.count; i++) {
        const lock_waiter *waiter = &state->waits.items[i];
        if (waiter->use.end > time) {
            state->waits.items[kept++] = *waiter;
            continue;
        }
        sweep_up_to(&along, &waiter->use, time);
        write_wait(state, waiter, find_holder(&along, waiter));
    }
    state->waits.count = kept;
    sweep_up_to(&along, NULL, time);
    for (size_t i = 0; i < along.kept; i++)
        if (along.holds[i].end < TIME_LIMIT) contention_add_hold(state, along.holds[i]);
}

// ---- Waits that never ended

static void put_thread(jd_buffer *text, const catalog *all, uint32_t track) {
    char room[THREAD_LABEL_SIZE];
    jd_put_format(text, "%.60s", catalog_thread_label(all, track, room));
}

// A wait that never ended, as an edge from its thread to the one that has the lock.
typedef struct {
    const lock_use *wait, *holder;
    size_t visit; // the walk that reached it first, from 1
} stuck_thread;

static stuck_thread *next_in_line(stuck_thread *stuck, const jd_map *places,
                                  const stuck_thread *from) {
    uint64_t place = from->holder ? jd_map_get(places, from->holder->thread) : 0;
    return place ? &stuck[place - 1] : NULL;
}

static void diagnose_circle(catalog *all, stuck_thread *stuck, const jd_map *places,
                            const stuck_thread *first) {
    enum { LONGEST_TEXT = 600 };
    jd_buffer text = {0};
    put_thread(&text, all, first->wait->thread);
    const stuck_thread *at = first;
    do {
        jd_put_format(&text, "%s waits for the lock \"%.60s\", held by ",
                      at == first ? "" : ", which", catalog_string(all, at->wait->name));
        put_thread(&text, all, at->holder->thread);
        at = next_in_line(stuck, places, at);
    } while (at != first && text.count < LONGEST_TEXT);
    catalog_diagnose(all, DIAGNOSTIC_DEADLOCK, 1, "%s%s", text.items,
                     at == first ? "" : ", and so on");
    ARRAY_FREE(text);
}

static void diagnose_deadlocks(catalog *all, stuck_thread *stuck, size_t count) {
    jd_map places = {0};
    for (size_t i = 0; i < count; i++) jd_map_put(&places, stuck[i].wait->thread, i + 1);
    for (size_t visit = 1; visit <= count; visit++) {
        stuck_thread *at = &stuck[visit - 1];
        for (; at && !at->visit; at = next_in_line(stuck, &places, at)) at->visit = visit;
        if (at && at->visit == visit) diagnose_circle(all, stuck, &places, at);
    }
    jd_map_free(&places);
}

// What keeps a thread waiting for good is who has the lock now, however briefly. Of several
// readers it takes one that is stuck too, and the waiter itself only if there is no other.
static const lock_use *final_holder(const lock_use *wait, const lock_use_array *holding,
                                    const jd_map *waiting_threads) {
    const lock_use *best = NULL;
    int best_rank = 0;
    for (const lock_use *hold = holding->items; hold && hold < holding->items + holding->count;
         hold++) {
        if (hold->lock != wait->lock) continue;
        int rank = hold->thread == wait->thread                ? 1
                   : jd_map_get(waiting_threads, hold->thread) ? 3
                                                               : 2;
        if (rank > best_rank) {
            best = hold;
            best_rank = rank;
        }
    }
    return best;
}

void contention_finish(contention *state, int64_t time, const lock_use_array *holding,
                       const lock_use_array *waiting) {
    contention_settle(state, TIME_LIMIT - 1, holding, waiting);
    jd_map waiting_threads = {0};
    for (size_t i = 0; i < waiting->count; i++)
        jd_map_put(&waiting_threads, waiting->items[i].thread, 1);

    stuck_thread *stuck = jd_alloc(waiting->count + 1, sizeof *stuck);
    for (size_t i = 0; i < waiting->count; i++) {
        lock_waiter waiter = {waiting->items[i], WAIT_UNFINISHED};
        waiter.use.end = GREATER(time, waiter.use.start);
        stuck[i].wait = &waiting->items[i];
        stuck[i].holder = final_holder(&waiter.use, holding, &waiting_threads);
        write_wait(state, &waiter, stuck[i].holder);
    }
    diagnose_deadlocks(writer_catalog(state->writer), stuck, waiting->count);
    free(stuck);
    jd_map_free(&waiting_threads);
    ARRAY_FREE(state->holds);
    ARRAY_FREE(state->waits);
    ARRAY_FREE(state->awaited);
    ARRAY_FREE(state->contended);
}
