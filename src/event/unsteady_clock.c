#include "event/unsteady_clock.h"

#include <math.h>

#include "base/macros.h"

// A length may be off by this share and by CLOCK_TOLERANCE_NS, as the offset is corrected.
#define LENGTH_SLACK 0.02
// No counter that runs has steps so long.
#define STANDSTILL_NS 2e6
// A rate that no driver would misstate so much.
#define LEAST_RATE 1e-3

enum { PAIRS_IN_DOUBT = 32, STEPS_FOR_A_FIRST_RATE = 4, STEPS_FOR_A_SECOND_RATE = 16 };

static double ticks_of_pair(const timestamp_pair *pair, uint64_t mask) {
    return (double)((pair->readings[1] - pair->readings[0]) & mask);
}

// ---- The rate

static void settle_on_nominal(unsteady_clock *clock, const inferred_clock *inferred) {
    clock->has_rate = true;
    clock->tick_ns = (clock_bounds){inferred->nominal, inferred->nominal};
}

// A counter has one rate. If it seems to have two, neither measurement is of its ticks.
static void learn_rate(unsteady_clock *clock, const inferred_clock *inferred) {
    clock_bounds measured;
    unsigned steps = clock->has_rate ? STEPS_FOR_A_SECOND_RATE : STEPS_FOR_A_FIRST_RATE;
    if (!jd_inferred_clock_rate(inferred, steps, &measured)) return;
    if (!clock->has_rate) clock->tick_ns = measured;
    else if (measured.low > clock->tick_ns.high * (1 + LENGTH_SLACK) ||
             measured.high < clock->tick_ns.low * (1 - LENGTH_SLACK))
        settle_on_nominal(clock, inferred);
    clock->has_rate = true;
}

static double settled_tick_ns(const unsteady_clock *clock, const inferred_clock *inferred) {
    clock_bounds range = clock->tick_ns;
    bool may_be_nominal = range.low <= inferred->nominal && inferred->nominal <= range.high;
    return !clock->has_rate || may_be_nominal ? inferred->nominal : (range.low + range.high) / 2;
}

// ---- Signs

// Between two windows that do not overlap, time has passed for certain.
static bool has_stood_still(unsteady_clock *clock, const timestamp_pair *pair, uint64_t mask) {
    timestamp_pair before = clock->previous;
    clock->previous = *pair;
    bool has_moved = (pair->readings[0] - before.readings[1]) & mask;
    if (has_moved || pair->earliest < before.latest) {
        clock->still_gaps = 0;
        clock->still_since = pair->latest;
        return false;
    }
    clock->still_gaps++;
    return clock->still_gaps >= 2 &&
           jd_ns_between(clock->still_since, pair->earliest) > STANDSTILL_NS;
}

static bool is_distorted(const unsteady_clock *clock, const inferred_clock *inferred, double ticks,
                         const mapped_pair *found) {
    double length = jd_ns_between(found->begin, found->end);
    if (!clock->has_rate) {
        double stated = ticks * inferred->nominal;
        return stated > CLOCK_TOLERANCE_NS && length < stated * LEAST_RATE;
    }
    return length < ticks * clock->tick_ns.low * (1 - LENGTH_SLACK) - CLOCK_TOLERANCE_NS ||
           length > ticks * clock->tick_ns.high * (1 + LENGTH_SLACK) + CLOCK_TOLERANCE_NS;
}

// ---- Placing

static void add_anchor(unsteady_clock *clock, uint64_t reading, int64_t ns) {
    clock->anchors[clock->anchors_added++ % CLOCK_ANCHORS] = (clock_anchor){reading, ns};
}

// The earliest begin that an anchor gives within `room` of the window's start, as a delay from
// there; or infinity. A zone thus goes by the anchor of its batch, and stays within that.
static double delay_by_anchors(const unsteady_clock *clock, const timestamp_pair *pair,
                               uint64_t mask, double tick_ns, double room) {
    double best = INFINITY;
    for (unsigned i = 0; i < LESSER(clock->anchors_added, CLOCK_ANCHORS); i++) {
        const clock_anchor *anchor = &clock->anchors[i];
        double ticks = jd_ticks_between(anchor->reading, pair->readings[0], mask, 0);
        double delay = jd_ns_between(pair->earliest, anchor->ns) + ticks * tick_ns;
        if (delay >= 0 && delay <= room) best = fmin(best, delay);
    }
    return best;
}

// Returns false if no anchor fits. The work is then taken to begin as soon as the queue is free.
static bool place_by_window(unsteady_clock *clock, const timestamp_pair *pair, uint64_t mask,
                            double tick_ns, mapped_pair *found) {
    double window = jd_ns_between(pair->earliest, pair->latest);
    double length = ticks_of_pair(pair, mask) * tick_ns;
    double room = fmax(window - length, 0);
    double delay = delay_by_anchors(clock, pair, mask, tick_ns, room);
    bool fits = delay <= room;
    if (!fits) {
        delay = jd_ns_between(pair->earliest, clock->latest_end);
        if (delay < 0 || delay > room) delay = 0;
    }
    found->begin = jd_ns_after(pair->earliest, delay);
    found->end = jd_ns_after(found->begin, length);
    found->error = jd_ns_after(1, fmax(window, length));
    if (!fits) add_anchor(clock, pair->readings[0], found->begin);
    return fits;
}

void jd_unsteady_clock_observe(unsteady_clock *clock, const inferred_clock *inferred,
                               const timestamp_pair *pair) {
    clock->is_still = has_stood_still(clock, pair, inferred->mask);
    if (clock->is_still) settle_on_nominal(clock, inferred);
}

bool jd_unsteady_clock_can_place(const unsteady_clock *clock, const inferred_clock *inferred,
                                 const timestamp_pair *pair) {
    double length = ticks_of_pair(pair, inferred->mask) * settled_tick_ns(clock, inferred);
    // Given no length, such a pair is then found distorted.
    bool would_slip = clock->has_rate && length > 2 * CLOCK_TOLERANCE_NS;
    return (clock->pairs_in_doubt || clock->is_still || would_slip) &&
           length <= jd_ns_between(pair->earliest, pair->latest);
}

counter_state jd_unsteady_clock_check(unsteady_clock *clock, const inferred_clock *inferred,
                                      const timestamp_pair *pair, mapped_pair *found) {
    learn_rate(clock, inferred);
    double ticks = ticks_of_pair(pair, inferred->mask);
    bool has_slipped = clock->is_still || is_distorted(clock, inferred, ticks, found);
    bool was_in_doubt = clock->pairs_in_doubt > 0;
    if (!has_slipped && !was_in_doubt) {
        clock->latest_end = GREATER(clock->latest_end, found->end);
        return COUNTER_STEADY;
    }

    if (!was_in_doubt) clock->anchors_added = 0;
    bool fits =
        place_by_window(clock, pair, inferred->mask, settled_tick_ns(clock, inferred), found);
    clock->latest_end = GREATER(clock->latest_end, found->end);
    if (has_slipped || !fits) clock->pairs_in_doubt = PAIRS_IN_DOUBT;
    else clock->pairs_in_doubt--;
    return has_slipped ? COUNTER_SLIPPED : COUNTER_IN_DOUBT;
}
