// What it costs to record every allocation, beside heaptrack, and to ask what was live.
#include <stdio.h>
#include <unistd.h>

#include "harness.h"

#define LOAD PROGRAM("allocations")
#define RECORDED(path) JUDDER, "record", "--force", "--memory", "--sample", "0", "-o", path, "--"

// Gives up unless the trace has every allocation of the workload.
static void check_trace(const char *path, const char *pool, double count) {
    outcome found = run_program(WORDS(JUDDER, "memory", path, "--pool", pool, "--json"));
    if (number_in(&found, "count") < count) give_up("%s lacks allocations", path);
}

static double added(const outcome *slowed, const outcome *bare, const char *key) {
    return number_in(slowed, key) - number_in(bare, key);
}

static void measure_hooks(const char *threads) {
    const char *path = scratch_file("memory.judder"), *peer_path = scratch_file("heaptrack");
    const char *peer_files[] = {scratch_file("heaptrack.zst"), scratch_file("heaptrack.gz")};
    samples floors = {0}, ours = {0}, theirs = {0}, wall = {0}, cpu = {0};
    for (int round = 0; round < bench.rounds; round++) {
        outcome bare = run_program(WORDS(LOAD, "3e6", threads));
        outcome recorded = run_program(WORDS(RECORDED(path), LOAD, "3e6", threads));
        outcome by_peer = run_program(WORDS("heaptrack", "-o", peer_path, LOAD, "3e6", threads));
        for (size_t i = 0; i < COUNT_OF(peer_files); i++) unlink(peer_files[i]);
        check_trace(path, "malloc", 3e6);
        ARRAY_PUSH(floors, number_in(&bare, "wall_ns_each"));
        ARRAY_PUSH(ours, added(&recorded, &bare, "wall_ns_each"));
        ARRAY_PUSH(theirs, added(&by_peer, &bare, "wall_ns_each"));
        ARRAY_PUSH(wall, ARRAY_LAST(ours) / ARRAY_LAST(theirs));
        ARRAY_PUSH(cpu,
                   added(&recorded, &bare, "cpu_ns_each") / added(&by_peer, &bare, "cpu_ns_each"));
    }
    figure(settle(&floors), "ns", 0, "3e6 %s: an allocation and its free, bare", threads);
    figure(settle(&theirs), "ns", 0, "3e6 %s: added by heaptrack", threads);
    figure(settle(&ours), "ns", 0, "3e6 %s: added by record --memory", threads);
    figure(settle(&wall), "x heaptrack", 1.0 / 3, "3e6 %s: the same", threads);
    figure(settle(&cpu), "x heaptrack", 1.0 / 3, "3e6 %s: the same in CPU time", threads);
    outcome info = run_program(WORDS(JUDDER, "info", path, "--json"));
    figure(number_in(&info, "file_bytes") / 3e6, "B", 8, "3e6 %s: file size for each", threads);
}

static void measure_marks(void) {
    const char *path = scratch_file("memory.judder");
    samples zones = {0};
    for (int round = 0; round < bench.rounds; round++) {
        outcome zoned = run_program(WORDS(JUDDER, "record", "--force", "-o", path, "--",
                                          PROGRAM("workload"), "tight", "1e7"));
        outcome bare = run_program(WORDS(LOAD, "3e6"));
        outcome marked = run_program(WORDS(JUDDER, "record", "--force", "-o", path, "--",
                                           PROGRAM("allocations_marked"), "3e6"));
        check_trace(path, "marked", 3e6);
        ARRAY_PUSH(zones,
                   added(&marked, &bare, "cpu_ns_each") / number_in(&zoned, "cpu_ns_per_zone"));
    }
    figure(settle(&zones), "zones", 2.5, "an allocation and its free through the API");
}

// The workload holds the same blocks however long it runs.
static void measure_history(void) {
    const char *path = scratch_file("memory-1e8.judder");
    outcome brief = run_measured(WORDS(RECORDED(path), LOAD, "1e7", "2"));
    outcome lasting = run_measured(WORDS(RECORDED(path), LOAD, "1e8", "2"));
    check_trace(path, "malloc", 1e8);
    figure(number_in(&lasting, "peak_mb"), "MB", 0, "1e8 2: memory of the recorder");
    figure(number_in(&lasting, "peak_mb") / number_in(&brief, "peak_mb"), "x", 1.25,
           "1e8 2: the same over that with a tenth as many");

    outcome info = run_program(WORDS(JUDDER, "info", path, "--json"));
    char middle[48];
    snprintf(middle, sizeof middle, "--at=%.0fns", 0.618 * number_in(&info, "duration_ns"));
    const char *const questions[][2] = {{middle, "--at"}, {"--peak", "--peak"}};
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        const char *const *words = WORDS(JUDDER, "memory", path, questions[i][0]);
        outcome measured = run_measured(words);
        figure(median_ms(words, 5), "ms", 1000, "1e8 2: memory %s", questions[i][1]);
        figure(number_in(&measured, "peak_mb"), "MB", 256, "1e8 2: memory %s", questions[i][1]);
    }
}

void bench_memory(void) {
    measure_hooks("1");
    measure_hooks("2");
    measure_marks();
    measure_history();
}
