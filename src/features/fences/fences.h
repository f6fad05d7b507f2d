// Fences: which signal released each wait, and what its signaller had been doing.
//
// A wait resolves to the first signal of its fence, in time, whose value is at least the awaited
// one, unless a signal that the recording missed may have released it. Either half may lie anywhere
// in the file, so resolve.c derives the kinds of event below from all of them at once.
#ifndef JUDDER_FEATURES_FENCES_FENCES_H
#define JUDDER_FEATURES_FENCES_FENCES_H

#include "analysis/zones.h"
#include "store/events/builtin.h"
#include "store/events/cursor.h"

// A signal or a wait.
typedef struct {
    int64_t time;
    uint64_t value;
    uint32_t track; // a queue or a thread
    uint32_t name;  // of the fence: a string of the catalog
    uint32_t fence; // tells fences apart; from 0
} fence_event;

typedef struct {
    fence_event event;
    int64_t last_wait; // the time of the last wait that it released, or its own if that is later
} fence_signal;

typedef struct {
    fence_event event;
    int64_t end; // of its stall
    // Its time, value and track. The track is 0 if the wait was never released.
    fence_event signal;
} fence_wait;

// Each is in order of time. The third has only the first wait of each track.
extern const event_kind fence_signal_events, fence_wait_events, first_wait_events;
extern const struct derivation fence_resolution;

// 0 if the signal came first, or never.
static inline int64_t stall_of(const fence_wait *wait) {
    return GREATER(wait->end - wait->event.time, 0);
}

bool ever_waits(query *asking, uint32_t track);

// A zone that was not found has a track of 0.
typedef struct {
    trace_zone work; // the signalling queue's last work that began before the signal
    // On a queue, the longest outermost zone of that work, or else the last before the signal.
    // On a thread, the deepest zone that was open.
    trace_zone zone;
} signal_cause;

signal_cause find_signal_cause(query *asking, const fence_event *signal);
// The deepest zone of a signal's or a wait's track, lanes included, that was open at its time. A
// signal belongs to a zone that ends just then, and a wait to one that begins just then.
bool find_fence_anchor(query *asking, const fence_event *event, fence_action action,
                       trace_zone *found);

#endif
