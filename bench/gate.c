// How often `judder check` is right about real runs of an unchanged build and of a slower one, with
// its default rules: those on the median, the mean and the hitches.
#include <stdio.h>
#include <string.h>

#include "harness.h"

enum { TRIALS = 20, RUNS = 7 };

// Each run is recorded beside another, on the second core.
typedef enum { BESIDE_UNCHANGED, UNCHANGED, BESIDE_SLOWER, SLOWER, SERIES } run_series;

static const char *paths[SERIES][RUNS];

typedef struct {
    const char *name;
    run_series base_for_unchanged, base_for_slower;
    int unchanged_failed, unchanged_passed, slower_failed, slower_blamed;
} tally;

// Returns whether the one that ended first was kept off its core for a fifth of its time.
static bool record_pair(run_series base, run_series head, int turn) {
    static const char script[] = "\"$0\" record -o \"$1\" -- \"$2\" game 4e5 & "
                                 "\"$0\" record -o \"$3\" -- \"$4\" game 4e5 && wait $!";
    const char *traces[] = {paths[base][turn], paths[head][turn]};
    const char *programs[] = {PROGRAM("workload"),
                              head == SLOWER ? PROGRAM("workload_slower") : PROGRAM("workload")};
    // The one that starts first has an edge, so they take turns at that.
    int first = turn % 2;
    outcome result = run_program(WORDS("sh", "-c", script, JUDDER, traces[first], programs[first],
                                       traces[!first], programs[!first]));
    return number_in(&result, "zones") * number_in(&result, "cpu_ns_per_zone") <
           0.8 * number_in(&result, "wall_ns");
}

static outcome check(run_series base, run_series head) {
    static const char *const start[] = {"sh", "-c", "\"$0\" check --json \"$@\"; [ $? != 2 ]",
                                        JUDDER};
    const char *words[COUNT_OF(start) + 2 * (size_t)(RUNS + 1) + 1] = {0};
    memcpy(words, start, sizeof start);
    const char **next = words + COUNT_OF(start);
    for (int side = 0; side < 2; side++) {
        *next++ = side ? "--head" : "--base";
        for (int turn = 0; turn < RUNS; turn++) *next++ = paths[side ? head : base][turn];
    }
    return run_program(words);
}

static bool says(const outcome *result, const char *text) {
    return strstr(result->output, text) != NULL;
}

static void judge(tally *counts) {
    outcome unchanged = check(counts->base_for_unchanged, UNCHANGED);
    outcome slower = check(counts->base_for_slower, SLOWER);
    counts->unchanged_failed += says(&unchanged, "{\"verdict\": \"regression\"");
    counts->unchanged_passed += says(&unchanged, "{\"verdict\": \"pass\"");
    counts->slower_failed += says(&slower, "{\"verdict\": \"regression\"");
    counts->slower_blamed += says(&slower, "\"causes\": [\n  {\"name\": \"slowdown\"");
}

static void print_tally(const tally *counts, bool has_targets) {
    figure(TRIALS - counts->slower_failed, "of 20", has_targets, "%s: 15%% slower, and not failed",
           counts->name);
    figure(counts->slower_failed - counts->slower_blamed, "of 20", 0,
           "%s: failed, but another zone named first", counts->name);
    figure(counts->unchanged_failed, "of 20", has_targets, "%s: unchanged, and failed",
           counts->name);
    figure(TRIALS - counts->unchanged_passed, "of 20", 2 * has_targets,
           "%s: unchanged, and not passed", counts->name);
}

void bench_gate(void) {
    for (run_series which = 0; which < SERIES; which++)
        for (int turn = 0; turn < RUNS; turn++) {
            char name[32];
            snprintf(name, sizeof name, "gate-%d-%d.judder", (int)which, turn);
            paths[which][turn] = scratch_file(name);
        }
    // With the two series of the base swapped, each head run has its base run before or after it.
    tally together = {.name = "side by side", BESIDE_UNCHANGED, BESIDE_SLOWER};
    tally in_turns = {.name = "in turns", BESIDE_SLOWER, BESIDE_UNCHANGED};
    int disturbed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        for (int turn = 0; turn < RUNS; turn++) {
            disturbed += record_pair(BESIDE_UNCHANGED, UNCHANGED, turn);
            disturbed += record_pair(BESIDE_SLOWER, SLOWER, turn);
        }
        judge(&together);
        judge(&in_turns);
    }
    figure(100.0 * disturbed / (2 * RUNS * TRIALS), "%", 0,
           "pairs of runs that other processes held up");
    print_tally(&together, true);
    print_tally(&in_turns, false);
}
