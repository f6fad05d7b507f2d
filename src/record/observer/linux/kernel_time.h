// Works out when a thread was in the kernel, for a user who may not sample it there.
//
// The kernel's timer goes off after each period that a thread runs, and the sample is then left out
// if the thread is in a system call or a page fault. So running time that no sample accounts for
// was spent there. Each processor has a timer of its own, which may hold up to a period not yet
// sampled.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_KERNEL_TIME_H
#define JUDDER_RECORD_OBSERVER_LINUX_KERNEL_TIME_H

#include "event/edge.h"

// Set `period` and zero the rest.
typedef struct {
    int64_t period;
    bool is_running;
    int64_t since;       // while it is: its last sample, or when it got its processor
    int64_t unaccounted; // running time before that, less its samples and what has been given out
    uint64_t processors; // a bit for each that it has run on, by number modulo 64
} kernel_time;

void kernel_time_run(kernel_time *account, int64_t time, uint32_t processor);
// These give the stretch that counts as the kernel's, which is mostly empty. The first is for a
// moment at which the thread runs on.
time_range kernel_time_so_far(kernel_time *account, int64_t time);
time_range kernel_time_sample(kernel_time *account, int64_t time);
time_range kernel_time_stop(kernel_time *account, int64_t time);

#endif
