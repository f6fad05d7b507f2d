#include "compare/problems/problems.h"

// A pattern that matches the runs of both builds would otherwise pass any slowdown.
static void find_shared_runs(const build_runs *runs, problem_array *found) {
    for (size_t h = 0; h < runs->sides[HEAD].count; h++)
        for (size_t b = 0; b < runs->sides[BASE].count; b++) {
            const build_run *head = &runs->sides[HEAD].items[h],
                            *base = &runs->sides[BASE].items[b];
            if (head->fingerprint != base->fingerprint) continue;
            ARRAY_PUSH(*found, jd_make_text("the head's %s is the same run as the base's %s, which "
                                            "hides a change; give each build its own runs",
                                            head->path, base->path));
        }
}

static bool is_any_crowded(const build_runs *runs) {
    for (side which = BASE; which < SIDES; which++)
        for (size_t i = 0; i < runs->sides[which].count; i++)
            if (runs->sides[which].items[i].is_crowded) return true;
    return false;
}

// Whether the runs of a side all have to have the frames. The head may bring new ones, unless they
// could be taken for a namesake's. A process without frames may come and go in the base.
static bool is_required(const matching *matched, const matched_frames *frames, side which) {
    const build_runs *runs = matched->runs;
    size_t base_runs = runs->sides[BASE].count;
    if (!frames->process->is_chosen) return false;
    if (!frames->first->name)
        return base_runs && frames->counts[BASE] == base_runs && !is_any_crowded(runs);
    if (which == HEAD || frames->counts[BASE]) return true;
    return frames->process->has_namesakes && !frames->process->in[BASE][0];
}

// A set that has another name in a run is compared all the same, but is not shown to be the same.
static bool is_in_run(const matched_frames *frames, side which, size_t run_index) {
    return frames->in[which][run_index] &&
           frames->in[which][run_index]->name == frames->first->name;
}

static void find_absence(const matching *matched, const matched_frames *frames, side which,
                         problem_array *found) {
    size_t lacking = 0, first = 0;
    for (size_t i = matched->runs->sides[which].count; i-- > 0;) {
        if (is_in_run(frames, which, i)) continue;
        lacking++;
        first = i;
    }
    if (!lacking || !is_required(matched, frames, which)) return;
    jd_buffer text = {0};
    char *what = describe_frames(matched, frames);
    jd_put_format(&text, "%s has no match in the %s's %s", what, side_names[which],
                  matched->runs->sides[which].items[first].path);
    if (lacking > 1) jd_put_format(&text, " and %zu more", lacking - 1);
    jd_put_format(&text, "; --process and --frame-set choose what to compare");
    free(what);
    ARRAY_PUSH(*found, (char *)text.items);
}

void find_flaws(const matching *matched, problem_array *found) {
    const build_runs *runs = matched->runs;
    for (side which = BASE; which < SIDES; which++)
        for (size_t i = 0; i < runs->sides[which].count; i++) {
            const char *flaw = runs->sides[which].items[i].flaw;
            if (flaw) ARRAY_PUSH(*found, jd_copy_text(flaw));
        }
    find_shared_runs(runs, found);
    for (size_t i = 0; i < matched->frames.count; i++)
        for (side which = BASE; which < SIDES; which++)
            find_absence(matched, &matched->frames.items[i], which, found);
}
