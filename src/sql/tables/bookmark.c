#include "sql/tables.h"

static const sql_column columns[] = {
    {"track_id", SQL_INTEGER, KEY_TRACK, "the thread that set it"},
    {"time_ns", SQL_INTEGER, KEY_START, "when it did"},
    {"text", SQL_TEXT, KEY_NONE, "its label"},
    {0},
};

static sql_value bookmark_value(const trace *file, const void *row, size_t column) {
    (void)file;
    const trace_note *bookmark = row;
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_nonzero(bookmark->track),
        sql_integer(bookmark->time),
        sql_text(bookmark->text),
    };
    return values[column];
}

static bool holds_bookmarks(track_kind kind) { return kind == TRACK_BOOKMARKS; }

const sql_table bookmark_table = {
    .name = "bookmark",
    .purpose = "Marked moments",
    .columns = columns,
    .source = &stored_rows,
    .value = bookmark_value,
    .reads = holds_bookmarks,
};
