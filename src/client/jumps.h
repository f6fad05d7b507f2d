// Jumps out of the library: a signal handler that interrupts it may end in a longjmp.
//
// Rare work is done with signals blocked. A change of blocks is too frequent for two system calls,
// so it is ordered in a way that jd_stream_recover() can complete, at the cost of a block at most.
// Once a process has made one such jump, that work blocks signals too, and no more is lost.
//
// A jump is told from a handler that still runs by the signal mask, and on Linux by the kernel's
// signal frame on the stack. That frame can linger in a buffer that was never written to, and is
// not looked for on a fiber's stack. If a signal is then blocked, or a handler has SA_NODEFER, the
// thread's zones go to the lane of its signal handlers until that changes.
#ifndef JUDDER_CLIENT_JUMPS_H
#define JUDDER_CLIENT_JUMPS_H

#include "client/os.h"

// Lies in the frame of a call that has a stream in use.
typedef struct {
    volatile uintptr_t own_address;
} call_mark;

static inline void jd_mark_call(call_mark *mark) { mark->own_address = (uintptr_t)mark; }

// For a thread that finds its stream in use: whether that event has been left for good, and not
// just interrupted. A wrong yes would corrupt the stream, so any doubt gives no. `user` is NULL for
// the inline path. `own` and `guard` are the caller's, which has blocked signals.
bool jd_event_was_left(const call_mark *own, const call_mark *user, const signal_guard *guard);
// For a thread that has seen the jump itself.
void jd_note_left_event(void);

// Blocks signals in a process in which an event has been left.
typedef struct {
    bool is_held;
    signal_guard signals;
} jump_guard;

void jd_hold_jumps(jump_guard *guard);
void jd_allow_jumps(const jump_guard *guard);

#endif
