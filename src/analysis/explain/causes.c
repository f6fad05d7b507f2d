// Ranks the causes of one frame, and follows its waits to the workers.
#include "analysis/explain/inquiry.h"

enum {
    CAUSE_LIMIT = 5,
    WAITS_FOLLOWED = 4 // of one path: its longest stretches
};

// ---- One cause

typedef struct {
    int64_t weight;
    uint32_t id;
} contender;

typedef ARRAY(contender) contenders;

static int heaviest_first(const void *left, const void *right) {
    const contender *a = left, *b = right;
    return a->weight != b->weight ? ORDER(b->weight, a->weight) : ORDER(a->id, b->id);
}

// Leaves the heaviest few, and none that is under a twentieth of the first.
static void keep_heaviest(contenders *all, size_t most) {
    ARRAY_SORT(*all, heaviest_first);
    all->count = LESSER(all->count, most);
    while (all->count && ARRAY_LAST(*all).weight <= GREATER(all->items[0].weight / 20, 0))
        all->count--;
}

static excess_kind kind_of(uint32_t path, const path_usage *usage) {
    if (!path) return NO_ZONE;
    if (!usage->typical_calls) return RARE_PATH;
    // The greater of the two factors by which the time grew.
    double more = (double)usage->calls / (double)usage->typical_calls;
    return usage->calls > usage->typical_calls &&
                   more * more * (double)usage->typical_self >= (double)usage->self
               ? MORE_CALLS
               : SLOWER_CALLS;
}

static bool find_zone_at(inquiry *self, uint32_t track, int64_t start, uint32_t depth,
                         trace_zone *found) {
    zone_filter filter = ANY_ZONE;
    filter.starts = (time_range){start, start + 1};
    zone_cursor cursor;
    zone_cursor_start(&cursor, self->asking, ONE_TRACK(track), filter, WALK_FORWARD);
    bool exists = false;
    // Zones of no length may start at the same moment, and end first.
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));)
        if (zone->depth == depth) {
            *found = *zone;
            exists = true;
        }
    zone_cursor_end(&cursor);
    return exists;
}

// The outermost zone that overlaps a moment of the frame, or 0.
static uint32_t site_at(inquiry *self, uint32_t track, int64_t time) {
    if (!jd_overlaps(self->around.frame.time, time, time)) return 0;
    path_tree paths = {0};
    range_paths(self->asking, ONE_TRACK(track), (time_range){time, time + 1}, &paths);
    uint32_t site = 0;
    for (uint32_t i = 1; i < paths.count; i++)
        if (!paths.nodes[i].parent && paths.nodes[i].stats.count) site = paths.nodes[i].site;
    jd_paths_free(&paths);
    return site;
}

// Finds the call with the most self time, or the longest stretch in no zone.
static void find_longest_call(inquiry *self, cause *found, const stretch_array *own,
                              cause_facts *facts) {
    const stretch *longest = NULL;
    int64_t sum = 0;
    for (size_t i = 0; i < own->count; i++) {
        const stretch *at = &own->items[i];
        bool goes_on = i && at->path && at->zone_start == at[-1].zone_start;
        sum = (goes_on ? sum : 0) + length_of_range(at->time);
        if (sum > facts->longest_self) {
            longest = at;
            facts->longest_self = sum;
        }
    }
    if (!longest) return;
    found->zone = (trace_zone){.start = longest->time.from, .end = longest->time.to};
    if (longest->path) {
        find_zone_at(self, longest->track, longest->zone_start, longest->depth, &found->zone);
    } else {
        facts->before = site_at(self, found->thread, longest->time.from - 1);
        facts->after = site_at(self, found->thread, longest->time.to);
    }
}

// Makes a cause of a path on a thread, with the clues that say it was a wait.
static cause start_cause(inquiry *self, uint32_t thread, contrast *compared, contender path,
                         path_times *times) {
    const path_row *row = &compared->rows.items[path.id];
    cause found = {.thread = thread,
                   .kind = kind_of(path.id, &row->usage),
                   .excess = path.weight,
                   .usage = row->usage};
    list_sites_of_path(&compared->paths, path.id, &found.path);
    times->here =
        stretches_of_path(self, thread, self->around.frame.time, &compared->paths, path.id);
    times->usual = stretches_of_path(self, thread, row->usual, &compared->paths, path.id);
    cause_facts facts = {.row = row};
    find_longest_call(self, &found, &times->here, &facts);
    word_cause(self, &found, facts);
    find_wait_clues(self, &found, times);
    return found;
}

