// What `explain` says of a wait for a lock.
#include "analysis/explain/inquiry.h"
#include "analysis/states.h"
#include "features/locks/locks.h"

static const clue_kind lock_clue = {"lock", .explains_sleep = true, .is_anywhere = true};

// Adds " while it was asleep in PATH", or as much of that as is so.
static void put_doings(inquiry *self, jd_buffer *text, uint32_t thread, time_range during) {
    stretch only = {.time = during};
    path_times times = {.here = {&only, 1, 1}};
    activity doings = weigh_zones(self, thread, &times);
    int64_t weight, states[THREAD_STATES], half = length_of_range(during) / 2;
    uint32_t path = heaviest_subtree(&doings.paths, &doings.excess, &weight);
    split_by_state(self->asking, thread, during, states);
    const char *state = states[STATE_PREEMPTED] > half  ? "preempted"
                        : states[STATE_SLEEPING] > half ? "asleep"
                                                        : NULL;
    bool is_in_zone = path && matters(weight, length_of_range(during));
    if (state || is_in_zone) jd_put_format(text, " while it was");
    if (state) jd_put_format(text, " %s", state);
    if (is_in_zone) {
        jd_put_format(text, " in ");
        put_path(text, self->catalog, &doings.paths, path);
    }
    activity_free(&doings);
}

static int64_t time_in_lock(const lock_wait_array *waits, uint32_t name, const stretch_array *own) {
    int64_t sum = 0;
    for (const lock_wait *wait = waits->items; wait && wait < waits->items + waits->count; wait++)
        if (wait->name == name) sum += overlap_with(own, (time_range){wait->start, wait->end});
    return sum;
}

// Those of the thread, and of the fibers while it ran them.
static void find_own_waits(inquiry *self, const stretch_array *own, lock_wait_array *waits) {
    find_lock_waits(self->asking, 0, hull_of(own), waits);
    size_t kept = 0;
    for (size_t i = 0; i < waits->count; i++) {
        const lock_wait *wait = &waits->items[i];
        size_t at;
        BISECT(at, own->count, own->items[at].time.to <= wait->start);
        if (at < own->count && own->items[at].track == wait->thread) waits->items[kept++] = *wait;
    }
    waits->count = kept;
}

static void find_lock(inquiry *self, cause *found, const path_times *times) {
    lock_wait_array waits = {0}, usual = {0};
    find_own_waits(self, &times->here, &waits);
    const lock_wait *worst = NULL;
    int64_t longest = 0;
    for (size_t i = 0; i < waits.count; i++) {
        const lock_wait *wait = &waits.items[i];
        int64_t overlap = overlap_with(&times->here, (time_range){wait->start, wait->end});
        if (overlap > longest) {
            worst = wait;
            longest = overlap;
        }
    }
    if (worst) find_own_waits(self, &times->usual, &usual);
    clue *told = worst ? account_for(found, &lock_clue,
                                     time_in_lock(&waits, worst->name, &times->here) -
                                         time_in_lock(&usual, worst->name, &times->usual))
                       : NULL;
    if (told) {
        told->name = worst->name;
        told->track = worst->holder;
        jd_put_format(&told->text, " was a wait for the lock \"%s\"",
                      catalog_string(self->catalog, worst->name));
        if (worst->holder) {
            jd_put_format(&told->text, ", which ");
            put_track_name(&told->text, self->catalog, worst->holder);
            jd_put_format(&told->text, " held");
            put_doings(self, &told->text, worst->holder,
                       (time_range){worst->start, worst->released});
        }
        jd_put_format(&told->text, ".");
    }
    ARRAY_FREE(waits);
    ARRAY_FREE(usual);
}

const clue_finder lock_clues = {.find_wait = find_lock};
