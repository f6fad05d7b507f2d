// Readings of a clock go in, and windows, statistics and bars have to add up to them.
#include <unistd.h>

#include "features/frequency/residency.h"
#include "store/frequency.h"
#include "support/digest.h"
#include "support/written.h"

#define MS INT64_C(1000000)

enum { GPU = 1, CLOCK, LEVELS_USED }; // the tracks, in the order in which they are made
enum { WINDOWS = 400, LEVELS = 6 };

typedef struct {
    written_trace made;
    frequency_meter *meter;
    trace *opened;
    query asking;
} rigging;

static rigging start(meter_options options, writer_options writing) {
    rigging rig = {.made = start_writing(writing)};
    options.name = "GPU";
    options.source = "test";
    options.is_gpu = true;
    rig.meter = meter_open(rig.made.writer, options);
    return rig;
}

static void open_result(rigging *rig, int64_t end) {
    meter_close(rig->meter, end);
    rig->opened = finish_writing(&rig->made, end);
    rig->asking = query_start(rig->opened, NULL);
}

static void finish(rigging *rig) {
    query_end(&rig->asking);
    trace_close(rig->opened);
}

static residency_array rows_in(rigging *rig, time_range range) {
    residency_array rows = {0};
    residency_cursor cursor;
    residency_start(&cursor, &rig->asking, GPU, range);
    for (const residency *row; (row = residency_next(&cursor));) ARRAY_PUSH(rows, *row);
    residency_end(&cursor);
    return rows;
}

// ---- Random readings

// In each 100 ms, at each level.
typedef struct {
    int64_t total, run, idle;
} sums[WINDOWS][LEVELS];

static uint32_t khz_of(size_t level) { return 900000 - 150000 * (uint32_t)level; }

// Times are whole milliseconds and loads quarters, so the sums are exact, a millisecond at a time.
static void play(dice *luck, rigging *rig, sums expected) {
    int64_t time = roll(luck, 250), end = WINDOWS * 100 - roll(luck, 100);
    size_t level = LEVELS; // unknown
    for (int64_t before = time; time <= end; time += roll_magnitude(luck, 9)) {
        int quarters = one_in(luck, 4) ? -1 : (int)roll(luck, 5);
        for (; before < time; before++) {
            if (level == LEVELS) continue;
            expected[before / 100][level].total += MS;
            expected[before / 100][level].run += quarters < 0 ? 0 : quarters * MS / 4;
            expected[before / 100][level].idle += quarters < 0 ? 0 : (4 - quarters) * MS / 4;
        }
        level = roll(luck, one_in(luck, 3) ? LEVELS + 1 : LEVELS);
        if (time + 512 > end) level = LEVELS;
        meter_read(rig->meter, time * MS, level < LEVELS ? khz_of(level) * 1e3 : NAN,
                   quarters < 0 ? LOAD_UNKNOWN : quarters / 4.0);
        if (one_in(luck, 10)) writer_flush(rig->made.writer, time * MS);
    }
    open_result(rig, end * MS);
}

static void check_rows(const residency_array *rows, sums expected) {
    for (const residency *row = rows->items; row < rows->items + rows->count; row++) {
        int64_t window = row->window.from / FREQUENCY_WINDOW;
        assert_int_equal(window, (row->window.to - 1) / FREQUENCY_WINDOW);
        assert_in_range(row->total, 1, row->window.to - row->window.from);
        size_t level = (khz_of(0) - row->level.khz) / (khz_of(0) - khz_of(1));
        expected[window][level].total -= row->total;
        expected[window][level].run -= row->run;
        expected[window][level].idle -= row->idle;
    }
    static const sums nothing;
    assert_memory_equal(expected, nothing, sizeof nothing);
}

static void check_summary(rigging *rig, const residency_array *rows, time_range range) {
    level_summaries found = {0};
    summarise_residency(&rig->asking, GPU, range, &found);
    size_t used = 0;
    for (size_t level = LEVELS; level-- > 0;) {
        level_summary want = {khz_of(level), .time.min = INT64_MAX, .run.min = INT64_MAX};
        for (const residency *row = rows->items; row < rows->items + rows->count; row++) {
            if (row->level.khz != want.khz || !jd_overlaps(range, row->window.from, row->window.to))
                continue;
            want.windows++;
            want.time.total += row->total;
            want.time.min = LESSER(want.time.min, row->total);
            if (!row->run && !row->idle) continue;
            want.measured++;
            want.run.min = LESSER(want.run.min, row->run);
            want.idle.total += row->idle;
            want.idle.max = GREATER(want.idle.max, row->idle);
        }
        if (!want.windows) continue;
        assert_true(used < found.count);
        const level_summary *got = &found.items[used++];
        assert_true(got->khz == want.khz && got->windows == want.windows);
        assert_true(got->time.total == want.time.total && got->time.min == want.time.min);
        assert_true(got->idle.total == want.idle.total && got->idle.max == want.idle.max);
        assert_int_equal(got->measured, want.measured);
        if (want.measured) assert_int_equal(got->run.min, want.run.min);
    }
    assert_int_equal(used, found.count);
    ARRAY_FREE(found);
}

