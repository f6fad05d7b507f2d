// States an invariant, which builds with JUDDER_ASSERTS check and all others only compile.
//
// It is for the mistakes of Judder's own code. What comes from a file, a socket, a segment or a
// call of the public API is checked and refused, and never asserted on.
#ifndef JUDDER_BASE_ASSERT_H
#define JUDDER_BASE_ASSERT_H

#ifdef JUDDER_ASSERTS

#include <stdio.h>
#include <stdlib.h>

_Noreturn static inline void jd_fail_assertion(const char *file, int line, const char *condition) {
    fprintf(stderr, "judder: %s:%d: the invariant '%s' is broken\n", file, line, condition);
    abort();
}

#define JD_ASSERT(condition)                                                                       \
    ((condition) ? (void)0 : jd_fail_assertion(__FILE__, __LINE__, #condition))

#else

#define JD_ASSERT(condition) ((void)(0 && (condition)))

#endif

#endif
