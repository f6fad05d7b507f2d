// Zones that come in any order, against the lists that they were made from.
#include "analysis/tracks.h"
#include "analysis/zones.h"
#include "ingest/late_zones.h"
#include "support/gpu_stage.h"
#include "support/property.h"

static int by_times(const void *left, const void *right) {
    const trace_zone *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(b->end, a->end);
}

static zone_array read_back(gpu_stage *stage, uint32_t queue) {
    track_list lanes = {0};
    list_tracks_under(trace_catalog(stage->asking.file), queue, TRACK_GPU, &lanes);
    zone_array zones = {0};
    zone_cursor cursor;
    zone_cursor_start(&cursor, &stage->asking, &lanes, ANY_ZONE, WALK_FORWARD);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));) ARRAY_PUSH(zones, *zone);
    zone_cursor_end(&cursor);
    ARRAY_FREE(lanes);
    ARRAY_SORT(zones, by_times);
    return zones;
}

// Each is strictly inside its parent, and they are listed in order.
static void grow(dice *luck, int64_t from, int64_t to, uint32_t depth, zone_array *zones) {
    while (depth < 4 && to - from > 4 && !one_in(luck, depth ? 4 : 100)) {
        int64_t start = from + roll_between(luck, 0, 2),
                end = start + roll_between(luck, 1, (to - start) / (depth ? 2 : 20) + 1);
        ARRAY_PUSH(*zones, (trace_zone){start, end, .depth = depth});
        grow(luck, start + 1, end, depth + 1, zones);
        from = end;
    }
}

typedef struct {
    int64_t arrival;
    const trace_zone *zone;
} result;

static int by_arrival(const void *a, const void *b) {
    return ORDER(((const result *)a)->arrival, ((const result *)b)->arrival);
}

// Each zone arrives at some time within `lateness` of its start.
static zone_array deliver(dice *luck, gpu_stage *stage, const zone_array *zones, int64_t lateness) {
    ARRAY(result) results = {0};
    for (size_t i = 0; i < zones->count; i++)
        ARRAY_PUSH(results, (result){zones->items[i].start + roll_between(luck, 0, lateness),
                                     &zones->items[i]});
    ARRAY_SORT(results, by_arrival);
    late_zones late = {.writer = stage->made.writer};
    for (size_t i = 0; i < results.count; i++) {
        const result *next = &results.items[i];
        late_zones_add(&late, (late_zone){stage->graphics, stage->site, next->zone->start,
                                          next->zone->end, .arrival = next->arrival});
        late_zones_settle(&late, next->arrival);
    }
    late_zones_finish(&late);
    ARRAY_FREE(results);
    stage_read(stage);

    zone_array found = read_back(stage, stage->graphics);
    assert_true(found.count == zones->count);
    for (size_t i = 0; i < zones->count; i++)
        assert_int_equal(by_times(&found.items[i], &zones->items[i]), 0);
    return found;
}

static void zones_that_come_within_the_hold_nest_as_they_ran(dice *luck) {
    zone_array zones = {0};
    grow(luck, 0, INT64_C(30) * LATE_HOLD_NS, 0, &zones);
    gpu_stage stage = stage_begin();
    zone_array found = deliver(luck, &stage, &zones, LATE_HOLD_NS - 1);
    for (size_t i = 0; i < zones.count; i++) {
        assert_int_equal(found.items[i].track, stage.graphics);
        assert_int_equal(found.items[i].depth, zones.items[i].depth);
    }
    ARRAY_FREE(found);
    ARRAY_FREE(zones);
    stage_end(&stage);
}

static void any_zones_keep_their_times_however_late(dice *luck) {
    zone_array zones = {0};
    for (uint32_t i = roll(luck, 200); i > 0; i--) {
        int64_t start = roll_between(luck, 0, 100) * LATE_HOLD_NS / 10;
        ARRAY_PUSH(zones,
                   (trace_zone){start, .end = start + roll(luck, 9) * (LATE_HOLD_NS / 10LL)});
    }
    ARRAY_SORT(zones, by_times);
    gpu_stage stage = stage_begin();
    free(deliver(luck, &stage, &zones, INT64_C(5) * LATE_HOLD_NS).items);
    ARRAY_FREE(zones);
    stage_end(&stage);
}

TEST(a_flood_is_held_within_the_limit_and_still_nests) {
    enum { FRAMES = LATE_HELD_LIMIT * 3 / 4 };
    gpu_stage stage = stage_begin();
    late_zones late = {.writer = stage.made.writer};
    for (int64_t t = 0; t < INT64_C(10) * FRAMES; t += 10) {
        late_zones_add(&late, (late_zone){stage.graphics, stage.site, t + 1, t + 5, .arrival = 0});
        late_zones_add(&late, (late_zone){stage.graphics, stage.site, t, t + 9, .arrival = 0});
        assert_true(late.held.count < LATE_HELD_LIMIT);
    }
    late_zones_finish(&late);
    stage_read(&stage);
    assert_int_equal(trace_extent(stage.asking.file, stage.graphics)->count, 2 * FRAMES);
    stage_end(&stage);
}

TEST(zones_past_the_last_lane_are_counted) {
    gpu_stage stage = stage_begin();
    late_zones late = {.writer = stage.made.writer};
    for (int64_t i = 0; i < LATE_LANE_LIMIT + 3; i++)
        late_zones_add(&late, (late_zone){stage.graphics, stage.site, i, 1000 + i, .arrival = 0});
    late_zones_finish(&late);
    stage_read(&stage);
    assert_int_equal(trace_get_facts(stage.asking.file).lost_zones, 3);
    stage_end(&stage);
}

TEST(a_promise_writes_what_is_before_it_and_holds_the_rest) {
    gpu_stage stage = stage_begin();
    late_zones late = {.writer = stage.made.writer};
    uint32_t work = stage_track_under(&stage, stage.graphics, TRACK_GPU_WORK);
    late_zones_add(&late, (late_zone){stage.graphics, stage.site, 10, 20, .arrival = 50});
    late_zones_add(&late, (late_zone){work, stage.site, 10, 20, .arrival = 50});
    late_zones_add(&late, (late_zone){stage.graphics, stage.site, 31, 40, .arrival = 50});
    late_zones_add(&late, (late_zone){stage.compute, stage.site, 10, 20, .arrival = 50});
    late_zones_promise(&late, stage.graphics, 30);
    late_zones_settle(&late, LATE_HOLD_NS / 20);
    assert_int_equal(late.held.count, 2);

    late_zones_add(&late, (late_zone){stage.graphics, stage.site, 30, 45, .arrival = 60});
    late_zones_finish(&late);
    stage_read(&stage);
    assert_int_equal(trace_extent(stage.asking.file, stage.graphics)->count, 3);
    stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(zones_that_come_within_the_hold_nest_as_they_ran, 20),
        PROPERTY(any_zones_keep_their_times_however_late, 40),
        cmocka_unit_test(a_flood_is_held_within_the_limit_and_still_nests),
        cmocka_unit_test(a_promise_writes_what_is_before_it_and_holds_the_rest),
        cmocka_unit_test(zones_past_the_last_lane_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
