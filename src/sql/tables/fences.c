// The waits and the signals of fences.
#include <inttypes.h>
#include <stdio.h>

#include "analysis/fences.h"
#include "sql/tables.h"

static const sql_column wait_columns[] = {
    {"fence", SQL_TEXT, KEY_NONE, "the name of its fence"},
    {"value", SQL_INTEGER, KEY_NONE, "the value that it awaited"},
    {"waiter_track_id", SQL_INTEGER, KEY_TRACK, "the queue or the thread that waited"},
    {"wait_ns", SQL_INTEGER, KEY_START, "when that was ready to go on"},
    {"signaler_track_id", SQL_INTEGER, KEY_NONE, "who released it; NULL if nothing did"},
    {"signal_value", SQL_INTEGER, KEY_NONE, "the value of that signal"},
    {"signal_ns", SQL_INTEGER, KEY_NONE, "its time"},
    {"stall_ns", SQL_INTEGER, KEY_NONE, "signal_ns - wait_ns, but at least 0"},
    {"fence_id", SQL_INTEGER, KEY_NONE, "tells apart fences of one name"},
    {0},
};

static const sql_column signal_columns[] = {
    {"fence", SQL_TEXT, KEY_NONE, "the name of its fence"},
    {"value", SQL_INTEGER, KEY_NONE, "the value that it set"},
    {"track_id", SQL_INTEGER, KEY_TRACK, "the queue or the thread that signalled"},
    {"time_ns", SQL_INTEGER, KEY_START, "when"},
    {"fence_id", SQL_INTEGER, KEY_NONE, "tells apart fences of one name"},
    {0},
};

typedef struct {
    const sql_scan *scan;
    const fence_index *fences;
    const fence_events *events;
    size_t next;
    const fence_event *event; // the row in hand
} fence_scan;

static bool start_events(void *state, const sql_scan *scan, jd_error *error) {
    (void)error;
    const fence_index *fences = trace_fences(scan->asking->file);
    const fence_events *events =
        scan->table == &fence_wait_table ? &fences->waits : &fences->signals;
    size_t first = first_fence_event(events, scan->filter.ranges[KEY_START].from);
    *(fence_scan *)state = (fence_scan){scan, fences, events, first, NULL};
    return true;
}

static const void *next_event(void *state, int64_t *id) {
    fence_scan *self = state;
    const sql_filter *filter = &self->scan->filter;
    while (self->next < self->events->count) {
        *id = (int64_t)self->next;
        self->event = &self->events->items[self->next++];
        if (self->event->time >= filter->ranges[KEY_START].to) break;
        if (filter_allows_track(filter, self->event->track)) return self;
    }
    return NULL;
}

static uint64_t count_events(const trace *file, const track_list *unused) {
    (void)unused;
    const extent *holds = trace_extent(file, trace_find_track(file, TRACK_FENCES));
    return holds ? holds->count / 2 : 0;
}

static const sql_source event_rows = {
    .state_size = sizeof(fence_scan),
    .start = start_events,
    .next = next_event,
    .count = count_events,
};

// SQL has no integers from 2^63 on. Text of 20 digits is exact, and sorts in order after them all.
// It is valid until this thread's next call.
static sql_value fence_value(uint64_t value) {
    static _Thread_local char digits[sizeof "18446744073709551615"];
    if (value <= INT64_MAX) return sql_count(value);
    snprintf(digits, sizeof digits, "%020" PRIu64, value);
    return sql_text(digits);
}

static sql_value signal_value(const trace *file, const void *row, size_t column) {
    const fence_event *signal = ((const fence_scan *)row)->event;
    const sql_value values[COUNT_OF(signal_columns) - 1] = {
        sql_string(trace_catalog(file), signal->name),
        fence_value(signal->value),
        sql_nonzero(signal->track),
        sql_integer(signal->time),
        sql_count(signal->fence + UINT64_C(1)),
    };
    return values[column];
}

static sql_value wait_value(const trace *file, const void *row, size_t column) {
    const fence_scan *self = row;
    const fence_event *wait = self->event, *signal = releasing_signal(self->fences, wait);
    const sql_value none = {0};
    enum { SIGNAL_VALUE_COLUMN = 5 };
    sql_value value =
        fence_value(signal && column == SIGNAL_VALUE_COLUMN ? signal->value : wait->value);
    const sql_value values[COUNT_OF(wait_columns) - 1] = {
        sql_string(trace_catalog(file), wait->name),
        value,
        sql_nonzero(wait->track),
        sql_integer(wait->time),
        signal ? sql_nonzero(signal->track) : none,
        signal ? value : none,
        signal ? sql_integer(signal->time) : none,
        signal ? sql_integer(stall_of(self->fences, wait)) : none,
        sql_count(wait->fence + UINT64_C(1)),
    };
    return values[column];
}

const sql_table fence_wait_table = {
    .name = "fence_wait",
    .purpose = "Waits on fences, each with the signal that released it",
    .columns = wait_columns,
    .source = &event_rows,
    .value = wait_value,
};

const sql_table fence_signal_table = {
    .name = "fence_signal",
    .purpose = "Signals of fences, awaited or not",
    .columns = signal_columns,
    .source = &event_rows,
    .value = signal_value,
};
