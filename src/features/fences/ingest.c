// Takes the signals and waits of one process.
#include "ingest/gpu_records.h"

static void take_fence(const record *event) {
    trace_note note = {.track = gpu_actor_of(event)};
    if (!note.track) return;
    note.time = note.end = time_in(event, 1);
    note.name = string_in(event, 2);
    note.depth = (uint32_t)event->payload[3];
    note.value = event->payload[4];
    note.tag = event->type == RECORD_GPU_SIGNAL ? FENCE_SIGNAL : FENCE_WAIT;
    if (note.tag == FENCE_WAIT && event->from->facts.has_past) note.tag = FENCE_WAIT_WITH_PAST;
    catalog_track actor = *catalog_get_track(event->from->catalog, note.track);
    if (!actor.has_fences++) catalog_set_track(event->from->catalog, note.track, actor);
    writer_note(event->from->writer, TRACK_FENCES, note);
}

const record_reader fence_reader = {
    .types = {[RECORD_GPU_SIGNAL] = {take_fence, 5}, [RECORD_GPU_WAIT] = {take_fence, 5}},
};
