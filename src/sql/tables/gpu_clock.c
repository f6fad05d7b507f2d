#include "sql/tables.h"

static const sql_column columns[] = {
    {"track_id", SQL_INTEGER, KEY_TRACK, "the queue"},
    {"time_ns", SQL_INTEGER, KEY_START, "from when the bound holds"},
    {"clock_error_ns", SQL_INTEGER, KEY_NONE,
     "by how much the queue's times may be off, either way"},
    {0},
};

static sql_value clock_value(const trace *file, const void *row, size_t column) {
    const track_sample *bound = row;
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_nonzero(catalog_get_track(trace_catalog(file), bound->track)->parent),
        sql_integer(bound->sample.time),
        sql_integer(bound->sample.integer),
    };
    return values[column];
}

static bool is_gpu_clock(track_kind kind) { return kind == TRACK_GPU_CLOCK; }

const sql_table gpu_clock_table = {
    .name = "gpu_clock",
    .purpose = "The error bounds of the clocks of GPU queues",
    .columns = columns,
    .source = &stored_rows,
    .value = clock_value,
    .reads = is_gpu_clock,
};
