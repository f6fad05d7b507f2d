// Makes observations of the time that threads spend off their processors.
//
// An ordinary user gets no stack with a context switch. So a thread is looked at while it sleeps,
// which the observer does often enough to meet every wait of a millisecond.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_WAITS_H
#define JUDDER_RECORD_OBSERVER_LINUX_WAITS_H

#include "event/stack_copies.h"
#include "record/observer/linux/rivals.h"
#include "record/observer/linux/threads.h"

// The last turn that a recorded thread has had on a processor.
typedef struct {
    thread_id thread;
    int64_t start, end; // `end` is 0 while it lasts
} processor_turn;

// Set the first four fields and zero the rest.
typedef struct {
    thread_table *table;
    stack_copies *hooks; // or NULL
    bool has_stacks;     // without it there are states, and no waits
    bool is_polled;      // the times of states are estimates, and no processor is known

    bool is_refused; // a look has failed for lack of the right to trace
    ARRAY(processor_turn) turns;
    id_list stopped; // threads that are yet to be looked at
    id_list woken;   // those whose time in the queue is yet to be found
    rival_search rivals;
} wait_watch;

// `runnable` is for how long a thread that now runs was only waiting to, if the caller knows.
void enter_state(wait_watch *watch, observed_thread *thread, thread_state state, int64_t time,
                 int64_t runnable);
// Its state is not known from here on.
void leave_state(wait_watch *watch, observed_thread *thread);
// The same, but a wait that lasts up to then is observed first.
void close_waits(wait_watch *watch, observed_thread *thread, int64_t time);
// Call these two after each pass over the kernel's events, before its observations are given away.
void find_queue_times(wait_watch *watch, int64_t passed);
void look_at_waits(wait_watch *watch);
void wait_watch_free(wait_watch *watch);

#endif
