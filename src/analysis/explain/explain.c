// Ranks the causes of a frame, and groups the frames that share one.
#include "analysis/explain/inquiry.h"
#include "analysis/frames.h"
#include "base/hash.h"

enum {
    CAUSE_LIMIT = 5,
    WAITS_FOLLOWED = 4, // of one path: its longest stretches
    THREADS_TRIED = 64  // in the search for the one that runs the frames
};

// ---- Ranking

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

bool find_zone_at(inquiry *self, uint32_t track, int64_t start, uint32_t depth, trace_zone *found) {
    zone_filter filter = ANY_ZONE;
    filter.starts = (time_range){start, start + 1};
    track_list tracks = {&track, 1, 1};
    zone_cursor cursor;
    zone_cursor_start(&cursor, self->asking, &tracks, filter, WALK_FORWARD);
    bool exists = false;
    // Zones of no length may start at the same moment, and end first.
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));)
        if (zone->depth == depth) *found = *zone, exists = true;
    zone_cursor_end(&cursor);
    return exists;
}

// The outermost zone that overlaps a moment of the frame, or 0.
static uint32_t site_at(inquiry *self, uint32_t track, int64_t time) {
    if (!jd_overlaps(self->around.frame.time, time, time)) return 0;
    path_tree paths = {0};
    range_paths(self->asking, &(track_list){&track, 1, 1}, (time_range){time, time + 1}, &paths);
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
        if (sum > facts->longest_self) longest = at, facts->longest_self = sum;
    }
    if (!longest) return;
    found->zone = (trace_zone){.start = longest->time.from, .end = longest->time.to};
    if (longest->path) {
        find_zone_at(self, found->thread, longest->zone_start, longest->depth, &found->zone);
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
            on_path->threads += on_path->last_thread != thread;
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
    for (uint32_t i = 1; i < compared.rows.count; i++) {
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
        clue *link = add_clue(&found.clues, CLUE_AWAITED, path.weight);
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
    clue *told = add_clue(&waiter->clues, CLUE_WORKER, blamed ? blamed : states[STATE_PREEMPTED]);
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
        if (!has_clue(&waiter->clues, CLUE_WORKER))
            tell_of_worker(self, waiter, worker, &waits, blamed);
        ARRAY_FREE(waits);
    }
    ARRAY_FREE(longest);
}

// ---- One frame

static void free_clues(clue_array *clues) {
    for (size_t i = 0; i < clues->count; i++) ARRAY_FREE(clues->items[i].text);
    ARRAY_FREE(*clues);
}

static void free_cause(cause *found) {
    ARRAY_FREE(found->path);
    ARRAY_FREE(found->text);
    free_clues(&found->clues);
}

static int greatest_excess_first(const void *a, const void *b) {
    return ORDER(((const cause *)b)->excess, ((const cause *)a)->excess);
}

static void rank_causes(inquiry *self, contrast *compared, explanation *answer) {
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
    ARRAY_SORT(answer->causes, greatest_excess_first);
    while (answer->causes.count > CAUSE_LIMIT ||
           (answer->causes.count && ARRAY_LAST(answer->causes).excess <= 0))
        free_cause(&answer->causes.items[--answer->causes.count]);
}

static void add_answer(inquiry *self, uint64_t number, explanations *found) {
    if (!find_neighbourhood(self->asking, found->set, number, &self->around)) return;
    explanation answer = {.frame = self->around.frame, .thread = self->thread};
    if (self->around.count) {
        contrast compared = compare_with_neighbours(self, &(track_list){&self->thread, 1, 1});
        find_missed_refresh(self, &compared, &answer);
        rank_causes(self, &compared, &answer);
        find_frame_clues(self, found->set, &compared, &answer);
        contrast_free(&compared);
    }
    find_notes(self, &answer);
    ARRAY_PUSH(found->answers, answer);
}

// Where a trace does not say, it is the thread that starts a zone soonest after the frames do.
static uint32_t guess_frame_thread(query *asking, uint32_t set) {
    const catalog *all = trace_catalog(asking->file);
    uint32_t process = catalog_get_track(all, set)->process, best = 0;
    neighbourhood around = {0};
    find_neighbourhood(asking, set, frame_count(asking->file, set) / 2, &around);
    int64_t least = INT64_MAX;
    for (uint32_t id = 1, tried = 0; id < catalog_end(all, TABLE_TRACKS) && tried < THREADS_TRIED;
         id++) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->kind != TRACK_THREAD || track->parent || !trace_extent(asking->file, id) ||
            (process && track->process != process))
            continue;
        tried++;
        int64_t delay = 0;
        for (size_t i = 0; i < around.count; i++) {
            time_range frame = around.neighbours[i];
            trace_zone next = {.start = frame.to};
            find_neighbour_zone(asking, &(track_list){&id, 1, 1}, NULL,
                                &(trace_zone){.start = frame.from}, WALK_FORWARD, &next);
            delay += LESSER(next.start, frame.to) - frame.from;
        }
        if (delay < least) best = id, least = delay;
    }
    return best;
}

