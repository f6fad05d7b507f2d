// Mending takes the length from leaked zones, and changes nothing else but depths.
#include "analysis/arguments.h"
#include "analysis/zones.h"
#include "formats/cut/excerpt.h"
#include "store/events/cursor.h"
#include "support/property.h"
#include "support/written.h"

enum { SITES = 5 };

typedef struct {
    trace_writer *writer;
    uint32_t track, sites[SITES];
    int64_t now;
    zone_array expected; // in order of begin, which is what their arguments give
} stage;

// Time often stands still, so that zones share their starts and ends.
static void add_edge(stage *on, dice *luck, uint32_t site, edge_kind kind) {
    on->now += one_in(luck, 2) ? 0 : roll(luck, 9);
    writer_edges(on->writer, on->track, &(edge){on->now, site, kind}, 1);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void add_zone(stage *on, dice *luck, uint32_t depth, uint32_t mended_depth, bool is_leaked) {
    uint32_t site = on->sites[roll(luck, SITES)];
    add_edge(on, luck, site, EDGE_BEGIN);
    size_t index = on->expected.count;
    ARRAY_PUSH(on->expected, (trace_zone){on->now, on->now, .site = site, .depth = mended_depth,
                                          .unfinished = is_leaked});
    writer_argument(on->writer, (trace_argument){on->now, on->track, depth, .type = ARGUMENT_INT,
                                                 .integer = (int64_t)index});
    for (uint32_t left = depth < 6 ? roll(luck, 4) : 0; left > 0; left--)
        add_zone(on, luck, depth + 1, mended_depth + !is_leaked, one_in(luck, 3));
    // One that has no length already is left as it is, with what it holds.
    if (is_leaked && on->now == on->expected.items[index].start) on->now++;
    add_edge(on, luck, site, is_leaked ? EDGE_CUT : EDGE_END);
    if (!is_leaked) on->expected.items[index].end = on->now;
}

static void check_zone(query *asking, const stage *on, const trace_zone *zone) {
    argument_claim claim = find_claim(asking, zone);
    size_t claimed = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &argument_events,
                       (time_range){zone->start, zone->start + 1}, WALK_FORWARD);
    for (const trace_argument *next; (next = event_cursor_next(&cursor));) {
        if (!is_claimed(&claim, next)) continue;
        const trace_zone *expected = &on->expected.items[next->integer];
        assert_int_equal(zone->start, expected->start);
        assert_int_equal(zone->end, expected->end);
        assert_int_equal(zone->depth, expected->depth);
        assert_int_equal(zone->unfinished, expected->unfinished);
        claimed++;
    }
    event_cursor_end(&cursor);
    assert_int_equal(claimed, 1);
}

static void leaked_zones_become_instants_and_keep_their_arguments(dice *luck) {
    written_trace made = start_writing((writer_options){.block_items = 4 + roll(luck, 200)});
    catalog *all = writer_catalog(made.writer);
    stage on = {.writer = made.writer,
                .track = catalog_add_track(all, (catalog_track){.kind = TRACK_THREAD})};
    for (int i = 0; i < SITES; i++)
        on.sites[i] = catalog_add_named_site(all, (char[]){(char)('a' + i), 0});
    for (int i = 0; i < 10; i++) add_zone(&on, luck, 0, 0, i % 2 == 0);
    trace *recorded = finish_writing(&made, on.now + 1);

    jd_error error;
    trace *mended = mend_leaks(recorded, NULL, &error);
    assert_non_null(mended);
    query for_zones = query_start(mended, NULL), for_arguments = query_start(mended, NULL);
    size_t count = 0;
    zone_cursor cursor;
    const track_list *thread = ONE_TRACK(on.track);
    zone_cursor_start(&cursor, &for_zones, thread, ANY_ZONE, WALK_FORWARD);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor)); count++)
        check_zone(&for_arguments, &on, zone);
    assert_int_equal(count, on.expected.count);

    zone_cursor_end(&cursor);
    query_end(&for_zones);
    query_end(&for_arguments);
    if (mended != recorded) trace_close(mended);
    trace_close(recorded);
    ARRAY_FREE(on.expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(leaked_zones_become_instants_and_keep_their_arguments, 100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
