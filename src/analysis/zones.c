#include "analysis/zones.h"

#include <string.h>

#include "analysis/text_search.h"

site_set sites_named(const catalog *all, const char *name, const char *system) {
    site_set wanted = {0};
    for (uint32_t id = 0; id < catalog_end(all, TABLE_SITES); id++)
        ARRAY_PUSH(wanted, (!name || strcmp(catalog_site_name(all, id), name) == 0) &&
                               (!system || strcmp(catalog_site_system(all, id), system) == 0));
    return wanted;
}

site_set sites_containing(const catalog *all, const char *text) {
    site_set wanted = {0};
    for (uint32_t id = 0; id < catalog_end(all, TABLE_SITES); id++)
        ARRAY_PUSH(wanted, contains_in_any_case(catalog_site_name(all, id), text));
    return wanted;
}

static bool within(time_range range, int64_t value) {
    return value >= range.from && value < range.to;
}

bool zone_passes(const zone_filter *filter, const trace_zone *zone) {
    return within(filter->starts, zone->start) &&
           jd_overlaps(filter->overlaps, zone->start, zone->end) &&
           within(filter->durations, zone->end - zone->start) &&
           within(filter->numbers, (int64_t)zone->number) &&
           site_set_has(filter->sites, zone->site);
}

// ---- The cursor

static bool extent_may_pass(const zone_filter *filter, const extent *holds) {
    return holds->count && holds->last - holds->earliest >= filter->durations.from &&
           (int64_t)holds->before < filter->numbers.to &&
           (int64_t)(holds->before + holds->count) > filter->numbers.from;
}

static bool summary_may_pass(zone_cursor *cursor) {
    enum { NO = 1, MAYBE };
    const zone_filter *filter = &cursor->filter;
    if (!filter->sites && filter->durations.from <= 0 && filter->durations.to == INT64_MAX)
        return true;
    const track_walk *walk = &cursor->walk;
    if (walk->row->stragglers) return true;
    uint32_t kind = catalog_get_track(trace_catalog(cursor->asking->file), walk->track)->kind;
    uint64_t shared = walk->index->summaries[kind], offsets[] = {shared, walk->row->summary};

    // The summary that all tracks share comes first, since one reading of it may rule them all out.
    for (size_t k = 0; k < COUNT_OF(offsets); k++) {
        uint64_t verdict = offsets[k] ? jd_map_get(&cursor->verdicts, offsets[k]) : MAYBE;
        if (!verdict) {
            path_tree paths = {0};
            verdict = query_summary(cursor->asking, offsets[k], &paths) ? NO : MAYBE;
            for (uint32_t i = 1; i < paths.count && verdict == NO; i++) {
                const path_stats *stats = &paths.nodes[i].stats;
                if (stats->count && site_set_has(filter->sites, paths.nodes[i].site) &&
                    (int64_t)stats->max >= filter->durations.from &&
                    (int64_t)jd_least_length(stats) < filter->durations.to)
                    verdict = MAYBE;
            }
            jd_paths_free(&paths);
            jd_map_put(&cursor->verdicts, offsets[k], verdict);
        }
        if (verdict == NO) return false;
    }
    return true;
}

// Of a block that lies after the range, only the zones that it inherits can pass, and its head has
// those without the cost of decoding it.
static bool head_may_pass(zone_cursor *cursor) {
    track_walk *walk = &cursor->walk;
    block *head = &cursor->asking->content;
    if (walk->at->holds.first < walk->range.to) return true;
    if (!walk_read(walk, READ_OUTER_ENDS, head)) return false;
    zone_filter unnumbered = cursor->filter;
    unnumbered.numbers = ALL_TIME;
    size_t depth = head->inherited.count;
    for (size_t i = 0; i < head->edges.count; i++) {
        const edge *end = &head->edges.items[i];
        if (end->kind != EDGE_PAUSE &&
            zone_passes(&unnumbered, &(trace_zone){.start = head->inherited.items[--depth].start,
                                                   .end = end->time,
                                                   .site = end->site}))
            return true;
    }
    return !head->edges.count;
}

