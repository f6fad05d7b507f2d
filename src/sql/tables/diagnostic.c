#include "sql/tables.h"

static const sql_column columns[] = {
    {"kind", SQL_TEXT, KEY_NONE, "such as 'unfinished' or 'damaged'"},
    {"count", SQL_INTEGER, KEY_NONE, "how often it happened"},
    {"message", SQL_TEXT, KEY_NONE, "what happened"},
    {0},
};

static sql_value diagnostic_value(const trace *file, const void *row, size_t column) {
    (void)file;
    const trace_diagnostic *entry = row;
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_text(entry->kind),
        sql_count(entry->count),
        sql_text(entry->message),
    };
    return values[column];
}

typedef struct {
    diagnostic_array found;
    size_t next;
} diagnostic_scan;

static bool start_diagnostics(void *state, const sql_scan *scan, jd_error *error) {
    (void)error;
    query_verify(scan->asking);
    trace_diagnostics(scan->asking->file, &((diagnostic_scan *)state)->found);
    return true;
}

static const void *next_diagnostic(void *state, int64_t *id) {
    diagnostic_scan *self = state;
    *id = (int64_t)self->next;
    return self->next < self->found.count ? &self->found.items[self->next++] : NULL;
}

static void end_diagnostics(void *state) { ARRAY_FREE(((diagnostic_scan *)state)->found); }

static const sql_source diagnostic_rows = {
    .state_size = sizeof(diagnostic_scan),
    .start = start_diagnostics,
    .next = next_diagnostic,
    .end = end_diagnostics,
};

const sql_table diagnostic_table = {
    .name = "diagnostic",
    .purpose = "Mistakes of instrumentation, losses and damage",
    .columns = columns,
    .source = &diagnostic_rows,
    .value = diagnostic_value,
};
