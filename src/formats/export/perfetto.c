// Writes Perfetto's protobuf: track events, on one sequence, with their names interned.
#include <perfetto.pb-c.h>

#include <judder/judder.h>

#include "formats/export/walk.h"
#include "formats/import/chrome/events.h"
#include "formats/perfetto.h"

// protobuf-c has a flag beside each optional field.
#define SET(message, field, value) ((message).has_##field = true, (message).field = (value))

// The uuid of a track is its id, and a string or a site is interned under its own, plus 1.
#define PROCESS_UUID(pid) (UINT64_C(1) << 32 | (pid))

typedef enum { TOLD_NAME = 1, TOLD_CATEGORY = 2, TOLD_KEY = 4, TOLD_LOCATION = 8 } told_as;

typedef struct {
    destination *out;
    const catalog *all;
    ARRAY(uint8_t) told; // by id: what it has been interned as
    uint64_t flows;
    jd_buffer bytes, extras;
    ARRAY(Perfetto__Annotation) annotations;
    ARRAY(Perfetto__Annotation *) annotation_list;
} perfetto_writer;

static ProtobufCBinaryData field_of(text_view text) {
    return (ProtobufCBinaryData){text.size, (uint8_t *)text.at};
}

static ProtobufCBinaryData string_field(const perfetto_writer *self, uint32_t id) {
    return field_of(text_of(catalog_string(self->all, id)));
}

static ProtobufCBinaryData pack(jd_buffer *into, const ProtobufCMessage *message) {
    ARRAY_RESERVE(*into, protobuf_c_message_get_packed_size(message) + 1);
    return (ProtobufCBinaryData){protobuf_c_message_pack(message, into->items), into->items};
}

static void put_packet(perfetto_writer *self, Perfetto__Packet *packet) {
    SET(*packet, sequence_id, 1);
    ProtobufCBinaryData packed = pack(&self->bytes, &packet->base);
    uint8_t frame[1 + JD_VARINT_MAX] = {PERFETTO_PACKET_TAG};
    destination_write(self->out, frame, (size_t)(jd_write_varint(frame + 1, packed.len) - frame));
    destination_write(self->out, packed.data, packed.len);
}

// ---- Interning

static bool is_untold(perfetto_writer *self, uint32_t id, told_as role) {
    ARRAY_COVER(self->told, id);
    bool is_new = !(self->told.items[id] & role);
    self->told.items[id] |= (uint8_t)role;
    return is_new;
}

static void put_interned(perfetto_writer *self, Perfetto__Interned *interned) {
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    SET(packet, sequence_flags, PERFETTO_NEEDS_STATE);
    packet.interned = interned;
    put_packet(self, &packet);
}

static uint64_t intern_string(perfetto_writer *self, uint32_t id, told_as role) {
    if (id >= self->all->strings.count) id = 0;
    if (!is_untold(self, id, role)) return id + 1;
    Perfetto__Text text = PERFETTO__TEXT__INIT, *list = &text;
    SET(text, iid, id + 1);
    SET(text, text, string_field(self, id));
    Perfetto__Interned interned = PERFETTO__INTERNED__INIT;
    interned.names = interned.categories = interned.annotation_names = &list;
    interned.n_names = role == TOLD_NAME;
    interned.n_categories = role == TOLD_CATEGORY;
    interned.n_annotation_names = role == TOLD_KEY;
    put_interned(self, &interned);
    return id + 1;
}

static uint64_t intern_location(perfetto_writer *self, uint32_t id) {
    if (!is_untold(self, id, TOLD_LOCATION)) return id + 1;
    const catalog_site *site = catalog_get_site(self->all, id);
    Perfetto__Location location = PERFETTO__LOCATION__INIT, *list = &location;
    SET(location, iid, id + 1);
    SET(location, file, string_field(self, site->file));
    SET(location, function, string_field(self, site->function));
    SET(location, line, site->line);
    Perfetto__Interned interned = PERFETTO__INTERNED__INIT;
    interned.locations = &list;
    interned.n_locations = 1;
    put_interned(self, &interned);
    return id + 1;
}

// ---- Tracks

