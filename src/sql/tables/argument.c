#include <string.h>

#include "sql/tables.h"

static const sql_column columns[] = {
    {"track_id", SQL_INTEGER, KEY_TRACK, "the track of its zone"},
    {"start_ns", SQL_INTEGER, KEY_START, "the start of its zone"},
    {"depth", SQL_INTEGER, KEY_NONE, "the depth of its zone"},
    {"key", SQL_TEXT, KEY_NONE, "its name"},
    {"value", SQL_NULL, KEY_NONE, "an exact integer, a real or text"},
    {0},
};

static sql_value attached_value(const trace_note *argument) {
    if (argument->tag == ARGUMENT_INT) return sql_integer((int64_t)argument->value);
    if (argument->tag == ARGUMENT_TEXT) return sql_text(argument->text);
    double real;
    memcpy(&real, &argument->value, sizeof real);
    return sql_real(real);
}

static sql_value argument_value(const trace *file, const void *row, size_t column) {
    const trace_note *argument = row;
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_nonzero(argument->track),
        sql_integer(argument->time),
        sql_integer(argument->depth),
        sql_lasting_text(catalog_string(trace_catalog(file), argument->name)),
        attached_value(argument),
    };
    return values[column];
}

static bool holds_arguments(track_kind kind) { return kind == TRACK_ARGUMENTS; }

const sql_table argument_table = {
    .name = "argument",
    .purpose = "Values attached to zones; it joins to zone on its first three columns",
    .columns = columns,
    .source = &stored_rows,
    .value = argument_value,
    .reads = holds_arguments,
};
