// Zones in which the scheduler does known things to a thread.
#include <sched.h>
#include <stdatomic.h>

#include "scenario.h"

static int64_t cpu_time_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void burn_ms(long ms) {
    for (int64_t end = cpu_time_ns() + ms * 1000000; cpu_time_ns() < end;)
        for (volatile int i = 0; i < 20000; i++) continue;
}

static void nap_and_work(long ms) {
    judder_thread_name("Main", NULL);
    {
        JUDDER_ZONE("nap");
        sleep_ms(ms);
    }
    JUDDER_ZONE("work");
    burn_ms(ms);
}

static atomic_bool has_rival_finished;

static void *rival(void *ms) {
    burn_ms(*(long *)ms);
    has_rival_finished = true;
    return NULL;
}

// With one processor between them, the main thread is preempted for as long as its rival runs.
static void crowd(long ms) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    JUDDER_BEGIN(zone, "crowded");
    pthread_t other = start_thread(rival, &ms);
    while (!has_rival_finished) continue;
    JUDDER_END(zone);
    join_thread(other);
}

static void *work_late(void *ms) {
    burn_ms(*(long *)ms);
    judder_thread_name("Late", NULL);
    JUDDER_ZONE("late");
    burn_ms(*(long *)ms);
    return NULL;
}

// The kernel sees this thread, and its process, long before the client does.
static void late(long ms) { join_thread(start_thread(work_late, &ms)); }

static void *work_and_linger(void *ms) {
    work_late(ms);
    REQUIRE(getchar() != EOF);
    return NULL;
}

// The same, and the thread lives until a line of input comes.
static void linger(long ms) { join_thread(start_thread(work_and_linger, &ms)); }

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"nap", nap_and_work}, {"crowd", crowd}, {"late", late}, {"linger", linger}, {0}};
    return play_scenario(all, argc, argv);
}
