// The functions that find one zone: the longest, the shortest, the next and the previous.
#include "analysis/zones.h"
#include "sql/tables.h"

// `name` and `track_id` are taken by the columns of the zone.
static const sql_column extreme_parameters[] = {
    {"of_name", SQL_TEXT, KEY_NONE, "the name of the zone"},
    {"from_ns", SQL_INTEGER, KEY_NONE, "the start of a range that the zone overlaps"},
    {"to_ns", SQL_INTEGER, KEY_NONE, "the end of that range, which is not part of it"},
    {"on_track_id", SQL_INTEGER, KEY_NONE, "its track"},
    {0},
};

static const sql_column neighbour_parameters[] = {
    {"of_name", SQL_TEXT, KEY_NONE, "the name of the zone"},
    {"time_ns", SQL_INTEGER, KEY_NONE, "where to search from"},
    {"on_track_id", SQL_INTEGER, KEY_NONE, "its track"},
    {0},
};

typedef struct {
    trace_zone zone;
    bool is_waiting; // found, and not yet given
} search_scan;

// What a search covers.
typedef struct {
    track_list tracks;
    site_set sites;
} search_scope;

static search_scope scope_of(const sql_scan *scan, sql_value name, sql_value track) {
    search_scope scope = {.sites = sites_named(trace_catalog(scan->asking->file),
                                               name.type ? name.text : NULL, NULL)};
    for (size_t i = 0; i < scan->all_tracks->count; i++)
        if (!track.type || scan->all_tracks->items[i] == track.integer)
            ARRAY_PUSH(scope.tracks, scan->all_tracks->items[i]);
    return scope;
}

static void free_scope(search_scope *scope) {
    ARRAY_FREE(scope->tracks);
    ARRAY_FREE(scope->sites);
}

static bool start_extreme(void *state, const sql_scan *scan, jd_error *error) {
    (void)error;
    search_scan *self = state;
    search_scope scope = scope_of(scan, scan->arguments[0], scan->arguments[3]);
    time_range range = sql_range(scan->arguments[1], scan->arguments[2]);
    self->is_waiting =
        range.from < range.to &&
        find_extreme_zone(scan->asking, &scope.tracks, &scope.sites, range,
                          scan->table == &longest_zone_table ? LONGEST : SHORTEST, &self->zone);
    free_scope(&scope);
    return true;
}

static bool start_neighbour(void *state, const sql_scan *scan, jd_error *error) {
    (void)error;
    search_scan *self = state;
    search_scope scope = scope_of(scan, scan->arguments[0], scan->arguments[2]);
    sql_value time = scan->arguments[1];
    bool is_forward = scan->table == &next_zone_table;
    // A zone on track 0 comes before all that start with it.
    trace_zone from = {.start = is_forward ? 0 : TIME_LIMIT};
    if (time.type) from.start = time.integer + is_forward;
    self->is_waiting = find_neighbour_zone(scan->asking, &scope.tracks, &scope.sites, &from,
                                           is_forward ? WALK_FORWARD : WALK_BACKWARD, &self->zone);
    free_scope(&scope);
    return true;
}

static const void *next_found(void *state, int64_t *id) {
    search_scan *self = state;
    if (!self->is_waiting) return NULL;
    self->is_waiting = false;
    *id = 0;
    return &self->zone;
}

static uint64_t count_found(const trace *file, const track_list *tracks) {
    (void)file, (void)tracks;
    return 1;
}

static const sql_source extreme_rows = {
    .state_size = sizeof(search_scan),
    .start = start_extreme,
    .next = next_found,
    .count = count_found,
};

static const sql_source neighbour_rows = {
    .state_size = sizeof(search_scan),
    .start = start_neighbour,
    .next = next_found,
    .count = count_found,
};

const sql_table longest_zone_table = {
    .name = "longest_zone",
    .purpose = "The longest zone",
    .columns = zone_columns,
    .source = &extreme_rows,
    .value = zone_value,
    .reads = is_public_zone_kind,
    .parameters = extreme_parameters,
};

const sql_table shortest_zone_table = {
    .name = "shortest_zone",
    .purpose = "The shortest zone",
    .columns = zone_columns,
    .source = &extreme_rows,
    .value = zone_value,
    .reads = is_public_zone_kind,
    .parameters = extreme_parameters,
};

const sql_table next_zone_table = {
    .name = "next_zone",
    .purpose = "The first zone that starts after a time",
    .columns = zone_columns,
    .source = &neighbour_rows,
    .value = zone_value,
    .reads = is_public_zone_kind,
    .parameters = neighbour_parameters,
};

const sql_table previous_zone_table = {
    .name = "previous_zone",
    .purpose = "The last zone that starts before a time",
    .columns = zone_columns,
    .source = &neighbour_rows,
    .value = zone_value,
    .reads = is_public_zone_kind,
    .parameters = neighbour_parameters,
};
