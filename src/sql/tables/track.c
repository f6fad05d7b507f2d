#include "sql/tables.h"

static const sql_column columns[] = {
    {"id", SQL_INTEGER, KEY_TRACK, "what other tables call track_id"},
    {"parent_id", SQL_INTEGER, KEY_NONE, "the track above; one of the same kind makes this a lane"},
    {"kind", SQL_TEXT, KEY_NONE, "such as 'thread', 'async' or 'counter'"},
    {"name", SQL_TEXT, KEY_TRACK_NAME, "its name"},
    {"group_name", SQL_TEXT, KEY_NONE, "the group of a thread"},
    {"pid", SQL_INTEGER, KEY_NONE, "the id of its process"},
    {"tid", SQL_INTEGER, KEY_NONE, "the id of its thread"},
    {"process", SQL_TEXT, KEY_NONE, "the name of its process"},
    {"system", SQL_TEXT, KEY_TRACK_SYSTEM, "the system of a counter"},
    {"unit", SQL_TEXT, KEY_NONE, "the unit of a counter"},
    {"zones", SQL_INTEGER, KEY_NONE, "how many zones it has, if it is a track of zones"},
    {"label", SQL_TEXT, KEY_NONE, "the label of a register's value"},
    {"started_ns", SQL_INTEGER, KEY_NONE, "when a thread first called Judder"},
    {"exited_ns", SQL_INTEGER, KEY_NONE, "when it exited; NULL if it outlived the recording"},
    {"cpu", SQL_INTEGER, KEY_NONE, "the CPU that it was on at its start"},
    {"priority", SQL_INTEGER, KEY_NONE, "its nice value then, from -20 to 19"},
    {"realtime_priority", SQL_INTEGER, KEY_NONE, "from 1 to 99, if it was a real-time thread"},
    {"stack_bytes", SQL_INTEGER, KEY_NONE, "the size of its stack"},
    {"estimated", SQL_INTEGER, KEY_NONE, "1 if its zones are made from samples, else 0"},
    {0},
};

static sql_value known(bool is_known, int64_t value) {
    return is_known ? sql_integer(value) : (sql_value){0};
}

static sql_value track_value(const trace *file, const void *row, size_t column) {
    const catalog *all = trace_catalog(file);
    uint32_t id = *(const uint32_t *)row;
    const catalog_track *track = catalog_get_track(all, id);
    const catalog_process *process = catalog_get_process(all, track->process);
    const track_kind_info *kind = &track_kinds[track->kind];
    const extent *holds = trace_extent(file, id);
    bool has_public_parent = track_kinds[catalog_get_track(all, track->parent)->kind].is_public;
    thread_facts thread = catalog_thread_facts(track);
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_integer(id),
        sql_nonzero(has_public_parent ? track->parent : 0),
        sql_lasting_text(kind->name),
        sql_string(all, track->name),
        sql_string(all, track->group),
        sql_nonzero(process->pid),
        sql_nonzero(track->tid),
        sql_string(all, process->name),
        sql_string(all, track->system),
        sql_string(all, track->unit),
        kind->form == FORM_ZONES ? sql_count(holds ? holds->count : 0) : (sql_value){0},
        sql_string(all, track->label),
        known(thread.start >= 0, thread.start),
        known(thread.exit >= 0, thread.exit),
        known(thread.cpu >= 0, thread.cpu),
        known(thread.has_nice, thread.nice),
        sql_nonzero(track->realtime_priority),
        known(thread.stack_bytes > 0, thread.stack_bytes),
        sql_integer(kind->is_estimated),
    };
    return values[column];
}

typedef struct {
    track_list tracks;
    size_t next;
} track_scan;

static bool start_tracks(void *state, const sql_scan *scan, jd_error *error) {
    (void)error;
    sql_scan_tracks(scan, &((track_scan *)state)->tracks);
    return true;
}

static const void *next_track(void *state, int64_t *id) {
    track_scan *self = state;
    if (self->next == self->tracks.count) return NULL;
    *id = self->tracks.items[self->next];
    return &self->tracks.items[self->next++];
}

static void end_tracks(void *state) { ARRAY_FREE(((track_scan *)state)->tracks); }

static uint64_t count_tracks(const trace *file, const track_list *tracks) {
    (void)file;
    return tracks->count;
}

static const sql_source track_rows = {
    .state_size = sizeof(track_scan),
    .start = start_tracks,
    .next = next_track,
    .end = end_tracks,
    .count = count_tracks,
};

static bool is_public(track_kind kind) { return track_kinds[kind].is_public; }

const sql_table track_table = {
    .name = "track",
    .purpose = "Threads, GPU queues, counters and the other rows of the timeline",
    .columns = columns,
    .source = &track_rows,
    .value = track_value,
    .reads = is_public,
};
