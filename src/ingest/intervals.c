#include "ingest/intervals.h"

#include "store/lanes.h"

enum { KEPT_FRAME_STARTS = 512 }; // of each set

typedef enum { FRAME_MARK, SPAN_BEGIN, SPAN_END, SPAN_END_RETRIED } interval_event_type;

typedef struct {
    int64_t time;
    uint64_t span;
    interval_event_type type;
    uint32_t track, site;
    frame_mark kind;
} interval_event;

// A track of spans, or a set of frames.
typedef struct {
    lane_group spans;
    interval_event mark; // the last; before the first, its track is 0
    uint64_t frames_begun;
    ARRAY(int64_t) starts; // that of frame k is at k % KEPT_FRAME_STARTS
} interval_track;

#define LOST_SPAN UINT64_MAX

struct intervals {
    trace_writer *writer;
    ARRAY(interval_event) waiting;
    ARRAY(frame_search) searches;
    ARRAY(interval_track) tracks;
    jd_map places;     // from a track to 1 + an index
    jd_map sets;       // from the name of a set of frames to its track
    jd_map open_spans; // to 1 + a track above a lane's place, or LOST_SPAN
};

intervals *intervals_create(trace_writer *writer) {
    intervals *state = jd_alloc(1, sizeof *state);
    state->writer = writer;
    return state;
}

void intervals_mark_frame(intervals *state, uint32_t track, uint32_t site, frame_mark kind,
                          int64_t time) {
    ARRAY_PUSH(state->waiting, (interval_event){time, 0, FRAME_MARK, track, site, kind});
}

void intervals_begin_span(intervals *state, uint64_t span, uint32_t track, uint32_t site,
                          int64_t time) {
    ARRAY_PUSH(state->waiting,
               (interval_event){time, span, SPAN_BEGIN, .track = track, .site = site});
}

void intervals_end_span(intervals *state, uint64_t span, int64_t time) {
    ARRAY_PUSH(state->waiting, (interval_event){time, span, .type = SPAN_END});
}

void intervals_find_frame(intervals *state, frame_search search) {
    ARRAY_PUSH(state->searches, search);
}

static interval_track *track_of(intervals *state, uint32_t track) {
    uint64_t known = jd_map_get(&state->places, track);
    if (known) return &state->tracks.items[known - 1];
    ARRAY_PUSH(state->tracks, (interval_track){.spans = {state->writer, .owner = track}});
    jd_map_put(&state->places, track, state->tracks.count);
    return &ARRAY_LAST(state->tracks);
}

// The time after the last mark is no frame, so a frame is written only once it has its end.
static void mark_frame(intervals *state, interval_event mark) {
    interval_track *set = track_of(state, mark.track);
    interval_event *last = &set->mark;
    mark.time = GREATER(mark.time, last->time);
    if (last->track && last->kind != FRAME_IDLES && mark.kind != FRAME_RESUMES)
        writer_zone(state->writer, last->track, last->site, last->time, mark.time);
    *last = mark;
    if (mark.kind == FRAME_IDLES) return;
    if (!set->frames_begun) {
        uint32_t name = catalog_get_track(writer_catalog(state->writer), mark.track)->name;
        jd_map_put(&state->sets, name, mark.track);
    }
    size_t place = set->frames_begun++ % KEPT_FRAME_STARTS;
    ARRAY_COVER(set->starts, place);
    set->starts.items[place] = mark.time;
}

static void answer_search(intervals *state, const frame_search *search) {
    uint32_t track = (uint32_t)jd_map_get(&state->sets, search->set_name);
    if (!track) return;
    const interval_track *set = track_of(state, track);
    uint32_t to_pass = search->frames_ago;
    for (size_t age = 1; age <= set->starts.count; age++) {
        int64_t start = set->starts.items[(set->frames_begun - age) % KEPT_FRAME_STARTS];
        if (start > search->moment || to_pass-- > 0) continue;
        *search->set = track;
        *search->start = start;
        return;
    }
}

// Answers the searches from `first` on that are from before `time`. Returns the first that is left.
static size_t answer_searches(intervals *state, size_t first, int64_t time) {
    for (; first < state->searches.count && state->searches.items[first].time < time; first++)
        answer_search(state, &state->searches.items[first]);
    return first;
}