static void check_bars(rigging *rig, const residency_array *rows, time_range window,
                       uint32_t width) {
    residency_array bars = {0};
    residency_bars(&rig->asking, GPU, tile_grid_for(window, width), &bars);
    assert_in_range(bars.count, 0, (width / 2 + 4) * LEVELS);
    for (const residency *row = rows->items; row < rows->items + rows->count; row++) {
        size_t homes = 0;
        for (residency *bar = bars.items; bar < bars.items + bars.count; bar++) {
            if (bar->level.khz != row->level.khz || bar->window.from > row->window.from ||
                bar->window.to < row->window.to)
                continue;
            homes++;
            bar->total -= row->total;
            bar->run -= row->run;
            bar->idle -= row->idle;
        }
        assert_in_range(homes, jd_overlaps(window, row->window.from, row->window.to), 1);
    }
    for (const residency *bar = bars.items; bar < bars.items + bars.count; bar++)
        assert_true(!bar->total && !bar->run && !bar->idle);
    ARRAY_FREE(bars);
}

static void everything_adds_up_to_the_readings(dice *luck) {
    sums expected = {0};
    index_options deep = {.epoch_items = 50 + roll(luck, 500), .tier_floor = 1 + roll(luck, 30)};
    rigging rig = start((meter_options){0}, (writer_options){8 + roll(luck, 200), deep});
    play(luck, &rig, expected);
    residency_array rows = rows_in(&rig, ALL_TIME);
    assert_true(rows.count > WINDOWS / 2);
    check_rows(&rows, expected);
    for (int round = 0; round < 12; round++) {
        int64_t from = roll_magnitude(luck, 35);
        time_range range = {from, from + 1 + (roll_between(luck, 0, 1 << 18) << roll(luck, 19))};
        check_summary(&rig, &rows, range);
        check_bars(&rig, &rows, range, 1 + (uint32_t)roll_magnitude(luck, 8));
    }
    ARRAY_FREE(rows);
    finish(&rig);
}

// ---- Limits

TEST(levels_are_counted_window_by_window_and_a_gap_is_left_empty) {
    rigging rig = start((meter_options){0}, (writer_options){0});
    const double readings[][2] = {{0, 1e8}, {130, 2e8}, {160, 3e8}, {300, -1}, {520, 1e8}};
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        meter_read(rig.meter, (int64_t)readings[i][0] * MS, readings[i][1], 7);
    open_result(&rig, 700 * MS);

    run_list used = {0};
    tile_runs(&rig.asking, LEVELS_USED, (tile_grid){{0, TIME_LIMIT}, 0}, &used);
    const double expected[][2] = {{0, 1}, {100, 3}, {200, 1}, {300, NAN}, {520, 1}};
    assert_int_equal(used.runs.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_int_equal(used.runs.items[i].start, (int64_t)expected[i][0] * MS);
        assert_true(used.runs.items[i].last == expected[i][1] ||
                    (isnan(used.runs.items[i].last) && isnan(expected[i][1])));
    }
    residency_array rows = rows_in(&rig, (time_range){300 * MS, 600 * MS});
    assert_int_equal(rows.count, 1);
    assert_true(rows.items[0].total == 80 * MS && !rows.items[0].run && !rows.items[0].idle);
    ARRAY_FREE(rows);
    runs_free(&used);
    finish(&rig);
}

TEST(years_without_a_reading_take_few_windows) {
    rigging rig = start((meter_options){0}, (writer_options){0});
    meter_read(rig.meter, -5, 1e9, LOAD_UNKNOWN);
    meter_read(rig.meter, INT64_MAX, 1e9, 1);
    open_result(&rig, TIME_LIMIT - 1);
    level_summaries levels = {0};
    summarise_residency(&rig.asking, GPU, ALL_TIME, &levels);
    assert_int_equal(levels.count, 1);
    assert_in_range(levels.items[0].windows, 600, 602);
    assert_int_equal(levels.items[0].run.total, TIME_LIMIT - 1);
    ARRAY_FREE(levels);
    finish(&rig);
}

TEST(a_clock_without_steps_is_rounded_or_reaches_the_limit) {
    for (uint32_t step_khz = 0; step_khz <= 50000; step_khz += 50000) {
        rigging rig = start((meter_options){.step_khz = step_khz}, (writer_options){0});
        for (int i = 0; i < 1000; i++) meter_read(rig.meter, i * MS, 1e9 + i * 1e6, LOAD_UNKNOWN);
        open_result(&rig, 1000 * MS);
        level_summaries levels = {0};
        summarise_residency(&rig.asking, GPU, ALL_TIME, &levels);
        assert_int_equal(levels.count, step_khz ? 21 : LEVEL_LIMIT);
        assert_int_equal(ARRAY_LAST(levels).time.total, (step_khz ? 25 : 1001 - LEVEL_LIMIT) * MS);
        assert_int_equal(is_diagnosed(rig.opened, "too_many_levels"), !step_khz);
        assert_int_equal(trace_extent(rig.opened, CLOCK)->count, 1000);
        ARRAY_FREE(levels);
        finish(&rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(everything_adds_up_to_the_readings, 40),
        cmocka_unit_test(levels_are_counted_window_by_window_and_a_gap_is_left_empty),
        cmocka_unit_test(years_without_a_reading_take_few_windows),
        cmocka_unit_test(a_clock_without_steps_is_rounded_or_reaches_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
