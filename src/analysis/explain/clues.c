// What the rest of the trace says of one cause.
#include "analysis/explain/inquiry.h"
#include "analysis/locks.h"
#include "analysis/states.h"

// Fences that waited for fences are followed so far.
enum { FENCE_CHAIN_LIMIT = 4 };
// Less than this is a sliver of one sample, and says nothing of what ran.
enum { LEAST_SAMPLED_NS = 100000 };

clue *add_clue(clue_array *clues, clue_kind kind, int64_t excess) {
    size_t place = clues->count;
    ARRAY_PUSH(*clues, (clue){0});
    for (; place && clues->items[place - 1].kind > kind; place--)
        clues->items[place] = clues->items[place - 1];
    clues->items[place] = (clue){.kind = kind, .excess = excess};
    return &clues->items[place];
}

bool has_clue(const clue_array *clues, clue_kind kind) {
    for (size_t i = 0; i < clues->count; i++)
        if (clues->items[i].kind == kind) return true;
    return false;
}

// Starts a sentence with "All of that" or "12.0 ms of that". NULL if the part is too small for one.
static clue *account_for(cause *found, clue_kind kind, int64_t share) {
    bool is_estimate = kind == CLUE_SCRIPT || kind == CLUE_NATIVE;
    if (is_estimate && share < LEAST_SAMPLED_NS) return NULL;
    // Samples can account only for the time on a processor.
    int64_t open = found->excess;
    for (size_t i = 0; is_estimate && i < found->clues.count; i++)
        if (found->clues.items[i].kind != CLUE_AWAITED) open -= found->clues.items[i].excess;
    if (!matters(share, GREATER(open, found->excess / 2))) return NULL;
    clue *told = add_clue(&found->clues, kind, LESSER(share, found->excess));
    if (share >= found->excess - found->excess / 10)
        jd_put_format(&told->text, share >= found->excess - found->excess / 100 && !is_estimate
                                       ? "All of that"
                                       : "Nearly all of that");
    else jd_put_format(&told->text, "%s%s of that", is_estimate ? "About " : "", DURATION(share));
    return told;
}

// ---- Waits

