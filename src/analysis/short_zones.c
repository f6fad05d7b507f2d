#include "analysis/short_zones.h"

// A stretch has one colour, so it takes in another site only within a bucket.
static bool continues(const zone_stretch *stretch, const trace_zone *zone, int shift) {
    if (stretch->track != zone->track) return false;
    int64_t buckets_apart = (zone->start >> shift) - (stretch->end >> shift);
    return buckets_apart <= 0 || (buckets_apart == 1 && zone->site == stretch->site);
}

static void extend(zone_stretch *stretch, const trace_zone *zone) {
    stretch->end = GREATER(stretch->end, zone->end);
    if (zone->end - zone->start <= stretch->longest) return;
    stretch->longest = zone->end - zone->start;
    stretch->site = zone->site;
}

bool find_short_zones(query *asking, const track_list *tracks, const site_set *sites,
                      tile_grid grid, size_t limit, stretch_array *out) {
    zone_filter filter = ANY_ZONE;
    filter.starts = grid.window;
    filter.durations = (time_range){0, INT64_C(2) << grid.shift};
    filter.sites = sites;
    ARRAY(size_t) latest = {0}; // by depth: 1 + the index of a stretch
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, tracks, filter, WALK_FORWARD);
    const trace_zone *zone;
    while ((zone = zone_cursor_next(&cursor))) {
        ARRAY_COVER(latest, zone->depth);
        size_t place = latest.items[zone->depth];
        if (place && continues(&out->items[place - 1], zone, grid.shift)) {
            extend(&out->items[place - 1], zone);
            continue;
        }
        if (out->count == limit) break;
        ARRAY_PUSH(*out, (zone_stretch){zone->track, zone->depth, zone->start, zone->end,
                                        zone->end - zone->start, zone->site});
        latest.items[zone->depth] = out->count;
    }
    bool is_whole = zone == NULL;
    zone_cursor_end(&cursor);
    ARRAY_FREE(latest);
    return is_whole;
}
