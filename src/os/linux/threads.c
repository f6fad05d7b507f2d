#include "os/threads.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

static struct timespec timespec_of(int64_t ns) {
    return (struct timespec){ns / SECONDS, ns % SECONDS};
}

// A new thread inherits the mask of its maker. Returns the mask from before.
static sigset_t block_all_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

int thread_start(os_thread *started, void *(*run)(void *context), void *context) {
    sigset_t before = block_all_signals();
    int failure = pthread_create(started, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

void thread_join(os_thread started) { pthread_join(started, NULL); }

void thread_detach(os_thread started) { pthread_detach(started); }

void run_without_signals(void (*run)(void *context), void *context) {
    sigset_t before = block_all_signals();
    run(context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

size_t processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}

int64_t thread_cpu_ns(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * SECONDS + used.tv_nsec;
}

void sleep_for(int64_t ns) {
    struct timespec length = timespec_of(ns);
    nanosleep(&length, NULL);
}

// ---- Mutexes

void mutex_init(os_mutex *lock) { pthread_mutex_init(lock, NULL); }

void mutex_lock(os_mutex *lock) { pthread_mutex_lock(lock); }

void mutex_unlock(os_mutex *lock) { pthread_mutex_unlock(lock); }

void mutex_destroy(os_mutex *lock) { pthread_mutex_destroy(lock); }

// ---- Conditions

void condition_init(os_condition *condition) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

void condition_wait(os_condition *condition, os_mutex *held) { pthread_cond_wait(condition, held); }

bool condition_wait_until(os_condition *condition, os_mutex *held, int64_t deadline) {
    struct timespec until = timespec_of(deadline);
    return pthread_cond_timedwait(condition, held, &until) == 0;
}

void condition_wake_one(os_condition *condition) { pthread_cond_signal(condition); }

void condition_wake_all(os_condition *condition) { pthread_cond_broadcast(condition); }

void condition_destroy(os_condition *condition) { pthread_cond_destroy(condition); }
