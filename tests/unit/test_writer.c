// The writer and the catalog at their limits, and a file that is read while it grows.
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/zones.h"
#include "support/digest.h"
#include "support/naive.h"

typedef struct {
    int memory;
    trace_writer *writer;
    uint32_t thread, site;
} recording;

static recording start_recording(writer_options options) {
    recording made = {.memory = memfd_create("trace", 0)};
    made.writer = writer_create(made.memory, options);
    catalog *all = writer_catalog(made.writer);
    made.thread = catalog_add_track(all, (catalog_track){.kind = TRACK_THREAD});
    made.site = catalog_add_site(all, (catalog_site){.name = catalog_add_string(all, "tick")});
    return made;
}

static trace *open_so_far(const recording *made) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", made->memory);
    jd_error error;
    trace *file = trace_open(path, (trace_options){0}, &error);
    if (!file) fail_msg("%s", error.message);
    return file;
}

static trace *finish(recording *made, int64_t duration) {
    assert_int_equal(writer_close(made->writer, duration).error, 0);
    trace *file = open_so_far(made);
    close(made->memory);
    assert_true(trace_get_facts(file).complete);
    return file;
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
    writer_edges(made.writer, made.thread, &(edge){10, made.site, EDGE_BEGIN}, 1);
    writer_zone(made.writer, made.thread, made.site, 20, 50);
    writer_flush(made.writer, 100);
    trace *early = open_so_far(&made);
    writer_edges(made.writer, made.thread, &(edge){300, made.site, EDGE_END}, 1);
    trace *whole = finish(&made, 400);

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
        writer_edges(made.writer, made.thread, &next, 1);
    }
    trace *file = finish(&made, TIME_LIMIT - 1);
    assert_longest(file, (trace_zone){.end = TIME_LIMIT - 1,
                                      .self = TIME_LIMIT - 1 - (2 * DEPTH_LIMIT - 3),
                                      .number = DEPTH_LIMIT - 1,
                                      .track = made.thread,
                                      .site = made.site});
    trace_close(file);
}

TEST(the_catalog_is_interned_mended_and_brought_up_to_date) {
    recording made = start_recording((writer_options){0});
    catalog *all = writer_catalog(made.writer);
    assert_int_equal(catalog_add_site(all, (catalog_site){.name = catalog_add_string(all, "tick")}),
                     made.site);
    catalog_diagnose(all, "gap", UINT32_MAX, "dropped");
    writer_flush(made.writer, 1);
    catalog_diagnose(all, "gap", 2, "dropped");
    catalog_set_track(all, made.thread, (catalog_track){.name = catalog_add_string(all, "a\xff")});

    trace *file = finish(&made, 2);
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
        ids[i] = catalog_add_string(writer_catalog(made.writer), name);
    }
    trace *file = finish(&made, 0);
    for (int i = 0; i < NAMES; i++)
        assert_int_equal(strtol(catalog_string(trace_catalog(file), ids[i]), NULL, 10), i);
    assert_string_equal(catalog_site_name(trace_catalog(file), made.site), "tick");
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
        cmocka_unit_test(a_failed_write_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
