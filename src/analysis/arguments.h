// Tells which zone an argument belongs to. A track, a start and a depth are not enough: a zone of
// no length shares them with the zone after it. store/events/builtin.h says what `owner` adds.
#ifndef JUDDER_ANALYSIS_ARGUMENTS_H
#define JUDDER_ANALYSIS_ARGUMENTS_H

#include "store/events/cursor.h"

// How many zones of no length, of those with its track and start, end before the argument's own.
// It may count only some of them, but all that have its depth. UINT32_MAX stands for all.
uint32_t instants_before(const trace_argument *argument);

// What the arguments of one zone have in common.
typedef struct {
    int64_t start;
    uint32_t track, depth;
    uint32_t least, most; // of instants_before()
} argument_claim;

argument_claim find_claim(query *asking, const trace_zone *zone);
// An argument whose owner is not known is claimed by every zone that it may belong to.
bool is_claimed(const argument_claim *claim, const trace_argument *argument);

// Offer it the zones with the argument's track and start, in the order in which they end. The first
// for which it is true is the owner. `*instants` counts for it, from 0.
bool is_next_owner(const trace_argument *argument, const trace_zone *zone, uint32_t *instants);
// False if the zone is lost. Where the owner is not known, it is the last of those that it may be.
bool find_owner(query *asking, const trace_argument *argument, trace_zone *found);

#endif
