#include "compare/gate.h"

#include <math.h>
#include <string.h>

#include "analysis/frames.h"
#include "compare/mistakes.h"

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

// The worst value that is left without the runs that may be wild.
static double worst_tame_value(run_values values, bool is_floor) {
    sort_values(&values);
    size_t wild = wild_run_limit(values.count);
    return values.items[is_floor ? wild : values.count - 1 - wild];
}

// How far a guard's estimate may go. Counts go in whole steps, so noise alone often puts theirs one
// above the limit. Where long hitches come by chance, the base's own runs show how much they add.
static double leeway_of(const rule *which, const run_values values[SIDES]) {
    if (which->guard == HITCH_GUARD) return which->limit + 1;
    if (which->guard == HITCH_TIME_GUARD)
        return which->limit + worst_tame_value(values[BASE], false);
    return which->limit;
}

// The estimates pass over a minority of the runs, and so over a fault that strikes in some of them.
// This counts those of the head that have changed by twice what is allowed, even from the base's
// worst, or that miss a budget by a tenth.
static size_t count_wild_runs(const rule *which, const run_values values[SIDES]) {
    double sign = which->is_floor ? -1 : 1;
    double base = which->is_change ? worst_tame_value(values[BASE], which->is_floor) : 0;
    double leeway = leeway_of(which, values);
    double margin = which->is_change ? fabs(leeway) : fabs(leeway) / 10;
    size_t count = 0;
    for (size_t i = 0; i < values[HEAD].count; i++) {
        double value = values[HEAD].items[i];
        if (which->is_change) value = difference_of(base, value, which->scale);
        if (sign * (value - leeway) > margin) count++;
    }
    return count;
}

static bool is_budget_of_allocations(const rule *which) {
    quantity what = which->how.what;
    return !which->is_change && !which->is_floor &&
           (what == ZONE_ALLOCATIONS || what == POOL_ALLOCATIONS);
}

// No disturbance of the machine makes an allocation, so no run is wild, and one is enough. Returns
// false if the runs lie on both sides of a limit above 0.
static bool test_exactly(const rule *which, run_values values, rule_test *test) {
    if (!values.count) return false;
    sort_values(&values);
    double least = values.items[0], most = values.items[values.count - 1];
    bool is_broken = least > which->limit || (most > 0 && which->limit == 0);
    *test = (rule_test){is_broken ? RULING_REGRESSION : RULING_PASS,
                        .found = {level_of(values), least, most}};
    return is_broken || most <= which->limit;
}

rule_test test_rule(const rule *which, const run_values values[SIDES], size_t rule_count) {
    size_t base_runs = values[BASE].count, head_runs = values[HEAD].count;
    bool has_enough = head_runs >= FEWEST_RUNS && (base_runs >= FEWEST_RUNS || !which->is_change);
    double to_fail = RISK_OF_FAILING / (double)rule_count;
    double low_risk = which->is_floor ? RISK_OF_PASSING : to_fail;
    double high_risk = which->is_floor ? to_fail : RISK_OF_PASSING;

    rule_test test;
    if (is_budget_of_allocations(which) && test_exactly(which, values[HEAD], &test)) return test;
    test = (rule_test){.result = RULING_INCONCLUSIVE};
    test.found = which->is_change
                     ? estimate_shift(&values[BASE], &values[HEAD], which->scale,
                                      has_enough ? shift_rank(base_runs, head_runs, low_risk) : 0,
                                      has_enough ? shift_rank(base_runs, head_runs, high_risk) : 0)
                     : estimate_level(values[HEAD], low_risk, high_risk);

    // How far beyond the limit it is, at best and at worst.
    double best = which->is_floor ? which->limit - test.found.high : test.found.low - which->limit;
    double worst = which->is_floor ? which->limit - test.found.low : test.found.high - which->limit;
    bool is_kept_guard = which->guard && has_enough && test.found.value <= leeway_of(which, values);
    if (best > 0) {
        test.result = RULING_REGRESSION;
    } else if (worst <= 0 || is_kept_guard) {
        size_t wild_runs = count_wild_runs(which, values);
        if (wild_runs > wild_run_limit(head_runs)) test.wild_runs = wild_runs;
        else test.result = RULING_PASS;
    } else if (isnan(best)) {
        test.runs_needed = which->is_change ? runs_needed_for(to_fail) : FEWEST_RUNS;
    }
    return test;
}

