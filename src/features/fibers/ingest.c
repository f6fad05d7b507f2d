// Carries out the switches of a process in order of time, whichever threads have made them. A
// stream waits at each of its switches until then; see ingest/held_words.h.
#include "features/fibers/places.h"
#include "ingest/records.h"
#include "store/events/fiber_runs.h"

enum { SUSPENDED_COLOR = 0xd5d9e0 };

typedef struct {
    int64_t time;
    ingest_stream *stream;
    uint64_t id;
    uint32_t name; // a string of the catalog
} fiber_switch;

typedef struct {
    uint64_t id;         // of the fiber that it runs, or 0
    fiber_place *place;  // of that, or NULL if it has found none
    fiber_place *before; // that of the fiber before, if it was kept only for a lock
    fiber_run run;
    bool shows_run;       // as a zone
    ingest_stream *waste; // for the zones of fibers that have no place; or NULL
} carrier;

typedef struct {
    fiber_places places;
    ARRAY(carrier) carriers;      // by the index of the thread
    ARRAY(fiber_switch) switches; // a heap, with one for each stream that waits
    uint32_t suspended_site;
    fiber_place *marker; // of the last frame. It keeps its track, where `explain` looks for it.
} fiber_reading;

// ---- Zones that tell of switches

static void write_edge(ingest_stream *stream, int64_t time, uint32_t site, edge_kind kind) {
    stream->last = GREATER(stream->last, time);
    writer_edges(stream->from->writer, stream->track, &(edge){stream->last, site, kind}, 1);
}

static void end_suspension(fiber_reading *self, fiber_place *place, int64_t time, edge_kind kind) {
    if (place->is_suspended) write_edge(place->zones, time, self->suspended_site, kind);
    place->is_suspended = false;
    place->zones->last = GREATER(place->zones->last, time);
}

static void begin_suspension(fiber_reading *self, fiber_place *place, int64_t time) {
    size_t depth = place->zones->open.count;
    place->is_suspended = (depth || place == self->marker) && depth < DEPTH_LIMIT;
    if (place->is_suspended) write_edge(place->zones, time, self->suspended_site, EDGE_BEGIN);
    place->zones->last = GREATER(place->zones->last, time);
}

static void show_run(ingest_stream *stream, carrier *thread) {
    const fiber_group *group = thread->place->group;
    ingest *from = stream->from;
    thread->shows_run = stream->open.count < DEPTH_LIMIT;
    if (!thread->shows_run) return;
    write_edge(stream, thread->run.start, group->site, EDGE_BEGIN);
    if (!thread->run.name || thread->run.name == group->name) return;
    trace_argument name = {stream->last, stream->track, (uint32_t)stream->open.count,
                           .key = catalog_add_string(from->catalog, "name"), .type = ARGUMENT_TEXT};
    name.text = catalog_string(from->catalog, thread->run.name);
    writer_argument(from->writer, name);
}

// ---- One switch

// Returns whether it has been given up.
static bool give_up_if_idle(fiber_reading *self, fiber_place *place) {
    if (!place->id || place->is_running || place == self->marker || place->zones->open.count)
        return false;
    FOR_READERS_WITH (has_open, each, self->places.from)
        if (each->reader->has_open(each->state, place->zones->thread)) return false;
    give_up_place(&self->places, place);
    return true;
}

static void note_marker(fiber_reading *self, fiber_place *place, int64_t time) {
    fiber_place *before = self->marker;
    place->zones->has_marked_frame = false;
    self->marker = place;
    if (!before || before == place || before->is_running || before->zones->open.count) return;
    end_suspension(self, before, time, EDGE_CUT);
    give_up_if_idle(self, before);
}

static void leave_fiber(fiber_reading *self, ingest_stream *stream, int64_t time, edge_kind kind) {
    carrier *thread = &self->carriers.items[stream->thread];
    fiber_place *place = thread->place;
    if (thread->before) give_up_if_idle(self, thread->before);
    if (thread->waste) jd_nesting_finish(&thread->waste->nest, 0);
    stream->thread_before = stream->current->thread;
    stream->current = stream;
    thread->id = 0;
    thread->place = thread->before = NULL;
    if (!place) return;

    thread->run.end = GREATER(GREATER(time, thread->run.start), stream->last);
    thread->run.marks_frame = place->zones->has_marked_frame;
    if (thread->run.marks_frame) note_marker(self, place, thread->run.end);
    writer_event(stream->from->writer, &fiber_runs, &thread->run);
    if (thread->shows_run) write_edge(stream, thread->run.end, place->group->site, kind);
    place->is_running = false;
    // Its thread has ended within it.
    if (kind == EDGE_CUT) {
        place->zones->last = GREATER(place->zones->last, thread->run.end);
        jd_nesting_finish(&place->zones->nest, 0);
        return;
    }
    begin_suspension(self, place, thread->run.end);
    if (!give_up_if_idle(self, place) && !place->is_suspended) thread->before = place;
}

