// From call sites and raw sums to names, totals and compensated times.
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "event/fiber_switch.h"
#include "report/view.h"

// ---- Labels

typedef struct {
    uint32_t site, label;
    zone_label text;
} site_label;

typedef struct {
    site_label *sites;
    size_t count;
} label_table;

static int by_site(const void *a, const void *b) {
    return ORDER(((const site_label *)a)->site, ((const site_label *)b)->site);
}

static int by_text(const void *left, const void *right) {
    const site_label *a = left, *b = right;
    int order = strcmp(a->text.name, b->text.name);
    return order ? order : strcmp(a->text.system, b->text.system);
}

static uint32_t label_of_site(void *context, uint32_t site) {
    const label_table *known = context;
    const site_label *found =
        bsearch(&(site_label){.site = site}, known->sites, known->count, sizeof *found, by_site);
    return found->label;
}

static bool is_suspension(zone_label label) {
    return strcmp(label.system, FIBER_SYSTEM) == 0 && strcmp(label.name, SUSPENDED_ZONE) == 0;
}

// Labels are numbered in the order of their texts, which breaks ties the same way everywhere.
static bool make_labels(call_tree *calls, label_table *known, const report_input *input,
                        bool by_system) {
    const path_tree *trees[] = {input->calls, input->worst_lap};
    size_t nodes = 1 + trees[0]->count + (trees[1] ? trees[1]->count : 0), listed = 0;
    site_label *sites = known->sites = malloc(nodes * sizeof *sites);
    calls->labels = malloc(nodes * sizeof *calls->labels);
    if (!sites || !calls->labels) return false;
    for (size_t t = 0; t < COUNT_OF(trees) && trees[t]; t++)
        for (uint32_t i = 1; i < trees[t]->count; i++)
            sites[listed++].site = trees[t]->nodes[i].site;

    qsort(sites, listed, sizeof *sites, by_site);
    for (size_t i = 0; i < listed; i++) {
        if (known->count && sites[known->count - 1].site == sites[i].site) continue;
        site_label next = {.site = sites[i].site,
                           .text = input->label_of(input->context, sites[i].site)};
        if (by_system && !is_suspension(next.text)) next.text.name = next.text.system;
        sites[known->count++] = next;
    }
    qsort(sites, known->count, sizeof *sites, by_text);
    for (size_t i = 0; i < known->count; i++) {
        if (!i || by_text(&sites[i - 1], &sites[i]) != 0)
            calls->labels[calls->label_count++] = sites[i].text;
        sites[i].label = calls->label_count - 1;
    }
    qsort(sites, known->count, sizeof *sites, by_site);
    return true;
}

// ---- Times

// A zone's self time holds its own `inner`, and of each child the part of `outer` that the child
// does not report. Self times are clamped once summed over all calls, and totals are sums of self
// times, so none is negative and no parent is shorter than its children.
static void work_out_times(view_tree *tree, const zone_overhead *cost) {
    const path_node *nodes = tree->paths.nodes;
    for (uint32_t i = tree->paths.count; i-- > 1;) {
        const path_stats *stats = &nodes[i].stats;
        view_times *times = &tree->times[i], *parent = &tree->times[nodes[i].parent];
        double count = (double)stats->count;
        // So far `self` has collected the children's cost, and `sum` what was taken off them.
        double self = (double)stats->self + times->self;
        if (cost) {
            self -= (double)stats->paused + count * cost->inner;
            parent->self -= count * (cost->outer - cost->inner);
        }
        times->self = GREATER(self, 0);
        times->total += times->self;
        parent->total += times->total;

        // Which calls held the cost is not known, so each loses an equal share.
        double removed = times->sum + (double)stats->self - times->self;
        parent->sum += removed;
        double timed = (double)jd_timed_calls(stats);
        if (stats->left_out) removed *= timed / (timed + (double)stats->left_out);
        times->sum = GREATER((double)stats->sum - removed, 0);
        times->min = timed > 0 ? GREATER((double)stats->min - removed / timed, 0) : 0;
        times->max = timed > 0 ? GREATER((double)stats->max - removed / timed, 0) : 0;
    }
}

// Percentages are of running time, and a fiber's zones have that of the thread which runs them.
static void set_fibers_apart(call_tree *calls) {
    view_tree *tree = &calls->tree;
    double runs = 0;
    for (uint32_t i = tree->paths.count; i-- > 1;) {
        const path_node *node = &tree->paths.nodes[i];
        view_times *times = &tree->times[i];
        if (is_suspension(calls->labels[node->site])) times->suspended = times->self;
        else if (strcmp(calls->labels[node->site].system, FIBER_SYSTEM) == 0) runs += times->self;
        tree->times[node->parent].suspended += times->suspended;
    }
    double rest = calls->root_total - runs - tree->times[0].suspended;
    if (rest > 0) calls->root_total = rest;
}

static bool merge_by_label(view_tree *tree, const path_tree *from, label_table *known) {
    if (!jd_paths_ready(&tree->paths)) return false;
    jd_paths_merge(&tree->paths, from, label_of_site, known);
    return jd_view_cover(tree);
}

static bool add_worst_lap(view_tree *tree, const path_tree *from, label_table *known,
                          const zone_overhead *cost) {
    view_tree lap = {0};
    bool built = merge_by_label(&lap, from, known);
    uint32_t *twins = built ? calloc(lap.paths.count, sizeof *twins) : NULL;
    if (twins) work_out_times(&lap, cost);
    for (uint32_t i = 1; twins && built && i < lap.paths.count; i++) {
        twins[i] =
            jd_paths_child(&tree->paths, twins[lap.paths.nodes[i].parent], lap.paths.nodes[i].site);
        built = jd_view_cover(tree);
        if (built) tree->times[twins[i]].worst_lap = lap.times[i].total;
    }
    built &= twins != NULL;
    free(twins);
    jd_view_free(&lap);
    return built;
}

bool jd_calls_build(call_tree *calls, const report_input *input, const report_options *options) {
    zone_overhead in_ticks = {input->overhead.inner / input->tick_ns,
                              input->overhead.outer / input->tick_ns};
    const zone_overhead *cost = options->compensate ? &in_ticks : NULL;
    label_table known = {0};
    view_tree *tree = &calls->tree;
    bool built = make_labels(calls, &known, input, options->by == BY_SYSTEM) &&
                 merge_by_label(tree, input->calls, &known);
    if (built) {
        work_out_times(tree, cost);
        calls->root_total = tree->times[0].total;
        set_fibers_apart(calls);
        for (uint32_t i = tree->paths.count; i-- > 1;) {
            const path_node *child = &tree->paths.nodes[i];
            path_stats *parent = &tree->paths.nodes[child->parent].stats;
            parent->first = LESSER(parent->first, child->stats.first);
            calls->paused += child->stats.paused;
        }
    }
    if (built && input->worst_lap) built = add_worst_lap(tree, input->worst_lap, &known, cost);
    free(known.sites);
    return built;
}
