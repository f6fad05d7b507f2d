// Statistics by call path, for a range of time and a set of tracks.
#include "analysis/overview.h"
#include "support/naive.h"

static void assert_same_stats(const path_stats *actual, const naive_stats *expected) {
    assert_int_equal(actual->self, expected->self);
    assert_int_equal(actual->paused, expected->paused);
    assert_int_equal(actual->count, expected->count);
    assert_int_equal(actual->unfinished, expected->unfinished);
    assert_int_equal(actual->sum, expected->sum);
    if (!expected->count) return;
    assert_int_equal(actual->untimed, expected->untimed);
    if (naive_timed(expected)) assert_int_equal(actual->min, expected->min);
    assert_int_equal(actual->max, expected->max);
    assert_int_equal(actual->first, expected->first);
    assert_close(jd_stats_deviation(actual), naive_deviation(expected), 0.01);
}

static void check_range(random_trace *known, const track_list *tracks, time_range range) {
    path_tree found = {0};
    range_paths(&known->asking, tracks, range, &found);
    naive_stats *expected = naive_paths(known, tracks, range);
    uint32_t *nodes = jd_alloc(known->paths.count, sizeof *nodes);
    for (size_t i = 1; i < known->paths.count; i++) {
        known_path path = known->paths.items[i];
        nodes[i] = jd_paths_child(&found, nodes[path.parent], path.site);
        assert_same_stats(&found.nodes[nodes[i]].stats, &expected[i]);
    }
    assert_int_equal(found.count, known->paths.count); // so none was made up
    free(nodes);
    free(expected);
    jd_paths_free(&found);
}

static void ranges_match_a_scan(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    check_range(known, &known->zone_tracks, ALL_TIME);
    for (int i = 0; i < 30; i++) {
        track_list tracks = random_tracks(known, luck);
        known->asking.ignore_derived = one_in(luck, 15);
        check_range(known, &tracks, random_range(known, luck));
        ARRAY_FREE(tracks);
    }
    random_trace_free(known);
}

// Full blocks take the codec's compressed form, which tiny ones never reach.
static void ranges_match_with_the_default_block_size(dice *luck) {
    random_trace *known =
        random_trace_make(luck, (trace_recipe){.steps = 80000, .writing.block_items = 16384});
    for (int i = 0; i < 5; i++) check_range(known, &known->zone_tracks, random_range(known, luck));
    random_trace_free(known);
}

static void an_empty_range_holds_nothing(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 300});
    int64_t moment = random_moment(known, luck);
    path_tree found = {0};
    range_paths(&known->asking, &known->zone_tracks, (time_range){moment, moment}, &found);
    assert_int_equal(found.count, 1);
    jd_paths_free(&found);
    random_trace_free(known);
}

static void the_overview_counts_everything(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    trace_overview found = survey_trace(&known->asking, &known->threads);
    naive_stats *paths = naive_paths(known, &known->threads, ALL_TIME), all = {0};
    for (size_t i = 1; i < known->paths.count; i++) naive_merge(&all, &paths[i]);
    assert_int_equal(found.zones, all.count);
    assert_int_equal(found.unfinished, all.unfinished);
    assert_int_equal(found.tracks[TRACK_THREAD], known->threads.count);
    assert_int_equal(found.frames, known->tracks.items[known->frames].zones.count);
    assert_int_equal(found.items[TRACK_COUNTER], known->tracks.items[known->counter].samples.count);
    assert_int_equal(found.items[TRACK_LOG], known->tracks.items[known->log].messages.count);
    assert_int_equal(trace_get_facts(known->file).duration, known->duration);
    free(paths);
    random_trace_free(known);
}

TEST(a_small_deviation_of_huge_durations_is_not_rounded_away) {
    path_stats stats = NO_STATS;
    for (uint64_t length = UINT64_C(1) << 58; stats.count < 2; length += 6) {
        stats.count++;
        stats.sum += length;
        jd_wide_add(&stats.squares, jd_wide_product(length, length));
    }
    assert_close(jd_stats_deviation(&stats), 3, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(ranges_match_a_scan, 80),
        PROPERTY(ranges_match_with_the_default_block_size, 3),
        PROPERTY(an_empty_range_holds_nothing, 3),
        PROPERTY(the_overview_counts_everything, 10),
        cmocka_unit_test(a_small_deviation_of_huge_durations_is_not_rounded_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