static int earlier_search_first(const void *left, const void *right) {
    const frame_search *a = left, *b = right;
    return ORDER(a->time, b->time);
}

// A set with idle time has to say whether its process ended in a frame, and where that began.
static void note_last_mark(catalog *all, const interval_event *last) {
    if (!last->track || last->kind == FRAME_GOES_ON) return;
    catalog_track set = *catalog_get_track(all, last->track);
    if (last->kind == FRAME_RESUMES)
        catalog_store_time(last->time, &set.start_high, &set.start_low);
    else catalog_store_time(last->time, &set.exit_high, &set.exit_low);
    catalog_set_track(all, last->track, set);
}

static void begin_span(intervals *state, const interval_event *begin) {
    catalog *all = writer_catalog(state->writer);
    lane_group *group = &track_of(state, begin->track)->spans;
    size_t at = find_free_lane(group, begin->time, LANE_LIMIT);
    if (at == NO_LANE) {
        catalog_diagnose(all, DIAGNOSTIC_TOO_MANY_SPANS, 1,
                         "spans were lost where more than %d were open on the track \"%.200s\"",
                         LANE_LIMIT, catalog_track_name(all, begin->track));
        jd_map_put(&state->open_spans, begin->span, LOST_SPAN);
        return;
    }
    lane_begin(group, at, (open_lane_zone){begin->time, .site = begin->site});
    jd_map_put(&state->open_spans, begin->span, 1 + jd_pair(begin->track, (uint32_t)at));
}

// Returns false if no such span is open.
static bool end_span(intervals *state, const interval_event *end) {
    uint64_t place = jd_map_take(&state->open_spans, end->span);
    if (!place || place == LOST_SPAN) return place != 0;
    lane_group *group = &track_of(state, (uint32_t)((place - 1) >> 32))->spans;
    lane_end(group, (uint32_t)(place - 1), end->time, EDGE_END);
    return true;
}

static int by_time(const void *left, const void *right) {
    const interval_event *a = left, *b = right;
    if (a->time != b->time) return ORDER(a->time, b->time);
    // On a coarse clock, a wait for work may take no time.
    if (a->kind != b->kind) return ORDER(a->kind, b->kind);
    return a->span != b->span ? ORDER(a->span, b->span) : ORDER(a->type, b->type);
}

void intervals_settle(intervals *state, int64_t time, bool has_past) {
    ARRAY_SORT(state->waiting, by_time);
    ARRAY_SORT(state->searches, earlier_search_first);
    size_t kept = 0, answered = 0;
    for (size_t i = 0; i < state->waiting.count; i++) {
        interval_event next = state->waiting.items[i];
        if (next.time >= time) {
            state->waiting.items[kept++] = next;
        } else if (next.type == FRAME_MARK) {
            answered = answer_searches(state, answered, next.time);
            mark_frame(state, next);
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
    answered = answer_searches(state, answered, time);
    state->searches.count -= answered;
    for (size_t i = 0; i < state->searches.count; i++)
        state->searches.items[i] = state->searches.items[answered + i];
}

size_t intervals_backlog(const intervals *state) { return state->waiting.count; }

void intervals_finish(intervals *state, int64_t time, bool has_past) {
    while (state->waiting.count || state->searches.count)
        intervals_settle(state, INT64_MAX, has_past);
    catalog *all = writer_catalog(state->writer);
    for (size_t i = 0; i < state->tracks.count; i++) {
        note_last_mark(all, &state->tracks.items[i].mark);
        lane_group *group = &state->tracks.items[i].spans;
        for (size_t at = 0; at < group->lanes.count; at++) {
            if (!group->is_busy.items[at] || !group->owner) continue;
            if (!has_past)
                catalog_diagnose(
                    all, DIAGNOSTIC_UNFINISHED, 1,
                    "spans on the track \"%.200s\" were still open when their process or "
                    "the recording ended",
                    catalog_track_name(all, group->owner));
            lane_end(group, at, time, EDGE_CUT);
        }
        lane_group_free(group);
        ARRAY_FREE(state->tracks.items[i].starts);
    }
    ARRAY_FREE(state->tracks);
    ARRAY_FREE(state->waiting);
    ARRAY_FREE(state->searches);
    jd_map_free(&state->places);
    jd_map_free(&state->sets);
    jd_map_free(&state->open_spans);
    free(state);
}
