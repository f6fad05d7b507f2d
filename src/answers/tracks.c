// Tracks and processes, and what the page needs to know of them before it draws.
#include <string.h>

#include "analysis/frames.h"
#include "analysis/tile.h"
#include "answers/columns.h"
#include "answers/tiles.h"

// ---- Tracks

static uint32_t id_in(const void *row) { return ((const id_row *)row)->id; }

static const catalog_track *track_in(const cell_reader *reader, const void *row) {
    return catalog_get_track(reader->all, id_in(row));
}

static table_cell kind_name(cell_reader *reader, const void *row) {
    return lasting_text_cell(catalog_kind_name(reader->all, id_in(row)));
}

static table_cell public_parent(cell_reader *reader, const void *row) {
    uint32_t parent = track_in(reader, row)->parent;
    bool is_shown = parent && track_kinds[catalog_get_track(reader->all, parent)->kind].is_public;
    return is_shown ? integer_cell(parent) : NULL_CELL;
}

static table_cell item_count(cell_reader *reader, const void *row) {
    const extent *holds = trace_extent(reader->asking->file, id_in(row));
    return count_cell(holds ? holds->count : 0);
}

static table_cell zone_count(cell_reader *reader, const void *row) {
    return holds_zones(track_in(reader, row)) ? item_count(reader, row) : NULL_CELL;
}

// A set of frames has other uses for these two fields.
static table_cell thread_start(cell_reader *reader, const void *row) {
    if (track_in(reader, row)->kind == TRACK_FRAMES) return NULL_CELL;
    return time_cell(catalog_thread_facts(track_in(reader, row)).start);
}

static table_cell thread_exit(cell_reader *reader, const void *row) {
    if (track_in(reader, row)->kind == TRACK_FRAMES) return NULL_CELL;
    return time_cell(catalog_thread_facts(track_in(reader, row)).exit);
}

static table_cell thread_cpu(cell_reader *reader, const void *row) {
    int64_t cpu = catalog_thread_facts(track_in(reader, row)).cpu;
    return cpu < 0 ? NULL_CELL : integer_cell(cpu);
}

static table_cell thread_nice(cell_reader *reader, const void *row) {
    thread_facts thread = catalog_thread_facts(track_in(reader, row));
    return thread.has_nice ? integer_cell(thread.nice) : NULL_CELL;
}

static table_cell thread_stack(cell_reader *reader, const void *row) {
    int64_t bytes = catalog_thread_facts(track_in(reader, row)).stack_bytes;
    return bytes ? count_cell((uint64_t)bytes) : NULL_CELL;
}

table_cell is_track_estimated(cell_reader *reader, const void *track) {
    return boolean_cell(track_kinds[track_in(reader, track)->kind].is_estimated);
}

// A tile one pixel wide comes from the coarsest tiers, and still has a run at every depth.
static table_cell depth_count(cell_reader *reader, const void *row) {
    run_list found = {0};
    if (holds_zones(track_in(reader, row)) && trace_extent(reader->asking->file, id_in(row)))
        tile_runs(reader->asking, id_in(row), tile_grid_for((time_range){0, TIME_LIMIT}, 1),
                  &found);
    uint64_t depths = 0;
    for (size_t i = 0; i < found.runs.count; i++)
        depths = GREATER(depths, found.runs.items[i].depth + UINT64_C(1));
    runs_free(&found);
    return count_cell(depths);
}

#define OF_THIS(member) OF_TRACK(id_row, id, member)

const typed_column track_columns[] = {
    {"id", COLUMN_TRACK, FIELD(id_row, id), "what other tables call track_id", .key = KEY_TRACK},
    {"parent_id", COLUMN_TRACK, WHOLE_ROW,
     "the track above; one of the same kind makes this a lane", .compute = public_parent},
    {"kind", COLUMN_TEXT, WHOLE_ROW, "such as 'thread', 'async' or 'counter'",
     .compute = kind_name},
    {"name", COLUMN_STRING, OF_THIS(name), "its name", "thread", KEY_TRACK_NAME},
    {"group_name", COLUMN_STRING, OF_THIS(group), "the group of a thread", "group"},
    {"pid", COLUMN_ID, OF_PROCESS(id_row, id, pid), "the id of its process", "pid"},
    {"tid", COLUMN_ID, OF_THIS(tid), "the id of its thread", "tid"},
    {"process", COLUMN_STRING, OF_PROCESS(id_row, id, name), "the name of its process", "process"},
    {"clock", COLUMN_STRING, OF_PROCESS(id_row, id, clock), "what it was timed with", "clock"},
    {"system", COLUMN_STRING, OF_THIS(system), "the system of a counter", .key = KEY_TRACK_SYSTEM},
    {"unit", COLUMN_STRING, OF_THIS(unit), "the unit of a counter"},
    {"zones", COLUMN_COUNT, WHOLE_ROW, "how many zones it has, if it is a track of zones", "zones",
     .compute = zone_count},
    {"count", COLUMN_COUNT, WHOLE_ROW, "how many items it has", .compute = item_count},
    {"depths", COLUMN_COUNT, WHOLE_ROW, "how deep its zones nest", .compute = depth_count},
    {"label", COLUMN_STRING, OF_THIS(label), "the label of a register's value"},
    {"started_ns", COLUMN_TIME, WHOLE_ROW, "when a thread first called Judder", "started",
     .compute = thread_start},
    {"exited_ns", COLUMN_TIME, WHOLE_ROW, "when it exited; NULL if it outlived the recording",
     "exited", .compute = thread_exit},
    {"cpu", COLUMN_INTEGER, WHOLE_ROW, "the CPU that it was on at its start", "cpu",
     .compute = thread_cpu},
    {"priority", COLUMN_INTEGER, WHOLE_ROW, "its nice value then, from -20 to 19", "nice",
     .compute = thread_nice},
    {"realtime_priority", COLUMN_ID, OF_THIS(realtime_priority),
     "from 1 to 99, if it was a real-time thread"},
    {"stack_bytes", COLUMN_COUNT, WHOLE_ROW, "the size of its stack", "stack",
     .compute = thread_stack},
    {"estimated", COLUMN_BOOLEAN, WHOLE_ROW, "whether its zones are made from samples",
     .compute = is_track_estimated},
    {0},
};

