#include "compare/activity.h"

#include <stdlib.h>

#include "analysis/zones.h"

typedef struct {
    query *asking;
    catalog *labels;
    jd_map places; // from a name to 1 + its index in the tallies
    zone_activity found;
} activity_reader;

static zone_tally *tally_of(activity_reader *reader, uint32_t site) {
    const catalog *own = trace_catalog(reader->asking->file);
    uint32_t name = catalog_add_string(reader->labels, catalog_site_name(own, site));
    uint64_t place = jd_map_get(&reader->places, name);
    if (!place) {
        ARRAY_PUSH(reader->found.tallies, (zone_tally){.name = name});
        place = reader->found.tallies.count;
        jd_map_put(&reader->places, name, place);
    }
    return &reader->found.tallies.items[place - 1];
}

static void count_calls(activity_reader *reader, const track_list *threads) {
    path_tree paths = {0};
    range_paths(reader->asking, threads, ALL_TIME, &paths);
    for (uint32_t i = 1; i < paths.count; i++) {
        const path_node *path = &paths.nodes[i];
        zone_tally *tally = tally_of(reader, path->site);
        tally->calls += path->stats.count;
        tally->longest = GREATER(tally->longest, (int64_t)path->stats.max);
        reader->found.calls += path->stats.count;
        if (!path->parent) reader->found.outermost_calls += path->stats.count;
    }
    jd_paths_free(&paths);
}

// The zones that never ended are the last of a thread, from depth 0 inward.
static void read_last_zones(activity_reader *reader, uint32_t thread) {
    zone_cursor cursor;
    zone_cursor_start(&cursor, reader->asking, ONE_TRACK(thread), ANY_ZONE, WALK_BACKWARD);
    const trace_zone *zone;
    for (uint32_t depth = 0; (zone = zone_cursor_next(&cursor)); depth++) {
        bool is_open = zone->unfinished && zone->depth == depth;
        reader->found.last_step =
            GREATER(reader->found.last_step, is_open ? zone->start : zone->end);
        if (!is_open) break;
        zone_tally *tally = tally_of(reader, zone->site);
        tally->open_for = GREATER(tally->open_for, zone->end - zone->start);
    }
    zone_cursor_end(&cursor);
}

static int by_name(const void *a, const void *b) {
    return ORDER(((const zone_tally *)a)->name, ((const zone_tally *)b)->name);
}

zone_activity survey_activity(query *asking, const track_list *threads, catalog *labels) {
    activity_reader reader = {asking, .labels = labels};
    count_calls(&reader, threads);
    for (size_t i = 0; i < threads->count; i++) read_last_zones(&reader, threads->items[i]);
    ARRAY_SORT(reader.found.tallies, by_name);
    jd_map_free(&reader.places);
    return reader.found;
}

const zone_tally *find_tally(const zone_activity *activity, uint32_t name) {
    if (!activity->tallies.count) return NULL;
    return bsearch(&(zone_tally){.name = name}, activity->tallies.items, activity->tallies.count,
                   sizeof(zone_tally), by_name);
}
