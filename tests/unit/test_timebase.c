// From ticks to nanoseconds.
#include "ingest/timebase.h"
#include "support/property.h"

// Ticks between made-up knots are converted without a look at any clock.
static void ticks_are_interpolated_between_knots(dice *luck) {
    timebase base = {.clock = JD_CLOCK_MONOTONIC};
    knot next = {roll_bits(luck) >> 2, 0};
    for (int i = 0; i < 20; i++) {
        ARRAY_PUSH(base.knots, next);
        int64_t ns = 1000000 + roll_magnitude(luck, 29);
        next.ns += ns;
        next.ticks += (uint64_t)(ns * roll_between(luck, 20, 5000) / 1000); // 20 MHz to 5 GHz
    }
    for (int i = 0; i < 200; i++) {
        const knot *from = &base.knots.items[roll(luck, base.knots.count - 1)], *to = from + 1;
        uint64_t span = to->ticks - from->ticks, into = roll(luck, span);
        double exact = (double)from->ns + (double)(to->ns - from->ns) * (double)into / (double)span;
        assert_close(timebase_ns(&base, from->ticks + into), exact, 2);
        assert_in_range(timebase_ns(&base, to->ticks - 1), from->ns, to->ns);
        assert_int_equal(timebase_ns(&base, from->ticks), from->ns);
    }
    timebase_free(&base);
}

TEST(the_monotonic_clock_is_only_shifted) {
    timebase base;
    int64_t origin = jd_monotonic_ns();
    timebase_start(&base, JD_CLOCK_MONOTONIC, origin);
    for (int i = 0; i < 3; i++) {
        uint64_t now = jd_ticks(JD_CLOCK_MONOTONIC);
        assert_int_equal(timebase_ns(&base, now), (int64_t)now - origin);
    }
    assert_close(timebase_tick_ns(&base), 1, 0);
    timebase_free(&base);
}

TEST(ticks_that_cannot_have_happened_get_the_nearest_time_that_can) {
    timebase base;
    timebase_start(&base, jd_best_clock(), jd_monotonic_ns());
    timebase_tick_ns(&base);
    knot first = base.knots.items[0], last = ARRAY_LAST(base.knots);
    assert_int_equal(timebase_ns(&base, first.ticks / 2), first.ns);
    assert_int_equal(timebase_ns(&base, UINT64_MAX), last.ns);
    assert_int_equal(base.knots.count, 2);
    timebase_free(&base);
}

TEST(old_knots_are_thinned_and_old_ticks_still_convert) {
    enum { FULL = 8192, SPACING = 100 };
    uint64_t now = jd_ticks(JD_CLOCK_MONOTONIC), origin = now - (uint64_t)FULL * SPACING;
    timebase base = {.clock = JD_CLOCK_MONOTONIC, .origin = (int64_t)origin};
    for (int64_t ns = 0; ns < (int64_t)FULL * SPACING; ns += SPACING)
        ARRAY_PUSH(base.knots, (knot){origin + (uint64_t)ns, ns});
    assert_int_equal(timebase_ns(&base, now), FULL * SPACING);
    assert_in_range(base.knots.count, FULL / 2, FULL - 1);
    assert_int_equal(timebase_ns(&base, origin + 1), 1);
    timebase_free(&base);
}

TEST(a_later_reading_leaves_given_times_as_they_are) {
    timebase base;
    timebase_start_given(&base, JD_CLOCK_MONOTONIC, 0);
    timebase_give(&base, (clock_pair){.ticks = 1000, .ns = 1000});
    timebase_give(&base, (clock_pair){.ticks = 2000, .ns = 2000});
    assert_int_equal(timebase_ns(&base, 5000), 5000);
    timebase_keep_until(&base, 5000);
    timebase_give(&base, (clock_pair){.ticks = 10000, .ns = 7500});
    assert_int_equal(timebase_ns(&base, 4000), 4000);
    assert_int_equal(timebase_ns(&base, 7000), 6000);
    timebase_free(&base);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(ticks_are_interpolated_between_knots, 30),
        cmocka_unit_test(the_monotonic_clock_is_only_shifted),
        cmocka_unit_test(ticks_that_cannot_have_happened_get_the_nearest_time_that_can),
        cmocka_unit_test(a_later_reading_leaves_given_times_as_they_are),
        cmocka_unit_test(old_knots_are_thinned_and_old_ticks_still_convert),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
