// The calls that a program makes by their numbers, and those that filter its system calls. A filter
// may kill for any call that the program itself would not make, so the library stops before one is
// set.
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "hooks/linux/area.h"
#include "hooks/linux/machine.h"
#include "hooks/linux/marking.h"
#include "hooks/linux/start.h"
#include "hooks/linux/timers.h"
#include "hooks/linux/wakes.h"

static void before_filter(void) {
    if (!is_unknown_child()) {
        if (marking.records_memory) marking.started->stop_memory();
        marking.forbids_client = true;
    }
    stop_hooks();
}

// With no filter, a call only asks what the kernel supports.
static void before_prctl(long option, long mode, long filter) {
    if ((int)option == PR_SET_SECCOMP && (mode == SECCOMP_MODE_STRICT || filter)) before_filter();
    if ((int)option == PR_SET_SYSCALL_USER_DISPATCH && mode != PR_SYS_DISPATCH_OFF) before_filter();
}

static void before_seccomp(unsigned operation, unsigned flags, long filter) {
    if (operation == SECCOMP_SET_MODE_STRICT && !flags) before_filter();
    if (operation == SECCOMP_SET_MODE_FILTER && filter) before_filter();
}

static void before_ring_call(unsigned awaited, unsigned flags) {
    if (awaited && (flags & IORING_ENTER_GETEVENTS)) give_up_timer_signal();
}

DECLARE_NEXT(syscall);
any_function *before_syscall(long number, long a, long b, long c, long d, long e) {
    if (number == SYS_futex) note_futex_call((uintptr_t)a, (int)b, (uintptr_t)e);
    else if (number == SYS_seccomp) before_seccomp((unsigned)a, (unsigned)b, c);
    else if (number == SYS_prctl) before_prctl(a, b, c);
    else if (number == SYS_io_uring_enter) before_ring_call((unsigned)c, (unsigned)d);
    return (any_function *)NEXT(syscall);
}

// As the C library does, it takes four arguments whatever the option. All are in registers.
DECLARE_NEXT(prctl);
WRAPPER int prctl(int option, ...) {
    va_list rest;
    va_start(rest, option);
    long a = va_arg(rest, long);
    long b = va_arg(rest, long);
    long c = va_arg(rest, long);
    long d = va_arg(rest, long);
    va_end(rest);
    before_prctl(option, a, b);
    return NEXT(prctl)(option, a, b, c, d);
}
