#include "record/observer/linux/threads.h"

#include <string.h>

#include "base/clock.h"

// A stack that has gone astray also ends in no known code, and may do so in every sample.
#define LISTING_INTERVAL (10 * MILLISECONDS)

observed_process *find_process(const thread_table *table, uint32_t pid) {
    for (size_t i = table->processes.count; i-- > 0;)
        if (table->processes.items[i]->pid == pid) return table->processes.items[i];
    return NULL;
}

observed_process *add_process(thread_table *table, uint32_t pid, const observed_process *parent) {
    observed_process *process = jd_alloc(1, sizeof *process);
    process->pid = pid;
    if (parent) memcpy(process->name, parent->name, sizeof process->name);
    for (size_t i = 0; parent && i < parent->code.count; i++)
        ARRAY_PUSH(process->code, parent->code.items[i]);
    ARRAY_PUSH(table->processes, process);
    return process;
}

static void remove_process(thread_table *table, observed_process *process) {
    size_t place = 0;
    while (table->processes.items[place] != process) place++;
    table->processes.items[place] = table->processes.items[--table->processes.count];
    ARRAY_FREE(process->code);
    free(process);
}

observed_thread *find_thread(const thread_table *table, uint32_t tid) {
    uint64_t place = jd_map_get(&table->places, tid);
    return place ? table->threads.items[place - 1] : NULL;
}

observed_thread *add_thread(thread_table *table, observed_process *process, uint32_t tid) {
    observed_thread *thread = jd_alloc(1, sizeof *thread);
    thread->process = process;
    thread->id = (thread_id){process->pid, tid};
    thread->place = table->threads.count;
    thread->work = (thread_work){.seen = table->seen, .thread = thread->id};
    process->threads++;
    ARRAY_PUSH(table->threads, thread);
    jd_map_put(&table->places, tid, table->threads.count);
    return thread;
}

void remove_thread(thread_table *table, observed_thread *thread, int64_t time) {
    work_finish(&thread->work, time);
    ARRAY_PUSH(*table->seen, (observation){.kind = SEEN_EXIT, .thread = thread->id, .time = time});
    observed_thread *last = table->threads.items[--table->threads.count];
    last->place = thread->place;
    table->threads.items[last->place] = last;
    jd_map_put(&table->places, last->id.tid, last->place + 1);
    jd_map_take(&table->places, thread->id.tid);
    if (!--thread->process->threads) remove_process(table, thread->process);
    known_callers_free(&thread->callers);
    ARRAY_FREE(thread->untimed.stretches);
    free(thread);
}

void tell_names(thread_table *table, const observed_thread *thread, int64_t time) {
    observation seen = {.kind = SEEN_NAMES, .thread = thread->id, .time = time};
    memcpy(seen.names.thread, thread->name, KERNEL_NAME_SIZE);
    memcpy(seen.names.process, thread->process->name, KERNEL_NAME_SIZE);
    ARRAY_PUSH(*table->seen, seen);
}

void list_code(thread_table *table, observed_process *process) {
    map_present_code(&table->modules, &process->code, process->pid);
    process->code_listed_at = jd_monotonic_ns();
}

call_stack read_stack(thread_table *table, observed_thread *thread, const raw_stack *raw,
                      bool may_list) {
    observed_process *process = thread->process;
    call_stack stack = unwind_stack(raw, thread->id.tid, &process->code, &thread->callers);
    if (!may_list || !stack.has_unmapped_code ||
        jd_monotonic_ns() - process->code_listed_at < LISTING_INTERVAL)
        return stack;
    ARRAY_FREE(stack.frames);
    list_code(table, process);
    return unwind_stack(raw, thread->id.tid, &process->code, &thread->callers);
}

void thread_table_free(thread_table *table) {
    modules_free(&table->modules);
    jd_map_free(&table->places);
    ARRAY_FREE(table->threads);
    ARRAY_FREE(table->processes);
}
