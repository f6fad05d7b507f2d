// Has each thread copy its stack whenever it has used a period of its own CPU clock.
//
// The kernel lets such a timer expire on the thread's way back to user mode, so no call is cut
// short. Only a wait on an io_uring lets it expire earlier, so a program with one gets no timers.
// The signal is ours only while the program leaves it at its default, which is to ignore it.
#ifndef JUDDER_HOOKS_LINUX_TIMERS_H
#define JUDDER_HOOKS_LINUX_TIMERS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

enum { TIMER_SIGNAL = SIGURG };

// Its handler must be in place.
void take_timer_signal(void);
bool holds_timer_signal(void);
// Ends every thread's timer for good.
void give_up_timer_signal(void);

// For the calling thread. `place` is its own number, below THREAD_LIMIT.
void start_timer(size_t place);
void stop_timer(size_t place);
// For the child of a fork, which inherits none.
void forget_timer(size_t place);

bool is_from_timer(const siginfo_t *info);
// Call it with all signals blocked.
void on_tick(const ucontext_t *context);
void discard_pending_tick(void);

#endif
