#include "sql/tables.h"

static const sql_column columns[] = {
    {"track_id", SQL_INTEGER, KEY_TRACK, "the track of the counter"},
    {"name", SQL_TEXT, KEY_TRACK_NAME, "the name of the counter"},
    {"time_ns", SQL_INTEGER, KEY_START, "when it was sampled"},
    {"value", SQL_NULL, KEY_NONE, "a real, or NULL for a NaN; a register's is an exact integer"},
    {"system", SQL_TEXT, KEY_TRACK_SYSTEM, "the system of the counter"},
    {"unit", SQL_TEXT, KEY_NONE, "the unit of the counter"},
    {0},
};

static sql_value counter_value(const trace *file, const void *row, size_t column) {
    const catalog *all = trace_catalog(file);
    const track_sample *at = row;
    const catalog_track *counter = catalog_get_track(all, at->track);
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_integer(at->track),
        sql_string(all, counter->name),
        sql_integer(at->sample.time),
        track_kinds[counter->kind].of_integers ? sql_integer(at->sample.integer)
                                               : sql_real(at->sample.value),
        sql_string(all, counter->system),
        sql_string(all, counter->unit),
    };
    return values[column];
}

static bool is_counter(track_kind kind) {
    return track_kinds[kind].form == FORM_SAMPLES && track_kinds[kind].is_public;
}

const sql_table counter_table = {
    .name = "counter",
    .purpose = "The samples of all counters",
    .columns = columns,
    .source = &stored_rows,
    .value = counter_value,
    .reads = is_counter,
};