bool zone_cursor_step(zone_cursor *cursor) {
    const zone_filter *filter = &cursor->filter;
    time_range range = {GREATER(filter->overlaps.from, filter->starts.from),
                        LESSER(filter->overlaps.to, filter->starts.to)};
    bool looks_for_starts =
        cursor->direction == WALK_FORWARD && filter->starts.from >= filter->overlaps.from;
    track_walk *walk = &cursor->walk;
    for (walk->range = range;;) {
        // A zone that starts in the range is an edge there. Without one, nothing later can pass.
        bool is_over = !walk_step(walk) || (looks_for_starts && !cursor->has_met_edges &&
                                            walk->at->holds.first >= filter->starts.to);
        if (is_over) {
            walk_end(walk);
            if (cursor->tracks_begun == cursor->tracks->count || cursor->asking->cancelled)
                return false;
            walk_start(walk, cursor->asking, cursor->tracks->items[cursor->tracks_begun++], range,
                       cursor->direction);
            cursor->has_met_edges = false;
            continue;
        }
        bool may_pass = extent_may_pass(filter, &walk->at->holds) &&
                        (walk->row ? summary_may_pass(cursor) : head_may_pass(cursor));
        cursor->has_met_edges |= !walk->row || !may_pass;
        if (walk->row && !may_pass) walk_skip(walk);
        else if (!walk->row && may_pass) return true;
    }
}

static bool read_next_block(zone_cursor *cursor) {
    while (zone_cursor_step(cursor)) {
        if (!walk_read(&cursor->walk, READ_WHOLE, &cursor->asking->content)) continue;
        block_zones(&cursor->asking->content, &cursor->zones);
        cursor->zones_seen = 0;
        return true;
    }
    return false;
}

void zone_cursor_start(zone_cursor *cursor, query *asking, const track_list *tracks,
                       zone_filter filter, walk_direction direction) {
    *cursor =
        (zone_cursor){.asking = asking, .tracks = tracks, .filter = filter, .direction = direction};
}

const trace_zone *zone_cursor_next(zone_cursor *cursor) {
    do {
        while (cursor->zones_seen < cursor->zones.count) {
            size_t seen = cursor->zones_seen++;
            const trace_zone *zone =
                &cursor->zones
                     .items[cursor->direction == WALK_FORWARD ? seen
                                                              : cursor->zones.count - 1 - seen];
            if (zone_passes(&cursor->filter, zone)) return zone;
        }
    } while (read_next_block(cursor));
    return NULL;
}

void zone_cursor_end(zone_cursor *cursor) {
    walk_end(&cursor->walk);
    ARRAY_FREE(cursor->zones);
    jd_map_free(&cursor->verdicts);
}

// ---- Searches

bool find_zone(query *asking, const track_list *tracks, zone_filter filter, trace_zone *found) {
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, tracks, filter, WALK_FORWARD);
    const trace_zone *zone = zone_cursor_next(&cursor);
    if (zone) *found = *zone;
    zone_cursor_end(&cursor);
    return zone != NULL;
}

// The statistics of the range give the duration, and the summaries then lead to a zone that has it.
bool find_extreme_zone(query *asking, const track_list *tracks, const site_set *sites,
                       time_range range, zone_extreme which, trace_zone *found) {
    path_stats all = range_stats(asking, tracks, range, sites);
    if (!all.count) return false;

    zone_filter filter = zones_overlapping(range);
    filter.sites = sites;
    filter.durations.from = (int64_t)(which == LONGEST ? all.max : jd_least_length(&all));
    filter.durations.to = filter.durations.from + 1;
    return find_zone(asking, tracks, filter, found);
}

static int zone_order(const trace_zone *a, const trace_zone *b) {
    if (a->start != b->start) return ORDER(a->start, b->start);
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(a->number, b->number);
}

// Each candidate narrows the range, so the walk of every track soon runs out.
bool find_neighbour_zone(query *asking, const track_list *tracks, const site_set *sites,
                         const trace_zone *from, walk_direction direction, trace_zone *found) {
    int way = direction == WALK_FORWARD ? 1 : -1;
    zone_filter filter = ANY_ZONE;
    filter.sites = sites;
    if (way > 0) filter.starts.from = from->start;
    else filter.starts.to = LESSER(from->start, TIME_LIMIT) + 1;

    bool has_found = false;
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, tracks, filter, direction);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));) {
        if (zone_order(zone, from) != way || (has_found && zone_order(found, zone) != way))
            continue;
        *found = *zone;
        has_found = true;
        if (way > 0) cursor.filter.starts.to = zone->start + 1;
        else cursor.filter.starts.from = zone->start;
    }
    zone_cursor_end(&cursor);
    return has_found;
}
