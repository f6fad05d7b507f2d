// Threads whose details are known. Each prints a line of JSON with what the trace should say.
#include <sched.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "scenario.h"

// Large enough for what sanitizers keep on a stack, which they would otherwise enlarge.
enum { STACK_BYTES = 3 << 20, NICEST = 19 };

static sem_t has_begun;

static long thread_id(void) { return syscall(SYS_gettid); }

static void settle_and_tick(const char *role) {
    int cpu = sched_getcpu();
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET((size_t)cpu, &only);
    REQUIRE(sched_setaffinity(0, sizeof only, &only) == 0);
    make_ticks(1);
    printf("{\"role\": \"%s\", \"tid\": %ld, \"cpu\": %d, \"priority\": %d}\n", role, thread_id(),
           cpu, getpriority(PRIO_PROCESS, 0));
}

static void *named_by_judder(void *unused) {
    REQUIRE(pthread_setname_np(pthread_self(), "overruled") == 0);
    REQUIRE(setpriority(PRIO_PROCESS, 0, NICEST) == 0);
    settle_and_tick("named");
    judder_thread_name("Loader", "Workers");
    return unused;
}

static void *named_late_by_the_system(void *unused) {
    settle_and_tick("renamed");
    REQUIRE(pthread_setname_np(pthread_self(), "mixer") == 0);
    return unused;
}

static void *nameless(void *unused) {
    settle_and_tick("nameless");
    return unused;
}

static void *survivor(void *unused) {
    REQUIRE(pthread_setname_np(pthread_self(), "survivor") == 0);
    settle_and_tick("survivor");
    sem_post(&has_begun);
    for (;;) pause();
    return unused;
}

static pthread_t start_with_stack(void *(*work)(void *)) {
    pthread_t thread;
    pthread_attr_t attributes;
    REQUIRE(pthread_attr_init(&attributes) == 0);
    REQUIRE(pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0);
    REQUIRE(pthread_create(&thread, &attributes, work, NULL) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static void details(long number) {
    (void)number;
    REQUIRE(sem_init(&has_begun, 0, 0) == 0);
    settle_and_tick("main");
    join_thread(start_with_stack(named_by_judder));
    join_thread(start_with_stack(named_late_by_the_system));
    join_thread(start_with_stack(nameless));
    start_with_stack(survivor);
    REQUIRE(sem_wait(&has_begun) == 0);
}

// ---- Ids that recur

// Another process may be holding some of these when their turn comes again.
enum { WATCHED = 16 };

static long watched[WATCHED], watched_count, reused;

static void *tick_if_watched(void *unused) {
    long id = thread_id();
    for (long i = 0; i < watched_count; i++)
        if (watched[i] == id) reused = id;
    if (!reused && watched_count == WATCHED) return unused;
    if (!reused) watched[watched_count++] = id;
    judder_thread_name("Worker", NULL);
    make_ticks(reused ? 2 : 1);
    return unused;
}

static void reuse(long most_threads) {
    for (long i = 0; i < most_threads && !reused; i++)
        join_thread(start_thread(tick_if_watched, NULL));
    printf("%ld\n", reused);
}

int main(int argc, char **argv) {
    static const scenario all[] = {{"details", details}, {"reuse", reuse}, {0}};
    return play_scenario(all, argc, argv);
}
