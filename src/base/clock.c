#include "base/clock.h"

#include <string.h>

#include <judder/judder.h>

#include "base/os/cpuid.h"

#if defined(__x86_64__) || defined(_M_X64)

// Where the system has no opinion, go by the processor's own promise of a constant rate.
static jd_clock processor_counter(void) {
    bool is_trusted;
    if (!jd_ask_about_tsc(&is_trusted)) is_trusted = jd_has_invariant_tsc();
    return is_trusted ? JD_CLOCK_TSC : JD_CLOCK_MONOTONIC;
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
    const char *asked = jd_environment("JUDDER_CLOCK");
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
#elif defined(_M_X64)
    if (clock != JD_CLOCK_MONOTONIC) return __rdtsc();
#endif
    (void)clock;
    return (uint64_t)jd_monotonic_ns();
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
