// What the features of the client cost, and how well compensation works.
#include <math.h>
#include <stdio.h>

#include "harness.h"

static void measure_statistics(void) {
    const char *setting = "JUDDER_STATS=--limit 0 --csv";
    figure(
        cpu_over_floor("dense", "2e7", WORDS("env", setting, PROGRAM("workload"), "dense", "2e7")),
        "x floor", 1.7, "dense 2e7: CPU per zone with JUDDER_STATS");
    outcome bare = run_measured(WORDS(PROGRAM("floor"), "dense", "1e6"));
    const char *const counts[] = {"1e6", "1e8"};
    double added[COUNT_OF(counts)];
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        outcome result =
            run_measured(WORDS("env", setting, PROGRAM("workload"), "dense", counts[i]));
        added[i] = number_in(&result, "peak_mb") - number_in(&bare, "peak_mb");
        figure(added[i], "MB", 0, "dense %s: memory that they add", counts[i]);
    }
    figure(added[1] - added[0], "MB", 1, "the growth of that with 100 times the calls");
}

static void measure_compensation(void) {
    samples raw = {0}, compensated = {0};
    for (int round = 0; round < bench.rounds; round++) {
        outcome result = run_program(WORDS(PROGRAM("compensation")));
        double bare = number_in(&result, "bare_ns");
        ARRAY_PUSH(raw, 100 * (number_in(&result, "raw_ns") / bare - 1));
        ARRAY_PUSH(compensated, 100 * fabs(number_in(&result, "compensated_ns") / bare - 1));
    }
    figure(settle(&raw), "%", 0, "1,000 empty zones and 50 us of work: raw error");
    figure(settle(&compensated), "%", 10, "1,000 empty zones and 50 us of work: compensated error");
}

static void measure_switched_off(void) {
    const char *path = scratch_file("off.judder");
    samples ratios = {0};
    for (int round = 0; round < bench.rounds; round++) {
        remove(path); // a recording with no events does not replace a trace
        outcome bare = run_program(WORDS(PROGRAM("floor"), "tight", "1e7"));
        outcome off = run_program(WORDS(JUDDER, "record", "-o", path, "--systems", "-default", "--",
                                        PROGRAM("workload"), "tight", "2e8"));
        ARRAY_PUSH(ratios,
                   number_in(&off, "cpu_ns_per_zone") / number_in(&bare, "cpu_ns_per_zone"));
    }
    figure(settle(&ratios), "x floor", 0.08,
           "a zone whose system is switched off, while recording");
}

static void measure_registers(void) {
    const char *path = scratch_file("values.judder");
    samples ratios = {0};
    for (int round = 0; round < bench.rounds; round++) {
        outcome zones = run_program(
            WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("workload"), "tight", "5e6"));
        outcome values = run_program(
            WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("workload_values"), "tight", "5e6"));
        ARRAY_PUSH(ratios,
                   number_in(&values, "cpu_ns_per_zone") / number_in(&zones, "cpu_ns_per_zone"));
    }
    figure(settle(&ratios), "x zone", 1, "an update of five values, while recording");
}

void bench_inside(void) {
    measure_statistics();
    measure_compensation();
    measure_switched_off();
    measure_registers();
}
