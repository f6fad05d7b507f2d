// What `explain` says of the code that ran and waited during a cause.
#include "features/sampling/own_code.h"
#include "features/sampling/words.h"
#include "store/events/cursor.h"

enum {
    USUAL_FRAMES = 8,
    SURE_EXCESS_NS = 3000000 // more than a few stray samples
};

static const clue_kind script_clue = {"script", .is_estimate = true, .parts_groups = true};
static const clue_kind native_clue = {"native", .is_estimate = true};

// ---- Other threads

// Adds such as " while it ran parse (level.c:40)", if the trace knows.
static void put_doings(inquiry *self, jd_buffer *text, uint32_t thread, const stretch_array *during,
                       const char *lead) {
    const catalog *all = self->catalog;
    stack_excess work = find_stack_excess(self, thread, OF_WORK, during, NULL, 0);
    stack_excess waits = find_stack_excess(self, thread, OF_WAITS, during, NULL, 0);
    const stack_excess *most = work.excess >= waits.excess ? &work : &waits;
    if (!matters(most->excess, overlap_with(during, ALL_TIME))) return;
    jd_put_format(text, most == &work ? "%s ran " : "%s waited", lead);
    if (most == &waits) {
        put_awaited(text, all, &waits.wait);
        jd_put_format(text, ", in ");
    }
    put_code(text, all, code_of_stack(all, most->stack));
}

static void put_other_party(inquiry *self, jd_buffer *text, const thread_wait *wait) {
    time_range frame = self->around.frame.time;
    stretch during = {.time = {GREATER(wait->start, frame.from), LESSER(wait->end, frame.to)}};
    jd_put_format(text, " ");
    size_t start = text->count;
    put_track_name(text, self->catalog, wait->ended_by);
    if (strncmp(text_of(text) + start, "the ", strlen("the ")) == 0) text->items[start] = 'T';
    jd_put_format(text, wait->kind == WAIT_LOCK   ? " held it"
                        : wait->kind == WAIT_JOIN ? " ended"
                                                  : " woke it");
    put_doings(self, text, wait->ended_by, &(stretch_array){&during, 1, 1},
               wait->kind == WAIT_LOCK ? " while it" : " after it");
    jd_put_format(text, ".");
}

static void tell_of_preemption(inquiry *self, cause *found, const path_times *times) {
    clue *told = find_clue(&found->clues, &preempted_clue);
    int64_t time;
    thread_wait wait =
        told ? find_preemption(self, found->thread, &times->here, &time) : (thread_wait){0};
    if (!told || !matters(time, told->excess)) return;
    jd_put_format(&told->text, " For %s, its processor went to ", DURATION(time));
    told->track = wait.ended_by;
    if (wait.ended_by) {
        put_track_name(&told->text, self->catalog, wait.ended_by);
        put_doings(self, &told->text, wait.ended_by, &times->here, ", which");
    } else {
        jd_put_format(&told->text, "the program %s", catalog_string(self->catalog, wait.object));
    }
    jd_put_format(&told->text, ".");
}

// ---- Stacks

// Without zones, nothing else says how long the function usually takes.
static void put_time(const inquiry *self, jd_buffer *text, const stack_excess *of) {
    if (self->has_own_zones || of->usual < of->excess / 10)
        jd_put_format(text, "%s", DURATION(of->excess));
    else
        jd_put_format(text, "%s instead of %s", DURATION(of->usual + of->excess),
                      DURATION(of->usual));
}

// It takes the place of what the thread's states alone have said.
static void tell_of_wait(inquiry *self, cause *found, const stack_excess *waits) {
    const catalog *all = self->catalog;
    if (!matters(waits->excess, found->excess)) return;
    clue *told = find_clue(&found->clues, &sleeping_clue);
    if (!told) told = add_clue(&found->clues, &sleeping_clue, 0);
    told->excess = LESSER(waits->excess, found->excess);
    told->code = code_of_stack(all, waits->stack);
    told->name = told->code.function;
    told->track = waits->wait.ended_by;
    told->text.count = 0;
    put_code(&told->text, all, told->code);
    jd_put_format(&told->text, " waited ");
    put_time(self, &told->text, waits);
    put_awaited(&told->text, all, &waits->wait);
    jd_put_format(&told->text, ".");
    if (told->track) put_other_party(self, &told->text, &waits->wait);
}