static void put_process(void *context, uint32_t pid, const char *name) {
    Perfetto__Process process = PERFETTO__PROCESS__INIT;
    SET(process, pid, (int32_t)pid);
    if (*name) SET(process, name, field_of(text_of(name)));
    Perfetto__Track track = PERFETTO__TRACK__INIT;
    SET(track, uuid, PROCESS_UUID(pid));
    track.process = &process;
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.track = &track;
    put_packet(context, &packet);
}

static ProtobufCBinaryData pack_extras(perfetto_writer *self, const export_track *track) {
    const catalog_track *facts = track->facts;
    Perfetto__Extras extras = PERFETTO__EXTRAS__INIT;
    SET(extras, kind, field_of(text_of(track_kinds[facts->kind].name)));
    if (facts->name) SET(extras, name, field_of(text_of(track->name)));
    if (facts->group) SET(extras, group, string_field(self, facts->group));
    if (facts->system) SET(extras, system, string_field(self, facts->system));
    if (facts->label) SET(extras, label, string_field(self, facts->label));
    if (facts->process) SET(extras, pid, catalog_get_process(self->all, facts->process)->pid);
    if (facts->tid) SET(extras, tid, facts->tid);
    if (track->parent) SET(extras, parent_uuid, track->parent);
    return pack(&self->extras, &extras.base);
}

static void put_track(void *context, const export_track *track) {
    perfetto_writer *self = context;
    Perfetto__Track described = PERFETTO__TRACK__INIT;
    Perfetto__Thread thread = PERFETTO__THREAD__INIT;
    Perfetto__Counter counter = PERFETTO__COUNTER__INIT;
    SET(described, uuid, track->id);
    SET(described, parent_uuid, track->parent ? track->parent : PROCESS_UUID(track->pid));
    if (track->facts->kind == TRACK_THREAD && !track->parent) {
        SET(thread, pid, (int32_t)track->pid);
        SET(thread, tid, track->tid);
        SET(thread, name, field_of(text_of(track->name)));
        described.thread = &thread;
    } else {
        SET(described, name, field_of(text_of(track->name)));
    }
    if (track->facts->unit) SET(counter, unit_name, string_field(self, track->facts->unit));
    if (track_kinds[track->facts->kind].form == FORM_SAMPLES) described.counter = &counter;
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.track = &described;
    SET(packet, extras, pack_extras(self, track));
    put_packet(self, &packet);
}

// ---- Events

static void put_event(perfetto_writer *self, Perfetto__Event *event, uint32_t type,
                      const export_track *track, int64_t time) {
    SET(*event, type, type);
    SET(*event, track_uuid, track->id);
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    SET(packet, timestamp, (uint64_t)time);
    if (type == PERFETTO_BEGIN) SET(packet, sequence_flags, PERFETTO_NEEDS_STATE);
    packet.event = event;
    put_packet(self, &packet);
}

static void attach_annotations(perfetto_writer *self, Perfetto__Event *event) {
    self->annotation_list.count = 0;
    for (size_t i = 0; i < self->annotations.count; i++)
        ARRAY_PUSH(self->annotation_list, &self->annotations.items[i]);
    event->annotations = self->annotation_list.items;
    event->n_annotations = self->annotation_list.count;
}

static void annotate(perfetto_writer *self, Perfetto__Event *event, jd_reader list) {
    self->annotations.count = 0;
    for (argument next; argument_next(&list, &next);) {
        Perfetto__Annotation added = PERFETTO__ANNOTATION__INIT;
        SET(added, name_iid, intern_string(self, next.key, TOLD_KEY));
        if (next.type == ARGUMENT_INT) SET(added, integer, next.integer);
        else if (next.type == ARGUMENT_DOUBLE) SET(added, real, next.real);
        else SET(added, text, field_of(next.text));
        ARRAY_PUSH(self->annotations, added);
    }
    attach_annotations(self, event);
}

static void put_begin(void *context, const export_track *track, const export_zone *zone) {
    perfetto_writer *self = context;
    const catalog_site *site = catalog_get_site(self->all, zone->site);
    Perfetto__Event event = PERFETTO__EVENT__INIT;
    uint64_t category = intern_string(self, site->system, TOLD_CATEGORY);
    event.category_iids = &category;
    event.n_category_iids = site->system != 0;
    SET(event, name_iid, intern_string(self, site->name, TOLD_NAME));
    if (site->file || site->function) SET(event, location_iid, intern_location(self, zone->site));
    annotate(self, &event, zone->arguments);
    put_event(self, &event, PERFETTO_BEGIN, track, zone->start);
}

