#include "sql/tables.h"

static const sql_column columns[] = {
    {"track_id", SQL_INTEGER, KEY_TRACK, "the thread"},
    {"state", SQL_TEXT, KEY_NAME, "'running', 'sleeping' or 'preempted'"},
    {"start_ns", SQL_INTEGER, KEY_START, "when it began"},
    {"dur_ns", SQL_INTEGER, KEY_DURATION, "how long it lasted"},
    {"end_ns", SQL_INTEGER, KEY_END, "start_ns + dur_ns"},
    {0},
};

static sql_value state_value(const trace *file, const void *row, size_t column) {
    const catalog *all = trace_catalog(file);
    const trace_zone *stretch = row;
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_nonzero(catalog_get_track(all, stretch->track)->parent),
        sql_lasting_text(catalog_site_name(all, stretch->site)),
        sql_integer(stretch->start),
        sql_integer(stretch->end - stretch->start),
        sql_integer(stretch->end),
    };
    return values[column];
}

static bool holds_states(track_kind kind) { return kind == TRACK_STATES; }

const sql_table thread_state_table = {
    .name = "thread_state",
    .purpose = "When each thread ran, slept or waited for a processor",
    .columns = columns,
    .source = &stored_rows,
    .value = state_value,
    .reads = holds_states,
};
