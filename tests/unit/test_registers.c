// Time registers and their series, against a loop over every zone.
#include "features/registers/registers.h"
#include "features/registers/series.h"
#include "support/naive.h"

static int64_t overlap(time_range range, const trace_zone *zone) {
    return GREATER(LESSER(range.to, zone->end) - GREATER(range.from, zone->start), 0);
}

static bool is_recursive(const random_trace *known, known_path path) {
    for (uint32_t above = path.parent; above; above = known->paths.items[above].parent)
        if (known->paths.items[above].site == path.site) return true;
    return false;
}

// Zones are listed as they end, so those that one holds lie just before it, from this index on.
static size_t first_inside(const known_track *track, size_t index) {
    uint32_t depth = track->zones.items[index].is.depth;
    while (index && track->zones.items[index - 1].is.depth > depth) index--;
    return index;
}

// Fills in `step`, `last_parent` and `longest` for each site.
static void naive_registers(const random_trace *known, uint32_t track, time_range range,
                            time_register out[KNOWN_SITES]) {
    size_t last_call[KNOWN_SITES] = {0}; // 1 + an index
    memset(out, 0, KNOWN_SITES * sizeof *out);
    const known_track *zones = &known->tracks.items[track];
    for (size_t i = 0; i < zones->zones.count; i++) {
        const trace_zone *zone = &zones->zones.items[i].is;
        known_path path = known->paths.items[zones->zones.items[i].path];
        uint32_t parent = known->paths.items[path.parent].site;
        time_register *entry = &out[path.site];
        uint64_t time = (uint64_t)overlap(range, zone);
        if (!is_recursive(known, path)) entry->step.time += time;
        entry->step.self += time;
        out[parent].step.self -= time;
        if (zone->end >= range.from && zone->end < range.to)
            entry->longest = GREATER(entry->longest, (uint64_t)(zone->end - zone->start));
        if (zone->start < range.from || zone->start >= range.to) continue;
        entry->step.calls++;
        out[parent].step.children_calls++;
        if (last_call[path.site] > first_inside(zones, i)) continue;
        last_call[path.site] = i + 1;
        entry->last_parent = parent;
    }
}

static void assert_same_sums(const time_sums *actual, const time_sums *expected) {
    assert_int_equal(actual->time, expected->time);
    assert_int_equal(actual->self, expected->self);
    assert_int_equal(actual->calls, expected->calls);
    assert_int_equal(actual->children_calls, expected->children_calls);
}

static const known_track *frames_of(const random_trace *known) {
    return &known->tracks.items[known->frames];
}

static time_range time_of_frames(const random_trace *known, uint64_t first, uint64_t count) {
    const known_zone *frames = frames_of(known)->zones.items;
    return (time_range){frames[first].is.start, frames[first + count - 1].is.end};
}

static time_range random_frames(const random_trace *known, dice *luck, int64_t most) {
    int64_t first = roll(luck, frames_of(known)->zones.count + 1);
    return (time_range){first, first + roll_between(luck, 1, most)};
}

// Takes the rows of one track and frame from the cursor, and returns the row after them.
static const time_register_row *check_frame(const random_trace *known, time_register_cursor *cursor,
                                            const time_register_row *row, uint32_t track,
                                            uint64_t frame) {
    time_register in_frame[KNOWN_SITES], so_far[KNOWN_SITES];
    time_range during = time_of_frames(known, frame, 1);
    naive_registers(known, track, during, in_frame);
    naive_registers(known, track, (time_range){0, during.to}, so_far);
    size_t rows = 0, expected_rows = 0;
    for (; row && row->track == track && row->frame.number == frame;
         row = time_registers_next(cursor), rows++) {
        uint32_t site = row->sums.site;
        assert_in_range(site, 1, KNOWN_SITES - 1);
        assert_same_sums(&row->sums.step, &in_frame[site].step);
        assert_same_sums(&row->sums.so_far, &so_far[site].step);
        assert_int_equal(row->sums.last_parent, in_frame[site].last_parent);
    }
    for (uint32_t site = 1; site < KNOWN_SITES; site++)
        expected_rows += so_far[site].step.calls > 0;
    assert_int_equal(rows, expected_rows);
    return row;
}

static void time_registers_match_a_scan(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    for (int round = 0; round < 5; round++) {
        time_range numbers = random_frames(known, luck, 12);
        uint64_t end = LESSER((uint64_t)numbers.to, frames_of(known)->zones.count);
        time_register_cursor cursor;
        time_registers_start(&cursor, &known->asking, &known->threads, NULL, known->frames,
                             numbers);
        const time_register_row *row = time_registers_next(&cursor);
        for (size_t i = 0; i < known->threads.count; i++)
            for (uint64_t frame = (uint64_t)numbers.from; frame < end; frame++)
                row = check_frame(known, &cursor, row, known->threads.items[i], frame);
        assert_null(row);
        time_registers_end(&cursor);
    }
    random_trace_free(known);
}

// ---- Series

