// The time that each GPU spent at each of its frequencies.
#include "answers/tiles.h"
#include "features/frequency/residency.h"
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

// ---- The timeline

// A run for each level of each bar.
static void send_bars(tile_builder *tile, uint32_t track) {
    enum { KHZ = COMMON_COLUMNS, TOTAL, RUN, IDLE, COLUMNS };
    residency_array bars = {0};
    residency_bars(tile->asking, track, tile->grid, &bars);
    tile->count = bars.count;
    void *places[COLUMNS];
    add_columns(tile, (size_t[]){8, 8, 8, 4, 8, 8, 8}, COLUMNS, places);
    for (size_t at = 0; at < bars.count; at++) {
        const residency *bar = &bars.items[at];
        put_common(places, at,
                   &(run){.start = bar->window.from, .end = bar->window.to, .count = bar->number},
                   tile->grid.window.from);
        ((uint32_t *)places[KHZ])[at] = bar->level.khz;
        ((double *)places[TOTAL])[at] = (double)bar->total;
        ((double *)places[RUN])[at] = (double)bar->run;
        ((double *)places[IDLE])[at] = (double)bar->idle;
    }
    ARRAY_FREE(bars);
}

static void describe_track(const question *asked, uint32_t id) {
    if (catalog_get_track(asked->all, id)->kind != TRACK_RESIDENCY) {
        jd_put_value(asked->out, "levels_hz", NULL_CELL);
        return;
    }
    level_array levels = {0};
    list_levels(asked->all, id, &levels);
    jd_begin_list(asked->out, "levels_hz");
    for (size_t i = 0; i < levels.count; i++)
        jd_put_value(asked->out, NULL, integer_cell(levels.items[i].khz * INT64_C(1000)));
    jd_end(asked->out);
    ARRAY_FREE(levels);
}

extern const struct record_reader frequency_reader;

const feature frequency_feature = {
    .records = &frequency_reader,
    .tables = {&gpu_frequency_table},
    .routes = {&frequency_route},
    .tiles = &(const tile_form){TRACK_RESIDENCY, "bars", send_bars},
    .describe_track = describe_track,
};
