#include "analysis/verdicts.h"
#include "sql/tables.h"

static const sql_column columns[] = {
    {"frame_set", SQL_TEXT, KEY_TRACK_NAME, "the name of the frame's set"},
    {"number", SQL_INTEGER, KEY_NUMBER, "its number in that set"},
    {"start_ns", SQL_INTEGER, KEY_START, "its start"},
    {"dur_ns", SQL_INTEGER, KEY_DURATION, "its duration"},
    {"pid", SQL_INTEGER, KEY_NONE, "the id of its process"},
    {"verdict", SQL_TEXT, KEY_NONE, "'cpu_bound', 'gpu_bound', 'fence' or 'unknown'"},
    {"queue_track_id", SQL_INTEGER, KEY_NONE, "the queue that decided; NULL if all were idle"},
    {"busy_ns", SQL_INTEGER, KEY_NONE, "for how much of the frame that queue worked"},
    {"stalled_ns", SQL_INTEGER, KEY_NONE, "for how much it stalled on fences"},
    {"blocked_ns", SQL_INTEGER, KEY_NONE, "for how much the frame's thread waited on fences"},
    {"clock_error_ns", SQL_INTEGER, KEY_NONE, "the greatest error bound of any queue's clock"},
    {0},
};

typedef struct {
    track_list sets;
    zone_cursor cursor;
    frame_judge *judge;
    // The row in hand.
    trace_zone frame;
    frame_verdict found;
} verdict_scan;

static bool start_verdicts(void *state, const sql_scan *scan, jd_error *error) {
    (void)error;
    verdict_scan *self = state;
    zone_filter filter = ANY_ZONE;
    filter.numbers = scan->filter.ranges[KEY_NUMBER];
    filter.starts = scan->filter.ranges[KEY_START];
    filter.durations.from = scan->filter.ranges[KEY_DURATION].from;
    sql_scan_tracks(scan, &self->sets);
    zone_cursor_start(&self->cursor, scan->asking, &self->sets, filter, WALK_FORWARD);
    return true;
}

static const void *next_verdict(void *state, int64_t *id) {
    verdict_scan *self = state;
    for (const trace_zone *frame; (frame = zone_cursor_next(&self->cursor));) {
        if (frame->track != self->frame.track) {
            judge_free(self->judge);
            self->judge = judge_create(self->cursor.asking, frame->track);
        }
        self->frame = *frame;
        if (!self->judge) continue;
        self->found = judge_frame(self->judge, (time_range){frame->start, frame->end});
        *id = (int64_t)(frame->number * TRACK_LIMIT + frame->track);
        return self;
    }
    return NULL;
}

static void end_verdicts(void *state) {
    verdict_scan *self = state;
    judge_free(self->judge);
    zone_cursor_end(&self->cursor);
    ARRAY_FREE(self->sets);
}

static uint64_t count_verdicts(const trace *file, const track_list *sets) {
    return stored_rows.count(file, sets);
}

static const sql_source verdict_rows = {
    .state_size = sizeof(verdict_scan),
    .start = start_verdicts,
    .next = next_verdict,
    .end = end_verdicts,
    .count = count_verdicts,
};

static sql_value verdict_value(const trace *file, const void *row, size_t column) {
    const catalog *all = trace_catalog(file);
    const verdict_scan *self = row;
    const catalog_track *set = catalog_get_track(all, self->frame.track);
    const sql_value values[COUNT_OF(columns) - 1] = {
        sql_string(all, set->name),
        sql_count(self->frame.number),
        sql_integer(self->frame.start),
        sql_integer(self->frame.end - self->frame.start),
        sql_nonzero(catalog_get_process(all, set->process)->pid),
        sql_lasting_text(verdict_key(self->found.is)),
        sql_nonzero(self->found.queue),
        sql_integer(self->found.busy),
        sql_integer(self->found.stalled),
        sql_integer(self->found.blocked),
        sql_integer(self->found.clock_error),
    };
    return values[column];
}

static bool holds_frames(track_kind kind) { return kind == TRACK_FRAMES; }

const sql_table frame_verdict_table = {
    .name = "frame_verdict",
    .purpose = "What held up each frame of a program with GPU queues",
    .columns = columns,
    .source = &verdict_rows,
    .value = verdict_value,
    .reads = holds_frames,
};
