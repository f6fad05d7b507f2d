#include <string.h>

#include "analysis/arguments.h"
#include "sql/tables.h"

enum { TRACK, START, DEPTH, KEY, VALUE, ZONE_NUMBER };

static const sql_column columns[] = {
    [TRACK] = {"track_id", SQL_INTEGER, KEY_TRACK, "the track of its zone"},
    [START] = {"start_ns", SQL_INTEGER, KEY_START, "the start of its zone"},
    [DEPTH] = {"depth", SQL_INTEGER, KEY_NONE, "the depth of its zone"},
    [KEY] = {"key", SQL_TEXT, KEY_NONE, "its name"},
    [VALUE] = {"value", SQL_NULL, KEY_NONE, "an exact integer, a real or text"},
    [ZONE_NUMBER] = {"zone_number", SQL_INTEGER, KEY_NONE, "the number of its zone"},
    {0},
};

// ---- The source: stored rows, and beside each the means to find its zone

typedef struct {
    const sql_scan *scan;
    void *notes, *zones; // states of `stored_rows`
    const trace_note *argument;
} argument_scan;

static bool start_arguments(void *state, const sql_scan *scan, jd_error *error) {
    argument_scan *self = state;
    self->scan = scan;
    self->notes = jd_alloc(1, stored_rows.state_size);
    self->zones = jd_alloc(1, stored_rows.state_size);
    return stored_rows.start(self->notes, scan, error);
}

static const void *next_argument(void *state, int64_t *id) {
    argument_scan *self = state;
    self->argument = stored_rows.next(self->notes, id);
    return self->argument ? self : NULL;
}

static void restart_arguments(void *state) { stored_rows.restart(((argument_scan *)state)->notes); }

static void end_arguments(void *state) {
    argument_scan *self = state;
    stored_rows.end(self->notes);
    free(self->notes);
    free(self->zones);
}

static uint64_t count_arguments(const trace *file, const track_list *tracks) {
    return stored_rows.count(file, tracks);
}

static const sql_source argument_rows = {
    .state_size = sizeof(argument_scan),
    .start = start_arguments,
    .next = next_argument,
    .end = end_arguments,
    .count = count_arguments,
    .restart = restart_arguments,
};

// ---- Values

// Of the zones that `stored_rows` gives from `zones`. NULL if several may be the argument's.
static sql_value number_of_owner(const trace_note *argument, void *zones) {
    sql_value number = {0};
    uint32_t instants = 0;
    int64_t id;
    for (const trace_zone *zone; (zone = stored_rows.next(zones, &id));) {
        if (!is_next_owner(argument, zone, &instants)) continue;
        if (number.type != SQL_NULL) return (sql_value){0};
        number = sql_count(zone->number);
        if (argument->owner != OWNER_UNKNOWN || zone->start < zone->end) break;
    }
    return number;
}

// It takes a pass over `zone`, so it is worked out only for a query that asks.
static sql_value find_zone_number(const argument_scan *self) {
    const trace_note *argument = self->argument;
    sql_scan candidates = {.table = &zone_table,
                           .asking = self->scan->asking,
                           .blocks = self->scan->blocks,
                           .all_tracks = &(track_list){0}};
    filter_reset(&candidates.filter);
    candidates.filter.ranges[KEY_TRACK] =
        (time_range){argument->track, argument->track + INT64_C(1)};
    candidates.filter.ranges[KEY_START] = (time_range){argument->time, argument->time + 1};
    memset(self->zones, 0, stored_rows.state_size);
    stored_rows.start(self->zones, &candidates, NULL);
    sql_value number = number_of_owner(argument, self->zones);
    stored_rows.end(self->zones);
    return number;
}

static sql_value attached_value(const trace_note *argument) {
    if (argument->tag == ARGUMENT_INT) return sql_integer((int64_t)argument->value);
    if (argument->tag == ARGUMENT_TEXT) return sql_text(argument->text);
    double real;
    memcpy(&real, &argument->value, sizeof real);
    return sql_real(real);
}

static sql_value argument_value(const trace *file, const void *row, size_t column) {
    const argument_scan *self = row;
    const trace_note *argument = self->argument;
    switch (column) {
    case TRACK: return sql_nonzero(argument->track);
    case START: return sql_integer(argument->time);
    case DEPTH: return sql_integer(argument->depth);
    case KEY: return sql_lasting_text(catalog_string(trace_catalog(file), argument->name));
    case VALUE: return attached_value(argument);
    default: return find_zone_number(self);
    }
}

static bool holds_arguments(track_kind kind) { return kind == TRACK_ARGUMENTS; }

const sql_table argument_table = {
    .name = "argument",
    .purpose = "Values attached to zones; track_id and zone_number identify the zone",
    .columns = columns,
    .source = &argument_rows,
    .value = argument_value,
    .reads = holds_arguments,
};
