// An export reads back as it was, and an excerpt holds just its stretch of the original.
#include "analysis/zones.h"
#include "formats/cut/excerpt.h"
#include "support/digest.h"
#include "support/foreign.h"
#include "support/written.h"

static void assert_round_trip(trace *file, const char *name) {
    bool keeps_all_depths = strstr(name, ".json") == NULL;
    jd_buffer bytes = export_as(file, name);
    trace *back = must_import(&bytes, 0);
    assert_same_lines(list_contents(back, keeps_all_depths), list_contents(file, keeps_all_depths));
    trace_close(back);
    ARRAY_FREE(bytes);
}

static void an_imported_trace_survives_every_format(dice *luck) {
    jd_buffer text = random_json(*luck, true);
    trace *file = must_import(&text, 0);
    assert_round_trip(file, "a.json");
    assert_round_trip(file, "a.pftrace");
    assert_round_trip(file, one_in(luck, 2) ? "a.judder.gz" : "a.json.gz");
    trace_close(file);
    ARRAY_FREE(text);
}

// These have zones of no length, ties of every sort, NaN, and zones cut off in the middle.
static void a_recorded_trace_survives_every_format(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 30 + roll(luck, 600)});
    assert_round_trip(known->file, "a.json");
    assert_round_trip(known->file, "a.pftrace");
    random_trace_free(known);
}

// ---- Excerpts

static trace *must_cut(trace *file, time_range range) {
    jd_error error;
    trace *cut = make_excerpt(file, (excerpt_options){.range = range}, &error);
    if (!cut) fail_msg("%s", error.message);
    assert_true(trace_get_facts(cut).complete);
    return cut;
}

// A zone that ends just at the start is kept if an instant in it is, and a frame of no length may
// go with the partial one beside it.
static bool is_optional(track_kind kind, const trace_zone *zone, int64_t start) {
    return zone->end == start || (kind == TRACK_FRAMES && zone->start == zone->end);
}

static void assert_zones_clipped(query *cut, const random_trace *known, uint32_t id,
                                 time_range range) {
    const known_track *track = &known->tracks.items[id];
    track_list own = {&id, 1, 1};
    zone_cursor cursor;
    zone_cursor_start(&cursor, cut, &own, ANY_ZONE, WALK_FORWARD);
    for (size_t i = 0; i < track->zones.count; i++) {
        const trace_zone *was = &track->zones.items[i].is;
        bool is_clipped = was->start < range.from || was->end > range.to;
        if (!jd_overlaps(range, was->start, was->end) ||
            (is_clipped && track->kind == TRACK_FRAMES))
            continue;
        if (is_optional(track->kind, was, range.from)) continue;
        const trace_zone *zone;
        do zone = zone_cursor_next(&cursor);
        while (zone && is_optional(track->kind, zone, 0));
        assert_non_null(zone);
        assert_int_equal(zone->start, GREATER(was->start, range.from) - range.from);
        assert_int_equal(zone->end, LESSER(was->end, range.to) - range.from);
        assert_int_equal(zone->unfinished, was->unfinished || is_clipped);
        assert_string_equal(catalog_site_name(trace_catalog(cut->file), zone->site),
                            site_of(was->site).name);
    }
    for (const trace_zone *more; (more = zone_cursor_next(&cursor));)
        assert_true(is_optional(track->kind, more, 0));
    zone_cursor_end(&cursor);
}

static path_stats sum_of(query *asking, const track_list *tracks, time_range range) {
    path_tree paths = {0};
    path_stats sum = NO_STATS;
    range_paths(asking, tracks, range, &paths);
    for (uint32_t i = 1; i < paths.count; i++) jd_stats_merge(&sum, &paths.nodes[i].stats);
    jd_paths_free(&paths);
    return sum;
}

static void assert_samples_kept(trace *cut, const random_trace *known, time_range range) {
    const known_track *track = &known->tracks.items[known->counter];
    size_t inside = 0;
    bool has_earlier = false, has_first = false;
    for (size_t i = 0; i < track->samples.count; i++) {
        int64_t time = track->samples.items[i].time;
        inside += time >= range.from && time < range.to;
        has_earlier |= time < range.from;
        has_first |= time == range.from;
    }
    const extent *holds = trace_extent(cut, known->counter);
    assert_int_equal(holds ? holds->count : 0, inside + (has_earlier && !has_first));
    if (holds && has_earlier) assert_int_equal(holds->first, 0);
}