// Adds " while it was asleep in PATH", or as much of that as is so.
static void put_doings(inquiry *self, jd_buffer *text, uint32_t thread, time_range during) {
    stretch only = {.time = during};
    path_times times = {.here = {&only, 1, 1}};
    activity doings = weigh_activity(self, thread, TRACK_THREAD, &times);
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

static void find_lock(inquiry *self, cause *found, const path_times *times) {
    lock_wait_array waits = {0}, usual = {0};
    find_lock_waits(self->asking, found->thread, hull_of(&times->here), &waits);
    const lock_wait *worst = NULL;
    int64_t longest = 0;
    for (size_t i = 0; i < waits.count; i++) {
        const lock_wait *wait = &waits.items[i];
        int64_t overlap = overlap_with(&times->here, (time_range){wait->start, wait->end});
        if (overlap > longest) worst = wait, longest = overlap;
    }
    if (worst) find_lock_waits(self->asking, found->thread, hull_of(&times->usual), &usual);
    clue *told = worst ? account_for(found, CLUE_LOCK,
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

// The wait that stalled for most of those times, or NULL. `sum` is of all waits.
static const fence_event *worst_stall_in(const fence_index *fences, uint32_t track,
                                         const stretch_array *own, int64_t *sum) {
    const fence_event *worst = NULL;
    int64_t longest = 0;
    time_range hull = hull_of(own);
    *sum = 0;
    for (size_t i = first_fence_event(&fences->waits, hull.from - fences->longest_stall);
         i < fences->waits.count && fences->waits.items[i].time < hull.to; i++) {
        const fence_event *wait = &fences->waits.items[i];
        if (wait->track != track) continue;
        int64_t overlap =
            overlap_with(own, (time_range){wait->time, wait->time + stall_of(fences, wait)});
        *sum += overlap;
        if (overlap > longest) worst = wait, longest = overlap;
    }
    return worst;
}

void put_fence_chain(inquiry *self, clue *told, const fence_event *wait) {
    const fence_index *fences = trace_fences(self->asking->file);
    const catalog *all = self->catalog;
    told->name = wait->name;
    told->track = releasing_signal(fences, wait)->track;
    for (int links = 1;; links++) {
        const fence_event *signal = releasing_signal(fences, wait);
        time_range stall = {wait->time, signal->time};
        jd_put_format(&told->text, " for the fence \"%s\", which ",
                      catalog_string(all, wait->name));
        put_track_name(&told->text, all, signal->track);
        jd_put_format(&told->text, " signalled");

        wait = links < FENCE_CHAIN_LIMIT ? find_worst_stall(fences, signal->track, stall) : NULL;
        if (wait && LESSER(wait->time + stall_of(fences, wait), stall.to) -
                            GREATER(wait->time, stall.from) >
                        length_of_range(stall) / 2) {
            jd_put_format(&told->text, " after waiting %s", DURATION(stall_of(fences, wait)));
            continue;
        }
        stretch only = {.time = stall};
        track_kind kind = (track_kind)catalog_get_track(all, signal->track)->kind;
        activity doings =
            weigh_activity(self, signal->track, kind, &(path_times){.here = {&only, 1, 1}});
        int64_t weight;
        uint32_t path = heaviest_subtree(&doings.paths, &doings.excess, &weight);
        if (path) jd_put_format(&told->text, " after %s in ", DURATION(weight));
        put_path(&told->text, all, &doings.paths, path);
        jd_put_format(&told->text, ".");
        activity_free(&doings);
        return;
    }
}

static void find_fence(inquiry *self, cause *found, const path_times *times) {
    const fence_index *fences = trace_fences(self->asking->file);
    int64_t here, usual;
    const fence_event *wait = worst_stall_in(fences, found->thread, &times->here, &here);
    worst_stall_in(fences, found->thread, &times->usual, &usual);
    clue *told = wait ? account_for(found, CLUE_FENCE, here - usual) : NULL;
    if (!told) return;
    jd_put_format(&told->text, " was a wait");
    put_fence_chain(self, told, wait);
}

static void find_interruption(inquiry *self, cause *found, const path_times *times, track_kind kind,
                              clue_kind as, const char *words) {
    activity stops = weigh_activity(self, found->thread, kind, times);
    int64_t sum = 0;
    for (size_t i = 1; i < stops.excess.count; i++) sum += stops.excess.items[i];
    clue *told = account_for(found, as, sum);
    if (told) jd_put_format(&told->text, "%s", words);
    activity_free(&stops);
}

void find_wait_clues(inquiry *self, cause *found, const path_times *times) {
    find_interruption(self, found, times, TRACK_PAUSES, CLUE_PROFILER,
                      " was the profiler's doing: the thread waited for the recorder.");
    find_interruption(self, found, times, TRACK_GAPS, CLUE_GAP,
                      " lies where events were lost, so it may belong to other zones.");
    find_lock(self, found, times);
    find_fence(self, found, times);
}

// ---- The scheduler and the samples

static void put_function(jd_buffer *text, const catalog *all, uint32_t id) {
    const catalog_site *site = catalog_get_site(all, id);
    const char *file = catalog_string(all, site->file), *slash = strrchr(file, '/');
    jd_put_format(text, "%s", catalog_site_name(all, id));
    if (site->line) jd_put_format(text, " (%s:%u)", slash ? slash + 1 : file, site->line);
}

static bool find_function(inquiry *self, cause *found, const path_times *times, track_kind kind) {
    const catalog *all = self->catalog;
    activity stacks = weigh_activity(self, found->thread, kind, times);
    int64_t weight;
    uint32_t path = heaviest_subtree(&stacks.paths, &stacks.excess, &weight);
    clue *told =
        path ? account_for(found, kind == TRACK_SCRIPT ? CLUE_SCRIPT : CLUE_NATIVE, weight) : NULL;
    if (told) {
        const path_node *nodes = stacks.paths.nodes;
        told->name = catalog_get_site(all, nodes[path].site)->name;
        jd_put_format(&told->text, " was sampled in %s",
                      kind == TRACK_SCRIPT ? "the script function " : "");
        put_function(&told->text, all, nodes[path].site);
        // From inside a library, the caller worth naming is the first that has its source.
        uint32_t caller = nodes[path].parent, known = caller;
        while (known && !catalog_get_site(all, nodes[known].site)->line)
            known = nodes[known].parent;
        if (caller) {
            jd_put_format(&told->text, known && known != caller ? ", under " : ", called from ");
            put_function(&told->text, all, nodes[known ? known : caller].site);
        }
        jd_put_format(&told->text, ".");
    }
    activity_free(&stacks);
    return told != NULL;
}

void find_thread_clues(inquiry *self, cause *found, const path_times *times) {
    // Whoever waits is asleep or spinning, which is no news.
    bool is_wait = found->clues.count && found->thread == self->thread;
    if (is_wait || has_clue(&found->clues, CLUE_LOCK) || has_clue(&found->clues, CLUE_FENCE))
        return;
    int64_t states[THREAD_STATES];
    weigh_states(self, found->thread, times, states);
    clue *told = account_for(found, CLUE_PREEMPTED, states[STATE_PREEMPTED]);
    if (told)
        jd_put_format(&told->text, " was off the CPU: the thread was preempted by other work.");
    told = account_for(found, CLUE_SLEEPING, states[STATE_SLEEPING]);
    if (told) jd_put_format(&told->text, " was off the CPU: the thread was asleep or blocked.");
    // Under a script, the native stacks show only its interpreter.
    if (!find_function(self, found, times, TRACK_SCRIPT))
        find_function(self, found, times, TRACK_NATIVE);
}
