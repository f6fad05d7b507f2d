// The estimates behind `compare` and `check`, against reference values and brute force, and the
// gate's rates of error over simulated runs.
#include "compare/gate.h"
#include "support/property.h"

#define VALUES(...) ((run_values){{__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__}))})

// ---- Reference values, from SciPy

TEST(ranks_follow_the_exact_distribution) {
    static const struct {
        size_t base, head;
        double risk;
        size_t rank;
    } cases[] = {{1, 1, 0.4, 0},      {3, 3, 0.025, 0},      {3, 5, 0.025, 1},
                 {4, 4, 0.025, 1},    {5, 5, 0.01, 2},       {7, 7, 0.005, 5},
                 {7, 7, 0.025, 9},    {7, 7, 0.05, 12},      {7, 7, 0.1, 14},
                 {8, 8, 0.025, 14},   {10, 10, 0.025, 24},   {20, 20, 0.025, 128},
                 {12, 30, 0.001, 73}, {64, 64, 0.025, 1637}, {64, 64, 5e-5, 1243}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(shift_rank(cases[i].base, cases[i].head, cases[i].risk), cases[i].rank);
        assert_int_equal(shift_rank(cases[i].head, cases[i].base, cases[i].risk), cases[i].rank);
    }
    assert_int_equal(shift_rank(0, 7, 0.05), 0);
}

