#include "hooks/linux/masks.h"

#include <pthread.h>

#include "hooks/linux/area.h"
#include "hooks/linux/machine.h"

// A mask also changes where no wrapper sees it: by siglongjmp, setcontext, sigsetmask, or the end
// of a handler. So signals are hidden only while this one is blocked in earnest. Linux never sends
// it, and only a thread that blocks everything has it blocked.
#define WITNESS SIGNAL_BIT(SIGSTKFLT)

static _Atomic signal_bits hideable;
static PER_THREAD volatile signal_bits hidden;
// The last child of a vfork by this thread in which the hidden signals have been blocked.
static PER_THREAD long revealed_child;

static signal_bits change_real_mask(int how, signal_bits signals) {
    signal_bits before = 0;
    KERNEL(rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

signal_bits block_all_signals(void) { return change_real_mask(SIG_BLOCK, UINT64_MAX); }

void set_real_mask(signal_bits blocked) {
    KERNEL(rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
}

void set_hideable(int number, bool is_hideable) {
    if (is_hideable) hideable |= SIGNAL_BIT(number);
    else hideable &= ~SIGNAL_BIT(number);
}

static signal_bits hidden_under(signal_bits real) { return real & WITNESS ? hidden : 0; }

// Returns those that were not blocked already.
static signal_bits block_hidden(signal_bits signals) {
    signal_bits real = change_real_mask(SIG_BLOCK, 0);
    signals &= hidden_under(real) & ~real;
    if (signals) change_real_mask(SIG_BLOCK, signals);
    return signals;
}

void hide_blocked_signals(void) {
    signal_bits real = change_real_mask(SIG_BLOCK, 0);
    hidden = real & WITNESS ? real & hideable : 0;
    if (hidden) change_real_mask(SIG_UNBLOCK, hidden);
}

// The child of a vfork hides nothing, since `hidden` is its parent's too.
static bool has_only_real_mask(void) {
    if (!is_unknown_child()) {
        revealed_child = 0;
        return false;
    }
    long child = KERNEL(getpid);
    if (revealed_child != child) block_hidden(UINT64_MAX);
    revealed_child = child;
    return true;
}

signal_bits reveal_hidden_signals(void) {
    if (!hidden || has_only_real_mask()) return 0;
    return block_hidden(UINT64_MAX);
}

void hide_again(signal_bits revealed) {
    if (revealed) change_real_mask(SIG_UNBLOCK, revealed);
}

void update_hidden_signals(void) {
    signal_bits signals = hidden & ~hideable;
    if (!signals || has_only_real_mask()) return;
    block_hidden(signals);
    hidden &= ~signals;
}

// The kernel takes another sender's details only from a thread that names itself. Given a thread's
// id, the second call still sends to the whole process.
void send_again(const siginfo_t *info) {
    long pid = KERNEL(getpid), tid = KERNEL(gettid);
    if (info->si_code == SI_TKILL) KERNEL(rt_tgsigqueueinfo, pid, tid, info->si_signo, info);
    else KERNEL(rt_sigqueueinfo, tid, info->si_signo, info);
}

bool postpone_if_hidden(const siginfo_t *info, ucontext_t *context) {
    signal_bits signal = SIGNAL_BIT(info->si_signo);
    if (!(hidden_under(bits_of(&context->uc_sigmask)) & signal)) return false;
    if (revealed_child == KERNEL(getpid)) return false;
    if (!is_unknown_child()) hidden &= ~signal;
    set_bits(&context->uc_sigmask, bits_of(&context->uc_sigmask) | signal);
    send_again(info);
    return true;
}

// ---- Wrappers

typedef int mask_function(int how, const sigset_t *set, sigset_t *old);

static bool involves_hiding(int how, const sigset_t *set) {
    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return false;
    bool may_hide = set && how != SIG_UNBLOCK && (bits_of(set) & WITNESS) && hideable;
    return (hidden || may_hide) && !has_only_real_mask();
}

static int change_mask(mask_function *next, int how, const sigset_t *set, sigset_t *old) {
    signal_bits real = change_real_mask(SIG_BLOCK, 0);
    signal_bits before = real | hidden_under(real);
    signal_bits after = before;
    if (set && how == SIG_BLOCK) after |= bits_of(set);
    if (set && how == SIG_UNBLOCK) after &= ~bits_of(set);
    if (set && how == SIG_SETMASK) after = bits_of(set);
    // What is blocked in earnest, as during a handler, stays so.
    hidden = after & WITNESS ? after & hideable & ~real : 0;
    sigset_t passed = {0};
    set_bits(&passed, after & ~hidden);
    int result = next(SIG_SETMASK, set ? &passed : NULL, old);
    if (result == 0 && old) set_bits(old, before);
    return result;
}

DECLARE_NEXT(sigprocmask);
WRAPPER int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    if (involves_hiding(how, set)) return change_mask(NEXT(sigprocmask), how, set, old);
    return NEXT(sigprocmask)(how, set, old);
}

DECLARE_NEXT(pthread_sigmask);
WRAPPER int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    if (involves_hiding(how, set)) return change_mask(NEXT(pthread_sigmask), how, set, old);
    return NEXT(pthread_sigmask)(how, set, old);
}
