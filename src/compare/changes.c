#include "compare/changes.h"

#include <math.h>
#include <string.h>

#include "analysis/frames.h"
#include "base/top.h"

static const double RISK_AT_EACH_END = 0.025;

typedef struct {
    const comparison *all;
    const portion_array *parts[SIDES];
    const portion_array *units[SIDES]; // that intervals come from: the parts, or their slices
    size_t rank;                       // 0 if there are no intervals
} estimator;

// ---- One change

static void measure_sides(const comparison *all, const portion_array *const parts[SIDES],
                          const measure *how, run_values values[SIDES]) {
    for (side which = BASE; which < SIDES; which++) {
        values[which] = measure_each(all, parts[which], how);
        values[which].count = GREATER(values[which].count, 1);
    }
}

// What only a few slices have, such as a hitch, moves the whole run and not their interval.
static estimate with_interval_of(estimate whole, estimate slices) {
    return (estimate){whole.value, fmin(whole.value, slices.low), fmax(whole.value, slices.high)};
}

static change change_of(const estimator *by, const measure *how) {
    run_values values[SIDES];
    measure_sides(by->all, by->parts, how, values);
    bool is_sliced = by->units[BASE] != by->parts[BASE];
    size_t rank = is_sliced ? 0 : by->rank;
    change found = {{level_of(values[BASE]), level_of(values[HEAD])},
                    estimate_shift(&values[BASE], &values[HEAD], IN_UNITS, rank, rank),
                    estimate_shift(&values[BASE], &values[HEAD], IN_PERCENT, rank, rank)};
    if (!is_sliced || !(rank = by->rank)) return found;

    measure_sides(by->all, by->units, how, values);
    found.shift = with_interval_of(
        found.shift, estimate_shift(&values[BASE], &values[HEAD], IN_UNITS, rank, rank));
    found.percent = with_interval_of(
        found.percent, estimate_shift(&values[BASE], &values[HEAD], IN_PERCENT, rank, rank));
    return found;
}

// ---- Zones

static void add_row(const estimator *by, const path_group *paths, zone_changes *rows) {
    bool in_base = group_occurs(paths, by->parts[BASE]);
    bool in_head = group_occurs(paths, by->parts[HEAD]);
    if (!in_base && !in_head) return;
    zone_change row = {.path = paths->items[0].path,
                       .found = in_base == in_head ? IN_BOTH
                                : in_head          ? ONLY_IN_HEAD
                                                   : ONLY_IN_BASE,
                       .total = change_of(by, &(measure){ZONE_TOTAL, .paths = paths}),
                       .self = change_of(by, &(measure){ZONE_SELF, .paths = paths})};
    for (side which = BASE; which < SIDES; which++)
        row.calls[which] = level_of(
            measure_each(by->all, by->parts[which], &(measure){ZONE_CALLS, .paths = paths}));
    ARRAY_PUSH(*rows, row);
}

static uint32_t key_of(const comparison *all, uint32_t path, row_grouping grouping) {
    uint32_t label = all->paths->nodes[path].site;
    if (grouping == ROW_PER_PATH) return path;
    return grouping == ROW_PER_ZONE ? label : catalog_get_site(all->labels, label)->system;
}

static void add_rows(const estimator *by, change_report *report) {
    const comparison *all = by->all;
    row_grouping grouping = (row_grouping)report->options.by;
    optional_number deepest = report->options.depth;
    ARRAY(path_group) groups = {0};
    for (uint32_t path = 1; path < all->paths->count; path++) {
        uint32_t key = key_of(all, path, grouping);
        grouped_path member = {.path = path};
        int64_t depth = 1;
        for (uint32_t above = path; (above = all->paths->nodes[above].parent); depth++)
            member.is_nested |= key_of(all, above, grouping) == key;
        ARRAY_COVER(groups, key);
        if (!deepest.given || depth <= deepest.value) ARRAY_PUSH(groups.items[key], member);
    }
    for (size_t key = 0; key < groups.count; key++) {
        if (groups.items[key].count) add_row(by, &groups.items[key], &report->rows);
        ARRAY_FREE(groups.items[key]);
    }
    ARRAY_FREE(groups);
}

static int larger_first(const change *a, const change *b) {
    return ORDER(fabs(b->shift.value), fabs(a->shift.value));
}

static int by_self(const void *left, const void *right) {
    const zone_change *a = left, *b = right;
    int order = larger_first(&a->self, &b->self);
    return order ? order : ORDER(a->path, b->path);
}

