#include "record/observer/linux/polling.h"

#include <string.h>

#include "base/clock.h"

// Without the hooks, nothing tells when a library has made way for another.
#define CODE_INTERVAL (1 * SECONDS)

static void read_process_name(observed_process *process) {
    thread_status leader;
    if (read_thread_status((thread_id){process->pid, process->pid}, &leader))
        memcpy(process->name, leader.name, KERNEL_NAME_SIZE);
}

observed_thread *adopt_thread(wait_watch *waits, thread_id id, int64_t time) {
    thread_status status;
    if (!read_thread_status(id, &status)) return NULL;
    observed_process *process = find_process(waits->table, id.pid);
    if (!process) {
        process = add_process(waits->table, id.pid, NULL);
        read_process_name(process);
    }
    observed_thread *thread = add_thread(waits->table, process, id.tid);
    memcpy(thread->name, status.name, KERNEL_NAME_SIZE);
    thread->processor = status.processor;
    tell_names(waits->table, thread, time);
    read_scheduler_totals(id, &thread->polled);
    enter_state(waits, thread, status.is_runnable ? STATE_RUNNING : STATE_SLEEPING, time, 0);
    return thread;
}

void catch_up_with(thread_table *table, observed_process *process) {
    read_process_name(process);
    list_code(table, process);
    observed_thread *leader = find_thread(table, process->pid);
    if (!leader) return;
    memcpy(leader->name, process->name, KERNEL_NAME_SIZE);
    tell_names(table, leader, jd_monotonic_ns());
}

static void update_state(wait_watch *waits, observed_thread *thread, bool is_runnable,
                         scheduler_totals totals, time_range between) {
    int64_t middle = between.from + (between.to - between.from) / 2;
    int64_t queued = totals.queued - thread->polled.queued;
    int64_t half_turn = LESSER(totals.ran - thread->polled.ran, between.to - between.from) / 2;
    bool was_asleep = thread->state == STATE_SLEEPING;
    thread->polled = totals;
    if (was_asleep) {
        int64_t woke = is_runnable ? middle : middle - half_turn;
        enter_state(waits, thread, STATE_RUNNING, woke, LESSER(queued, woke - thread->since));
    } else if (queued >= LONG_WAIT) {
        // Only now that it has a processor again does the kernel tell that it had none.
        enter_state(waits, thread, STATE_PREEMPTED, middle - queued, 0);
        enter_state(waits, thread, STATE_RUNNING, middle, 0);
    }
    if (!is_runnable)
        enter_state(waits, thread, STATE_SLEEPING, was_asleep ? middle + half_turn : middle, 0);
}

// Returns false if it has ended.
static bool poll_thread(wait_watch *waits, observed_thread *thread, time_range between) {
    scheduler_totals totals = thread->polled;
    bool has_totals = read_scheduler_totals(thread->id, &totals) && totals.turns;
    if (has_totals && thread->state == STATE_SLEEPING && totals.turns == thread->polled.turns)
        return true;
    thread_status status;
    if (!read_thread_status(thread->id, &status)) return false;
    if (strcmp(status.name, thread->name) != 0) {
        memcpy(thread->name, status.name, KERNEL_NAME_SIZE);
        tell_names(waits->table, thread, between.to);
    }
    if (has_totals || status.is_runnable != (thread->state == STATE_RUNNING))
        update_state(waits, thread, status.is_runnable, totals, between);
    return true;
}

void poll_threads(thread_poller *poller) {
    thread_table *table = poller->waits->table;
    int64_t now = jd_monotonic_ns();
    time_range between = {poller->polled_at ? poller->polled_at : now, now};
    poller->polled_at = now;
    poller->polls++;
    for (size_t i = 0; i < table->processes.count; i++) {
        observed_process *process = table->processes.items[i];
        if (poller->waits->has_stacks && now - process->code_listed_at > CODE_INTERVAL)
            list_code(table, process);
        list_threads(process->pid, &poller->tids);
        for (size_t k = 0; k < poller->tids.count; k++) {
            thread_id id = {process->pid, poller->tids.items[k]};
            observed_thread *thread = find_thread(table, id.tid);
            if (!thread) thread = adopt_thread(poller->waits, id, now);
            else if (!poll_thread(poller->waits, thread, between)) continue;
            if (thread) thread->poll = poller->polls;
        }
    }
    for (size_t i = table->threads.count; i-- > 0;) {
        observed_thread *thread = table->threads.items[i];
        if (thread->poll == poller->polls) continue;
        close_waits(poller->waits, thread, now);
        remove_thread(table, thread, now);
    }
}
