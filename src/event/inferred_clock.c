#include "event/inferred_clock.h"

#include <math.h>
#include <string.h>

// A sound counter keeps within this share of its nominal rate, and any within it of its mean rate.
#define RATE_SLACK 550e-6
// Until it is measured, a tick may be this many times longer or shorter than is stated.
#define WILDEST_RATE 1000.0
// A rate whose bounds are within this ratio counts as measured.
#define MEASURED_RATIO 1.1
// A period that is off by less than this ratio is followed without a word.
#define HARMLESS_RATIO 1.02
// Counters move in steps of several ticks, and the CPU's clock has a grain too.
#define GRAIN_NS 2000.0
// A pair that misses its window by more than this, and by this share of the time since the pair
// before, did not merely drift.
#define RESTART_NS 1e6
#define RESTART_SHARE 0.05

enum {
    STEPS_FOR_A_RATE = 4, // with fewer, a restart can pass for another rate
    REFUSAL_LIMIT = 3     // with more, the fault lies with the measured rate
};

// A pair of timestamps, in the clock's own terms.
typedef struct {
    uint64_t readings[2];
    double length; // in ticks
    clock_bounds window;
} observation;

// Where an epoch puts an observation.
typedef struct {
    double begin, end; // in ticks
    clock_bounds tick_ns;
} epoch_fit;

void jd_inferred_clock_start(inferred_clock *clock, double nominal, uint64_t mask) {
    memset(clock, 0, sizeof *clock);
    clock->nominal = nominal;
    clock->tick_ns = nominal;
    clock->mask = mask;
}

// ---- Bounds

static double width_of(clock_bounds range) { return range.high - range.low; }

static double nearest_in(clock_bounds range, double value) {
    return fmin(fmax(value, range.low), range.high);
}

static double distance_from(clock_bounds range, double value) {
    return fabs(nearest_in(range, value) - value);
}

static double furthest_from(clock_bounds range, double value) {
    return fmax(value - range.low, range.high - value);
}

// Its width is negative if they do not meet.
static clock_bounds overlap_of(clock_bounds a, clock_bounds b) {
    return (clock_bounds){fmax(a.low, b.low), fmin(a.high, b.high)};
}

// ---- Rates

// Keeps the lengths of a tick for which `ticks` of them last at least `ns`. Both may be negative.
static clock_bounds lasting_at_least(clock_bounds tick_ns, double ticks, double ns) {
    if (ticks > 0) tick_ns.low = fmax(tick_ns.low, ns / ticks * (1 - RATE_SLACK));
    else if (ticks < 0) tick_ns.high = fmin(tick_ns.high, ns / ticks * (1 + RATE_SLACK));
    else if (ns > 0) tick_ns.high = 0;
    return tick_ns;
}

static bool is_measured(clock_bounds tick_ns) {
    return tick_ns.high < tick_ns.low * MEASURED_RATIO;
}

bool jd_inferred_clock_rate(const inferred_clock *clock, unsigned steps, clock_bounds *tick_ns) {
    const clock_epoch *recent = &clock->epochs[clock->recent];
    *tick_ns = recent->tick_ns;
    return recent->steps >= steps && is_measured(recent->tick_ns);
}

// The stated rate is believed once a measurement has borne it out, until a better one does not.
static bool bears_out_nominal(const inferred_clock *clock, clock_bounds tick_ns) {
    return is_measured(tick_ns) && distance_from(tick_ns, clock->nominal) == 0;
}

static double guess_tick_ns(inferred_clock *clock, const clock_epoch *epoch) {
    clock_bounds range = epoch->tick_ns;
    double middle = (range.low + range.high) / 2;
    if (epoch->steps < STEPS_FOR_A_RATE) return clock->tick_ns;
    if (bears_out_nominal(clock, range)) clock->tick_ns = clock->nominal;
    else if (is_measured(range)) clock->tick_ns = middle;
    if (distance_from(range, clock->tick_ns) == 0) return clock->tick_ns;
    return range.high < 2 * range.low ? middle : nearest_in(range, clock->tick_ns);
}

static bool has_other_rate(const inferred_clock *clock, const clock_epoch *epoch) {
    return epoch->tick_ns.low > clock->nominal * HARMLESS_RATIO ||
           epoch->tick_ns.high < clock->nominal / HARMLESS_RATIO;
}

