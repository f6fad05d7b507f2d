// Fences as a timeline shows them: marks along each track, and arrows for one zone.
#ifndef JUDDER_FEATURES_FENCES_VIEWS_H
#define JUDDER_FEATURES_FENCES_VIEWS_H

#include "features/fences/fences.h"

enum {
    MARK_BUCKETS = 512, // at most, and at least half as many, across a window
    ARROW_LIMIT = 200
};

// The signals, or the waits, of one track that fall into one bucket of time.
typedef struct {
    fence_action action;
    uint64_t count;
    time_range covers; // from the first of them to the last, or to the end of a stall
    int64_t stalled;   // in all
    fence_wait shown;  // the worst wait, which is one without a signal; or the first signal
} fence_mark;

typedef ARRAY(fence_mark) fence_marks;

// Also lists those that stall into the window from before it.
void list_fence_marks(query *asking, time_range window, fence_marks *out);

typedef struct {
    fence_wait wait;
    trace_zone from, to; // the anchors; one that was not found has a track of 0
} fence_arrow;

typedef ARRAY(fence_arrow) fence_arrows;

// Lists the first ARROW_LIMIT waits that a zone made or released, and returns how many there are.
// A queue waits before its work begins and signals after it has ended, so an outermost zone or a
// work interval also has the waits in the gap before it, and the signals in the gap after it.
uint64_t list_fence_arrows(query *asking, const trace_zone *zone, fence_arrows *out);

#endif
