#include "record/timebase.h"

#include <stdbool.h>
#include <time.h>

#include "store/model.h"

enum {
    // A knot is good to about 20 ns, so the rate between two is good to 0.002%.
    KNOT_SPACING_NS = 1000000,
    KNOT_LIMIT = 8192,
    SKEW_TICKS = 1000000 // by which another core's counter may seem to be ahead
};

static knot take_knot(const timebase *base) {
    clock_pair now = jd_read_clocks(base->clock);
    return (knot){now.ticks, now.ns - base->origin};
}

void timebase_start(timebase *base, jd_clock clock, int64_t origin) {
    *base = (timebase){.clock = clock, .origin = origin};
    ARRAY_PUSH(base->knots, take_knot(base));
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
        nanosleep(&(struct timespec){0, KNOT_SPACING_NS - (next.ns - last.ns)}, NULL);
    // Some machines restart their counter when they wake from sleep.
    if (next.ticks <= last.ticks) base->knots.count = 0;
    if (base->knots.count == KNOT_LIMIT) thin_knots(base);
    ARRAY_PUSH(base->knots, next);
}

time_piece timebase_find(timebase *base, uint64_t ticks) {
    bool is_new = ticks >= ARRAY_LAST(base->knots).ticks,
         is_too_old = ticks < base->knots.items[0].ticks;
    if (is_new ? ticks < jd_ticks(base->clock) + SKEW_TICKS
               : is_too_old && jd_ticks(base->clock) < ARRAY_LAST(base->knots).ticks)
        add_knot(base);

    const knot *knots = base->knots.items;
    size_t low = 0, high = base->knots.count - 1;
    if (ticks < knots[low].ticks || ticks >= knots[high].ticks)
        return (time_piece){{ticks, knots[ticks < knots[low].ticks ? low : high].ns}, 0, 0};
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (knots[middle].ticks <= ticks) low = middle;
        else high = middle;
    }
    uint64_t span = knots[high].ticks - knots[low].ticks;
    __extension__ unsigned __int128 ns = (uint64_t)(knots[high].ns - knots[low].ns);
    return (time_piece){knots[low], span, (uint64_t)((ns << 32) / span)};
}

int64_t timebase_from_monotonic(const timebase *base, int64_t ns) {
    if (ns <= base->origin) return 0;
    return (int64_t)LESSER((uint64_t)ns - (uint64_t)base->origin, (uint64_t)TIME_LIMIT - 1);
}

double timebase_tick_ns(timebase *base) {
    while (base->knots.count < 2) add_knot(base);
    knot first = base->knots.items[0], last = ARRAY_LAST(base->knots);
    return (double)(last.ns - first.ns) / (double)(last.ticks - first.ticks);
}

void timebase_free(timebase *base) { ARRAY_FREE(base->knots); }
