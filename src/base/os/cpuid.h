// Asks an x86-64 processor about its counter, in the way of each compiler.
#ifndef JUDDER_BASE_OS_CPUID_H
#define JUDDER_BASE_OS_CPUID_H

#include <stdbool.h>

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>

static inline bool jd_has_invariant_tsc(void) {
    int registers[4];
    __cpuid(registers, (int)0x80000007);
    return registers[3] & 1 << 8;
}
#elif defined(__x86_64__)
#include <cpuid.h>

static inline bool jd_has_invariant_tsc(void) {
    unsigned a, b, c, d;
    return __get_cpuid(0x80000007, &a, &b, &c, &d) && (d & 1u << 8);
}
#endif

#endif