// ---- Answers

static const clock_knot *last_answer(const clock_epoch *epoch) {
    return &epoch->answers[epoch->count - 1];
}

static void keep_answer(clock_epoch *epoch, clock_knot answer) {
    if (epoch->count && answer.ticks <= last_answer(epoch)->ticks) return;
    if (epoch->count == EPOCH_ANSWERS) {
        // Old answers serve only the odd late zone, so every second one can go.
        for (size_t i = 1; i < EPOCH_ANSWERS / 2; i++)
            epoch->answers[i] = epoch->answers[2 * i + 1];
        epoch->count = EPOCH_ANSWERS / 2;
    }
    epoch->answers[epoch->count++] = answer;
}

// Outside the answers so far, its error is infinite.
static clock_knot recall(const clock_epoch *epoch, double ticks, double tick_ns) {
    const clock_knot *first = epoch->answers;
    const clock_knot *after = last_answer(epoch);
    if (ticks == first->ticks) return *first;
    if (ticks < first->ticks || ticks > after->ticks) {
        const clock_knot *nearest = ticks < first->ticks ? first : after;
        return (clock_knot){ticks, nearest->ns + (ticks - nearest->ticks) * tick_ns, INFINITY};
    }
    while (after[-1].ticks >= ticks) after--;
    const clock_knot *before = after - 1;
    double share = (ticks - before->ticks) / (after->ticks - before->ticks);
    return (clock_knot){ticks, before->ns + share * (after->ns - before->ns),
                        fmax(before->error, after->error)};
}

// An earlier answer stands if it is about right for this window too.
static clock_knot recall_within(const clock_epoch *epoch, double ticks, double tick_ns,
                                clock_bounds window) {
    clock_knot answer = recall(epoch, ticks, tick_ns);
    if (distance_from(window, answer.ns) > CLOCK_TOLERANCE_NS) {
        answer.ns = nearest_in(window, answer.ns);
        answer.error = INFINITY;
    }
    answer.error = fmin(answer.error, furthest_from(window, answer.ns));
    return answer;
}

// ---- Finding the epoch

static epoch_fit fit_into(const inferred_clock *clock, const clock_epoch *epoch,
                          const observation *seen) {
    const clock_knot *last = last_answer(epoch);
    double wrap_ns = ((double)clock->mask + 1) * clock->tick_ns;
    double likely_ns = seen->window.low + jd_likely_delay(width_of(seen->window), wrap_ns);
    epoch_fit fit;
    fit.begin = last->ticks + jd_ticks_between(epoch->last_reading, seen->readings[0], clock->mask,
                                               (likely_ns - last->ns) / clock->tick_ns);
    fit.end = fit.begin + seen->length;
    fit.tick_ns = lasting_at_least(epoch->tick_ns, -seen->length, -width_of(seen->window));
    fit.tick_ns = lasting_at_least(fit.tick_ns, fit.begin - epoch->base_ticks,
                                   seen->window.low - epoch->base_ns.high);
    fit.tick_ns = lasting_at_least(fit.tick_ns, epoch->base_ticks - fit.end,
                                   epoch->base_ns.low - seen->window.high);
    return fit;
}

// When the counter can have shown `ticks`, if it has run at its stated rate since the last answer.
static clock_bounds project(const inferred_clock *clock, const clock_epoch *epoch, double ticks) {
    double ahead = (ticks - last_answer(epoch)->ticks) * clock->nominal;
    double slack = fabs(ahead) * RATE_SLACK;
    return (clock_bounds){epoch->last_ns.low + ahead - slack, epoch->last_ns.high + ahead + slack};
}

// By how much an observation lies outside its window, if the epoch goes on as it has.
static double miss_of(const inferred_clock *clock, const clock_epoch *epoch,
                      const observation *seen) {
    epoch_fit fit = fit_into(clock, epoch, seen);
    return fmax(distance_from(seen->window, recall(epoch, fit.begin, clock->tick_ns).ns),
                distance_from(seen->window, recall(epoch, fit.end, clock->tick_ns).ns));
}

