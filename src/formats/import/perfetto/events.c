// Perfetto's track events: slices, instants, counters and flows, and the legacy ones of Chrome.
#include <inttypes.h>
#include <stdio.h>

#include <judder/judder.h>

#include "formats/import/chrome/events.h"
#include "formats/import/perfetto/reader.h"

enum { ID_SLICE = 0x7000, ID_FLOW };

static text_view join_categories(perfetto_reader *self, const sequence *from,
                                 const Perfetto__Event *event) {
    jd_buffer *all = &self->categories;
    all->count = 0;
    for (size_t i = 0; i < event->n_category_iids + event->n_categories; i++) {
        text_view next = i < event->n_category_iids
                             ? interned_text(self, from, INTERNED_CATEGORY, event->category_iids[i])
                             : text_of_field(event->categories[i - event->n_category_iids]);
        if (i) ARRAY_PUSH(*all, ',');
        if (all->count < IMPORT_TEXT_LIMIT) jd_put_bytes(all, next.at, next.size);
    }
    return text_in(all);
}

static bool find_place(perfetto_reader *self, const sequence *from, const Perfetto__Event *event,
                       catalog_site *place) {
    if (event->location) *place = site_of_location(self, event->location);
    if (!event->has_location_iid) return event->location;
    text_view stored = interned_text(self, from, INTERNED_LOCATION, event->location_iid);
    if (stored.size == sizeof *place) memcpy(place, stored.at, sizeof *place);
    return stored.size == sizeof *place;
}

static uint32_t find_track(perfetto_reader *self, const sequence *from,
                           const Perfetto__Event *event) {
    if (event->has_track_uuid) return track_of_uuid(self, event->track_uuid);
    if (from->has_default_track) return track_of_uuid(self, from->default_track);
    return from->thread ? from->thread : track_of_uuid(self, 0);
}

// ---- Counters and flows

static void add_sample(perfetto_reader *self, sequence *from, uint32_t track, int64_t time,
                       double value) {
    const counter_rules *rules = &notes_of(self, track)->counter;
    if (rules->is_builtin) return;
    if (rules->is_incremental) value = step_counter(self, from, track, value);
    draft_add(self->into, &(draft_event){.type = DRAFT_SAMPLE,
                                         .track = track,
                                         .time = time,
                                         .value = value * rules->multiplier});
}

static void add_extra_samples(perfetto_reader *self, sequence *from, const Perfetto__Event *event,
                              int64_t time) {
    for (int is_double = 0; is_double < 2; is_double++) {
        const uint64_t *uuids = is_double ? event->double_counter_uuids : event->counter_uuids;
        size_t known = is_double ? event->n_double_counter_uuids : event->n_counter_uuids;
        size_t count = is_double ? event->n_double_counter_values : event->n_counter_values;
        if (!known) {
            uuids = from->default_counters[is_double].items;
            known = from->default_counters[is_double].count;
        }
        for (size_t i = 0; i < LESSER(count, known); i++)
            add_sample(self, from, track_of_uuid(self, uuids[i]), time,
                       is_double ? event->double_counter_values[i]
                                 : (double)event->counter_values[i]);
    }
}

static void add_flows(draft *into, draft_event point, flow_roles role, const uint64_t *ids,
                      size_t count) {
    point.type = DRAFT_FLOW;
    point.detail = FLOW_ARRIVES | role;
    for (size_t i = 0; i < count; i++) {
        point.id = hash_both(ID_FLOW, ids[i]);
        draft_add(into, &point);
    }
}

// ---- Legacy events

static text_view hex_text(char room[ID_TEXT_SIZE], uint64_t id) {
    return (text_view){room, (size_t)snprintf(room, ID_TEXT_SIZE, "0x%" PRIx64, id)};
}

static uint32_t legacy_thread(perfetto_reader *self, const Perfetto__Legacy *legacy,
                              uint32_t track) {
    const draft_track *own = draft_track_at(self->into, track);
    if (!legacy->has_pid && !legacy->has_tid) return own->same_as ? own->same_as : track;
    int64_t pid = legacy->has_pid ? legacy->pid
                                  : (int64_t)draft_process_at(self->into, own->facts.process)->pid;
    return draft_thread_with_ids(self->into, pid,
                                 legacy->has_tid && legacy->tid != -1 ? legacy->tid : pid);
}

