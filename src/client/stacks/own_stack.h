// The calling thread's stack, as a string of the dictionary. See event/stack_strings.h.
//
// It takes no lock and allocates nothing, so an allocator or a signal handler may ask for it.
#ifndef JUDDER_CLIENT_STACKS_OWN_STACK_H
#define JUDDER_CLIENT_STACKS_OWN_STACK_H

#include <stdint.h>

#include "base/compiler.h"

#if defined(__linux__) && defined(__LP64__) && (defined(__x86_64__) || defined(__AARCH64EL__))
#define JD_HAS_OWN_STACKS 1

// Leaves out the frame that has these registers, which has to stay until the call returns.
uint32_t jd_stack_above(uint64_t pc, uint64_t sp, uint64_t fp);

// For a caller that learns of each library that is unloaded. Once it has made the first call, no
// walk looks any more whether its libraries are still the same.
void jd_trust_loaded_code(void);
void jd_forget_loaded_code(void);

// That of whoever has called the function in which this stands. Call it only while something
// records. It gives 0 if the stack is not known.
static inline ALWAYS_INLINE uint32_t jd_callers_stack(void) {
    uint64_t pc, sp, fp;
#ifdef __x86_64__
    __asm__ volatile("{movq %%rbp, %2; movq %%rsp, %1; leaq 0(%%rip), %0"
                     "|mov %2, rbp; mov %1, rsp; lea %0, [rip]}"
                     : "=a"(pc), "=c"(sp), "=d"(fp));
#else
    // To name the link register keeps this behind the prologue that saves it.
    __asm__ volatile("mov %2, x29; mov %1, sp; adr %0, ." : "=r"(pc), "=r"(sp), "=r"(fp) : : "x30");
#endif
    uint32_t stack = jd_stack_above(pc, sp, fp);
    __asm__ volatile("" : "+r"(stack)); // so that the call is no jump
    return stack;
}

#else

static inline uint32_t jd_callers_stack(void) { return 0; }

#endif

#endif
