// Arithmetic on more than 64 bits, which each compiler spells in its own way.
#ifndef JUDDER_OS_ARITHMETIC_H
#define JUDDER_OS_ARITHMETIC_H

#include <float.h>
#include <stdint.h>

// It holds every int64_t and every double exactly, and the product of the two without overflow.
typedef long double wide_real;
_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_EXP >= DBL_MAX_EXP + 64, "wide_real is too narrow");

// A ratio has 32 bits behind the point. Both results are rounded down, and cut to 64 bits.
static inline uint64_t ratio_of(uint64_t numerator, uint64_t denominator) {
    return (uint64_t)((__extension__(unsigned __int128) numerator << 32) / denominator);
}

static inline uint64_t times_ratio(uint64_t value, uint64_t ratio) {
    return (uint64_t)(__extension__(unsigned __int128) value * ratio >> 32);
}

#endif