static void put_end(void *context, const export_track *track, const export_zone *zone) {
    Perfetto__Event event = PERFETTO__EVENT__INIT;
    ProtobufCBinaryData category = field_of(text_of(UNFINISHED_CATEGORY));
    event.categories = &category;
    event.n_categories = zone->is_unfinished;
    if (!zone->is_left_open) put_event(context, &event, PERFETTO_END, track, zone->end);
}

static void put_sample(void *context, const export_track *track, trace_sample sample) {
    Perfetto__Event event = PERFETTO__EVENT__INIT;
    if (track_kinds[track->facts->kind].of_integers) SET(event, value, sample.integer);
    else SET(event, double_value, sample.value);
    put_event(context, &event, PERFETTO_COUNTER, track, sample.time);
}

// A flow runs between events there, and between moments here, so each end gets an instant.
static void put_flow(void *context, const trace_flow *flow, const export_track *from,
                     const export_track *to) {
    perfetto_writer *self = context;
    Perfetto__Event event = PERFETTO__EVENT__INIT;
    ProtobufCBinaryData category = field_of(text_of(FLOW_CATEGORY));
    event.categories = &category;
    event.n_categories = 1;
    SET(event, name, string_field(self, flow->name));
    self->flows++;
    event.flows = event.ending_flows = &self->flows;
    event.n_flows = 1;
    put_event(self, &event, PERFETTO_INSTANT, from, flow->start);
    event.n_flows = 0;
    event.n_ending_flows = 1;
    put_event(self, &event, PERFETTO_INSTANT, to, flow->end);
}

static void put_instant(void *context, const export_track *track, const export_instant *instant) {
    perfetto_writer *self = context;
    ProtobufCBinaryData category =
        field_of(text_of(instant->category ? instant->category : BOOKMARK_CATEGORY));
    Perfetto__Event event = PERFETTO__EVENT__INIT;
    event.categories = &category;
    event.n_categories = 1;
    SET(event, name, field_of(text_of(instant->name)));
    self->annotations.count = 0;
    for (size_t i = 0; i < instant->field_count; i++) {
        table_cell value = instant->values[i];
        Perfetto__Annotation added = PERFETTO__ANNOTATION__INIT;
        SET(added, name, field_of(text_of(instant->keys[i])));
        if (value.type == CELL_TEXT) SET(added, text, field_of(text_of(value.text)));
        else if (value.type == CELL_REAL) SET(added, real, value.real);
        else if (value.type == CELL_BOOLEAN) SET(added, truth, value.integer != 0);
        else if (value.type == CELL_UNSIGNED) SET(added, natural, (uint64_t)value.integer);
        else SET(added, integer, value.integer);
        ARRAY_PUSH(self->annotations, added);
    }
    attach_annotations(self, &event);
    put_event(self, &event, PERFETTO_INSTANT, track, instant->time);
}

bool export_perfetto(const export_job *job, jd_error *error) {
    static const export_visitor visitor = {put_process, put_track,   put_begin, put_end,
                                           put_sample,  put_instant, put_flow};
    perfetto_writer self = {.out = job->out, .all = trace_catalog(job->asking->file)};
    Perfetto__Extras extras = PERFETTO__EXTRAS__INIT;
    SET(extras, duration_ns, trace_get_facts(job->asking->file).duration);
    if (is_partial(job)) SET(extras, is_partial, true);
    Perfetto__Packet first = PERFETTO__PACKET__INIT;
    SET(first, timestamp, 0);
    SET(first, sequence_flags, PERFETTO_STATE_CLEARED);
    SET(first, extras, pack(&self.extras, &extras.base));
    put_packet(&self, &first);

    bool is_written = walk_for_export(job, &visitor, &self, error);
    ARRAY_FREE(self.told);
    ARRAY_FREE(self.bytes);
    ARRAY_FREE(self.extras);
    ARRAY_FREE(self.annotations);
    ARRAY_FREE(self.annotation_list);
    return is_written;
}
