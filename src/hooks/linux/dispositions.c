#include "hooks/linux/dispositions.h"

#include <time.h>

#include "hooks/linux/area.h"
#include "hooks/linux/timers.h"

#define FAULTS (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE))
#define CRASHES (FAULTS | SIGNAL_BIT(SIGABRT) | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS))

enum { LAST_CLASSIC_SIGNAL = 31, LAST_SIGNAL = 64 };

// A handler reads the current version while the other is written, so it never has to wait.
static struct {
    _Atomic unsigned changes;
    disposition versions[2];
} programs[LAST_CLASSIC_SIGNAL + 1];

static _Atomic signal_bits watched; // those that have our handler unless they are ignored
static _Atomic signal_bits widened; // of the others, those whose masks we have added the timer's to
static _Atomic bool is_locked;

DECLARE_NEXT(sigaction);

static signal_bits lock(void) {
    signal_bits before = block_all_signals();
    struct timespec nap = {0, 1000};
    while (atomic_exchange(&is_locked, true)) KERNEL(nanosleep, &nap);
    return before;
}

static void unlock(signal_bits before) {
    is_locked = false;
    set_real_mask(before);
}

static bool is_among(signal_bits signals, int number) {
    return number >= 1 && number <= LAST_SIGNAL && (signals & SIGNAL_BIT(number));
}

// ---- The program's, and the kernel's

disposition programs_disposition(int number) {
    for (;;) {
        unsigned changes = programs[number].changes;
        disposition current = programs[number].versions[changes % 2];
        atomic_thread_fence(memory_order_acquire);
        if (programs[number].changes == changes) return current;
    }
}

// Turns what the kernel has into what the program has set.
static void translate(int number, struct sigaction *action) {
    if (action->sa_sigaction != signal_entry) return;
    disposition own = programs_disposition(number);
    action->sa_sigaction = own.handler;
    action->sa_flags = own.flags;
    action->sa_restorer = own.restorer;
    set_bits(&action->sa_mask, own.mask);
}

signal_bits mask_for_handler(int flags, signal_bits wanted) {
    if (holds_timer_signal() && (flags & SA_ONSTACK)) return wanted | SIGNAL_BIT(TIMER_SIGNAL);
    return wanted;
}

