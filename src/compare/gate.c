#include "compare/gate.h"

#include <math.h>
#include <string.h>

#include "analysis/frames.h"

// The chances of a wrong verdict on a build that is exactly at its limits. Any one rule can fail
// it, so the rules share the first. It passes only if all do, so each has the second to itself.
static const double RISK_OF_FAILING = 0.05, RISK_OF_PASSING = 0.10;

enum { MOST_CAUSES = 5, TAIL_PERCENTILE = 95 };

// ---- The test

static size_t runs_needed_for(double risk) {
    size_t runs = FEWEST_RUNS;
    while (!shift_rank(runs, runs, risk)) runs++;
    return runs;
}

rule_test test_rule(const rule *which, const run_values values[SIDES], size_t rule_count) {
    size_t base_runs = values[BASE].count, head_runs = values[HEAD].count;
    bool has_enough = head_runs >= FEWEST_RUNS && (base_runs >= FEWEST_RUNS || !which->is_change);
    double to_fail = RISK_OF_FAILING / (double)rule_count;
    double low_risk = which->is_floor ? RISK_OF_PASSING : to_fail;
    double high_risk = which->is_floor ? to_fail : RISK_OF_PASSING;

    rule_test test = {.result = RULING_INCONCLUSIVE};
    test.found = which->is_change
                     ? estimate_shift(&values[BASE], &values[HEAD], which->scale,
                                      has_enough ? shift_rank(base_runs, head_runs, low_risk) : 0,
                                      has_enough ? shift_rank(base_runs, head_runs, high_risk) : 0)
                     : estimate_level(values[HEAD], low_risk, high_risk);

    // How far beyond the limit it is, at best and at worst.
    double best = which->is_floor ? which->limit - test.found.high : test.found.low - which->limit;
    double worst = which->is_floor ? which->limit - test.found.low : test.found.high - which->limit;
    if (worst <= 0) test.result = RULING_PASS;
    else if (best > 0) test.result = RULING_REGRESSION;
    else if (isnan(best))
        test.runs_needed = which->is_change ? runs_needed_for(to_fail) : FEWEST_RUNS;
    return test;
}

// ---- The zones behind a regression

static bool is_of_tail(const measure *how) {
    return how->what == FRAME_HITCHES ||
           (how->what == FRAME_PERCENTILE && how->millionths >= TAIL_PERCENTILE * PERCENT);
}

// The paths whose self time is part of the measure.
static path_group suspects_of(const comparison *all, const measure *how) {
    if (!is_of_zones(how->what)) return group_named(all, NULL, NULL);
    path_group suspects = {0};
    bool *is_suspect = jd_alloc(all->paths.count, sizeof *is_suspect);
    for (size_t i = 0; i < how->paths->count; i++) is_suspect[how->paths->items[i].path] = true;
    for (uint32_t path = 1; path < all->paths.count; path++) {
        is_suspect[path] |= how->what != ZONE_SELF && is_suspect[all->paths.nodes[path].parent];
        if (is_suspect[path]) ARRAY_PUSH(suspects, (grouped_path){.path = path});
    }
    free(is_suspect);
    return suspects;
}

static bool has_risen(const run_values values[SIDES]) {
    size_t rank = shift_rank(values[BASE].count, values[HEAD].count, RISK_OF_FAILING);
    return rank && estimate_shift(&values[BASE], &values[HEAD], IN_UNITS, rank, rank).low > 0;
}

// Keeps the clear rises of at least a tenth of the greatest and a hundredth of the whole. Among
// hundreds of paths some small ones rise by chance, and naming those would mislead.
static void keep_causes(zone_changes *rows, double whole) {
    size_t kept = 0;
    for (size_t i = 0; i < rows->count && kept < MOST_CAUSES; i++) {
        const estimate *rise = &rows->items[i].self.shift;
        double least = fmax(whole / 100, kept ? rows->items[0].self.shift.value / 10 : 0);
        if (rise->value > 0 && rise->value >= least && !(rise->low <= 0))
            rows->items[kept++] = rows->items[i];
    }
    rows->count = kept;
}

static void find_causes(const comparison *all, const measure *how, const run_values values[SIDES],
                        judgement *into) {
    static const portion_array nothing;
    bool in_tail = is_of_tail(how), is_rise = into->asked->is_change || has_risen(values);
    const portion_array *parts[SIDES];
    for (side which = BASE; which < SIDES; which++)
        parts[which] = in_tail ? &all->sides[which].slowest : &all->sides[which].runs;
    if (!is_rise) parts[BASE] = &nothing;

    // The rise of these two says nothing of how much to expect per frame.
    bool is_per_run = how->what == ZONE_LONGEST || (how->what == RUN_DURATION && all->has_frames);
    double whole =
        is_rise && is_time(how->what) && !is_per_run ? into->sides[HEAD] - into->sides[BASE] : 0;
    path_group suspects = suspects_of(all, how);
    into->causes = find_rises(all, parts, &suspects);
    keep_causes(&into->causes, whole);
    into->blame = is_rise ? (in_tail ? CAUSES_RISES_IN_TAIL : CAUSES_RISES)
                          : (in_tail ? CAUSES_COSTS_IN_TAIL : CAUSES_COSTS);

    // On a busy machine a few long frames drown a zone's mean, though they leave the median alone.
    if (!into->causes.count && into->blame == CAUSES_RISES && how->what == FRAME_PERCENTILE) {
        for (side which = BASE; which < SIDES; which++) parts[which] = &all->sides[which].typical;
        ARRAY_FREE(into->causes);
        into->causes = find_rises(all, parts, &suspects);
        keep_causes(&into->causes, whole);
        into->blame = CAUSES_RISES_IN_TYPICAL;
    }
    ARRAY_FREE(suspects);
}

