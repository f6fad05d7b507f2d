// Writes the events of a draft, which come in order of time.
#include "formats/import/draft/draft_private.h"
#include "formats/import/draft/lanes.h"
#include "store/frequency.h"
#include "store/state_track.h"

enum { WAITING_FLOW_LIMIT = 1024 }; // on one track

// What a track of the catalog has going on. Few have anything.
typedef struct {
    ARRAY(staged_event) flows; // that wait for its next zone
    state_track states;
} track_state;

typedef struct {
    draft *draft;
    trace_writer *writer;
    uint32_t *track_ids; // by number in the draft
    lane_set *lanes;
    sorter *flow_points;
    ARRAY(track_state *) tracks;
    ARRAY(frequency_meter *) meters; // by number in the draft
    int64_t gpus;
} placing;

static track_state *state_of(placing *self, uint32_t track) {
    ARRAY_COVER(self->tracks, track);
    track_state **state = &self->tracks.items[track];
    if (!*state) {
        *state = jd_alloc(1, sizeof **state);
        (*state)->states = (state_track){.writer = self->writer, .thread = track};
    }
    return *state;
}

static double value_of(const staged_event *event) {
    double value;
    memcpy(&value, &event->id, sizeof value);
    return value;
}

// ---- Flows

static void add_flow_point(placing *self, staged_event point, uint32_t track, int64_t time) {
    sort_key key = {(int64_t)point.id, point.time, point.order};
    point.track = track;
    point.end = time;
    point.id = 0;
    point.extra = (text_view){0};
    stage(self->flow_points, key, &point);
}

// They bind to the start of a zone on `lane`, or if that is 0 they stay where they are.
static void bind_waiting_flows(placing *self, uint32_t track, uint32_t lane, int64_t start) {
    track_state *state = track < self->tracks.count ? self->tracks.items[track] : NULL;
    if (!state) return;
    for (size_t i = 0; i < state->flows.count; i++) {
        const staged_event *point = &state->flows.items[i];
        add_flow_point(self, *point, lane ? lane : track, lane ? start : point->time);
    }
    state->flows.count = 0;
}

static void place_flow(placing *self, const staged_event *point, uint32_t track) {
    if (!(point->detail & FLOW_AT_NEXT_ZONE)) {
        add_flow_point(self, *point, lanes_find(self->lanes, track, point->time), point->time);
        return;
    }
    track_state *state = state_of(self, track);
    if (state->flows.count == WAITING_FLOW_LIMIT) bind_waiting_flows(self, track, 0, 0);
    ARRAY_PUSH(state->flows, *point);
}

// ---- Zones

static void write_arguments(placing *self, const staged_event *zone, lane_place place) {
    jd_reader list = jd_read(zone->extra.at, zone->extra.size);
    for (argument next; argument_next(&list, &next);) {
        trace_argument row = {zone->time, place.track, place.depth, .key = next.key,
                              .type = next.type};
        if (next.type == ARGUMENT_INT) row.integer = next.integer;
        else if (next.type == ARGUMENT_DOUBLE) row.real = next.real;
        else row.text = writer_text(self->writer, next.text.at, next.text.size);
        writer_argument(self->writer, row);
    }
}

static void place_zone(placing *self, const staged_event *zone, uint32_t track, uint32_t kind) {
    draft *from = self->draft;
    bool is_open_ended = zone->end == NO_END;
    lane_place place =
        lanes_add(self->lanes, (lane_zone){.track = track,
                                           .site = zone->label,
                                           .start = zone->time,
                                           .end = LESSER(zone->end, from->job->duration),
                                           .is_unfinished = zone->type == DRAFT_UNFINISHED,
                                           .is_open_ended = is_open_ended,
                                           .family = track_kinds[kind].may_overlap ? zone->id : 0,
                                           .serial = (uint64_t)zone->order,
                                           .parent = zone->link});
    const char *name = catalog_site_name(from->catalog, zone->label);
    if (!place.track) {
        repair_named(from, REPAIR_TOO_MANY_LANES, name);
        writer_lose_zones(self->writer, 1);
        return;
    }
    if (place.overlaps && !track_kinds[kind].may_overlap) repair_named(from, REPAIR_OVERLAP, name);
    if (is_open_ended && !track_kinds[kind].may_lack_halves)
        repair_named(from, REPAIR_UNFINISHED, name);
    if (lanes_open_zones(self->lanes) > OPEN_AT_ONCE_LIMIT)
        draft_refuse(from, "has more than %d zones open at once", OPEN_AT_ONCE_LIMIT);
    write_arguments(self, zone, place);
    bind_waiting_flows(self, track, place.track, zone->time);
}

// ---- The rest

