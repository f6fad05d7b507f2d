// Makes a thread's samples, and gives a stack to its time in the kernel.
//
// A user may seldom sample the kernel, so kernel_time.h finds the stretches that lack samples. A
// page fault or the return from a system call shows which function caused one. Failing that, it
// goes to the calls that were under way both before and after it.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_WORK_H
#define JUDDER_RECORD_OBSERVER_LINUX_WORK_H

#include "record/observer/linux/kernel_time.h"
#include "record/observer/linux/observation.h"

// Set the first three fields and zero the rest. `in_kernel` needs its period only if the kernel
// leaves out samples.
typedef struct {
    observation_array *seen;
    thread_id thread;
    kernel_time in_kernel;

    uint64_t page_faults;     // that no sample has yet
    int64_t uncounted_faults; // by how many the timer's count is ahead of the kernel's events
    call_stack last;          // that is known
    int64_t entered_at;       // if `last` had entered the kernel, when; otherwise 0
    int64_t slept_at;
    ARRAY(time_range) unplaced; // in the kernel since `last`
} thread_work;

void work_run(thread_work *work, int64_t time, uint32_t processor);
void work_stop(thread_work *work, int64_t time, thread_state next);
// These two take over the stack.
void work_sample(thread_work *work, int64_t time, int64_t weight, processor_mode mode,
                 call_stack stack);
// The thread was in the kernel on behalf of this stack.
void work_enter_kernel(thread_work *work, int64_t time, call_stack stack);
// The kernel's events have counted so many more page faults.
void work_count_faults(thread_work *work, uint32_t count);
// So has the timer, which also counts those that the events leave out: the ones in system calls.
void work_check_faults(thread_work *work, uint32_t count, bool is_after_call);
// The thread has had this stack since it last ran.
void work_wait(thread_work *work, const call_stack *stack);
// Whether it has run for so long with no sample.
bool work_lacks_samples(const thread_work *work, int64_t time, int64_t length);
void work_finish(thread_work *work, int64_t time);

#endif
