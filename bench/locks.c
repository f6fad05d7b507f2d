// What marking costs a lock that nobody waits for.
#include "harness.h"

void bench_locks(void) {
    const char *path = scratch_file("locks.judder");
    samples wrapped = {0}, marked = {0}, whole = {0}, unrecorded = {0};
    for (int round = 0; round < bench.rounds; round++) {
        outcome on = run_program(WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("lock_loop")));
        outcome off = run_program(WORDS(PROGRAM("lock_loop")));
        double bare = number_in(&on, "bare_ns"), zone = number_in(&on, "zone_ns");
        ARRAY_PUSH(wrapped, (number_in(&on, "wrapped_ns") - bare) / zone);
        ARRAY_PUSH(whole, number_in(&on, "wrapped_ns") / zone);
        ARRAY_PUSH(marked, (number_in(&on, "marked_ns") - bare) / zone);
        ARRAY_PUSH(unrecorded, (number_in(&off, "wrapped_ns") - number_in(&off, "bare_ns")) / zone);
    }
    outcome listed = run_program(WORDS(JUDDER, "locks", path, "--json"));
    if (number_in(&listed, "holds") != 4e6) give_up("%s does not have every hold", path);
    figure(settle(&wrapped), "x zone", 2, "judder_mutex: CPU added to a lock and an unlock");
    figure(settle(&whole), "x zone", 0, "the same with the mutex's own cost");
    figure(settle(&marked), "x zone", 2, "a lock that marks a wait each time: CPU added");
    figure(settle(&unrecorded), "x zone", 0, "judder_mutex while nothing records: CPU added");
}
