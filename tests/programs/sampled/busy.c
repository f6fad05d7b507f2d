// Keeps a processor busy in known functions, without the client.
//
//   busy split ROUNDS      three parts in larger() to one in smaller(); prints what each took
//   busy troubled ROUNDS   plays `split`, sleeps and crashes
//   busy deep ROUNDS       under 20 kB of stack
//   busy vast ROUNDS       under 200 kB, in frames of 20 kB
//   busy handler ROUNDS    in the handler of a signal
//   busy relay ROUNDS      on two threads that wait for each other; prints what that took
//   busy plugin ROUNDS SO  in a library that it loads, on a thread that names itself
//   busy unlink ROUNDS SO  the same, but it removes the library as soon as that is loaded
//   busy waiting ROUNDS    prints "ready", and plays `split` on an older thread after a line of
//   input
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { STEPS = 700000 };

static volatile uint64_t result;
static long rounds;
static bool unlinks;

// A leaf gets no frame, whatever the options, so frame pointers alone would miss its caller.
APART static void churn(long steps) {
    uint64_t state = result;
    for (; steps > 0; steps--) {
        state = state * 0x9E3779B97F4A7C15u + 1;
        __asm__ volatile("" : "+r"(state));
    }
    result = state;
}

__attribute__((always_inline)) static inline void inlined(long steps) {
    churn(3 * steps);
    result++;
}

APART static void larger(long steps) { inlined(steps); }

APART static void smaller(long steps) {
    churn(steps);
    result++;
}

static double now_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

APART static void split(void) {
    double in_larger = 0, in_smaller = 0, began = now_ns(CLOCK_MONOTONIC);
    for (long i = 0; i < rounds; i++) {
        // Rounds of one length could keep step with the sampling timer.
        long steps = STEPS / 2 + i * i * 7919 % STEPS;
        double start = now_ns(CLOCK_THREAD_CPUTIME_ID);
        larger(steps);
        double middle = now_ns(CLOCK_THREAD_CPUTIME_ID);
        smaller(steps);
        in_larger += middle - start;
        in_smaller += now_ns(CLOCK_THREAD_CPUTIME_ID) - middle;
    }
    printf("{\"larger_ns\": %.0f, \"smaller_ns\": %.0f, \"wall_ns\": %.0f}\n", in_larger,
           in_smaller, now_ns(CLOCK_MONOTONIC) - began);
}

APART static void descend(int depth) { // NOLINT(misc-no-recursion)
    volatile char room[1000];
    room[depth] = 1;
    if (depth) descend(depth - 1);
    else churn(rounds * STEPS);
    result += (uint64_t)room[depth];
}

APART static void plunge(int depth) { // NOLINT(misc-no-recursion)
    volatile char room[20000];
    room[depth] = 1;
    if (depth) plunge(depth - 1);
    else churn(rounds * STEPS);
    result += (uint64_t)room[depth];
}

static void handle(int number) {
    churn(rounds * STEPS); // NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)
    result += (uint64_t)number;
}

APART static void interrupt(void) {
    signal(SIGUSR1, handle);
    result += (uint64_t)raise(SIGUSR1);
}

static sem_t batons[2];

static void *run_leg(void *baton) {
    for (long i = 0; i < rounds; i++) {
        sem_wait(baton);
        churn(2L * STEPS);
        sem_post(baton == batons ? batons + 1 : batons);
    }
    return NULL;
}

APART static void relay(void) {
    double began = now_ns(CLOCK_MONOTONIC), used = now_ns(CLOCK_PROCESS_CPUTIME_ID);
    pthread_t other;
    sem_init(batons, 0, 1);
    sem_init(batons + 1, 0, 0);
    if (pthread_create(&other, NULL, run_leg, batons + 1) != 0) exit(1);
    run_leg(batons);
    pthread_join(other, NULL);
    printf("{\"cpu_ns\": %.0f, \"wall_ns\": %.0f}\n", now_ns(CLOCK_PROCESS_CPUTIME_ID) - used,
           now_ns(CLOCK_MONOTONIC) - began);
}

APART static void fail(void) {
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    __builtin_trap();
}

static void *run_plugin(void *path) {
    pthread_setname_np(pthread_self(), "Plugged");
    void *library = dlopen(path, RTLD_NOW), *entry = library ? dlsym(library, "run") : NULL;
    if (!entry || (unlinks && unlink(path) != 0)) exit(1);
    void (*run)(long steps);
    memcpy(&run, &entry, sizeof run);
    run(rounds * STEPS);
    dlclose(library);
    return NULL;
}

static void *split_on_request(void *unused) {
    puts("ready");
    fflush(stdout);
    if (getchar() != EOF) split();
    return unused;
}

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    rounds = strtol(argv[2], NULL, 10);
    unlinks = strcmp(argv[1], "unlink") == 0;
    pthread_t thread;
    if (strcmp(argv[1], "troubled") == 0) {
        split();
        fail();
    }
    if (strcmp(argv[1], "split") == 0) split();
    else if (strcmp(argv[1], "deep") == 0) descend(20);
    else if (strcmp(argv[1], "vast") == 0) plunge(9);
    else if (strcmp(argv[1], "handler") == 0) interrupt();
    else if (strcmp(argv[1], "relay") == 0) relay();
    else if (pthread_create(&thread, NULL, argc > 3 ? run_plugin : split_on_request, argv[3]) == 0)
        pthread_join(thread, NULL);
    return result == 1;
}
