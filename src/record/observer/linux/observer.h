// Observes the threads of the recorded processes: by perf events or, where the kernel refuses
// those, by /proc and the timers of the hook library.
//
// For stacks it runs on a thread of its own, twice a millisecond. It unwinds each stack at once,
// and never waits for a name, so the kernel's rings can be small and a short wait is still met.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_OBSERVER_H
#define JUDDER_RECORD_OBSERVER_LINUX_OBSERVER_H

#include "base/error.h"
#include "event/stack_copies.h"
#include "record/observer/linux/observation.h"

typedef struct {
    int64_t period; // ns of running between two samples; 0 for no samples and no waits
    bool has_states;
} observer_options;

typedef struct {
    jd_error refusal;    // why there are no perf events, or empty
    uint32_t processors; // that have them
    bool is_polled;      // /proc stands in for them
} observer_start_result;

typedef struct observer observer;

observer *observer_create(observer_options options);
// These two are as for the sampler.
void observer_expect_child(observer *self, stack_copies *hooks);
observer_start_result observer_start(observer *self, uint32_t pid);
// Moves what has been observed into an empty array. Returns the time up to which that goes.
int64_t observer_take(observer *self, observation_array *empty);
// Whether so much is waiting to be taken that some will be lost before long.
bool observer_is_crowded(observer *self);
// How much running time it has sampled so far.
int64_t observer_sampled_time(observer *self);
// From now on it observes as if it had no period.
void observer_stop_sampling(observer *self);
// Ends every thread, which makes the last observations. Returns whether waits lacked their stacks
// because the program may not be traced.
bool observer_stop(observer *self);
// The modules of its observations last until here.
void observer_free(observer *self);

#endif
