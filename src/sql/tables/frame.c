#include "sql/tables.h"

static const sql_column columns[] = {
    {"frame_set", SQL_TEXT, KEY_TRACK_NAME, "the name of its set"},
    {"number", SQL_INTEGER, KEY_NUMBER, "its number in that set, from 0"},
    {"start_ns", SQL_INTEGER, KEY_START, "the time of its first mark"},
    {"dur_ns", SQL_INTEGER, KEY_DURATION, "the time until the next mark"},
    {"pid", SQL_INTEGER, KEY_NONE, "the id of its process"},
    {"end_ns", SQL_INTEGER, KEY_END, "start_ns + dur_ns"},
    {0},
};

static sql_value frame_value(const trace *file, const void *row, size_t column) {
    const catalog *all = trace_catalog(file);
    const trace_zone *frame = row;
    const catalog_track *set = catalog_get_track(all, frame->track);
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_string(all, set->name),
        sql_count(frame->number),
        sql_integer(frame->start),
        sql_integer(frame->end - frame->start),
        sql_nonzero(catalog_get_process(all, set->process)->pid),
        sql_integer(frame->end),
    };
    return values[column];
}

static bool is_frame_set(track_kind kind) { return kind == TRACK_FRAMES; }

const sql_table frame_table = {
    .name = "frame",
    .purpose = "The frames of all frame sets",
    .columns = columns,
    .source = &stored_rows,
    .value = frame_value,
    .reads = is_frame_set,
};