static void finish_cause(inquiry *self, cause *found, path_times *times, explanation *answer) {
    find_thread_clues(self, found, times);
    ARRAY_FREE(times->here);
    ARRAY_FREE(times->usual);
    ARRAY_PUSH(answer->causes, *found);
}

// ---- Workers

static void put_wait(const inquiry *self, jd_buffer *text, const cause *waiter) {
    jd_put_format(text, "The frame waited for it %s", waiter->path.count ? "in " : "in no zone");
    put_sites(text, self->catalog, waiter->path.items, waiter->path.count);
    jd_put_format(text, ".");
}

typedef struct {
    int64_t time;
    uint32_t threads, last_thread;
} shared_work;

typedef ARRAY(shared_work) work_by_path;

// What a pool did during the waits, on the paths that its first thread had a hand in.
static work_by_path weigh_work(inquiry *self, const track_list *pool, const stretch_array *waits,
                               contrast *compared) {
    work_by_path work = {0};
    ARRAY_COVER(work, compared->rows.count);
    for (size_t member = 0; member < pool->count; member++) {
        uint32_t thread = pool->items[member];
        stretch_array doings = read_stretches(self, thread, hull_of(waits), &compared->paths);
        for (size_t i = 0; i < doings.count; i++) {
            shared_work *on_path = &work.items[LESSER(doings.items[i].path, compared->rows.count)];
            int64_t time = overlap_with(waits, doings.items[i].time);
            if (!time || (member && !on_path->time)) continue;
            on_path->time += time;
            if (on_path->last_thread != thread) on_path->threads++;
            on_path->last_thread = thread;
        }
        ARRAY_FREE(doings);
    }
    return work;
}

// Adds the causes on a worker, out of what it did during the waits. Returns how much of `most` they
// account for.
static int64_t blame_worker(inquiry *self, uint32_t worker, const cause *waiter,
                            const stretch_array *waits, int64_t most, explanation *answer) {
    track_list pool = list_fellow_workers(self, worker);
    contrast compared = compare_with_neighbours(self, &pool);
    work_by_path work = weigh_work(self, &pool, waits, &compared);
    ARRAY_FREE(pool);
    contenders paths = {0};
    // While a fiber is suspended, its own thread may well be idle, which is not what it waits for.
    bool is_for_fiber = catalog_track_kind(self->catalog, self->thread) == TRACK_FIBER;
    for (uint32_t i = 1; i < compared.rows.count; i++) {
        if (is_for_fiber && sounds_like_waiting(self->catalog, compared.paths.nodes[i].site))
            continue;
        ARRAY_PUSH(paths,
                   (contender){LESSER(work.items[i].time, compared.rows.items[i].excess), i});
        compared.rows.items[i].threads = work.items[i].threads;
    }
    ARRAY_FREE(work);
    keep_heaviest(&paths, CAUSE_LIMIT);
    int64_t sum = 0;
    for (size_t i = 0; i < paths.count; i++) sum += paths.items[i].weight;
    if (sum < most / 2) paths.count = 0;

    int64_t blamed = 0;
    for (size_t i = 0; i < paths.count; i++) {
        contender path = paths.items[i];
        if (sum > most) path.weight = (int64_t)((double)path.weight * (double)most / (double)sum);
        blamed += path.weight;
        path_times times;
        cause found = start_cause(self, worker, &compared, path, &times);
        clue *link = add_first_clue(&found.clues, &awaited_clue, path.weight);
        link->track = self->thread;
        if (waiter->path.count)
            link->name = catalog_get_site(self->catalog, ARRAY_LAST(waiter->path))->name;
        put_wait(self, &link->text, waiter);
        finish_cause(self, &found, &times, answer);
    }
    ARRAY_FREE(paths);
    contrast_free(&compared);
    return blamed;
}