// Ours begins with all signals blocked. Another handler would otherwise find itself on our stack,
// and a garbage collector that stops threads by a signal would scan the wrong one.
static void put_ours_in_front(int number, struct sigaction action) {
    bool is_default = action.sa_handler == SIG_DFL;
    // A fault that is blocked kills at once, just as ours will once it has the stack.
    if (is_among(FAULTS, number)) set_hideable(number, is_default);
    if (action.sa_handler == SIG_IGN) return;

    unsigned changes = programs[number].changes + 1;
    programs[number].versions[changes % 2] = (disposition){
        action.sa_sigaction, action.sa_flags, bits_of(&action.sa_mask), action.sa_restorer};
    programs[number].changes = changes;

    set_bits(&action.sa_mask, UINT64_MAX);
    if (is_default) action.sa_flags = SA_RESTART;
    action.sa_flags = (int)((unsigned)action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO | SA_ONSTACK;
    action.sa_sigaction = signal_entry;
    NEXT(sigaction)(number, &action, NULL);
}

// The C library has just set it, and so checked and completed it.
static void adopt(int number) {
    struct sigaction action;
    if (NEXT(sigaction)(number, NULL, &action) != 0) return;
    if (action.sa_sigaction != signal_entry) put_ours_in_front(number, action);
}

bool can_own_dispositions(void) {
    return (any_function *)NEXT(sigaction) == find_in_c_library("sigaction", FIRST_GLIBC_VERSION);
}

void dispositions_start(bool has_timers) {
    struct sigaction timer;
    has_timers = has_timers && NEXT(sigaction)(TIMER_SIGNAL, NULL, &timer) == 0 &&
                 timer.sa_handler == SIG_DFL;
    watched = has_timers ? CRASHES | SIGNAL_BIT(TIMER_SIGNAL) : CRASHES;
    for (int number = 1; number <= LAST_CLASSIC_SIGNAL; number++)
        if (is_among(watched, number)) adopt(number);
    if (has_timers) take_timer_signal();
}

void dispositions_follow_fork(void) { is_locked = false; }

void dispositions_stop(void) {
    bool is_own = !is_unknown_child();
    signal_bits before = is_own ? lock() : 0;
    for (int number = 1; number <= LAST_CLASSIC_SIGNAL; number++) {
        struct sigaction action;
        if (!is_among(watched, number) || NEXT(sigaction)(number, NULL, &action) != 0) continue;
        if (is_own) set_hideable(number, false);
        if (action.sa_sigaction != signal_entry) continue;
        translate(number, &action);
        NEXT(sigaction)(number, &action, NULL);
    }
    if (!is_own) return;
    watched = 0;
    unlock(before);
}

// ---- Changing one

// Brackets a call of the C library that sets a watched signal's disposition.
typedef struct {
    bool is_own; // false in a child that must leave our state alone
    signal_bits mask;
} change;

static change begin_change(int number, sighandler_t handler) {
    if (is_unknown_child()) return (change){0};
    if (number == TIMER_SIGNAL && handler != SIG_DFL) give_up_timer_signal();
    return (change){true, lock()};
}

static void end_change(int number, change begun) {
    if (!begun.is_own) return;
    if (is_among(watched, number)) adopt(number);
    unlock(begun.mask);
    update_hidden_signals();
}

static int change_watched(int number, const struct sigaction *wanted, struct sigaction *old) {
    // A bad pointer has to fault while signals are open.
    struct sigaction given = *wanted, previous;
    change begun = begin_change(number, given.sa_handler);
    int result = NEXT(sigaction)(number, &given, &previous);
    if (result == 0) translate(number, &previous);
    end_change(number, begun);
    if (result == 0 && old) *old = previous;
    return result;
}

static int change_unwatched(int number, const struct sigaction *wanted, struct sigaction *old) {
    bool was_widened = is_among(widened, number);
    struct sigaction wider;
    bool widens = false;
    if (wanted) {
        wider = *wanted;
        set_bits(&wider.sa_mask, mask_for_handler(wanted->sa_flags, bits_of(&wanted->sa_mask)));
        widens = bits_of(&wider.sa_mask) != bits_of(&wanted->sa_mask) && !is_unknown_child();
    }
    if (NEXT(sigaction)(number, widens ? &wider : wanted, old) != 0) return -1;
    if (widens) widened |= SIGNAL_BIT(number);
    else if (wanted && was_widened && !is_unknown_child()) widened &= ~SIGNAL_BIT(number);
    if (old && was_widened)
        set_bits(&old->sa_mask, bits_of(&old->sa_mask) & ~SIGNAL_BIT(TIMER_SIGNAL));
    return 0;
}

static int change_action(int number, const struct sigaction *wanted, struct sigaction *old) {
    if (!is_among(watched, number)) return change_unwatched(number, wanted, old);
    if (wanted) return change_watched(number, wanted, old);
    int result = NEXT(sigaction)(number, NULL, old);
    if (result == 0 && old) translate(number, old);
    return result;
}

void reset_disposition(int number) {
    struct sigaction action;
    if (change_action(number, NULL, &action) != 0) return;
    action.sa_handler = SIG_DFL;
    change_action(number, &action, NULL);
}

WRAPPER int sigaction(int number, const struct sigaction *wanted, struct sigaction *old) {
    if (!watched && !widened) return NEXT(sigaction)(number, wanted, old);
    return change_action(number, wanted, old);
}

WRAPPER int inner_sigaction(int number, const struct sigaction *wanted,
                            struct sigaction *old) __asm__("__sigaction");
int inner_sigaction(int number, const struct sigaction *wanted, struct sigaction *old) {
    return change_action(number, wanted, old);
}

// ---- The older calls, which reach sigaction inside the C library

static sighandler_t change_handler(sighandler_t (*next)(int, sighandler_t), int number,
                                   sighandler_t handler) {
    if (!is_among(watched, number)) return next(number, handler);
    change begun = begin_change(number, handler);
    struct sigaction previous = {.sa_handler = next(number, handler)};
    translate(number, &previous);
    end_change(number, begun);
    return previous.sa_handler;
}

#define WRAP_LIKE_SIGNAL(function, symbol)                                                         \
    WRAPPER sighandler_t function(int number, sighandler_t handler) __asm__(symbol);               \
    DECLARE_NEXT_AS(function, symbol);                                                             \
    sighandler_t function(int number, sighandler_t handler) {                                      \
        return change_handler(NEXT(function), number, handler);                                    \
    }

WRAP_LIKE_SIGNAL(plain_signal, "signal")
WRAP_LIKE_SIGNAL(bsd_form_of_signal, "bsd_signal")
WRAP_LIKE_SIGNAL(software_signal, "ssignal")
WRAP_LIKE_SIGNAL(system_v_signal, "sysv_signal")
WRAP_LIKE_SIGNAL(iso_signal, "__sysv_signal")

// The headers warn of these three by their own names.
WRAPPER sighandler_t set_or_hold(int number, sighandler_t handler) __asm__("sigset");
WRAPPER int ignore_signal(int number) __asm__("sigignore");
WRAPPER int let_signal_interrupt(int number, int interrupts) __asm__("siginterrupt");

DECLARE_NEXT_AS(set_or_hold, "sigset");
sighandler_t set_or_hold(int number, sighandler_t handler) {
    if (!is_among(watched, number) || handler == SIG_ERR) return NEXT(set_or_hold)(number, handler);
    bool holds = handler == SIG_HOLD;
    struct sigaction wanted = {.sa_handler = handler}, previous;
    if (change_action(number, holds ? NULL : &wanted, &previous) != 0) return SIG_ERR;
    sigset_t only = {0}, before;
    set_bits(&only, SIGNAL_BIT(number));
    if (sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &only, &before) != 0) return SIG_ERR;
    return is_among(bits_of(&before), number) ? SIG_HOLD : previous.sa_handler;
}

DECLARE_NEXT_AS(ignore_signal, "sigignore");
int ignore_signal(int number) {
    if (!is_among(watched, number)) return NEXT(ignore_signal)(number);
    return change_action(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

// The C library also remembers the choice, for later calls of signal().
DECLARE_NEXT_AS(let_signal_interrupt, "siginterrupt");
int let_signal_interrupt(int number, int interrupts) {
    int result = NEXT(let_signal_interrupt)(number, interrupts);
    struct sigaction action;
    if (result != 0 || !is_among(watched, number) || change_action(number, NULL, &action) != 0)
        return result;
    if (interrupts) action.sa_flags &= ~SA_RESTART;
    else action.sa_flags |= SA_RESTART;
    return change_action(number, &action, NULL);
}
