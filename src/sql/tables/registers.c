// time_register and value_register: a row for each register and frame of the main frame set.
#include "analysis/registers.h"
#include "analysis/frames.h"
#include "base/hash.h"
#include "sql/tables.h"

// ---- Time

static const sql_column time_columns[] = {
    {"track_id", SQL_INTEGER, KEY_TRACK, "the thread"},
    {"system", SQL_TEXT, KEY_SYSTEM, "the system of the call site"},
    {"name", SQL_TEXT, KEY_NAME, "its name"},
    {"frame", SQL_INTEGER, KEY_NUMBER, "the number of the frame"},
    {"spent_ns", SQL_INTEGER, KEY_NONE, "the time in the zone during this frame"},
    {"children_ns", SQL_INTEGER, KEY_NONE, "the part of that spent in other zones"},
    {"calls", SQL_INTEGER, KEY_NONE, "the calls that began in this frame"},
    {"children_calls", SQL_INTEGER, KEY_NONE, "the calls that those made directly"},
    {"last_parent", SQL_TEXT, KEY_NONE, "the zone around its last call in this frame"},
    {"total_spent_ns", SQL_INTEGER, KEY_NONE, "spent_ns since the start of the trace"},
    {"total_children_ns", SQL_INTEGER, KEY_NONE, "children_ns, likewise"},
    {"total_calls", SQL_INTEGER, KEY_NONE, "calls, likewise"},
    {"total_children_calls", SQL_INTEGER, KEY_NONE, "children_calls, likewise"},
    {"function", SQL_TEXT, KEY_NONE, "the function of the call site"},
    {"file", SQL_TEXT, KEY_NONE, "its source file"},
    {"line", SQL_INTEGER, KEY_NONE, "its line"},
    {0},
};

static sql_value time_value(const trace *file, const void *row, size_t column) {
    const catalog *all = trace_catalog(file);
    const time_register_row *at = row;
    const catalog_site *site = catalog_get_site(all, at->sums.site);
    const time_sums *now = &at->sums.step, *total = &at->sums.so_far;
    const sql_value values[COUNT_OF(time_columns) - 1] = {
        sql_integer(at->track),
        sql_string(all, site->system),
        sql_lasting_text(catalog_site_name(all, at->sums.site)),
        sql_count(at->frame.number),
        sql_count(now->time),
        sql_count(now->time - now->self),
        sql_count(now->calls),
        sql_count(now->children_calls),
        at->sums.last_parent ? sql_lasting_text(catalog_site_name(all, at->sums.last_parent))
                             : (sql_value){0},
        sql_count(total->time),
        sql_count(total->time - total->self),
        sql_count(total->calls),
        sql_count(total->children_calls),
        sql_string(all, site->function),
        sql_string(all, site->file),
        sql_nonzero(site->line),
    };
    return values[column];
}

typedef struct {
    track_list tracks;
    site_set sites;
    time_register_cursor cursor;
} time_scan;

static bool start_times(void *state, const sql_scan *scan, jd_error *error) {
    (void)error;
    time_scan *self = state;
    sql_scan_tracks(scan, &self->tracks);
    sql_scan_sites(scan, &self->sites);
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

static const sql_source time_rows = {
    .state_size = sizeof(time_scan),
    .start = start_times,
    .next = next_time,
    .end = end_times,
    .count = count_rows,
};

static bool is_thread(track_kind kind) { return kind == TRACK_THREAD; }

const sql_table time_register_table = {
    .name = "time_register",
    .purpose = "Each call site on each thread, frame by frame",
    .columns = time_columns,
    .source = &time_rows,
    .value = time_value,
    .reads = is_thread,
};

// ---- Values

#define FIVE_COLUMNS(name, type, help)                                                             \
    {name "1", type, KEY_NONE, help}, {name "2", type, KEY_NONE, "the second"},                    \
        {name "3", type, KEY_NONE, "the third"}, {name "4", type, KEY_NONE, "the fourth"}, {       \
        name "5", type, KEY_NONE, "the fifth"                                                      \
    }

static const sql_column value_columns[] = {
    {"track_id", SQL_INTEGER, KEY_TRACK,
     "the register's counter track, whose parent is its thread"},
    {"system", SQL_TEXT, KEY_TRACK_SYSTEM, "the system of the call site"},
    {"name", SQL_TEXT, KEY_TRACK_NAME, "its name"},
    {"frame", SQL_INTEGER, KEY_NUMBER, "the number of the frame"},
    FIVE_COLUMNS("value", SQL_INTEGER, "the first value at the end of the frame"),
    FIVE_COLUMNS("change", SQL_INTEGER, "by how much the first value changed in the frame"),
    FIVE_COLUMNS("label", SQL_TEXT, "the label of the first value"),
    {"function", SQL_TEXT, KEY_NONE, "the function of the call site"},
    {"file", SQL_TEXT, KEY_NONE, "its source file"},
    {"line", SQL_INTEGER, KEY_NONE, "its line"},
    {0},
};

static sql_value register_value(const trace *file, const void *row, size_t column) {
    enum { FIRST_VALUE = 4, FIVES = 3 * VALUE_LIMIT };
    const catalog *all = trace_catalog(file);
    const value_register_row *at = row;
    if (column >= FIRST_VALUE && column < FIRST_VALUE + FIVES) {
        uint32_t which = (uint32_t)(column - FIRST_VALUE) % VALUE_LIMIT;
        if (which >= at->width) return (sql_value){0};
        const sql_value values[] = {
            sql_integer(at->state[which]), sql_integer(at->change[which]),
            sql_string(all, catalog_get_track(all, at->track + which)->label)};
        return values[(column - FIRST_VALUE) / VALUE_LIMIT];
    }
    const catalog_track *track = catalog_get_track(all, at->track);
    const catalog_site *site = catalog_get_site(all, track->site);
    const sql_value values[COUNT_OF(value_columns) - 1 - FIVES] = {
        sql_integer(at->track),      sql_string(all, track->system),  sql_string(all, track->name),
        sql_count(at->frame.number), sql_string(all, site->function), sql_string(all, site->file),
        sql_nonzero(site->line),
    };
    return values[column < FIRST_VALUE ? column : column - FIVES];
}

typedef struct {
    track_list tracks;
    value_register_cursor cursor;
} value_scan;

static bool start_values(void *state, const sql_scan *scan, jd_error *error) {
    (void)error;
    value_scan *self = state;
    sql_scan_tracks(scan, &self->tracks);
    value_registers_start(&self->cursor, scan->asking, &self->tracks,
                          find_frame_set(scan->asking->file, NULL),
                          scan->filter.ranges[KEY_NUMBER]);
    return true;
}

static const void *next_value(void *state, int64_t *id) {
    const value_register_row *row = value_registers_next(&((value_scan *)state)->cursor);
    if (row) *id = id_of(row->track, 0, row->frame.number);
    return row;
}

static void end_values(void *state) {
    value_scan *self = state;
    value_registers_end(&self->cursor);
    ARRAY_FREE(self->tracks);
}

static const sql_source value_rows = {
    .state_size = sizeof(value_scan),
    .start = start_values,
    .next = next_value,
    .end = end_values,
    .count = count_rows,
};

static bool holds_values(track_kind kind) { return kind == TRACK_VALUES; }

const sql_table value_register_table = {
    .name = "value_register",
    .purpose = "The values of each register, frame by frame",
    .columns = value_columns,
    .source = &value_rows,
    .value = register_value,
    .reads = holds_values,
};
