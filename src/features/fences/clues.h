// What `explain` says of a wait for a fence.
#ifndef JUDDER_FEATURES_FENCES_CLUES_H
#define JUDDER_FEATURES_FENCES_CLUES_H

#include "analysis/explain/inquiry.h"
#include "features/fences/fences.h"

extern const clue_kind fence_clue;

// Names the fence and its signaller, and goes on for as long as that was mostly stalled itself.
void put_fence_chain(inquiry *self, clue *told, fence_wait wait);

#endif
