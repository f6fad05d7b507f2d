// Finds single zones. The index is used to pass over whatever cannot hold one that is wanted.
#ifndef JUDDER_ANALYSIS_ZONES_H
#define JUDDER_ANALYSIS_ZONES_H

#include "analysis/range.h"
#include "store/walk.h"

// The sites of a name and a system. NULL for either matches all.
site_set sites_named(const catalog *all, const char *name, const char *system);
// The sites whose name has the text in it, in any case.
site_set sites_containing(const catalog *all, const char *text);

// A zone has to pass all of these. The ranges exclude their `to`.
typedef struct {
    time_range overlaps, starts, durations, numbers;
    const site_set *sites; // NULL for all
} zone_filter;

#define ANY_ZONE ((zone_filter){ALL_TIME, ALL_TIME, ALL_TIME, ALL_TIME, NULL})

static inline zone_filter zones_overlapping(time_range range) {
    zone_filter filter = ANY_ZONE;
    filter.overlaps = range;
    return filter;
}

bool zone_passes(const zone_filter *filter, const trace_zone *zone);

// Gives the zones of one track after another, each track's in the order in which they end.
typedef struct {
    query *asking;
    const track_list *tracks;
    zone_filter filter; // `starts` may be narrowed between calls
    walk_direction direction;

    size_t tracks_begun;
    track_walk walk;
    bool has_met_edges; // of this track, in the range
    zone_array zones;   // of the block in hand
    size_t zones_seen;
    jd_map verdicts; // on summaries, which tracks share
} zone_cursor;

// The tracks and the filter's sites have to outlast the cursor.
void zone_cursor_start(zone_cursor *cursor, query *asking, const track_list *tracks,
                       zone_filter filter, walk_direction direction);
// NULL at the end. The zone is valid until the next call.
const trace_zone *zone_cursor_next(zone_cursor *cursor);
// For a caller that reads blocks itself, in place of zone_cursor_next(): moves `walk` to the next
// block that may hold a zone which passes. Returns false at the end.
bool zone_cursor_step(zone_cursor *cursor);
void zone_cursor_end(zone_cursor *cursor);

// These return false if there is no such zone.
// The first that passes the filter.
bool find_zone(query *asking, const track_list *tracks, zone_filter filter, trace_zone *found);

typedef enum { LONGEST, SHORTEST } zone_extreme;
// By whole duration, among the zones that overlap the range. `sites` may be NULL.
bool find_extreme_zone(query *asking, const track_list *tracks, const site_set *sites,
                       time_range range, zone_extreme which, trace_zone *found);
// The zone after or before `from`, in order of start, then track, then number.
// To search from a time, give a zone with that start and a track of 0.
bool find_neighbour_zone(query *asking, const track_list *tracks, const site_set *sites,
                         const trace_zone *from, walk_direction direction, trace_zone *found);

#endif
