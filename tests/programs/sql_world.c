// Fills every table of `judder sql`, with known values and with enough rows to span several blocks.
#include <math.h>
#include <pthread.h>
#include <stdint.h>

#include <judder/judder.h>

enum { FRAMES = 40, JOBS = 250, WORKERS = 2 };

static void run_job(int number) {
    JUDDER_ZONE_WITH(job, "jobs", "job", 0x336699);
    if (number % 4 == 0) judder_zone_int(job, "number", number);
    if (number % 50 == 0) {
        JUDDER_ZONE("Job"); // names that differ only under some collations and affinities
        JUDDER_ZONE("job ");
        JUDDER_ZONE("1.0");
    }
    if (number % 2 == 0) JUDDER_COUNTER_WITH("jobs", "queued", "jobs", number);
}

static void *work(void *flow) {
    judder_thread_name("Worker", "Workers");
    JUDDER_ZONE("shift");
    for (int number = 0; number < JOBS * 4; number++) {
        run_job(number);
        if (number % 100 == 0) judder_flow_end(*(judder_flow *)flow);
    }
    judder_log(JUDDER_LEVEL_DEBUG, "worker done");
    return NULL;
}

static void describe(void) {
    JUDDER_ZONE_WITH(zone, "default", "described", 0);
    judder_zone_int(zone, "least", INT64_MIN);
    judder_zone_int(zone, "most", INT64_MAX);
    judder_zone_double(zone, "ratio", 0.25);
    judder_zone_text(zone, "digits", "007");
    judder_log_text(JUDDER_LEVEL_WARNING, "=1+1,\"\x1b[31m\n");
    judder_bookmark("loaded");
    JUDDER_COUNTER("odd", NAN);
    JUDDER_COUNTER("odd", 1.5);
}

int main(void) {
    judder_thread_name("Main", NULL);
    JUDDER_BEGIN(whole, "whole");
    describe();
    judder_flow flow = judder_flow_begin("kick");
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&workers[i], NULL, work, &flow)) return 1;

    judder_span first = judder_span_begin("Loading", NULL, "level");
    judder_span second = judder_span_begin("Loading", NULL, "music");
    JUDDER_FRAME();
    for (int frame = 0; frame < FRAMES; frame++) {
        JUDDER_BEGIN(update, "update");
        for (int number = 0; number < JOBS; number++) run_job(number);
        judder_log(JUDDER_LEVEL_INFO, "frame %d", frame);
        JUDDER_END(update);
        JUDDER_FRAME();
        if (frame % 10 == 0) JUDDER_FRAME_NAMED("slow");
    }
    judder_span_end(first);
    judder_span_end(second);
    for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
    JUDDER_END(whole);
    judder_span_begin("Loading", NULL, "never ends");
    return 0;
}
