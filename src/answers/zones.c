// The table of zones, and the functions that find one: the longest, the shortest, the next and the
// previous.
#include "analysis/zones.h"
#include "answers/columns.h"

const typed_column zone_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(trace_zone, track), "its track", .key = KEY_TRACK},
    SITE_COLUMNS(trace_zone, site, "zone"),
    {"start_ns", COLUMN_TIME, FIELD(trace_zone, start), "when it began", .key = KEY_START},
    {"dur_ns", COLUMN_DURATION, WHOLE_ROW, "how long it took", .key = KEY_DURATION,
     .compute = zone_duration},
    {"self_ns", COLUMN_DURATION, FIELD(trace_zone, self), "that, less the time in its children"},
    {"depth", COLUMN_INTEGER, FIELD(trace_zone, depth), "how many zones are around it"},
    {"unfinished", COLUMN_BOOLEAN, FIELD(trace_zone, unfinished), "whether its end is not known"},
    {"color", COLUMN_ID, OF_SITE(trace_zone, site, color), "0xRRGGBB, if it was given one"},
    {"end_ns", COLUMN_TIME, FIELD(trace_zone, end), "start_ns + dur_ns", .key = KEY_END},
    {"number", COLUMN_INTEGER, FIELD(trace_zone, number),
     "how many zones of its track ended before it", .key = KEY_NUMBER},
    {"estimated", COLUMN_BOOLEAN, FIELD(trace_zone, track), "whether it is made from samples",
     .compute = is_track_estimated},
    {0},
};

#define ZONE_VIEW                                                                                  \
    .view = {zone_columns, .names = "track_id name system file line start_ns dur_ns self_ns "      \
                                    "depth unfinished function color end_ns number estimated"},    \
    .reads = is_public_zone_kind

const trace_table zone_table = {"zone", "The zones of all tracks", ZONE_VIEW,
                                .source = &stored_rows};

// ---- Searches

// `name` and `track_id` are taken by the columns of the zone.
static const typed_column extreme_parameters[] = {
    {"of_name", COLUMN_TEXT, .help = "the name of the zone"},
    {"from_ns", COLUMN_TIME, .help = "the start of a range that the zone overlaps"},
    {"to_ns", COLUMN_TIME, .help = "the end of that range, which is not part of it"},
    {"on_track_id", COLUMN_TRACK, .help = "its track"},
    {0},
};

static const typed_column neighbour_parameters[] = {
    {"of_name", COLUMN_TEXT, .help = "the name of the zone"},
    {"time_ns", COLUMN_TIME, .help = "where to search from"},
    {"on_track_id", COLUMN_TRACK, .help = "its track"},
    {0},
};

typedef struct {
    track_list tracks;
    site_set sites;
    trace_zone zone;
    bool is_waiting; // found, and not yet given
} zone_search;

static const trace_table longest_zone_table, next_zone_table;

static void narrow_search(zone_search *self, const table_scan *scan, table_cell name,
                          table_cell track) {
    const catalog *all = trace_catalog(scan->asking->file);
    self->sites = sites_named(all, name.type ? name.text : NULL, NULL);
    for (size_t i = 0; i < scan->all_tracks->count; i++)
        if (!track.type || scan->all_tracks->items[i] == track.integer)
            ARRAY_PUSH(self->tracks, scan->all_tracks->items[i]);
}

static bool find_extreme(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    zone_search *self = state;
    narrow_search(self, scan, scan->arguments[0], scan->arguments[3]);
    time_range range = range_between(scan->arguments[1], scan->arguments[2]);
    zone_extreme which = scan->table == &longest_zone_table ? LONGEST : SHORTEST;
    self->is_waiting =
        range.from < range.to &&
        find_extreme_zone(scan->asking, &self->tracks, &self->sites, range, which, &self->zone);
    return true;
}

static bool find_neighbour(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    zone_search *self = state;
    narrow_search(self, scan, scan->arguments[0], scan->arguments[2]);
    table_cell time = scan->arguments[1];
    bool is_forward = scan->table == &next_zone_table;
    // A zone on track 0 comes before all that start with it.
    trace_zone from = {.start = is_forward ? 0 : TIME_LIMIT};
    if (time.type) from.start = is_forward ? time.integer + 1 : time.integer;
    self->is_waiting = find_neighbour_zone(scan->asking, &self->tracks, &self->sites, &from,
                                           is_forward ? WALK_FORWARD : WALK_BACKWARD, &self->zone);
    return true;
}

static const void *next_found(void *state, int64_t *id) {
    zone_search *self = state;
    if (!self->is_waiting) return NULL;
    self->is_waiting = false;
    *id = 0;
    return &self->zone;
}

static void end_search(void *state) {
    zone_search *self = state;
    ARRAY_FREE(self->tracks);
    ARRAY_FREE(self->sites);
}

static uint64_t count_found(const trace *file, const track_list *tracks) {
    (void)file;
    (void)tracks;
    return 1;
}

static const row_source extreme_rows = {sizeof(zone_search), find_extreme, next_found, end_search,
                                        .count = count_found};
static const row_source neighbour_rows = {sizeof(zone_search), find_neighbour, next_found,
                                          end_search, .count = count_found};

static const trace_table longest_zone_table = {"longest_zone", "The longest zone", ZONE_VIEW,
                                               extreme_parameters, .source = &extreme_rows};
static const trace_table shortest_zone_table = {"shortest_zone", "The shortest zone", ZONE_VIEW,
                                                extreme_parameters, .source = &extreme_rows};
static const trace_table next_zone_table = {"next_zone", "The first zone that starts after a time",
                                            ZONE_VIEW, neighbour_parameters,
                                            .source = &neighbour_rows};
static const trace_table previous_zone_table = {
    "previous_zone", "The last zone that starts before a time", ZONE_VIEW, neighbour_parameters,
    .source = &neighbour_rows};

const feature zone_feature = {
    .tables = {&zone_table, &longest_zone_table, &shortest_zone_table, &next_zone_table,
               &previous_zone_table},
};
