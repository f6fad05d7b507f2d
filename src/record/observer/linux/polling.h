// Follows processes through /proc: to catch up with one that is running already, and for good where
// the kernel refuses perf events. A thread's state then changes halfway between two polls.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_POLLING_H
#define JUDDER_RECORD_OBSERVER_LINUX_POLLING_H

#include "record/observer/linux/waits.h"

// Set the first three fields and zero the rest.
typedef struct {
    wait_watch *waits;
    int64_t period; // of the timers
    bool follows_children;
    uint64_t polls;
    int64_t polled_at;
    id_list tids, children;
} thread_poller;

// Adds a thread, and its process, as /proc has them at `time`. NULL if it is gone.
observed_thread *adopt_thread(wait_watch *waits, thread_id id, int64_t time);
// Reads the name and the code of a process again, as after an exec.
void catch_up_with(thread_table *table, observed_process *process);
// The thread's timer has gone off after so much running. Returns the part that no sample has yet.
int64_t settle_untimed(observed_thread *thread, int64_t ran);
// Adds the new threads and children of all processes, removes those that have ended, and updates
// their states.
void poll_threads(thread_poller *poller);

#endif