static void tell_of_work(inquiry *self, cause *found, const stack_excess *work) {
    const catalog *all = self->catalog;
    clue *told = account_for(found, &native_clue, work->excess);
    if (!told) return;
    told->code = code_of_stack(all, work->stack);
    told->name = told->code.function;
    if (self->has_own_zones) {
        jd_put_format(&told->text, " was sampled in ");
        put_code(&told->text, all, told->code);
    } else {
        told->text.count = 0;
        put_code(&told->text, all, told->code);
        jd_put_format(&told->text, " ran for about ");
        put_time(self, &told->text, work);
    }
    uint32_t caller = own_part_of_stack(all, catalog_get_stack(all, work->stack)->caller);
    if (caller) {
        jd_put_format(&told->text, ", called from ");
        put_code(&told->text, all, code_of_stack(all, caller));
    }
    jd_put_format(&told->text, ".");
    put_destination(&told->text, all, work);
}

// ---- Programs with no zones of their own

static void lead_with_call(inquiry *self, cause *found) {
    const char *call = catalog_site_name(self->catalog, ARRAY_LAST(found->path));
    found->text.count = 0;
    if (found->thread != self->thread) {
        jd_put_format(&found->text, "On ");
        put_track_name(&found->text, self->catalog, found->thread);
        jd_put_format(&found->text, ", ");
    }
    put_code(&found->text, self->catalog, found->code);
    jd_put_format(&found->text, " %s, in ", purpose_of_call(call));
    if (found->usage.calls > 1)
        jd_put_format(&found->text, "%s calls of ", COUNT(found->usage.calls));
    jd_put_format(&found->text, "%s.", call);
}

// The cause is the call path of the samples, and its sentence that of its weightiest clue.
static void lead_with_stack(inquiry *self, cause *found, uint32_t stack) {
    const catalog *all = self->catalog;
    const clue *lead = NULL;
    for (size_t i = 0; i < found->clues.count; i++) {
        const clue *each = &found->clues.items[i];
        if (each->code.function == found->code.function && (!lead || each->excess > lead->excess))
            lead = each;
    }
    if (!lead) return;
    found->text.count = 0;
    jd_put_format(&found->text, "%s", text_of(&lead->text));
    size_t depth = 0;
    for (uint32_t at = stack; at && depth < DEPTH_LIMIT; at = catalog_get_stack(all, at)->caller)
        depth++;
    ARRAY_COVER(found->path, depth - 1);
    for (; depth; stack = catalog_get_stack(all, stack)->caller)
        found->path.items[--depth] = catalog_stack_location(all, stack)->site;
}

// ---- Flame charts

// For a script, and for a trace that has no more of its native samples than their zones.
static bool find_charted(inquiry *self, cause *found, const path_times *times, track_kind kind) {
    const catalog *all = self->catalog;
    activity stacks = weigh_activity(self, found->thread, kind, times);
    int64_t weight;
    uint32_t path = heaviest_subtree(&stacks.paths, &stacks.excess, &weight);
    clue *told =
        path ? account_for(found, kind == TRACK_SCRIPT ? &script_clue : &native_clue, weight)
             : NULL;
    if (told) {
        const path_node *nodes = stacks.paths.nodes;
        found->code = told->code = code_of_site(all, nodes[path].site);
        told->name = told->code.function;
        jd_put_format(&told->text, " was sampled in %s",
                      kind == TRACK_SCRIPT ? "the script function " : "");
        put_code(&told->text, all, told->code);
        // From inside a library, the caller worth naming is the first that has its source.
        uint32_t caller = nodes[path].parent, known = caller;
        while (known && !catalog_get_site(all, nodes[known].site)->line)
            known = nodes[known].parent;
        if (caller) {
            jd_put_format(&told->text, known && known != caller ? ", under " : ", called from ");
            put_code(&told->text, all, code_of_site(all, nodes[known ? known : caller].site));
        }
        jd_put_format(&told->text, ".");
    }
    activity_free(&stacks);
    return told != NULL;
}

// ---- All of them

// Their mean is taken, so no other hitch may be among them.
static size_t read_usual_stretches(inquiry *self, const cause *found, stretch_array *usual) {
    const neighbourhood *around = &self->around;
    int64_t typical = around->frame.typical;
    time_range plain[NEIGHBOURS];
    size_t known = 0;
    for (size_t i = 0; i < around->count; i++)
        if (length_of_range(around->neighbours[i]) <= typical + typical / 5)
            plain[known++] = around->neighbours[i];
    size_t count = LESSER(known, USUAL_FRAMES);
    for (size_t i = 0; i < count; i++)
        usual[i] = stretches_of_cause(self, found, plain[i * known / count]);
    return count;
}

