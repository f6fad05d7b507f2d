#include "standin_gpu.h"

#include <time.h>

#include "load.h"

#define MS INT64_C(1000000)

enum { FRAMES = 60, BATCH_LIMIT = 4096, BATCH_MS = 5 };

typedef struct {
    const char *name;
    int64_t offset_ns;   // of written timestamps from calibrations
    double period_ratio; // of the true period to the stated one; 0 means 1
    int restart_every;   // frames
    unsigned zeros;      // a bit for each stamp_place that reads 0 in every tenth frame
    bool waits_in_reads; // for the queue to be idle
} clock_fault;

static const clock_fault faults[] = {
    {"sound", .offset_ns = 0},
    {"ahead", .offset_ns = 11850 * MS},
    {"behind", .offset_ns = -11850 * MS},
    {"a-little-ahead", .offset_ns = 3 * MS},
    {"a-little-behind", .offset_ns = -3 * MS},
    {"restart", .restart_every = FRAMES / 2 + 1},
    {"restarts", .restart_every = 7},
    {"zero-begins", .zeros = 1 << BATCH_BEGIN | 1 << ZONE_BEGIN},
    {"zero-ends", .zeros = 1 << ZONE_END | 1 << BATCH_END},
    {"zero-zones", .zeros = 1 << ZONE_BEGIN | 1 << ZONE_END},
    {"long-ticks", .period_ratio = 52.083},
    {"short-ticks", .period_ratio = 0.25},
    {"waiting-reads", .waits_in_reads = true},
};

typedef struct {
    int frame; // -1 if it has no work
    uint64_t begin, end;
} batch_state;

static clock_fault fault;
static bool has_calibration;
static double true_tick_ns;
static int64_t counter_started;

static batch_state batches[BATCH_LIMIT];
static int submitted, done, frames_submitted;

void gpu_start(int argc, char **argv, double tick_ns) {
    for (size_t i = 0; argc > 1 && i < sizeof faults / sizeof *faults; i++)
        if (strcmp(argv[1], faults[i].name) == 0) fault = faults[i];
    CHECK(fault.name);
    has_calibration = argc < 3;
    true_tick_ns = fault.period_ratio > 0 ? tick_ns * fault.period_ratio : tick_ns;
    counter_started = judder_now_ns() - 100000 * MS;
    judder_thread_name("Main", NULL);
}

// ---- The counter

static uint64_t ticks_at(int64_t time) {
    return (uint64_t)((double)(time - counter_started) / true_tick_ns);
}

bool gpu_has_calibration(void) { return has_calibration; }

uint64_t gpu_ticks_now(void) { return ticks_at(judder_now_ns()); }

static uint64_t write_timestamp(void) { return ticks_at(judder_now_ns() + fault.offset_ns); }

// ---- Batches

// The oldest batch that is not done begins, and those without work end at once.
static void start_batches(uint64_t ticks) {
    for (; done < submitted; done++) {
        batches[done].begin = ticks;
        if (batches[done].frame >= 0) return;
        batches[done].end = ticks;
    }
}

int gpu_submit(bool has_work) {
    CHECK(submitted < BATCH_LIMIT);
    int batch = submitted++;
    batches[batch].frame = has_work ? frames_submitted++ : -1;
    if (batch == done) start_batches(write_timestamp());
    return batch;
}

static void sleep_ms(long ms) {
    struct timespec left = {0, ms * MS};
    while (nanosleep(&left, &left) != 0) continue;
}

static void run_batch(void) {
    int frame = batches[done].frame;
    if (fault.restart_every && frame && frame % fault.restart_every == 0)
        counter_started = judder_now_ns();
    sleep_ms(BATCH_MS);
    char name[32];
    snprintf(name, sizeof name, "end %d", frame);
    JUDDER_ZONE_DYNAMIC(zone, "truth", name);
    uint64_t ticks = write_timestamp();
    batches[done++].end = ticks;
    start_batches(ticks);
}

bool gpu_is_done(int batch) { return batch < done; }

void gpu_wait(int batch) {
    while (!gpu_is_done(batch)) run_batch();
}

void gpu_wait_idle(void) { gpu_wait(submitted - 1); }

void gpu_prepare_read(void) {
    if (fault.waits_in_reads) gpu_wait_idle();
}

uint64_t gpu_timestamp(int batch, stamp_place place) {
    if (batches[batch].frame % 10 == 5 && fault.zeros >> place & 1) return 0;
    return place == BATCH_BEGIN || place == ZONE_BEGIN ? batches[batch].begin : batches[batch].end;
}

// ---- The program

void gpu_run(const standin_renderer *renderer) {
    for (int frame = 0; frame < FRAMES + 2; frame++) {
        if (frame >= 2) renderer->wait(frame - 2);
        if (frame >= 2) renderer->collect();
        if (frame >= FRAMES) continue;
        char name[32];
        snprintf(name, sizeof name, "pass %d", frame);
        renderer->submit(frame, name);
        JUDDER_FRAME();
    }
}
