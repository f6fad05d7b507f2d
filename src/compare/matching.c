#include "compare/matching.h"

#include <string.h>

// ---- Likeness

static bool has_frames(const run_process *process) { return process->sets.count > 0; }

// Whether they share at least half of the names of zones that either has. A build may add some.
static bool have_like_zones(const run_process *a, const run_process *b) {
    size_t shared = 0, i = 0, k = 0;
    while (i < a->activity.tallies.count && k < b->activity.tallies.count) {
        uint32_t left = a->activity.tallies.items[i].name;
        uint32_t right = b->activity.tallies.items[k].name;
        if (left == right) shared++;
        if (left <= right) i++;
        if (right <= left) k++;
    }
    return 2 * shared >= GREATER(a->activity.tallies.count, b->activity.tallies.count);
}

// What two processes need to have in common to be taken for one.
typedef struct {
    bool name;
    bool framing; // both have frames, or neither has
    bool zones;
    bool count;        // of frames
    bool is_exclusive; // and neither has that in common with a third that is still unmatched
} likeness;

// They are tried in turn. Two builds of a program often have different names.
static const likeness likenesses[] = {
    {.name = true, .framing = true, .zones = true, .count = true},
    {.name = true, .framing = true, .zones = true},
    {.name = true, .framing = true, .is_exclusive = true},
    {.name = true, .is_exclusive = true},
    {.framing = true, .zones = true, .count = true},
    {.framing = true, .zones = true},
};

static bool are_alike(const run_process *a, const run_process *b, const likeness *wanted) {
    if (wanted->name && a->name != b->name) return false;
    if (wanted->framing && has_frames(a) != has_frames(b)) return false;
    if (wanted->count && main_frames(a)->count != main_frames(b)->count) return false;
    return !wanted->zones || have_like_zones(a, b);
}

// ---- The processes of one run

typedef struct {
    matching *matched;
    side which;
    size_t run_index;
    ARRAY(const run_process *) left; // the fastest first; NULL once it is matched
} run_matcher;

static const run_process **slot_of(const run_matcher *self, size_t known) {
    return &self->matched->processes.items[known].in[self->which][self->run_index];
}

static void join(run_matcher *self, size_t known, size_t candidate) {
    *slot_of(self, known) = self->left.items[candidate];
    self->left.items[candidate] = NULL;
}

static bool has_rival(const run_matcher *self, size_t known, size_t candidate,
                      const likeness *wanted) {
    const matched_process *all = self->matched->processes.items;
    for (size_t i = 0; i < self->left.count; i++)
        if (i != candidate && self->left.items[i] &&
            are_alike(all[known].first, self->left.items[i], wanted))
            return true;
    for (size_t i = 0; i < self->matched->processes.count; i++)
        if (i != known && !*slot_of(self, i) &&
            are_alike(all[i].first, self->left.items[candidate], wanted))
            return true;
    return false;
}

// Both lists are in order of pace, so of processes that nothing else tells apart, the fastest is
// set against the fastest.
static void match_alike(run_matcher *self, const likeness *wanted) {
    for (size_t known = 0; known < self->matched->processes.count; known++) {
        const run_process *model = self->matched->processes.items[known].first;
        for (size_t i = 0; i < self->left.count && !*slot_of(self, known); i++) {
            if (!self->left.items[i] || !are_alike(model, self->left.items[i], wanted)) continue;
            if (wanted->is_exclusive && has_rival(self, known, i, wanted)) break;
            join(self, known, i);
        }
    }
}

// Where each run has one program to compare, that is the one, whatever it is like.
static void match_sole(run_matcher *self, const build_run *own_run) {
    const matching *matched = self->matched;
    bool needs_frames = matched->runs->has_frames;
    size_t known_count = 0, known = 0, own_count = 0;
    for (size_t i = 0; i < matched->processes.count; i++) {
        if (needs_frames && !has_frames(matched->processes.items[i].first)) continue;
        known_count++;
        known = i;
    }
    for (size_t i = 0; i < own_run->processes.count; i++)
        if (!needs_frames || has_frames(&own_run->processes.items[i])) own_count++;
    if (known_count != 1 || own_count != 1) return;
    for (size_t i = 0; i < self->left.count && !*slot_of(self, known); i++)
        if (self->left.items[i] && (!needs_frames || has_frames(self->left.items[i])))
            join(self, known, i);
}

static int fastest_first(const void *a, const void *b) {
    return ORDER(pace_of(main_frames(*(const run_process *const *)a)),
                 pace_of(main_frames(*(const run_process *const *)b)));
}

static void match_run(matching *matched, side which, size_t index) {
    const build_run *own_run = &matched->runs->sides[which].items[index];
    run_matcher self = {matched, which, .run_index = index};
    for (size_t i = 0; i < own_run->processes.count; i++)
        ARRAY_PUSH(self.left, &own_run->processes.items[i]);
    ARRAY_SORT(self.left, fastest_first);
    for (size_t i = 0; i < COUNT_OF(likenesses); i++) match_alike(&self, &likenesses[i]);
    match_sole(&self, own_run);
    for (size_t i = 0; i < self.left.count; i++) {
        if (!self.left.items[i]) continue;
        ARRAY_PUSH(matched->processes, (matched_process){.first = self.left.items[i]});
        join(&self, matched->processes.count - 1, i);
    }
    ARRAY_FREE(self.left);
}

// ---- Naming and choosing

static int most_frames_first(const void *left, const void *right) {
    const run_process *a = ((const matched_process *)left)->first;
    const run_process *b = ((const matched_process *)right)->first;
    if (has_frames(a) != has_frames(b)) return has_frames(a) ? -1 : 1;
    int order = ORDER(main_frames(b)->count, main_frames(a)->count);
    return order ? order : ORDER(pace_of(main_frames(a)), pace_of(main_frames(b)));
}

