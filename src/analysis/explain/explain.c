// Chooses the frames to explain, and groups those that share a cause.
#include <inttypes.h>

#include "analysis/explain/inquiry.h"
#include "analysis/frames.h"
#include "base/hash.h"
#include "store/events/cursor.h"
#include "store/events/stacks.h"

// In the search for the one that runs the frames.
enum { THREADS_TRIED = 64 };
enum { OTHER_SETS_NAMED = 3 };

// ---- One frame

// The hooks' zones have no place in a source.
static bool has_own_zones(const inquiry *self, const path_tree *paths) {
    if (!trace_event_count(self->asking->file, &stack_sample_events)) return true;
    for (uint32_t i = 1; i < paths->count; i++)
        if (catalog_get_site(self->catalog, paths->nodes[i].site)->file) return true;
    return false;
}

static uint32_t find_frame_track(inquiry *self) {
    for (size_t i = 0; nth_clue_finder(i); i++) {
        const clue_finder *finder = nth_clue_finder(i);
        uint32_t track = finder->find_frame_track ? finder->find_frame_track(self) : 0;
        if (track) return track;
    }
    return self->thread;
}

static void add_answer(inquiry *self, uint64_t number, explanations *found) {
    if (!find_neighbourhood(self->asking, found->set, number, &self->around)) return;
    uint32_t marking_thread = self->thread;
    self->thread = find_frame_track(self);
    explanation answer = {.frame = self->around.frame, .thread = self->thread};
    self->has_own_zones = true;
    if (self->around.count) {
        contrast compared = compare_with_neighbours(self, ONE_TRACK(self->thread));
        self->has_own_zones = has_own_zones(self, &compared.paths);
        find_missed_refresh(self, &compared, &answer);
        rank_causes(self, &compared, &answer);
        find_frame_clues(self, found->set, &compared, &answer);
        contrast_free(&compared);
    }
    find_notes(self, &answer);
    ARRAY_PUSH(found->answers, answer);
    self->thread = marking_thread;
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
            find_neighbour_zone(asking, ONE_TRACK(id), NULL, &(trace_zone){.start = frame.from},
                                WALK_FORWARD, &next);
            delay += LESSER(next.start, frame.to) - frame.from;
        }
        if (delay < least) {
            best = id;
            least = delay;
        }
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

static uint64_t mark_of(const clue_kind *kind, uint32_t name) {
    return jd_hash_word((uintptr_t)kind) + name;
}

// A lock, a fence or a busy machine is one cause in whichever zone it strikes.
static uint64_t signature_of(const explanation *answer) {
    if (find_clue(&answer->clues, &preempted_clue)) return mark_of(&preempted_clue, 0);
    if (!answer->causes.count) return 0;
    const cause *first = &answer->causes.items[0];
    uint64_t signature = jd_pair(first->code.function, first->kind);
    for (size_t i = 0; i < first->path.count; i++)
        signature = jd_hash_word(signature + first->path.items[i]);
    for (size_t i = 0; i < first->clues.count; i++) {
        const clue *told = &first->clues.items[i];
        uint64_t mark = mark_of(told->kind, told->name);
        bool is_anywhere =
            told->kind->is_anywhere || (told->kind == &preempted_clue &&
                                        first->kind != MORE_CALLS && first->kind != RARE_PATH);
        bool prevails = told->excess >= first->excess - first->excess / 4;
        if (is_anywhere && prevails) return mark;
        if (told->kind->parts_groups || (told->kind == &sleeping_clue && prevails))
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
    put_tail(&self, set, range, &found.tail);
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

static int64_t longest_of(const rated_frames *frames) {
    int64_t longest = 0;
    for (size_t i = 0; i < frames->count; i++)
        longest = GREATER(longest, length_of_range(frames->items[i].time));
    return longest;
}

void note_other_sets(query *asking, time_range range, explanations *found) {
    const catalog *all = trace_catalog(asking->file);
    jd_buffer *text = &found->elsewhere;
    int64_t told = found->answers.count ? length_of_range(found->answers.items[0].frame.time) : 0;
    size_t sets = 0;
    for (uint32_t id = 0;
         sets <= OTHER_SETS_NAMED && (id = catalog_next_track(all, TRACK_FRAMES, id));) {
        const catalog_track *track = catalog_get_track(all, id);
        if (id == found->set) continue;
        rated_frames hitches = find_hitches(asking, id, range).hitches;
        size_t count = hitches.count;
        int64_t longest = longest_of(&hitches);
        ARRAY_FREE(hitches);
        if (!count) continue;
        const catalog_process *process = catalog_get_process(all, track->process);
        jd_put_format(text, sets ? ", " : "Other frames have hitches: ");
        if (sets++ == OTHER_SETS_NAMED) jd_put_format(text, "and more");
        else
            jd_put_format(text, "%s in the set %s of %s (pid %" PRIu32 ")", COUNT(count),
                          catalog_track_name(all, id), catalog_string(all, process->name),
                          process->pid);
        // Among a server's workers, the one that stalled need not be the busiest.
        if (sets <= OTHER_SETS_NAMED && longest / 2 > told)
            jd_put_format(text, " of up to %s", DURATION(longest));
    }
    if (sets) jd_put_format(text, ". --process and --frame-set choose them.");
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
    ARRAY_FREE(found->tail);
    ARRAY_FREE(found->elsewhere);
}
