// Sums the samples and the waits of a range by their stacks. The sums of adjacent ranges add up.
#ifndef JUDDER_FEATURES_SAMPLING_STACK_TIMES_H
#define JUDDER_FEATURES_SAMPLING_STACK_TIMES_H

#include "analysis/range.h"
#include "store/events/stacks.h"

typedef struct {
    int64_t work, wait;
} time_spent;

// Either work in one mode, or waits of one kind for one thing.
typedef struct {
    time_spent spent;
    uint32_t stack;    // below the end of the catalog's, or 0
    uint32_t kind;     // a wait_kind
    uint32_t subject;  // a string: the wait's object, or the call if the kind says no more
    bool is_in_kernel; // of work
} stack_time;

typedef ARRAY(stack_time) stack_times;

// A sample counts whole in the range in which it was taken.
void sum_work(query *asking, const track_list *threads, time_range range, stack_times *into);
// A wait counts with its part in the range, and with what it omits if it starts there. Time without
// a processor is left out, since the code did nothing to cause it.
void sum_waits(query *asking, const track_list *threads, time_range range, stack_times *into);

// A forged trace could make a sum overflow, so each stops at TIME_LIMIT.
static inline void add_spent(time_spent *sum, time_spent more) {
    sum->work = LESSER(sum->work + more.work, TIME_LIMIT);
    sum->wait = LESSER(sum->wait + more.wait, TIME_LIMIT);
}

static inline int64_t all_spent(time_spent spent) { return spent.work + spent.wait; }

// For a long loop that reads no blocks. It asks on every few thousandth turn.
static inline bool is_cancelled_at(query *asking, size_t turn) {
    return turn % 4096 == 0 && query_is_cancelled(asking);
}

#endif