static void an_excerpt_is_its_stretch_of_the_original(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    int64_t duration = trace_get_facts(known->file).duration;
    for (int round = 0; round < 6; round++) {
        time_range range = random_range(known, luck);
        range.from = GREATER(range.from, 0);
        if (range.from > duration || range.from >= range.to) continue;
        trace *cut = must_cut(known->file, range);
        query asking = query_start(cut, NULL);
        assert_int_equal(trace_get_facts(cut).duration, LESSER(range.to, duration) - range.from);
        for (size_t i = 0; i < known->zone_tracks.count; i++)
            assert_zones_clipped(&asking, known, known->zone_tracks.items[i], range);
        path_stats sum = sum_of(&asking, &known->threads, ALL_TIME),
                   expected = sum_of(&known->asking, &known->threads, range);
        assert_int_equal(sum.self, expected.self);
        assert_int_equal(sum.paused, expected.paused);
        assert_samples_kept(cut, known, range);
        query_end(&asking);
        trace_close(cut);
    }
    random_trace_free(known);
}

static void an_excerpt_of_all_time_is_a_copy(dice *luck) {
    jd_buffer text = random_json(*luck, true);
    trace *file = must_import(&text, 0), *copy = must_cut(file, ALL_TIME);
    assert_same_lines(list_contents(copy, true), list_contents(file, true));
    trace_close(copy);
    trace_close(file);
    ARRAY_FREE(text);
}

TEST(an_excerpt_keeps_the_texts_of_its_processes) {
    written_trace made = start_writing((writer_options){.block_items = 256});
    catalog *all = writer_catalog(made.writer);
    catalog_add_string(all, "unused, so that the ids of the copy differ");
    catalog_process process = {.pid = 7, .name = catalog_add_string(all, "game")};
    process.clock = catalog_add_string(all, "tsc");
    process.host = catalog_add_string(all, "devkit");
    uint32_t id = catalog_add_process(all, process);
    trace *file = finish_writing(&made, 100), *cut = must_cut(file, (time_range){10, 20});

    const catalog *copied = trace_catalog(cut);
    process = *catalog_get_process(copied, id);
    assert_string_equal(catalog_string(copied, process.name), "game");
    assert_string_equal(catalog_string(copied, process.clock), "tsc");
    assert_string_equal(catalog_string(copied, process.host), "devkit");
    trace_close(cut);
    trace_close(file);
}

static void a_damaged_file_is_saved_as_a_sound_one_that_says_so(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 600});
    jd_buffer bytes = {0};
    jd_put_bytes(&bytes, known->bytes.items,
                 known->bytes.count - 1 - roll(luck, known->bytes.count / 2));
    for (int left = 4; left > 0; left--) bytes.items[16 + roll(luck, bytes.count - 16)] ^= 0x10;
    trace *broken = must_import(&bytes, 0);
    jd_buffer saved = export_as(broken, "a.judder");
    trace *file = must_import(&saved, 0);
    diagnostic_array found = {0};
    size_t recorded = trace_diagnostics(file, &found);
    assert_int_equal(recorded, found.count);
    assert_true(is_diagnosed(file, "cut_short") && !trace_get_facts(file).complete);
    ARRAY_FREE(found);
    trace_close(file);
    trace_close(broken);
    ARRAY_FREE(saved);
    ARRAY_FREE(bytes);
    random_trace_free(known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(an_imported_trace_survives_every_format, 30),
        PROPERTY(a_recorded_trace_survives_every_format, 40),
        PROPERTY(an_excerpt_is_its_stretch_of_the_original, 40),
        PROPERTY(an_excerpt_of_all_time_is_a_copy, 10),
        cmocka_unit_test(an_excerpt_keeps_the_texts_of_its_processes),
        PROPERTY(a_damaged_file_is_saved_as_a_sound_one_that_says_so, 20),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
