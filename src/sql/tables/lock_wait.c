#include "analysis/locks.h"
#include "sql/tables.h"

static const sql_column columns[] = {
    {"lock", SQL_TEXT, KEY_NONE, "the name of the lock"},
    {"waiter_track_id", SQL_INTEGER, KEY_TRACK, "the thread that waited"},
    {"start_ns", SQL_INTEGER, KEY_START, "when it began to"},
    {"dur_ns", SQL_INTEGER, KEY_NONE, "for how long"},
    {"end_ns", SQL_INTEGER, KEY_END, "start_ns + dur_ns"},
    {"holder_track_id", SQL_INTEGER, KEY_NONE, "the thread with the longest hold in that time"},
    {"released_ns", SQL_INTEGER, KEY_NONE, "when that hold ended, or the wait if that was earlier"},
    {"outcome", SQL_TEXT, KEY_NONE, "'acquired', 'gave_up' or 'unfinished'"},
    {0},
};

static sql_value wait_value(const trace *file, const void *row, size_t column) {
    lock_wait wait = lock_wait_of(row);
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_string(trace_catalog(file), wait.name),
        sql_nonzero(wait.thread),
        sql_integer(wait.start),
        sql_integer(wait.end - wait.start),
        sql_integer(wait.end),
        sql_nonzero(wait.holder),
        wait.holder ? sql_integer(wait.released) : (sql_value){0},
        sql_lasting_text(wait_outcome_name(wait.outcome)),
    };
    return values[column];
}

static bool holds_waits(track_kind kind) { return kind == TRACK_LOCK_WAITS; }

const sql_table lock_wait_table = {
    .name = "lock_wait",
    .purpose = "Waits for locks, each with its holder",
    .columns = columns,
    .source = &stored_rows,
    .value = wait_value,
    .reads = holds_waits,
};
