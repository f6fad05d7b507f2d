#include "sql/adapter.h"

#include <string.h>

#include "sql/bind.h"

typedef struct {
    sqlite3_vtab base;
    sql_scan blank; // what each pass starts from
    size_t column_count;
    track_list tracks;
    table_size size;
    ARRAY(sql_plan) plans; // all that were offered to SQLite, by `idxNum`
} virtual_table;

typedef struct {
    sqlite3_vtab_cursor base;
    sql_scan scan;
    void *state; // the source's
    bool is_started;
    const void *row; // NULL at the end
    int64_t row_id;
} virtual_cursor;

const char *sql_type_name(sql_type type) {
    static const char *const names[] = {
        [SQL_NULL] = "", [SQL_INTEGER] = "INTEGER", [SQL_REAL] = "REAL", [SQL_TEXT] = "TEXT"};
    return names[type];
}

// ---- Tables

static int declare_columns(sqlite3 *database, const sql_table *table) {
    jd_buffer text = {0};
    jd_put_format(&text, "CREATE TABLE x(");
    for (const sql_column *column = table->columns; column->name; column++)
        jd_put_format(&text, "%s\"%s\" %s", column == table->columns ? "" : ", ", column->name,
                      sql_type_name(column->type));
    for (const sql_column *column = table->parameters; column && column->name; column++)
        jd_put_format(&text, ", \"%s\" %s HIDDEN", column->name, sql_type_name(column->type));
    jd_put_format(&text, ")");
    int status = sqlite3_declare_vtab(database, (const char *)text.items);
    ARRAY_FREE(text);
    return status;
}

static int connect_table(sqlite3 *database, void *context, int word_count, const char *const *words,
                         sqlite3_vtab **out, char **message) {
    (void)word_count, (void)words, (void)message;
    const sql_scan *blank = context;
    int status = declare_columns(database, blank->table);
    if (status != SQLITE_OK) return status;
    virtual_table *self = jd_alloc(1, sizeof *self);
    self->blank = *blank;
    self->column_count = count_columns(blank->table->columns);
    *out = &self->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base) {
    virtual_table *self = (virtual_table *)base;
    ARRAY_FREE(self->tracks);
    ARRAY_FREE(self->plans);
    free(self);
    return SQLITE_OK;
}

// This waits for the first plan, since a statement uses few of the tables.
static void survey(virtual_table *self) {
    const sql_table *table = self->blank.table;
    const trace *file = self->blank.asking->file;
    const catalog *all = trace_catalog(file);
    for (uint32_t id = 1; table->reads && id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->exists && table->reads((track_kind)track->kind)) ARRAY_PUSH(self->tracks, id);
    }
    self->blank.all_tracks = &self->tracks;
    self->size = measure_table(file, table, &self->tracks);
}

static int offer_plan(sqlite3_vtab *base, sqlite3_index_info *request) {
    virtual_table *self = (virtual_table *)base;
    if (!self->plans.count) survey(self);
    sql_plan plan;
    int status = choose_plan(self->blank.table, self->size, request, &plan);
    request->idxNum = (int)self->plans.count;
    ARRAY_PUSH(self->plans, plan);
    return status;
}

// ---- Cursors

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out) {
    virtual_cursor *cursor = jd_alloc(1, sizeof *cursor);
    cursor->scan = ((virtual_table *)base)->blank;
    cursor->state = jd_alloc_uncleared(cursor->scan.table->source->state_size);
    *out = &cursor->base;
    return SQLITE_OK;
}

static void end_pass(virtual_cursor *cursor) {
    const sql_source *source = cursor->scan.table->source;
    if (cursor->is_started && source->end) source->end(cursor->state);
    cursor->is_started = false;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    virtual_cursor *cursor = (virtual_cursor *)base;
    end_pass(cursor);
    unbind_scan(&cursor->scan);
    filter_free(&cursor->scan.filter);
    free(cursor->state);
    free(cursor);
    return SQLITE_OK;
}

