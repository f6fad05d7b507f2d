#include "hooks/linux/crashes.h"

#include <stdlib.h>
#include <string.h>

#include "hooks/linux/area.h"
#include "hooks/linux/copies.h"
#include "hooks/linux/dispositions.h"
#include "hooks/linux/timers.h"

// Of each signal that the program handles, so many are waited for, and so many copied.
enum { AWAITED_SIGNALS = 4, COPIED_SIGNALS = 16 };

// The handler of the program's that a thread is running.
typedef struct {
    const siginfo_t *info; // NULL if there is none
    const ucontext_t *context;
    uintptr_t stack_pointer; // as the context had it
    int number;
    bool was_posted;
} running_handler;

static PER_THREAD running_handler running;
static _Atomic unsigned handled[NSIG];

// ---- Posting

static bool is_sent(const siginfo_t *info) { return info->si_code <= 0; }

static bool post_signal(const siginfo_t *info, const ucontext_t *context, bool waits) {
    if (is_unknown_child()) return false;
    signal_bits before = block_all_signals();
    stack_copy *copy = claim_slot(COPY_SIGNAL);
    if (copy) {
        copy->signal = (uint32_t)info->si_signo;
        copy->fault_address = is_sent(info) ? 0 : (uintptr_t)info->si_addr;
        copy_context(copy, context);
        post_slot(copy, waits);
    }
    set_real_mask(before);
    return copy;
}

// An exception or a change of context leaves a handler unseen. Its frame is then below the stack
// pointer, on another stack, or overwritten.
static bool is_inside_handler(uintptr_t stack_pointer) {
    enum { DEEPEST_HANDLER = 1 << 20 };
    uintptr_t frame = (uintptr_t)running.context;
    return running.info && frame - stack_pointer < DEEPEST_HANDLER && is_readable(frame) &&
           is_readable((uintptr_t)running.info) && running.info->si_signo == running.number &&
           stack_pointer_of(running.context) == running.stack_pointer;
}

static void post_if_skipped(uintptr_t stack_pointer) {
    if (!running.was_posted && is_inside_handler(stack_pointer))
        running.was_posted = post_signal(running.info, running.context, true);
}

// ---- Before the program's handler

// The signal comes again as our handler returns, so the core dump has the registers of the fault.
static void die_of(const siginfo_t *info, ucontext_t *context) {
    const uint64_t default_action[4] = {0};
    int number = info->si_signo;
    KERNEL(rt_sigaction, number, default_action, NULL, sizeof(signal_bits));
    set_bits(&context->uc_sigmask, bits_of(&context->uc_sigmask) & ~SIGNAL_BIT(number));
    long pid = KERNEL(getpid), tid = KERNEL(gettid);
    if (KERNEL(rt_tgsigqueueinfo, pid, tid, number, info) != 0) KERNEL(tgkill, pid, tid, number);
}

// It overwrites what it tests.
static bool is_writable(uintptr_t start, size_t size) {
    for (uintptr_t at = start; at < start + size; at = (at | (SMALLEST_PAGE - 1)) + 1)
        if (KERNEL(rt_sigprocmask, SIG_BLOCK, NULL, at, sizeof(signal_bits)) != 0) return false;
    return true;
}

// A handler that has not asked for the alternate stack runs on the interrupted one. So the kernel's
// frame is copied to where the kernel would have put it. Returns false if it has no room there.
static bool move_frame(const siginfo_t *info, ucontext_t *context, uintptr_t frame,
                       delivery *plan) {
    enum { ALIGNMENT = 64, NEAR_STACK = 1 << 20 };
    const stack_t *alternate = &context->uc_stack;
    uintptr_t interrupted = stack_pointer_of(context);
    if (!is_frame_of(frame, info, context) || !is_on_stack(alternate, frame) ||
        is_on_stack(alternate, interrupted - 1))
        return true;
    uintptr_t end = (uintptr_t)alternate->ss_sp + alternate->ss_size;
    uintptr_t shift = (interrupted - RED_ZONE - end) & ~(uintptr_t)(ALIGNMENT - 1);
    // The test is spared a program that handles many faults, unless this one may be an overflow.
    bool is_near_stack =
        (uintptr_t)info->si_addr + NEAR_STACK - interrupted < 2 * (size_t)NEAR_STACK;
    bool is_suspect = plan->was_posted || is_near_stack || info->si_code == SI_KERNEL;
    if (is_suspect && !is_writable(frame + shift, end - frame)) return false;
    memcpy(as_pointer(frame + shift), as_pointer(frame), end - frame);
    plan->shift = (intptr_t)shift;
    adjust_moved_context(as_pointer((uintptr_t)context + shift), plan->shift);
    return true;
}

