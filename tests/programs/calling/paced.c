// A game loop with a frame limiter, for `--frames-at getppid`. With "rest" it sleeps for what is
// left of a frame's period, and with "grid" until the next multiple of that.
#include <stdint.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { MS = 1000000, SECOND = 1000 * MS, PERIOD = 40 * MS, FRAMES = 30 };
enum { THREE_CAUSES = 12, SPAWNS_AGAIN = 15, JUST_LATE = 24 };

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

#define WORK(ms)                                                                                   \
    for (int64_t end = read_clock(CLOCK_THREAD_CPUTIME_ID) + (int64_t)(ms)*MS;                     \
         read_clock(CLOCK_THREAD_CPUTIME_ID) < end;)                                               \
        for (volatile int step = 0; step < 100000; step++) continue

static APART void find_paths(void) { WORK(64); }
static APART void spawn(void) { WORK(56); }

// The barrier keeps its frame on the stack.
#define SLEEP(flags, ns)                                                                           \
    clock_nanosleep(CLOCK_MONOTONIC, flags, &(struct timespec){(ns) / SECOND, (ns) % SECOND},      \
                    NULL);                                                                         \
    __asm__ volatile("")

static APART void wait_for_input(int64_t ns) { SLEEP(0, ns); }
static APART void nap(int64_t ns) { SLEEP(0, ns); }
static APART void sleep_until(int64_t time) { SLEEP(TIMER_ABSTIME, time); }

int main(int argc, char **argv) {
    int has_grid = argc > 1 && strcmp(argv[1], "grid") == 0;
    for (int frame = 0; frame <= FRAMES; frame++) {
        getppid();
        int64_t began = read_clock(CLOCK_MONOTONIC);
        wait_for_input(INT64_C(24) * MS);
        if (frame == THREE_CAUSES) {
            find_paths();
            spawn();
            nap(INT64_C(60) * MS);
        }
        if (frame == SPAWNS_AGAIN) spawn();
        if (frame == JUST_LATE) nap(INT64_C(18) * MS);
        int64_t tick = read_clock(CLOCK_MONOTONIC) / PERIOD * PERIOD;
        sleep_until((has_grid ? tick : began) + PERIOD);
    }
    return 0;
}
