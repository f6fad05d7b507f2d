// `gap` and `pause`: the stretches in which a thread or a queue lost events, or a thread waited.
#include "sql/tables.h"

static const sql_column columns[] = {
    {"track_id", SQL_INTEGER, KEY_TRACK, "the thread, or for a gap also a GPU queue"},
    {"start_ns", SQL_INTEGER, KEY_START, "when it began"},
    {"dur_ns", SQL_INTEGER, KEY_DURATION, "how long it lasted"},
    {"end_ns", SQL_INTEGER, KEY_END, "start_ns + dur_ns"},
    {0},
};

static sql_value interruption_value(const trace *file, const void *row, size_t column) {
    const trace_zone *stretch = row;
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_nonzero(catalog_get_track(trace_catalog(file), stretch->track)->parent),
        sql_integer(stretch->start),
        sql_integer(stretch->end - stretch->start),
        sql_integer(stretch->end),
    };
    return values[column];
}

static bool holds_gaps(track_kind kind) { return kind == TRACK_GAPS; }
static bool holds_pauses(track_kind kind) { return kind == TRACK_PAUSES; }

const sql_table gap_table = {
    .name = "gap",
    .purpose = "Stretches in which a thread dropped events, or a GPU queue was not timed",
    .columns = columns,
    .source = &stored_rows,
    .value = interruption_value,
    .reads = holds_gaps,
};

const sql_table pause_table = {
    .name = "pause",
    .purpose = "Stretches in which a thread waited for the recorder",
    .columns = columns,
    .source = &stored_rows,
    .value = interruption_value,
    .reads = holds_pauses,
};
