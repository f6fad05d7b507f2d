// Each view is a way to map the nodes of the call tree onto the nodes of another tree.
#include "report/view.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

bool jd_view_cover(view_tree *view) {
    uint32_t had = view->times_capacity, needed = view->paths.capacity;
    if (needed > had) {
        view_times *times = realloc(view->times, needed * sizeof *times);
        if (!times) return false;
        memset(times + had, 0, (needed - had) * sizeof *times);
        view->times = times;
        view->times_capacity = needed;
    }
    return !view->paths.incomplete;
}

void jd_view_free(view_tree *view) {
    jd_paths_free(&view->paths);
    free(view->times);
}

// What building a view knows about a node of the call tree.
typedef struct {
    uint32_t depth;
    uint32_t twin;     // its node in the view, or 0
    bool is_recursive; // an ancestor has the same label, and so already includes its total
    uint32_t first_child, next_sibling;
} call_info;

typedef struct {
    view_tree *view;
    const call_tree *calls;
    const path_node *nodes;
    call_info *info;
    uint32_t count;
    bool failed;
} builder;

// A depth-first walk that counts how often each label is open.
static bool find_recursion(builder *state) {
    uint32_t *open = calloc(state->calls->label_count + 1, sizeof *open);
    if (!open) return false;
    call_info *info = state->info;
    for (uint32_t i = state->count; i-- > 1;) {
        info[i].next_sibling = info[state->nodes[i].parent].first_child;
        info[state->nodes[i].parent].first_child = i;
    }
    for (uint32_t at = info[0].first_child; at;) {
        info[at].depth = info[state->nodes[at].parent].depth + 1;
        info[at].is_recursive = open[state->nodes[at].site]++ > 0;
        uint32_t next = info[at].first_child;
        for (; !next && at; at = state->nodes[at].parent) {
            open[state->nodes[at].site]--;
            next = info[at].next_sibling;
        }
        at = next;
    }
    free(open);
    return true;
}

// Adds a call node to the view's child of that label, and returns that child.
static uint32_t add(builder *state, uint32_t parent, uint32_t label, uint32_t call,
                    bool with_total) {
    uint32_t twin = jd_paths_child(&state->view->paths, parent, label);
    state->failed |= !jd_view_cover(state->view);
    if (state->failed) return 0;
    path_stats *stats = &state->view->paths.nodes[twin].stats;
    view_times *into = &state->view->times[twin];
    const view_times *from = &state->calls->tree.times[call];
    if (jd_timed_calls(&state->nodes[call].stats)) {
        into->min = jd_timed_calls(stats) ? LESSER(into->min, from->min) : from->min;
        into->max = GREATER(into->max, from->max);
    }
    jd_stats_merge(stats, &state->nodes[call].stats);
    into->self += from->self;
    into->sum += from->sum;
    if (with_total) {
        into->total += from->total;
        into->suspended += from->suspended;
        into->worst_lap += from->worst_lap;
    }
    return twin;
}

static bool call_is_named(const builder *state, uint32_t call, const char *name) {
    return strcmp(state->calls->labels[state->nodes[call].site].name, name) == 0;
}

static void view_zones(builder *state) {
    for (uint32_t i = 1; i < state->count; i++)
        add(state, 0, state->nodes[i].site, i, !state->info[i].is_recursive);
}

// With a name, only the subtrees under zones of that name, merged.
static void view_paths(builder *state, const char *root_name) {
    for (uint32_t i = 1; i < state->count; i++) {
        uint32_t parent = state->info[state->nodes[i].parent].twin;
        if (parent || !root_name || call_is_named(state, i, root_name))
            state->info[i].twin = add(state, parent, state->nodes[i].site, i, true);
    }
}

static void view_callers(builder *state, const char *name, int64_t depth) {
    for (uint32_t i = 1; i < state->count; i++) {
        if (!call_is_named(state, i, name)) continue;
        uint32_t twin = 0;
        for (uint32_t caller = i, level = 0; caller && level < depth;
             caller = state->nodes[caller].parent, level++)
            twin = add(state, twin, state->nodes[caller].site, i, !state->info[i].is_recursive);
    }
}

typedef struct {
    int64_t first;
    uint32_t depth, label, call;
} sighting;

static int by_first_seen(const void *left, const void *right) {
    const sighting *a = left, *b = right;
    if (a->first != b->first) return ORDER(a->first, b->first);
    return a->depth != b->depth ? ORDER(a->depth, b->depth) : ORDER(a->label, b->label);
}

// In the order first seen, a zone's parent always has its place before the zone needs it.
static void view_hierarchy(builder *state) {
    sighting *order = malloc(state->count * sizeof *order);
    uint32_t *parent_of_label = calloc(state->calls->label_count + 1, sizeof *parent_of_label);
    uint32_t *twin_of_label = calloc(state->calls->label_count + 1, sizeof *twin_of_label);
    state->failed = !order || !parent_of_label || !twin_of_label;
    for (uint32_t i = 1; !state->failed && i < state->count; i++)
        order[i - 1] =
            (sighting){state->nodes[i].stats.first, state->info[i].depth, state->nodes[i].site, i};
    if (!state->failed) qsort(order, state->count - 1, sizeof *order, by_first_seen);

    for (uint32_t i = 0; !state->failed && i + 1 < state->count; i++) {
        uint32_t call = order[i].call, label = order[i].label, caller = state->nodes[call].parent;
        if (!twin_of_label[label] && caller)
            parent_of_label[label] = twin_of_label[state->nodes[caller].site];
        twin_of_label[label] =
            add(state, parent_of_label[label], label, call, !state->info[call].is_recursive);
    }
    free(order);
    free(parent_of_label);
    free(twin_of_label);
}

report_view jd_report_shape(const report_options *options) {
    bool is_focused = options->callers || options->callees;
    return is_focused && options->by != BY_PATH ? BY_TREE : (report_view)options->by;
}

bool jd_view_build(view_tree *view, const call_tree *calls, const report_options *options) {
    const path_tree *paths = &calls->tree.paths;
    builder state = {view,         calls, paths->nodes, calloc(paths->count, sizeof(call_info)),
                     paths->count, false};
    report_view shape = jd_report_shape(options);
    if (!state.info || !find_recursion(&state) || !jd_paths_ready(&view->paths) ||
        !jd_view_cover(view))
        state.failed = true;
    else if (options->callers)
        view_callers(&state, options->callers,
                     options->depth.given ? options->depth.value : INT64_MAX);
    else if (shape == BY_PATH || shape == BY_TREE) view_paths(&state, options->callees);
    else if (shape == BY_HIERARCHY) view_hierarchy(&state);
    else view_zones(&state);
    free(state.info);
    return !state.failed;
}
