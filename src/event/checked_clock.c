#include "event/checked_clock.h"

#include "base/macros.h"

void jd_checked_clock_start(checked_clock *clock, double tick_ns, uint32_t valid_bits) {
    jd_clock_map_start(&clock->calibrated, tick_ns, valid_bits);
    jd_inferred_clock_start(&clock->inferred, clock->calibrated.nominal, clock->calibrated.mask);
    clock->unsteady = (unsteady_clock){0};
    clock->has_other_epoch = false;
    clock->restart_seen = INT64_MIN;
    clock->owes_restart = false;
    clock->greatest_miss = 0;
}

void jd_checked_clock_calibrate(checked_clock *clock, uint64_t reading, int64_t earliest,
                                int64_t latest) {
    if (jd_clock_map_add(&clock->calibrated, reading, earliest, latest)) return;
    clock->restart_seen = latest;
    clock->owes_restart = true;
}

static int64_t window_length(const timestamp_pair *pair) {
    return GREATER(jd_ns_after(0, jd_ns_between(pair->earliest, pair->latest)), 1);
}

// Returns false if the calibrations put the pair outside its window.
static bool find_calibrated(checked_clock *clock, const timestamp_pair *pair, mapped_pair *found) {
    int64_t miss = jd_clock_map_find_pair(&clock->calibrated, pair, found);
    if (miss > CLOCK_TOLERANCE_NS) return false;
    clock->greatest_miss = GREATER(clock->greatest_miss, miss);
    found->error += clock->greatest_miss;
    return true;
}

static clock_fault find_fault(checked_clock *clock, const timestamp_pair *pair,
                              mapped_pair *found) {
    uint64_t mask = clock->calibrated.mask;
    if (!(pair->readings[0] & mask) || !(pair->readings[1] & mask) || pair->latest < pair->earliest)
        return CLOCK_BAD_TIMESTAMPS;
    jd_unsteady_clock_observe(&clock->unsteady, &clock->inferred, pair);

    bool spans_restart = pair->earliest <= clock->restart_seen;
    bool is_believed = clock->calibrated.count && !clock->has_other_epoch && !spans_restart;
    bool is_borne_out = is_believed && find_calibrated(clock, pair, found);
    // Calibrations can be so vague that they pass any check, and say less than the window does.
    if (is_borne_out && found->error - CLOCK_TOLERANCE_NS <= window_length(pair)) {
        mapped_pair unused;
        jd_inferred_clock_find(&clock->inferred, pair, found, &unused);
        return jd_clock_map_has_other_rate(&clock->calibrated) ? CLOCK_WRONG_PERIOD : CLOCK_SOUND;
    }

    inference result = jd_inferred_clock_find(&clock->inferred, pair, NULL, found);
    if (result == INFERRED_NOTHING) {
        *found = (mapped_pair){pair->earliest, pair->earliest, window_length(pair)};
        bool can_place = jd_unsteady_clock_can_place(&clock->unsteady, &clock->inferred, pair);
        return can_place ? CLOCK_RESTARTED : CLOCK_BAD_TIMESTAMPS;
    }
    if (spans_restart) found->error = GREATER(found->error, window_length(pair));
    if (result == INFERRED_AFTER_RESTART) {
        // The calibrations may just not have come to it yet.
        clock->restart_seen = GREATER(clock->restart_seen, pair->latest);
        return CLOCK_RESTARTED;
    }
    if (is_believed && !is_borne_out) clock->has_other_epoch = true;
    if (result == INFERRED_AT_OTHER_RATE) return CLOCK_WRONG_PERIOD;
    return clock->has_other_epoch ? CLOCK_OTHER_EPOCH : CLOCK_SOUND;
}

clock_fault jd_checked_clock_find(checked_clock *clock, const timestamp_pair *pair,
                                  mapped_pair *found) {
    clock_fault fault = find_fault(clock, pair, found);
    if (fault == CLOCK_BAD_TIMESTAMPS) {
        *found = (mapped_pair){pair->earliest, pair->earliest, window_length(pair)};
        return fault;
    }
    counter_state state = jd_unsteady_clock_check(&clock->unsteady, &clock->inferred, pair, found);
    // What the inferred clock makes of such a counter's rate is not so.
    if (state == COUNTER_SLIPPED || (state == COUNTER_IN_DOUBT && fault == CLOCK_WRONG_PERIOD))
        fault = CLOCK_RESTARTED;
    if (fault == CLOCK_SOUND && clock->owes_restart) fault = CLOCK_RESTARTED;
    clock->owes_restart = false;
    return fault;
}
