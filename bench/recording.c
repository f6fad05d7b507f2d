// What recording costs. Each round runs the floor and then Judder, and a figure is the median of
// the rounds' ratios, so that a change in the machine's speed falls on both.
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "harness.h"
#include "store/file/checkpoint.h"

// Returns what `judder info` says, once it is sure that every zone is in the file.
static outcome check_trace(const char *path, const outcome *program) {
    outcome info = run_program(WORDS(JUDDER, "info", path, "--json"));
    if (number_in(&info, "zones") != number_in(program, "zones") ||
        number_in(&info, "lost_zones") != 0)
        give_up("%s does not hold all of the workload's zones", path);
    return info;
}

static void measure_speed(const char *threads, double most_wall) {
    const char *path = scratch_file("tight.judder");
    samples floors = {0}, cpu = {0}, wall = {0};
    for (int round = 0; round < bench.rounds; round++) {
        unlink(path);
        outcome bare = run_program(WORDS(PROGRAM("floor"), "tight", "3e7", threads));
        outcome recorded = run_program(WORDS(JUDDER, "record", "-o", path, "--",
                                             PROGRAM("workload"), "tight", "3e7", threads));
        check_trace(path, &recorded);
        ARRAY_PUSH(floors, number_in(&bare, "cpu_ns_per_zone"));
        ARRAY_PUSH(cpu, number_in(&recorded, "cpu_ns_per_zone") / ARRAY_LAST(floors));
        ARRAY_PUSH(wall, recorded.wall_ns / bare.wall_ns);
    }
    figure(settle(&floors), "ns", 0, "tight 3e7 %s: the floor", threads);
    figure(settle(&cpu), "x floor", 1.15, "tight 3e7 %s: CPU of the program per zone", threads);
    figure(settle(&wall), "x floor", most_wall, "tight 3e7 %s: start to closed file", threads);

    outcome bare = run_measured(WORDS(PROGRAM("floor"), "tight", "1e6", threads));
    outcome recorded =
        run_measured(WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("bench"), "--measure",
                           PROGRAM("workload"), "tight", "3e7", threads));
    figure(number_in(&recorded, "peak_mb") - number_in(&bare, "peak_mb"), "MB", 24,
           "tight 3e7 %s: memory added to the program", threads);
    figure(number_in(&recorded, "outer_peak_mb"), "MB", 128, "tight 3e7 %s: memory of the recorder",
           threads);
}

static void measure_tracy_interface(const char *workload, const char *macro) {
    const char *path = scratch_file("tight.judder");
    samples cpu = {0};
    for (int round = 0; round < bench.rounds; round++) {
        unlink(path);
        outcome bare = run_program(WORDS(PROGRAM("floor"), "tight", "3e7"));
        outcome recorded =
            run_program(WORDS(JUDDER, "record", "-o", path, "--", workload, "tight", "3e7"));
        check_trace(path, &recorded);
        ARRAY_PUSH(cpu,
                   number_in(&recorded, "cpu_ns_per_zone") / number_in(&bare, "cpu_ns_per_zone"));
    }
    figure(settle(&cpu), "x floor", 1.1, "tight 3e7 1: CPU of the program per %s", macro);
}

static void measure_unrecorded(void) {
    figure(cpu_over_floor("tight", "1e7", WORDS(PROGRAM("workload"), "tight", "2e8")), "x floor",
           0.08, "a zone while nothing records");
    samples added = {0};
    for (int round = 0; round < 20 * bench.rounds; round++) {
        double bare = run_program(WORDS(PROGRAM("floor"), "tight", "1")).wall_ns;
        ARRAY_PUSH(added,
                   (run_program(WORDS(PROGRAM("workload"), "tight", "1")).wall_ns - bare) / 1e6);
    }
    figure(settle(&added), "ms", 2, "start-up added to a program that is not recorded");
}

// Some counters count every cycle, and others jump ahead every 10 ns. The distances between a great
// many readings take few different values on the second sort.
static bool has_coarse_clock(void) {
    enum { SPAN_NS = 200, READINGS = 200000 };
    jd_clock clock = jd_best_clock();
    uint64_t first = jd_ticks(clock);
    int64_t start = jd_monotonic_ns();
    usleep(20000);
    double tick_ns = (double)(jd_monotonic_ns() - start) / (double)(jd_ticks(clock) - first);

    bool seen[SPAN_NS] = {0};
    for (int i = 0; i < READINGS; i++) {
        uint64_t before = jd_ticks(clock);
        for (int spin = i % 1000; spin > 0; spin--) __asm__ volatile("");
        double ns = (double)(jd_ticks(clock) - before) * tick_ns;
        if (ns < SPAN_NS) seen[(int)ns] = true;
    }
    int values = 0;
    for (int ns = SPAN_NS / 2; ns < SPAN_NS; ns++) values += seen[ns];
    return values <= SPAN_NS / 2 / 4;
}

static void measure_size(void) {
    const char *path = scratch_file("game.judder");
    outcome recorded =
        run_program(WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("workload"), "game", "1e7"));
    outcome info = check_trace(path, &recorded);
    bool is_coarse = has_coarse_clock();
    figure(number_in(&info, "file_bytes") / number_in(&info, "zones"), "B/zone",
           is_coarse ? 2.0 : 2.4, "game 1e7: file size, with a clock %s",
           is_coarse ? "that steps by about 10 ns" : "finer than 10 ns");
}

// A recorder that is killed loses what came after its last checkpoint.
static void measure_flushes(void) {
    const char *path = scratch_file("flushed.judder");
    run_program(WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("workload"), "game", "1e6"));
    FILE *file = fopen(path, "rb");
    if (!file) give_up("cannot read %s", path);
    chunk_reader chunks = {.file = fileno(file)};
    int64_t previous = 0;
    int64_t longest = 0;
    chunk found;
    for (uint64_t at = FILE_HEADER_SIZE; chunk_read(&chunks, at, &found) == CHUNK_GOOD;
         at = found.end) {
        if (found.kind != CHUNK_CHECKPOINT) continue;
        checkpoint state = {0};
        if (!checkpoint_decode(&state, found.payload, at)) give_up("%s is damaged", path);
        longest = GREATER(longest, state.duration - previous);
        previous = state.duration;
        ARRAY_FREE(state.roots);
    }
    chunk_reader_free(&chunks);
    fclose(file);
    figure((double)longest / 1e6, "ms", 250, "game 1e6: the longest time between two flushes");
}

void bench_recording(void) {
    measure_speed("1", 2);
    measure_speed("2", 3);
    measure_tracy_interface(PROGRAM("workload_zone_scoped"), "ZoneScoped");
    measure_tracy_interface(PROGRAM("workload_c_zone"), "TracyCZone");
    measure_unrecorded();
    measure_size();
    measure_flushes();
}
