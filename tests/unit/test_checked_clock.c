// The checked clock against a simulated queue, whose counter has faults and whose truth is known.
#include "event/checked_clock.h"
#include "support/property.h"

#define US INT64_C(1000)
#define MS INT64_C(1000000)

enum { FRAMES = 200, MOST_IN_FLIGHT = 3, PROBES = 40 };

typedef struct {
    double tick_ns; // the true length
    uint64_t start, mask;
    int64_t offset;  // of written timestamps from calibrations
    int64_t restart; // when the counter goes back to 0; never if it is 0
    bool has_calibration;
    checked_clock clock;
} device;

typedef struct {
    int64_t submitted, begin, end;
} batch;

// How many pairs had each answer.
typedef struct {
    int of[CLOCK_WRONG_PERIOD + 1];
} tally;

static uint64_t reading(const device *self, int64_t time, int64_t offset) {
    if (self->restart && time >= self->restart)
        return (uint64_t)((double)(time - self->restart) / self->tick_ns) & self->mask;
    return (self->start + (uint64_t)(int64_t)((double)(time + offset) / self->tick_ns)) &
           self->mask;
}

static void start_device(dice *luck, device *self, uint32_t bits) {
    static const double ticks[] = {1, 10, 52.083, 83.333};
    double nominal = ticks[roll(luck, COUNT_OF(ticks))];
    *self = (device){.tick_ns = nominal * (1 + (double)roll_between(luck, -400, 400) / 1e6),
                     .start = (UINT64_C(1) << 40) + (roll_bits(luck) >> 20),
                     .mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX,
                     .has_calibration = true};
    jd_checked_clock_start(&self->clock, nominal, bits);
}

// Its times have to lie within their bound.
static clock_fault collect(dice *luck, device *self, batch done, int64_t now) {
    // Now and then the thread is preempted while it asks.
    int64_t asked = now - roll_between(luck, 0, one_in(luck, 10) ? 9 * MS : 5 * US);
    if (self->has_calibration)
        jd_checked_clock_calibrate(&self->clock, reading(self, now, 0), asked,
                                   now + roll_between(luck, 0, 5 * US));
    timestamp_pair pair = {
        {reading(self, done.begin, self->offset), reading(self, done.end, self->offset)},
        done.submitted,
        now};
    mapped_pair found;
    clock_fault fault = jd_checked_clock_find(&self->clock, &pair, &found);
    assert_true(found.begin <= found.end);
    assert_true(found.error < 2 * (now - done.submitted) + 10 * MS);
    assert_close(found.begin, done.begin, (double)found.error);
    assert_close(found.end, done.end, (double)found.error);
    return fault;
}

// An adapter's probes, and then frames that keep the queue busy or leave it idle.
static tally run(dice *luck, device *self) {
    int64_t now = 1000 * MS;
    for (int probe = 0; probe < PROBES; probe++) {
        int64_t written = now + roll_between(luck, 10 * US, 60 * US);
        batch empty = {now, written, written + US};
        now = empty.end + roll_between(luck, 10 * US, 60 * US);
        collect(luck, self, empty, now);
    }

    tally answers = {0};
    int in_flight = 1 + (int)roll(luck, MOST_IN_FLIGHT);
    int64_t cpu_ns = roll_between(luck, MS, 20 * MS);
    int64_t gpu_ns = roll_between(luck, MS, 20 * MS);
    int64_t idle_from = now;
    batch batches[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame >= in_flight) {
            batch oldest = batches[frame - in_flight];
            int64_t delay = one_in(luck, 20) ? 30 * MS : 100 * US;
            now = GREATER(now, oldest.end) + roll_between(luck, 0, delay);
            answers.of[collect(luck, self, oldest, now)]++;
        }
        now += roll_between(luck, cpu_ns / 2, cpu_ns);
        int64_t begin = GREATER(now + 20 * US, idle_from);
        idle_from = begin + roll_between(luck, gpu_ns / 2, gpu_ns);
        batches[frame] = (batch){now, begin, idle_from};
    }
    return answers;
}

static int count_faults(tally answers) {
    return answers.of[CLOCK_BAD_TIMESTAMPS] + answers.of[CLOCK_OTHER_EPOCH] +
           answers.of[CLOCK_RESTARTED] + answers.of[CLOCK_WRONG_PERIOD];
}

static void a_sound_counter_is_never_blamed(dice *luck) {
    device gpu;
    start_device(luck, &gpu, one_in(luck, 2) ? 64 : (uint32_t)roll_between(luck, 29, 36));
    gpu.has_calibration = one_in(luck, 2);
    assert_int_equal(count_faults(run(luck, &gpu)), 0);
}

static void calibrations_in_another_epoch_are_set_aside(dice *luck) {
    device gpu;
    start_device(luck, &gpu, 64);
    gpu.offset = (MS + roll_magnitude(luck, 36)) * (one_in(luck, 2) ? 1 : -1);
    tally answers = run(luck, &gpu);
    assert_int_equal(answers.of[CLOCK_SOUND], 0);
    assert_int_equal(answers.of[CLOCK_OTHER_EPOCH], count_faults(answers));
}

static void a_restart_is_told_and_costs_one_pair_at_most(dice *luck) {
    device gpu;
    start_device(luck, &gpu, 64);
    gpu.has_calibration = one_in(luck, 2);
    gpu.restart = roll_between(luck, 1010 * MS, 1080 * MS);
    tally answers = run(luck, &gpu);
    assert_in_range(answers.of[CLOCK_BAD_TIMESTAMPS], 0, 1);
    assert_in_range(answers.of[CLOCK_RESTARTED], 1, MOST_IN_FLIGHT + 1);
    assert_int_equal(answers.of[CLOCK_OTHER_EPOCH] + answers.of[CLOCK_WRONG_PERIOD], 0);
}