static bool can_hold(const inferred_clock *clock, const clock_epoch *epoch,
                     const observation *seen) {
    if (!epoch->count) return false;
    epoch_fit fit = fit_into(clock, epoch, seen);
    if (width_of(fit.tick_ns) < 0) return false;
    if (!bears_out_nominal(clock, fit.tick_ns)) return true;
    // In a long epoch, the slack of the rate would hide a jump.
    double gap = -width_of(overlap_of(project(clock, epoch, fit.end), seen->window));
    double elapsed = fabs(fit.end - last_answer(epoch)->ticks) * clock->nominal;
    return gap < RESTART_NS + RESTART_SHARE * elapsed;
}

// NULL if neither can hold the observation. A young epoch can hold nearly anything at some rate, so
// one that expects it comes first.
static clock_epoch *find_epoch(inferred_clock *clock, const observation *seen) {
    clock_epoch *recent = &clock->epochs[clock->recent];
    clock_epoch *other = &clock->epochs[!clock->recent];
    bool recent_can = can_hold(clock, recent, seen);
    if (recent_can && miss_of(clock, recent, seen) < RESTART_NS) return recent;
    if (can_hold(clock, other, seen) && miss_of(clock, other, seen) < RESTART_NS) {
        clock->recent = !clock->recent;
        return other;
    }
    return recent_can ? recent : NULL;
}

// With nothing else to go by, a queue is taken to start on a batch as soon as it can.
static clock_epoch *begin_epoch(inferred_clock *clock, const observation *seen) {
    clock->recent = !clock->recent;
    clock_epoch *epoch = &clock->epochs[clock->recent];
    double ns = fmin(clock->latest_ns, seen->window.high - seen->length * clock->tick_ns);
    ns = fmax(ns, seen->window.low);
    epoch->tick_ns = (clock_bounds){clock->nominal / WILDEST_RATE, clock->nominal * WILDEST_RATE};
    epoch->steps = 0;
    epoch->base_ticks = 0;
    epoch->base_ns = seen->window;
    epoch->answers[0] = (clock_knot){0, ns, furthest_from(seen->window, ns)};
    epoch->count = 1;
    epoch->last_reading = seen->readings[0];
    epoch->last_ns = seen->window;
    return epoch;
}

// ---- Placing

// For an observation that ends after the last answer. Its times go on from that answer, and move
// only as far as they have to.
static void advance(inferred_clock *clock, clock_epoch *epoch, const observation *seen,
                    epoch_fit fit, const double *known_ns, clock_knot answers[2]) {
    epoch->steps++;
    double tick_ns = guess_tick_ns(clock, epoch);
    clock_bounds length = {seen->length * fit.tick_ns.low, seen->length * fit.tick_ns.high};
    clock_bounds end = {fmin(seen->window.low + length.low, seen->window.high), seen->window.high};
    if (bears_out_nominal(clock, fit.tick_ns)) {
        double nominal_ns = seen->length * clock->nominal;
        length = (clock_bounds){nominal_ns * (1 - RATE_SLACK), nominal_ns * (1 + RATE_SLACK)};
        end.low = fmin(seen->window.low + length.low, end.high);
        clock_bounds narrowed = overlap_of(end, project(clock, epoch, fit.end));
        if (width_of(narrowed) >= 0) end = narrowed;
    }
    clock_bounds begin = {fmax(end.low - length.high, seen->window.low), end.high - length.low};

    const clock_knot *last = last_answer(epoch);
    double end_ns = last->ns + (fit.end - last->ticks) * tick_ns;
    end_ns = nearest_in(end, fmax(end_ns, seen->window.low + seen->length * tick_ns));
    double begin_ns = fmax(end_ns - seen->length * tick_ns, fmax(last->ns, seen->window.low));
    if (fit.begin <= last->ticks)
        begin_ns = recall_within(epoch, fit.begin, tick_ns, seen->window).ns;
    if (known_ns) {
        begin_ns = known_ns[0];
        end_ns = known_ns[1];
    }
    begin_ns = fmin(begin_ns, end_ns);
    answers[0] = (clock_knot){fit.begin, begin_ns, furthest_from(begin, begin_ns)};
    answers[1] = (clock_knot){fit.end, end_ns, furthest_from(end, end_ns)};

    keep_answer(epoch, answers[0]);
    keep_answer(epoch, answers[1]);
    epoch->last_reading = seen->readings[1];
    epoch->last_ns = end;
    if (width_of(seen->window) < width_of(epoch->base_ns) / 2) {
        epoch->base_ticks = fit.end;
        epoch->base_ns = seen->window;
    }
}