static void place_text(placing *self, const staged_event *event, uint32_t track) {
    trace_message row = {event->time, track, event->detail,
                         writer_text(self->writer, event->extra.at, event->extra.size)};
    writer_event(self->writer, event->type == DRAFT_MESSAGE ? &message_events : &bookmark_events,
                 &row);
}

static void place_state(placing *self, const staged_event *event, uint32_t thread) {
    state_track *states = &state_of(self, thread)->states;
    if (event->detail == THREAD_STATES) state_track_leave(states, event->time);
    else state_track_enter(states, (thread_state)event->detail, event->time);
}

// A GPU gets a window for every 100 ms, however few its readings are.
static bool affords_residency(placing *self) {
    enum { GPU_LIMIT = 64, WINDOW_LIMIT = 2000000 };
    return ++self->gpus <= GPU_LIMIT &&
           self->gpus * (self->draft->job->duration / FREQUENCY_WINDOW) <= WINDOW_LIMIT;
}

static void place_frequency(placing *self, const staged_event *event) {
    const draft_track *clock = draft_track_at(self->draft, event->track);
    if (clock->is_dropped) return;
    ARRAY_COVER(self->meters, event->track);
    frequency_meter **meter = &self->meters.items[event->track];
    if (!*meter) {
        char *name = jd_copy_text(catalog_string(self->draft->catalog, clock->facts.name));
        *meter = meter_open(self->writer,
                            (meter_options){.name = name,
                                            .source = "ftrace",
                                            .is_gpu = event->detail && affords_residency(self)});
        free(name);
    }
    meter_read(*meter, event->time, value_of(event), LOAD_UNKNOWN);
}

static void place_event(placing *self, const staged_event *event) {
    uint32_t track = self->track_ids[event->track];
    uint32_t kind = catalog_get_track(self->draft->catalog, track)->kind;
    bool has_zones = track && track_kinds[kind].form == FORM_ZONES, fits = true;
    switch (event->type) {
    case DRAFT_ZONE:
    case DRAFT_UNFINISHED:
        if ((fits = has_zones)) place_zone(self, event, track, kind);
        break;
    case DRAFT_FLOW:
        if ((fits = has_zones)) place_flow(self, event, track);
        break;
    case DRAFT_SAMPLE:
        if ((fits = kind == TRACK_COUNTER))
            writer_sample(self->writer, track,
                          (trace_sample){event->time, .value = value_of(event)});
        break;
    case DRAFT_MESSAGE:
    case DRAFT_BOOKMARK: place_text(self, event, track); break;
    case DRAFT_STATE:
        if (track) place_state(self, event, track);
        break;
    case DRAFT_FREQUENCY: place_frequency(self, event); break;
    case DRAFT_BEGIN:
    case DRAFT_END: break;
    }
    if (!fits) repair_named(self->draft, REPAIR_TRACK, "");
}

static void finish_tracks(placing *self, int64_t end) {
    lanes_finish(self->lanes);
    for (uint32_t track = 0; track < self->tracks.count; track++) {
        track_state *state = self->tracks.items[track];
        if (!state) continue;
        bind_waiting_flows(self, track, 0, 0);
        state_track_leave(&state->states, end);
        ARRAY_FREE(state->flows);
        free(state);
    }
    for (size_t i = 0; i < self->meters.count; i++)
        if (self->meters.items[i]) meter_close(self->meters.items[i], end);
    ARRAY_FREE(self->tracks);
    ARRAY_FREE(self->meters);
}

void place_events(draft *from) {
    import_job *job = from->job;
    job->duration = LESSER(from->last - from->first, TIME_LIMIT - 1);
    placing self = {
        .draft = from,
        .writer = job->writer,
        .track_ids = publish_tracks(from),
        .lanes = lanes_create(job->writer, IMPORT_LANE_LIMIT, (size_t)2 * IMPORT_TRACK_LIMIT),
        .flow_points = sorter_create(job->options->sort_memory)};
    sort_key key;
    text_view record;
    for (uint64_t done = 0; !from->is_refused && sorter_next(from->timeline, &key, &record);
         done++) {
        show_stage(from, "indexing", done, from->timeline);
        staged_event event = {.time = key.first, .order = key.third};
        unstage(record, &event);
        event.time -= from->first;
        if (event.end != NO_END) event.end -= from->first;
        if ((event.end == NO_END ? event.time : event.end) > job->duration) {
            repair_named(from, REPAIR_TIME, "");
            continue;
        }
        lanes_advance(self.lanes, event.time);
        place_event(&self, &event);
    }
    close_sorter(from, from->timeline);
    finish_tracks(&self, job->duration);
    free(self.track_ids);
    draw_arrows(from, self.flow_points);
    close_sorter(from, self.flow_points);
}
