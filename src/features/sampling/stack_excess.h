// Finds the function that has most of some time, from a thread's samples or from its waits.
//
// Each stack is cut down to the program's own code. A function's excess is the time of all stacks
// that it is in, less the mean of that in some usual frames. The function that counts is the
// innermost with at least half of the greatest excess.
#ifndef JUDDER_FEATURES_SAMPLING_STACK_EXCESS_H
#define JUDDER_FEATURES_SAMPLING_STACK_EXCESS_H

#include "analysis/explain/inquiry.h"
#include "store/events/stacks.h"

typedef enum { OF_WORK, OF_WAITS } time_sort;

typedef struct {
    int64_t excess; // 0 if nothing was found
    int64_t usual;  // the function's time in a usual frame
    int64_t grain;  // its longest sample, by which the excess may be off
    time_sort sort;
    uint32_t stack; // up to the function, at its heaviest line

    // The rest are parts of that excess.
    int64_t in_kernel, page_faults;
    uint32_t callee; // a stack up to the foreign function that the own code called most; or 0
    int64_t in_callee;
    thread_wait wait; // the longest of the sort that has most of it
} stack_excess;

// Each of `usual` is the like of `here` in another frame.
stack_excess find_stack_excess(inquiry *self, uint32_t thread, time_sort sort,
                               const stretch_array *here, const stretch_array *usual,
                               size_t usual_count);

typedef struct {
    ARRAY(stack_excess) gains; // the greatest first
    stack_excess saving;       // the function that shrank most, with its signs reversed
} stack_parts;

// Divides the excess among functions, each with at least `least`. The caller frees `gains`.
stack_parts divide_stack_excess(inquiry *self, uint32_t thread, const stretch_array *here,
                                const stretch_array *usual, size_t usual_count, int64_t least);
// The wait for a processor that stands for most of those in the stretches, and their sum.
thread_wait find_preemption(inquiry *self, uint32_t thread, const stretch_array *here,
                            int64_t *sum);

#endif