// The head's name for it, if the head has it.
static uint32_t name_of(const matched_process *process) {
    for (size_t i = 0; i < RUN_LIMIT; i++)
        if (process->in[HEAD][i]) return process->in[HEAD][i]->name;
    return process->first->name;
}

static uint64_t namesake_key(const matching *matched, const matched_process *process) {
    return jd_pair(name_of(process), matched->runs->has_frames && has_frames(process->first));
}

static void label_processes(matching *matched) {
    jd_map totals = {0}, numbers = {0};
    for (size_t i = 0; i < matched->processes.count; i++) {
        uint64_t key = namesake_key(matched, &matched->processes.items[i]);
        jd_map_put(&totals, key, jd_map_get(&totals, key) + 1);
    }
    for (size_t i = 0; i < matched->processes.count; i++) {
        matched_process *process = &matched->processes.items[i];
        uint64_t key = namesake_key(matched, process);
        size_t number = (size_t)jd_map_get(&numbers, key) + 1;
        jd_map_put(&numbers, key, number);
        const char *name = catalog_string(&matched->runs->names.labels, name_of(process));
        if (!*name) name = "(unnamed)";
        process->has_namesakes = jd_map_get(&totals, key) > 1;
        process->label =
            process->has_namesakes ? jd_make_text("%s#%zu", name, number) : jd_copy_text(name);
    }
    jd_map_free(&totals);
    jd_map_free(&numbers);
}

static bool is_called(const matching *matched, const matched_process *process, const char *name) {
    const catalog *labels = &matched->runs->names.labels;
    return strcmp(process->label, name) == 0 ||
           strcmp(catalog_string(labels, name_of(process)), name) == 0 ||
           strcmp(catalog_string(labels, process->first->name), name) == 0;
}

static bool refuse_process(const matching *matched, const char *name, jd_error *error) {
    jd_buffer known = {0};
    for (size_t i = 0; i < matched->processes.count; i++) {
        const matched_process *process = &matched->processes.items[i];
        if (!matched->runs->has_frames || has_frames(process->first))
            jd_put_format(&known, "%s%s", known.count ? ", " : "", process->label);
    }
    jd_fail(error, "no run has a process '%s'%s; the choice is: %s", name,
            matched->runs->has_frames ? " with frames" : "",
            known.count ? (const char *)known.items : "none");
    ARRAY_FREE(known);
    return false;
}

static bool choose_processes(matching *matched, jd_error *error) {
    const text_list *names = &matched->runs->options.processes;
    for (size_t i = 0; i < matched->processes.count; i++)
        matched->processes.items[i].is_chosen = !names->count;
    for (size_t n = 0; n < names->count; n++) {
        bool is_found = false;
        for (size_t i = 0; i < matched->processes.count; i++) {
            matched_process *process = &matched->processes.items[i];
            if (!is_called(matched, process, names->items[n])) continue;
            process->is_chosen = true;
            if (!matched->runs->has_frames || has_frames(process->first)) is_found = true;
        }
        if (!is_found) return refuse_process(matched, names->items[n], error);
    }
    return true;
}

// ---- Sets of frames

// Sets match by name. A process's only set matches its only set in another run by any name.
static void add_frames(matching *matched, size_t start, const matched_process *process, side which,
                       size_t run_index, const run_frames *frames) {
    size_t at = start;
    while (at < matched->frames.count && (matched->frames.items[at].first->name != frames->name ||
                                          matched->frames.items[at].in[which][run_index]))
        at++;
    bool is_sole =
        process->in[which][run_index]->sets.count == 1 && process->first->sets.count == 1;
    if (at == matched->frames.count && is_sole && at == start + 1) at = start;
    if (at == matched->frames.count)
        ARRAY_PUSH(matched->frames, (matched_frames){process, .first = frames});
    matched->frames.items[at].in[which][run_index] = frames;
    matched->frames.items[at].counts[which]++;
}

static void match_frames(matching *matched, const matched_process *process) {
    size_t start = matched->frames.count;
    for (side which = BASE; which < SIDES; which++)
        for (size_t run_index = 0; run_index < RUN_LIMIT; run_index++) {
            const run_process *own = process->in[which][run_index];
            if (!own) continue;
            if (!has_frames(process->first))
                add_frames(matched, start, process, which, run_index, &own->totals);
            for (size_t i = 0; i < own->sets.count; i++)
                add_frames(matched, start, process, which, run_index, &own->sets.items[i]);
        }
}

bool match_runs(const build_runs *runs, matching *found, jd_error *error) {
    *found = (matching){.runs = runs};
    for (side which = BASE; which < SIDES; which++)
        for (size_t i = 0; i < runs->sides[which].count; i++) match_run(found, which, i);
    ARRAY_SORT(found->processes, most_frames_first);
    label_processes(found);
    if (!choose_processes(found, error)) return false;
    for (size_t i = 0; i < found->processes.count; i++)
        match_frames(found, &found->processes.items[i]);
    return true;
}

void matching_free(matching *found) {
    for (size_t i = 0; i < found->processes.count; i++) free(found->processes.items[i].label);
    ARRAY_FREE(found->processes);
    ARRAY_FREE(found->frames);
}

char *describe_frames(const matching *matched, const matched_frames *frames) {
    const char *name = catalog_string(&matched->runs->names.labels, frames->first->name);
    if (!frames->first->name ||
        (strcmp(name, "default") == 0 && frames->process->first->sets.count == 1))
        return jd_copy_text(frames->process->label);
    return jd_make_text("the frame set '%s' of %s", name, frames->process->label);
}
