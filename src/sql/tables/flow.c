#include "sql/tables.h"

static const sql_column columns[] = {
    {"name", SQL_TEXT, KEY_NONE, "its name"},
    {"from_track_id", SQL_INTEGER, KEY_TRACK, "the track that it leaves"},
    {"from_ns", SQL_INTEGER, KEY_START, "when it leaves"},
    {"to_track_id", SQL_INTEGER, KEY_NONE, "the track that it reaches"},
    {"to_ns", SQL_INTEGER, KEY_END, "when it arrives"},
    {0},
};

static sql_value flow_value(const trace *file, const void *row, size_t column) {
    const trace_note *flow = row;
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_string(trace_catalog(file), flow->name),
        sql_nonzero(flow->track),
        sql_integer(flow->time),
        sql_nonzero(flow->end_track),
        sql_integer(flow->end),
    };
    return values[column];
}

static bool holds_flows(track_kind kind) { return kind == TRACK_FLOWS; }

const sql_table flow_table = {
    .name = "flow",
    .purpose = "Arrows from one zone to another",
    .columns = columns,
    .source = &stored_rows,
    .value = flow_value,
    .reads = holds_flows,
};
