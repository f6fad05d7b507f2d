// Reports GPU results by hand. Times are microseconds from `base`, which the zone "base" shows.
#include "scenario.h"

static int64_t base;
static judder_gpu_queue graphics, compute;

static int64_t at(int64_t us) { return base + 1000 * us; }

// A result cannot be reported before it has happened.
static void sleep_until(int64_t us) {
    while (judder_now_ns() < at(us)) sleep_ms(1);
}

static void zone(judder_gpu_queue queue, const char *name, int64_t begin, int64_t end) {
    judder_gpu_zone(queue, name, at(begin), at(end));
}

static void open_queues(void) {
    graphics = judder_gpu_queue_create(0, "Graphics");
    compute = judder_gpu_queue_create(0, "Compute");
    judder_thread_name("Main", NULL);
    base = judder_now_ns();
    zone(judder_gpu_queue_create(1, "Base"), "base", 0, 0);
}

static void *wait_on_host(void *fence) {
    judder_thread_name("Waiter", NULL);
    judder_gpu_wait(JUDDER_GPU_HOST, *(judder_gpu_fence *)fence, 1, at(2500));
    return NULL;
}

// Each half is reported before the one that precedes it.
static void fences(long unused) {
    (void)unused;
    sleep_until(4200);
    judder_gpu_fence skips = judder_gpu_fence_create("skips"),
                     shared = judder_gpu_fence_create("shared"),
                     early = judder_gpu_fence_create("early"),
                     namesake = judder_gpu_fence_create("early");
    judder_gpu_signal(compute, skips, 9, at(1900));
    judder_gpu_signal(compute, skips, 5, at(1500));
    judder_gpu_signal(compute, skips, 2, at(1200));
    judder_gpu_wait(graphics, skips, 3, at(1000));
    judder_gpu_wait(graphics, skips, 10, at(1600));
    zone(compute, "blur", 1100, 1200);
    zone(compute, "cull", 1200, 1490);
    judder_gpu_work(compute, at(900), at(1100), at(1500));

    judder_gpu_signal(graphics, shared, 1, at(3000));
    judder_gpu_wait(compute, shared, 1, at(2000));
    judder_gpu_wait(JUDDER_GPU_HOST, shared, 1, at(2200));
    join_thread(start_thread(wait_on_host, &shared));

    judder_gpu_wait(graphics, early, 1, at(4100));
    judder_gpu_wait(graphics, namesake, 1, at(4200));
    judder_gpu_signal(JUDDER_GPU_HOST, early, 1, at(4000));
}

// Frames of 1 ms, the last first, and in each a child both before and after its parent.
static void backwards(long frames) {
    sleep_until(1000 * frames);
    for (long frame = frames - 1; frame >= 0; frame--) {
        zone(graphics, "shadows", 1000 * frame, 1000 * frame + 300);
        zone(graphics, "scene", 1000 * frame, 1000 * frame + 900);
        zone(graphics, "light", 1000 * frame + 300, 1000 * frame + 900);
        judder_gpu_work(graphics, at(1000 * frame - 70), at(1000 * frame), at(1000 * frame + 900));
    }
    zone(compute, "first", 0, 100);
    zone(compute, "astride", 50, 150);
}

// A counter of 21 bits, with ticks of nominally 10 ns, which wraps every 21 ms.
static uint64_t drifting_ticks(int64_t us, long ppm) {
    return (uint64_t)(0x1ff000 + us * 100 + us * ppm / 10000) & 0x1fffff;
}

