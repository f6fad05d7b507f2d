// What native sampling costs a program, and whether it finds a known split of time.
#include <math.h>
#include <unistd.h>

#include "harness.h"

static double cpu_ns(const outcome *run) {
    return number_in(run, "larger_ns") + number_in(run, "smaller_ns");
}

void bench_sampling(void) {
    const char *path = scratch_file("sampled.judder");
    samples cpu = {0}, wall = {0}, misses = {0};
    for (int round = 0; round < bench.rounds; round++) {
        unlink(path);
        outcome bare = run_program(WORDS(PROGRAM("busy"), "split", "150"));
        outcome sampled = run_program(WORDS(JUDDER, "record", "--sample", "1000", "-o", path, "--",
                                            PROGRAM("busy"), "split", "150"));
        ARRAY_PUSH(cpu, 100 * (cpu_ns(&sampled) / cpu_ns(&bare) - 1));
        ARRAY_PUSH(wall, 100 * (number_in(&sampled, "wall_ns") / number_in(&bare, "wall_ns") - 1));
        outcome found = run_program(WORDS(JUDDER, "sql", path,
                                          "SELECT 100.0 * sum(dur_ns * (name = 'larger')) / "
                                          "sum(dur_ns) AS share FROM zone "
                                          "WHERE name IN ('larger', 'smaller')",
                                          "--json"));
        ARRAY_PUSH(misses, fabs(number_in(&found, "share") - 75));
    }
    figure(settle(&cpu), "%", 3, "CPU time added by sampling at 1 kHz");
    figure(settle(&wall), "%", 3, "wall time added");
    figure(quantile(&misses, 1), "points", 5, "error in a 3:1 split, the worst of the rounds");
    ARRAY_FREE(misses);
}
