#include "analysis/residency.h"
#include "sql/tables.h"

static const sql_column columns[] = {
    {"gpu", SQL_TEXT, KEY_TRACK_NAME, "the name of the GPU"},
    {"start_ns", SQL_INTEGER, KEY_START, "when the window starts"},
    {"dur_ns", SQL_INTEGER, KEY_NONE, "the length of the window"},
    {"frequency_hz", SQL_INTEGER, KEY_NONE, "the level"},
    {"total_ns", SQL_INTEGER, KEY_NONE, "the time at that level in the window"},
    {"run_ns", SQL_INTEGER, KEY_NONE,
     "how much of it the GPU ran; NULL if the source tells no load"},
    {"idle_ns", SQL_INTEGER, KEY_NONE, "how much of it the GPU was idle; likewise"},
    {"source", SQL_TEXT, KEY_NONE, "such as 'program', 'amdgpu' or 'ftrace'"},
    {"pid", SQL_INTEGER, KEY_NONE, "the id of the program that gave the readings"},
    {0},
};

static sql_value frequency_value(const trace *file, const void *row, size_t column) {
    const catalog *all = trace_catalog(file);
    const residency *at = row;
    const catalog_track *gpu = catalog_get_track(all, at->gpu);
    bool has_load = at->run || at->idle;
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_string(all, gpu->name),
        sql_integer(at->window.from),
        sql_integer(at->window.to - at->window.from),
        sql_integer(at->level.khz * INT64_C(1000)),
        sql_integer(at->total),
        has_load ? sql_integer(at->run) : (sql_value){0},
        has_load ? sql_integer(at->idle) : (sql_value){0},
        sql_string(all, gpu->label),
        sql_nonzero(catalog_get_process(all, gpu->process)->pid),
    };
    return values[column];
}

typedef struct {
    const sql_scan *scan;
    track_list gpus;
    size_t begun;
    residency_cursor cursor;
} frequency_scan;

static bool start_rows(void *state, const sql_scan *scan, jd_error *error) {
    (void)error;
    frequency_scan *self = state;
    self->scan = scan;
    sql_scan_tracks(scan, &self->gpus);
    return true;
}

static const void *next_row(void *state, int64_t *id) {
    enum { NUMBER_BITS = 43 }; // and 20 of a track above them
    frequency_scan *self = state;
    const residency *row;
    while (!(row = residency_next(&self->cursor)) && self->begun < self->gpus.count) {
        residency_end(&self->cursor);
        residency_start(&self->cursor, self->scan->asking, self->gpus.items[self->begun++],
                        self->scan->filter.ranges[KEY_START]);
    }
    if (row) *id = (int64_t)((uint64_t)row->level.track << NUMBER_BITS ^ row->number);
    return row;
}

static void end_rows(void *state) {
    frequency_scan *self = state;
    residency_end(&self->cursor);
    ARRAY_FREE(self->gpus);
}

static const sql_source frequency_rows = {
    .state_size = sizeof(frequency_scan),
    .start = start_rows,
    .next = next_row,
    .end = end_rows,
};

static bool is_gpu(track_kind kind) { return kind == TRACK_RESIDENCY; }

const sql_table gpu_frequency_table = {
    .name = "gpu_frequency",
    .purpose = "The time of each GPU at each frequency, window by window",
    .columns = columns,
    .source = &frequency_rows,
    .value = frequency_value,
    .reads = is_gpu,
};
