// The clocks that events are stamped with.
#ifndef JUDDER_BASE_CLOCK_H
#define JUDDER_BASE_CLOCK_H

#include "base/os.h"

// In nanoseconds.
#define MILLISECONDS INT64_C(1000000)
#define SECONDS INT64_C(1000000000)

// The values are stored in segments.
typedef enum {
    JD_CLOCK_MONOTONIC = 0, // a tick is a nanosecond
    JD_CLOCK_TSC = 1,
    JD_CLOCK_CNTVCT = 2
} jd_clock;

// The processor's counter if it can be trusted here, and otherwise the monotonic clock.
jd_clock jd_best_clock(void);
const char *jd_clock_name(jd_clock clock);
uint64_t jd_ticks(jd_clock clock);

// One moment on a clock and on the monotonic clock.
typedef struct {
    uint64_t ticks;
    int64_t ns;
} clock_pair;

clock_pair jd_read_clocks(jd_clock clock);

#endif