typedef struct {
    track_list tracks;
    size_t next;
} track_scan;

static bool start_tracks(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    scan_tracks(scan, &((track_scan *)state)->tracks);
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

static bool is_public(track_kind kind) { return track_kinds[kind].is_public; }

static const trace_table track_table = {
    .name = "track",
    .purpose = "Threads, GPU queues, counters and the other rows of the timeline",
    .view = {track_columns,
             .names = "id parent_id kind name group_name pid tid process system unit zones label "
                      "started_ns exited_ns cpu priority realtime_priority stack_bytes estimated"},
    .source = &(const row_source){sizeof(track_scan), start_tracks, next_track, end_tracks,
                                  .count = count_tracks},
    .reads = is_public,
};

// ---- The page's first question

static bool has_zone(query *asking, uint32_t track, zone_filter filter) {
    trace_zone found;
    return find_zone(asking, ONE_TRACK(track), filter, &found);
}

static void put_tracks(const question *asked) {
    static const table_view view = {track_columns,
                                    "id kind name group_name unit system label estimated "
                                    "process pid tid count depths",
                                    .never_null =
                                        "name group_name unit system label process pid tid"};
    site_set loading = sites_named(asked->all, NULL, "loading");
    zone_filter is_loading = ANY_ZONE;
    is_loading.sites = &loading;
    table_writer fields;
    prepare_table(&fields, asked->asking, asked->out, &view);
    jd_begin_list(asked->out, "tracks");
    for (uint32_t id = 1; id < catalog_end(asked->all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(asked->all, id);
        if (!track_has_tiles(track)) continue;
        bool has_loading = track->kind == TRACK_ASYNC && has_zone(asked->asking, id, is_loading);
        jd_begin_object(asked->out, NULL);
        put_fields(&fields, &id);
        jd_put_value(asked->out, "parent_id", integer_cell(track->parent));
        jd_put_value(asked->out, "has_loading", boolean_cell(has_loading));
        for (size_t i = 0; nth_feature(i); i++)
            if (nth_feature(i)->describe_track) nth_feature(i)->describe_track(asked, id);
        jd_end(asked->out);
    }
    jd_end(asked->out);
    ARRAY_FREE(loading);
}

static bool give_trace(const question *asked, jd_error *error) {
    (void)error;
    jd_sink *out = asked->out;
    trace *file = asked->asking->file;
    const char *path = trace_path(file), *slash = strrchr(path, '/');
    trace_facts facts = trace_get_facts(file);
    jd_begin_object(out, NULL);
    jd_put_value(out, "name", jd_text_cell(slash ? slash + 1 : path));
    jd_put_value(out, "duration_ns", time_cell(facts.duration));
    jd_put_value(out, "edition", integer_cell(facts.edition));
    jd_put_value(out, "growing", boolean_cell(facts.is_growing));
    jd_put_value(out, "complete", boolean_cell(facts.complete));
    jd_put_value(out, "has_flows", boolean_cell(trace_find_track(file, TRACK_FLOWS)));
    jd_put_value(out, "frame_track_id", integer_cell(asked->frame_set));
    for (size_t i = 0; nth_feature(i); i++)
        if (nth_feature(i)->describe_trace) nth_feature(i)->describe_trace(asked);
    put_endings(asked, "endings");
    put_tracks(asked);
    jd_end(out);
    return true;
}

static const answer trace_route = {"trace", give_trace, .catches_up = true};

// ---- The tracks that have a zone in a window

// Unless the window is narrow, the index has a part that lies in it, and no block is read.
static bool is_occupied(query *asking, uint32_t track, time_range window) {
    bool has_part = false;
    track_walk walk;
    walk_start(&walk, asking, track, window, WALK_FORWARD);
    while (!has_part && walk_step(&walk)) {
        const extent *holds = &walk.at->holds;
        has_part = holds->count && holds->first >= window.from && holds->last < window.to;
    }
    walk_end(&walk);
    return has_part || has_zone(asking, track, zones_overlapping(window));
}

static bool give_occupied(const question *asked, jd_error *error) {
    (void)error;
    jd_begin_object(asked->out, NULL);
    jd_begin_list(asked->out, "track_ids");
    for (uint32_t id = 1; id < catalog_end(asked->all, TABLE_TRACKS); id++)
        if (holds_zones(catalog_get_track(asked->all, id)) &&
            is_occupied(asked->asking, id, asked->range))
            jd_put_value(asked->out, NULL, integer_cell(id));
    jd_end(asked->out);
    jd_end(asked->out);
    return true;
}

static const answer occupied_route = {"occupied", give_occupied, .takes_range = true,
                                      .is_slow = true};

const feature track_feature = {.tables = {&track_table}, .routes = {&trace_route, &occupied_route}};
