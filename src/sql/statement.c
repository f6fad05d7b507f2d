#include "sql/statement.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/utf8.h"
#include "sql/adapter.h"
#include "table/feature.h"

struct sql_statement {
    query asking;
    block_cache blocks;
    table_list tables;
    sqlite3 *database;
    sqlite3_stmt *compiled;
    ARRAY(char *) names;
    jd_buffer text; // of the value read last
};

void sql_limit_memory(int64_t megabytes) {
    sqlite3_hard_heap_limit64(LESSER(megabytes, INT64_MAX >> 20) << 20);
}

// ---- The database

static bool only_describes(const char *pragma) {
    static const char *const names[] = {"table_info", "table_xinfo", "table_list", "function_list"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (sqlite3_stricmp(pragma, names[i]) == 0) return true;
    return false;
}

// SQLite asks this about each thing that a statement would do, as it compiles it.
static int authorise(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view) {
    (void)context;
    (void)database;
    (void)view;
    switch (action) {
    case SQLITE_READ:
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE: return SQLITE_OK;
    case SQLITE_FUNCTION:
        return strcmp(second, "load_extension") != 0 && strcmp(second, "fts3_tokenizer") != 0
                   ? SQLITE_OK
                   : SQLITE_DENY;
    case SQLITE_PRAGMA: return only_describes(first) ? SQLITE_OK : SQLITE_DENY;
    // The first use of a built-in function such as json_each() asks for this, but never does it.
    case SQLITE_UPDATE: return strcmp(first, "sqlite_master") == 0 ? SQLITE_OK : SQLITE_DENY;
    default: return SQLITE_DENY;
    }
}

static int should_stop(void *asking) { return query_is_cancelled(asking); }

static int open_database(sql_statement *self) {
    enum { STEPS_PER_CHECK = 10000 }; // of SQLite's virtual machine: about 0.1 ms
    int status = sqlite3_open_v2(":memory:", &self->database,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    self->tables = list_tables(trace_catalog(self->asking.file));
    for (size_t i = 0; i < self->tables.all.count && status == SQLITE_OK; i++)
        status = adapter_add_table(self->database, self->tables.all.items[i], &self->asking,
                                   &self->blocks);
    if (status != SQLITE_OK) return status;
    status = sqlite3_exec(self->database, "PRAGMA temp_store = MEMORY; PRAGMA query_only = ON",
                          NULL, NULL, NULL);
    sqlite3_limit(self->database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(self->database, authorise, NULL);
    sqlite3_progress_handler(self->database, STEPS_PER_CHECK, should_stop, &self->asking);
    return status;
}

// ---- Compiling

static bool refuse_writing(jd_error *error) {
    return jd_fail(error, "not authorized: a query can only read the trace");
}

static bool explain_failure(const sql_statement *self, int status, jd_error *error) {
    if (status == SQLITE_AUTH) return refuse_writing(error);
    if (status == SQLITE_NOMEM)
        return jd_fail(error,
                       "out of memory: the query needs more than %" PRId64
                       " MB; narrow it, add a LIMIT, or give judder sql more --memory",
                       (int64_t)sqlite3_hard_heap_limit64(-1) >> 20);
    const char *message = sqlite3_errmsg(self->database);
    bool is_unknown =
        strstr(message, "no such table") == message || strstr(message, "no such column") == message;
    return jd_fail(error, "%s%s", message,
                   is_unknown ? "; 'judder sql --tables' lists what there is" : "");
}

// Spaces, comments and semicolons compile to no statement.
static bool holds_statement(sqlite3 *database, const char *text) {
    sqlite3_stmt *compiled;
    bool holds = sqlite3_prepare_v2(database, text, -1, &compiled, NULL) != SQLITE_OK || compiled;
    sqlite3_finalize(compiled);
    return holds;
}

static bool compile(sql_statement *self, const char *text, jd_error *error) {
    const char *rest = "";
    int status = open_database(self);
    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(self->database, text, -1, &self->compiled, &rest);
    if (status != SQLITE_OK) return explain_failure(self, status, error);
    if (!self->compiled) return jd_fail(error, "the query is empty");
    // VACUUM is never put to the authoriser.
    if (!sqlite3_stmt_readonly(self->compiled)) return refuse_writing(error);
    return !holds_statement(self->database, rest) ||
           jd_fail(error, "the query has more than one statement; WITH can name its steps");
}

static bool is_taken(const sql_statement *self, const char *name) {
    for (size_t i = 0; i < self->names.count; i++)
        if (strcmp(self->names.items[i], name) == 0) return true;
    return false;
}

static bool name_columns(sql_statement *self, jd_error *error) {
    for (int column = 0; column < sqlite3_column_count(self->compiled); column++) {
        const char *name = sqlite3_column_name(self->compiled, column);
        if (!name) return explain_failure(self, SQLITE_NOMEM, error);
        jd_buffer distinct = {0};
        jd_put_format(&distinct, "%s", name);
        for (int repeat = 1; is_taken(self, (const char *)distinct.items); repeat++) {
            distinct.count = 0;
            jd_put_format(&distinct, "%s:%d", name, repeat);
        }
        ARRAY_PUSH(self->names, (char *)distinct.items);
    }
    return true;
}

sql_statement *sql_prepare(trace *file, const char *text, const cancellation *asker,
                           jd_error *error) {
    sql_statement *self = jd_alloc(1, sizeof *self);
    self->asking = query_start(file, asker);
    if (!compile(self, text, error) || !name_columns(self, error)) {
        sql_finish(self);
        return NULL;
    }
    return self;
}

void sql_finish(sql_statement *self) {
    sqlite3_finalize(self->compiled);
    sqlite3_close(self->database);
    for (size_t i = 0; i < self->names.count; i++) free(self->names.items[i]);
    ARRAY_FREE(self->names);
    table_list_free(&self->tables);
    ARRAY_FREE(self->text);
    block_cache_free(&self->blocks);
    query_end(&self->asking);
    free(self);
}

// ---- Results

size_t sql_column_count(const sql_statement *self) { return self->names.count; }

const char *sql_column_name(const sql_statement *self, size_t column) {
    return self->names.items[column];
}

sql_progress sql_step(sql_statement *self, jd_error *error) {
    int status = sqlite3_step(self->compiled);
    if (status == SQLITE_ROW) return SQL_ROW;
    if (status == SQLITE_DONE) return SQL_DONE;
    explain_failure(self, status, error);
    return self->asking.cancelled ? SQL_CANCELLED : SQL_FAILED;
}

table_cell sql_column_value(sql_statement *self, size_t column) {
    int index = (int)column, type = sqlite3_column_type(self->compiled, index);
    if (type == SQLITE_NULL) return NULL_CELL;
    if (type == SQLITE_INTEGER) return integer_cell(sqlite3_column_int64(self->compiled, index));
    if (type == SQLITE_FLOAT) return real_cell(sqlite3_column_double(self->compiled, index));

    const uint8_t *bytes = sqlite3_column_blob(self->compiled, index);
    size_t size = bytes ? (size_t)sqlite3_column_bytes(self->compiled, index) : 0;
    ARRAY_RESERVE(self->text, UTF8_MENDED_SIZE(size));
    char *text = (char *)self->text.items;
    if (type == SQLITE_TEXT) {
        jd_utf8_mend(text, (const char *)bytes, size);
    } else {
        for (size_t i = 0; i < 2 * size; i++)
            text[i] = "0123456789ABCDEF"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
        text[2 * size] = 0;
    }
    return jd_text_cell(text);
}
