// The tracks and call sites that one pass over a table has to read.
#include "table/scan.h"

// Frames and pauses lie on tracks that SQL does not show. The `track_id` of a pause or a gap is the
// thread above its track.
static bool is_wanted(const catalog *all, const row_filter *filter, uint32_t id) {
    bool is_public = track_kinds[catalog_track_kind(all, id)].is_public;
    if (!filter_allows_track(filter, is_public ? id : catalog_get_track(all, id)->parent))
        return false;
    if (!filter_tests(filter, KEY_TRACK_NAME) && !filter_tests(filter, KEY_TRACK_SYSTEM))
        return true;
    const catalog_track *track = catalog_get_track(all, id);
    return filter_allows_text(filter, KEY_TRACK_NAME, catalog_string(all, track->name)) &&
           filter_allows_text(filter, KEY_TRACK_SYSTEM, catalog_string(all, track->system));
}

void scan_tracks(const table_scan *scan, track_list *out) {
    const catalog *all = trace_catalog(scan->asking->file);
    time_range ids = scan->filter.ranges[KEY_TRACK];
    // A join asks for one track again and again, and should not pay for the thousand others.
    if (ids.to == ids.from + 1 && ids.from < TRACK_LIMIT) {
        const catalog_track *track = catalog_get_track(all, (uint32_t)ids.from);
        if (track->exists && track_kinds[track->kind].is_public &&
            scan->table->reads((track_kind)track->kind)) {
            if (is_wanted(all, &scan->filter, (uint32_t)ids.from))
                ARRAY_PUSH(*out, (uint32_t)ids.from);
            return;
        }
    }
    for (size_t i = 0; i < scan->all_tracks->count; i++)
        if (is_wanted(all, &scan->filter, scan->all_tracks->items[i]))
            ARRAY_PUSH(*out, scan->all_tracks->items[i]);
}

void scan_sites(const table_scan *scan, site_set *out) {
    const catalog *all = trace_catalog(scan->asking->file);
    const row_filter *filter = &scan->filter;
    for (uint32_t id = 0; id < catalog_end(all, TABLE_SITES); id++)
        ARRAY_PUSH(*out, filter_allows_text(filter, KEY_NAME, catalog_site_name(all, id)) &&
                             filter_allows_text(filter, KEY_SYSTEM, catalog_site_system(all, id)));
}
