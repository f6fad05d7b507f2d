#include "support/gpu_stage.h"

#include <sys/mman.h>

#include "support/property.h"

gpu_stage stage_begin(void) {
    gpu_stage self = {.memory = memfd_create("trace", 0)};
    self.writer = writer_create(self.memory, (writer_options){.block_items = 32});
    catalog *all = self.all = writer_catalog(self.writer);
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
    writer_note(self->writer, TRACK_FENCES,
                (trace_note){time, time, track, .depth = fence, .tag = action, .value = value});
}

void stage_read(gpu_stage *self) {
    assert_int_equal(writer_close(self->writer, 0).error, 0);
    trace *file = trace_open_file(self->memory, "staged", (trace_options){0}, &(jd_error){0});
    assert_non_null(file);
    self->asking = query_start(file, NULL);
}

void stage_end(gpu_stage *self) {
    trace *file = self->asking.file;
    query_end(&self->asking);
    trace_close(file);
}