// ---- The zones behind a regression

static bool is_of_tail(const measure *how) {
    return how->what == FRAME_HITCHES || how->what == ADDED_HITCH_TIME ||
           (how->what == FRAME_PERCENTILE && how->millionths >= TAIL_PERCENTILE * PERCENT);
}

// The paths whose self time is part of the measure.
static path_group suspects_of(const comparison *all, const measure *how) {
    if (!is_of_zones(how->what)) return group_named(all, NULL, NULL);
    path_group suspects = {0};
    bool *is_suspect = jd_alloc(all->paths->count, sizeof *is_suspect);
    for (size_t i = 0; i < how->paths->count; i++) is_suspect[how->paths->items[i].path] = true;
    for (uint32_t path = 1; path < all->paths->count; path++) {
        is_suspect[path] |= how->what != ZONE_SELF && is_suspect[all->paths->nodes[path].parent];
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
    bool in_tail = is_of_tail(how), is_rise = into->asked.is_change || has_risen(values);
    const portion_array *parts[SIDES];
    for (side which = BASE; which < SIDES; which++)
        parts[which] = in_tail ? &all->sides[which].slowest : &all->sides[which].runs;
    if (!is_rise) parts[BASE] = &nothing;

    // The rise of these says nothing of how much to expect per frame.
    bool is_per_run = how->what == ZONE_LONGEST || how->what == ADDED_HITCH_TIME ||
                      (how->what == RUN_DURATION && all->has_frames);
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
    if (!one->runs.count) {
        jd_put_format(reason, "it has nothing to measure in any %s run", side_names[which]);
        return;
    }
    for (size_t i = 0; i < one->runs.count && is_of_memory(how->what); i++) {
        if (!isnan(measure_portion(all, &one->runs.items[i], how))) continue;
        jd_put_format(reason,
                      one->runs.items[i].pools.count
                          ? "it matches no pool in %s; 'judder memory' lists them"
                          : "%s has no allocations; record it with --memory",
                      one->facts.items[i].path);
        return;
    }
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
    if (made->test.wild_runs)
        jd_put_format(reason,
                      "%zu of %zu head runs far beyond its limit; either the build goes wrong "
                      "in some runs, or the machine was disturbed",
                      made->test.wild_runs, made->about->sides[HEAD].runs.count);
    else if (!needed)
        jd_put_format(reason, "too much noise to tell, since the limit lies within the interval; "
                              "record more runs, or longer ones");
    else
        jd_put_format(reason, "too few runs to tell; it takes %zu %s", needed,
                      made->asked.is_change ? "on each side" : "of the head");
    if (needed > FEWEST_RUNS) jd_put_format(reason, " to fail one of %zu rules", rule_count);
}

typedef struct {
    const comparison_list *list;
    mistake_index mistakes[SIDES];
    size_t rule_count;
} gate;

static void find_obstacle(const gate *self, const judgement *made, const measure *how,
                          jd_buffer *reason) {
    static const side order[] = {HEAD, BASE};
    size_t sides = made->asked.is_change ? SIDES : 1;
    for (size_t i = 0; i < sides && !reason->count; i++) {
        find_mismatch(made->about, &made->asked, how, order[i], reason);
        if (!reason->count && is_of_zones(how->what))
            tell_mistake(made->about, &self->mistakes[order[i]], how, reason);
    }
}

// What a run did before it stopped can break a budget. But its first frames cannot be set against
// all of another's, except for how many they are and how long the longest was.
static bool is_shown_by_part(const rule *asked) {
    return !asked->is_change || asked->how.what == FRAME_COUNT || is_longest_frame(&asked->how);
}

static void test_runs(const gate *self, judgement *made, const run_values values[SIDES]) {
    if (self->list->flaw_count) return;
    rule_test test = test_rule(&made->asked, values, made->sharers);
    if (!self->list->problems.count ||
        (test.result == RULING_REGRESSION && is_shown_by_part(&made->asked)))
        made->test = test;
}

static void judge_rule(const gate *self, judgement *made) {
    const comparison *all = made->about;
    measure how = made->asked.how;
    path_group paths = {0};
    if (is_of_zones(how.what)) paths = group_named(all, how.name, how.system);
    how.paths = &paths;
    frame_profile usual_frames = {0};
    if (how.what == ADDED_HITCH_TIME) usual_frames = profile_of(&all->sides[BASE].runs);
    how.usual_frames = &usual_frames;

    run_values values[SIDES];
    for (side which = BASE; which < SIDES; which++) {
        values[which] = measure_each(all, &all->sides[which].runs, &how);
        made->sides[which] = level_of(values[which]);
    }
    if (values[BASE].count && values[HEAD].count)
        made->percent = estimate_shift(&values[BASE], &values[HEAD], IN_PERCENT, 0, 0).value;

    jd_buffer reason = {0};
    find_obstacle(self, made, &how, &reason);
    if (!reason.count) test_runs(self, made, values);
    if (made->test.result == RULING_INCONCLUSIVE) explain_doubt(made, self->rule_count, &reason);
    if (made->test.result == RULING_REGRESSION && !made->asked.is_floor &&
        (is_time(how.what) || how.what == FRAME_HITCHES))
        find_causes(all, &how, values, made);
    made->reason = (char *)reason.items;
    ARRAY_FREE(usual_frames);
    ARRAY_FREE(paths);
}

// ---- Which rules bear on which comparison

static bool occurs_in_head(const comparison *all, measure how) {
    const portion_array *runs = &all->sides[HEAD].runs;
    if (!is_of_zones(how.what)) return measure_each(all, runs, &how).count > 0;
    path_group paths = group_named(all, how.name, how.system);
    bool occurs = group_occurs(&paths, runs);
    ARRAY_FREE(paths);
    return occurs;
}

static bool bears_on(const rule *asked, const comparison *all) {
    if (asked->is_change && !all->sides[BASE].runs.count) return false;
    if (is_of_frames(asked->how.what)) return all->has_frames;
    return all->is_main && occurs_in_head(all, asked->how);
}

// A build that is faster, or smoother, makes hitches of frames that were ordinary in its base. And
// in a fixed time it has more frames to have them in.
static void fit_hitch_guard(rule *guard, const comparison *all) {
    if (!all->has_frames || !has_both_sides(all)) return;
    double slow = usual_value(all, BASE, (measure){FRAME_PERCENTILE, .millionths = 85 * PERCENT});
    guard->how.shortest_hitch = (int64_t)(1.2 * slow);
    measure frames = {.what = FRAME_COUNT};
    double growth = fmax(usual_value(all, HEAD, frames) / usual_value(all, BASE, frames), 1);
    guard->limit = usual_value(all, BASE, guard->how) * (1.5 * growth - 1);
}

static void add_judgement(gate_report *report, const rule *asked, const comparison *about) {
    judgement made = {*asked, about, {RULING_UNUSABLE, .found = {NAN, NAN, NAN}}, .percent = NAN};
    if (asked->guard == HITCH_GUARD) fit_hitch_guard(&made.asked, about);
    ARRAY_PUSH(report->judgements, made);
}

// A rule that bears on none is held against the first, to say why. Its guards need not repeat that.
static void plan_judgements(gate_report *report, const rule_array *rules) {
    const comparison *each = report->list->each.items;
    size_t count = report->list->each.count;
    for (size_t i = 0; i < count; i++)
        for (const rule *asked = rules->items; asked < rules->items + rules->count; asked++) {
            bool is_wanted = bears_on(asked, &each[i]);
            if (!is_wanted && !i && !asked->guard) {
                size_t other = 1;
                while (other < count && !bears_on(asked, &each[other])) other++;
                is_wanted = other == count;
            }
            if (is_wanted) add_judgement(report, asked, &each[i]);
        }
}

// ---- All rules

// The mean comes first, since any slowdown raises it, and then what the user wrote.
typedef enum { CLAIM_MEAN, CLAIM_WRITTEN, CLAIM_MEDIAN, CLAIM_HITCHES, NO_CLAIM } claim_order;

static claim_order claim_of(const rule *asked) {
    if (asked->guard == MEAN_GUARD) return CLAIM_MEAN;
    if (asked->guard == HITCH_GUARD) return CLAIM_HITCHES;
    if (asked->guard == HITCH_TIME_GUARD) return NO_CLAIM;
    return asked->line ? CLAIM_WRITTEN : CLAIM_MEDIAN;
}

// The most equal shares of the risk, up to `wanted`, with one of which a change can still fail.
static size_t count_usable_shares(const build_runs *runs, size_t wanted) {
    size_t low = 0, high = wanted;
    while (low < high) {
        size_t middle = high - (high - low) / 2;
        double risk = RISK_OF_FAILING / (double)middle;
        if (shift_rank(runs->sides[BASE].count, runs->sides[HEAD].count, risk)) low = middle;
        else high = middle - 1;
    }
    return low;
}

// The rules share the risk of failing equally. With too few runs for that many, no change could
// fail. There are then fewer shares: one for all budgets, and one each for the first changes, in an
// order that does not depend on what was measured.
static void share_risk(gate_report *report) {
    judgement *each = report->judgements.items;
    size_t count = report->judgements.count, claims = 0, budgets = 0;
    for (size_t i = 0; i < count; i++) {
        if (claim_of(&each[i].asked) != NO_CLAIM) claims++;
        if (!each[i].asked.is_change) budgets++;
    }
    for (size_t i = 0; i < count; i++) each[i].sharers = claims;
    size_t shares = count_usable_shares(report->list->runs, claims);
    if (shares == claims || shares < 2) return;

    size_t left = budgets ? shares - 1 : shares;
    for (size_t i = 0; i < count; i++)
        if (!each[i].asked.is_change) each[i].sharers = shares * budgets;
    for (claim_order claim = 0; claim < NO_CLAIM; claim++)
        for (size_t i = 0; i < count && left; i++) {
            if (!each[i].asked.is_change || claim_of(&each[i].asked) != claim) continue;
            each[i].sharers = shares;
            left--;
        }
}

static bool has_run_near_limit(const judgement *made) {
    const comparison *all = made->about;
    frame_profile usual = profile_of(&all->sides[BASE].runs);
    bool has_one = false;
    for (side which = BASE; which < SIDES; which++) {
        const portion_array *runs = &all->sides[which].runs;
        for (size_t i = 0; i < runs->count && !has_one; i++)
            has_one = added_hitch_time(&runs->items[i], &usual) > made->asked.limit / 2;
    }
    ARRAY_FREE(usual);
    return has_one;
}

// The two guards on hitches have one share, so that four runs a side are enough for the default
// gate. The time needs none of it while no run is near its limit. Otherwise each gets half or, if
// nothing could fail with a half, the time gets all. Which side such a run is on plays no part.
static void split_hitch_share(const build_runs *runs, judgement *of_count, judgement *of_time) {
    size_t whole = of_count->sharers, half = 2 * whole;
    of_time->sharers = half;
    if (!has_run_near_limit(of_time)) return;
    of_count->sharers = half;
    if (count_usable_shares(runs, half) < half) of_time->sharers = whole;
}

gate_report check_rules(const comparison_list *list, const rule_array *rules) {
    gate_report report = {.list = list};
    plan_judgements(&report, rules);
    share_risk(&report);
    // The two guards bear on the same comparisons, and that on the time is the later rule.
    judgement *each = report.judgements.items;
    for (size_t i = 1; i < report.judgements.count; i++)
        if (each[i].asked.guard == HITCH_TIME_GUARD)
            split_hitch_share(list->runs, &each[i - 1], &each[i]);

    gate self = {list,
                 {index_mistakes(list->runs, BASE), index_mistakes(list->runs, HEAD)},
                 report.judgements.count};
    for (size_t i = 0; i < report.judgements.count; i++) {
        judgement *one = &report.judgements.items[i];
        judge_rule(&self, one);
        // A rule that only a bad ending keeps from passing does not outweigh one that is broken.
        if (one->test.result != RULING_UNUSABLE || one->reason)
            report.result = GREATER(report.result, one->test.result);
    }
    if (list->flaw_count || (list->problems.count && report.result != RULING_REGRESSION))
        report.result = RULING_UNUSABLE;
    for (side which = BASE; which < SIDES; which++) ARRAY_FREE(self.mistakes[which].by_path);
    return report;
}

void gate_report_free(gate_report *report) {
    for (size_t i = 0; i < report->judgements.count; i++) {
        free(report->judgements.items[i].reason);
        ARRAY_FREE(report->judgements.items[i].causes);
    }
    ARRAY_FREE(report->judgements);
}

bool rules_want_counter(const void *rules, const char *name) {
    const rule_array *all = rules;
    for (size_t i = 0; i < all->count; i++)
        if (is_of_counter(all->items[i].how.what) && strcmp(all->items[i].how.name, name) == 0)
            return true;
    return false;
}