// Frame k has a zone from 2 k + 0.25 to 2 k + 1.5 ms, which is read three frames late.
static void drifting(long ppm) {
    judder_gpu_clock *clock = judder_gpu_clock_create(graphics, 10, 21);
    sleep_until(206000);
    for (int64_t frame = 0; frame < 103; frame++) {
        int64_t now = 2000 * frame, early = frame * 7 % 5, late = frame * 3 % 4;
        judder_gpu_clock_calibrate(clock, drifting_ticks(now, ppm), at(now - early),
                                   at(now + late));
        if (frame < 3) continue;
        int64_t begin = judder_gpu_clock_ns(clock, drifting_ticks(now - 5750, ppm)),
                end = judder_gpu_clock_ns(clock, drifting_ticks(now - 4500, ppm));
        judder_gpu_zone(graphics, "pass", begin, end);
    }
    judder_gpu_clock_destroy(clock);
}

static void mistakes(long unused) {
    (void)unused;
    judder_gpu_queue no_queue = {0};
    judder_gpu_fence no_fence = {0}, fence = judder_gpu_fence_create(NULL);
    zone(no_queue, "ignored", 0, 1);
    judder_gpu_wait(no_queue, fence, 1, at(0));
    judder_gpu_wait(graphics, no_fence, 1, at(0));
    REQUIRE(judder_gpu_clock_ns(NULL, 5) == 0);

    zone(graphics, "reversed", 2, 1);
    judder_gpu_zone(graphics, "raw", INT64_MIN, INT64_MAX);
    judder_gpu_signal(graphics, fence, 1, INT64_MAX);
    zone(JUDDER_GPU_HOST, "on a thread", 0, 1);
    judder_gpu_clock *clock = judder_gpu_clock_create(graphics, 1, 0);
    REQUIRE(judder_gpu_clock_ns(clock, 5) == 0);
    judder_gpu_clock_destroy(clock);
    judder_gpu_lost(graphics, 7);
    zone(judder_gpu_queue_create(-1, NULL), NULL, 0, 1);
}

// Reports a stall on handles that it made while nothing recorded. Then, with `waits` 0, it switches
// the system on; and else it prints "ready" and waits for a recorder.
static void late(long waits) {
    judder_gpu_fence fence = judder_gpu_fence_create("old fence");
    REQUIRE(!judder_gpu_is_recording());
    puts("ready");
    fflush(stdout);
    if (!waits) judder_system_switch("gpu", 1);
    for (int tries = 0; !judder_gpu_is_recording(); tries++) {
        REQUIRE(tries < 60000);
        sleep_ms(2);
    }
    base = judder_now_ns();
    sleep_until(2000);
    zone(graphics, "pass", 1000, 2000);
    judder_gpu_signal(graphics, fence, 8, at(2000));
    judder_gpu_wait(compute, fence, 8, at(1500));
}

// Each even frame has another verdict. What fills it reaches into the odd ones beside it, so that
// it is full however the thread is scheduled.
static void verdicts(long unused) {
    (void)unused;
    int64_t before[8], after[8];
    for (int mark = 0; mark < 8; mark++) {
        before[mark] = judder_now_ns() - 10000;
        JUDDER_FRAME();
        after[mark] = judder_now_ns() + 10000;
        sleep_ms(1);
    }
    judder_gpu_work(graphics, before[2], before[2], after[3]);

    judder_gpu_fence upload = judder_gpu_fence_create("upload");
    judder_gpu_wait(JUDDER_GPU_HOST, upload, 1, before[4]);
    judder_gpu_signal(compute, upload, 1, after[5]);

    // Its bound is a nanosecond or two at first, and a minute for the last frame.
    judder_gpu_clock *exact = judder_gpu_clock_create(graphics, 1, 0),
                     *vague = judder_gpu_clock_create(graphics, 1, 0);
    judder_gpu_clock_calibrate(exact, 0, before[0], before[0]);
    judder_gpu_clock_calibrate(vague, 0, before[6] - 60000000000, before[6] + 60000000000);
    REQUIRE(judder_gpu_clock_ns(exact, 0) == before[0]);
    REQUIRE(judder_gpu_clock_ns(vague, 0) == before[6]);
    judder_gpu_clock_destroy(exact);
    judder_gpu_clock_destroy(vague);
}

