#include "ingest/timebase.h"

#include <math.h>

#include "base/assert.h"
#include "os/threads.h"
#include "store/model.h"

enum {
    // A knot is good to about 20 ns, so the rate between two is good to 0.002%.
    KNOT_SPACING_NS = 1000000,
    KNOT_LIMIT = 8192,
    SKEW_TICKS = 1000000 // by which another core's counter may seem to be ahead
};

// A time namespace leaves the processor's counter as it is.
static uint64_t lead_in_ticks(const timebase *base) {
    return base->clock == JD_CLOCK_MONOTONIC ? (uint64_t)base->lead : 0;
}

uint64_t timebase_ticks_now(const timebase *base) {
    JD_ASSERT(!base->is_given);
    return jd_ticks(base->clock) + lead_in_ticks(base);
}

int64_t timebase_ns_now(const timebase *base) {
    JD_ASSERT(!base->is_given);
    return jd_monotonic_ns() + base->lead - base->origin;
}

static knot take_knot(const timebase *base) {
    clock_pair now = jd_read_clocks(base->clock);
    return (knot){now.ticks + lead_in_ticks(base), now.ns + base->lead - base->origin};
}

void timebase_start(timebase *base, jd_clock clock, int64_t origin) {
    *base = (timebase){.clock = clock, .origin = origin};
    ARRAY_PUSH(base->knots, take_knot(base));
}

void timebase_start_ahead(timebase *base, const timebase *shared, int64_t lead) {
    *base = (timebase){.clock = shared->clock, .origin = shared->origin + lead, .lead = lead};
    if (base->clock == JD_CLOCK_MONOTONIC) {
        // The program's clock may have passed 0 only after the trace began.
        int64_t first = GREATER(base->origin, 0);
        ARRAY_PUSH(base->knots, (knot){(uint64_t)first, first - base->origin});
        return;
    }
    for (size_t i = 0; i < shared->knots.count; i++)
        ARRAY_PUSH(base->knots, shared->knots.items[i]);
}

// Old knots serve only the odd late event, so every second one of the older half can go.
static void thin_knots(timebase *base) {
    size_t kept = 0;
    for (size_t i = 0; i < base->knots.count; i++)
        if (i % 2 == 0 || i >= base->knots.count / 2)
            base->knots.items[kept++] = base->knots.items[i];
    base->knots.count = kept;
}

static void add_knot(timebase *base) {
    knot last = ARRAY_LAST(base->knots), next;
    while ((next = take_knot(base)).ns - last.ns < KNOT_SPACING_NS)
        sleep_for(KNOT_SPACING_NS - (next.ns - last.ns));
    // Some machines restart their counter when they wake from sleep.
    if (next.ticks <= last.ticks) base->knots.count = 0;
    if (base->knots.count == KNOT_LIMIT) thin_knots(base);
    ARRAY_PUSH(base->knots, next);
}

// ---- Given knots

void timebase_start_given(timebase *base, jd_clock clock, int64_t origin) {
    *base = (timebase){.clock = clock, .origin = origin, .is_given = true};
}

void timebase_give(timebase *base, clock_pair reading) {
    JD_ASSERT(base->is_given);
    enum { SLOWEST_TICK_NS = 1000000 };
    if (reading.ns < 0 || reading.ns >= TIME_LIMIT || reading.ticks >= INT64_MAX) return;
    knot next = {reading.ticks, reading.ns - base->origin};
    if (next.ns >= TIME_LIMIT / 2 || next.ns <= -TIME_LIMIT) return;
    if (base->knots.count) {
        knot last = ARRAY_LAST(base->knots);
        if (next.ticks <= last.ticks || next.ns <= last.ns ||
            (uint64_t)(next.ns - last.ns) / SLOWEST_TICK_NS > next.ticks - last.ticks)
            return;
    }
    if (base->knots.count == KNOT_LIMIT) thin_knots(base);
    ARRAY_PUSH(base->knots, next);
    base->recent.span = 0;
}

// By the mean rate from a knot, and so within what a trace can hold, or as far before its start.
static int64_t extrapolate(timebase *base, knot from, uint64_t ticks) {
    double away =
        ticks >= from.ticks ? (double)(ticks - from.ticks) : -(double)(from.ticks - ticks);
    double most = (double)TIME_LIMIT / 4;
    return from.ns + llround(fmin(fmax(away * timebase_tick_ns(base), -most), most));
}

