#include <stdio.h>

#include "base/clock.h"
#include "cli/command.h"
#include "cli/input.h"
#include "sql/result.h"
#include "sql/schema.h"

enum { MEGABYTE = 1 << 20 };

typedef struct {
    bool tables;
    optional_number timeout, memory;
} sql_options;

static sql_options given = {.memory.value = 1024 * (int64_t)MEGABYTE};

static bool is_past(void *deadline) { return jd_monotonic_ns() > *(const int64_t *)deadline; }

static bool has_output_failed(void) { return ferror(stdout); }

// Ctrl-C keeps its default action. There is nothing to clean up, and that also ends a sort, during
// which SQLite does not ask whether to go on.
static int run_query(trace *file, const char *text) {
    int64_t deadline = jd_monotonic_ns() + LESSER(given.timeout.value, TIME_LIMIT);
    cancellation timer = {is_past, &deadline};
    sql_limit_memory(given.memory.value / MEGABYTE);
    jd_error error;
    sql_statement *statement = sql_prepare(file, text, given.timeout.given ? &timer : NULL, &error);
    if (!statement) return refuse(&error);
    jd_sink out = standard_sink();
    bool has_put_rows;
    sql_progress progress = put_result(&out, statement, has_output_failed, &has_put_rows, &error);
    sql_finish(statement);
    if (progress != SQL_FAILED && progress != SQL_CANCELLED) return EXIT_OK;
    warn("%s%s",
         progress == SQL_CANCELLED ? "interrupted: the query ran past --timeout" : error.message,
         has_put_rows ? "; the rows above are not the whole result" : "");
    return EXIT_UNUSABLE;
}

static int list_schema(const catalog *all) {
    jd_sink out = standard_sink();
    put_schema(&out, all);
    return EXIT_OK;
}

static bool check_options(char **words, int count, jd_error *error) {
    if (given.tables && count == 2) return jd_fail(error, "unexpected argument '%s'", words[1]);
    if (!given.tables && count < 2) return jd_fail(error, "sql is missing an argument");
    return given.memory.value >= MEGABYTE || jd_fail(error, "--memory takes a size from 1MB up");
}

static const flag flags[] = {
    {"--tables", FLAG_SWITCH, offsetof(sql_options, tables), NULL,
     .help = "list the tables and their columns, and run no query"},
    {"--timeout", FLAG_DURATION, offsetof(sql_options, timeout), "T",
     .help = "give up after this long, such as 10s"},
    {"--memory", FLAG_SIZE, offsetof(sql_options, memory), "SIZE",
     .help = "the most to use for sorting and grouping (default: 1GB)"},
    {0},
};

static int run_sql(const command *self, char **words, int count) {
    jd_error error;
    if (!check_options(words, count, &error)) return refuse_usage(self, &error);
    if (given.tables && !count) return list_schema(NULL);
    trace *file = open_trace(words[0], false);
    if (!file) return EXIT_UNUSABLE;
    int status = given.tables ? list_schema(trace_catalog(file)) : run_query(file, words[1]);
    close_trace(file);
    return status;
}

const command sql_command = {
    .name = "sql",
    .purpose = "Answer a query in SQLite's dialect of SQL",
    .usage = "(TRACE QUERY | [TRACE] --tables) [OPTIONS]",
    .details = "The tables read the trace in place, and a query can only read. Times are "
               "nanoseconds from the start of the trace.",
    .examples = {{"The zones that took over 5 ms",
                  "run.judder \"SELECT name, dur_ns FROM zone WHERE dur_ns > 5e6\""},
                 {"Every table, function and column", "--tables"}},
    .groups = {{flags, &given}, INPUT_FLAGS, FORMAT_FLAGS},
    .most_words = 2,
    .run = run_sql,
};
