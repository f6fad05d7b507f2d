// Turns a view into rows, and puts them in order.
#include "report/report.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "event/fiber_switch.h"
#include "report/view.h"

static uint64_t whole_ns(double ticks, const report_input *input) {
    double ns = ticks * input->tick_ns + 0.5;
    return ns < (double)INT64_MAX ? (uint64_t)GREATER(ns, 0) : INT64_MAX;
}

static report_row make_row(const view_tree *view, uint32_t at, const call_tree *calls,
                           const report_input *input) {
    const path_node *node = &view->paths.nodes[at];
    const view_times *times = &view->times[at];
    double percent = calls->root_total > 0 ? 100 / calls->root_total : 0;
    // In sums that could not be mended, a leaked call holds all that followed it.
    double most = node->stats.untimed ? times->sum + (double)node->stats.left_out_sum : DBL_MAX;
    double total = LESSER(times->total, most);
    double self = LESSER(times->self, most);
    double worst_lap = LESSER(times->worst_lap, most);
    uint64_t timed = jd_timed_calls(&node->stats);
    return (report_row){
        .label = calls->labels[node->site],
        .thread = input->thread,
        .tid = input->tid,
        .count = node->stats.count,
        .unfinished = node->stats.unfinished,
        .is_untimed = node->stats.count && !timed,
        .total = whole_ns(total, input),
        .self = whole_ns(self, input),
        .suspended = whole_ns(LESSER(times->suspended, most), input),
        .min = whole_ns(times->min, input),
        .max = whole_ns(times->max, input),
        .worst_lap = whole_ns(worst_lap, input),
        .mean = timed ? times->sum * input->tick_ns / (double)timed : 0,
        .deviation = jd_stats_deviation(&node->stats) * input->tick_ns,
        .total_percent = total * percent,
        .self_percent = self * percent,
    };
}

static bool passes(const report_row *row, const report_options *options) {
    bool in_system = !options->systems.count && strcmp(row->label.system, FIBER_SYSTEM) != 0;
    for (size_t i = 0; i < options->systems.count; i++)
        in_system |= strcmp(options->systems.items[i], row->label.system) == 0;
    return in_system && (!options->depth.given || row->depth < options->depth.value);
}

// An instant at the start of a range lies in it, though its parent may end there and so lie
// outside. A tree still needs the parent's row, or the instant would seem to be another's child.
static void choose_rows(report *result, size_t base, bool is_flat, const report_options *options) {
    for (size_t i = result->row_count; i-- > base;) {
        report_row *row = &result->rows[i];
        bool is_needed = row->is_shown || row->count || row->total;
        if (is_needed && row->parent && !is_flat) result->rows[row->parent - 1].is_shown = true;
        row->is_shown = is_needed && passes(row, options);
    }
}

// ---- Order

typedef struct {
    uint32_t parent; // 0 in a flat view, so that all rows are siblings
    double key;
    int64_t first;
    uint32_t depth, label, node;
} place;

static double sort_key(const report_row *row, report_sort sort) {
    switch (sort) {
    case SORT_TOTAL: return (double)row->total;
    case SORT_SELF: return (double)row->self;
    case SORT_MEAN: return row->mean;
    case SORT_CALLS: return (double)row->count;
    case SORT_MAX: return (double)row->max;
    case SORT_MIN: return (double)row->min;
    case SORT_WORST_LAP: return (double)row->worst_lap;
    case SORT_NONE: break;
    }
    return 0;
}

static int by_place(const void *left, const void *right) {
    const place *a = left, *b = right;
    if (a->parent != b->parent) return ORDER(a->parent, b->parent);
    if (a->key != b->key) return ORDER(b->key, a->key);
    if (a->first != b->first) return ORDER(a->first, b->first);
    if (a->depth != b->depth) return ORDER(a->depth, b->depth);
    return a->label != b->label ? ORDER(a->label, b->label) : ORDER(a->node, b->node);
}

// `places` has siblings side by side, best first. Row `base + n - 1` belongs to node n.
static bool list_depth_first(report *result, size_t base, const place *places, uint32_t count,
                             int64_t limit) {
    uint32_t *children = calloc(count + 1, sizeof *children); // 1 + the place of a node's first
    uint32_t *waiting = malloc((count + 1) * sizeof *waiting), height = 0;
    bool listed = children && waiting;
    for (uint32_t i = count; listed && i-- > 0;) children[places[i].parent] = i + 1;
    if (listed && count) waiting[height++] = 0;
    while (height && limit > 0) {
        uint32_t at = waiting[--height], node = places[at].node;
        if (result->rows[base + node - 1].is_shown) {
            result->shown[result->shown_count++] = base + node - 1;
            limit--;
        }
        if (at + 1 < count && places[at + 1].parent == places[at].parent)
            waiting[height++] = at + 1;
        if (children[node]) waiting[height++] = children[node] - 1;
    }
    free(children);
    free(waiting);
    return listed;
}

static bool add_rows(report *result, const view_tree *view, const call_tree *calls,
                     const report_input *input, const report_options *options) {
    size_t base = result->row_count;
    uint32_t count = view->paths.count - 1;
    report_row *rows = realloc(result->rows, (base + count + 1) * sizeof *rows);
    if (rows) result->rows = rows;
    size_t *shown = realloc(result->shown, (base + count + 1) * sizeof *shown);
    if (shown) result->shown = shown;
    place *places = rows && shown ? malloc((count + 1) * sizeof *places) : NULL;
    if (!places) return false;

    bool is_flat = jd_report_shape(options) == BY_PATH;
    for (uint32_t at = 1; at <= count; at++) {
        const path_node *node = &view->paths.nodes[at];
        report_row *row = &rows[result->row_count++];
        *row = make_row(view, at, calls, input);
        row->section = base;
        result->has_suspended |= row->suspended > 0;
        row->parent = node->parent ? base + node->parent : 0;
        row->depth = row->parent ? rows[row->parent - 1].depth + 1 : 0;
        places[at - 1] = (place){is_flat ? 0 : node->parent,
                                 sort_key(row, (report_sort)options->sort),
                                 node->stats.first,
                                 row->depth,
                                 node->site,
                                 at};
    }
    choose_rows(result, base, is_flat, options);
    qsort(places, count, sizeof *places, by_place);
    bool listed = list_depth_first(result, base, places, count,
                                   options->limit.given ? options->limit.value : INT64_MAX);
    free(places);
    return listed;
}

bool jd_report_add(report *result, const report_input *input, const report_options *options) {
    call_tree calls = {0};
    view_tree view = {0};
    bool added = jd_calls_build(&calls, input, options) && jd_view_build(&view, &calls, options) &&
                 add_rows(result, &view, &calls, input, options);
    result->overhead = input->overhead;
    result->paused += whole_ns((double)calls.paused, input);
    jd_view_free(&view);
    jd_view_free(&calls.tree);
    free(calls.labels);
    return added;
}

void jd_report_free(report *result) {
    free(result->rows);
    free(result->shown);
    *result = (report){0};
}
