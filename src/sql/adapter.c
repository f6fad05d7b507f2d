#include "sql/adapter.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sql/plan.h"

typedef struct {
    sqlite3_vtab base;
    table_scan blank; // what each pass starts from
    column_choice columns;
    track_list tracks;
    table_size size;
    ARRAY(sql_plan) plans; // all that were offered to SQLite, by `idxNum`
} virtual_table;

typedef struct {
    sqlite3_vtab_cursor base;
    table_scan scan;
    cell_reader reader;
    void *state; // the source's
    bool is_started;
    const void *row; // NULL at the end
    int64_t row_id;
} virtual_cursor;

const char *sql_type_name(const typed_column *column) {
    switch (cell_type_of(column)) {
    case CELL_NULL: return "";
    case CELL_TEXT: return "TEXT";
    case CELL_REAL:
    case CELL_MEAN_DURATION: return "REAL";
    default: return "INTEGER";
    }
}

// ---- Tables

static int declare_columns(sqlite3 *database, const trace_table *described) {
    jd_buffer text = {0};
    jd_put_format(&text, "CREATE TABLE x(");
    column_choice columns = choose_columns(&described->view);
    for (size_t i = 0; i < columns.count; i++)
        jd_put_format(&text, "%s\"%s\" %s", i ? ", " : "", columns.items[i]->name,
                      sql_type_name(columns.items[i]));
    for (const typed_column *column = described->parameters; column && column->name; column++)
        jd_put_format(&text, ", \"%s\" %s HIDDEN", column->name, sql_type_name(column));
    jd_put_format(&text, ")");
    int status = sqlite3_declare_vtab(database, (const char *)text.items);
    ARRAY_FREE(text);
    return status;
}

static int connect_table(sqlite3 *database, void *context, int word_count, const char *const *words,
                         sqlite3_vtab **out, char **message) {
    (void)word_count;
    (void)words;
    (void)message;
    const table_scan *blank = context;
    int status = declare_columns(database, blank->table);
    if (status != SQLITE_OK) return status;
    virtual_table *self = jd_alloc(1, sizeof *self);
    self->blank = *blank;
    self->columns = choose_columns(&blank->table->view);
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
    const trace_table *described = self->blank.table;
    const trace *file = self->blank.asking->file;
    const catalog *all = trace_catalog(file);
    for (uint32_t id = 1; described->reads && id < catalog_end(all, TABLE_TRACKS); id++)
        if (catalog_has_track(all, id) && described->reads(catalog_track_kind(all, id)))
            ARRAY_PUSH(self->tracks, id);
    self->blank.all_tracks = &self->tracks;
    self->size = measure_table(self->blank.asking, described, &self->tracks);
}

static int offer_plan(sqlite3_vtab *base, sqlite3_index_info *request) {
    virtual_table *self = (virtual_table *)base;
    if (!self->plans.count) survey(self);
    sql_plan plan;
    int status = choose_plan(self->blank.table, &self->columns, self->size, request, &plan);
    request->idxNum = (int)self->plans.count;
    ARRAY_PUSH(self->plans, plan);
    return status;
}

// ---- Cursors

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out) {
    virtual_cursor *cursor = jd_alloc(1, sizeof *cursor);
    cursor->scan = ((virtual_table *)base)->blank;
    cursor->reader = start_reading_cells(cursor->scan.asking, false);
    cursor->reader.blocks = cursor->scan.blocks;
    cursor->state = jd_alloc_uncleared(cursor->scan.table->source->state_size);
    *out = &cursor->base;
    return SQLITE_OK;
}

static void end_pass(virtual_cursor *cursor) {
    const row_source *source = cursor->scan.table->source;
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

static int fail(sqlite3_vtab *base, const jd_error *error) {
    sqlite3_free(base->zErrMsg);
    base->zErrMsg = sqlite3_mprintf("%s", error->message);
    return SQLITE_ERROR;
}

static int start_pass(sqlite3_vtab_cursor *base, int plan, const char *description, int value_count,
                      sqlite3_value **values) {
    (void)description;
    (void)value_count;
    virtual_cursor *cursor = (virtual_cursor *)base;
    const virtual_table *owner = (const virtual_table *)base->pVtab;
    const row_source *source = cursor->scan.table->source;
    cursor->row = NULL;
    if (!source->restart) end_pass(cursor);
    jd_error error;
    if (!bind_scan(&cursor->scan, &owner->plans.items[plan], values, &error))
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

// SQL has no integers from 2^63 on. Text of 20 digits is exact, and sorts in order after them all.
static void give_large_integer(sqlite3_context *result, uint64_t value) {
    char digits[sizeof "18446744073709551615"];
    snprintf(digits, sizeof digits, "%020" PRIu64, value);
    sqlite3_result_text(result, digits, -1, SQLITE_TRANSIENT);
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int index) {
    virtual_cursor *cursor = (virtual_cursor *)base;
    const column_choice *columns = &((virtual_table *)base->pVtab)->columns;
    size_t place = (size_t)index;
    table_cell cell = place < columns->count
                          ? read_cell(&cursor->reader, columns->items[place], cursor->row)
                          : cursor->scan.arguments[place - columns->count];
    if (cell.type == CELL_NULL) sqlite3_result_null(result);
    else if (cell.type == CELL_TEXT)
        sqlite3_result_text(result, cell.text, -1, cell.lasts ? SQLITE_STATIC : SQLITE_TRANSIENT);
    else if (cell.type == CELL_REAL || cell.type == CELL_MEAN_DURATION)
        sqlite3_result_double(result, cell.real);
    else if (cell.type == CELL_UNSIGNED && cell.integer < 0)
        give_large_integer(result, (uint64_t)cell.integer);
    else sqlite3_result_int64(result, cell.integer);
    return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
    *id = ((virtual_cursor *)base)->row_id;
    return SQLITE_OK;
}

int adapter_add_table(sqlite3 *database, const trace_table *described, query *asking,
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
    table_scan *blank = jd_alloc(1, sizeof *blank);
    *blank = (table_scan){.table = described, .asking = asking, .blocks = blocks};
    int status = sqlite3_create_module_v2(database, described->name, &module, blank, free);
    if (status != SQLITE_OK) return status;

    // The module alone would serve as a table, but one that sqlite_schema does not list.
    jd_buffer text = {0};
    jd_put_format(&text, "CREATE VIRTUAL TABLE \"%s\" USING \"%s\"", described->name,
                  described->name);
    status = sqlite3_exec(database, (const char *)text.items, NULL, NULL, NULL);
    ARRAY_FREE(text);
    return status;
}
