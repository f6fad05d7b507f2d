// Takes the signals and waits of one process.
#include "ingest/gpu_records.h"

static void take_fence(const record *event) {
    fence_record row = {.track = gpu_actor_of(event)};
    if (!row.track) return;
    row.time = time_in(event, 1);
    row.name = string_in(event, 2);
    row.fence = (uint32_t)event->payload[3];
    row.value = event->payload[4];
    row.action = event->type == RECORD_GPU_SIGNAL ? FENCE_SIGNAL : FENCE_WAIT;
    if (row.action == FENCE_WAIT && event->from->facts.has_past) row.action = FENCE_WAIT_WITH_PAST;
    catalog_track actor = *catalog_get_track(event->from->catalog, row.track);
    if (!actor.has_fences++) catalog_set_track(event->from->catalog, row.track, actor);
    writer_event(event->from->writer, &fence_actions, &row);
}

const record_reader fence_reader = {
    .types = {[RECORD_GPU_SIGNAL] = {take_fence, 5}, [RECORD_GPU_WAIT] = {take_fence, 5}},
};
