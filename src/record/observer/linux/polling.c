#include "record/observer/linux/polling.h"

#include <string.h>

#include "base/clock.h"

// Without the hooks, nothing tells when a library has made way for another.
#define CODE_INTERVAL (1 * SECONDS)
// A timer is looked at only in the kernel's ticks, and a thread's user time is an estimate.
#define TIMER_PATIENCE (60 * MILLISECONDS)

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

int64_t settle_untimed(observed_thread *thread, int64_t ran) {
    untimed_running *untimed = &thread->untimed;
    int64_t rest = ran - untimed->sampled;
    untimed->stretches.count = 0;
    untimed->total = 0;
    untimed->sampled = 0;
    return rest;
}

static void sample_untimed(thread_table *table, observed_thread *thread, processor_mode mode) {
    untimed_running *untimed = &thread->untimed;
    for (size_t i = 0; i < untimed->stretches.count; i++) {
        time_range stretch = untimed->stretches.items[i];
        observation seen = {SEEN_SAMPLE, thread->id, .time = stretch.to};
        seen.sample.weight = stretch.to - stretch.from;
        seen.sample.mode = mode;
        seen.sample.lacks_timer = mode == MODE_USER;
        ARRAY_PUSH(*table->seen, seen);
    }
    untimed->stretches.count = 0;
    untimed->sampled = untimed->total;
}

// A thread that has no timer still gets its time, in samples with no stack. Only time outside the
// kernel shows that it has none, since a timer waits for the end of a system call.
static void count_running(thread_poller *poller, observed_thread *thread, time_range stretch,
                          int64_t user_ns) {
    untimed_running *untimed = &thread->untimed;
    if (stretch.from >= stretch.to) return;
    if (!untimed->total) untimed->user_before = user_ns;
    ARRAY_PUSH(untimed->stretches, stretch);
    untimed->total += stretch.to - stretch.from;
    if (user_ns - untimed->user_before >= TIMER_PATIENCE + 2 * poller->period)
        sample_untimed(poller->waits->table, thread, MODE_USER);
}

// A child that does not load the hook library cannot announce itself.
static void adopt_children(thread_poller *poller, const observed_thread *thread, int64_t now) {
    if (!poller->follows_children) return;
    list_children(thread->id, &poller->children);
    for (size_t i = 0; i < poller->children.count; i++) {
        uint32_t pid = poller->children.items[i];
        if (!find_thread(poller->waits->table, pid))
            adopt_thread(poller->waits, (thread_id){pid, pid}, now);
    }
}

// Returns false if it has ended.
static bool poll_thread(thread_poller *poller, observed_thread *thread, time_range between) {
    wait_watch *waits = poller->waits;
    scheduler_totals totals = thread->polled;
    bool has_totals = read_scheduler_totals(thread->id, &totals) && totals.turns;
    bool is_new = !thread->poll;
    bool has_slept_on =
        has_totals && thread->state == STATE_SLEEPING && totals.turns == thread->polled.turns;
    if (is_new || !has_slept_on) adopt_children(poller, thread, between.to);
    if (has_slept_on) return true;
    thread_status status;
    if (!read_thread_status(thread->id, &status)) return false;
    if (strcmp(status.name, thread->name) != 0) {
        memcpy(thread->name, status.name, KERNEL_NAME_SIZE);
        tell_names(waits->table, thread, between.to);
        if (thread->id.tid == thread->id.pid && runs_program(thread->id.pid, status.name))
            catch_up_with(waits->table, thread->process);
    }
    time_range ran = {between.to - (totals.ran - thread->polled.ran), between.to};
    count_running(poller, thread, ran, status.user_ns);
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
            if (thread && poll_thread(poller, thread, between)) thread->poll = poller->polls;
        }
    }
    for (size_t i = table->threads.count; i-- > 0;) {
        observed_thread *thread = table->threads.items[i];
        if (thread->poll == poller->polls) continue;
        if (thread->untimed.total >= 2 * (TIMER_PATIENCE + 2 * poller->period))
            sample_untimed(table, thread, MODE_KERNEL);
        close_waits(poller->waits, thread, now);
        remove_thread(table, thread, now);
    }
}
