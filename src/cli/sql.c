#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/command.h"
#include "cli/input.h"
#include "sql/schema.h"
#include "sql/statement.h"

typedef struct {
    bool tables;
    optional_number timeout, memory;
    format_options format;
} sql_options;

// ---- Printing rows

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

static table_cell hold_value(batch *held, sql_value value) {
    if (value.type == SQL_REAL && isinf(value.real) && held->format != FORMAT_JSON)
        value = sql_text(value.real > 0 ? "Inf" : "-Inf");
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
        jd_table_text(out, &rows, (table_layout){jd_terminal_width(STDOUT_FILENO), 0});
    }
    held->rows_printed += held->rows;
}

static int print_result(sql_statement *statement, output_format format) {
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

// ---- The command

static bool is_past(void *deadline) { return jd_monotonic_ns() > *(const int64_t *)deadline; }

// Ctrl-C keeps its default action. There is nothing to clean up, and that also ends a sort, during
// which SQLite does not ask whether to go on.
static int run_query(trace *file, const char *text, const sql_options *options) {
    int64_t deadline = jd_monotonic_ns() + LESSER(options->timeout.value, TIME_LIMIT);
    cancellation timer = {is_past, &deadline};
    sql_limit_memory(options->memory.value);
    jd_error error;
    sql_statement *statement =
        sql_prepare(file, text, options->timeout.given ? &timer : NULL, &error);
    if (!statement) return refuse(&error);
    int status = print_result(statement, jd_chosen_format(options->format));
    sql_finish(statement);
    return status;
}

static bool check_options(const sql_options *options, char **words, int count, jd_error *error) {
    if (options->tables && count == 2) return jd_fail(error, "unexpected argument '%s'", words[1]);
    if (!options->tables && count < 2) return jd_fail(error, "sql is missing an argument");
    return options->memory.value || jd_fail(error, "--memory must be at least 1");
}

static int run_sql(const command *self, char **words, int count) {
    static const flag flags[] = {
        {"--tables", FLAG_SWITCH, offsetof(sql_options, tables), NULL,
         "list the tables and their columns, and run no query", NULL},
        {"--timeout", FLAG_DURATION, offsetof(sql_options, timeout), "T",
         "give up after this long, such as 10s", NULL},
        {"--memory", FLAG_COUNT, offsetof(sql_options, memory), "MB",
         "the most to use for sorting and grouping (default: 1024)", NULL},
        {0},
    };
    sql_options options = {.memory.value = 1024};
    flag_group groups[] = {{flags, &options}, {jd_format_flags, &options.format}, {0}};
    count = parse_command_line(self, groups, words, count, 0, 2);
    jd_error error;
    if (!check_options(&options, words, count, &error)) return refuse_usage(self, &error);
    if (options.tables) {
        sql_print_schema(standard_output(), jd_chosen_format(options.format));
        return EXIT_OK;
    }
    trace *file = open_trace(words[0], false);
    if (!file) return EXIT_UNUSABLE;
    int status = run_query(file, words[1], &options);
    close_trace(file);
    return status;
}

const command sql_command = {
    "sql",
    "Answer a query in SQLite's dialect of SQL",
    "TRACE QUERY [OPTIONS]",
    "run.judder \"SELECT name, dur_ns FROM zone WHERE dur_ns > 5e6 ORDER BY dur_ns DESC\"",
    run_sql,
};
