// Converts a clock's ticks to nanoseconds since the start of the trace.
//
// It interpolates between knots: moments at which both the counter and CLOCK_MONOTONIC were read.
// A new knot is taken when an event lies past the last one, so nothing is ever extrapolated, and
// times follow the monotonic clock to some tens of nanoseconds however the system slews it.
//
// The knots of a wire stream or a ring are given by its program instead. Events may then lie a
// little outside them.
#ifndef JUDDER_INGEST_TIMEBASE_H
#define JUDDER_INGEST_TIMEBASE_H

#include <stdbool.h>

#include "base/clock.h"
#include "base/memory.h"
#include "os/arithmetic.h"

typedef struct {
    uint64_t ticks;
    int64_t ns;
} knot;

// The line between two knots.
typedef struct {
    knot start;
    uint64_t span; // ticks
    uint64_t rate; // nanoseconds per 2^32 ticks
} time_piece;

typedef struct {
    jd_clock clock;
    int64_t origin; // on the program's monotonic clock
    int64_t lead;   // of that clock over the recorder's
    bool is_given;
    ARRAY(knot) knots;
    time_piece recent; // the one that timebase_ns() used last
} timebase;

void timebase_start(timebase *base, jd_clock clock, int64_t origin);
// For a program in another time namespace, whose monotonic clock is `lead` ahead of the one that
// `shared` goes by. Both give the same time for the same moment.
void timebase_start_ahead(timebase *base, const timebase *shared, int64_t lead);
// The present: as the program's clock would give it, and in the trace. Not for given knots.
uint64_t timebase_ticks_now(const timebase *base);
int64_t timebase_ns_now(const timebase *base);
void timebase_start_given(timebase *base, jd_clock clock, int64_t origin);
// A reading that is not later than the last on both clocks is ignored.
void timebase_give(timebase *base, clock_pair reading);
// Keeps the times that ticks up to these have been given, whatever readings follow. Otherwise two
// events of different threads could change places.
void timebase_keep_until(timebase *base, uint64_t ticks);
// Moves the origin of given knots to some ticks.
void timebase_start_at(timebase *base, uint64_t ticks);
// How long before the start of the trace some ticks are, or 0.
int64_t timebase_before_start(timebase *base, uint64_t ticks);
// The piece for some ticks. For those outside what can have happened it is flat, at the nearest
// time that can.
time_piece timebase_find(timebase *base, uint64_t ticks);
// The trace's time for a reading of the program's monotonic clock, or the nearest that it can hold.
int64_t timebase_from_monotonic(const timebase *base, int64_t ns);
// The mean length of a tick so far, in nanoseconds.
double timebase_tick_ns(timebase *base);
void timebase_free(timebase *base);

static inline int64_t time_on_piece(const time_piece *piece, uint64_t ticks) {
    return piece->start.ns + (int64_t)times_ratio(ticks - piece->start.ticks, piece->rate);
}

static inline int64_t timebase_ns(timebase *base, uint64_t ticks) {
    time_piece *piece = &base->recent;
    if (UNLIKELY(ticks - piece->start.ticks >= piece->span)) *piece = timebase_find(base, ticks);
    return time_on_piece(piece, ticks);
}

#endif