// A worker whose zones took no longer may have been late to start them, for want of a processor.
static void tell_of_worker(inquiry *self, cause *waiter, uint32_t worker,
                           const stretch_array *waits, int64_t blamed) {
    int64_t states[THREAD_STATES] = {0};
    if (!blamed) weigh_states(self, worker, &(path_times){.here = *waits}, states);
    if (!blamed && !matters(states[STATE_PREEMPTED], waiter->excess)) return;
    clue *told = add_clue(&waiter->clues, &worker_clue, blamed ? blamed : states[STATE_PREEMPTED]);
    told->track = worker;
    jd_put_format(&told->text, "It waited for ");
    put_track_name(&told->text, self->catalog, worker);
    if (blamed) jd_put_format(&told->text, ", to which the rest of its excess is charged.");
    else jd_put_format(&told->text, ", which was preempted for %s.", DURATION(told->excess));
}

static int by_id(const void *a, const void *b) {
    return ORDER(((const contender *)a)->id, ((const contender *)b)->id);
}

// Moves the excess of a wait over to what the workers did meanwhile.
static void follow_waits(inquiry *self, cause *waiter, const stretch_array *own,
                         explanation *answer) {
    contenders longest = {0};
    for (uint32_t i = 0; i < own->count; i++)
        if (length_of_range(own->items[i].time) >= waiter->excess / 8)
            ARRAY_PUSH(longest, (contender){length_of_range(own->items[i].time), i});
    keep_heaviest(&longest, WAITS_FOLLOWED);
    ARRAY_SORT(longest, by_id);
    uint32_t workers[WAITS_FOLLOWED];
    for (size_t i = 0; i < longest.count; i++)
        workers[i] = find_awaited_thread(self, waiter, own->items[longest.items[i].id].time);

    for (size_t i = 0; i < longest.count; i++) {
        uint32_t worker = workers[i];
        if (!worker) continue;
        stretch_array waits = {0};
        for (size_t later = i; later < longest.count; later++)
            if (workers[later] == worker) {
                ARRAY_PUSH(waits, own->items[longest.items[later].id]);
                workers[later] = 0;
            }
        int64_t most = LESSER(overlap_with(&waits, ALL_TIME), waiter->excess);
        int64_t blamed = most > 0 ? blame_worker(self, worker, waiter, &waits, most, answer) : 0;
        waiter->excess -= blamed;
        if (!find_clue(&waiter->clues, &worker_clue))
            tell_of_worker(self, waiter, worker, &waits, blamed);
        ARRAY_FREE(waits);
    }
    ARRAY_FREE(longest);
}

// ---- The ranking

void free_clues(clue_array *clues) {
    for (size_t i = 0; i < clues->count; i++) ARRAY_FREE(clues->items[i].text);
    ARRAY_FREE(*clues);
}

void free_cause(cause *found) {
    ARRAY_FREE(found->path);
    ARRAY_FREE(found->text);
    free_clues(&found->clues);
}

static int greatest_excess_first(const void *a, const void *b) {
    return ORDER(((const cause *)b)->excess, ((const cause *)a)->excess);
}

void keep_greatest_causes(explanation *answer) {
    ARRAY_SORT(answer->causes, greatest_excess_first);
    while (answer->causes.count > CAUSE_LIMIT ||
           (answer->causes.count &&
            ARRAY_LAST(answer->causes).excess <= answer->causes.items[0].excess / 20))
        free_cause(&answer->causes.items[--answer->causes.count]);
}

void rank_causes(inquiry *self, contrast *compared, explanation *answer) {
    contenders paths = {0};
    for (uint32_t i = 0; i < compared->rows.count; i++)
        ARRAY_PUSH(paths, (contender){compared->rows.items[i].excess, i});
    keep_heaviest(&paths, CAUSE_LIMIT);
    for (size_t i = 0; i < paths.count; i++) {
        path_times times;
        cause found = start_cause(self, self->thread, compared, paths.items[i], &times);
        if (!found.clues.count && matters(found.excess, paths.items[0].weight))
            follow_waits(self, &found, &times.here, answer);
        finish_cause(self, &found, &times, answer);
    }
    ARRAY_FREE(paths);
    // A wait may have next to nothing left, now that its workers have their share.
    keep_greatest_causes(answer);
}
