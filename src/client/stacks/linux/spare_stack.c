#include "client/stacks/linux/spare_stack.h"

#include <alloca.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client/stacks/own_stack.h"

#ifdef JD_HAS_OWN_STACKS

enum { SPARE_STACKS = 64, SPARE_STACK_BYTES = 32 << 10 };

static _Alignas(16) char spare_stacks[SPARE_STACKS][SPARE_STACK_BYTES];
static atomic_bool is_spare_taken[SPARE_STACKS];

static void switch_stack_and_call(void (*function)(void *), void *argument, char *top) {
    // With this, the frame goes by its frame pointer, and so can be unwound from the other stack.
    volatile size_t some = 1;
    __asm__ volatile("" : : "r"(alloca(some)));
#ifdef __x86_64__
    __asm__ volatile("{movq %%rsp, %%r12; movq %%rdx, %%rsp; callq *%%rsi; movq %%r12, %%rsp"
                     "|mov r12, rsp; mov rsp, rdx; call rsi; mov rsp, r12}"
                     : "+D"(argument), "+S"(function), "+d"(top)
                     :
                     : "rax", "rcx", "r8", "r9", "r10", "r11", "r12", "memory", "cc");
#else
    __asm__ volatile("mov x20, sp; mov sp, %2; mov x0, %1; blr %0; mov sp, x20"
                     :
                     : "r"(function), "r"(argument), "r"(top)
                     : "x0", "x20", "x30", "memory", "cc");
#endif
}

// Only for a call through a pointer does the compiler expect every scratch register to change.
static void (*const volatile call_at_top)(void (*)(void *), void *, char *) = switch_stack_and_call;

void jd_call_on_spare_stack(void (*function)(void *), void *argument) {
    size_t spare = 0;
    while (spare < SPARE_STACKS &&
           atomic_exchange_explicit(&is_spare_taken[spare], true, memory_order_acquire))
        spare++;
    if (spare == SPARE_STACKS) {
        function(argument);
        return;
    }
    uint64_t all = UINT64_MAX, before = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    call_at_top(function, argument, spare_stacks[spare] + SPARE_STACK_BYTES);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
    atomic_store_explicit(&is_spare_taken[spare], false, memory_order_release);
}

#endif
