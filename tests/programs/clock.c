// Reads CLOCK_MONOTONIC on both sides of each begin and end, and prints a JSON row for each zone.
#include <inttypes.h>

#include "scenario.h"

static int64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

// argv[1] is the length of the last zone, in milliseconds.
int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    const int64_t origin = monotonic_ns(), library = judder_now_ns();
    REQUIRE(origin <= library && library <= monotonic_ns());

    // The first zone registers the site, which would widen the brackets of a later one.
    const long lengths_ms[] = {0, 20, 100, strtol(argv[1], NULL, 10)};
    for (size_t i = 0; i < sizeof lengths_ms / sizeof *lengths_ms; i++) {
        const int64_t before_begin = monotonic_ns() - origin;
        JUDDER_BEGIN(zone, "timed");
        const int64_t after_begin = monotonic_ns() - origin;
        sleep_ms(lengths_ms[i]);
        const int64_t before_end = monotonic_ns() - origin;
        JUDDER_END(zone);
        const int64_t after_end = monotonic_ns() - origin;
        printf("[[%" PRId64 ", %" PRId64 "], [%" PRId64 ", %" PRId64 "]]\n", before_begin,
               after_begin, before_end, after_end);
    }
    return 0;
}
