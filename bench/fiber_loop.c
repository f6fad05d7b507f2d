// Times switches of fibers and zones in turns, and prints what each costs the thread.
#include <judder/judder.h>
#include <stdio.h>
#include <time.h>

enum { TURNS = 20, CALLS = 50000, FIBERS = 8 };

static judder_fiber fibers[FIBERS];

static void switch_fibers(void) {
    for (int i = 1; i < CALLS; i++) judder_fiber_switch(fibers[i % FIBERS]);
    judder_fiber_switch(JUDDER_NO_FIBER);
}

static void make_zones(void) {
    for (int i = 0; i < CALLS; i++) {
        JUDDER_ZONE("zone");
    }
}

static double time_loop(void (*loop)(void)) {
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    loop();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

int main(void) {
    for (int i = 0; i < FIBERS; i++) fibers[i] = judder_fiber_at(&fibers[i], "fiber");
    double switches = 0, zones = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        switches += time_loop(switch_fibers) / (TURNS * CALLS);
        zones += time_loop(make_zones) / (TURNS * CALLS);
    }
    printf("{\"switch_ns\": %f, \"zone_ns\": %f, \"runs\": %d}\n", switches, zones,
           TURNS * (CALLS - 1));
    return 0;
}
