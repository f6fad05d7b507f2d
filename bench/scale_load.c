// Makes FRAMES frames that each have the same number of one KIND of thing, so that a run with ten
// times the frames has ten times as many, and begins as the shorter one does.
//
//     scale_load fences|locks|counters|messages|threads FRAMES
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <judder/judder.h>

enum { EVENTS_PER_FRAME = 1000, THREADS_PER_FRAME = 10 };

static judder_gpu_queue graphics, compute;
static judder_gpu_fence steps, uploaded, finished;
static judder_lock lock;

static int64_t spin(int64_t ns) {
    int64_t start = judder_now_ns();
    while (judder_now_ns() < start + ns) continue;
    return start;
}

// Besides short stalls there is one that lasts the whole run, and a value that is awaited long
// after its signal. Neither may make a query read more.
static void make_fences(long number) {
    int64_t start = spin(300);
    judder_gpu_zone(compute, "pass", start, start + 200);
    judder_gpu_wait(graphics, steps, (uint64_t)number + 1, start);
    judder_gpu_signal(compute, steps, (uint64_t)number + 1, start + 200);
    if (number == 0) judder_gpu_wait(compute, finished, 1, start);
    if (number == 0) judder_gpu_signal(compute, uploaded, 1, start);
    if (number % EVENTS_PER_FRAME == 1) judder_gpu_wait(graphics, uploaded, 1, start);
}

static void make_locks(long number) {
    (void)number;
    judder_lock_waiting(&lock);
    spin(300);
    judder_lock_acquired(&lock);
    judder_lock_releasing(&lock);
}

static void make_counters(long number) {
    JUDDER_COUNTER("level", (double)(number % 977));
    JUDDER_VALUE_ADD("game", "steps", 1);
}

static void make_messages(long number) { judder_log(JUDDER_LEVEL_INFO, "step %ld", number); }

static void *run_job(void *number) {
    JUDDER_ZONE("job");
    judder_lock own = judder_lock_create("job");
    judder_lock_acquired(&own);
    JUDDER_VALUE_SET("game", "number", *(const long *)number);
    judder_lock_releasing(&own);
    return NULL;
}

static void make_threads(long number) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_job, &number) != 0) exit(1);
    pthread_join(thread, NULL);
}

static const struct {
    const char *name;
    void (*make)(long number);
    long per_frame;
} kinds[] = {
    {"fences", make_fences, EVENTS_PER_FRAME},     {"locks", make_locks, EVENTS_PER_FRAME},
    {"counters", make_counters, EVENTS_PER_FRAME}, {"messages", make_messages, EVENTS_PER_FRAME},
    {"threads", make_threads, THREADS_PER_FRAME},  {0},
};

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    size_t kind = 0;
    while (kinds[kind].name && strcmp(kinds[kind].name, argv[1]) != 0) kind++;
    if (!kinds[kind].name) return 2;
    graphics = judder_gpu_queue_create(0, "graphics");
    compute = judder_gpu_queue_create(0, "compute");
    steps = judder_gpu_fence_create("steps");
    uploaded = judder_gpu_fence_create("uploaded");
    finished = judder_gpu_fence_create("finished");
    lock = judder_lock_create("world");

    long number = 0;
    for (long frames = strtol(argv[2], NULL, 10); frames > 0; frames--) {
        JUDDER_FRAME();
        JUDDER_ZONE("update");
        for (long i = 0; i < kinds[kind].per_frame; i++) kinds[kind].make(number++);
    }
    JUDDER_FRAME();
    if (kinds[kind].make == make_fences) judder_gpu_signal(graphics, finished, 1, judder_now_ns());
    return 0;
}
