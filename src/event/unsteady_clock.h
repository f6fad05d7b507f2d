// Times for a counter that keeps stopping or restarting, as while its device is idle.
//
// Such a counter says how long something took, but not when. Seen through wide windows, it looks
// like a slow counter on a device that is never idle, and the inferred clock would stretch the work
// to fit. So the rate is settled once, and every answer is held to it. When one fails that test,
// pairs get their lengths from the ticks and their places from their windows for a while.
#ifndef JUDDER_EVENT_UNSTEADY_CLOCK_H
#define JUDDER_EVENT_UNSTEADY_CLOCK_H

#include "event/inferred_clock.h"

enum { CLOCK_ANCHORS = 16 };

// A reading, and the time that it was given.
typedef struct {
    uint64_t reading;
    int64_t ns;
} clock_anchor;

// A zeroed one has seen nothing.
typedef struct {
    bool has_rate;
    clock_bounds tick_ns;

    // The latest run of pairs between which the counter has not moved, though time has passed.
    timestamp_pair previous;
    int64_t still_since;
    unsigned still_gaps;
    bool is_still; // that run is long enough to prove it

    unsigned pairs_in_doubt; // how many more are placed here, unless the counter slips again
    unsigned anchors_added;
    clock_anchor anchors[CLOCK_ANCHORS];
    int64_t latest_end;
} unsteady_clock;

typedef enum {
    COUNTER_STEADY,   // `found` is as it was
    COUNTER_IN_DOUBT, // `found` has been replaced
    COUNTER_SLIPPED   // likewise, and this very pair shows a stop or a restart
} counter_state;

// Takes each pair first.
void jd_unsteady_clock_observe(unsteady_clock *clock, const inferred_clock *inferred,
                               const timestamp_pair *pair);
// Whether it can give times to a pair for which the inferred clock, misled about the rate, has
// none.
bool jd_unsteady_clock_can_place(const unsteady_clock *clock, const inferred_clock *inferred,
                                 const timestamp_pair *pair);
// Takes each pair that has been given times, straight after `inferred` has.
counter_state jd_unsteady_clock_check(unsteady_clock *clock, const inferred_clock *inferred,
                                      const timestamp_pair *pair, mapped_pair *found);

#endif