static void place_in(inferred_clock *clock, clock_epoch *epoch, const observation *seen,
                     const double *known_ns, clock_knot answers[2]) {
    epoch_fit fit = fit_into(clock, epoch, seen);
    if (width_of(fit.tick_ns) >= 0) epoch->tick_ns = fit.tick_ns;
    fit.tick_ns = epoch->tick_ns;
    if (fit.end > last_answer(epoch)->ticks) {
        advance(clock, epoch, seen, fit, known_ns, answers);
        return;
    }
    double tick_ns = guess_tick_ns(clock, epoch);
    answers[0] = recall_within(epoch, fit.begin, tick_ns, seen->window);
    answers[1] = recall_within(epoch, fit.end, tick_ns, seen->window);
    answers[1].ns = fmax(answers[0].ns, answers[1].ns);
}

// Whether an observation takes more time than its window has, as when it ends before it begins.
static bool is_too_long(inferred_clock *clock, const observation *seen) {
    const clock_epoch *recent = &clock->epochs[clock->recent];
    double room = width_of(seen->window) + CLOCK_TOLERANCE_NS;
    bool runs_backward = seen->length > (double)clock->mask / 2;
    if (seen->length * clock->nominal / (runs_backward ? 1 : WILDEST_RATE) > room) return true;
    if (recent->count && seen->length * recent->tick_ns.low > room)
        return ++clock->refusals <= REFUSAL_LIMIT;
    clock->refusals = 0;
    return false;
}

// Whether the counter can have shown the same reading twice within the window.
static bool is_ambiguous(const inferred_clock *clock, const observation *seen) {
    const clock_epoch *recent = &clock->epochs[clock->recent];
    uint64_t cycle = clock->has_restarted ? recent->last_reading & clock->mask : clock->mask;
    return (double)cycle * clock->tick_ns < 2 * width_of(seen->window);
}

inference jd_inferred_clock_find(inferred_clock *clock, const timestamp_pair *pair,
                                 const mapped_pair *known, mapped_pair *found) {
    const clock_epoch *recent = &clock->epochs[clock->recent];
    if (!recent->count) clock->origin = pair->earliest;
    double grain = GRAIN_NS + clock->nominal;
    observation seen = {{pair->readings[0], pair->readings[1]},
                        (double)((pair->readings[1] - pair->readings[0]) & clock->mask),
                        {jd_ns_between(clock->origin, pair->earliest) - grain,
                         jd_ns_between(clock->origin, pair->latest) + grain}};
    if (!known && is_too_long(clock, &seen)) return INFERRED_NOTHING;

    bool is_in_doubt = is_ambiguous(clock, &seen);
    bool restarts = false;
    clock_epoch *epoch = find_epoch(clock, &seen);
    if (!epoch) {
        restarts = recent->count && miss_of(clock, recent, &seen) >= RESTART_NS;
        clock->has_restarted |= restarts;
        epoch = begin_epoch(clock, &seen);
    }
    double known_ns[2] = {0};
    if (known) {
        known_ns[0] = jd_ns_between(clock->origin, known->begin);
        known_ns[1] = jd_ns_between(clock->origin, known->end);
    }
    clock_knot answers[2];
    place_in(clock, epoch, &seen, known ? known_ns : NULL, answers);
    clock->latest_ns = fmax(clock->latest_ns, answers[1].ns);

    double error = is_in_doubt ? width_of(seen.window) : fmax(answers[0].error, answers[1].error);
    found->begin = jd_ns_after(clock->origin, answers[0].ns);
    found->end = jd_ns_after(clock->origin, answers[1].ns);
    found->error = jd_ns_after(1, error);
    if (restarts) return INFERRED_AFTER_RESTART;
    return has_other_rate(clock, epoch) ? INFERRED_AT_OTHER_RATE : INFERRED_STEADILY;
}
