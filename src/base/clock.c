#include "base/clock.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <judder/judder.h>

#if defined(__x86_64__)
#include <cpuid.h>

// Linux withdraws the TSC from its list of clocks once it has seen it drift or differ between
// CPUs. Without that list, go by the processor's own promise of a constant rate.
static jd_clock processor_counter(void) {
    char list[256] = {0};
    int file = open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                    O_RDONLY | O_CLOEXEC);
    bool listed = file >= 0 && read(file, list, sizeof list - 1) > 0;
    if (file >= 0) close(file);
    if (listed)
        return strncmp(list, "tsc ", 4) == 0 || strstr(list, " tsc ") ? JD_CLOCK_TSC
                                                                      : JD_CLOCK_MONOTONIC;

    unsigned a, b, c, d;
    bool invariant = __get_cpuid(0x80000007, &a, &b, &c, &d) && (d & 1u << 8);
    return invariant ? JD_CLOCK_TSC : JD_CLOCK_MONOTONIC;
}

#elif defined(__AARCH64EL__)

// The architecture makes the counter steady and common to all cores, but it may be too slow.
static jd_clock processor_counter(void) {
    uint64_t hertz;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    return hertz >= 1000000 ? JD_CLOCK_CNTVCT : JD_CLOCK_MONOTONIC;
}

#else

static jd_clock processor_counter(void) { return JD_CLOCK_MONOTONIC; }

#endif

jd_clock jd_best_clock(void) {
    const char *asked = getenv("JUDDER_CLOCK");
    if (asked && strcmp(asked, jd_clock_name(JD_CLOCK_MONOTONIC)) == 0) return JD_CLOCK_MONOTONIC;
    return processor_counter();
}

const char *jd_clock_name(jd_clock clock) {
    return clock == JD_CLOCK_TSC ? "tsc" : clock == JD_CLOCK_CNTVCT ? "cntvct" : "monotonic";
}

uint64_t jd_ticks(jd_clock clock) {
#ifdef JUDDER_HAS_COUNTER_
    if (clock != JD_CLOCK_MONOTONIC) {
        judder_ticks_ now = judder_read_counter_();
        return (uint64_t)now.high << 32 | now.low;
    }
#endif
    (void)clock;
    return (uint64_t)jd_monotonic_ns();
}

int64_t jd_monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

// The tightest of a few tries, since the thread can be preempted between the reads.
clock_pair jd_read_clocks(jd_clock clock) {
    clock_pair best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 8; attempt++) {
        uint64_t before = jd_ticks(clock);
        int64_t ns = jd_monotonic_ns();
        uint64_t spread = jd_ticks(clock) - before;
        if (spread < tightest) {
            tightest = spread;
            best = (clock_pair){before + spread / 2, ns};
        }
    }
    if (clock == JD_CLOCK_MONOTONIC) best.ticks = (uint64_t)best.ns;
    return best;
}
