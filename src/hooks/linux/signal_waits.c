// Keeps the timer's signal from the calls that wait for signals, or that change the mask while they
// wait. It can be pending where it is blocked in earnest: in a handler, or by a raw system call.
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/signalfd.h>

#include "hooks/linux/machine.h"
#include "hooks/linux/masks.h"
#include "hooks/linux/timers.h"

// ---- Waiting with another mask

// Returns `mask` itself, or a copy in `room` that also has the timer's signal.
static const sigset_t *with_timer_signal(const sigset_t *mask, sigset_t *room) {
    update_hidden_signals();
    if (!holds_timer_signal()) return mask;
    set_bits(room, bits_of(mask) | SIGNAL_BIT(TIMER_SIGNAL));
    return room;
}

DECLARE_NEXT(sigsuspend);
WRAPPER int sigsuspend(const sigset_t *mask) {
    sigset_t room = {0};
    return NEXT(sigsuspend)(with_timer_signal(mask, &room));
}

DECLARE_NEXT(ppoll);
WRAPPER int ppoll(struct pollfd *files, nfds_t count, const struct timespec *limit,
                  const sigset_t *mask) {
    if (!mask) return NEXT(ppoll)(files, count, limit, mask);
    sigset_t room = {0};
    return NEXT(ppoll)(files, count, limit, with_timer_signal(mask, &room));
}

// What _FORTIFY_SOURCE makes of ppoll.
int checked_ppoll(struct pollfd *files, nfds_t count, const struct timespec *limit,
                  const sigset_t *mask, size_t size) __asm__("__ppoll_chk");
DECLARE_NEXT_AS(checked_ppoll, "__ppoll_chk");
WRAPPER int checked_ppoll(struct pollfd *files, nfds_t count, const struct timespec *limit,
                          const sigset_t *mask, size_t size) {
    if (!mask) return NEXT(checked_ppoll)(files, count, limit, mask, size);
    sigset_t room = {0};
    return NEXT(checked_ppoll)(files, count, limit, with_timer_signal(mask, &room), size);
}

DECLARE_NEXT(pselect);
WRAPPER int pselect(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                    const struct timespec *limit, const sigset_t *mask) {
    if (!mask) return NEXT(pselect)(count, reads, writes, errors, limit, mask);
    sigset_t room = {0};
    return NEXT(pselect)(count, reads, writes, errors, limit, with_timer_signal(mask, &room));
}

DECLARE_NEXT(epoll_pwait);
WRAPPER int epoll_pwait(int set, struct epoll_event *events, int most, int limit,
                        const sigset_t *mask) {
    if (!mask) return NEXT(epoll_pwait)(set, events, most, limit, mask);
    sigset_t room = {0};
    return NEXT(epoll_pwait)(set, events, most, limit, with_timer_signal(mask, &room));
}

#if __GLIBC_PREREQ(2, 35)
DECLARE_NEXT(epoll_pwait2);
WRAPPER int epoll_pwait2(int set, struct epoll_event *events, int most,
                         const struct timespec *limit, const sigset_t *mask) {
    if (!mask) return NEXT(epoll_pwait2)(set, events, most, limit, mask);
    sigset_t room = {0};
    return NEXT(epoll_pwait2)(set, events, most, limit, with_timer_signal(mask, &room));
}
#endif

// ---- Taking signals

static bool may_take_timer_signal(const sigset_t *set) {
    update_hidden_signals();
    return holds_timer_signal() && set && (bits_of(set) & SIGNAL_BIT(TIMER_SIGNAL));
}

DECLARE_NEXT(sigtimedwait);

// The timer's signal can only have been pending from the start, so the limit need not shrink.
static int take_programs_signal(const sigset_t *set, siginfo_t *info,
                                const struct timespec *limit) {
    siginfo_t taken;
    int number;
    do number = NEXT(sigtimedwait)(set, &taken, limit);
    while (number > 0 && is_from_timer(&taken));
    if (number > 0 && info) *info = taken;
    return number;
}

WRAPPER int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *limit) {
    if (may_take_timer_signal(set)) return take_programs_signal(set, info, limit);
    return NEXT(sigtimedwait)(set, info, limit);
}

DECLARE_NEXT(sigwaitinfo);
WRAPPER int sigwaitinfo(const sigset_t *set, siginfo_t *info) {
    if (may_take_timer_signal(set)) return take_programs_signal(set, info, NULL);
    return NEXT(sigwaitinfo)(set, info);
}

DECLARE_NEXT(sigwait);
WRAPPER int sigwait(const sigset_t *set, int *number) {
    if (!may_take_timer_signal(set)) return NEXT(sigwait)(set, number);
    int taken;
    do taken = take_programs_signal(set, NULL, NULL);
    while (taken < 0 && errno == EINTR);
    if (taken < 0) return errno;
    *number = taken;
    return 0;
}

// What is read from the descriptor passes no wrapper.
DECLARE_NEXT(signalfd);
WRAPPER int signalfd(int file, const sigset_t *set, int flags) {
    if (may_take_timer_signal(set)) give_up_timer_signal();
    return NEXT(signalfd)(file, set, flags);
}

DECLARE_NEXT(sigpending);
WRAPPER int sigpending(sigset_t *set) {
    if (holds_timer_signal()) discard_pending_tick();
    return NEXT(sigpending)(set);
}
