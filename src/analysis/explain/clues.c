#include "analysis/explain/inquiry.h"
#include "analysis/locks.h"
#include "analysis/states.h"
#include "analysis/tracks.h"
#include "analysis/verdicts.h"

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

// Names the fence and its signaller, and goes on for as long as that was mostly stalled itself.
static void put_fence_chain(inquiry *self, clue *told, const fence_event *wait) {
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

// ---- The frame as a whole

static void put_slowest_pass(inquiry *self, clue *told, uint32_t queue) {
    track_list lanes = {0};
    list_tracks_under(self->catalog, queue, TRACK_GPU, &lanes);
    contrast passes = compare_with_neighbours(self, &lanes);
    uint32_t worst = 0;
    for (uint32_t i = 1; i < passes.rows.count; i++)
        if (!worst || passes.rows.items[i].excess > passes.rows.items[worst].excess) worst = i;
    if (worst && matters(passes.rows.items[worst].excess, told->excess)) {
        const path_usage *usage = &passes.rows.items[worst].usage;
        told->name = catalog_get_site(self->catalog, passes.paths.nodes[worst].site)->name;
        jd_put_format(&told->text, ", where ");
        put_path(&told->text, self->catalog, &passes.paths, worst);
        jd_put_format(&told->text, " took %s instead of %s", DURATION(usage->self),
                      DURATION(usage->typical_self));
    }
    jd_put_format(&told->text, ".");
    contrast_free(&passes);
    ARRAY_FREE(lanes);
}

static void find_gpu_verdict(inquiry *self, uint32_t set, explanation *answer, int64_t excess) {
    frame_judge *judge = judge_create(self->asking, set);
    if (!judge) return;
    frame_verdict found = judge_frame(judge, answer->frame.time);
    judge_free(judge);
    bool is_told = answer->causes.count && has_clue(&answer->causes.items[0].clues, CLUE_FENCE);
    const fence_event *wait = verdict_stall(self->asking->file, &found, answer->frame.time);
    if (found.is != VERDICT_GPU && (found.is != VERDICT_FENCE || !wait || is_told)) return;

    clue *told = add_clue(&answer->clues, CLUE_GPU, excess);
    jd_put_format(&told->text, found.is == VERDICT_GPU ? "The frame was GPU-bound: "
                                                       : "The frame was held up by a fence: ");
    put_track_name(&told->text, self->catalog, found.is == VERDICT_GPU ? found.queue : wait->track);
    if (found.is == VERDICT_GPU) {
        told->track = found.queue;
        jd_put_format(&told->text, " was busy for %s", DURATION(found.busy));
        put_slowest_pass(self, told, found.queue);
    } else {
        jd_put_format(&told->text, " waited %s",
                      DURATION(stall_of(trace_fences(self->asking->file), wait)));
        put_fence_chain(self, told, wait);
    }
}

// Where no path stands out, what they have in common may: a parent, or a lack of processors.
static void find_common_ground(inquiry *self, const contrast *compared, explanation *answer,
                               int64_t excess) {
    stretch frames[] = {{.time = answer->frame.time}, {.time = compared->rows.items[0].usual}};
    int64_t states[THREAD_STATES];
    weigh_states(self, self->thread, &(path_times){{frames, 1, 1}, {frames + 1, 1, 1}}, states);
    if (states[STATE_PREEMPTED] > excess / 2)
        jd_put_format(&add_clue(&answer->clues, CLUE_PREEMPTED, states[STATE_PREEMPTED])->text,
                      "In all, the thread was preempted by other work for %s more than usual.",
                      DURATION(states[STATE_PREEMPTED]));

    path_weights weights = {0};
    for (size_t i = 0; i < compared->rows.count; i++)
        ARRAY_PUSH(weights, compared->rows.items[i].excess);
    int64_t weight;
    uint32_t parent = heaviest_subtree(&compared->paths, &weights, &weight);
    ARRAY_FREE(weights);
    if (weight <= excess / 2) return;
    clue *told = add_clue(&answer->clues, CLUE_SPREAD, weight);
    jd_put_format(&told->text, "No one zone stands out: %s is spread over ", DURATION(weight));
    jd_put_format(&told->text, parent ? "the zones in " : "the whole frame");
    put_path(&told->text, self->catalog, &compared->paths, parent);
    jd_put_format(&told->text, ".");
}

// A paced frame gives up its idle time first, so its causes add up to more than it ran over.
static void find_saving(inquiry *self, const contrast *compared, explanation *answer) {
    uint32_t most = 0;
    for (uint32_t i = 1; i < compared->rows.count; i++)
        if (compared->rows.items[i].excess < compared->rows.items[most].excess) most = i;
    int64_t saved = -compared->rows.items[most].excess;
    if (saved <= 0 || saved < answer->causes.items[0].excess / 10) return;
    clue *told = add_clue(&answer->clues, CLUE_SAVING, -saved);
    if (most) put_path(&told->text, self->catalog, &compared->paths, most);
    else jd_put_format(&told->text, "The time in no zone");
    jd_put_format(&told->text, " took less than its usual %s, which hid part of the excess.",
                  DURATION(compared->rows.items[most].usage.typical_self));
}

// A frame that is paced by the display and runs over by a little then waits for a whole refresh.
void find_missed_refresh(inquiry *self, contrast *compared, explanation *answer) {
    int64_t length = length_of_range(answer->frame.time), period = answer->frame.typical;
    int64_t beats = period ? (length + period / 2) / period : 0;
    if (beats < 2 || llabs(length - beats * period) > period / 20) return;
    for (uint32_t i = 1; i < compared->rows.count; i++) {
        path_row *row = &compared->rows.items[i];
        int64_t overrun = length - period - row->excess;
        if (row->usage.typical_calls != 1 || row->usage.self > period ||
            row->excess <= period / 20 || overrun < GREATER(row->usage.typical_self, period / 50) ||
            !sounds_like_pacing(self->catalog, compared->paths.nodes[i].site))
            continue;
        clue *told = add_clue(&answer->clues, CLUE_REFRESH, row->excess);
        put_path(&told->text, self->catalog, &compared->paths, i);
        jd_put_format(&told->text, " then waited for the next refresh, as the frame had missed %s.",
                      beats == 2 ? "its own" : "several");
        row->excess = 0;
        return;
    }
}

void find_frame_clues(inquiry *self, uint32_t set, const contrast *compared, explanation *answer) {
    int64_t excess = length_of_range(answer->frame.time) - answer->frame.typical;
    if (excess <= 0) return;
    find_gpu_verdict(self, set, answer, excess);
    if (!answer->causes.count) return;
    int64_t explained = 0;
    for (size_t i = 0; i < answer->clues.count; i++)
        if (answer->clues.items[i].kind == CLUE_REFRESH) excess -= answer->clues.items[i].excess;
    for (size_t i = 0; i < LESSER(answer->causes.count, 2); i++)
        explained += answer->causes.items[i].excess;
    if (explained < excess / 2) find_common_ground(self, compared, answer, excess);
    find_saving(self, compared, answer);
}