static inquiry start_inquiry(query *asking, uint32_t set) {
    inquiry self = {.asking = asking, .catalog = trace_catalog(asking->file)};
    self.thread = find_marking_thread(self.catalog, set);
    if (!self.thread) self.thread = guess_frame_thread(asking, set);
    return self;
}

explanations explain_frame(query *asking, uint32_t set, uint64_t number) {
    explanations found = {.set = set, .is_of_one_frame = true};
    inquiry self = start_inquiry(asking, set);
    add_answer(&self, number, &found);
    jd_map_free(&self.namesakes);
    return found;
}

// ---- Many frames

// A lock, a fence or a busy machine is one cause in whichever zone it strikes.
static uint64_t signature_of(const explanation *answer) {
    if (has_clue(&answer->clues, CLUE_PREEMPTED)) return jd_pair(1 + CLUE_PREEMPTED, 0);
    if (!answer->causes.count) return 0;
    const cause *first = &answer->causes.items[0];
    uint64_t signature = first->kind;
    for (size_t i = 0; i < first->path.count; i++)
        signature = jd_hash_word(signature + first->path.items[i]);
    for (size_t i = 0; i < first->clues.count; i++) {
        const clue *told = &first->clues.items[i];
        uint64_t mark = jd_pair(1 + told->kind, told->name);
        bool is_anywhere =
            told->kind == CLUE_PROFILER || told->kind == CLUE_LOCK || told->kind == CLUE_FENCE ||
            (told->kind == CLUE_PREEMPTED && first->kind != MORE_CALLS && first->kind != RARE_PATH);
        bool prevails = told->excess >= first->excess - first->excess / 4;
        if (is_anywhere && prevails) return mark;
        if (told->kind == CLUE_SCRIPT || (told->kind == CLUE_SLEEPING && prevails))
            signature = jd_hash_word(signature + mark);
    }
    return signature;
}

static int longest_first(const void *left, const void *right) {
    const rated_frame *a = left, *b = right;
    int order = ORDER(length_of_range(b->time), length_of_range(a->time));
    return order ? order : ORDER(a->number, b->number);
}

explanations explain_hitches(query *asking, uint32_t set, time_range range, size_t most) {
    hitch_survey survey = find_hitches(asking, set, range);
    explanations found = {.set = set, .frames = survey.frames, .hitches = survey.hitches.count};
    if (survey.frames && !survey.hitches.count) ARRAY_PUSH(survey.hitches, survey.longest);
    ARRAY_SORT(survey.hitches, longest_first);
    inquiry self = start_inquiry(asking, set);
    for (size_t i = 0; i < LESSER(survey.hitches.count, most); i++)
        add_answer(&self, survey.hitches.items[i].number, &found);
    jd_map_free(&self.namesakes);
    ARRAY_FREE(survey.hitches);

    jd_map leaders = {0};
    for (size_t i = 0; i < found.answers.count; i++) {
        uint64_t signature = signature_of(&found.answers.items[i]);
        if (!jd_map_get(&leaders, signature)) jd_map_put(&leaders, signature, i + 1);
        found.answers.items[i].group = (size_t)jd_map_get(&leaders, signature) - 1;
    }
    jd_map_free(&leaders);
    return found;
}

static void free_notes(frame_notes *notes) {
    for (size_t i = 0; i < notes->count; i++) ARRAY_FREE(notes->items[i].text);
    ARRAY_FREE(*notes);
}

void explanations_free(explanations *found) {
    for (size_t i = 0; i < found->answers.count; i++) {
        explanation *answer = &found->answers.items[i];
        for (size_t k = 0; k < answer->causes.count; k++) free_cause(&answer->causes.items[k]);
        ARRAY_FREE(answer->causes);
        free_clues(&answer->clues);
        free_notes(&answer->arguments);
        free_notes(&answer->messages);
        free_notes(&answer->bookmarks);
    }
    ARRAY_FREE(found->answers);
}
