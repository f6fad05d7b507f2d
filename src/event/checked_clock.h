// A device's clock whose calibrations are believed only while its timestamps bear them out.
//
// Drivers calibrate in another epoch than they write timestamps in, restart the counter, state a
// wrong period, and give 0 for a timestamp. So each pair is held against the window in which it
// must have been written. Where the calibrations fail that test, the inferred clock answers, and
// where the counter does not even run steadily, the unsteady one.
#ifndef JUDDER_EVENT_CHECKED_CLOCK_H
#define JUDDER_EVENT_CHECKED_CLOCK_H

#include "event/unsteady_clock.h"

typedef enum {
    CLOCK_SOUND,
    CLOCK_BAD_TIMESTAMPS, // the only fault that leaves a pair without times
    CLOCK_OTHER_EPOCH,
    CLOCK_RESTARTED,
    CLOCK_WRONG_PERIOD
} clock_fault;

typedef struct {
    clock_map calibrated;
    inferred_clock inferred;
    unsteady_clock unsteady;
    bool has_other_epoch;  // for good, since an offset that is small shows only now and then
    int64_t restart_seen;  // a pair whose window opens by then may be from either side of it
    bool owes_restart;     // no pair has reported the last one yet
    int64_t greatest_miss; // of those within the tolerance
} checked_clock;

void jd_checked_clock_start(checked_clock *clock, double tick_ns, uint32_t valid_bits);
// The counter showed `reading` at some moment from `earliest` to `latest`.
void jd_checked_clock_calibrate(checked_clock *clock, uint64_t reading, int64_t earliest,
                                int64_t latest);
// For CLOCK_BAD_TIMESTAMPS, both times are the window's start and the error is its length.
clock_fault jd_checked_clock_find(checked_clock *clock, const timestamp_pair *pair,
                                  mapped_pair *found);

#endif
