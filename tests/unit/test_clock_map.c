// A device's clock against a simulated one, whose truth is known.
#include "event/clock_map.h"
#include "support/property.h"

#define US INT64_C(1000)
#define MS INT64_C(1000000)

typedef struct {
    double tick_ns; // the true length
    uint64_t start, mask;
    int64_t epoch; // on the CPU's clock
} device;

static uint64_t reading(const device *self, int64_t time) {
    return (self->start + (uint64_t)((double)time / self->tick_ns)) & self->mask;
}

static void calibrate(clock_map *map, const device *self, int64_t time, int64_t early,
                      int64_t late) {
    jd_clock_map_add(map, reading(self, time), self->epoch + time - early,
                     self->epoch + time + late);
}

// Returns the bound, which has to hold.
static int64_t check(clock_map *map, const device *self, int64_t time) {
    mapped_time found;
    assert_true(jd_clock_map_find(map, reading(self, time), &found));
    assert_close(found.ns - self->epoch, time, (double)found.error);
    return found.error;
}

static device random_device(dice *luck, clock_map *map, int64_t most_ppm) {
    static const double ticks[] = {0.5, 1, 10, 52.083, 83.333};
    double nominal = ticks[roll(luck, COUNT_OF(ticks))];
    uint32_t bits = one_in(luck, 4) ? 64 : (uint32_t)roll_between(luck, nominal < 10 ? 30 : 25, 36);
    jd_clock_map_start(map, nominal, bits);
    return (device){nominal * (1 + (double)roll_between(luck, -most_ppm, most_ppm) / 1e6),
                    // Even 64 bits wrap, if they start high enough.
                    one_in(luck, 2) ? roll_bits(luck) : (uint64_t)-roll_between(luck, 0, 1000000),
                    bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX, roll_magnitude(luck, 60)};
}

static void the_bound_holds_and_stays_near_that_of_the_pairs(dice *luck) {
    clock_map map;
    device gpu = random_device(luck, &map, 500);
    int64_t noise = roll_magnitude(luck, 17), now = 200 * MS;
    // An answer about the future stands, and so keeps later pairs from tightening the bound.
    int64_t ahead = one_in(luck, 2) ? 20 * MS : 0;
    for (int frame = 0; frame < 600; frame++) {
        // Now and then the program sleeps through many wraps.
        bool slept = one_in(luck, 100);
        now += slept ? roll_between(luck, 1, 20000) * MS : roll_between(luck, 4 * MS, 30 * MS);
        calibrate(&map, &gpu, now, roll_between(luck, 0, noise), roll_between(luck, 0, noise));
        // A thread that is preempted while it asks gives a pair that says next to nothing.
        if (one_in(luck, 10)) calibrate(&map, &gpu, now + US, US, roll_between(luck, MS, 9 * MS));
        check(&map, &gpu, now + roll_between(luck, -100 * MS, ahead));
        assert_true(check(&map, &gpu, now) <= 2 * noise + 500 || ahead);
    }
}

// Zones that touch must not come to overlap, even if a calibration is learnt of late.
static void answers_stay_in_order_across_calibrations(dice *luck) {
    clock_map map;
    device gpu = random_device(luck, &map, 500);
    mapped_time before = {0}, after;
    calibrate(&map, &gpu, 0, US, US);
    for (int64_t now = 10 * MS; now < 2000 * MS; now += 10 * MS) {
        calibrate(&map, &gpu, now + roll_between(luck, -4 * MS, 4 * MS), roll_magnitude(luck, 17),
                  roll_magnitude(luck, 17));
        jd_clock_map_find(&map, reading(&gpu, now - 10 * MS + 200), &after);
        assert_true(now == 10 * MS || after.ns >= before.ns);
        check(&map, &gpu, now);
        jd_clock_map_find(&map, reading(&gpu, now), &before);
    }
}

TEST(a_wrong_nominal_rate_is_learnt_from_two_pairs) {
    clock_map map;
    jd_clock_map_start(&map, 1, 0);
    device gpu = {83.333, 12345, UINT64_MAX, 1000 * MS};
    calibrate(&map, &gpu, 0, 0, 0);
    calibrate(&map, &gpu, 16 * MS, 0, 0);
    mapped_time found;
    jd_clock_map_find(&map, reading(&gpu, 40 * MS), &found);
    assert_close(found.ns - gpu.epoch, 40 * MS, 300);
}

TEST(a_vague_first_calibration_gives_no_rate) {
    clock_map map;
    jd_clock_map_start(&map, 1, 64);
    device gpu = {1, 12345, UINT64_MAX, 1000 * MS};
    calibrate(&map, &gpu, 4 * MS, 4 * MS, 0);
    calibrate(&map, &gpu, 4 * MS + 8 * US, US, US);
    assert_true(check(&map, &gpu, 20 * MS) < 20 * US);
}

TEST(the_bound_grows_without_calibration) {
    clock_map map;
    jd_clock_map_start(&map, 1, 64);
    assert_false(jd_clock_map_find(&map, 5, &(mapped_time){0}));
    device gpu = {1.0004, 0, UINT64_MAX, MS};
    calibrate(&map, &gpu, 0, US, US);
    assert_true(check(&map, &gpu, MS) < 2 * US);
    assert_true(check(&map, &gpu, 10000 * MS) > 4 * MS);
}

TEST(a_counter_that_restarts_is_followed) {
    clock_map map;
    jd_clock_map_start(&map, 1, 64);
    device gpu = {1, UINT64_C(1) << 40, UINT64_MAX, MS};
    for (int64_t frame = 0; frame < 20; frame++) {
        if (frame == 10) gpu.start = 0;
        calibrate(&map, &gpu, frame * 16 * MS, US, US);
        assert_true(check(&map, &gpu, frame * 16 * MS + MS) < 4 * US);
    }
}

TEST(a_stray_reading_does_no_lasting_harm) {
    clock_map map;
    jd_clock_map_start(&map, 1, 64);
    device gpu = {1.0002, 0, UINT64_MAX, MS};
    for (int64_t now = 0; now < 1000 * MS; now += 16 * MS) {
        calibrate(&map, &gpu, now, US, US);
        jd_clock_map_find(&map, UINT64_C(1) << 50, &(mapped_time){0});
        assert_true(check(&map, &gpu, now) < 3 * US);
    }
}

// The sanitizers judge this one too.
static void nonsense_gives_some_answer(dice *luck) {
    static const double ticks[] = {0, -1, 1e-300, 1e300, NAN, INFINITY, 1};
    clock_map map;
    jd_clock_map_start(&map, ticks[roll(luck, COUNT_OF(ticks))], roll(luck, 70));
    for (int i = 0; i < 200; i++) {
        unsigned shift = roll(luck, 64);
        jd_clock_map_add(&map, roll_bits(luck) >> shift, (int64_t)(roll_bits(luck) >> shift),
                         (int64_t)(roll_bits(luck) >> shift));
        mapped_time found;
        assert_true(jd_clock_map_find(&map, roll_bits(luck) >> shift, &found));
        assert_true(found.error > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(the_bound_holds_and_stays_near_that_of_the_pairs, 100),
        PROPERTY(answers_stay_in_order_across_calibrations, 50),
        cmocka_unit_test(a_wrong_nominal_rate_is_learnt_from_two_pairs),
        cmocka_unit_test(a_vague_first_calibration_gives_no_rate),
        cmocka_unit_test(the_bound_grows_without_calibration),
        cmocka_unit_test(a_counter_that_restarts_is_followed),
        cmocka_unit_test(a_stray_reading_does_no_lasting_harm),
        PROPERTY(nonsense_gives_some_answer, 100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
