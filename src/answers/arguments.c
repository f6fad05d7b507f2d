// The values that are attached to zones.
#include "analysis/arguments.h"

#include "answers/columns.h"

table_cell argument_value(cell_reader *reader, const void *row) {
    (void)reader;
    const trace_argument *argument = row;
    if (argument->type == ARGUMENT_INT) return integer_cell(argument->integer);
    return argument->type == ARGUMENT_TEXT ? jd_text_cell(argument->text)
                                           : real_cell(argument->real);
}

// Of the zones that `stored_rows` gives from `zones`. Null if several may be the argument's.
static table_cell number_of_owner(const trace_argument *argument, void *zones) {
    table_cell number = NULL_CELL;
    uint32_t instants = 0;
    int64_t id;
    for (const trace_zone *zone; (zone = stored_rows.next(zones, &id));) {
        if (!is_next_owner(argument, zone, &instants)) continue;
        if (number.type != CELL_NULL) return NULL_CELL;
        number = jd_number_cell(CELL_INTEGER, zone->number);
        if (argument->owner != OWNER_UNKNOWN || zone->start < zone->end) break;
    }
    return number;
}

// It takes a pass over `zone`.
table_cell argument_zone_number(cell_reader *reader, const void *row) {
    const trace_argument *argument = row;
    table_scan candidates = {.table = &zone_table,
                             .asking = reader->asking,
                             .blocks = reader->blocks,
                             .all_tracks = &(track_list){0}};
    filter_reset(&candidates.filter);
    candidates.filter.ranges[KEY_TRACK] =
        (time_range){argument->track, argument->track + INT64_C(1)};
    candidates.filter.ranges[KEY_START] = (time_range){argument->start, argument->start + 1};
    void *zones = jd_alloc(1, stored_rows.state_size);
    stored_rows.start(zones, &candidates, NULL);
    table_cell number = number_of_owner(argument, zones);
    stored_rows.end(zones);
    free(zones);
    return number;
}

// It may be empty, and is not null even so.
static table_cell key_name(cell_reader *reader, const void *string) {
    return jd_text_cell(catalog_string(reader->all, *(const uint32_t *)string));
}

static const typed_column argument_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(trace_argument, track), "the track of its zone",
     .key = KEY_TRACK},
    {"start_ns", COLUMN_TIME, FIELD(trace_argument, start), "the start of its zone",
     .key = KEY_START},
    {"depth", COLUMN_INTEGER, FIELD(trace_argument, depth), "the depth of its zone"},
    {"key", COLUMN_TEXT, FIELD(trace_argument, key), "its name", .compute = key_name},
    {"value", COLUMN_ANY, WHOLE_ROW, "an exact integer, a real or text", .compute = argument_value},
    {"zone_number", COLUMN_INTEGER, WHOLE_ROW, "the number of its zone",
     .compute = argument_zone_number},
    {0},
};

static const trace_table argument_table = {
    .name = "argument",
    .purpose = "Values attached to zones; track_id and zone_number identify the zone",
    .view = {.columns = argument_columns},
    .source = &stored_rows,
    .events = &argument_events,
};

const feature argument_feature = {.tables = {&argument_table}};