static void take_legacy(perfetto_reader *self, const Perfetto__Legacy *legacy,
                        const draft_event *common) {
    enum { FLOWS_IN = 1, FLOWS_OUT = 2, GLOBAL_SCOPE = 1 };
    char id[ID_TEXT_SIZE], bind_id[ID_TEXT_SIZE];
    bool has_duration = legacy->duration_us >= -1 && legacy->duration_us <= TIME_RANGE / 1000;
    chrome_event event = {
        .phase = (char)(legacy->phase > 0 && legacy->phase <= INT8_MAX ? legacy->phase : '?'),
        .name = common->name,
        .category = common->category,
        .thread = legacy_thread(self, legacy, common->track),
        .has_time = true,
        .time = common->time,
        .duration = has_duration ? legacy->duration_us * 1000 : 0,
        .duration_state = has_duration ? DURATION_GIVEN : DURATION_UNREADABLE,
        .id_scope = text_of_field(legacy->id_scope),
        .is_id_global = legacy->has_global_id,
        .is_id_local = legacy->has_local_id,
        .flows_in = legacy->flow_direction & FLOWS_IN,
        .flows_out = legacy->flow_direction & FLOWS_OUT,
        .binds_to_enclosing = legacy->binds_to_enclosing,
        .is_global = legacy->instant_scope == GLOBAL_SCOPE,
        .arguments = common->arguments};
    if (legacy->has_id || legacy->has_local_id || legacy->has_global_id)
        event.id = hex_text(id, legacy->id | legacy->local_id | legacy->global_id);
    if (legacy->has_bind_id) event.bind_id = hex_text(bind_id, legacy->bind_id);
    chrome_take_event(self->into, &event);
}

// ---- Slices and instants

static void take_slice(perfetto_reader *self, const sequence *from, const Perfetto__Event *event,
                       draft_event half) {
    catalog_site place;
    half.id = hash_both(ID_SLICE, half.track);
    if (event->type == PERFETTO_BEGIN) {
        half.type = DRAFT_BEGIN;
        half.place = find_place(self, from, event, &place) ? &place : NULL;
        track_notes *notes = notes_of(self, half.track);
        if (!notes->first_name) notes->first_name = draft_name(self->into, half.name);
    } else {
        half.type = DRAFT_END;
        half.name = (text_view){0};
        half.detail = text_is(half.category, UNFINISHED_CATEGORY);
    }
    draft_add(self->into, &half);
}

static void take_instant(perfetto_reader *self, const sequence *from, const Perfetto__Event *event,
                         draft_event instant) {
    static const uint8_t levels[] = {JUDDER_LEVEL_INFO,  JUDDER_LEVEL_INFO, JUDDER_LEVEL_DEBUG,
                                     JUDDER_LEVEL_DEBUG, JUDDER_LEVEL_INFO, JUDDER_LEVEL_WARNING,
                                     JUDDER_LEVEL_ERROR, JUDDER_LEVEL_ERROR};
    if (text_is(instant.category, FLOW_CATEGORY)) return;
    bool is_global = event->has_track_uuid && !event->track_uuid &&
                     !text_starts(instant.category, LEVEL_CATEGORY);
    instant.type =
        is_global || text_is(instant.category, BOOKMARK_CATEGORY) ? DRAFT_BOOKMARK : DRAFT_MESSAGE;
    if (instant.type == DRAFT_MESSAGE) instant.detail = level_of_category(instant.category);
    if (event->log) {
        instant.name = interned_text(self, from, INTERNED_LOG, event->log->body_iid);
        instant.detail = levels[LESSER(event->log->priority, COUNT_OF(levels) - 1)];
    }
    // A track of instants alone would be an empty row.
    const draft_track *track = draft_track_at(self->into, instant.track);
    if (track->facts.kind != TRACK_THREAD && !track->same_as && !track->is_declared)
        instant.track = 0;
    draft_add(self->into, &instant);
}

void take_track_event(perfetto_reader *self, sequence *from, const Perfetto__Event *event,
                      int64_t time) {
    uint64_t name_iid =
        event->has_name_iid || !event->legacy ? event->name_iid : event->legacy->name_iid;
    draft_event common = {.track = find_track(self, from, event),
                          .time = time,
                          .name = name_iid ? interned_text(self, from, INTERNED_NAME, name_iid)
                                           : text_of_field(event->name),
                          .category = join_categories(self, from, event),
                          .arguments = read_annotations(self, from, event)};
    if (event->type == PERFETTO_BEGIN || event->type == PERFETTO_END) {
        take_slice(self, from, event, common);
    } else if (event->type == PERFETTO_INSTANT) {
        take_instant(self, from, event, common);
    } else if (event->type == PERFETTO_COUNTER) {
        draft_track *track = draft_track_at(self->into, common.track);
        if (!track->is_used && notes_of(self, common.track)->has_uuid && !track->same_as)
            track->facts.kind = TRACK_COUNTER;
        add_sample(self, from, common.track, time,
                   event->has_double_value ? event->double_value : (double)event->value);
    } else if (!event->type && event->legacy) {
        take_legacy(self, event->legacy, &common);
    } else {
        draft_skip(self->into, text_of("track events of other types"));
    }
    add_extra_samples(self, from, event, time);
    add_flows(self->into, common, FLOW_LEAVES, event->flows, event->n_flows);
    add_flows(self->into, common, FLOW_LEAVES, event->old_flows, event->n_old_flows);
    add_flows(self->into, common, FLOW_ENDS, event->ending_flows, event->n_ending_flows);
    add_flows(self->into, common, FLOW_ENDS, event->old_ending_flows, event->n_old_ending_flows);
}
