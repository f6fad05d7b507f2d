#include "record/observer/linux/events.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"

// So many samples outside any handler show that a thread has jumped out of one, and lives on.
enum { SIGNS_OF_SURVIVAL = 3 };

// ---- Fatal signals

static uint64_t innermost_address(const call_stack *stack) {
    return stack->frames.count ? stack->frames.items[0].address + 1 : 1;
}

static void tell_of_survival(thread_table *table, observed_thread *thread, int64_t time) {
    thread->fatal_address = 0;
    ARRAY_PUSH(*table->seen,
               (observation){.kind = SEEN_SURVIVAL, .thread = thread->id, .time = time});
}

static void note_sign_of_life(thread_table *table, observed_thread *thread, const call_stack *stack,
                              int64_t time) {
    if (thread->fatal_address && stack->is_whole && !stack->is_in_handler &&
        innermost_address(stack) != thread->fatal_address &&
        ++thread->signs_of_life == SIGNS_OF_SURVIVAL)
        tell_of_survival(table, thread, time);
}

// A handler may end in raise() or abort(), which says less than the signal that it handles.
static void take_fatal_signal(thread_table *table, observed_thread *thread, const stack_copy *copy,
                              int64_t time, call_stack stack) {
    observation seen = {SEEN_FATAL_SIGNAL, thread->id, time, .stack = stack,
                        .signal = {copy->signal, copy->fault_address}};
    if (thread->fatal_address &&
        (stack.is_in_handler || innermost_address(&stack) == thread->fatal_address)) {
        observation_free(&seen);
        return;
    }
    thread->fatal_address = innermost_address(&stack);
    thread->signs_of_life = 0;
    ARRAY_PUSH(*table->seen, seen);
}

// ---- The kernel's events

static void end_thread(event_reader *reader, observed_thread *thread, int64_t time) {
    close_waits(reader->waits, thread, time);
    remove_thread(reader->waits->table, thread, time);
}

static void take_fork(event_reader *reader, const kernel_event *event) {
    thread_table *table = reader->waits->table;
    // The number is in use only if the end of its last thread was lost.
    observed_thread *thread = find_thread(table, event->tid);
    if (thread) end_thread(reader, thread, event->time);
    const observed_thread *parent = find_thread(table, event->parent.tid);
    if (!parent) return;
    observed_process *process = parent->process;
    if (event->pid != process->pid) process = add_process(table, event->pid, process);
    thread = add_thread(table, process, event->tid);
    memcpy(thread->name, parent->name, sizeof thread->name);
    thread->processor = event->processor;
    thread->queue.is_known = true;
    tell_names(table, thread, event->time);
    enter_state(reader->waits, thread, STATE_PREEMPTED, event->time, 0);
}

// Which threads the missing events were about is not known, so none keeps its state, and all may
// have loaded code.
static void take_loss(event_reader *reader, const kernel_event *event) {
    thread_table *table = reader->waits->table;
    for (size_t i = 0; i < table->threads.count; i++) {
        leave_state(reader->waits, table->threads.items[i]);
        table->threads.items[i]->work.in_kernel = (kernel_time){0};
    }
    for (size_t i = 0; reader->period && i < table->processes.count; i++)
        list_code(table, table->processes.items[i]);
    ARRAY_PUSH(*table->seen, (observation){SEEN_LOSS, .time = event->time,
                                           .loss = {event->lost.count, event->lost.since}});
}

// NULL for a process that is none of the recording's, such as a browser that the recorder started.
static observed_thread *thread_of(event_reader *reader, const kernel_event *event) {
    thread_table *table = reader->waits->table;
    observed_thread *thread = find_thread(table, event->tid);
    if (thread) return thread;
    observed_process *process = find_process(table, event->pid);
    if (!process && event->pid == reader->child) process = add_process(table, event->pid, NULL);
    if (!process) return NULL;
    thread = add_thread(table, process, event->tid);
    memcpy(thread->name, process->name, sizeof thread->name);
    tell_names(table, thread, event->time);
    return thread;
}

static void take_state(event_reader *reader, observed_thread *thread, thread_state state,
                       const kernel_event *event) {
    thread->processor = event->processor;
    if (state == STATE_RUNNING) work_run(&thread->work, event->time, event->processor);
    else work_stop(&thread->work, event->time, state);
    enter_state(reader->waits, thread, state, event->time, 0);
}

static void take_sample(event_reader *reader, observed_thread *thread, const kernel_event *event) {
    thread_table *table = reader->waits->table;
    call_stack stack = read_stack(table, thread, &event->sample.stack, false);
    processor_mode mode = event->sample.is_in_kernel ? MODE_KERNEL : MODE_USER;
    if (mode == MODE_USER) note_sign_of_life(table, thread, &stack, event->time);
    if (!thread->has_state) enter_state(reader->waits, thread, STATE_RUNNING, event->time, 0);
    work_sample(&thread->work, event->time, reader->period, mode, stack);
}

