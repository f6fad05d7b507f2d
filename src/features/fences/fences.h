// Fences: which signal released each wait, and what its signaller had been doing.
//
// A wait resolves to the first signal of its fence, in time, whose value is at least the awaited
// one, unless a signal that the recording missed may have released it. Either half may lie anywhere
// in the file, so all are resolved at once, on first use, and kept with the trace.
#ifndef JUDDER_FEATURES_FENCES_FENCES_H
#define JUDDER_FEATURES_FENCES_FENCES_H

#include "analysis/zones.h"
#include "store/events/builtin.h"

// A signal or a wait.
typedef struct {
    int64_t time;
    uint64_t value;
    uint32_t track;   // a queue or a thread
    uint32_t name;    // of the fence: a string of the catalog
    uint32_t fence;   // tells fences apart; from 0
    uint32_t release; // of a wait: 1 + the index of its signal, or 0 if it was never released
} fence_event;

typedef ARRAY(fence_event) fence_events;

typedef struct {
    fence_events signals, waits; // each in order of time
    int64_t longest_stall;
} fence_index;

// Lasts as long as the trace. It is empty if the trace has no fences.
const fence_index *trace_fences(trace *file);

// NULL if the wait was never released.
static inline const fence_event *releasing_signal(const fence_index *fences,
                                                  const fence_event *wait) {
    return wait->release ? &fences->signals.items[wait->release - 1] : NULL;
}

// 0 if the signal came first, or never.
static inline int64_t stall_of(const fence_index *fences, const fence_event *wait) {
    const fence_event *signal = releasing_signal(fences, wait);
    return signal && signal->time > wait->time ? signal->time - wait->time : 0;
}

// The index of the first event at or after a time.
size_t first_fence_event(const fence_events *events, int64_t time);
// Of the waits on a track, the one that stalled for most of the range. NULL if none stalled there.
const fence_event *find_worst_stall(const fence_index *fences, uint32_t track, time_range range);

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
