// The writer and the catalog at their limits, and a file that is read while it grows.
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/tile.h"
#include "analysis/zones.h"
#include "support/digest.h"
#include "support/naive.h"
#include "support/written.h"

typedef struct {
    written_trace file;
    uint32_t thread, site;
} recording;

static recording start_recording(writer_options options) {
    recording made = {.file = start_writing(options)};
    catalog *all = writer_catalog(made.file.writer);
    made.thread = catalog_add_track(all, (catalog_track){.kind = TRACK_THREAD});
    made.site = catalog_add_named_site(all, "tick");
    return made;
}

static void assert_longest(trace *file, trace_zone expected) {
    query asking = query_start(file, NULL);
    trace_zone found;
    assert_true(find_extreme_zone(&asking, &(track_list){&expected.track, 1, 1}, NULL, ALL_TIME,
                                  LONGEST, &found));
    assert_same_zone(&found, &expected);
    query_end(&asking);
}

TEST(a_growing_file_shows_open_zones_up_to_its_last_flush) {
    recording made = start_recording((writer_options){0});
    writer_edges(made.file.writer, made.thread, &(edge){10, made.site, EDGE_BEGIN}, 1);
    writer_zone(made.file.writer, made.thread, made.site, 20, 50);
    writer_flush(made.file.writer, 100);
    trace *early = open_so_far(&made.file);
    writer_edges(made.file.writer, made.thread, &(edge){300, made.site, EDGE_END}, 1);
    trace *whole = finish_writing(&made.file, 400);

    assert_true(is_diagnosed(early, "cut_short"));
    assert_longest(early, (trace_zone){10, 100, 60, 1, made.thread, made.site, 0, true});
    assert_longest(whole, (trace_zone){10, 300, 260, 1, made.thread, made.site, 0, false});
    trace_close(early);
    trace_close(whole);
}

TEST(the_deepest_nesting_and_the_latest_time_are_kept) {
    recording made = start_recording((writer_options){.block_items = 3000});
    for (int64_t i = 0; i < INT64_C(2) * DEPTH_LIMIT; i++) {
        edge next = {i, made.site, i < DEPTH_LIMIT ? EDGE_BEGIN : EDGE_END};
        if (i == 2 * DEPTH_LIMIT - 1) next.time = TIME_LIMIT - 1;
        writer_edges(made.file.writer, made.thread, &next, 1);
    }
    trace *file = finish_writing(&made.file, TIME_LIMIT - 1);
    assert_longest(file, (trace_zone){.end = TIME_LIMIT - 1,
                                      .self = TIME_LIMIT - 1 - (2 * DEPTH_LIMIT - 3),
                                      .number = DEPTH_LIMIT - 1,
                                      .track = made.thread,
                                      .site = made.site});
    trace_close(file);
}

TEST(the_catalog_is_interned_mended_and_brought_up_to_date) {
    recording made = start_recording((writer_options){0});
    catalog *all = writer_catalog(made.file.writer);
    assert_int_equal(catalog_add_named_site(all, "tick"), made.site);
    catalog_add_diagnostic(all, "gap", UINT32_MAX, "dropped");
    writer_flush(made.file.writer, 1);
    catalog_add_diagnostic(all, "gap", 2, "dropped");
    catalog_set_track(all, made.thread, (catalog_track){.name = catalog_add_string(all, "a\xff")});

    trace *file = finish_writing(&made.file, 2);
    const catalog *read = trace_catalog(file);
    assert_string_equal(catalog_string(read, catalog_get_track(read, made.thread)->name),
                        "a\xef\xbf\xbd");
    assert_string_equal(catalog_site_name(read, made.site + 1), "(unknown)");
    assert_int_equal(catalog_end(read, TABLE_DIAGNOSTICS), 2);
    assert_int_equal(diagnostic_count(catalog_get_diagnostic(read, 1)), UINT64_C(2) + UINT32_MAX);
    trace_close(file);
}

TEST(a_catalog_of_several_chunks_is_read_whole) {
    enum { NAMES = 3000 };
    recording made = start_recording((writer_options){0});
    uint32_t ids[NAMES];
    char name[1024];
    for (int i = 0; i < NAMES; i++) {
        snprintf(name, sizeof name, "%1000d", i);
        ids[i] = catalog_add_string(writer_catalog(made.file.writer), name);
    }
    trace *file = finish_writing(&made.file, 0);
    for (int i = 0; i < NAMES; i++)
        assert_int_equal(strtol(catalog_string(trace_catalog(file), ids[i]), NULL, 10), i);
    assert_string_equal(catalog_site_name(trace_catalog(file), made.site), "tick");
    trace_close(file);
}