// ---- One rule

// Says what the rule fails to match on a side, if anything.
static void find_mismatch(const comparison *all, const rule *asked, const measure *how, side which,
                          jd_buffer *reason) {
    const compared_side *one = &all->sides[which];
    if (is_of_zones(how->what)) {
        // A zone that is new has risen from 0, which only a percentage cannot express.
        if (group_occurs(how->paths, &one->runs) || (which == BASE && asked->scale == IN_UNITS))
            return;
        jd_put_format(reason, "it matches no zone in any %s run; %s", side_names[which],
                      which == BASE ? "give a new zone a budget, or a change that is no percentage"
                                    : "'judder report --by path' lists the zones");
        return;
    }
    for (size_t i = 0; i < one->runs.count && !reason->count; i++) {
        if (!isnan(measure_portion(all, &one->runs.items[i], how))) continue;
        const char *path = one->facts.items[i].path;
        if (is_of_counter(how->what))
            jd_put_format(reason, "it matches no counter with a finite value in %s", path);
        else
            jd_put_format(reason,
                          "it matches no frame in %s; mark frames with JUDDER_FRAME(), give "
                          "--frames-from NAME, or use a rule such as 'duration allow +5%%'",
                          path);
    }
}

static void explain_doubt(const judgement *made, size_t rule_count, jd_buffer *reason) {
    size_t needed = made->test.runs_needed;
    if (!needed)
        jd_put_format(reason, "too much noise to tell, since the limit lies within the interval; "
                              "record more runs, or longer ones");
    else
        jd_put_format(reason, "too few runs to tell; it takes %zu %s", needed,
                      made->asked->is_change ? "on each side" : "of the head");
    if (needed > FEWEST_RUNS) jd_put_format(reason, " to fail one of %zu rules", rule_count);
}

static judgement judge_rule(const gate_report *report, const rule *asked, size_t rule_count) {
    const comparison *all = report->all;
    measure how = asked->how;
    path_group paths = {0};
    if (is_of_zones(how.what)) paths = group_named(all, how.name, how.system);
    how.paths = &paths;

    judgement made = {asked, {RULING_UNUSABLE, {NAN, NAN, NAN}, 0}, .percent = NAN};
    run_values values[SIDES];
    for (side which = BASE; which < SIDES; which++) {
        values[which] = measure_each(all, &all->sides[which].runs, &how);
        made.sides[which] = level_of(values[which]);
    }
    if (values[BASE].count && values[HEAD].count)
        made.percent = estimate_shift(&values[BASE], &values[HEAD], IN_PERCENT, 0, 0).value;

    jd_buffer reason = {0};
    find_mismatch(all, asked, &how, HEAD, &reason);
    if (!reason.count && asked->is_change) find_mismatch(all, asked, &how, BASE, &reason);
    if (!reason.count && !report->flaws.count) made.test = test_rule(asked, values, rule_count);
    if (made.test.result == RULING_INCONCLUSIVE) explain_doubt(&made, rule_count, &reason);
    if (made.test.result == RULING_REGRESSION && !asked->is_floor &&
        (is_time(how.what) || how.what == FRAME_HITCHES))
        find_causes(all, &how, values, &made);
    made.reason = (char *)reason.items;
    ARRAY_FREE(paths);
    return made;
}

// ---- All rules

gate_report check_rules(const comparison *all, const rule_array *rules) {
    gate_report report = {.all = all};
    for (const compared_side *one = all->sides; one < all->sides + SIDES; one++)
        for (size_t i = 0; i < one->facts.count; i++)
            if (one->facts.items[i].flaw) ARRAY_PUSH(report.flaws, one->facts.items[i].flaw);
    for (size_t i = 0; i < rules->count; i++) {
        ARRAY_PUSH(report.judgements, judge_rule(&report, &rules->items[i], rules->count));
        report.result = GREATER(report.result, ARRAY_LAST(report.judgements).test.result);
    }
    return report;
}

void gate_report_free(gate_report *report) {
    for (size_t i = 0; i < report->judgements.count; i++) {
        free(report->judgements.items[i].reason);
        ARRAY_FREE(report->judgements.items[i].causes);
    }
    ARRAY_FREE(report->judgements);
    ARRAY_FREE(report->flaws);
}

bool rules_want_counter(const void *rules, const char *name) {
    const rule_array *all = rules;
    for (size_t i = 0; i < all->count; i++)
        if (is_of_counter(all->items[i].how.what) && strcmp(all->items[i].how.name, name) == 0)
            return true;
    return false;
}