// ---- A counter that does not run on while its device is idle

typedef struct {
    device gpu;
    bool restarts;  // at each wake-up; otherwise it stands still
    int64_t linger; // for how long it goes on after the work
    int64_t counted_ns, idle_from;
} dozing_device;

static timestamp_pair work_on(dozing_device *self, batch done, int64_t collected) {
    int64_t idle = done.begin - self->idle_from;
    self->counted_ns += LESSER(idle, self->linger);
    if (self->restarts && idle > self->linger) self->counted_ns = 100 * US;
    timestamp_pair pair = {.earliest = done.submitted, .latest = collected};
    pair.readings[0] = (uint64_t)((double)self->counted_ns / self->gpu.tick_ns);
    self->counted_ns += done.end - done.begin;
    pair.readings[1] = (uint64_t)((double)self->counted_ns / self->gpu.tick_ns);
    self->idle_from = done.end;
    return pair;
}

static void check_length(dozing_device *self, timestamp_pair pair, int64_t length) {
    if (self->gpu.has_calibration)
        jd_checked_clock_calibrate(&self->gpu.clock, reading(&self->gpu, pair.latest, 0),
                                   pair.latest, pair.latest);
    mapped_pair found;
    assert_int_not_equal(jd_checked_clock_find(&self->gpu.clock, &pair, &found),
                         CLOCK_BAD_TIMESTAMPS);
    assert_close(found.end - found.begin, length, 0.12 * (double)length + CLOCK_TOLERANCE_NS);
    assert_true(found.begin >= pair.earliest - CLOCK_TOLERANCE_NS);
    assert_true(found.end <= pair.latest + CLOCK_TOLERANCE_NS);
}

static void work_keeps_its_length_if_the_counter_dozes(dice *luck) {
    dozing_device self = {.restarts = one_in(luck, 2), .counted_ns = 100000 * MS};
    start_device(luck, &self.gpu, 64);
    self.gpu.has_calibration = one_in(luck, 2);
    self.linger = self.restarts || one_in(luck, 2) ? roll_between(luck, 200 * US, 3 * MS) : 0;
    int64_t now = self.idle_from = 1000 * MS;
    for (int probe = 0; probe < PROBES; probe++, now += 100 * US) {
        batch empty = {now, now + 40 * US, now + 40 * US + roll_between(luck, 0, US)};
        timestamp_pair pair = work_on(&self, empty, now + 90 * US);
        jd_checked_clock_find(&self.gpu.clock, &pair, &(mapped_pair){0});
    }

    int64_t period = roll_between(luck, 10 * MS, 20 * MS);
    int64_t work = roll_between(luck, MS, 5 * MS);
    int64_t jitter = one_in(luck, 2) ? 0 : MS;
    int64_t delay = period * roll_between(luck, 1, MOST_IN_FLIGHT);
    for (int frame = 0; frame < FRAMES; frame++) {
        now += period;
        int64_t length = work + roll_between(luck, 0, jitter);
        batch done = {now, now + 20 * US, now + 20 * US + length};
        // A batch, and then the zone that fills it.
        timestamp_pair pair = work_on(&self, done, now + delay);
        check_length(&self, pair, length);
        pair.earliest -= 10 * US;
        check_length(&self, pair, length);
    }
}

TEST(a_zero_is_no_timestamp) {
    checked_clock clock;
    jd_checked_clock_start(&clock, 1, 64);
    jd_checked_clock_calibrate(&clock, 1, MS, MS);
    mapped_pair found;
    assert_int_equal(jd_checked_clock_find(&clock, &(timestamp_pair){{0, 500}, MS, 2 * MS}, &found),
                     CLOCK_BAD_TIMESTAMPS);
    assert_int_equal(jd_checked_clock_find(&clock, &(timestamp_pair){{2, 500}, MS, 2 * MS}, &found),
                     CLOCK_SOUND);
}

// The sanitizers judge this one too.
static void nonsense_gives_some_answer(dice *luck) {
    static const double ticks[] = {0, -1, 1e-300, 1e300, NAN, INFINITY, 1};
    checked_clock clock;
    jd_checked_clock_start(&clock, ticks[roll(luck, COUNT_OF(ticks))], roll(luck, 70));
    for (int i = 0; i < 200; i++) {
        unsigned shift = roll(luck, 64);
        timestamp_pair pair = {{roll_bits(luck) >> shift, roll_bits(luck) >> shift},
                               (int64_t)(roll_bits(luck) >> shift),
                               (int64_t)(roll_bits(luck) >> shift)};
        if (one_in(luck, 3))
            jd_checked_clock_calibrate(&clock, pair.readings[0], pair.earliest, pair.latest);
        mapped_pair found;
        jd_checked_clock_find(&clock, &pair, &found);
        assert_true(found.error > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(a_sound_counter_is_never_blamed, 300),
        PROPERTY(calibrations_in_another_epoch_are_set_aside, 300),
        PROPERTY(a_restart_is_told_and_costs_one_pair_at_most, 300),
        PROPERTY(work_keeps_its_length_if_the_counter_dozes, 300),
        cmocka_unit_test(a_zero_is_no_timestamp),
        PROPERTY(nonsense_gives_some_answer, 300),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
