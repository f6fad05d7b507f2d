// Finds the thread that ended a wait, from the notes that the hook library leaves.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_WAKERS_H
#define JUDDER_RECORD_OBSERVER_LINUX_WAKERS_H

#include "event/stack_copies.h"
#include "record/observer/linux/blocked.h"

// A futex gets notes only between these two.
void mark_awaited(stack_copies *hooks, uint64_t futex);
void unmark_awaited(stack_copies *hooks, uint64_t futex);
// The last that signalled the futex or wrote to the pipe during that time, or zeros. `end` is when
// the waiter ran again.
thread_id find_waker(const stack_copies *hooks, thread_id waiter, const wait_reason *reason,
                     time_range during, int64_t end);

#endif
