// What the programs for the hook library share with read_copies.
#ifndef JUDDER_TESTS_HOOKED_H
#define JUDDER_TESTS_HOOKED_H

#include <signal.h>
#include <stdint.h>
#include <sys/wait.h>

#include "scenario.h"

// A program keeps it in an outer frame, and read_copies says whether a copy reaches that far.
#define STACK_MARK UINT64_C(0x6b72616d6b636174)
#define MARK_THIS_FRAME() volatile uint64_t frame_mark __attribute__((unused)) = STACK_MARK

static inline int play_marked(const scenario *all, int argc, char **argv) {
    MARK_THIS_FRAME();
    setvbuf(stdout, NULL, _IONBF, 0);
    return play_scenario(all, argc, argv) + (frame_mark != STACK_MARK);
}

// By the kernel's ticks that found the thread running, since only those let a timer expire. On a
// busy machine, a thread can run for long between them.
static inline int64_t thread_ns(void) {
    const clockid_t own_ticks = -4;
    struct timespec used;
    REQUIRE(clock_gettime(own_ticks, &used) == 0);
    return used.tv_sec * 1000000000 + used.tv_nsec;
}

// Uses so much of the processor, nearly all of it outside the kernel.
static inline void work_ms(long ms) {
    for (int64_t end = thread_ns() + ms * 1000000; thread_ns() < end;)
        for (volatile int i = 0; i < 20000; i++) continue;
}

static inline void block_every_signal(void) {
    sigset_t all;
    sigfillset(&all);
    REQUIRE(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
}

static inline sigset_t only_signal(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static inline void print_mask(const char *label) {
    sigset_t mask;
    sigemptyset(&mask);
    REQUIRE(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
    printf("%s: mask %lx\n", label, mask.__val[0]);
}

static inline int wait_for_child(pid_t child) {
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}

#endif
