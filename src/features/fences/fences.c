#include "features/fences/fences.h"

#include "analysis/tracks.h"

// ---- Rows

// clang-format off
#define EVENT_COLUMNS(row)                                                                         \
    {"track_id", COLUMN_TRACK, FIELD(row, event.track), "the queue or thread", .key = KEY_TRACK},  \
    {"time_ns", COLUMN_TIME, FIELD(row, event.time), "when", .key = KEY_START},                    \
    {"name", COLUMN_STRING, FIELD(row, event.name), .help = "the name of the fence"},              \
    {"fence", COLUMN_INTEGER, FIELD(row, event.fence), .help = "its number in the trace"},         \
    {"value", COLUMN_UNSIGNED, FIELD(row, event.value), .help = "the value set or awaited"}
// clang-format on

static const typed_column signal_columns[] = {
    EVENT_COLUMNS(fence_signal),
    {"last_wait_ns", COLUMN_TIME, FIELD(fence_signal, last_wait),
     .help = "the last that it released"},
    {0},
};

static const typed_column wait_columns[] = {
    EVENT_COLUMNS(fence_wait),
    {"end_ns", COLUMN_TIME, FIELD(fence_wait, end), "the end of its stall", .key = KEY_END},
    {"signaler_track_id", COLUMN_TRACK, FIELD(fence_wait, signal.track), .help = "who released it"},
    {"signal_ns", COLUMN_TIME, FIELD(fence_wait, signal.time), .help = "when"},
    {"signal_value", COLUMN_UNSIGNED, FIELD(fence_wait, signal.value), .help = "with what value"},
    {0},
};

const event_kind fence_signal_events = {"fence_signal", "Signals of fences",
                                        signal_columns, sizeof(fence_signal),
                                        CUT_DERIVES,    .is_internal = true};
const event_kind fence_wait_events = {"fence_wait", "Waits on fences, with their signals",
                                      wait_columns, sizeof(fence_wait),
                                      CUT_DERIVES,  .is_internal = true};
const event_kind first_wait_events = {"first_fence_wait", "The first wait of each track",
                                      wait_columns,       sizeof(fence_wait),
                                      CUT_DERIVES,        .is_internal = true};

// ---- Searching

bool ever_waits(query *asking, uint32_t track) {
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &first_wait_events, ALL_TIME, WALK_FORWARD);
    const fence_wait *first = event_cursor_next(&cursor);
    while (first && first->event.track != track) first = event_cursor_next(&cursor);
    event_cursor_end(&cursor);
    return first != NULL;
}

// ---- The zones around a fence

typedef bool zone_preference(const trace_zone *candidate, const trace_zone *best);

static bool is_deeper(const trace_zone *candidate, const trace_zone *best) {
    return candidate->depth > best->depth;
}

static bool is_longer(const trace_zone *candidate, const trace_zone *best) {
    int64_t excess = (candidate->end - candidate->start) - (best->end - best->start);
    return excess > 0 || (excess == 0 && candidate->depth < best->depth);
}

static trace_zone best_zone(query *asking, uint32_t owner, time_range range,
                            zone_preference *is_better) {
    const catalog *all = trace_catalog(asking->file);
    track_list tracks = {0};
    list_tracks_under(all, owner, (track_kind)catalog_get_track(all, owner)->kind, &tracks);
    trace_zone best = {0};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, &tracks, zones_overlapping(range), WALK_FORWARD);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));)
        if (!best.track || is_better(zone, &best)) best = *zone;
    zone_cursor_end(&cursor);
    ARRAY_FREE(tracks);
    return best;
}

static trace_zone last_outermost(query *asking, uint32_t queue, track_kind kind, int64_t before) {
    track_list lanes = {0};
    list_tracks_under(trace_catalog(asking->file), queue, kind, &lanes);
    zone_filter filter = ANY_ZONE;
    filter.starts.to = before;
    trace_zone last = {0};
    for (size_t i = 0; i < lanes.count; i++) {
        zone_cursor cursor;
        zone_cursor_start(&cursor, asking, ONE_TRACK(lanes.items[i]), filter, WALK_BACKWARD);
        const trace_zone *zone = zone_cursor_next(&cursor);
        if (zone && (!last.track || zone->start > last.start)) last = *zone;
        zone_cursor_end(&cursor);
    }
    ARRAY_FREE(lanes);
    return last;
}

bool find_fence_anchor(query *asking, const fence_event *event, fence_action action,
                       trace_zone *found) {
    int64_t from = action == FENCE_SIGNAL ? event->time - 1 : event->time;
    *found = best_zone(asking, event->track, (time_range){from, from + 1}, is_deeper);
    return found->track != 0;
}

signal_cause find_signal_cause(query *asking, const fence_event *signal) {
    signal_cause cause = {0};
    if (catalog_get_track(trace_catalog(asking->file), signal->track)->kind != TRACK_GPU) {
        find_fence_anchor(asking, signal, FENCE_SIGNAL, &cause.zone);
        return cause;
    }
    cause.work = last_outermost(asking, signal->track, TRACK_GPU_WORK, signal->time);
    time_range during = {cause.work.start, LESSER(cause.work.end, signal->time)};
    cause.zone = cause.work.track ? best_zone(asking, signal->track, during, is_longer)
                                  : last_outermost(asking, signal->track, TRACK_GPU, signal->time);
    return cause;
}