// Each thread begins a zone at the very start, but delivers that edge only when its turn comes.
TEST(late_edges_do_not_keep_a_range_from_its_summaries) {
    enum { THREADS = 40, ZONES = 4000, TURN_NS = 10 * ZONES };
    recording made =
        start_recording((writer_options){.block_items = 400, .index.epoch_items = ZONES});
    track_list tracks = {0};
    for (int64_t turn = 1; turn <= THREADS; turn++) {
        uint32_t track = catalog_add_track(writer_catalog(made.file.writer),
                                           (catalog_track){.kind = TRACK_THREAD});
        ARRAY_PUSH(tracks, track);
        writer_edges(made.file.writer, track,
                     (edge[]){{1, made.site, EDGE_BEGIN}, {turn * TURN_NS, made.site, EDGE_END}},
                     2);
        for (int64_t time = turn * TURN_NS + 10; time < (turn + 1) * TURN_NS; time += 10)
            writer_zone(made.file.writer, track, made.site, time, time + 3);
        writer_flush(made.file.writer, (turn + 1) * TURN_NS);
    }
    trace *file = finish_writing(&made.file, (int64_t)(THREADS + 1) * TURN_NS);

    query quick = query_start(file, NULL), thorough = query_start(file, NULL);
    thorough.ignore_derived = true;
    time_range range = {3 * TURN_NS + 5, INT64_MAX};
    path_stats found = range_stats(&quick, &tracks, range, NULL),
               expected = range_stats(&thorough, &tracks, range, NULL);
    assert_int_equal(expected.count, (THREADS - 2) * ZONES - 1);
    assert_memory_equal(&found, &expected, sizeof found);
    assert_true(quick.blocks_read < thorough.blocks_read / 8);
    query_end(&quick);
    query_end(&thorough);
    ARRAY_FREE(tracks);
    trace_close(file);
}

// Too much for the writer to keep waiting, and as tiles too much for the reader to keep cached.
TEST(a_crowd_of_threads_overflows_the_buffers_and_loses_nothing) {
    enum { THREADS = 300, ZONES = 4000 };
    recording made = start_recording((writer_options){0});
    track_list tracks = {0};
    for (int i = 0; i < THREADS; i++)
        ARRAY_PUSH(tracks, catalog_add_track(writer_catalog(made.file.writer),
                                             (catalog_track){.kind = TRACK_THREAD}));
    for (int64_t zone = 0; zone < ZONES; zone++)
        for (size_t i = 0; i < THREADS; i++)
            writer_zone(made.file.writer, tracks.items[i], made.site, 10 * zone, 10 * zone + 7);
    assert_true(writer_get_status(made.file.writer).zones > 0);
    trace *file = finish_writing(&made.file, (int64_t)10 * ZONES);

    query asking = query_start(file, NULL);
    assert_int_equal(range_stats(&asking, &tracks, ALL_TIME, NULL).self, 7 * THREADS * ZONES);
    run_list runs = {0};
    uint64_t reads[2];
    for (int round = 0; round < 2; round++) {
        asking.blocks_read = 0;
        for (size_t i = 0; i < THREADS; i++) {
            tile_runs(&asking, tracks.items[i], (tile_grid){{0, (int64_t)10 * ZONES}, 0}, &runs);
            assert_int_equal(runs.runs.count, ZONES);
        }
        reads[round] = asking.blocks_read;
    }
    assert_in_range(reads[1], 1, reads[0]);
    asking.blocks_read = 0;
    tile_runs(&asking, ARRAY_LAST(tracks), (tile_grid){{0, (int64_t)10 * ZONES}, 0}, &runs);
    assert_int_equal(asking.blocks_read, 0);
    runs_free(&runs);
    query_end(&asking);
    ARRAY_FREE(tracks);
    trace_close(file);
}

TEST(a_failed_write_is_reported) {
    trace_writer *writer = writer_create(-1, (writer_options){0});
    writer_flush(writer, 0);
    assert_int_equal(writer_get_status(writer).error, EBADF);
    assert_int_equal(writer_close(writer, 0).error, EBADF);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_growing_file_shows_open_zones_up_to_its_last_flush),
        cmocka_unit_test(the_deepest_nesting_and_the_latest_time_are_kept),
        cmocka_unit_test(the_catalog_is_interned_mended_and_brought_up_to_date),
        cmocka_unit_test(a_catalog_of_several_chunks_is_read_whole),
        cmocka_unit_test(late_edges_do_not_keep_a_range_from_its_summaries),
        cmocka_unit_test(a_crowd_of_threads_overflows_the_buffers_and_loses_nothing),
        cmocka_unit_test(a_failed_write_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