void timebase_keep_until(timebase *base, uint64_t ticks) {
    if (base->knots.count < 2 || ticks <= ARRAY_LAST(base->knots).ticks) return;
    int64_t ns = extrapolate(base, ARRAY_LAST(base->knots), ticks);
    timebase_give(base, (clock_pair){.ticks = ticks, .ns = base->origin + ns});
}

// The first, for ticks that are before all.
static size_t knot_before(const timebase *base, uint64_t ticks) {
    JD_ASSERT(base->knots.count > 0);
    size_t at;
    BISECT(at, base->knots.count - 1, base->knots.items[at + 1].ticks <= ticks);
    return at;
}

static time_piece piece_between(knot from, knot to) {
    JD_ASSERT(from.ticks < to.ticks);
    uint64_t span = to.ticks - from.ticks;
    return (time_piece){from, span, ratio_of((uint64_t)(to.ns - from.ns), span)};
}

static time_piece flat_piece(uint64_t ticks, int64_t ns) { return (time_piece){{ticks, ns}, 0, 0}; }

// Its start may be before that of the trace.
static time_piece given_piece(timebase *base, uint64_t ticks) {
    enum { REACH = 1 << 24 }; // of a piece outside the knots
    if (!base->knots.count || ticks >= INT64_MAX) return flat_piece(ticks, 0);
    const knot *near = &base->knots.items[knot_before(base, ticks)];
    if (ticks >= near->ticks && near < &ARRAY_LAST(base->knots))
        return piece_between(near[0], near[1]);
    uint64_t end = ticks < near->ticks ? LESSER(ticks + REACH, near->ticks) : ticks + REACH;
    return piece_between((knot){ticks, extrapolate(base, *near, ticks)},
                         (knot){end, extrapolate(base, *near, end)});
}

static int64_t signed_ns(timebase *base, uint64_t ticks) {
    time_piece piece = given_piece(base, ticks);
    return time_on_piece(&piece, ticks);
}

static time_piece find_given(timebase *base, uint64_t ticks) {
    time_piece piece = given_piece(base, ticks);
    if (piece.start.ns >= 0) return piece;
    int64_t ns = time_on_piece(&piece, ticks);
    if (ns < 0) return flat_piece(ticks, 0);
    return (time_piece){{ticks, ns}, piece.span - (ticks - piece.start.ticks), piece.rate};
}

void timebase_start_at(timebase *base, uint64_t ticks) {
    JD_ASSERT(base->is_given);
    int64_t shift = signed_ns(base, ticks);
    base->origin += shift;
    for (size_t i = 0; i < base->knots.count; i++) base->knots.items[i].ns -= shift;
    base->recent.span = 0;
}

int64_t timebase_before_start(timebase *base, uint64_t ticks) {
    int64_t ns = signed_ns(base, ticks);
    return ns < 0 ? -ns : 0;
}

// ---- Converting

time_piece timebase_find(timebase *base, uint64_t ticks) {
    if (base->is_given) return find_given(base, ticks);
    bool is_new = ticks >= ARRAY_LAST(base->knots).ticks,
         is_too_old = ticks < base->knots.items[0].ticks;
    if (is_new ? ticks < timebase_ticks_now(base) + SKEW_TICKS
               : is_too_old && timebase_ticks_now(base) < ARRAY_LAST(base->knots).ticks)
        add_knot(base);

    const knot *near = &base->knots.items[knot_before(base, ticks)];
    if (ticks < near->ticks || near == &ARRAY_LAST(base->knots)) return flat_piece(ticks, near->ns);
    return piece_between(near[0], near[1]);
}

int64_t timebase_from_monotonic(const timebase *base, int64_t ns) {
    if (ns <= base->origin) return 0;
    return (int64_t)LESSER((uint64_t)ns - (uint64_t)base->origin, (uint64_t)TIME_LIMIT - 1);
}

double timebase_tick_ns(timebase *base) {
    if (base->is_given && base->knots.count < 2) return 1;
    while (base->knots.count < 2) add_knot(base);
    knot first = base->knots.items[0], last = ARRAY_LAST(base->knots);
    return (double)(last.ns - first.ns) / (double)(last.ticks - first.ticks);
}

void timebase_free(timebase *base) { ARRAY_FREE(base->knots); }
