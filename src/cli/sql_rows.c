#include "cli/sql_rows.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"

// Rows are held a batch at a time. Text is aligned within a batch, and a query that fails in its
// first batch prints nothing.
enum { BATCH_ROWS = 4096, BATCH_TEXT_BYTES = 4 << 20 };

typedef struct {
    output_format format;
    ARRAY(table_column) columns;
    ARRAY(table_cell) cells; // a text is given by its offset in `texts`
    jd_buffer texts;
    size_t rows;
    uint64_t rows_printed;
} batch;

static table_cell batch_cell(void *context, size_t row, size_t column) {
    const batch *held = context;
    table_cell cell = held->cells.items[row * held->columns.count + column];
    return cell.type == CELL_TEXT ? jd_text_cell((const char *)held->texts.items + cell.integer)
                                  : cell;
}

static const char *spell_infinity(double value, output_format format) {
    if (format == FORMAT_JSON) return jd_json_infinity(value);
    return value > 0 ? "Inf" : "-Inf";
}

static table_cell hold_value(batch *held, sql_value value) {
    if (value.type == SQL_REAL && isinf(value.real))
        return (table_cell){CELL_FIGURE, .text = spell_infinity(value.real, held->format)};
    if (value.type == SQL_NULL) return (table_cell){.type = CELL_NULL};
    if (value.type == SQL_INTEGER) return (table_cell){CELL_INTEGER, .integer = value.integer};
    if (value.type == SQL_REAL) return (table_cell){CELL_REAL, .real = value.real};
    table_cell cell = jd_number_cell(CELL_TEXT, held->texts.count);
    jd_put_bytes(&held->texts, value.text, strlen(value.text) + 1);
    return cell;
}

static sql_progress fill_batch(batch *held, sql_statement *statement, jd_error *error) {
    held->rows = held->cells.count = held->texts.count = 0;
    for (; held->rows < BATCH_ROWS && held->texts.count < BATCH_TEXT_BYTES; held->rows++) {
        sql_progress progress = sql_step(statement, error);
        if (progress != SQL_ROW) return progress;
        for (size_t i = 0; i < held->columns.count; i++)
            ARRAY_PUSH(held->cells, hold_value(held, sql_column_value(statement, i)));
    }
    return SQL_ROW;
}

// Only the last batch closes the JSON array, so a result that breaks off does not parse.
static void print_batch(batch *held, bool is_last) {
    jd_printer *out = standard_output();
    table rows = {held->columns.items, held->columns.count, held->rows, batch_cell, held};
    bool is_first = !held->rows_printed;
    if (held->format == FORMAT_JSON) {
        if (is_first) jd_print(out, "[");
        for (size_t row = 0; row < held->rows; row++) {
            jd_print(out, is_first && !row ? "\n  {" : ",\n  {");
            jd_table_json_fields(out, &rows, row);
            jd_print(out, "}");
        }
        if (is_last) jd_print(out, is_first && !held->rows ? "]\n" : "\n]\n");
    } else if (held->format == FORMAT_CSV) {
        if (is_first) jd_table_csv_header(out, &rows);
        for (size_t row = 0; row < held->rows; row++) jd_table_csv_row(out, &rows, row);
    } else if (is_first || held->rows) {
        if (!is_first) jd_print(out, "\n");
        print_fitted(&rows);
    }
    held->rows_printed += held->rows;
}

int print_result(sql_statement *statement, output_format format) {
    batch held = {.format = format};
    for (size_t i = 0; i < sql_column_count(statement); i++) {
        const char *name = sql_column_name(statement, i);
        ARRAY_PUSH(held.columns, (table_column){name, name});
    }
    jd_error error;
    sql_progress progress = SQL_ROW;
    while (progress == SQL_ROW && !ferror(stdout)) {
        progress = fill_batch(&held, statement, &error);
        if (progress == SQL_ROW || progress == SQL_DONE) print_batch(&held, progress == SQL_DONE);
    }
    bool failed = progress == SQL_FAILED || progress == SQL_CANCELLED;
    if (failed)
        warn("%s%s",
             progress == SQL_CANCELLED ? "interrupted: the query ran past --timeout"
                                       : error.message,
             held.rows_printed ? "; the rows above are not the whole result" : "");
    ARRAY_FREE(held.columns);
    ARRAY_FREE(held.cells);
    ARRAY_FREE(held.texts);
    return failed ? EXIT_UNUSABLE : EXIT_OK;
}
