// A flame graph of any weights, in the form of the route `flame`.
#ifndef JUDDER_FEATURES_SAMPLING_FLAME_H
#define JUDDER_FEATURES_SAMPLING_FLAME_H

#include "features/sampling/stack_times.h"
#include "table/answer.h"

enum { TOP_DOWN, BOTTOM_UP };

// Each weight is given as work. The keys of the reply end in "weight", where that route's have
// "ns".
void put_weighed_stacks(const question *asked, const stack_times *weights, int direction);

#endif
