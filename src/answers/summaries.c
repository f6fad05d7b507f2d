// zone_summary() and path_summary(): the rows of `judder report`, for SQL.
#include "analysis/trace_report.h"
#include "answers/columns.h"

enum { FROM, TO, TRACK };

static const typed_column parameters[] = {
    [FROM] = {"from_ns", COLUMN_TIME, .help = "the start of the range"},
    [TO] = {"to_ns", COLUMN_TIME, .help = "the end of the range, which is not part of it"},
    [TRACK] = {"track_id", COLUMN_TRACK, .help = "one track, in place of all threads"},
    {0},
};

// It serves as its own row.
typedef struct {
    report result;
    size_t next;
    report_row row;
    bool is_timed;
    const char *system; // of the row, or NULL
    jd_printer path;    // of the row, as a line that is never ended
} summary_scan;

#define IF_TIMED ONLY_WITH(summary_scan, is_timed)

static const typed_column columns[] = {
    {"path", COLUMN_TEXT, FIELD(summary_scan, path.line),
     "the names from the outermost zone to this one, as a JSON array"},
    {"depth", COLUMN_INTEGER, FIELD(summary_scan, row.depth), "how many zones are around it"},
    {"name", COLUMN_TEXT, FIELD(summary_scan, row.label.name), "the name of the zone"},
    {"system", COLUMN_TEXT, FIELD(summary_scan, system), "its system"},
    {"count", COLUMN_COUNT, FIELD(summary_scan, row.count), "its calls"},
    {"total_ns", COLUMN_DURATION, FIELD(summary_scan, row.total),
     "the time in it, within the range"},
    {"self_ns", COLUMN_DURATION, FIELD(summary_scan, row.self),
     "that, less the time in its children"},
    {"min_ns", COLUMN_DURATION, FIELD(summary_scan, row.min), "its shortest call", IF_TIMED},
    {"max_ns", COLUMN_DURATION, FIELD(summary_scan, row.max), "its longest call", IF_TIMED},
    {"mean_ns", COLUMN_REAL, FIELD(summary_scan, row.mean), "the mean of its calls", IF_TIMED},
    {"stddev_ns", COLUMN_REAL, FIELD(summary_scan, row.deviation), "their standard deviation",
     IF_TIMED},
    {"unfinished", COLUMN_COUNT, FIELD(summary_scan, row.unfinished),
     "the calls whose real end is not known"},
    {0},
};

static bool start_summary(void *state, const table_scan *scan, jd_error *error) {
    summary_scan *self = state;
    const catalog *all = trace_catalog(scan->asking->file);
    table_cell only = scan->arguments[TRACK];
    track_list tracks = {0};
    for (size_t i = 0; i < scan->all_tracks->count; i++) {
        uint32_t id = scan->all_tracks->items[i];
        if (only.type ? id == only.integer : is_marked_kind(catalog_track_kind(all, id)))
            ARRAY_PUSH(tracks, id);
    }
    time_range range = range_between(scan->arguments[FROM], scan->arguments[TO]);
    report_options options = {.by = scan->table == &path_summary_table ? BY_PATH : BY_ZONE};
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
    self->row = self->result.rows[self->result.shown[self->next++]];
    self->is_timed = !self->row.is_untimed;
    self->system = *self->row.label.system ? self->row.label.system : NULL;
    self->path.length = 0;
    print_names(&self->path, &self->result, &self->row);
    jd_print(&self->path, "]");
    return self;
}

static void end_summary(void *state) {
    summary_scan *self = state;
    jd_report_free(&self->result);
    jd_printer_free(&self->path);
}

static const row_source summary_rows = {sizeof(summary_scan), start_summary, next_summary,
                                        .end = end_summary};

const trace_table zone_summary_table = {
    .name = "zone_summary",
    .purpose = "The rows of 'judder report --by zone'",
    .view = {.columns = columns + 2}, // without the path and the depth
    .source = &summary_rows,
    .reads = is_public_zone_kind,
    .parameters = parameters,
};

const trace_table path_summary_table = {
    .name = "path_summary",
    .purpose = "The rows of 'judder report --by path'",
    .view = {.columns = columns},
    .source = &summary_rows,
    .reads = is_public_zone_kind,
    .parameters = parameters,
};
