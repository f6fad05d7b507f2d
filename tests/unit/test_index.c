// The index is really used: on a trace of thousands of blocks, each question reads a handful.
#include "analysis/frames.h"
#include "analysis/tile.h"
#include "support/naive.h"

// An epoch has about 8 blocks here, over 6 to 8 tracks.
static random_trace *long_trace(dice *luck) {
    return random_trace_make(luck, (trace_recipe){.steps = 60000,
                                                  .steady = true,
                                                  .writing = {.block_items = 32,
                                                              .index = {.epoch_items = 128,
                                                                        .fan_out = 4,
                                                                        .zones_per_row = 1,
                                                                        .tier_reduction = 8,
                                                                        .tier_floor = 8}}});
}

// Since the last call.
static uint64_t blocks_read(random_trace *known) {
    uint64_t count = known->asking.blocks_read;
    known->asking.blocks_read = 0;
    return count;
}

static uint64_t blocks_for_range(random_trace *known, const track_list *tracks, time_range range) {
    path_tree paths = {0};
    range_paths(&known->asking, tracks, range, &paths);
    jd_paths_free(&paths);
    return blocks_read(known);
}

static void ranges_read_only_their_ends(dice *luck) {
    random_trace *known = long_trace(luck);
    assert_int_equal(blocks_for_range(known, &known->threads, ALL_TIME), 0);
    assert_int_equal(blocks_for_range(known, &(track_list){known->threads.items, 1, 1}, ALL_TIME),
                     0);
    for (int i = 0; i < 50; i++) {
        track_list tracks = random_tracks(known, luck);
        assert_in_range(blocks_for_range(known, &tracks, random_range(known, luck)), 0, 50);
        ARRAY_FREE(tracks);
    }
    known->asking.ignore_derived = true;
    assert_true(blocks_for_range(known, &known->threads, ALL_TIME) > 1000);
    random_trace_free(known);
}

static void searches_go_straight_to_their_zone(dice *luck) {
    random_trace *known = long_trace(luck);
    query *asking = &known->asking;
    site_set rare = sites_named(trace_catalog(known->file), "rare", NULL);
    site_set common = sites_named(trace_catalog(known->file), "step", NULL);
    trace_zone found, start = {0}, middle = {.start = known->duration / 2},
                      end = {.start = known->duration};

    assert_true(find_neighbour_zone(asking, &known->threads, &rare, &start, WALK_FORWARD, &found));
    assert_in_range(blocks_read(known), 1, 10);
    assert_true(find_neighbour_zone(asking, &known->threads, &rare, &end, WALK_BACKWARD, &found));
    assert_in_range(blocks_read(known), 1, 10);
    assert_true(
        find_neighbour_zone(asking, &known->threads, &common, &middle, WALK_FORWARD, &found));
    assert_in_range(blocks_read(known), 1, 15);
    assert_true(
        find_neighbour_zone(asking, &known->threads, &common, &middle, WALK_BACKWARD, &found));
    assert_in_range(blocks_read(known), 1, 15);

    assert_true(find_extreme_zone(asking, &known->threads, NULL, ALL_TIME, LONGEST, &found));
    assert_string_equal(site_of(found.site).name, "rare");
    assert_in_range(blocks_read(known), 1, 10);
    assert_true(find_extreme_zone(asking, &known->threads, &common, ALL_TIME, LONGEST, &found));
    assert_in_range(blocks_read(known), 1, 10);
    assert_true(find_worst_frame(asking, known->frames, ALL_TIME, &found));
    assert_in_range(blocks_read(known), 1, 10);
    assert_true(find_frame(asking, known->frames, found.number, &found));
    assert_int_equal(blocks_read(known), 1);

    ARRAY_FREE(rare);
    ARRAY_FREE(common);
    random_trace_free(known);
}

static void coarse_tiles_come_from_tiers_and_keep_what_stands_out(dice *luck) {
    random_trace *known = long_trace(luck);
    tile_grid grid = tile_grid_for((time_range){0, known->duration + 1}, 4);
    run_list tile = {0};

    tile_runs(&known->asking, known->threads.items[0], grid, &tile);
    int64_t busy = 0;
    size_t rare_runs = 0;
    for (const run *at = tile.runs.items; at < tile.runs.items + tile.runs.count; at++) {
        if (at->depth == 0) busy += at->busy;
        rare_runs += strcmp(site_of(at->site).name, "rare") == 0;
    }
    assert_int_equal(rare_runs, 1);
    naive_stats *paths = naive_paths(known, &(track_list){known->threads.items, 1, 1}, ALL_TIME);
    assert_int_equal(busy, -paths[0].self);
    assert_in_range(blocks_read(known), 0, 4);

    tile_runs(&known->asking, known->counter, grid, &tile);
    size_t spikes = 0;
    for (size_t i = 0; i < tile.runs.count; i++) spikes += tile.runs.items[i].max == SPIKE;
    assert_int_equal(spikes, 1);
    assert_in_range(blocks_read(known), 0, 4);

    int64_t middle = known->duration / 2;
    tile_runs(&known->asking, known->threads.items[1],
              tile_grid_for((time_range){middle, middle + 100}, 100), &tile);
    assert_in_range(blocks_read(known), 0, 6);

    free(paths);
    runs_free(&tile);
    random_trace_free(known);
}

static bool after_ten_questions(void *asked) { return ++*(int *)asked > 10; }

static void a_cancelled_query_stops_reading(dice *luck) {
    random_trace *known = long_trace(luck);
    int asked = 0;
    query asking = query_start(known->file, &(cancellation){after_ten_questions, &asked});
    zone_cursor cursor;
    zone_cursor_start(&cursor, &asking, &known->threads, ANY_ZONE, WALK_FORWARD);
    while (zone_cursor_next(&cursor)) continue;
    zone_cursor_end(&cursor);
    assert_true(asking.cancelled);
    assert_in_range(asking.blocks_read, 1, 10);
    query_end(&asking);
    random_trace_free(known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(ranges_read_only_their_ends, 3),
        PROPERTY(searches_go_straight_to_their_zone, 3),
        PROPERTY(coarse_tiles_come_from_tiers_and_keep_what_stands_out, 3),
        PROPERTY(a_cancelled_query_stops_reading, 1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
