#include "sql/tables.h"

static const sql_column columns[] = {
    {"track_id", SQL_INTEGER, KEY_TRACK, "the thread that did it"},
    {"time_ns", SQL_INTEGER, KEY_START, "when it did"},
    {"system", SQL_TEXT, KEY_NONE, "the name of the system"},
    {"event", SQL_TEXT, KEY_NONE, "'registered', 'unregistered', 'on' or 'off'"},
    {0},
};

static sql_value event_value(const trace *file, const void *row, size_t column) {
    const trace_note *event = row;
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_nonzero(event->track),
        sql_integer(event->time),
        sql_string(trace_catalog(file), event->name),
        sql_lasting_text(system_event_name(event->tag)),
    };
    return values[column];
}

static bool holds_systems(track_kind kind) { return kind == TRACK_SYSTEMS; }

const sql_table system_event_table = {
    .name = "system_event",
    .purpose = "When systems came, went and were switched",
    .columns = columns,
    .source = &stored_rows,
    .value = event_value,
    .reads = holds_systems,
};
