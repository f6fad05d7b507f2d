// Each argument belongs to one zone, however many others share its track, start and depth.
#include "analysis/arguments.h"
#include "analysis/zones.h"
#include "formats/cut/excerpt.h"
#include "store/events/cursor.h"
#include "support/property.h"
#include "support/written.h"

enum { STEPS = 200, MOST_DEPTH = 4, TRACK = 1 };

typedef ARRAY(trace_argument) argument_list;

// Most edges fall on the time of the one before. A zone has a line of its own, which is also the
// value of its arguments.
static trace *write_ties(dice *luck) {
    written_trace made = start_writing((writer_options){.block_items = 4 + roll(luck, 40)});
    catalog *all = writer_catalog(made.writer);
    assert_int_equal(catalog_add_track(all, (catalog_track){.kind = TRACK_THREAD}), TRACK);
    uint32_t name = catalog_add_string(all, "name");
    edge open[MOST_DEPTH];
    uint32_t depth = 0;
    int64_t time = 0;
    for (uint32_t step = 1; step <= STEPS || depth; step++) {
        if (one_in(luck, 6)) time++;
        if (step <= STEPS && depth < MOST_DEPTH && (!depth || one_in(luck, 2))) {
            uint32_t site = catalog_add_site(all, (catalog_site){.name = name, .line = step});
            open[depth] = (edge){time, site, EDGE_BEGIN};
            writer_edges(made.writer, TRACK, &open[depth++], 1);
        } else {
            writer_edges(made.writer, TRACK, &(edge){time, open[--depth].site, EDGE_END}, 1);
        }
        if (one_in(luck, 30)) writer_flush(made.writer, time);
        if (!depth) continue;
        uint32_t chosen = roll(luck, depth);
        writer_argument(
            made.writer,
            (trace_argument){open[chosen].time, TRACK, chosen, .key = name,
                             .integer = catalog_get_site(all, open[chosen].site)->line});
    }
    return finish_writing(&made, time + 1);
}

static zone_array list_zones(query *asking) {
    zone_array zones = {0};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(TRACK), ANY_ZONE, WALK_FORWARD);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));) ARRAY_PUSH(zones, *zone);
    zone_cursor_end(&cursor);
    return zones;
}

static argument_list list_arguments(query *asking) {
    argument_list arguments = {0};
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &argument_events, ALL_TIME, WALK_FORWARD);
    for (const trace_argument *next; (next = event_cursor_next(&cursor));)
        ARRAY_PUSH(arguments, *next);
    event_cursor_end(&cursor);
    return arguments;
}

static uint32_t line_of(const query *asking, const trace_zone *zone) {
    return catalog_get_site(trace_catalog(asking->file), zone->site)->line;
}

static uint32_t line_of_owner(const query *asking, const zone_array *zones,
                              const trace_argument *argument) {
    uint32_t instants = 0;
    for (size_t i = 0; i < zones->count; i++)
        if (zones->items[i].start == argument->start &&
            is_next_owner(argument, &zones->items[i], &instants))
            return line_of(asking, &zones->items[i]);
    return 0;
}

// `counts` gets 1 + the number of arguments at each zone's line.
static void assert_owners(trace *file, size_t counts[STEPS + 1]) {
    query asking = query_start(file, NULL);
    zone_array zones = list_zones(&asking);
    argument_list arguments = list_arguments(&asking);
    for (size_t i = 0; i < zones.count; i++) {
        uint32_t line = line_of(&asking, &zones.items[i]);
        argument_claim claim = find_claim(&asking, &zones.items[i]);
        counts[line] = 1;
        for (size_t k = 0; k < arguments.count; k++) {
            bool is_its = arguments.items[k].integer == line;
            assert_int_equal(is_claimed(&claim, &arguments.items[k]), is_its);
            if (is_its) counts[line]++;
        }
    }
    for (size_t k = 0; k < arguments.count; k++)
        assert_int_equal(line_of_owner(&asking, &zones, &arguments.items[k]),
                         arguments.items[k].integer);
    ARRAY_FREE(zones);
    ARRAY_FREE(arguments);
    query_end(&asking);
}

static void an_argument_has_one_owner_in_a_trace_and_in_a_cut(dice *luck) {
    trace *whole = write_ties(luck);
    size_t in_whole[STEPS + 1] = {0}, in_cut[STEPS + 1] = {0};
    assert_owners(whole, in_whole);

    int64_t from = roll_between(luck, 0, trace_get_facts(whole).duration - 1);
    excerpt_options options = {.range = {from, from + roll_between(luck, 1, 10)}};
    jd_error error;
    trace *cut = make_excerpt(whole, options, &error);
    assert_non_null(cut);
    assert_owners(cut, in_cut);
    for (size_t line = 0; line <= STEPS; line++)
        if (in_cut[line]) assert_int_equal(in_cut[line], in_whole[line]);
    trace_close(cut);
    trace_close(whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(an_argument_has_one_owner_in_a_trace_and_in_a_cut, 60),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