static ingest_stream *waste_of(carrier *thread, ingest *from) {
    catalog_diagnose(from->catalog, DIAGNOSTIC_TOO_MANY_THREADS, 1,
                     "zones are left out where over %d fibers had some open at once; call "
                     "judder_fiber_abandon() for those that never go on",
                     FIBER_LIMIT);
    if (!thread->waste) thread->waste = ingest_open_fiber_stream(from, 0);
    return thread->waste;
}

static void enter_fiber(fiber_reading *self, fiber_switch next) {
    ingest_stream *stream = next.stream;
    fiber_place *place = find_place(&self->places, next.id);
    // The thread that ran it last has not told of leaving it.
    if (place && place->is_running) {
        leave_fiber(self, place->zones->carrier, next.time, EDGE_END);
        place = find_place(&self->places, next.id);
    }
    if (!place) place = take_place(&self->places, next.id, next.name, next.time);
    carrier *thread = &self->carriers.items[stream->thread];
    thread->id = next.id;
    thread->place = place;
    stream->current = place ? place->zones : waste_of(thread, stream->from);
    stream->current->carrier = stream;
    if (!place) return;

    thread->run = (fiber_run){GREATER(next.time, stream->last), .thread = stream->track,
                              .fiber = place->zones->track, .name = next.name};
    place->is_running = true;
    end_suspension(self, place, thread->run.start, EDGE_END);
    show_run(stream, thread);
}

static void carry_out(fiber_reading *self, fiber_switch next) {
    ARRAY_COVER(self->carriers, next.stream->thread);
    if (self->carriers.items[next.stream->thread].id == next.id) return;
    leave_fiber(self, next.stream, next.time, EDGE_END);
    if (next.id) enter_fiber(self, next);
}

// ---- In order of time

static void take_switch(const record *event) {
    fiber_reading *self = event->state;
    if (event->stream->flags & STREAM_INTERRUPTS || event->length != FIBER_SWITCH_WORDS - 1) return;
    self->places.from = event->from;
    fiber_switch added = {event->time, event->stream, event->payload[1], string_in(event, 0)};
    ARRAY_PUSH(self->switches, added);
    fiber_switch *heap = self->switches.items;
    size_t at = self->switches.count - 1;
    for (; at && heap[(at - 1) / 2].time > added.time; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static fiber_switch take_earliest(fiber_reading *self) {
    fiber_switch *heap = self->switches.items, earliest = heap[0];
    size_t count = --self->switches.count, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && heap[child + 1].time < heap[child].time) child++;
        if (heap[count].time <= heap[child].time) break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return earliest;
}

static void release_streams(void *state, int64_t time) {
    fiber_reading *self = state;
    while (self->switches.count && self->switches.items[0].time < time) {
        fiber_switch next = take_earliest(self);
        carry_out(self, next);
        ingest_resume_stream(next.stream);
    }
}

// ---- The reader

static void take_abandonment(const record *event) {
    if (event->zones != event->stream) jd_nesting_finish(&event->zones->nest, event->ticks);
}

static void *start_fibers(trace_writer *writer) {
    fiber_reading *self = jd_alloc(1, sizeof *self);
    catalog *all = writer_catalog(writer);
    catalog_site site = {catalog_add_string(all, SUSPENDED_ZONE), .color = SUSPENDED_COLOR};
    site.system = catalog_add_string(all, FIBER_SYSTEM);
    self->suspended_site = catalog_add_site(all, site);
    return self;
}

static void note_close(void *state, ingest_stream *stream, int64_t time) {
    fiber_reading *self = state;
    if (stream->thread < self->carriers.count) leave_fiber(self, stream, time, EDGE_CUT);
}

static void finish_fibers(void *state, int64_t time) {
    fiber_reading *self = state;
    for (size_t i = 0; i < self->places.all.count; i++) {
        end_suspension(self, self->places.all.items[i], time, EDGE_CUT);
        ingest_close_fiber_stream(self->places.all.items[i]->zones, time);
    }
    for (size_t i = 0; i < self->carriers.count; i++)
        if (self->carriers.items[i].waste)
            ingest_close_fiber_stream(self->carriers.items[i].waste, time);
    fiber_places_free(&self->places);
    ARRAY_FREE(self->carriers);
    ARRAY_FREE(self->switches);
    free(self);
}

const record_reader fiber_reader = {
    .types = {[RECORD_FIBER] = {take_switch, FIBER_SWITCH_WORDS - 1},
              [RECORD_NAMED] = {take_abandonment, 1}},
    .name = FIBER_ABANDONED_RECORD,
    .start = start_fibers,
    .note_close = note_close,
    .release_streams = release_streams,
    .finish = finish_fibers,
};