// The sum over all threads of the sites' `step`, with the longest of their calls.
static time_register naive_sum(const random_trace *known, const site_set *sites, time_range range) {
    time_register sum = {0}, each[KNOWN_SITES];
    for (size_t i = 0; i < known->threads.count; i++) {
        naive_registers(known, known->threads.items[i], range, each);
        for (uint32_t site = 1; site < KNOWN_SITES; site++) {
            if (!site_set_has(sites, site)) continue;
            time_sums_add(&sum.step, &each[site].step);
            sum.longest = GREATER(sum.longest, each[site].longest);
        }
    }
    return sum;
}

static void assert_points_cover(const random_trace *known, const time_series *series,
                                series_request request) {
    uint64_t next = (uint64_t)request.numbers.from;
    assert_in_range(series->points.count, 0, request.width);
    for (size_t i = 0; i < series->points.count; i++) {
        frame_span frames = series->points.items[i].frames;
        assert_int_equal(frames.first, next);
        time_range during = time_of_frames(known, frames.first, frames.count);
        assert_memory_equal(&frames.time, &during, sizeof during);
        next += frames.count;
    }
    assert_int_equal(next, LESSER((uint64_t)request.numbers.to, frames_of(known)->zones.count));
}

static void check_point(const random_trace *known, const site_set *sites, const time_point *point) {
    double frames = (double)point->frames.count;
    time_register within = naive_sum(known, sites, point->frames.time);
    time_register so_far = naive_sum(known, sites, (time_range){0, point->frames.time.to});
    assert_close(point->time, (double)within.step.time / frames, 0);
    assert_close(point->self, (double)within.step.self / frames, 0);
    assert_close(point->calls, (double)within.step.calls / frames, 0);
    assert_int_equal(point->longest, within.longest);
    assert_close(point->total_time, so_far.step.time, 0);
    assert_close(point->total_calls, so_far.step.calls, 0);
}

static void exact_series_match_a_scan(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.modest = true});
    for (int round = 0; round < 5; round++) {
        const char *name = site_of(1 + roll(luck, RARE_SITE)).name;
        site_set sites = sites_named(trace_catalog(known->file), name, NULL);
        series_request request = {known->frames, random_frames(known, luck, 60), 1 + roll(luck, 12),
                                  0};
        time_series series = series_of_time(&known->asking, &known->threads, &sites, request);
        assert_true(series.is_exact);
        assert_points_cover(known, &series, request);
        for (size_t i = 0; i < series.points.count; i++)
            check_point(known, &sites, &series.points.items[i]);
        ARRAY_FREE(series.points);
        ARRAY_FREE(sites);
    }
    random_trace_free(known);
}

static random_trace *make_steady_trace(dice *luck) {
    trace_recipe recipe = {.steps = 200000, .steady = true, .modest = true};
    recipe.writing = (writer_options){.block_items = 200, .index.epoch_items = 500};
    return random_trace_make(luck, recipe);
}

static time_series estimate(random_trace *known, const site_set *sites, time_range numbers) {
    series_request request = {known->frames, numbers, 4, .exact_zones = 1};
    time_series series = series_of_time(&known->asking, &known->threads, sites, request);
    assert_false(series.is_exact);
    assert_points_cover(known, &series, request);
    return series;
}

// It stops short of the rare zone, during which one thread makes no others.
static void estimated_series_are_near(dice *luck) {
    random_trace *known = make_steady_trace(luck);
    site_set sites = sites_named(trace_catalog(known->file), "tick", NULL);
    int64_t frames = (int64_t)frames_of(known)->zones.count;
    time_series series = estimate(known, &sites, (time_range){frames / 20, frames / 2});
    for (size_t i = 0; i < series.points.count; i++) {
        const time_point *point = &series.points.items[i];
        time_sums exact = naive_sum(known, &sites, point->frames.time).step;
        double count = (double)point->frames.count;
        assert_close(point->time * count, exact.time, 0.15 * (double)exact.time);
        assert_close(point->calls * count, exact.calls, 0.15 * (double)exact.calls);
    }
    ARRAY_FREE(series.points);
    ARRAY_FREE(sites);
    random_trace_free(known);
}

static void estimated_series_miss_no_spike(dice *luck) {
    random_trace *known = make_steady_trace(luck);
    site_set sites = sites_named(trace_catalog(known->file), "rare", NULL);
    int64_t frames = (int64_t)frames_of(known)->zones.count;
    time_series series = estimate(known, &sites, (time_range){0, frames});
    size_t spikes = 0;
    for (size_t i = 0; i < series.points.count; i++) {
        uint64_t longest = naive_sum(known, &sites, series.points.items[i].frames.time).longest;
        if (longest) assert_int_equal(series.points.items[i].longest, longest);
        spikes += longest > 0;
    }
    assert_int_equal(spikes, 1);
    ARRAY_FREE(series.points);
    ARRAY_FREE(sites);
    random_trace_free(known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(time_registers_match_a_scan, 60),
        PROPERTY(exact_series_match_a_scan, 60),
        PROPERTY(estimated_series_are_near, 3),
        PROPERTY(estimated_series_miss_no_spike, 3),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
