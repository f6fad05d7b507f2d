// A shared library whose functions take arguments in every way.
#ifndef JUDDER_TESTS_CALLING_CALLEE_H
#define JUDDER_TESTS_CALLING_CALLEE_H

typedef struct {
    double sum;
    long padding[4]; // which has it returned through memory
} total;

// It takes `count` pairs of a long and a double, and weighs each by its place.
total weigh(int count, ...);
// Calls weigh() with more of each than there are registers.
#define WEIGH_MANY(function)                                                                       \
    function(10, 1L, 0.5, 2L, 1.5, 3L, 2.5, 4L, 3.5, 5L, 4.5, 6L, 5.5, 7L, 6.5, 8L, 7.5, 9L, 8.5,  \
             10L, 9.5)
double weigh_from_inside(void);
void only_for_plugins(void);

#ifdef __x86_64__
typedef double four_doubles __attribute__((vector_size(32)));
__attribute__((target("avx"))) double add_lanes(four_doubles lanes);
#endif

#endif
