// Resolving a million waits, and the memory that recording and resolving them take.
#include "harness.h"

#define WAITS "1000000"

void bench_fences(void) {
    const char *path = scratch_file("fences.judder");
    outcome recorded =
        run_measured(WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("fence_load"), WAITS));
    const char *const *list = WORDS(JUDDER, "fences", path, "--json"),
                      *const *sum = WORDS(JUDDER, "sql", path, "--json",
                                          "select count(*) waits, sum(stall_ns) from fence_wait");
    samples listing = {0}, summing = {0};
    for (int round = 0; round < bench.rounds; round++) {
        outcome listed = run_program(list), summed = run_program(sum);
        if (number_in(&listed, "wait_count") != 1e6 || number_in(&summed, "waits") != 1e6 ||
            number_in(&listed, "stall_count") < 0.99e6)
            give_up("%s does not have every wait with its signal", path);
        ARRAY_PUSH(listing, listed.wall_ns / 1e6);
        ARRAY_PUSH(summing, summed.wall_ns / 1e6);
    }
    outcome measured = run_measured(list);
    figure(settle(&listing), "ms", scaled(1000), "judder fences");
    figure(settle(&summing), "ms", scaled(1000), "a sum over fence_wait in SQL");
    figure(number_in(&measured, "peak_mb"), "MB", 0, "judder fences: peak memory");
    figure(number_in(&recorded, "peak_mb"), "MB", 128, "recording them: peak memory");
}