TEST(quantiles_of_t_are_exact) {
    static const struct {
        size_t degrees;
        double risk, quantile;
    } cases[] = {
        {1, 0.1, 3.07768353717525},   {1, 5e-5, 6366.19767131594},   {2, 0.05, 2.91998558035373},
        {3, 0.025, 3.18244630528371}, {4, 0.005, 4.60409487134999},  {4, 0.1, 1.53320627405894},
        {9, 0.025, 2.26215716279821}, {10, 0.001, 4.14370049404659}, {39, 5e-5, 4.33279134121268}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_close(student_quantile(cases[i].degrees, cases[i].risk) / cases[i].quantile, 1,
                     1e-9);
}

static void assert_estimate(estimate found, double value, double low, double high) {
    assert_close(found.value, value, 1e-9);
    assert_close(found.low, low, 1e-9);
    assert_close(found.high, high, 1e-9);
}

TEST(a_level_is_the_trimmed_mean) {
    assert_estimate(estimate_level(VALUES(16.1, 16.4, 15.9, 31, 16.2, 16.8, 16), 0.05, 0.1), 16.3,
                    15.891517429094, 16.593777228539);
    assert_estimate(estimate_level(VALUES(3, 9, 4, 1, 5, 9, 2, 6, 5, 35), 0.05, 0.1), 16.0 / 3,
                    2.521877453679, 7.392530989166);

    estimate equal = estimate_level(VALUES(0.1, 0.1, 0.1, 0.1, 0.1), 0.05, 0.1);
    assert_true(equal.low == 0.1 && equal.high == 0.1);
    estimate few = estimate_level(VALUES(1, 90, 2), 0.05, 0.1);
    assert_true(few.value == 2 && isnan(few.low) && isnan(few.high));
    assert_true(level_of(VALUES(1, 2)) == 1.5 && isnan(level_of((run_values){0})));
}

TEST(a_shift_is_the_median_of_all_differences) {
    // They are 1, 2, 5, 6, 9 and 10, or in percent 9.1, 20, 45.5, 60, 81.8 and 100.
    run_values base = VALUES(10, 11), head = VALUES(12, 16, 20);
    assert_estimate(estimate_shift(&base, &head, IN_UNITS, 1, 2), 5.5, 1, 9);
    assert_estimate(estimate_shift(&base, &head, IN_PERCENT, 2, 1), (500.0 / 11 + 60) / 2, 20, 100);
    assert_true(isnan(estimate_shift(&base, &head, IN_UNITS, 0, 1).low));

    assert_true(estimate_shift(&VALUES(0), &VALUES(0), IN_PERCENT, 0, 0).value == 0);
    assert_true(estimate_shift(&VALUES(0), &VALUES(3), IN_PERCENT, 0, 0).value == INFINITY);
    assert_true(estimate_shift(&VALUES(-4), &VALUES(-3), IN_PERCENT, 0, 0).value == 25);
}

// Every way to deal 12 distinct runs to the two sides is equally likely when nothing has changed.
TEST(an_interval_misses_as_often_as_its_risk_allows) {
    enum { RUNS = 12, BASE_RUNS = 5, DEALS = 792 };
    static const double risk = 0.05;
    size_t rank = shift_rank(BASE_RUNS, RUNS - BASE_RUNS, risk), misses[2] = {0};
    for (unsigned deal = 0; deal < 1u << RUNS; deal++) {
        if (__builtin_popcount(deal) != BASE_RUNS) continue;
        run_values sides[SIDES] = {0};
        for (unsigned i = 0; i < RUNS; i++) {
            run_values *to = &sides[deal >> i & 1 ? BASE : HEAD];
            to->items[to->count++] = 100 + i * i;
        }
        for (size_t inward = 0; inward < 2; inward++)
            misses[inward] +=
                estimate_shift(&sides[BASE], &sides[HEAD], IN_PERCENT, rank + inward, 0).low > 0;
    }
    assert_true((double)misses[0] <= risk * DEALS && (double)misses[1] > risk * DEALS);
}

// ---- Verdicts

static const rule five_percent = {.is_change = true, .scale = IN_PERCENT, .limit = 5};

static ruling ruling_on(const rule *asked, run_values base, run_values head, size_t rule_count) {
    return test_rule(asked, (run_values[]){base, head}, rule_count).result;
}

TEST(a_limit_itself_passes_and_anything_beyond_it_fails) {
    run_values base = VALUES(100, 100, 100, 100), at = VALUES(105, 105, 105, 105);
    run_values over = VALUES(105.1, 105.1, 105.1, 105.1);
    assert_int_equal(ruling_on(&five_percent, base, at, 1), RULING_PASS);
    assert_int_equal(ruling_on(&five_percent, base, over, 1), RULING_REGRESSION);

    const rule budget = {.limit = 105}, least = {.is_floor = true, .limit = 105};
    assert_int_equal(ruling_on(&budget, base, at, 1), RULING_PASS);
    assert_int_equal(ruling_on(&budget, base, over, RULE_LIMIT), RULING_REGRESSION);
    assert_int_equal(ruling_on(&least, base, at, 1), RULING_PASS);
    assert_int_equal(ruling_on(&least, at, base, 1), RULING_REGRESSION);

    const rule drop = {.is_change = true, .is_floor = true, .limit = -5};
    assert_int_equal(ruling_on(&drop, at, base, 1), RULING_PASS);
    assert_int_equal(ruling_on(&drop, over, base, 1), RULING_REGRESSION);
}

TEST(too_few_runs_decide_nothing_and_the_number_needed_is_told) {
    run_values three = VALUES(1, 1, 1), four = VALUES(1, 1, 1, 1), slow = VALUES(9, 9, 9, 9);
    const run_values pairs[][SIDES] = {{three, slow}, {slow, three}, {three, three}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        rule_test test = test_rule(&five_percent, pairs[i], 1);
        assert_true(test.result == RULING_INCONCLUSIVE && test.runs_needed == 4);
    }
    // The best that four runs a side can do is 1 in 70, and five 1 in 252.
    assert_int_equal(ruling_on(&five_percent, four, slow, 3), RULING_REGRESSION);
    assert_int_equal(test_rule(&five_percent, (run_values[]){four, slow}, 4).runs_needed, 5);
    assert_int_equal(test_rule(&five_percent, (run_values[]){four, slow}, 13).runs_needed, 6);
    assert_int_equal(ruling_on(&five_percent, four, four, 13), RULING_PASS);
}

// However many runs there are, a fifth of them may be wild.
TEST(a_minority_of_runs_far_beyond_a_limit_keeps_it_from_passing) {
    const rule budget = {.limit = 200}, least = {.is_floor = true, .limit = 50};
    for (size_t wild = 12; wild <= 13; wild++) {
        run_values base = {.count = 60}, high = base, low = base;
        for (size_t i = 0; i < base.count; i++) {
            base.items[i] = 100;
            high.items[i] = i < wild ? 250 : 100;
            low.items[i] = i < wild ? 10 : 100;
        }
        ruling expected = wild == 12 ? RULING_PASS : RULING_INCONCLUSIVE;
        assert_int_equal(ruling_on(&five_percent, base, high, 1), expected);
        assert_int_equal(ruling_on(&budget, base, high, 1), expected);
        assert_int_equal(ruling_on(&least, base, low, 1), expected);
        assert_int_equal(ruling_on(&five_percent, high, high, 1), RULING_PASS);
    }
}

// ---- Simulations, with fixed seeds

typedef struct {
    double slowdown, noise; // shares; the noise is a standard deviation
    size_t outliers[SIDES]; // runs that take three times as long
    size_t rules;           // each on a measure of its own
    bool is_budget;
} scenario;

static double roll_normal(dice *luck) {
    double first = (roll(luck, 1 << 30) + 0.5) / (1 << 30), second = roll(luck, 1 << 30);
    return sqrt(-2 * log(first)) * cos(2 * M_PI * second / (1 << 30));
}

static double share_ruled(ruling wanted, scenario given) {
    enum { TRIALS = 2000, RUNS = 7 };
    const rule budget = {.limit = 105};
    size_t rules = GREATER(given.rules, 1), count = 0;
    dice luck = {11};
    for (int trial = 0; trial < TRIALS; trial++) {
        ruling result = RULING_PASS;
        for (size_t r = 0; r < rules; r++) {
            run_values sides[SIDES] = {{.count = RUNS}, {.count = RUNS}};
            for (side which = BASE; which < SIDES; which++)
                for (size_t i = 0; i < RUNS; i++)
                    sides[which].items[i] = 100 * (which == HEAD ? 1 + given.slowdown : 1) *
                                            exp(given.noise * roll_normal(&luck)) *
                                            (i < given.outliers[which] ? 3 : 1);
            ruling own = test_rule(given.is_budget ? &budget : &five_percent, sides, rules).result;
            result = GREATER(result, own);
        }
        count += result == wanted;
    }
    return (double)count / TRIALS;
}

// The margins are three standard errors of the simulation.
TEST(a_build_at_its_limits_is_misjudged_no_more_often_than_promised) {
    for (int is_budget = 0; is_budget < 2; is_budget++) {
        scenario at_limit = {0.05, 0.04, .is_budget = is_budget};
        assert_close(share_ruled(RULING_REGRESSION, at_limit), 0.05, 0.015);
        assert_close(share_ruled(RULING_PASS, at_limit), 0.09, 0.02);
        at_limit.rules = 10;
        assert_close(share_ruled(RULING_REGRESSION, at_limit), 0.04, 0.02);
    }
}

TEST(clear_cases_are_decided) {
    assert_true(share_ruled(RULING_PASS, (scenario){.noise = 0.025}) > 0.95);
    assert_true(share_ruled(RULING_REGRESSION, (scenario){0.15, .noise = 0.04}) > 0.97);
    assert_true(share_ruled(RULING_REGRESSION, (scenario){0.15, 0.025, .rules = 10}) > 0.99);
    assert_true(share_ruled(RULING_INCONCLUSIVE, (scenario){.noise = 0.3}) > 0.8);
}

TEST(an_outlier_decides_nothing_and_several_never_turn_a_verdict_round) {
    for (int is_budget = 0; is_budget < 2; is_budget++) {
        assert_true(share_ruled(RULING_PASS, (scenario){0, 0.01, {1, 1}, 1, is_budget}) > 0.99);
        assert_true(share_ruled(RULING_REGRESSION, (scenario){0.15, 0.01, {1, 1}, 1, is_budget}) >
                    0.99);
        assert_true(share_ruled(RULING_REGRESSION, (scenario){0, 0.01, {0, 3}, 1, is_budget}) == 0);
        assert_true(share_ruled(RULING_PASS, (scenario){0.15, 0.01, {3, 0}, 1, is_budget}) == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_follow_the_exact_distribution),
        cmocka_unit_test(quantiles_of_t_are_exact),
        cmocka_unit_test(a_level_is_the_trimmed_mean),
        cmocka_unit_test(a_shift_is_the_median_of_all_differences),
        cmocka_unit_test(an_interval_misses_as_often_as_its_risk_allows),
        cmocka_unit_test(a_limit_itself_passes_and_anything_beyond_it_fails),
        cmocka_unit_test(too_few_runs_decide_nothing_and_the_number_needed_is_told),
        cmocka_unit_test(a_minority_of_runs_far_beyond_a_limit_keeps_it_from_passing),
        cmocka_unit_test(a_build_at_its_limits_is_misjudged_no_more_often_than_promised),
        cmocka_unit_test(clear_cases_are_decided),
        cmocka_unit_test(an_outlier_decides_nothing_and_several_never_turn_a_verdict_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
