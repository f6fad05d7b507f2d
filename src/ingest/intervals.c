#include "ingest/intervals.h"

typedef enum { FRAME_MARK, SPAN_BEGIN, SPAN_END, SPAN_END_RETRIED } interval_event_type;

typedef struct {
    int64_t time;
    uint64_t span;
    interval_event_type type;
    uint32_t track, site;
} interval_event;

typedef struct {
    uint32_t track;
    uint32_t site; // of the open span or frame
    int64_t last;  // its start, or the end of the one before
    bool is_open;
} lane;

// A track and its lanes. The first lane is the track itself.
typedef struct {
    ARRAY(lane) lanes;
    size_t first_free; // every lane before this one is open
} lane_group;

#define LOST_SPAN UINT64_MAX

struct intervals {
    trace_writer *writer;
    ARRAY(interval_event) waiting;
    ARRAY(lane_group) groups;
    jd_map group_of_track; // to 1 + an index
    jd_map open_spans;     // to 1 + a group's index above a lane's, or LOST_SPAN
};

intervals *intervals_create(trace_writer *writer) {
    intervals *state = jd_alloc(1, sizeof *state);
    state->writer = writer;
    return state;
}

void intervals_mark_frame(intervals *state, uint32_t track, uint32_t site, int64_t time) {
    ARRAY_PUSH(state->waiting, (interval_event){time, 0, FRAME_MARK, track, site});
}

void intervals_begin_span(intervals *state, uint64_t span, uint32_t track, uint32_t site,
                          int64_t time) {
    ARRAY_PUSH(state->waiting, (interval_event){time, span, SPAN_BEGIN, track, site});
}

void intervals_end_span(intervals *state, uint64_t span, int64_t time) {
    ARRAY_PUSH(state->waiting, (interval_event){time, span, SPAN_END, 0, 0});
}

static lane_group *group_of(intervals *state, uint32_t track) {
    uint64_t known = jd_map_get(&state->group_of_track, track);
    if (known) return &state->groups.items[known - 1];
    ARRAY_PUSH(state->groups, (lane_group){0});
    ARRAY_PUSH(ARRAY_LAST(state->groups).lanes, (lane){.track = track});
    jd_map_put(&state->group_of_track, track, state->groups.count);
    return &ARRAY_LAST(state->groups);
}

// The time after the last mark is no frame, so a frame is written only once it has its end.
static void mark_frame(intervals *state, const interval_event *mark) {
    lane *set = group_of(state, mark->track)->lanes.items;
    int64_t time = GREATER(mark->time, set->last);
    if (set->is_open) writer_zone(state->writer, set->track, set->site, set->last, time);
    *set = (lane){set->track, mark->site, time, true};
}

static void write_edge(intervals *state, lane *on, edge_kind kind, int64_t time) {
    on->last = GREATER(on->last, time);
    on->is_open = kind == EDGE_BEGIN;
    writer_edges(state->writer, on->track, &(edge){on->last, on->site, kind}, 1);
}

static void begin_span(intervals *state, const interval_event *begin) {
    catalog *all = writer_catalog(state->writer);
    lane_group *group = group_of(state, begin->track);
    size_t at = group->first_free;
    while (at < group->lanes.count &&
           (group->lanes.items[at].is_open || group->lanes.items[at].last > begin->time))
        at++;
    if (at == LANE_LIMIT) {
        catalog_diagnose(all, DIAGNOSTIC_TOO_MANY_SPANS, 1,
                         "spans were lost where more than %d were open on the track \"%.200s\"",
                         LANE_LIMIT, catalog_track_name(all, begin->track));
        jd_map_put(&state->open_spans, begin->span, LOST_SPAN);
        return;
    }
    if (at == group->lanes.count) {
        catalog_track added = *catalog_get_track(all, begin->track);
        added.parent = begin->track;
        ARRAY_PUSH(group->lanes, (lane){.track = begin->track ? catalog_add_track(all, added) : 0});
    }
    group->first_free += at == group->first_free;
    group->lanes.items[at].site = begin->site;
    write_edge(state, &group->lanes.items[at], EDGE_BEGIN, begin->time);
    jd_map_put(&state->open_spans, begin->span,
               1 + jd_pair((uint32_t)(group - state->groups.items), (uint32_t)at));
}

// Returns false if no such span is open.
static bool end_span(intervals *state, const interval_event *end) {
    uint64_t place = jd_map_take(&state->open_spans, end->span);
    if (!place || place == LOST_SPAN) return place != 0;
    lane_group *group = &state->groups.items[(place - 1) >> 32];
    uint32_t at = (uint32_t)(place - 1);
    write_edge(state, &group->lanes.items[at], EDGE_END, end->time);
    group->first_free = LESSER(group->first_free, at);
    return true;
}

static int by_time(const void *left, const void *right) {
    const interval_event *a = left, *b = right;
    if (a->time != b->time) return ORDER(a->time, b->time);
    return a->span != b->span ? ORDER(a->span, b->span) : ORDER(a->type, b->type);
}

void intervals_settle(intervals *state, int64_t time, bool has_past) {
    ARRAY_SORT(state->waiting, by_time);
    size_t kept = 0;
    for (size_t i = 0; i < state->waiting.count; i++) {
        interval_event next = state->waiting.items[i];
        if (next.time >= time) {
            state->waiting.items[kept++] = next;
        } else if (next.type == FRAME_MARK) {
            mark_frame(state, &next);
        } else if (next.type == SPAN_BEGIN) {
            begin_span(state, &next);
        } else if (end_span(state, &next)) {
            continue;
        } else if (next.type == SPAN_END) {
            // A processor may read its counter early, so an end can seem to come before its begin.
            next.type = SPAN_END_RETRIED;
            state->waiting.items[kept++] = next;
        } else if (!has_past) {
            catalog_diagnose(writer_catalog(state->writer), DIAGNOSTIC_SURPLUS_END, 1,
                             "judder_span_end was given a span that had ended already");
        }
    }
    state->waiting.count = kept;
}

size_t intervals_backlog(const intervals *state) { return state->waiting.count; }

void intervals_finish(intervals *state, int64_t time, bool has_past) {
    while (state->waiting.count) intervals_settle(state, INT64_MAX, has_past);
    catalog *all = writer_catalog(state->writer);
    for (lane_group *group = state->groups.items;
         group && group < state->groups.items + state->groups.count; group++) {
        for (lane *on = group->lanes.items; on < group->lanes.items + group->lanes.count; on++) {
            const catalog_track *track = catalog_get_track(all, on->track);
            if (!on->is_open || track->kind != TRACK_ASYNC) continue;
            if (!has_past)
                catalog_diagnose(
                    all, DIAGNOSTIC_UNFINISHED, 1,
                    "spans on the track \"%.200s\" were still open when their process or "
                    "the recording ended",
                    catalog_string(all, track->name));
            write_edge(state, on, EDGE_CUT, time);
        }
        ARRAY_FREE(group->lanes);
    }
    ARRAY_FREE(state->groups);
    ARRAY_FREE(state->waiting);
    jd_map_free(&state->group_of_track);
    jd_map_free(&state->open_spans);
    free(state);
}