static bool post_handled_signal(const siginfo_t *info, const ucontext_t *context) {
    if (handled[info->si_signo] >= COPIED_SIGNALS) return false;
    unsigned earlier = handled[info->si_signo]++;
    post_if_skipped(stack_pointer_of(context));
    return post_signal(info, context, earlier < AWAITED_SIGNALS);
}

static void post_fatal_signal(const siginfo_t *info, const ucontext_t *context) {
    post_if_skipped(stack_pointer_of(context));
    post_signal(info, context, true);
}

void prepare_delivery(int number, siginfo_t *info, ucontext_t *context, uintptr_t frame,
                      delivery *plan) {
    *plan = (delivery){0};
    if (is_from_timer(info)) {
        on_tick(context);
        return;
    }
    bool is_crash = number != TIMER_SIGNAL;
    if ((!is_crash || is_sent(info)) && postpone_if_hidden(info, context)) {
        // It is now blocked in earnest, and a tick that was left pending would swallow the next.
        if (!is_crash) give_up_timer_signal();
        return;
    }
    disposition own = programs_disposition(number);
    if (!own.handler) {
        if (!is_crash) return;
        post_fatal_signal(info, context);
        die_of(info, context);
        return;
    }
    if (is_crash) plan->was_posted = post_handled_signal(info, context);
    if (!(own.flags & SA_ONSTACK) && !move_frame(info, context, frame, plan)) {
        if (is_crash && !plan->was_posted) post_fatal_signal(info, context);
        static const siginfo_t no_room = {.si_signo = SIGSEGV, .si_code = SI_KERNEL};
        die_of(&no_room, context);
        return;
    }
    plan->handler = own.handler;
}

// ---- The handler, and after it

DECLARE_NEXT(abort);

// abort() goes on to kill the process when a handler returns, by calls that pass no wrapper. Its
// return address lies within the few frames of raise().
static bool is_raised_by_abort(const ucontext_t *context) {
    enum { SEARCHED_WORDS = 64, ABORT_BYTES = 512 };
    const uintptr_t address_bits = (UINT64_C(1) << 48) - 1; // arm64 signs the others
    uintptr_t start = (uintptr_t)NEXT(abort);
    const uintptr_t *words = as_pointer(stack_pointer_of(context));
    for (size_t i = 0; i < SEARCHED_WORDS && is_readable((uintptr_t)&words[i]); i++)
        if ((words[i] & address_bits) - start < ABORT_BYTES) return true;
    return false;
}

static void post_survival(int number) {
    if (programs_disposition(number).handler && !is_unknown_child())
        post_notice(COPY_SURVIVED, number, false);
}

void finish_delivery(int number, siginfo_t *info, ucontext_t *context, signal_handler *handler,
                     uintptr_t was_posted) {
    if (!handler) return;
    disposition own = programs_disposition(number);
    if ((unsigned)own.flags & SA_RESETHAND) reset_disposition(number);
    if (!(own.flags & SA_NODEFER)) own.mask |= SIGNAL_BIT(number);
    set_real_mask(bits_of(&context->uc_sigmask) | mask_for_handler(own.flags, own.mask));
    if (number == TIMER_SIGNAL) {
        handler(number, info, context);
        return;
    }
    running_handler outer = running;
    running = (running_handler){info, context, stack_pointer_of(context), number, was_posted};
    handler(number, info, context);
    was_posted = running.info == info && running.was_posted;
    running = outer;
    if (number == SIGABRT && is_raised_by_abort(context)) {
        if (!was_posted) post_signal(info, context, true);
    } else if (was_posted) {
        post_survival(number);
    }
}

static __attribute__((cold)) void leave_handler(void) {
    running.info = NULL;
    if (running.was_posted) post_survival(running.number);
}

void settle_last_signal(void) {
    uintptr_t stack_pointer = (uintptr_t)CALLERS_STACK();
    post_if_skipped(stack_pointer);
    if (is_inside_handler(stack_pointer)) post_notice(COPY_EXIT_IN_HANDLER, running.number, true);
    else if (running.info) leave_handler();
}

// They are declared by their symbols, since <setjmp.h> turns some of the names into others.
#define WRAP_JUMP(function, symbol)                                                                \
    WRAPPER void function(void *buffer, int value) __asm__(symbol);                                \
    DECLARE_NEXT_AS(function, symbol);                                                             \
    void function(void *buffer, int value) {                                                       \
        if (UNLIKELY(running.info)) leave_handler();                                               \
        NEXT(function)(buffer, value);                                                             \
    }

WRAP_JUMP(plain_jump, "longjmp")
WRAP_JUMP(bsd_jump, "_longjmp")
WRAP_JUMP(jump_with_mask, "siglongjmp")
WRAP_JUMP(checked_jump, "__longjmp_chk")
