// Fibers. Most are state machines, which need no stacks and so suit the sanitizers.
#include <judder/judder.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#include "scenario.h"

static char **words;

enum { THREADS = 4 };

static pthread_barrier_t all_threads;

static void on_all_threads(void *(*run)(void *)) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_threads, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) threads[i] = start_thread(run, NULL);
    for (int i = 0; i < THREADS; i++) join_thread(threads[i]);
}

static void leave_fiber(void) { judder_fiber_switch(JUDDER_NO_FIBER); }

// ---- Jobs that go from thread to thread at random

enum { JOBS = 40, STEPS = 300, DEEPEST = 6 };

typedef struct {
    judder_fiber fiber;
    unsigned random;
    int steps, depth;
    judder_zone open[DEEPEST];
    ucontext_t context, *scheduler;
} job;

static job jobs[JOBS], *ready[JOBS];
static size_t ready_count;
static long begun_at_depth[DEEPEST], runs;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

// Puts one back, unless that is NULL, and takes another. At first the threads keep in step, so that
// none does all the work.
static job *exchange_job(job *paused) {
    static _Thread_local int turns;
    if (turns++ < STEPS / 10) pthread_barrier_wait(&all_threads);
    pthread_mutex_lock(&queue_lock);
    if (paused) ready[ready_count++] = paused;
    job *next = NULL;
    if (ready_count) {
        size_t at = (size_t)rand_r(&ready[0]->random) % ready_count;
        next = ready[at];
        ready[at] = ready[--ready_count];
        runs++;
    }
    pthread_mutex_unlock(&queue_lock);
    return next;
}

static void take_step(job *self) {
    self->steps++;
    if (self->depth == DEEPEST || (self->depth && rand_r(&self->random) % 2)) {
        self->depth--;
        judder_zone_int(self->open[self->depth], "job", self - jobs);
        JUDDER_END(self->open[self->depth]);
        return;
    }
    JUDDER_BEGIN(zone, "step");
    judder_zone_int(zone, "job", self - jobs);
    __atomic_fetch_add(&begun_at_depth[self->depth], 1, __ATOMIC_RELAXED);
    self->open[self->depth++] = zone;
}

static bool is_done(const job *self) { return self->steps >= STEPS && !self->depth; }

static void *run_machines(void *unused) {
    JUDDER_ZONE("scheduler");
    for (job *next = NULL; (next = exchange_job(next));) {
        judder_fiber_switch(next->fiber);
        do take_step(next);
        while (!is_done(next) && rand_r(&next->random) % 3);
        leave_fiber();
        if (is_done(next)) next = NULL;
    }
    return unused;
}

static void make_jobs(long seed) {
    for (job *each = jobs; each < jobs + JOBS; each++) {
        each->fiber = judder_fiber_at(each, "job");
        each->random = (unsigned)(seed + (each - jobs));
        ready[ready_count++] = each;
    }
}

static void play_migrating(long seed) {
    make_jobs(seed);
    on_all_threads(run_machines);
    printf("%ld", runs);
    for (int depth = 0; depth < DEEPEST; depth++) printf(" %ld", begun_at_depth[depth]);
}

// ---- The same with stacks, so that one function is on several threads in turn

static void run_on_stack(int number) {
    job *self = &jobs[number];
    {
        JUDDER_ZONE("whole");
        for (int i = 0; i < STEPS; i++) {
            JUDDER_ZONE("part");
            leave_fiber();
            swapcontext(&self->context, self->scheduler);
        }
    }
    self->steps = STEPS;
    leave_fiber();
    setcontext(self->scheduler);
}

static void *run_stacks(void *unused) {
    ucontext_t own;
    for (job *next = NULL; (next = exchange_job(next));) {
        next->scheduler = &own;
        judder_fiber_switch(next->fiber);
        swapcontext(&own, &next->context);
        if (is_done(next)) next = NULL;
    }
    return unused;
}

static void play_stacks(long seed) {
    static char stacks[JOBS][1 << 16];
    make_jobs(seed);
    for (int i = 0; i < JOBS; i++) {
        getcontext(&jobs[i].context);
        jobs[i].context.uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        makecontext(&jobs[i].context, (void (*)(void))run_on_stack, 1, i);
    }
    on_all_threads(run_stacks);
}

// ---- Many

static judder_fiber numbered_fiber(long number) {
    char name[32];
    snprintf(name, sizeof name, "job %ld", number);
    return judder_fiber_at((const char *)&words + number, name);
}

// Three are under way at once.
static void play_short(long count) {
    judder_zone open[3];
    for (long i = 0; i < count + 3; i++) {
        if (i >= 3) {
            judder_fiber_switch(numbered_fiber(i - 3));
            JUDDER_END(open[i % 3]);
        }
        if (i >= count) continue;
        judder_fiber_switch(numbered_fiber(i));
        JUDDER_BEGIN(zone, "work");
        open[i % 3] = zone;
    }
    leave_fiber();
}

static void begin_and_leave(long count, bool abandons) {
    for (long i = 0; i < count; i++) {
        judder_fiber_switch(numbered_fiber(i));
        JUDDER_BEGIN(zone, "work");
        leave_fiber();
        if (abandons) judder_fiber_abandon(numbered_fiber(i));
    }
}