// For the viewer. In each frame of 10 ms, Graphics stalls from 2 to 5 ms on Compute.
static void stalling(long frames) {
    sleep_until(10000 * frames);
    judder_gpu_fence culled = judder_gpu_fence_create("culled"),
                     drawn = judder_gpu_fence_create("drawn");
    for (long frame = 0; frame < frames; frame++) {
        int64_t t = 10000 * frame;
        judder_gpu_work(compute, at(t), at(t + 1000), at(t + 5500));
        zone(compute, "async", t + 1000, t + 5500);
        zone(compute, "cull", t + 1500, t + 5000);
        judder_gpu_signal(compute, culled, (uint64_t)frame + 1, at(t + 5000));
        judder_gpu_work(graphics, at(t), at(t + 500), at(t + 2000));
        zone(graphics, "shadows", t + 500, t + 1500);
        judder_gpu_wait(graphics, culled, (uint64_t)frame + 1, at(t + 2000));
        judder_gpu_work(graphics, at(t + 250), at(t + 5100), at(t + 9000));
        zone(graphics, "scene", t + 5200, t + 8900);
        zone(graphics, "opaque", t + 5300, t + 7500);
        judder_gpu_signal(graphics, drawn, (uint64_t)frame + 1, at(t + 9000));
    }
}

static void early(long unused) {
    (void)unused;
    sleep_until(1000);
    zone(graphics, "over", -50000000, -40000000);
    zone(graphics, "across", -30000000, 1000);
}

// Times from a clock that is so many milliseconds ahead, in a frame that the queue fills.
static void skewed(long ms) {
    int64_t before = judder_now_ns();
    judder_gpu_work(graphics, before, before, before);
    JUDDER_FRAME();
    sleep_ms(2);
    JUDDER_FRAME();
    int64_t skew = ms * 1000000;
    judder_gpu_work(graphics, before, before + skew, judder_now_ns() + skew);
}

// Each frame has a batch of no length, but for the third of five, whose batch is lost.
static void untimed(long unused) {
    (void)unused;
    JUDDER_FRAME();
    for (int frame = 0; frame < 5; frame++) {
        sleep_ms(1);
        int64_t now = judder_now_ns();
        if (frame == 2) judder_gpu_lost(graphics, 1);
        else judder_gpu_work(graphics, now, now, now);
        sleep_ms(1);
        JUDDER_FRAME();
    }
}

// Waits for a value that the fence reached while the system was off.
static void missed_signal(long unused) {
    (void)unused;
    judder_gpu_fence fence = judder_gpu_fence_create("frames");
    judder_gpu_signal(graphics, fence, 1, judder_now_ns());
    judder_system_switch("gpu", 0);
    judder_gpu_signal(graphics, fence, 2, judder_now_ns());
    judder_system_switch("gpu", 1);
    sleep_ms(1);
    judder_gpu_wait(compute, fence, 2, judder_now_ns());
    sleep_ms(1);
    judder_gpu_signal(graphics, fence, 3, judder_now_ns());
    judder_gpu_wait(compute, fence, 4, judder_now_ns());
    judder_gpu_signal(graphics, fence, 5, judder_now_ns());
}

static void high_values(long unused) {
    (void)unused;
    judder_gpu_fence fence = judder_gpu_fence_create("high");
    sleep_until(2);
    judder_gpu_wait(compute, fence, UINT64_C(1) << 63, at(1));
    judder_gpu_signal(graphics, fence, UINT64_MAX, at(2));
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"fences", fences},
        {"backwards", backwards},
        {"drifting", drifting},
        {"mistakes", mistakes},
        {"late", late},
        {"verdicts", verdicts},
        {"stalling", stalling},
        {"early", early},
        {"skewed", skewed},
        {"untimed", untimed},
        {"missed-signal", missed_signal},
        {"high-values", high_values},
        {0},
    };
    open_queues();
    return play_scenario(all, argc, argv);
}
