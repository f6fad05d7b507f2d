// Times a bare mutex, a recorded one and a zone in turns, and prints what each costs the thread.
#include <judder/judder_pthread.h>
#include <stdio.h>
#include <time.h>

enum { TURNS = 20, CALLS = 100000 };

static pthread_mutex_t bare = PTHREAD_MUTEX_INITIALIZER;
static judder_mutex wrapped = JUDDER_MUTEX_INITIALIZER("wrapped");

static void lock_bare(void) {
    for (int i = 0; i < CALLS; i++) {
        pthread_mutex_lock(&bare);
        pthread_mutex_unlock(&bare);
    }
}

static void lock_wrapped(void) {
    for (int i = 0; i < CALLS; i++) {
        judder_mutex_lock(&wrapped);
        judder_mutex_unlock(&wrapped);
    }
}

// As for a lock that cannot be tried first.
static void lock_marked(void) {
    for (int i = 0; i < CALLS; i++) {
        judder_lock_waiting(&wrapped.lock_);
        pthread_mutex_lock(&bare);
        judder_lock_acquired(&wrapped.lock_);
        judder_lock_releasing(&wrapped.lock_);
        pthread_mutex_unlock(&bare);
    }
}

static void make_zones(void) {
    for (int i = 0; i < CALLS; i++) {
        JUDDER_ZONE("zone");
    }
}

static double cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void *measure(void *unused) {
    void (*const loops[])(void) = {lock_bare, lock_wrapped, lock_marked, make_zones};
    double ns[4] = {0};
    for (int turn = 0; turn < 4 * TURNS; turn++) {
        double start = cpu_ns();
        loops[turn % 4]();
        ns[turn % 4] += (cpu_ns() - start) / (TURNS * CALLS);
    }
    printf("{\"bare_ns\": %f, \"wrapped_ns\": %f, \"marked_ns\": %f, \"zone_ns\": %f}\n", ns[0],
           ns[1], ns[2], ns[3]);
    return unused;
}

// The C library takes short cuts for as long as a process has just one thread.
int main(void) {
    pthread_t thread;
    return pthread_create(&thread, NULL, measure, NULL) || pthread_join(thread, NULL);
}
