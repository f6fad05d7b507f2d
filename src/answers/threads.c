// What befell each thread: its states, its gaps and pauses, and the systems that it switched.
#include "answers/columns.h"

static const typed_column stretch_columns[] = {
    {"track_id", COLUMN_TRACK, OF_TRACK(trace_zone, track, parent),
     "the thread, or for a gap also a GPU queue", .key = KEY_TRACK},
    {"state", COLUMN_SITE_NAME, FIELD(trace_zone, site), "'running', 'sleeping' or 'preempted'",
     .key = KEY_NAME},
    {"start_ns", COLUMN_TIME, FIELD(trace_zone, start), "when it began", .key = KEY_START},
    {"dur_ns", COLUMN_DURATION, WHOLE_ROW, "how long it lasted", .key = KEY_DURATION,
     .compute = zone_duration},
    {"end_ns", COLUMN_TIME, FIELD(trace_zone, end), "start_ns + dur_ns", .key = KEY_END},
    {0},
};

static bool holds_gaps(track_kind kind) { return kind == TRACK_GAPS; }

static const trace_table gap_table = {
    .name = "gap",
    .purpose = "Stretches in which a thread dropped events, or a GPU queue was not timed",
    .view = {stretch_columns, .names = "track_id start_ns dur_ns end_ns"},
    .source = &stored_rows,
    .reads = holds_gaps,
};

static bool holds_pauses(track_kind kind) { return kind == TRACK_PAUSES; }

static const trace_table pause_table = {
    .name = "pause",
    .purpose = "Stretches in which a thread waited for the recorder",
    .view = {stretch_columns, .names = "track_id start_ns dur_ns end_ns"},
    .source = &stored_rows,
    .reads = holds_pauses,
};

static bool holds_states(track_kind kind) { return kind == TRACK_STATES; }

static const trace_table thread_state_table = {
    .name = "thread_state",
    .purpose = "When each thread ran, slept or waited for a processor",
    .view = {.columns = stretch_columns},
    .source = &stored_rows,
    .reads = holds_states,
};

const feature thread_feature = {
    .tables = {&thread_state_table, &gap_table, &pause_table},
    .events = {&system_events},
};