// To a source, being cancelled looks like the end of the data. It must not look so to SQLite.
static int next_row(sqlite3_vtab_cursor *base) {
    virtual_cursor *cursor = (virtual_cursor *)base;
    cursor->row = cursor->scan.table->source->next(cursor->state, &cursor->row_id);
    return cursor->scan.asking->cancelled ? SQLITE_INTERRUPT : SQLITE_OK;
}

static int fail(sqlite3_vtab *table, const jd_error *error) {
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = sqlite3_mprintf("%s", error->message);
    return SQLITE_ERROR;
}

static int start_pass(sqlite3_vtab_cursor *base, int plan, const char *description, int value_count,
                      sqlite3_value **values) {
    (void)description, (void)value_count;
    virtual_cursor *cursor = (virtual_cursor *)base;
    const virtual_table *table = (const virtual_table *)base->pVtab;
    const sql_source *source = cursor->scan.table->source;
    cursor->row = NULL;
    if (!source->restart) end_pass(cursor);
    jd_error error;
    if (!bind_scan(&cursor->scan, &table->plans.items[plan], values, &error))
        return fail(base->pVtab, &error);
    if (cursor->scan.filter.is_empty) return SQLITE_OK;

    if (cursor->is_started && source->restart) {
        source->restart(cursor->state);
    } else {
        memset(cursor->state, 0, source->state_size);
        cursor->is_started = true;
        if (!source->start(cursor->state, &cursor->scan, &error)) return fail(base->pVtab, &error);
    }
    return next_row(base);
}

static int is_at_end(sqlite3_vtab_cursor *base) { return !((virtual_cursor *)base)->row; }

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int index) {
    const virtual_cursor *cursor = (virtual_cursor *)base;
    const sql_scan *scan = &cursor->scan;
    size_t column = (size_t)index, visible = ((virtual_table *)base->pVtab)->column_count;
    sql_value value = column < visible ? scan->table->value(scan->asking->file, cursor->row, column)
                                       : scan->arguments[column - visible];
    switch (value.type) {
    case SQL_NULL: sqlite3_result_null(result); break;
    case SQL_INTEGER: sqlite3_result_int64(result, value.integer); break;
    case SQL_REAL: sqlite3_result_double(result, value.real); break;
    case SQL_TEXT:
        sqlite3_result_text(result, value.text, -1, value.lasts ? SQLITE_STATIC : SQLITE_TRANSIENT);
        break;
    }
    // A value that had to be looked up may have been cut short.
    return scan->asking->cancelled ? SQLITE_INTERRUPT : SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
    *id = ((virtual_cursor *)base)->row_id;
    return SQLITE_OK;
}

int adapter_add_table(sqlite3 *database, const sql_table *table, query *asking,
                      block_cache *blocks) {
    static const sqlite3_module module = {
        .xCreate = connect_table,
        .xConnect = connect_table,
        .xBestIndex = offer_plan,
        .xDisconnect = disconnect_table,
        .xDestroy = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = start_pass,
        .xNext = next_row,
        .xEof = is_at_end,
        .xColumn = read_column,
        .xRowid = read_row_id,
    };
    sql_scan *blank = jd_alloc(1, sizeof *blank);
    *blank = (sql_scan){.table = table, .asking = asking, .blocks = blocks};
    int status = sqlite3_create_module_v2(database, table->name, &module, blank, free);
    if (status != SQLITE_OK) return status;

    // The module alone would serve as a table, but one that sqlite_schema does not list.
    jd_buffer text = {0};
    jd_put_format(&text, "CREATE VIRTUAL TABLE \"%s\" USING \"%s\"", table->name, table->name);
    status = sqlite3_exec(database, (const char *)text.items, NULL, NULL, NULL);
    ARRAY_FREE(text);
    return status;
}
