// A few frames with something on every kind of track, for exports and cuts to keep.
#include <stddef.h>

#include <judder/judder.h>

enum { FRAMES = 4 };

// A clock may be so coarse that two events in a row get one time.
static int64_t later(void) {
    int64_t start = judder_now_ns(), now;
    while ((now = judder_now_ns()) < start + 2000) {
    }
    return now;
}

static void simulate(int frame) {
    static judder_lock world = JUDDER_LOCK_INITIALIZER("world");
    JUDDER_BEGIN_IN(zone, "physics", "simulate");
    judder_zone_int(zone, "frame", frame);
    judder_lock_waiting(&world);
    later();
    judder_lock_acquired(&world);
    JUDDER_COUNTER("energy", frame / 3.0);
    JUDDER_VALUE_ADD("physics", "contacts", 1, frame);
    judder_log(JUDDER_LEVEL_WARNING, "frame %d", frame);
    later();
    judder_lock_releasing(&world);
    JUDDER_END(zone);
}

static void render(judder_gpu_queue queue, judder_gpu_fence rendered, int frame) {
    JUDDER_ZONE("render");
    int64_t submit = later(), begin = later(), end = later();
    judder_gpu_work(queue, submit, begin, end);
    judder_gpu_zone(queue, "shadows", begin, end);
    judder_gpu_wait(JUDDER_GPU_HOST, rendered, (uint64_t)frame + 1, begin);
    judder_gpu_signal(queue, rendered, (uint64_t)frame + 1, end);
    judder_gpu_frequency(0, 1e8 * (1 + frame % 2), 0.5, end);
    later();
}

int main(void) {
    judder_thread_name("Main", NULL);
    judder_gpu_queue queue = judder_gpu_queue_create(0, "Graphics");
    judder_gpu_fence loaded = judder_gpu_fence_create("loaded");
    judder_gpu_fence rendered = judder_gpu_fence_create("rendered");
    JUDDER_BEGIN(session, "session");
    judder_zone_text(session, "level", "cave");
    JUDDER_BEGIN(start, "start up");
    JUDDER_COUNTER("players", 4);
    judder_bookmark("ready");
    judder_gpu_signal(JUDDER_GPU_HOST, loaded, 1, later());
    JUDDER_END(start);

    for (int frame = 0; frame <= FRAMES; frame++) {
        later();
        JUDDER_FRAME();
        judder_gpu_wait(queue, loaded, 1, later());
        judder_span span = judder_span_begin("Assets", "loading", "stream");
        judder_flow flow = judder_flow_begin("hand over");
        simulate(frame);
        later();
        judder_flow_end(flow);
        render(queue, rendered, frame);
        judder_span_end(span);
    }
    JUDDER_END(session);
    return 0;
}
