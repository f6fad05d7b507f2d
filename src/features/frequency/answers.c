// The time that each GPU spent at each of its frequencies.
#include "analysis/residency.h"
#include "table/feature.h"

// ---- The table

typedef struct {
    residency at;
    int64_t hertz;
    bool has_load;
} frequency_row;

static const typed_column columns[] = {
    {"gpu", COLUMN_STRING, OF_TRACK(frequency_row, at.gpu, name), "the name of the GPU",
     .key = KEY_TRACK_NAME},
    {"start_ns", COLUMN_TIME, FIELD(frequency_row, at.window.from), "when the window starts",
     .key = KEY_START},
    {"dur_ns", COLUMN_DURATION, FIELD(frequency_row, at.window), "the length of the window",
     .compute = range_duration},
    {"frequency_hz", COLUMN_INTEGER, FIELD(frequency_row, hertz), "the level"},
    {"total_ns", COLUMN_DURATION, FIELD(frequency_row, at.total),
     "the time at that level in the window"},
    {"run_ns", COLUMN_DURATION, FIELD(frequency_row, at.run),
     "how much of it the GPU ran; NULL if the source tells no load",
     ONLY_WITH(frequency_row, has_load)},
    {"idle_ns", COLUMN_DURATION, FIELD(frequency_row, at.idle),
     "how much of it the GPU was idle; likewise", ONLY_WITH(frequency_row, has_load)},
    {"source", COLUMN_STRING, OF_TRACK(frequency_row, at.gpu, label),
     "such as 'program', 'amdgpu' or 'ftrace'"},
    {"pid", COLUMN_ID, OF_PROCESS(frequency_row, at.gpu, pid),
     "the id of the program that gave the readings"},
    {0},
};

typedef struct {
    const table_scan *scan;
    track_list gpus;
    size_t begun;
    residency_cursor cursor;
    frequency_row row;
} frequency_scan;

static bool start_rows(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    frequency_scan *self = state;
    self->scan = scan;
    scan_tracks(scan, &self->gpus);
    return true;
}

static const void *next_row(void *state, int64_t *id) {
    enum { NUMBER_BITS = 43 }; // and 20 of a track above them
    frequency_scan *self = state;
    const residency *at;
    while (!(at = residency_next(&self->cursor)) && self->begun < self->gpus.count) {
        residency_end(&self->cursor);
        residency_start(&self->cursor, self->scan->asking, self->gpus.items[self->begun++],
                        self->scan->filter.ranges[KEY_START]);
    }
    if (!at) return NULL;
    *id = (int64_t)((uint64_t)at->level.track << NUMBER_BITS ^ at->number);
    self->row = (frequency_row){*at, at->level.khz * INT64_C(1000), at->run || at->idle};
    return &self->row;
}

static void end_rows(void *state) {
    frequency_scan *self = state;
    residency_end(&self->cursor);
    ARRAY_FREE(self->gpus);
}

static bool is_gpu(track_kind kind) { return kind == TRACK_RESIDENCY; }

static const trace_table gpu_frequency_table = {
    .name = "gpu_frequency",
    .purpose = "The time of each GPU at each frequency, window by window",
    .view = {.columns = columns},
    .source = &(const row_source){sizeof(frequency_scan), start_rows, next_row, .end = end_rows},
    .reads = is_gpu,
};

// ---- The route

static void put_times(jd_sink *out, const char *key, time_statistics times, uint64_t count) {
    if (!count) {
        jd_put_value(out, key, NULL_CELL);
        return;
    }
    jd_begin_object(out, key);
    jd_put_value(out, "count", count_cell(count));
    jd_put_value(out, "total_ns", time_cell(times.total));
    jd_put_value(out, "min_ns", time_cell(times.min));
    jd_put_value(out, "max_ns", time_cell(times.max));
    jd_put_value(out, "mean_ns", real_cell((double)times.total / (double)count));
    jd_end(out);
}

static void put_levels(jd_sink *out, uint32_t gpu, const level_summaries *levels) {
    double whole = 0;
    for (size_t i = 0; i < levels->count; i++) whole += (double)levels->items[i].time.total;
    for (size_t i = 0; i < levels->count; i++) {
        const level_summary *level = &levels->items[i];
        jd_begin_object(out, NULL);
        jd_put_value(out, "track_id", integer_cell(gpu));
        jd_put_value(out, "frequency_hz", integer_cell(level->khz * INT64_C(1000)));
        jd_put_value(out, "total_percent", real_cell(100 * (double)level->time.total / whole));
        put_times(out, "time", level->time, level->windows);
        put_times(out, "run", level->run, level->measured);
        put_times(out, "idle", level->idle, level->measured);
        jd_end(out);
    }
}

static bool give_levels(const question *asked, jd_error *error) {
    (void)error;
    level_summaries levels = {0};
    jd_begin_object(asked->out, NULL);
    jd_begin_list(asked->out, "levels");
    for (size_t i = 0; i < asked->tracks.count; i++) {
        summarise_residency(asked->asking, asked->tracks.items[i], asked->range, &levels);
        put_levels(asked->out, asked->tracks.items[i], &levels);
    }
    jd_end(asked->out);
    jd_end(asked->out);
    ARRAY_FREE(levels);
    return true;
}

static const answer frequency_route = {"frequency", give_levels, .takes_range = true,
                                       .suits = is_gpu, .is_slow = true};

const feature frequency_feature = {.tables = {&gpu_frequency_table}, .routes = {&frequency_route}};
