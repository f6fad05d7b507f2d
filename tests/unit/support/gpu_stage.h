// A trace with two queues and a thread, which a test writes and then queries.
#ifndef JUDDER_TESTS_GPU_STAGE_H
#define JUDDER_TESTS_GPU_STAGE_H

#include "store/query.h"
#include "support/written.h"

typedef struct {
    written_trace made;
    catalog *all; // the writer's
    uint32_t site, thread, frames, graphics, compute;
    query asking; // once it is read
} gpu_stage;

// Its blocks are small, so that a few items make an index.
gpu_stage stage_begin(void);
uint32_t stage_track_under(gpu_stage *self, uint32_t parent, track_kind kind);
void stage_fence(gpu_stage *self, fence_action action, uint32_t track, uint32_t fence,
                 uint64_t value, int64_t time);
void stage_read(gpu_stage *self);
void stage_end(gpu_stage *self);

#endif
