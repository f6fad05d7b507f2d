// What is kept of the allocations of a run.
#ifndef JUDDER_COMPARE_MEMORY_H
#define JUDDER_COMPARE_MEMORY_H

#include "compare/portion.h"

// Fills in the pools and the zones' memory of a whole run, over the range. `frame_set` is 0 if
// frames play no part.
void read_memory_use(const portion_input *from, uint32_t frame_set, time_range range,
                     portion *into);

#endif
