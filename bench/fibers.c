// What a switch of fibers costs.
#include "harness.h"

void bench_fibers(void) {
    const char *path = scratch_file("fibers.judder");
    samples cost = {0};
    double runs = 0;
    for (int round = 0; round < bench.rounds; round++) {
        outcome on = run_program(WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("fiber_loop")));
        ARRAY_PUSH(cost, number_in(&on, "switch_ns") / number_in(&on, "zone_ns"));
        runs = number_in(&on, "runs");
    }
    outcome counted =
        run_program(WORDS(JUDDER, "sql", path, "SELECT count(*) AS n FROM fiber_run", "--json"));
    if (number_in(&counted, "n") != runs) give_up("%s does not have every switch", path);
    figure(settle(&cost), "x zone", 2, "CPU for a switch");
}
