// Tiles: whichever tiers they come from, they are what merging the raw zones or samples gives.
#include "analysis/tile.h"
#include "store/walk.h"
#include "support/random_trace.h"

static tile_grid random_grid(const random_trace *known, dice *luck) {
    time_range window = random_range(known, luck);
    window.from = GREATER(window.from, 0);
    window.to = LESSER(window.to, known->duration + 100);
    window.to = GREATER(window.to, window.from + 1);
    uint32_t pixels = 1 + (uint32_t)roll_magnitude(luck, 11);
    tile_grid grid = tile_grid_for(window, pixels);

    int64_t bucket = INT64_C(1) << grid.shift, per_pixel = (window.to - window.from) / pixels;
    assert_true(bucket <= GREATER(per_pixel, 1) && 2 * bucket > per_pixel);
    assert_in_range(window.from - grid.window.from, 0, bucket - 1);
    assert_in_range(grid.window.to - window.to, 0, bucket - 1);
    assert_true(grid.window.from % bucket == 0 && grid.window.to % bucket == 0);
    return grid;
}

// ---- Zones

typedef ARRAY(run) run_array;

static run_array merge_zones(const known_track *track, uint32_t depth, tile_grid grid) {
    int64_t bucket = INT64_C(1) << grid.shift;
    run_array runs = {0};
    for (size_t i = 0; i < track->zones.count; i++) {
        const trace_zone *zone = &track->zones.items[i].is;
        int64_t length = zone->end - zone->start;
        bool is_long = length >= bucket;
        if (zone->depth != depth || zone->start >= grid.window.to ||
            (is_long ? zone->end <= grid.window.from : zone->start < grid.window.from))
            continue;
        if (is_long || !runs.count || ARRAY_LAST(runs).start / bucket != zone->start / bucket)
            ARRAY_PUSH(runs, (run){zone->start, .longest = -1});
        run *last = &ARRAY_LAST(runs);
        last->end = zone->end;
        last->count++;
        last->busy += length;
        last->unfinished |= zone->unfinished;
        if (length > last->longest) last->longest = length, last->site = zone->site;
    }
    return runs;
}

// Returns how many runs the tile has at that depth.
static size_t check_depth(const run_list *tile, const known_track *track, uint32_t depth,
                          tile_grid grid) {
    run_array expected = merge_zones(track, depth, grid);
    size_t seen = 0;
    for (size_t i = 0; i < tile->runs.count; i++) {
        const run *actual = &tile->runs.items[i];
        if (actual->depth != depth) continue;
        assert_true(seen < expected.count);
        if (seen >= 2)
            assert_true(actual->start >> grid.shift > expected.items[seen - 2].start >> grid.shift);
        const run *wanted = &expected.items[seen++];
        assert_int_equal(actual->start, wanted->start);
        assert_int_equal(actual->end, wanted->end);
        assert_int_equal(actual->count, wanted->count);
        assert_int_equal(actual->busy, wanted->busy);
        assert_int_equal(actual->longest, wanted->longest);
        assert_int_equal(actual->site, wanted->site);
        assert_int_equal(actual->unfinished, wanted->unfinished);
    }
    assert_int_equal(seen, expected.count);
    ARRAY_FREE(expected);
    return seen;
}

static void zone_tiles_match_merged_zones(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    run_list tile = {0};
    for (int i = 0; i < 40; i++) {
        uint32_t track = known->zone_tracks.items[roll(luck, known->zone_tracks.count)];
        tile_grid grid = random_grid(known, luck);
        tile_runs(&known->asking, track, grid, &tile);
        size_t runs = 0;
        for (uint32_t depth = 0; depth < 40; depth++)
            runs += check_depth(&tile, &known->tracks.items[track], depth, grid);
        assert_int_equal(runs, tile.runs.count);
    }
    runs_free(&tile);
    random_trace_free(known);
}

// ---- Samples and messages

typedef ARRAY(trace_sample) sample_array;

// A note counts as a sample of its tag. Those of one instant stay in the order written.
static sample_array samples_in_order(const known_track *track) {
    sample_array sorted = {0};
    for (size_t i = 0; i < track->samples.count + track->messages.count; i++) {
        trace_sample next = track->samples.count
                                ? track->samples.items[i]
                                : (trace_sample){track->messages.items[i].time,
                                                 .value = track->messages.items[i].level};
        ARRAY_PUSH(sorted, next);
        size_t at = i;
        for (; at > 0 && sorted.items[at - 1].time > next.time; at--)
            sorted.items[at] = sorted.items[at - 1];
        sorted.items[at] = next;
    }
    return sorted;
}

static run_array merge_samples(const sample_array *sorted, tile_grid grid, bool with_prior) {
    run_array runs = {0};
    for (size_t i = 0; i < sorted->count && sorted->items[i].time < grid.window.to; i++) {
        trace_sample sample = sorted->items[i];
        bool is_prior = i + 1 == sorted->count || sorted->items[i + 1].time >= grid.window.from;
        if (sample.time < grid.window.from && !(with_prior && is_prior)) continue;
        if (!runs.count || ARRAY_LAST(runs).start >> grid.shift != sample.time >> grid.shift)
            ARRAY_PUSH(runs, (run){sample.time, .min = NAN, .max = NAN});
        run *last = &ARRAY_LAST(runs);
        last->end = sample.time;
        last->count++;
        last->last = sample.value;
        if (isnan(last->min) || sample.value < last->min) last->min = sample.value;
        if (isnan(last->max) || sample.value > last->max) last->max = sample.value;
    }
    return runs;
}

static bool same_value(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static void check_sample_tile(random_trace *known, uint32_t track, tile_grid grid) {
    sample_array sorted = samples_in_order(&known->tracks.items[track]);
    run_array expected = merge_samples(&sorted, grid, track == known->counter);
    run_list tile = {0};
    tile_runs(&known->asking, track, grid, &tile);
    assert_int_equal(tile.runs.count, expected.count);
    for (size_t i = 0; i < expected.count; i++) {
        const run *actual = &tile.runs.items[i], *wanted = &expected.items[i];
        assert_int_equal(actual->start, wanted->start);
        assert_int_equal(actual->end, wanted->end);
        assert_int_equal(actual->count, wanted->count);
        assert_true(same_value(actual->min, wanted->min));
        assert_true(same_value(actual->max, wanted->max));
        assert_true(same_value(actual->last, wanted->last));
    }
    runs_free(&tile);
    ARRAY_FREE(expected);
    ARRAY_FREE(sorted);
}

static void counter_and_note_tiles_match_merged_samples(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    for (int i = 0; i < 30; i++)
        check_sample_tile(known, i % 3 ? known->counter : known->log, random_grid(known, luck));
    random_trace_free(known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(zone_tiles_match_merged_zones, 60),
        PROPERTY(counter_and_note_tiles_match_merged_samples, 40),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
