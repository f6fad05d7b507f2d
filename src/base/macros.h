#ifndef JUDDER_BASE_MACROS_H
#define JUDDER_BASE_MACROS_H

#include "base/compiler.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
// Sets `at` to the first index below `count` for which `is_before`, an expression in `at`, is
// false; or else to `count`. It has to be false from there on.
#define BISECT(at, count, is_before)                                                               \
    do {                                                                                           \
        size_t low_ = 0, high_ = (count);                                                          \
        while (low_ < high_) {                                                                     \
            (at) = low_ + (high_ - low_) / 2;                                                      \
            if (is_before) low_ = (at) + 1;                                                        \
            else high_ = (at);                                                                     \
        }                                                                                          \
        (at) = low_;                                                                               \
    } while (0)

// -1, 0 or 1, for comparison functions.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