static void find_code(inquiry *self, cause *found, const path_times *times, bool is_explained) {
    const trace *file = self->asking->file;
    if (!trace_event_count(file, &stack_sample_events) && !trace_event_count(file, &wait_events)) {
        if (!is_explained && !find_charted(self, found, times, TRACK_SCRIPT))
            find_charted(self, found, times, TRACK_NATIVE);
        return;
    }
    stretch_array usual[USUAL_FRAMES];
    // Time that is next to nothing in a usual frame need not be set against one.
    bool is_rare = found->usage.typical_self < found->excess / 50;
    size_t count = is_rare ? 0 : read_usual_stretches(self, found, usual);
    stack_excess work = find_stack_excess(self, found->thread, OF_WORK, &times->here, usual, count);
    stack_excess waits =
        find_stack_excess(self, found->thread, OF_WAITS, &times->here, usual, count);
    for (size_t i = 0; i < count; i++) ARRAY_FREE(usual[i]);

    // A stop holds up whatever the thread was waiting for too, which is then not to blame.
    if (waits.wait.kind == WAIT_STOPPED && waits.excess > found->excess / 2 &&
        found->thread == self->thread) {
        if (is_explained) free_clues(&found->clues);
        is_explained = false;
    }

    // A thread that was preempted has few samples for its excess, but those are all its work.
    const clue *preempted = find_clue(&found->clues, &preempted_clue);
    int64_t own = found->excess - (preempted ? preempted->excess : 0);
    const stack_excess *most = work.excess >= waits.excess ? &work : &waits;
    // Any stack from within a hooked call tells who made it.
    bool is_hooked_call = !self->has_own_zones && found->kind != NO_ZONE && most->excess > 0;
    if (is_hooked_call ||
        (most->excess >= LESSER(found->excess / 10, SURE_EXCESS_NS) && matters(most->excess, own)))
        found->code = code_of_stack(self->catalog, most->stack);
    if (!is_explained) {
        tell_of_preemption(self, found, times);
        tell_of_wait(self, found, &waits);
        // Under a script, the native stacks show only its interpreter.
        if (!find_charted(self, found, times, TRACK_SCRIPT)) tell_of_work(self, found, &work);
    }
    if (self->has_own_zones || !found->code.function) return;
    if (found->kind == NO_ZONE) lead_with_stack(self, found, most->stack);
    else lead_with_call(self, found);
}

// ---- A cause for each function

// The cause that has the time in no zone, or NULL.
static cause *find_own_time(const explanation *answer) {
    for (size_t i = 0; i < answer->causes.count; i++)
        if (answer->causes.items[i].kind == NO_ZONE) return &answer->causes.items[i];
    return NULL;
}

// Not if something other than stacks accounts for it. On a busy machine, added work brings several
// times as much preemption with it.
static bool may_divide(const cause *whole) {
    int64_t most_preempted = whole->excess - whole->excess / (whole->code.function ? 10 : 2);
    for (size_t i = 0; i < whole->clues.count; i++) {
        const clue *told = &whole->clues.items[i];
        bool is_slight = told->kind == &preempted_clue && told->excess <= most_preempted;
        if (told->kind != &native_clue && told->kind != &sleeping_clue && !is_slight) return false;
    }
    return whole->code.function || !whole->clues.count;
}

static stack_parts divide_own_time(inquiry *self, const cause *blank, int64_t excess,
                                   int64_t *preempted) {
    const neighbourhood *around = &self->around;
    stretch_array here = stretches_of_cause(self, blank, around->frame.time), usual[USUAL_FRAMES];
    size_t count = read_usual_stretches(self, blank, usual);
    int64_t least = GREATER(LESSER(excess / 10, SURE_EXCESS_NS), LEAST_SAMPLED_NS);
    stack_parts parts = divide_stack_excess(self, self->thread, &here, usual, count, least);
    path_times times = {.here = here};
    if (count) times.usual = usual[count / 2];
    int64_t states[THREAD_STATES];
    weigh_states(self, self->thread, &times, states);
    *preempted = GREATER(states[STATE_PREEMPTED], 0);
    for (size_t i = 0; i < count; i++) ARRAY_FREE(usual[i]);
    ARRAY_FREE(here);
    return parts;
}

static bool is_limiter(inquiry *self, const stack_excess *gain) {
    uint32_t site = catalog_stack_location(self->catalog, gain->stack)->site;
    bool sleeps = gain->sort == OF_WAITS && gain->wait.kind == WAIT_SLEEP;
    return gain->usual && (sleeps || sounds_like_limiter(self->catalog, site)) &&
           fits_missed_refresh(self, gain->usual + gain->excess, gain->usual);
}

