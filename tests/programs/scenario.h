// What the test programs share. Most hold several scenarios, and argv[1] names the one to play.
#ifndef JUDDER_TESTS_SCENARIO_H
#define JUDDER_TESTS_SCENARIO_H

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <judder/judder.h>

// No test expects this exit status.
enum { BROKEN_TEST = 99 };

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

static inline void require(bool holds, const char *condition, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    _exit(BROKEN_TEST);
}

typedef struct {
    const char *name;
    void (*play)(long number); // argv[2], or 0
} scenario;

// `all` ends with a zeroed entry.
static inline int play_scenario(const scenario *all, int argc, char **argv) {
    REQUIRE(argc > 1);
    while (all->name && strcmp(all->name, argv[1]) != 0) all++;
    REQUIRE(all->name);
    all->play(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
    return 0;
}

static inline void make_ticks(long count) {
    for (long i = 0; i < count; i++) {
        JUDDER_ZONE("tick");
    }
}

static inline void sleep_ms(long ms) {
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0) continue;
}

static inline pthread_t start_thread(void *(*work)(void *), void *argument) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, work, argument) == 0);
    return thread;
}

static inline void join_thread(pthread_t thread) { REQUIRE(pthread_join(thread, NULL) == 0); }

#endif
