#include "sql/tables.h"

static const sql_column columns[] = {
    {"track_id", SQL_INTEGER, KEY_TRACK, "the thread that logged it"},
    {"time_ns", SQL_INTEGER, KEY_START, "when it did"},
    {"level", SQL_TEXT, KEY_NONE, "'debug', 'info', 'warning' or 'error'"},
    {"text", SQL_TEXT, KEY_NONE, "the message"},
    {0},
};

static sql_value message_value(const trace *file, const void *row, size_t column) {
    (void)file;
    const trace_note *message = row;
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_nonzero(message->track),
        sql_integer(message->time),
        sql_lasting_text(level_name(message->tag)),
        sql_text(message->text),
    };
    return values[column];
}

static bool is_log(track_kind kind) { return kind == TRACK_LOG; }

const sql_table message_table = {
    .name = "message",
    .purpose = "Logged messages",
    .columns = columns,
    .source = &stored_rows,
    .value = message_value,
    .reads = is_log,
};
