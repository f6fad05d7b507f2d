#include "event/clock_map.h"

#include <math.h>

#define NOMINAL_TOLERANCE 500e-6 // also the most by which NTP slews the CPU's clock
#define LEAST_WANDER 50e-6
// A counter that misses its time by this share, and a millisecond, was stopped or reset.
#define JUMP_SHARE 0.05
#define JUMP_NS 1e6
// A correction is spread over so many times its size, after the answers that have been given.
#define EASING 32
// An answer that lies further past the last calibration is for a stray reading, and binds nothing.
#define FURTHEST_PROMISE_NS 1e9
// A period that is off by less than this share is not worth a word.
#define HARMLESS_SHARE 0.02

void jd_clock_map_start(clock_map *map, double tick_ns, uint32_t valid_bits) {
    *map = (clock_map){
        .nominal = tick_ns > 0 && tick_ns < HUGE_VAL ? tick_ns : 1,
        .mask = valid_bits && valid_bits < 64 ? (UINT64_C(1) << valid_bits) - 1 : UINT64_MAX,
        .wander = LEAST_WANDER,
    };
}

// Nonsense from a driver must not overflow anything later.
static int64_t to_integer(double value) { return llround(fmax(fmin(value, 0x1p61), -0x1p61)); }

static int64_t wrapping_sum(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }

double jd_ns_between(int64_t from, int64_t to) {
    return (double)(int64_t)((uint64_t)to - (uint64_t)from);
}

int64_t jd_ns_after(int64_t from, double ns) { return wrapping_sum(from, to_integer(ns)); }

double jd_ticks_between(uint64_t from, uint64_t to, uint64_t mask, double expected) {
    int64_t steps = to_integer(expected);
    uint64_t ahead = (to - from - (uint64_t)steps) & mask;
    int64_t off = (int64_t)(ahead > mask / 2 ? ahead | ~mask : ahead);
    return (double)wrapping_sum(steps, off);
}

// Under half a wrap, so that a begin which seems a little early is not put a whole wrap later.
double jd_likely_delay(double window_ns, double wrap_ns) {
    return fmin(window_ns / 2, wrap_ns * 0.4);
}

static double unwrap(const clock_map *map, uint64_t reading, double expected) {
    return map->last_ticks +
           jd_ticks_between(map->last_reading, reading, map->mask, expected - map->last_ticks);
}

typedef struct {
    double tick_ns;
    double doubt; // as a share of that
} clock_rate;

// The rate up to the last knot, from whichever earlier one leaves the least doubt.
static clock_rate rate_of(const clock_map *map) {
    const clock_knot *last = &map->knots[map->count - 1];
    clock_rate best = {map->nominal, INFINITY};
    for (const clock_knot *from = map->knots; from < last; from++) {
        double span = last->ns - from->ns, doubt = (from->error + last->error) / span;
        if (doubt < best.doubt) best = (clock_rate){span / (last->ticks - from->ticks), doubt};
    }
    bool may_be_nominal = fabs(map->nominal / best.tick_ns - 1) <= best.doubt + NOMINAL_TOLERANCE;
    if (best.doubt > NOMINAL_TOLERANCE && may_be_nominal)
        best = (clock_rate){map->nominal, NOMINAL_TOLERANCE};
    best.doubt += map->wander;
    return best;
}

static clock_knot extrapolate(const clock_map *map, const clock_knot *from, double ticks) {
    clock_rate rate = rate_of(map);
    double away = (ticks - from->ticks) * rate.tick_ns;
    return (clock_knot){ticks, from->ns + away, from->error + fabs(away) * rate.doubt};
}

static clock_knot estimate(const clock_map *map, double ticks) {
    const clock_knot *first = map->knots, *last = &map->knots[map->count - 1];
    if (ticks >= last->ticks) return extrapolate(map, last, ticks);
    if (ticks <= first->ticks) return extrapolate(map, first, ticks);
    const clock_knot *after = last;
    while (after[-1].ticks > ticks) after--;
    const clock_knot *before = after - 1;
    double share = (ticks - before->ticks) / (after->ticks - before->ticks),
           span = after->ns - before->ns;
    return (clock_knot){ticks, before->ns + share * span,
                        before->error + share * (after->error - before->error) +
                            fmin(share, 1 - share) * span * map->wander};
}

static bool precedes(const clock_knot *a, const clock_knot *b) {
    return a->ticks < b->ticks && a->ns < b->ns;
}

// Old knots serve only the odd late result, so every second one of the older half can go.
static void append_knot(clock_map *map, clock_knot knot) {
    if (map->count == CLOCK_KNOTS) {
        map->count = 0;
        for (size_t i = 0; i < CLOCK_KNOTS; i++)
            if (i % 2 || i >= CLOCK_KNOTS / 2) map->knots[map->count++] = map->knots[i];
    }
    map->promised = map->knots[map->count++] = knot;
}

// A calibration that is vaguer than what was known only trims that.
static clock_knot trimmed(clock_knot known, clock_knot pair) {
    double low = fmax(known.ns - known.error, pair.ns - pair.error),
           high = fmin(known.ns + known.error, pair.ns + pair.error),
           ns = fmin(fmax(known.ns, low), high);
    return (clock_knot){pair.ticks, ns, fmax(ns - low, high - ns)};
}

