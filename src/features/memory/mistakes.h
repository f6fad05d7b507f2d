// The frees that had no allocation, for `judder memory`.
#ifndef JUDDER_FEATURES_MEMORY_MISTAKES_H
#define JUDDER_FEATURES_MEMORY_MISTAKES_H

#include "features/memory/tally.h"
#include "table/answer.h"

// A table under "bad_frees", of those in the range.
void put_bad_frees(const question *asked, const memory_filter *filter, time_range range);

#endif
