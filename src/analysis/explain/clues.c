// What the rest of the trace says of one cause.
#include "analysis/explain/inquiry.h"
#include "store/events/cursor.h"
#include "store/events/stacks.h"

const clue_kind awaited_clue = {.key = "awaited"};
const clue_kind worker_clue = {.key = "worker"};
const clue_kind preempted_clue = {.key = "preempted"};
const clue_kind sleeping_clue = {.key = "sleeping"};

clue *add_clue(clue_array *clues, const clue_kind *kind, int64_t excess) {
    ARRAY_PUSH(*clues, (clue){.kind = kind, .excess = excess});
    return &ARRAY_LAST(*clues);
}

clue *add_first_clue(clue_array *clues, const clue_kind *kind, int64_t excess) {
    clue added = *add_clue(clues, kind, excess);
    memmove(clues->items + 1, clues->items, (clues->count - 1) * sizeof added);
    clues->items[0] = added;
    return clues->items;
}

clue *find_clue(const clue_array *clues, const clue_kind *kind) {
    for (size_t i = 0; i < clues->count; i++)
        if (clues->items[i].kind == kind) return &clues->items[i];
    return NULL;
}

clue *account_for(cause *found, const clue_kind *kind, int64_t share) {
    bool is_estimate = kind->is_estimate;
    if (is_estimate && share < LEAST_SAMPLED_NS) return NULL;
    int64_t open = found->excess;
    for (size_t i = 0; is_estimate && i < found->clues.count; i++)
        if (found->clues.items[i].kind != &awaited_clue) open -= found->clues.items[i].excess;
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

static void find_interruption(inquiry *self, cause *found, const path_times *times, track_kind kind,
                              const clue_kind *as, const char *words) {
    activity stops = weigh_activity(self, found->thread, kind, times);
    int64_t sum = 0;
    for (size_t i = 1; i < stops.excess.count; i++) sum += stops.excess.items[i];
    clue *told = account_for(found, as, sum);
    if (told) jd_put_format(&told->text, "%s", words);
    activity_free(&stops);
}

void find_wait_clues(inquiry *self, cause *found, const path_times *times) {
    static const clue_kind profiler_clue = {"profiler", .is_anywhere = true};
    static const clue_kind gap_clue = {.key = "lost_events"};
    find_interruption(self, found, times, TRACK_PAUSES, &profiler_clue,
                      " was the profiler's doing: the thread waited for the recorder.");
    find_interruption(self, found, times, TRACK_GAPS, &gap_clue,
                      " lies where events were lost, so it may belong to other zones.");
    for (size_t i = 0; nth_clue_finder(i); i++)
        if (nth_clue_finder(i)->find_wait) nth_clue_finder(i)->find_wait(self, found, times);
}

// ---- The scheduler

// Whoever waits is asleep or spinning, which is no news.
static bool is_explained(const inquiry *self, const cause *found) {
    for (size_t i = 0; i < found->clues.count; i++)
        if (found->thread == self->thread || found->clues.items[i].kind->explains_sleep)
            return true;
    return false;
}

static void find_states(inquiry *self, cause *found, const path_times *times) {
    int64_t states[THREAD_STATES];
    weigh_states(self, found->thread, times, states);
    clue *told = account_for(found, &preempted_clue, states[STATE_PREEMPTED]);
    if (told)
        jd_put_format(&told->text, " was off the CPU: the thread was preempted by other work.");
    told = account_for(found, &sleeping_clue, states[STATE_SLEEPING]);
    if (told) jd_put_format(&told->text, " was off the CPU: the thread was asleep or blocked.");
}

// A process that has no clock was recorded by another tool. A zone that was called more often, or
// for once, has said why it took longer.
static const char *advise(const inquiry *self, const cause *found) {
    uint32_t process = catalog_get_track(self->catalog, found->thread)->process;
    if (found->code.function || !catalog_get_process(self->catalog, process)->clock ||
        trace_event_count(self->asking->file, &stack_sample_events))
        return NULL;
    if (find_clue(&found->clues, &sleeping_clue))
        return "With 'judder record --sample 1000', this would say which line waited, and for "
               "what.";
    if (found->clues.count || found->kind == MORE_CALLS || found->kind == RARE_PATH) return NULL;
    return "With 'judder record --sample 1000', this would say which line took the time.";
}

static void find_clues_on_thread(inquiry *self, cause *found, const path_times *times) {
    bool has_reason = is_explained(self, found);
    if (!has_reason) find_states(self, found, times);
    for (size_t i = 0; nth_clue_finder(i); i++)
        if (nth_clue_finder(i)->find_code)
            nth_clue_finder(i)->find_code(self, found, times, has_reason);
    found->advice = advise(self, found);
}

// States and samples are those of the thread that ran a fiber. One that was suspended has none.
void find_thread_clues(inquiry *self, cause *found, const path_times *times) {
    uint32_t track = found->thread;
    if (!track || catalog_track_kind(self->catalog, track) == TRACK_THREAD) {
        find_clues_on_thread(self, found, times);
        return;
    }
    for (size_t i = 0; nth_clue_finder(i); i++) {
        const clue_finder *finder = nth_clue_finder(i);
        if (!finder->find_running_thread) continue;
        found->thread = self->thread = finder->find_running_thread(self, track, &times->here);
        if (found->thread) find_clues_on_thread(self, found, times);
    }
    found->thread = self->thread = track;
}
