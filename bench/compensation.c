// A parent of 1,000 empty zones and 50 us of real work, against the same work with no zones in it.
// The two take turns, so that both meet the same machine. Prints their mean times.
#include <stdio.h>
#include <string.h>

#include <judder/judder.h>

enum { CHILDREN = 1000, WORK_NS = 50000, CALLS = 4000 };

__attribute__((noinline)) static void work(long steps) {
    uint64_t x = 1;
    for (long i = 0; i < steps; i++) {
        x = x * 0x9E3779B97F4A7C15u + 1;
        __asm__ volatile("" : "+r"(x));
    }
}

static int64_t time_work(long steps) {
    int64_t start = judder_now_ns();
    work(steps);
    return judder_now_ns() - start;
}

static void parent(long steps) {
    JUDDER_ZONE("parent");
    for (int i = 0; i < CHILDREN; i++) {
        JUDDER_ZONE("empty");
    }
    work(steps);
}

static void take_parent(void *context, const judder_stats_row *row) {
    if (strcmp(row->name, "parent") == 0)
        *(double *)context = (double)row->total_ns / (double)row->count;
}

int main(void) {
    enum { TRIAL_STEPS = 1000000 };
    int64_t trial = INT64_MAX;
    for (int i = 0; i < 5; i++) {
        int64_t taken = time_work(TRIAL_STEPS);
        if (taken < trial) trial = taken;
    }
    long steps = (long)((int64_t)TRIAL_STEPS * WORK_NS / trial);

    double bare = 0, raw = 0, compensated = 0;
    judder_stats_start(JUDDER_STATS_RESET);
    for (int i = 0; i < CALLS; i++) {
        bare += (double)time_work(steps) / CALLS;
        parent(steps);
    }
    judder_stats_stop();
    judder_stats_visit("", take_parent, &raw);
    judder_stats_visit("--compensate", take_parent, &compensated);
    printf("{\"bare_ns\": %.0f, \"raw_ns\": %.0f, \"compensated_ns\": %.0f}\n", bare, raw,
           compensated);
    return 0;
}
