// Selects the first few of many items, in memory for those few.
//
//     for (each frame) TOP_OFFER(worst, 5, longest_first, *frame);
//     ARRAY_SORT(worst, longest_first);
#ifndef JUDDER_BASE_TOP_H
#define JUDDER_BASE_TOP_H

#include "base/memory.h"

// Adds an item to an array that only this has added to. If that makes more than `most`, the last
// in the order of `compare` is dropped, and lies just past the end until the next call.
#define TOP_OFFER(array, most, compare, ...)                                                       \
    (ARRAY_PUSH(array, __VA_ARGS__),                                                               \
     (void)((array).count =                                                                        \
                jd_keep_top((array).items, (array).count, sizeof *(array).items, most, compare)))

// Returns the new count.
size_t jd_keep_top(void *items, size_t count, size_t size, size_t most,
                   int (*compare)(const void *, const void *));

#endif
