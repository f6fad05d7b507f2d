// The meaning of the Linux kernel's events, whether they come as text or from Perfetto.
#ifndef JUDDER_FORMATS_IMPORT_FTRACE_KERNEL_EVENTS_H
#define JUDDER_FORMATS_IMPORT_FTRACE_KERNEL_EVENTS_H

#include "formats/import/draft/draft.h"

typedef struct kernel kernel;

typedef struct {
    int64_t time;
    uint32_t cpu, tid; // on which it happened
} kernel_moment;

typedef struct {
    text_view name; // may be empty
    uint32_t tid;
} kernel_task;

kernel *kernel_start(draft *into);
// Joins the threads with their processes, and frees the state.
void kernel_finish(kernel *self);

// Either the name or the pid may be unknown: empty, or 0.
void kernel_describe_thread(kernel *self, kernel_task task, uint32_t pid);
// What a program wrote to trace_marker.
void kernel_take_mark(kernel *self, kernel_moment at, text_view mark);
// `left_as` is THREAD_STATES if the previous task has exited.
void kernel_take_switch(kernel *self, kernel_moment at, kernel_task previous, thread_state left_as,
                        kernel_task next);
void kernel_take_frequency(kernel *self, int64_t time, bool is_gpu, uint32_t number, double khz);
// Returns false if the clock is no GPU's.
bool kernel_take_clock_rate(kernel *self, int64_t time, text_view clock, double hertz);

#endif