static void play_abandoned(long count) { begin_and_leave(count, true); }
static void play_parked(long count) { begin_and_leave(count, false); }

// ---- Locks

static judder_lock level_lock = JUDDER_LOCK_INITIALIZER("level");
static judder_lock switch_lock = JUDDER_LOCK_INITIALIZER("switch");

static void *finish_loading(void *unused) {
    judder_fiber_switch(judder_fiber_at(&level_lock, "loader"));
    usleep(20000);
    judder_lock_releasing(&level_lock);
    leave_fiber();
    return unused;
}

// Neither fiber has a zone open while it is suspended.
static void play_locks(long unused) {
    (void)unused;
    judder_fiber_switch(judder_fiber_at(&level_lock, "loader"));
    judder_lock_acquired(&level_lock);
    judder_lock_acquired(&switch_lock);
    judder_fiber_switch(judder_fiber_at(&switch_lock, "player"));
    judder_lock_releasing(&switch_lock);
    judder_lock_waiting(&level_lock);
    join_thread(start_thread(finish_loading, NULL));
    judder_lock_acquired(&level_lock);
    judder_lock_releasing(&level_lock);
    leave_fiber();
}

// ---- A hitch, in whichever fiber of a pool is next

static void play_hitch(long unused) {
    (void)unused;
    for (long frame = 0; frame <= 30; frame++) {
        JUDDER_FRAME();
        JUDDER_ZONE("update");
        judder_fiber_switch(numbered_fiber(frame % 7));
        JUDDER_BEGIN(load, "load");
        leave_fiber();
        usleep(1000);
        judder_fiber_switch(numbered_fiber(frame % 7));
        {
            JUDDER_ZONE("decode");
            usleep(frame == 20 ? 400000 : 500);
        }
        JUDDER_END(load);
        leave_fiber();
    }
}

// ---- A frame loop that goes on on whichever thread has finished its job

static void *run_frames(void *unused) {
    static int threads, frame;
    static judder_zone waiting;
    int own = __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
    for (int turn = 0; turn <= 40; turn++) {
        pthread_barrier_wait(&all_threads);
        if (turn % THREADS != own) continue;
        judder_fiber_switch(numbered_fiber(turn % 3));
        {
            JUDDER_ZONE("collide");
            usleep(frame == 11 ? 400000 : 1000);
        }
        judder_fiber_switch(judder_fiber_at(&frame, "main"));
        JUDDER_END(waiting);
        JUDDER_FRAME();
        {
            JUDDER_ZONE("input");
            usleep(frame++ == 25 ? 400000 : 500);
        }
        JUDDER_BEGIN(jobs_zone, "jobs");
        waiting = jobs_zone;
        leave_fiber();
    }
    return unused;
}

static void play_moving_loop(long unused) {
    (void)unused;
    on_all_threads(run_frames);
}

// ---- Waits in which the thread has nothing to run

static void suspend_in(const char *name, judder_fiber fiber, bool is_long) {
    judder_fiber before = judder_fiber_switch(fiber);
    JUDDER_BEGIN_DYNAMIC(zone, "default", name);
    leave_fiber();
    {
        JUDDER_ZONE("idle");
        usleep(is_long ? 400000 : 1000);
    }
    judder_fiber_switch(fiber);
    JUDDER_END(zone);
    judder_fiber_switch(before);
}

static void play_suspending(long is_loop_in_fiber) {
    judder_fiber fiber = judder_fiber_at(&words, "game");
    if (is_loop_in_fiber) judder_fiber_switch(fiber);
    for (int frame = 0; frame <= 30; frame++) {
        JUDDER_FRAME();
        suspend_in("read", fiber, frame == 10);
        suspend_in("ask", fiber, frame == 20);
    }
    leave_fiber();
}

static void play_dying(long unused) {
    (void)unused;
    JUDDER_ZONE("scheduler");
    begin_and_leave(1, false);
    judder_fiber_switch(judder_fiber_at(&level_lock, "doomed"));
    JUDDER_ZONE("rebuild");
    raise(SIGKILL);
}

// ---- A recording that begins within a fiber

static void *finish_late(void *zone) {
    judder_fiber_switch(judder_fiber_at(&words, "late"));
    JUDDER_END(*(judder_zone *)zone);
    leave_fiber();
    return NULL;
}

static void play_late(long filler) {
    judder_fiber_switch(judder_fiber_at(&words, "late"));
    REQUIRE(filler ? judder_capture_to_ring(words[3], 1 << 20) : judder_capture_to_file(words[3]));
    JUDDER_BEGIN(outer, "outer");
    for (long i = 0; i <= filler; i++) {
        JUDDER_ZONE("inner");
    }
    leave_fiber();
    { JUDDER_ZONE("own"); }
    join_thread(start_thread(finish_late, &outer));
}

int main(int argc, char **argv) {
    words = argv;
    static const scenario all[] = {{"migrating", play_migrating},
                                   {"stacks", play_stacks},
                                   {"short", play_short},
                                   {"abandoned", play_abandoned},
                                   {"parked", play_parked},
                                   {"locks", play_locks},
                                   {"hitch", play_hitch},
                                   {"late", play_late},
                                   {"suspending", play_suspending},
                                   {"dying", play_dying},
                                   {"moving_loop", play_moving_loop},
                                   {0}};
    return play_scenario(all, argc, argv);
}