static void take_page_faults(event_reader *reader, observed_thread *thread,
                             const kernel_event *event) {
    work_count_faults(&thread->work, FAULTS_PER_SAMPLE);
    if (reader->lacks_kernel_samples)
        work_enter_kernel(&thread->work, event->time,
                          read_stack(reader->waits->table, thread, &event->sample.stack, false));
}

static void take_name(event_reader *reader, observed_thread *thread, const kernel_event *event) {
    snprintf(thread->name, sizeof thread->name, "%s", event->name);
    if (event->kind == KERNEL_EXEC) {
        memcpy(thread->process->name, thread->name, sizeof thread->name);
        thread->process->code.count = 0;
        known_callers_free(&thread->callers);
    }
    tell_names(reader->waits->table, thread, event->time);
    if (event->kind == KERNEL_EXEC) take_state(reader, thread, STATE_RUNNING, event);
}

void take_kernel_event(event_reader *reader, const kernel_event *event) {
    if (event->kind == KERNEL_LOST) take_loss(reader, event);
    if (event->kind == KERNEL_FORK) take_fork(reader, event);
    // A thread that has been reaped has no number left.
    if (event->kind == KERNEL_LOST || event->kind == KERNEL_FORK || event->tid == UINT32_MAX)
        return;
    observed_thread *thread = thread_of(reader, event);
    if (!thread) return;
    if (reader->lacks_kernel_samples) thread->work.in_kernel.period = reader->period;
    switch (event->kind) {
    case KERNEL_STATE: take_state(reader, thread, event->state, event); break;
    case KERNEL_SAMPLE: take_sample(reader, thread, event); break;
    case KERNEL_PAGE_FAULTS: take_page_faults(reader, thread, event); break;
    case KERNEL_EXIT: end_thread(reader, thread, event->time); break;
    case KERNEL_MAP:
        if (reader->period)
            map_code(&reader->waits->table->modules, &thread->process->code, &event->mapped);
        break;
    default: take_name(reader, thread, event);
    }
}

// ---- The hook library's copies

static call_stack read_copy(event_reader *reader, observed_thread *thread, const stack_copy *copy) {
    size_t count = copy->word_count;
    raw_stack raw = {.top = {.pc = copy->pc, .known = ALL_REGISTERS},
                     .start = copy->stack_start,
                     .words = copy->words,
                     .word_count = LESSER(count, COUNT_OF(copy->words))};
    memcpy(raw.top.values, copy->registers, sizeof raw.top.values);
    return read_stack(reader->waits->table, thread, &raw, !reader->period);
}

// Beside the kernel's samples, a timer's copy serves to learn the callers of a deep stack. And it
// has the stack of a system call, or of page faults that left no time for any sample.
static void take_timer(event_reader *reader, observed_thread *thread, const stack_copy *copy,
                       int64_t time) {
    int64_t ran = LESSER(copy->cpu_ns, time - reader->began);
    bool is_after_call = copy->is_after_system_call != 0;
    call_stack stack = read_copy(reader, thread, copy);
    note_sign_of_life(reader->waits->table, thread, &stack, time);
    if (reader->waits->is_polled) ran = settle_untimed(thread, ran);
    else work_check_faults(&thread->work, (uint32_t)copy->page_faults, is_after_call);
    if (reader->waits->is_polled && ran > 0) {
        work_count_faults(&thread->work, (uint32_t)copy->page_faults);
        work_sample(&thread->work, time, ran, is_after_call ? MODE_KERNEL : MODE_USER, stack);
    } else if (is_after_call || work_lacks_samples(&thread->work, time, ran - ran / 8)) {
        work_enter_kernel(&thread->work, time, stack);
    } else {
        ARRAY_FREE(stack.frames);
    }
}

void take_stack_copy(event_reader *reader, const stack_copy *copy, int64_t time) {
    thread_table *table = reader->waits->table;
    copy_reason reason = (copy_reason)copy->reason;
    observed_thread *thread = find_thread(table, copy->tid);
    // A thread does not wait for these to be read, and may have ended by now.
    if (!thread && reason == COPY_SURVIVED)
        ARRAY_PUSH(
            *table->seen,
            (observation){.kind = SEEN_SURVIVAL, .thread = {copy->pid, copy->tid}, .time = time});
    else if (!thread && (reader->waits->is_polled || reason == COPY_SIGNAL))
        thread = adopt_thread(reader->waits, (thread_id){copy->pid, copy->tid}, time);
    if (!thread) return;
    switch (reason) {
    case COPY_TIMER:
        if (reader->waits->has_stacks) take_timer(reader, thread, copy, time);
        break;
    case COPY_SIGNAL:
        if (!reader->period) list_code(table, thread->process);
        take_fatal_signal(table, thread, copy, time, read_copy(reader, thread, copy));
        break;
    case COPY_SURVIVED: tell_of_survival(table, thread, time); break;
    case COPY_EXIT_IN_HANDLER:
        ARRAY_PUSH(*table->seen,
                   (observation){.kind = SEEN_EXIT_IN_HANDLER, .thread = thread->id, .time = time});
        break;
    case COPY_CATCH_UP:
        if (reader->waits->is_polled) catch_up_with(table, thread->process);
        break;
    }
}
