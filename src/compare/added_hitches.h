// The time that a run loses to hitches beyond those of the base.
//
// A sum of all hitches would let a long loading frame hide a new freeze. So frames are ranked by
// their length, and each is set against the base's of the same rank: the longest against the
// longest, the second against the second, and so on.
#ifndef JUDDER_COMPARE_ADDED_HITCHES_H
#define JUDDER_COMPARE_ADDED_HITCHES_H

#include "compare/portion.h"

typedef ARRAY(int64_t) frame_profile; // lengths, the longest first

// The median over the runs of the frame of each rank. The caller frees it.
frame_profile profile_of(const portion_array *runs);

// The sum of what the frames take beyond half as long again as the profile has it, in nanoseconds.
// Neither may be without frames.
double added_hitch_time(const portion *some, const frame_profile *usual);

#endif
