// cmocka, and properties: checks that run once for each of a number of seeds.
//
// A failure prints its seed. JUDDER_SEED=N runs that seed alone, and JUDDER_SEEDS=N the first N.
#ifndef JUDDER_TESTS_PROPERTY_H
#define JUDDER_TESTS_PROPERTY_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/macros.h"

// cmocka does not declare that a failed assertion never returns, and the analyser has to know.
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : __builtin_trap())
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#endif

// The same seed gives the same rolls everywhere.
typedef struct {
    uint64_t state;
} dice;

uint64_t roll_bits(dice *luck);
// From 0 up to but not including `sides`.
uint32_t roll(dice *luck, size_t sides);
// From `least` to `most`, both included.
int64_t roll_between(dice *luck, int64_t least, int64_t most);
// Below 2^bits, with every magnitude as likely as any other.
int64_t roll_magnitude(dice *luck, unsigned bits);
bool one_in(dice *luck, size_t chances);

typedef struct {
    void (*check)(dice *luck);
    uint64_t seeds;
} property;

void run_property(void **state);
int name_failed_seed(void **state);

// A row for cmocka's table of tests.
// clang-format off
#define PROPERTY(check, seeds) \
    {#check, run_property, NULL, name_failed_seed, &(property){check, seeds}}
// clang-format on

// Defines a test that has no use for cmocka's state.
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part)) fail_msg("\"%s\" lacks \"%s\"", text, part);                      \
    } while (0)

// cmocka compares floats, which are too coarse for nanoseconds.
#define assert_close(actual, expected, margin)                                                     \
    do {                                                                                           \
        double actual_ = (double)(actual), expected_ = (double)(expected);                         \
        if (!(fabs(actual_ - expected_) <= (margin) + 1e-12 * fabs(expected_)))                    \
            fail_msg("%s is %.17g, not %.17g", #actual, actual_, expected_);                       \
    } while (0)

#endif
