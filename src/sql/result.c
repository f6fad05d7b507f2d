#include "sql/result.h"

#include <string.h>

#include "table/feature.h"

// ---- For the command line

// Rows are held a batch at a time. Text is aligned within a batch, and a query that fails in its
// first batch prints nothing.
enum { BATCH_ROWS = 4096, BATCH_TEXT_BYTES = 4 << 20 };

typedef struct {
    ARRAY(table_column) columns;
    ARRAY(table_cell) cells; // a text is given by its offset in `texts`
    jd_buffer texts;
    size_t rows;
} batch;

static table_cell batch_cell(void *context, size_t row, size_t column) {
    const batch *held = context;
    table_cell cell = held->cells.items[row * held->columns.count + column];
    return cell.type == CELL_TEXT ? jd_text_cell((const char *)held->texts.items + cell.integer)
                                  : cell;
}

static void hold_cell(batch *held, table_cell cell) {
    if (cell.type == CELL_TEXT) {
        size_t offset = held->texts.count;
        jd_put_bytes(&held->texts, cell.text, strlen(cell.text) + 1);
        cell = jd_number_cell(CELL_TEXT, offset);
    }
    ARRAY_PUSH(held->cells, cell);
}

static sql_progress fill_batch(batch *held, sql_statement *statement, jd_error *error) {
    held->rows = held->cells.count = held->texts.count = 0;
    for (; held->rows < BATCH_ROWS && held->texts.count < BATCH_TEXT_BYTES; held->rows++) {
        sql_progress progress = sql_step(statement, error);
        if (progress != SQL_ROW) return progress;
        for (size_t i = 0; i < held->columns.count; i++)
            hold_cell(held, sql_column_value(statement, i));
    }
    return SQL_ROW;
}

static void put_batch(jd_sink *out, batch *held, bool is_first) {
    if (is_first) jd_begin_list(out, NULL);
    else if (!held->rows) return;
    else jd_put_words(out, "\n");
    jd_put_rows(out,
                &(table){held->columns.items, held->columns.count, held->rows, batch_cell, held});
}

sql_progress put_result(jd_sink *out, sql_statement *statement, bool (*should_stop)(void),
                        bool *has_put_rows, jd_error *error) {
    batch held = {.rows = 0};
    for (size_t i = 0; i < sql_column_count(statement); i++) {
        const char *name = sql_column_name(statement, i);
        ARRAY_PUSH(held.columns, (table_column){name, name});
    }
    sql_progress progress = SQL_ROW;
    for (*has_put_rows = false; progress == SQL_ROW && !should_stop();) {
        progress = fill_batch(&held, statement, error);
        if (progress != SQL_ROW && progress != SQL_DONE) break;
        put_batch(out, &held, !*has_put_rows);
        *has_put_rows = true;
    }
    if (progress == SQL_DONE) jd_end(out);
    ARRAY_FREE(held.columns);
    ARRAY_FREE(held.cells);
    ARRAY_FREE(held.texts);
    return progress;
}

// ---- For the page

// Returns false if the row alone is too large for a reply.
static bool put_row_as_list(jd_sink *out, sql_statement *statement, jd_error *error) {
    jd_begin_list(out, NULL);
    bool fits = true;
    for (size_t column = 0; fits && column < sql_column_count(statement); column++) {
        table_cell value = sql_column_value(statement, column);
        fits = value.type != CELL_TEXT ||
               out->printer->length + strlen(value.text) <= REPLY_BYTES_LIMIT;
        if (fits) jd_put_value(out, NULL, value);
    }
    jd_end(out);
    return fits || jd_fail(error, "a row has more than %d MB; 'judder sql' can print it",
                           REPLY_BYTES_LIMIT >> 20);
}

static bool give_rows(const question *asked, jd_error *error) {
    const char *const *text = asked->options;
    jd_sink *out = asked->out;
    sql_statement *statement =
        sql_prepare(asked->asking->file, *text, &asked->asking->asker, error);
    if (!statement) return false;
    jd_begin_object(out, NULL);
    jd_begin_list(out, "columns");
    for (size_t column = 0; column < sql_column_count(statement); column++)
        jd_put_value(out, NULL, jd_text_cell(sql_column_name(statement, column)));
    jd_end(out);

    jd_begin_list(out, "rows");
    sql_progress progress = sql_step(statement, error);
    for (size_t rows = 0; progress == SQL_ROW && rows < REPLY_ROW_LIMIT && has_room(asked); rows++)
        progress = put_row_as_list(out, statement, error) ? sql_step(statement, error) : SQL_FAILED;
    jd_end(out);
    jd_put_value(out, "more", boolean_cell(progress == SQL_ROW));
    jd_end(out);
    sql_finish(statement);
    return progress == SQL_ROW || progress == SQL_DONE;
}

typedef struct {
    const char *text;
} query_options;

static const flag parameters[] = {{"--query", FLAG_TEXT, .is_required = true}, {0}};

static const answer sql_route = {"sql", give_rows, PARAMETERS(parameters, query_options, NULL),
                                 .is_slow = true};

const feature sql_feature = {.routes = {&sql_route}};
