// Every call of the client API. The tests build this as C11 and as C++11.
#include <pthread.h>

#include <judder/judder.h>

static judder_span loading;
static judder_flow submitted;

static void named_after_me(void) { JUDDER_FUNCTION(); }

static void zones(void) {
    JUDDER_ZONE("outer");
    named_after_me();
    {
        JUDDER_ZONE_IN("render", "shadows");
        JUDDER_BEGIN(load, "load");
        JUDDER_END(load);
    }
    JUDDER_BEGIN_IN(mix, "audio", "mix");
    JUDDER_BEGIN_WITH(filter, "audio", "filter", 0x00ff00);
    JUDDER_END(filter);
    JUDDER_END(mix);
    // clang-format off
    JUDDER_ZONE("left"); JUDDER_ZONE("right");
    // clang-format on
}

// One buffer holds each name in turn, so names have to be told apart by content.
static void dynamic_zones(void) {
    char name[] = "level ?";
    for (int i = 0; i < 3; i++) {
        name[6] = i == 1 ? 'b' : 'a';
        JUDDER_ZONE_DYNAMIC(level, "script", name);
    }
    JUDDER_BEGIN_DYNAMIC(manual, "script", name);
    name[6] = '!';
    JUDDER_END(manual);
}

static void arguments(void) {
    JUDDER_ZONE_WITH(draw, "render", "draw", 0xff0000);
    judder_zone_int(draw, "least", INT64_MIN);
    judder_zone_double(draw, "scale", 0.25);
    judder_zone_color(draw, 0x123456);
    JUDDER_ZONE_WITH(bind, "render", "bind", 0xff0000);
    judder_zone_text(draw, "mesh", "teapot");
    judder_zone_int(bind, "slot", 3);
}

static void frames_and_counters(void) {
    for (int frame = 0; frame < 4; frame++) {
        JUDDER_FRAME();
        if (frame % 2) JUDDER_FRAME_NAMED("physics");
        JUDDER_COUNTER("bodies", frame * 10);
    }
    JUDDER_COUNTER_IN("audio", "voices", -1.5f);
    JUDDER_COUNTER_WITH("memory", "heap", "bytes", UINT64_C(1) << 40);
}

static void messages(void) {
    judder_log(JUDDER_LEVEL_DEBUG, "%d of %s", 1, "many");
    judder_log(JUDDER_LEVEL_INFO, "plain");
    judder_log_text(JUDDER_LEVEL_WARNING, "100%s");
    judder_log_text(JUDDER_LEVEL_ERROR, JUDDER_NULL_);
    judder_bookmark("level loaded");
}

static void *work(void *result) {
    judder_thread_name("Worker 1", "Workers");
    JUDDER_ZONE("job");
    judder_flow_end(submitted);
    judder_span_end(loading);
    judder_span_end(judder_thread_span_begin("Decoder", JUDDER_NULL_, "decode"));
    return result;
}

static int spans_and_flows(void) {
    static judder_span no_span;
    static judder_flow no_flow;
    judder_span_end(no_span);
    judder_flow_end(no_flow);

    JUDDER_ZONE("submit");
    loading = judder_span_begin("Assets", "io", "texture");
    const judder_span overlapping = judder_span_begin("Assets", "io", "sound");
    submitted = judder_flow_begin("submitted");
    pthread_t worker;
    const int failure =
        pthread_create(&worker, JUDDER_NULL_, work, &loading) || pthread_join(worker, JUDDER_NULL_);
    judder_span_end(overlapping);
    judder_flow_end(submitted);
    return failure;
}

static void gpu_results(int64_t now) {
    const judder_gpu_queue queue = judder_gpu_queue_create(0, "Graphics");
    const judder_gpu_fence fence = judder_gpu_fence_create("drawn");
    judder_gpu_clock *clock = judder_gpu_clock_create(queue, 1.5, 36);
    judder_gpu_clock_calibrate(clock, 100, now, now);
    const int64_t end = judder_gpu_clock_ns(clock, 1100);
    if (judder_gpu_is_recording()) judder_gpu_zone(queue, "blur", now, end);
    judder_gpu_work(queue, now, now, end);
    judder_gpu_signal(queue, fence, 1, end);
    judder_gpu_wait(JUDDER_GPU_HOST, fence, 1, now);
    const uint64_t ticks[2] = {100, 101};
    int64_t times[2];
    if (judder_gpu_clock_convert(clock, ticks, now, judder_now_ns(), times))
        judder_gpu_settle(queue, times[0]);
    judder_gpu_lost(queue, 0);
    judder_gpu_clock_destroy(clock);
}

int main(void) {
    const int64_t before = judder_now_ns();
    judder_thread_name("Main", JUDDER_NULL_);
    zones();
    dynamic_zones();
    arguments();
    frames_and_counters();
    messages();
    gpu_results(judder_now_ns());
    return spans_and_flows() || judder_now_ns() < before;
}
