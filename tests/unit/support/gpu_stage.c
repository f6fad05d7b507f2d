#include "support/gpu_stage.h"

gpu_stage stage_begin(void) {
    gpu_stage self = {.made = start_writing((writer_options){.block_items = 32})};
    catalog *all = self.all = writer_catalog(self.made.writer);
    self.site = catalog_add_named_site(all, "zone");
    self.thread = catalog_add_track(all, (catalog_track){.kind = TRACK_THREAD, .tid = 7});
    self.frames = catalog_add_track(all, (catalog_track){.kind = TRACK_FRAMES, .tid = 7});
    self.graphics = stage_track_under(&self, 0, TRACK_GPU);
    self.compute = stage_track_under(&self, 0, TRACK_GPU);
    return self;
}

uint32_t stage_track_under(gpu_stage *self, uint32_t parent, track_kind kind) {
    return catalog_add_track(self->all, (catalog_track){.kind = kind, .parent = parent});
}

void stage_fence(gpu_stage *self, fence_action action, uint32_t track, uint32_t fence,
                 uint64_t value, int64_t time) {
    writer_event(self->made.writer, &fence_actions,
                 &(fence_record){time, track, action, .fence = fence, .value = value});
}

void stage_read(gpu_stage *self) {
    self->asking = query_start(finish_writing(&self->made, 0), NULL);
}

void stage_end(gpu_stage *self) {
    trace *file = self->asking.file;
    query_end(&self->asking);
    trace_close(file);
}
