// How often the default rules together misjudge simulated builds, with fixed seeds.
#include "analysis/frames.h"
#include "compare/gate.h"
#include "support/property.h"

enum { TRIALS = 400, FRAMES = 100, FRAME_NS = 10000000, HITCH_NS = 15000000 };

typedef struct {
    const char *bound;
    size_t runs, sets;
    double noise;               // between runs, as a share of the frame time at most
    uint32_t hitch_odds[SIDES]; // one frame in so many is a hitch
    uint32_t longest_hitch_ms;  // if they vary in length; most are then far shorter
} scenario;

static portion simulate_run(dice *luck, const scenario *given, side which) {
    portion made = {0};
    double level = FRAME_NS * (1 + given->noise * (roll(luck, 2001) / 1000.0 - 1));
    for (int i = 0; i < FRAMES; i++) {
        int64_t frame = (int64_t)level + roll(luck, FRAME_NS / 100);
        if (one_in(luck, given->hitch_odds[which])) {
            frame += HITCH_NS + (int64_t)given->longest_hitch_ms * 1000000 / (1 + roll(luck, 20));
            ARRAY_PUSH(made.hitches, frame);
        }
        ARRAY_PUSH(made.frames, frame);
    }
    sort_durations(made.frames.items, made.frames.count);
    return made;
}

static comparison simulate_set(dice *luck, const scenario *given, const build_runs *runs) {
    comparison all = {&runs->names.labels, &runs->names.paths, .has_frames = true};
    for (side which = BASE; which < SIDES; which++)
        for (size_t i = 0; i < given->runs; i++)
            ARRAY_PUSH(all.sides[which].runs, simulate_run(luck, given, which));
    return all;
}

static void free_set(comparison *all) {
    for (side which = BASE; which < SIDES; which++) {
        portion_array *runs = &all->sides[which].runs;
        for (size_t i = 0; i < runs->count; i++)
            run_portions_free(&(run_portions){.whole = runs->items[i]});
        ARRAY_FREE(*runs);
    }
}

static double share_ruled(ruling wanted, scenario given) {
    rule_array rules = {0};
    assert_true(add_slowdown_rules(given.bound, &rules));
    build_runs runs = {0};
    assert_true(jd_paths_ready(&runs.names.paths));
    for (side which = BASE; which < SIDES; which++) ARRAY_COVER(runs.sides[which], given.runs - 1);

    dice luck = {5};
    size_t count = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        comparison_list list = {.runs = &runs};
        for (size_t i = 0; i < given.sets; i++)
            ARRAY_PUSH(list.each, simulate_set(&luck, &given, &runs));
        gate_report report = check_rules(&list, &rules);
        assert_int_equal(report.judgements.count, 4 * given.sets);
        if (report.result == wanted) count++;
        gate_report_free(&report);
        for (size_t i = 0; i < given.sets; i++) free_set(&list.each.items[i]);
        ARRAY_FREE(list.each);
    }
    build_runs_free(&runs);
    rules_free(&rules);
    return (double)count / TRIALS;
}

// With no slowdown allowed it is exactly at its limits, which is the worst case. The margin is two
// standard errors of the simulation.
TEST(an_unchanged_build_fails_at_most_once_in_twenty) {
    for (size_t runs = 4; runs <= 7; runs += 3)
        for (size_t sets = 1; sets <= 3; sets += 2) {
            scenario noisy = {"5%", runs, sets, 0.2, .hitch_odds = {30, 30}};
            assert_true(share_ruled(RULING_REGRESSION, noisy) <= 0.05);
            noisy.bound = "0%";
            double at_limit = share_ruled(RULING_REGRESSION, noisy);
            assert_true(at_limit > 0 && at_limit <= 0.05 + 0.022);
        }
}

// The profile comes from the base's runs, which must not make those of the head look worse.
TEST(long_hitches_that_come_by_chance_fail_it_no_more_often) {
    for (size_t runs = 4; runs <= 10; runs += 3)
        for (uint32_t odds = 5; odds <= 125; odds *= 5) {
            scenario erratic = {"5%", runs, 1, 0.02, {odds, odds}, 20000};
            assert_true(share_ruled(RULING_REGRESSION, erratic) <= 0.05);
        }
}

TEST(a_few_chance_hitches_seldom_keep_it_from_passing) {
    static const uint32_t odds[] = {1000, 200, 50};
    for (size_t i = 0; i < COUNT_OF(odds); i++) {
        scenario quiet = {"5%", 7, 1, 0.02, .hitch_odds = {odds[i], odds[i]}};
        assert_true(share_ruled(RULING_PASS, quiet) >= 0.9);
    }
}

TEST(far_more_hitches_fail_it_even_if_the_mean_may_rise) {
    assert_true(share_ruled(RULING_REGRESSION,
                            (scenario){"50%", 7, 1, 0.02, .hitch_odds = {100, 10}}) >= 0.95);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_build_fails_at_most_once_in_twenty),
        cmocka_unit_test(long_hitches_that_come_by_chance_fail_it_no_more_often),
        cmocka_unit_test(a_few_chance_hitches_seldom_keep_it_from_passing),
        cmocka_unit_test(far_more_hitches_fail_it_even_if_the_mean_may_rise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
