// Maps a device's timestamps to times with no calibration, and with no faith in its counter.
//
// All that it is told of a pair of timestamps is a window in which both were written, such as from
// a batch's submission to its collection. Each window narrows what the counter's rate and offset
// can be. A pair that no rate can reconcile with those before it begins a new epoch.
//
// Within an epoch a timestamp keeps the time that it was first given, so zones stay nested however
// they are spread over collections.
#ifndef JUDDER_EVENT_INFERRED_CLOCK_H
#define JUDDER_EVENT_INFERRED_CLOCK_H

#include "event/clock_map.h"

enum { EPOCH_ANSWERS = 128 };

typedef struct {
    double low, high;
} clock_bounds;

// A stretch in which the counter ran steadily. Its ticks count from its first timestamp.
typedef struct {
    clock_bounds tick_ns;
    unsigned steps; // pairs that reached beyond all before them

    // The rate is measured from here: an early timestamp with a narrow window.
    double base_ticks;
    clock_bounds base_ns;

    clock_knot answers[EPOCH_ANSWERS]; // the latest, rising in ticks
    size_t count;                      // 0 if the epoch has not begun
    // Of the last answer.
    uint64_t last_reading;
    clock_bounds last_ns;
} clock_epoch;

typedef struct {
    double nominal; // nanoseconds per tick, as the device states them
    double tick_ns; // the best guess
    uint64_t mask;

    int64_t origin;   // times count from here
    double latest_ns; // of all answers
    // Results from before a restart may come after those from behind it.
    clock_epoch epochs[2];
    unsigned recent;   // the one that was used last
    unsigned refusals; // pairs in a row that were too long for their windows
    bool has_restarted;
} inferred_clock;

typedef enum {
    INFERRED_STEADILY,
    INFERRED_AFTER_RESTART,
    INFERRED_AT_OTHER_RATE,
    INFERRED_NOTHING // the pair cannot be right
} inference;

void jd_inferred_clock_start(inferred_clock *clock, double nominal, uint64_t mask);
// `known` has the pair's times if something else has found them, and is NULL otherwise. Later
// answers go on from those, and no bound depends on them.
inference jd_inferred_clock_find(inferred_clock *clock, const timestamp_pair *pair,
                                 const mapped_pair *known, mapped_pair *found);
// Gives the length of a tick if the recent epoch has measured it, over at least so many pairs.
bool jd_inferred_clock_rate(const inferred_clock *clock, unsigned steps, clock_bounds *tick_ns);

#endif
