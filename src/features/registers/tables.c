// time_register and value_register: a row for each register and frame of the main frame set.
// It also has the row of the feature.
#include "analysis/frames.h"
#include "base/hash.h"
#include "features/registers/columns.h"

// ---- Time

typedef struct {
    track_list tracks;
    site_set sites;
    time_register_cursor cursor;
} time_scan;

static bool start_times(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    time_scan *self = state;
    scan_tracks(scan, &self->tracks);
    scan_sites(scan, &self->sites);
    time_registers_start(&self->cursor, scan->asking, &self->tracks, &self->sites,
                         find_frame_set(scan->asking->file, NULL), scan->filter.ranges[KEY_NUMBER]);
    return true;
}

// The three do not fit side by side, so the id is a hash, with 64 bits against a collision.
static int64_t id_of(uint32_t track, uint32_t site, uint64_t frame) {
    return (int64_t)(jd_hash_word(jd_pair(track, site)) + frame);
}

static const void *next_time(void *state, int64_t *id) {
    const time_register_row *row = time_registers_next(&((time_scan *)state)->cursor);
    if (row) *id = id_of(row->track, row->sums.site, row->frame.number);
    return row;
}

static void end_times(void *state) {
    time_scan *self = state;
    time_registers_end(&self->cursor);
    ARRAY_FREE(self->tracks);
    ARRAY_FREE(self->sites);
}

// Each pass is dear, so this leads SQLite to make as few as it can.
static uint64_t count_rows(const trace *file, const track_list *tracks) {
    return frame_count(file, find_frame_set(file, NULL)) * tracks->count * 100;
}

static const trace_table time_register_table = {
    .name = "time_register",
    .purpose = "Each call site on each thread, frame by frame",
    .view = {time_register_columns,
             .names = "track_id system name frame spent_ns children_ns calls children_calls "
                      "last_parent total_spent_ns total_children_ns total_calls "
                      "total_children_calls function file line"},
    .source = &(const row_source){sizeof(time_scan), start_times, next_time, end_times,
                                  .count = count_rows},
    .reads = is_thread_kind,
};

// ---- Values

// A register has fewer values than columns.
typedef struct {
    value_register_row at;
    uint32_t site;
    uint32_t tracks[VALUE_LIMIT]; // of its values, and then 0
} wide_row;

// clang-format off
#define STATE(n, help) \
    {"value" #n, COLUMN_INTEGER, FIELD(wide_row, at.state[(n) - 1]), help, IF_THERE(n)}
#define CHANGE(n, help) \
    {"change" #n, COLUMN_INTEGER, FIELD(wide_row, at.change[(n) - 1]), help, IF_THERE(n)}
#define LABEL(n, help) {"label" #n, COLUMN_STRING, OF_TRACK(wide_row, tracks[(n) - 1], label), help}
#define IF_THERE(n) ONLY_WITH(wide_row, tracks[(n) - 1])
#define FIVE(COLUMN, help)                                                                         \
    COLUMN(1, help), COLUMN(2, "the second"), COLUMN(3, "the third"), COLUMN(4, "the fourth"),     \
    COLUMN(5, "the fifth")
// clang-format on

static const typed_column wide_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(wide_row, at.track),
     "the register's counter track, whose parent is its thread", .key = KEY_TRACK},
    {"system", COLUMN_STRING, OF_TRACK(wide_row, at.track, system), "the system of the call site",
     .key = KEY_TRACK_SYSTEM},
    {"name", COLUMN_STRING, OF_TRACK(wide_row, at.track, name), "its name", .key = KEY_TRACK_NAME},
    {"frame", COLUMN_INTEGER, FIELD(wide_row, at.frame.number), "the number of the frame",
     .key = KEY_NUMBER},
    FIVE(STATE, "the first value at the end of the frame"),
    FIVE(CHANGE, "by how much the first value changed in the frame"),
    FIVE(LABEL, "the label of the first value"),
    {"function", COLUMN_STRING, OF_SITE(wide_row, site, function), "the function of the call site"},
    {"file", COLUMN_STRING, OF_SITE(wide_row, site, file), "its source file"},
    {"line", COLUMN_ID, OF_SITE(wide_row, site, line), "its line"},
    {0},
};

typedef struct {
    track_list tracks;
    value_register_cursor cursor;
    wide_row row;
} value_scan;

static bool start_values(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    value_scan *self = state;
    scan_tracks(scan, &self->tracks);
    value_registers_start(&self->cursor, scan->asking, &self->tracks,
                          find_frame_set(scan->asking->file, NULL),
                          scan->filter.ranges[KEY_NUMBER]);
    return true;
}

static const void *next_value(void *state, int64_t *id) {
    value_scan *self = state;
    const value_register_row *at = value_registers_next(&self->cursor);
    if (!at) return NULL;
    const catalog *all = trace_catalog(self->cursor.progress.asking->file);
    self->row = (wide_row){*at, .site = catalog_get_track(all, at->track)->site};
    for (uint32_t i = 0; i < at->width; i++) self->row.tracks[i] = at->track + i;
    *id = id_of(at->track, 0, at->frame.number);
    return &self->row;
}

static void end_values(void *state) {
    value_scan *self = state;
    value_registers_end(&self->cursor);
    ARRAY_FREE(self->tracks);
}

static bool holds_values(track_kind kind) { return kind == TRACK_VALUES; }

static const trace_table value_register_table = {
    .name = "value_register",
    .purpose = "The values of each register, frame by frame",
    .view = {.columns = wide_columns},
    .source = &(const row_source){sizeof(value_scan), start_values, next_value, end_values,
                                  .count = count_rows},
    .reads = holds_values,
};

extern const struct record_reader register_reader;

const feature register_feature = {
    .records = &register_reader,
    .tables = {&time_register_table, &value_register_table},
    .commands = {&registers_command},
    .routes = {&registers_route, &series_route},
};