// A zone that has changed comes before the callers that have only changed with it.
static int by_total(const void *left, const void *right) {
    const zone_change *a = left, *b = right;
    int order = larger_first(&a->total, &b->total);
    return order ? order : by_self(left, right);
}

static int by_rise(const void *left, const void *right) {
    const zone_change *a = left, *b = right;
    int order = ORDER(b->self.shift.value, a->self.shift.value);
    return order ? order : ORDER(a->path, b->path);
}

zone_changes find_rises(const comparison *all, const portion_array *const parts[SIDES],
                        const path_group *paths) {
    estimator by = {all,
                    {parts[BASE], parts[HEAD]},
                    {parts[BASE], parts[HEAD]},
                    shift_rank(parts[BASE]->count, parts[HEAD]->count, RISK_AT_EACH_END)};
    zone_changes rows = {0};
    for (size_t i = 0; i < paths->count; i++)
        add_row(&by, &(path_group){&(grouped_path){.path = paths->items[i].path}, 1, 1}, &rows);
    ARRAY_SORT(rows, by_rise);
    return rows;
}

// ---- Frames

// A percentile of a slice stands for that of its run only if the slice has a frame above it.
static bool slices_reach(const comparison *all, size_t percent) {
    for (const compared_side *one = all->sides; one < all->sides + SIDES; one++)
        for (size_t i = 0; i < one->slices.count; i++)
            if (one->slices.items[i].frames.count * (100 - percent) < 100) return false;
    return true;
}

static void add_frame_changes(const estimator *by, change_report *report) {
    static const struct {
        const char *name;
        uint32_t percent;
    } points[] = {{"p50", 50}, {"p90", 90}, {"p95", 95}, {"p99", 99}, {"max", 100}};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        measure how = {FRAME_PERCENTILE, .millionths = points[i].percent * PERCENT};
        estimator own = *by;
        if (by->all->has_slices && !slices_reach(by->all, points[i].percent)) own.rank = 0;
        ARRAY_PUSH(report->overall, (overall_change){points[i].name, change_of(&own, &how)});
    }
    ARRAY_PUSH(report->overall,
               (overall_change){"mean", change_of(by, &(measure){.what = FRAME_MEAN})});
}

static double usual_percentile(const comparison *all, side which, uint32_t percent) {
    return usual_value(all, which, (measure){FRAME_PERCENTILE, .millionths = percent * PERCENT});
}

static void fill_bins(change_report *report, side which) {
    const portion_array *runs = &report->all->sides[which].runs;
    for (const portion *one = runs->items; one < runs->items + runs->count; one++) {
        frame_bin *bin = report->bins.items, *last = &ARRAY_LAST(report->bins);
        bin->from = LESSER(bin->from, one->frames.items[0]);
        last->to = GREATER(last->to, ARRAY_LAST(one->frames) + 1);
        for (size_t i = 0; i < one->frames.count; i++) {
            while (one->frames.items[i] >= bin->to) bin++;
            bin->shares[which] += 1 / (double)(one->frames.count * runs->count);
        }
    }
}

// The bins grow by a constant factor from p1 to p99, so that no hitch squeezes the rest together.
static void add_bins(change_report *report) {
    enum { FEWEST = 12, MOST = 64 };
    const comparison *all = report->all;
    double low = fmax(fmin(usual_percentile(all, BASE, 1), usual_percentile(all, HEAD, 1)), 1);
    double high = fmax(usual_percentile(all, BASE, 99), usual_percentile(all, HEAD, 99)) + 1;
    size_t frames = all->sides[BASE].runs.items[0].frames.count * all->sides[BASE].runs.count;
    size_t count = LESSER(FEWEST + 2 * (size_t)sqrt((double)frames), MOST);
    ARRAY_PUSH(report->bins, (frame_bin){.from = (int64_t)low, .to = (int64_t)low});
    for (size_t i = 1; i <= count; i++) {
        int64_t from = ARRAY_LAST(report->bins).to;
        int64_t to = llround(low * pow(high / low, (double)i / (double)count));
        if (to > from) ARRAY_PUSH(report->bins, (frame_bin){.from = from, .to = to});
    }
    int64_t end = ARRAY_LAST(report->bins).to;
    ARRAY_PUSH(report->bins, (frame_bin){.from = end, .to = end});
    fill_bins(report, BASE);
    fill_bins(report, HEAD);
}

// ---- Memory

