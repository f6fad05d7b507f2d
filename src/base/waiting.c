#include "base/waiting.h"

#include <time.h>

void sleep_for(int64_t ns) { nanosleep(&(struct timespec){ns / SECONDS, ns % SECONDS}, NULL); }

void init_timed_condition(pthread_cond_t *condition) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

bool wait_until(pthread_cond_t *condition, pthread_mutex_t *held, int64_t deadline) {
    struct timespec until = {deadline / SECONDS, deadline % SECONDS};
    return pthread_cond_timedwait(condition, held, &until) == 0;
}
