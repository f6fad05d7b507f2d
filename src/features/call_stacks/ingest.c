// Takes the stacks that a process attaches to its zones and messages.
#include "features/call_stacks/rows.h"
#include "record/own_stacks/stack_reader.h"

typedef struct {
    stack_reader stacks;
    // For each stream, the frame that its next message gets, or 0. A thread has two places, of
    // which the second is for its signal handlers.
    ARRAY(uint32_t) for_messages;
} call_stack_reading;

static uint32_t *frame_for_message(call_stack_reading *self, const ingest_stream *stream) {
    size_t place = place_of_stream(stream);
    ARRAY_COVER(self->for_messages, place);
    return &self->for_messages.items[place];
}

static void attach_to_zone(call_stack_reading *self, const record *event, uint32_t frame) {
    const ingest_stream *zones = event->zones;
    int depth = jd_nesting_find(&zones->nest, (uint32_t)event->payload[0]);
    if (depth < 0 && !zones->nest.evicted_sites && !misses_begins(event->stream))
        ingest_blame_zone(event->from, DIAGNOSTIC_STRAY_ARGUMENT, site_in(event, 0),
                          "was given a stack after its end, or on another thread");
    if (depth < 0 || !frame) return;
    stack_of_zone row = {zones->open.items[depth].start, zones->track, .depth = (uint32_t)depth};
    row.owner = writer_open_zone_owner(event->from->writer, row.track, row.start);
    write_when_named(self->stacks.names, frame, &zone_stack_events, &row);
}

static void take_call_stack(const record *event) {
    call_stack_reading *self = event->state;
    uint32_t frame = read_own_stack(&self->stacks, event->from, (uint32_t)event->payload[1]);
    if (event->payload[0]) attach_to_zone(self, event, frame);
    else *frame_for_message(self, event->stream) = frame;
}

static void attach_to_message(void *state, const record *event) {
    call_stack_reading *self = state;
    uint32_t *frame = frame_for_message(self, event->stream);
    if (!*frame) return;
    stack_of_message row = {event->time, .thread = event->stream->track};
    write_when_named(self->stacks.names, *frame, &message_stack_events, &row);
    *frame = 0;
}

// The message may have been lost, and the next one is not to get its stack.
static void forget_at_gap(void *state, uint32_t thread, int64_t since) {
    (void)since;
    call_stack_reading *self = state;
    size_t own = 2 * (size_t)thread;
    for (size_t place = own; place < LESSER(own + 2, self->for_messages.count); place++)
        self->for_messages.items[place] = 0;
}

static void *start_call_stacks(trace_writer *writer) {
    (void)writer;
    return jd_alloc(1, sizeof(call_stack_reading));
}

static void settle_call_stacks(void *state, int64_t time) {
    (void)time;
    call_stack_reading *self = state;
    if (self->stacks.names) continue_naming(self->stacks.names);
}

static void finish_call_stacks(void *state, int64_t time) {
    (void)time;
    call_stack_reading *self = state;
    stack_reader_free(&self->stacks);
    ARRAY_FREE(self->for_messages);
    free(self);
}

const record_reader call_stack_reader = {
    .types = {[RECORD_CALL_STACK] = {take_call_stack, 2}},
    .start = start_call_stacks,
    .note_gap = forget_at_gap,
    .note_message = attach_to_message,
    .settle = settle_call_stacks,
    .finish = finish_call_stacks,
};