// Returns false if the pair is far from what was known.
static bool learn(clock_map *map, clock_knot pair) {
    clock_knot last = map->knots[map->count - 1], known = estimate(map, pair.ticks);
    double off = fabs(known.ns - pair.ns), surprise = off - known.error - pair.error,
           elapsed = fabs(pair.ns - last.ns);
    bool jumps = surprise > JUMP_SHARE * elapsed + JUMP_NS;
    // Until there are two knots, the fault may lie with the nominal rate.
    if (jumps && (map->count > 1 || !precedes(&last, &pair))) {
        map->count = 0;
        append_knot(map, pair);
        return false;
    }
    // Knots at every pair would only carry the pairs' noise into the lengths of zones.
    if (pair.ticks <= last.ticks || (off <= pair.error && known.error <= 2 * pair.error))
        return !jumps;

    if (surprise > 0 && map->count > 1)
        map->wander = fmin(map->wander + 2 * surprise / fmax(elapsed, 1), JUMP_SHARE);
    else map->wander = fmax(map->wander * 0.95, LEAST_WANDER);
    if (surprise <= 0 && pair.error > known.error) pair = trimmed(known, pair);

    clock_knot promised = map->promised;
    promised.error += fmax(surprise, 0);
    double room = promised.ticks + EASING * fabs(known.ns - pair.ns) / map->nominal - pair.ticks;
    if (surprise <= 0 && room > 0 && precedes(&last, &promised))
        pair = extrapolate(map, &pair, pair.ticks + room + 1);
    if (precedes(&last, &promised) && precedes(&promised, &pair)) append_knot(map, promised);
    while (map->count && !precedes(&map->knots[map->count - 1], &pair)) map->count--;
    append_knot(map, pair);
    return !jumps;
}

// The count of ticks that a reading stands for, if it was taken at about `ns`.
static double unwrap_near(const clock_map *map, uint64_t reading, double ns) {
    const clock_knot *last = &map->knots[map->count - 1];
    return unwrap(map, reading, last->ticks + (ns - last->ns) / rate_of(map).tick_ns);
}

bool jd_clock_map_add(clock_map *map, uint64_t reading, int64_t earliest, int64_t latest) {
    if (!map->count) map->origin = earliest;
    double from = jd_ns_between(map->origin, earliest), to = jd_ns_between(map->origin, latest);
    // The counter shows one reading for the length of a tick.
    clock_knot pair = {0, (from + to) / 2, fabs(to - from) / 2 + map->nominal};
    bool is_steady = true;
    if (map->count) {
        pair.ticks = unwrap_near(map, reading, pair.ns);
        is_steady = learn(map, pair);
    } else {
        append_knot(map, pair);
    }
    map->last_reading = reading;
    map->last_ticks = pair.ticks;
    return is_steady;
}

static void promise(clock_map *map, clock_knot point) {
    bool is_near = (point.ticks - map->last_ticks) * map->nominal < FURTHEST_PROMISE_NS;
    if (is_near && point.ticks > map->promised.ticks) map->promised = point;
}

bool jd_clock_map_find(clock_map *map, uint64_t reading, mapped_time *found) {
    if (!map->count) return false;
    clock_knot point = estimate(map, unwrap(map, reading, map->last_ticks));
    promise(map, point);
    *found = (mapped_time){jd_ns_after(map->origin, point.ns),
                           to_integer(ceil(point.error + map->nominal))};
    return true;
}

int64_t jd_clock_map_find_pair(clock_map *map, const timestamp_pair *pair, mapped_pair *found) {
    double from = jd_ns_between(map->origin, pair->earliest);
    double to = jd_ns_between(map->origin, pair->latest);
    double wrap_ns = ((double)map->mask + 1) * rate_of(map).tick_ns;
    double first = unwrap_near(map, pair->readings[0], from + jd_likely_delay(to - from, wrap_ns));
    double length = (double)((pair->readings[1] - pair->readings[0]) & map->mask);
    clock_knot begin = estimate(map, first);
    clock_knot end = estimate(map, first + length);

    double miss = fmax(from - begin.ns - begin.error, end.ns - end.error - to);
    double error = fmax(begin.error, end.error) + map->nominal;
    // An answer that is wrong, or vaguer than its window, is not used and so binds nothing.
    if (fmax(miss, error - (to - from)) <= CLOCK_TOLERANCE_NS) promise(map, end);
    bool fits_next_wrap = end.ns + wrap_ns - end.error <= to;
    if (fits_next_wrap) error = fmax(error, to - from);
    *found = (mapped_pair){jd_ns_after(map->origin, begin.ns), jd_ns_after(map->origin, end.ns),
                           to_integer(ceil(error))};
    return to_integer(miss);
}

bool jd_clock_map_has_other_rate(const clock_map *map) {
    clock_rate rate = rate_of(map);
    return fabs(map->nominal / rate.tick_ns - 1) > rate.doubt + HARMLESS_SHARE;
}