static bool all_have_pools(const comparison *all) {
    for (const compared_side *one = all->sides; one < all->sides + SIDES; one++)
        for (size_t i = 0; i < one->runs.count; i++)
            if (!one->runs.items[i].pools.count) return false;
    return true;
}

static void add_pool_changes(const estimator *by, const char *pool, change_report *report) {
    static const quantity measures[] = {POOL_PEAK, POOL_GROWTH, POOL_ALLOCATIONS};
    for (size_t i = 0; i < report->memory.count; i++)
        if (strcmp(report->memory.items[i].pool, pool) == 0) return;
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        ARRAY_PUSH(report->memory,
                   (memory_change){measures[i], pool,
                                   .amount = change_of(by, &(measure){measures[i], .name = pool})});
}

static int by_allocations(const void *left, const void *right) {
    const memory_change *a = left, *b = right;
    int order = larger_first(&a->amount, &b->amount);
    return order ? order : ORDER(b->path, a->path);
}

// Slices have no memory, so only runs give it intervals.
static void add_memory_changes(const comparison *all, change_report *report) {
    enum { MOST_POOLS = 32, MOST_ZONES = 10 };
    if (!all_have_pools(all)) return;
    const portion_array *base = &all->sides[BASE].runs, *head = &all->sides[HEAD].runs;
    estimator by = {
        all, {base, head}, {base, head}, shift_rank(base->count, head->count, RISK_AT_EACH_END)};
    for (side which = BASE; which < SIDES; which++) {
        const portion *first = all->sides[which].runs.items;
        for (size_t i = 0; i < LESSER(first->pools.count, MOST_POOLS); i++)
            add_pool_changes(&by, catalog_string(all->labels, first->pools.items[i].name), report);
    }
    ARRAY(memory_change) zones = {0};
    for (uint32_t path = 1; path < all->paths->count; path++) {
        measure how = {ZONE_ALLOCATIONS,
                       .paths = &(path_group){&(grouped_path){.path = path}, 1, 1}};
        memory_change row = {ZONE_ALLOCATIONS, NULL, path, change_of(&by, &how)};
        if (row.amount.shift.value != 0) TOP_OFFER(zones, MOST_ZONES, by_allocations, row);
    }
    ARRAY_SORT(zones, by_allocations);
    for (size_t i = 0; i < zones.count; i++) ARRAY_PUSH(report->memory, zones.items[i]);
    ARRAY_FREE(zones);
}

// ---- The report

static change_report find_changes(const comparison *all, change_options options) {
    estimator by = {.all = all};
    for (side which = BASE; which < SIDES; which++) {
        by.parts[which] = &all->sides[which].runs;
        by.units[which] = all->has_slices ? &all->sides[which].slices : by.parts[which];
    }
    by.rank = shift_rank(by.units[BASE]->count, by.units[HEAD]->count, RISK_AT_EACH_END);
    change_report report = {.all = all, .options = options};
    if (by.rank) report.intervals = all->has_slices ? INTERVALS_OF_SLICES : INTERVALS_OF_RUNS;

    if (all->has_frames) {
        add_frame_changes(&by, &report);
        add_bins(&report);
    } else {
        ARRAY_PUSH(report.overall,
                   (overall_change){"duration", change_of(&by, &(measure){.what = RUN_DURATION})});
    }
    add_memory_changes(all, &report);
    add_rows(&by, &report);
    ARRAY_SORT(report.rows, options.sort == ORDER_BY_SELF ? by_self : by_total);
    return report;
}

bool list_changes(const comparison_list *list, change_options options, change_list *found,
                  jd_error *error) {
    *found = (change_list){.list = list};
    for (size_t i = 0; i < list->each.count; i++) {
        const comparison *all = &list->each.items[i];
        if (has_both_sides(all)) ARRAY_PUSH(found->reports, find_changes(all, options));
        // The totals of all processes have each one's zones already.
        if (!all->process) break;
    }
    return found->reports.count ||
           jd_fail(error, "the base and the head have nothing in common to compare%s%s",
                   list->flaw_count ? ": " : "",
                   list->flaw_count ? list->problems.items[list->flaw_count - 1] : "");
}

void change_list_free(change_list *changes) {
    for (size_t i = 0; i < changes->reports.count; i++) {
        change_report *report = &changes->reports.items[i];
        ARRAY_FREE(report->overall);
        ARRAY_FREE(report->rows);
        ARRAY_FREE(report->bins);
        ARRAY_FREE(report->memory);
    }
    ARRAY_FREE(changes->reports);
}
