#include "client/statistics/statistics.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "client/dictionary.h"
#include "client/os.h"
#include "client/process.h"
#include "client/statistics/collectors.h"
#include "client/statistics/lifting.h"
#include "event/function_names.h"

// Every stream, and every exited thread that is kept.
enum { SECTION_LIMIT = SEGMENT_STREAMS + RETIRED_LIMIT + 1 };

typedef struct {
    collected_thread thread;
    path_tree trees[2]; // all calls, and those in the worst lap
} section;

// Nothing here comes from malloc while the collectors are locked, since an allocator may have
// zones.
typedef struct {
    const report_options *options;
    section *sections;
    size_t count;
    bool is_matched[TEXT_LIST_LIMIT];
} gathering;

static path_tree *trees_for(void *context, const collected_thread *thread) {
    gathering *state = context;
    const text_list *names = &state->options->threads;
    bool is_wanted = !names->count;
    for (size_t i = 0; i < names->count; i++)
        if (jd_thread_matches(&(text_list){{names->items[i]}, 1}, thread->name, thread->group,
                              thread->tid))
            is_wanted = state->is_matched[i] = true;
    if (!is_wanted) return NULL;

    // A thread has several streams if signal handlers or late destructors needed them.
    for (size_t i = state->count; i-- > 0;)
        if (!state->options->per_thread || state->sections[i].thread.thread == thread->thread)
            return state->sections[i].trees;
    section *added = &state->sections[state->count++];
    *added = (section){*thread, {{.allocate = jd_os_remap}, {.allocate = jd_os_remap}}};
    return added->trees;
}

static zone_label label_of(void *context, uint32_t site) {
    (void)context;
    const site_key *key = &jd_process.shared->sites[site < SEGMENT_SITES ? site : 0].key;
    zone_label label = {jd_string_text(key->name), jd_string_text(key->system)};
    bool has_signature = key->look >> 24 & JUDDER_SITE_SIGNATURE_;
    if (!has_signature || strcmp(label.name, jd_string_text(key->function)) != 0) return label;
    char name[FUNCTION_NAME_SIZE];
    uint32_t kept = jd_intern_string(jd_function_name(name, label.name, key->line));
    if (kept) label.name = jd_string_text(kept);
    return label;
}

static int by_thread(const void *a, const void *b) {
    // The sum of exited threads, which is number 0, goes last.
    return ORDER(((const section *)a)->thread.thread - 1, ((const section *)b)->thread.thread - 1);
}

// In whole picoseconds, as a trace keeps it, so that both compensate alike.
static double cost_ns(uint32_t cost, double tick_ns) {
    return (double)(uint64_t)(cost * tick_ns * 1000 / 256) / 1000;
}

static bool add_sections(gathering *state, const lap *worst, report *out) {
    if (!state->count) return true;
    double tick_ns = jd_process_tick_ns();
    qsort(state->sections, state->count, sizeof *state->sections, by_thread);
    if (worst->to) {
        out->lap_name = worst->is_frame ? "frame" : "lap";
        out->worst_lap_number = worst->number;
        out->worst_lap_ns =
            (uint64_t)((double)(worst->to - worst->from - worst->excluded) * tick_ns + 0.5);
    }
    for (section *at = state->sections; at < state->sections + state->count; at++) {
        if (!jd_lift_out_of_leaks(&at->trees[0], &at->trees[1])) return false;
        report_input input = {
            .thread = state->options->per_thread ? at->thread.name : NULL,
            .tid = state->options->per_thread ? at->thread.tid : 0,
            .calls = &at->trees[0],
            .worst_lap = &at->trees[1],
            .label_of = label_of,
            .tick_ns = tick_ns,
            .overhead = {cost_ns(jd_process.inner_cost, tick_ns),
                         cost_ns(jd_process.outer_cost, tick_ns)},
        };
        if (!jd_report_add(out, &input, state->options)) return false;
    }
    return true;
}

bool jd_statistics_gather(statistics *out, const report_options *options, jd_error *error) {
    for (size_t i = 0; i < options->kinds.count; i++)
        if (strcmp(options->kinds.items[i], "thread") != 0)
            return jd_fail(error, "statistics inside the program cover only --kind thread");

    size_t size = (options->per_thread ? SECTION_LIMIT : 1) * sizeof(section);
    gathering state = {.options = options, .sections = jd_os_map(size)};
    collected_sums reading = {
        .trees_for = trees_for, .context = &state, .wants_lap = jd_shows_worst_lap(options)};
    if (state.sections) jd_collectors_read(&reading);
    out->rows.lost_zones = reading.lost_zones;
    out->has_ever_run = reading.has_ever_run;
    bool gathered = state.sections && !reading.out_of_memory &&
                    add_sections(&state, &reading.worst_lap, &out->rows);

    for (size_t i = 0; i < state.count; i++) {
        jd_paths_free(&state.sections[i].trees[0]);
        jd_paths_free(&state.sections[i].trees[1]);
    }
    if (state.sections) jd_os_unmap(state.sections, size);
    if (!gathered)
        return jd_fail(error,
                       "there is not enough memory for the statistics; 'clear' starts afresh");
    for (size_t i = 0; i < options->threads.count; i++)
        if (!state.is_matched[i])
            return jd_fail(error, "no thread with the name, group or id '%s' has zones",
                           options->threads.items[i]);
    return true;
}
