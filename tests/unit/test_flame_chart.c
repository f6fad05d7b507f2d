// Flame charts, against a list of what each sample stands for.
#include "ingest/flame_chart.h"

#include "analysis/zones.h"
#include "support/property.h"
#include "support/written.h"

enum { SAMPLES = 200, DEPTH = 4, SITES = 2, PERIOD = 1000 };

typedef struct {
    int64_t start, end;
    uint32_t sites[DEPTH];
    size_t depth;
} stretch;

static bool continues(const stretch *before, const stretch *after, size_t depth) {
    return before->end == after->start && depth < LESSER(before->depth, after->depth) &&
           memcmp(before->sites, after->sites, (depth + 1) * sizeof *before->sites) == 0;
}

// Each zone has to be a whole run of stretches, and each run a zone.
static void check_zones(trace *file, uint32_t track, const stretch *known) {
    size_t runs = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        for (size_t depth = 0; depth < known[i].depth; depth++)
            runs += !i || !continues(&known[i - 1], &known[i], depth);

    query asking = query_start(file, NULL);
    track_list tracks = {&track, 1, 1};
    zone_cursor cursor;
    zone_cursor_start(&cursor, &asking, &tracks, ANY_ZONE, WALK_FORWARD);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor)); runs--) {
        size_t at = 0;
        while (at < SAMPLES - 1 && known[at].start != zone->start) at++;
        assert_true(known[at].start == zone->start && zone->depth < known[at].depth);
        assert_int_equal(zone->site, known[at].sites[zone->depth]);
        while (at + 1 < SAMPLES && continues(&known[at], &known[at + 1], zone->depth)) at++;
        assert_int_equal(zone->end, known[at].end);
        assert_false(zone->unfinished);
    }
    assert_int_equal(runs, 0);
    zone_cursor_end(&cursor);
    query_end(&asking);
}

static void consecutive_samples_merge_and_others_do_not(dice *luck) {
    written_trace made = start_writing((writer_options){.block_items = 256});
    catalog *all = writer_catalog(made.writer);
    for (uint32_t line = 1; line <= SITES; line++)
        catalog_add_site(all, (catalog_site){.line = line});
    flame_chart chart = {made.writer,
                         .track = catalog_add_track(all, (catalog_track){.kind = TRACK_SCRIPT})};

    stretch known[SAMPLES] = {0};
    int64_t time = 0;
    for (stretch *next = known; next < known + SAMPLES; next++) {
        int64_t step = roll_between(luck, 1, one_in(luck, 5) ? 3 * PERIOD : 3 * PERIOD / 2);
        bool follows_on =
            step <= PERIOD || (next > known && next[-1].depth && step <= 3 * PERIOD / 2);
        *next = (stretch){follows_on ? time : time + step - PERIOD, time + step,
                          .depth = roll(luck, DEPTH + 1)};
        for (size_t i = 0; i < next->depth; i++) next->sites[i] = 1 + one_in(luck, 4);
        time = next->end;
        if (one_in(luck, 2)) flame_chart_settle(&chart, time - PERIOD);
        flame_chart_add(&chart, time, PERIOD, next->sites, next->depth);
        // One that is not later than the last changes nothing.
        flame_chart_add(&chart, time - roll(luck, 2 * (size_t)PERIOD), PERIOD, (uint32_t[]){2}, 1);
    }
    flame_chart_finish(&chart);
    trace *file = finish_writing(&made, time);
    check_zones(file, chart.track, known);
    trace_close(file);
}

static void a_late_sample_after_a_long_one_keeps_its_length(void **state) {
    (void)state;
    written_trace made = start_writing((writer_options){0});
    catalog *all = writer_catalog(made.writer);
    uint32_t site = catalog_add_site(all, (catalog_site){.line = 1});
    flame_chart chart = {made.writer,
                         .track = catalog_add_track(all, (catalog_track){.kind = TRACK_SCRIPT})};
    const int64_t period = PERIOD;
    flame_chart_add(&chart, 20 * period, 20 * period, &site, 1);
    flame_chart_add(&chart, 30 * period, period, &site, 1);
    flame_chart_finish(&chart);
    trace *file = finish_writing(&made, 30 * period);
    const stretch known[SAMPLES] = {{0, 20 * period, {site}, 1},
                                    {29 * period, 30 * period, {site}, 1}};
    check_zones(file, chart.track, known);
    trace_close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(consecutive_samples_merge_and_others_do_not, 100),
        cmocka_unit_test(a_late_sample_after_a_long_one_keeps_its_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
