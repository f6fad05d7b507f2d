#include "compare/comparison.h"

const char *label_name(const comparison *all, uint32_t label) {
    return catalog_site_name(all->labels, label);
}

const char *label_system(const comparison *all, uint32_t label) {
    return catalog_site_system(all->labels, label);
}

static comparison start_comparison(const build_runs *runs, const char *process) {
    return (comparison){&runs->names.labels,
                        &runs->names.paths,
                        process,
                        .is_main = true,
                        .has_frames = runs->has_frames,
                        .has_slices = true};
}

static void add_portions(comparison *all, side which, run_facts facts, const run_portions *own) {
    compared_side *into = &all->sides[which];
    if (!own->is_read) return;
    ARRAY_PUSH(into->facts, facts);
    ARRAY_PUSH(into->runs, own->whole);
    ARRAY_PUSH(into->slowest, own->slowest);
    ARRAY_PUSH(into->typical, own->typical);
    for (size_t i = 0; i < own->slices.count; i++) ARRAY_PUSH(into->slices, own->slices.items[i]);
    if (!own->slices.count) all->has_slices = false;
}

static void free_comparison(comparison *all) {
    for (compared_side *one = all->sides; one < all->sides + SIDES; one++) {
        ARRAY_FREE(one->facts);
        ARRAY_FREE(one->runs);
        ARRAY_FREE(one->slowest);
        ARRAY_FREE(one->typical);
        ARRAY_FREE(one->slices);
    }
}

// ---- By frames

static void add_frame_set(comparison_list *list, const matched_frames *frames) {
    const build_runs *runs = list->runs;
    comparison all = start_comparison(runs, frames->process->label);
    all.frame_set = catalog_string(all.labels, frames->first->name);
    all.is_main = !list->each.count || ARRAY_LAST(list->each).process != all.process;
    for (side which = BASE; which < SIDES; which++)
        for (size_t i = 0; i < runs->sides[which].count; i++) {
            if (!frames->in[which][i]) continue;
            run_facts facts = {runs->sides[which].items[i].path,
                               frames->process->in[which][i]->pid};
            add_portions(&all, which, facts, &frames->in[which][i]->portions);
        }
    if (all.sides[BASE].runs.count || all.sides[HEAD].runs.count) ARRAY_PUSH(list->each, all);
}

// As a loading screen is, which the warm-up is meant to leave out.
static bool is_always_start_up(const matched_frames *frames) {
    for (side which = BASE; which < SIDES; which++)
        for (size_t i = 0; i < RUN_LIMIT; i++)
            if (frames->in[which][i] && !frames->in[which][i]->is_start_up) return false;
    return true;
}

static void add_frame_sets(comparison_list *list) {
    size_t sets = 0;
    for (size_t i = 0; i < list->matched.frames.count; i++) {
        const matched_frames *frames = &list->matched.frames.items[i];
        if (!frames->first->name) continue;
        sets++;
        if (frames->process->is_chosen && !is_always_start_up(frames)) add_frame_set(list, frames);
    }
    list->has_choice = sets > 1;
}

// ---- By totals

static void add_whole_runs(comparison_list *list) {
    const build_runs *runs = list->runs;
    const matched_process *sole =
        list->matched.processes.count == 1 ? list->matched.processes.items : NULL;
    comparison all = start_comparison(runs, sole ? sole->label : NULL);
    for (side which = BASE; which < SIDES; which++)
        for (size_t i = 0; i < runs->sides[which].count; i++) {
            const build_run *own_run = &runs->sides[which].items[i];
            uint32_t pid = sole && sole->in[which][i] ? sole->in[which][i]->pid : 0;
            add_portions(&all, which, (run_facts){own_run->path, pid}, &own_run->totals);
        }
    ARRAY_PUSH(list->each, all);
}

// Unless it was asked for, one that some runs lack counts only towards the whole.
static void add_process_totals(comparison_list *list, const matched_process *process) {
    const build_runs *runs = list->runs;
    comparison all = start_comparison(runs, process->label);
    size_t lacking = 0;
    for (side which = BASE; which < SIDES; which++) {
        for (size_t i = 0; i < runs->sides[which].count; i++) {
            const run_process *own = process->in[which][i];
            if (!own) continue;
            run_facts facts = {runs->sides[which].items[i].path, own->pid};
            add_portions(&all, which, facts, &own->totals.portions);
        }
        lacking += runs->sides[which].count - all.sides[which].runs.count;
    }
    if (lacking && !runs->options.processes.count) free_comparison(&all);
    else ARRAY_PUSH(list->each, all);
}

static void add_totals(comparison_list *list) {
    const matching *matched = &list->matched;
    list->has_choice = matched->processes.count > 1;
    if (!list->has_choice || !list->runs->options.processes.count) add_whole_runs(list);
    for (size_t i = 0; list->has_choice && i < matched->processes.count; i++)
        if (matched->processes.items[i].is_chosen)
            add_process_totals(list, &matched->processes.items[i]);
}

// ---- The list

bool compare_runs(const build_runs *runs, comparison_list *list, jd_error *error) {
    *list = (comparison_list){.runs = runs};
    if (!match_runs(runs, &list->matched, error)) return false;
    if (runs->has_frames) add_frame_sets(list);
    else add_totals(list);
    find_flaws(&list->matched, &list->problems);
    list->flaw_count = list->problems.count;
    find_bad_endings(&list->matched, &list->problems);
    return list->each.count || jd_fail(error, "that process has no whole frame after the warm-up");
}

void comparison_list_free(comparison_list *list) {
    for (size_t i = 0; i < list->each.count; i++) free_comparison(&list->each.items[i]);
    ARRAY_FREE(list->each);
    matching_free(&list->matched);
    for (size_t i = 0; i < list->problems.count; i++) free(list->problems.items[i]);
    ARRAY_FREE(list->problems);
}