static cause cause_of_part(inquiry *self, cause found, const stack_excess *gain) {
    found.excess = gain->excess;
    found.usage = (path_usage){.self = gain->usual + gain->excess, .typical_self = gain->usual};
    found.code = code_of_stack(self->catalog, gain->stack);
    if (gain->sort == OF_WAITS) tell_of_wait(self, &found, gain);
    else tell_of_work(self, &found, gain);
    lead_with_stack(self, &found, gain->stack);
    return found;
}

static int64_t work_of(const cause *found) {
    const clue *work = find_clue(&found->clues, &native_clue);
    return work ? work->excess : 0;
}

// Functions are preempted about in proportion to their work. One that had nearly all of that also
// gets the words on who had the processor.
static void share_preemption(cause *whole, int64_t preempted, cause *heirs, size_t count) {
    clue *told = find_clue(&whole->clues, &preempted_clue);
    int64_t work = 0;
    for (size_t i = 0; i < count; i++) work += work_of(&heirs[i]);
    for (size_t i = 0; i < count; i++) {
        double fraction = i == 0 ? 1 : 0;
        if (work) fraction = (double)work_of(&heirs[i]) / (double)work;
        int64_t held_up = (int64_t)(fraction * (double)preempted);
        heirs[i].excess += held_up;
        heirs[i].usage.self += held_up;
        if (told && fraction > 0.9) {
            ARRAY_PUSH(heirs[i].clues, *told);
            told->text = (jd_buffer){0};
        } else if (held_up > heirs[i].excess / 10) {
            jd_put_format(&add_clue(&heirs[i].clues, &preempted_clue, held_up)->text,
                          "About %s of that was off the CPU: the thread was preempted by other "
                          "work.",
                          DURATION(held_up));
        }
    }
}

static void replace_own_time(inquiry *self, explanation *answer, const cause *blank,
                             const stack_parts *parts, int64_t preempted) {
    cause whole = {0}, *place = find_own_time(answer);
    if (place) {
        whole = *place;
        *place = answer->causes.items[--answer->causes.count];
    }
    size_t first = answer->causes.count;
    bool has_limiter = false;
    jd_buffer name = {0};
    for (size_t i = 0; i < parts->gains.count; i++) {
        const stack_excess *gain = &parts->gains.items[i];
        // A sample more or less is chance, unless the clock says that there is time to account for.
        bool is_sure = gain->excess >= GREATER(2 * gain->grain, LEAST_HITCH_NS);
        if (!has_limiter && is_limiter(self, gain)) {
            has_limiter = true;
            put_code(&name, self->catalog, code_of_stack(self->catalog, gain->stack));
            add_refresh_clue(answer, text_of(&name), gain->excess);
        } else if (is_sure || (place && answer->causes.count == first)) {
            ARRAY_PUSH(answer->causes, cause_of_part(self, *blank, gain));
        }
    }
    bool has_parts = answer->causes.count > first;
    if (has_parts)
        share_preemption(&whole, preempted, &answer->causes.items[first],
                         answer->causes.count - first);
    free_cause(&whole);
    keep_greatest_causes(answer);

    const stack_excess *saving = &parts->saving;
    name.count = 0;
    if (has_parts && saving->excess > 2 * saving->grain) {
        if (saving->sort == OF_WAITS) jd_put_format(&name, "The wait in ");
        put_code(&name, self->catalog, code_of_stack(self->catalog, saving->stack));
        add_saving_clue(answer, text_of(&name), saving->excess, saving->excess + saving->usual);
    }
    ARRAY_FREE(name);
}

// Several functions may have had a hand in a hitch, and a limiter hides its usual sleep of them.
static void find_functions(inquiry *self, uint32_t set, explanation *answer, int64_t excess) {
    (void)set;
    cause *whole = find_own_time(answer);
    if (self->has_own_zones || (whole && !may_divide(whole))) return;
    cause blank = {.thread = self->thread, .kind = NO_ZONE};
    blank.zone = (trace_zone){.start = answer->frame.time.from, .end = answer->frame.time.to};
    if (whole) blank.zone = whole->zone;
    int64_t preempted;
    stack_parts parts = divide_own_time(self, &blank, excess, &preempted);
    int64_t covered = preempted;
    for (size_t i = 0; i < parts.gains.count; i++) covered += parts.gains.items[i].excess;
    if (parts.gains.count && (!whole || covered >= whole->excess / 2))
        replace_own_time(self, answer, &blank, &parts, preempted);
    ARRAY_FREE(parts.gains);
}

const clue_finder sampling_clues = {.find_code = find_code, .find_in_frame = find_functions};
