// zone_summary() and path_summary(): the rows of `judder report`.
#include "analysis/trace_report.h"
#include "sql/tables.h"

enum { FROM, TO, TRACK };

static const sql_column parameters[] = {
    [FROM] = {"from_ns", SQL_INTEGER, KEY_NONE, "the start of the range"},
    [TO] = {"to_ns", SQL_INTEGER, KEY_NONE, "the end of the range, which is not part of it"},
    [TRACK] = {"track_id", SQL_INTEGER, KEY_NONE, "one track, in place of all threads"},
    {0},
};

// Those of zone_summary() are the same without the first two.
static const sql_column path_columns[] = {
    {"path", SQL_TEXT, KEY_NONE, "the names from the outermost zone to this one, as a JSON array"},
    {"depth", SQL_INTEGER, KEY_NONE, "how many zones are around it"},
    {"name", SQL_TEXT, KEY_NONE, "the name of the zone"},
    {"system", SQL_TEXT, KEY_NONE, "its system"},
    {"count", SQL_INTEGER, KEY_NONE, "its calls"},
    {"total_ns", SQL_INTEGER, KEY_NONE, "the time in it, within the range"},
    {"self_ns", SQL_INTEGER, KEY_NONE, "that, less the time in its children"},
    {"min_ns", SQL_INTEGER, KEY_NONE, "its shortest call"},
    {"max_ns", SQL_INTEGER, KEY_NONE, "its longest call"},
    {"mean_ns", SQL_REAL, KEY_NONE, "the mean of its calls"},
    {"stddev_ns", SQL_REAL, KEY_NONE, "their standard deviation"},
    {"unfinished", SQL_INTEGER, KEY_NONE, "the calls whose real end is not known"},
    {0},
};

enum { PATH_ONLY_COLUMNS = 2 };

// It serves as its own row.
typedef struct {
    report result;
    size_t next;
    const report_row *row;
    jd_printer path; // of `row`, as a line that is never ended
    bool wants_paths;
} summary_scan;

static sql_value path_value(const trace *file, const void *state, size_t column) {
    (void)file;
    const summary_scan *self = state;
    const report_row *row = self->row;
    const sql_value values[COUNT_OF(path_columns) - 1] = {
        sql_text(self->path.line),
        sql_integer(row->depth),
        sql_text(row->label.name),
        *row->label.system ? sql_text(row->label.system) : (sql_value){0},
        sql_count(row->count),
        sql_count(row->total),
        sql_count(row->self),
        row->is_untimed ? (sql_value){0} : sql_count(row->min),
        row->is_untimed ? (sql_value){0} : sql_count(row->max),
        row->is_untimed ? (sql_value){0} : sql_real(row->mean),
        row->is_untimed ? (sql_value){0} : sql_real(row->deviation),
        sql_count(row->unfinished),
    };
    return values[column];
}

static sql_value name_value(const trace *file, const void *state, size_t column) {
    return path_value(file, state, column + PATH_ONLY_COLUMNS);
}

static bool start_summary(void *state, const sql_scan *scan, jd_error *error) {
    summary_scan *self = state;
    self->wants_paths = scan->table == &path_summary_table;
    const catalog *all = trace_catalog(scan->asking->file);
    sql_value only = scan->arguments[TRACK];
    track_list tracks = {0};
    for (size_t i = 0; i < scan->all_tracks->count; i++) {
        uint32_t id = scan->all_tracks->items[i];
        if (only.type ? id == only.integer : catalog_get_track(all, id)->kind == TRACK_THREAD)
            ARRAY_PUSH(tracks, id);
    }
    time_range range = sql_range(scan->arguments[FROM], scan->arguments[TO]);
    report_options options = {.by = self->wants_paths ? BY_PATH : BY_ZONE};
    bool made = range.from >= range.to ||
                report_on_trace(scan->asking, &tracks, range, 0, &options, &self->result, error);
    ARRAY_FREE(tracks);
    return made;
}

// The recursion goes no deeper than DEPTH_LIMIT.
static void print_names(jd_printer *out, const report *result, const report_row *row) {
    if (row->parent) print_names(out, result, &result->rows[row->parent - 1]);
    jd_print(out, row->parent ? "," : "[");
    jd_print_json(out, row->label.name);
}

static const void *next_summary(void *state, int64_t *id) {
    summary_scan *self = state;
    if (self->next == self->result.shown_count) return NULL;
    *id = (int64_t)self->next;
    self->row = &self->result.rows[self->result.shown[self->next++]];
    if (self->wants_paths) {
        self->path.length = 0;
        print_names(&self->path, &self->result, self->row);
        jd_print(&self->path, "]");
    }
    return self;
}

static void end_summary(void *state) {
    summary_scan *self = state;
    jd_report_free(&self->result);
    jd_printer_free(&self->path);
}

static const sql_source summary_rows = {
    .state_size = sizeof(summary_scan),
    .start = start_summary,
    .next = next_summary,
    .end = end_summary,
};

const sql_table zone_summary_table = {
    .name = "zone_summary",
    .purpose = "The rows of 'judder report --by zone'",
    .columns = path_columns + PATH_ONLY_COLUMNS,
    .source = &summary_rows,
    .value = name_value,
    .reads = is_public_zone_kind,
    .parameters = parameters,
};

const sql_table path_summary_table = {
    .name = "path_summary",
    .purpose = "The rows of 'judder report --by path'",
    .columns = path_columns,
    .source = &summary_rows,
    .value = path_value,
    .reads = is_public_zone_kind,
    .parameters = parameters,
};
