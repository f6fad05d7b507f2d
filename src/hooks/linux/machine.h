// What differs between x86-64 and arm64.
#ifndef JUDDER_HOOKS_LINUX_MACHINE_H
#define JUDDER_HOOKS_LINUX_MACHINE_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "event/stack_copies.h"
#include "hooks/linux/next.h"

#ifdef __x86_64__
#define FIRST_GLIBC_VERSION "GLIBC_2.2.5"
enum { RED_ZONE = 128 }; // bytes below the stack pointer that a function may use
#else
#define FIRST_GLIBC_VERSION "GLIBC_2.17"
enum { RED_ZONE = 0 };
#endif

enum { SMALLEST_PAGE = 4096 };

// Reaching it takes no call into the loader, which a signal handler could not make.
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

// A system call that leaves errno alone, is no cancellation point, and passes no wrapper. It
// returns a failure as the negative of its number. Arguments that are left out are 0.
#define KERNEL(...) KERNEL_WITH_6(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_WITH_6(name, a, b, c, d, e, f, ...)                                                 \
    call_kernel(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
long call_kernel(long number, long a, long b, long c, long d, long e, long f);

#define QUOTED(number) #number
// Around a function that is written in assembly.
#define BEGIN_ASSEMBLY(name)                                                                       \
    ".text\n.balign 16\n.globl " name "\n.type " name ", %function\n" name ":\n.cfi_startproc\n"
#define END_ASSEMBLY(name) ".cfi_endproc\n.size " name ", . - " name "\n"

static inline void *as_pointer(uintptr_t address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

uintptr_t stack_pointer_of(const ucontext_t *context);
uintptr_t program_counter_of(const ucontext_t *context);
void copy_registers(stack_copy *copy, const ucontext_t *context);
bool is_after_system_call(const ucontext_t *context);

// ---- Entering a handler

typedef void signal_handler(int number, siginfo_t *info, void *context);

typedef struct {
    intptr_t shift; // how far the signal's frame has been moved, or 0
    signal_handler *handler;
    uintptr_t was_posted;
} delivery;

// The handler that the kernel knows. It calls the first of the two below, follows the frame to its
// new place, and jumps to the second. `frame` is the stack pointer with which it was entered.
signal_handler signal_entry;
void prepare_delivery(int number, siginfo_t *info, ucontext_t *context, uintptr_t frame,
                      delivery *plan);
void finish_delivery(int number, siginfo_t *info, ucontext_t *context, signal_handler *handler,
                     uintptr_t was_posted);

// False if another handler has called signal_entry().
bool is_frame_of(uintptr_t frame, const siginfo_t *info, const ucontext_t *context);
// Corrects the pointers that a moved frame has into itself.
void adjust_moved_context(ucontext_t *moved, intptr_t shift);

// ---- syscall()

// The wrapper calls this, and then jumps to the function that it returns, with every argument in
// place. In C it would have to read, and might write back, arguments that the caller never passed.
any_function *before_syscall(long number, long a, long b, long c, long d, long e);

#endif
