// Events that are worked out from others by a pass over the whole trace, such as the waits on
// fences with their signals. Their kinds have the rule CUT_DERIVES, and are read as any other.
//
// A writer adds them as it closes, so that the index covers them. A trace may lack them: it is
// still growing, its recorder was killed, it went through a pipe, or it has format version 1. The
// same pass then makes them on first use, in a second trace that lies in memory.
#ifndef JUDDER_STORE_EVENTS_DERIVED_H
#define JUDDER_STORE_EVENTS_DERIVED_H

#include "store/events/kind.h"
#include "store/query.h"
#include "store/writer.h"

// Takes a row as its trace's schema has it.
typedef void row_keeper(const void *context, const event_value *row);

typedef struct derivation {
    const event_kind *from; // a trace that has none of these has nothing to derive
    // Writes only events. Their ids of tracks and strings are those of the trace that it reads.
    void (*write)(query *asking, trace_writer *writer);
    // Gives the events of `from` that lie outside a range and make a derived one reach into it. A
    // cut keeps those at its edges.
    void (*find_outer_halves)(query *asking, time_range range, row_keeper *keep,
                              const void *context);
} derivation;

// Those of all features. Past the last it gives NULL.
const derivation *nth_derivation(size_t index);

bool has_events_to_derive(const catalog *all);
// For a writer that has just flushed. It does nothing if the file cannot be read back.
void add_derived_events(trace_writer *writer, int file);

// The query that reads a kind: `asking`, or one of the second trace, which ends with `asking`. An
// edition of a growing trace may get a recent edition's, so that the passes take a tenth of the
// time at most.
query *query_for_events(query *asking, const event_kind *kind);

#endif
