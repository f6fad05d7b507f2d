#include "record/observer/linux/work.h"

#include "record/observer/linux/rings.h"

// On a busy machine, one system call is preempted about once a millisecond.
enum { UNPLACED_LIMIT = 4096 };

// Takes over the stack.
static void add_sample(thread_work *work, time_range stretch, processor_mode mode,
                       call_stack stack) {
    observation seen = {SEEN_SAMPLE, work->thread, stretch.to, .stack = stack,
                        .sample = {stretch.to - stretch.from, work->page_faults, .mode = mode}};
    work->page_faults = 0;
    ARRAY_PUSH(*work->seen, seen);
}

static void place_stretches(thread_work *work, const call_stack *next) {
    for (size_t i = 0; i < work->unplaced.count; i++)
        add_sample(work, work->unplaced.items[i], MODE_KERNEL, common_part(&work->last, next));
    work->unplaced.count = 0;
}

static void add_kernel_stretch(thread_work *work, time_range stretch) {
    if (stretch.from == stretch.to) return;
    if (work->entered_at >= stretch.from + (stretch.to - stretch.from) / 2)
        add_sample(work, stretch, MODE_KERNEL, copy_of_stack(&work->last));
    else ARRAY_PUSH(work->unplaced, stretch);
    if (work->unplaced.count == UNPLACED_LIMIT) place_stretches(work, &(call_stack){0});
}

static bool has_holes(const thread_work *work) { return work->in_kernel.period != 0; }

static void remember(thread_work *work, call_stack stack, int64_t entered_at) {
    ARRAY_FREE(work->last.frames);
    work->last = stack;
    work->entered_at = entered_at;
}

void work_run(thread_work *work, int64_t time, uint32_t processor) {
    if (has_holes(work)) kernel_time_run(&work->in_kernel, time, processor);
}

void work_stop(thread_work *work, int64_t time, thread_state next) {
    if (next == STATE_SLEEPING) work->slept_at = time;
    if (has_holes(work)) add_kernel_stretch(work, kernel_time_stop(&work->in_kernel, time));
}

void work_sample(thread_work *work, int64_t time, int64_t weight, processor_mode mode,
                 call_stack stack) {
    if (has_holes(work)) {
        add_kernel_stretch(work, kernel_time_sample(&work->in_kernel, time));
        // A timer's handler is about to tell which call it was, and may be sampled first.
        if (!stack.is_in_timer) {
            place_stretches(work, &stack);
            remember(work, copy_of_stack(&stack), 0);
        }
    }
    add_sample(work, (time_range){time - weight, time}, mode, stack);
}

void work_enter_kernel(thread_work *work, int64_t time, call_stack stack) {
    // A long call may have been preempted on the way, but did not begin before the last sleep.
    // The page faults that have just been counted are the call's own.
    uint64_t faults = work->page_faults;
    work->page_faults = 0;
    size_t next = 0;
    const time_range *stretches = work->unplaced.items;
    for (; next < work->unplaced.count && stretches[next].from < work->slept_at; next++)
        add_sample(work, stretches[next], MODE_KERNEL, common_part(&work->last, &stack));
    work->page_faults = faults;
    for (; next < work->unplaced.count; next++)
        add_sample(work, stretches[next], MODE_KERNEL, copy_of_stack(&stack));
    work->unplaced.count = 0;
    remember(work, stack, time);
    if (has_holes(work)) add_kernel_stretch(work, kernel_time_so_far(&work->in_kernel, time));
}

void work_count_faults(thread_work *work, uint32_t count) {
    work->page_faults += count;
    work->uncounted_faults -= count;
}

// Less than a step of the events may be on its way to them.
void work_check_faults(thread_work *work, uint32_t count, bool is_after_call) {
    work->uncounted_faults += count;
    int64_t in_call = LESSER(work->uncounted_faults, (int64_t)count);
    if (has_holes(work) && is_after_call && in_call >= FAULTS_PER_SAMPLE)
        work_count_faults(work, (uint32_t)in_call);
}

void work_wait(thread_work *work, const call_stack *stack) {
    if (!has_holes(work) || !stack->frames.count) return;
    place_stretches(work, stack);
    remember(work, copy_of_stack(stack), 0);
}

bool work_lacks_samples(const thread_work *work, int64_t time, int64_t length) {
    return work->in_kernel.is_running && time - work->in_kernel.since >= length;
}

void work_finish(thread_work *work, int64_t time) {
    work_stop(work, time, STATE_SLEEPING);
    place_stretches(work, &(call_stack){0});
    ARRAY_FREE(work->unplaced);
    ARRAY_FREE(work->last.frames);
}
