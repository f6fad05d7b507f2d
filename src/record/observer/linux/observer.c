#include "record/observer/linux/observer.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/threads.h"
#include "record/observer/linux/events.h"

enum {
    PASS_INTERVAL_NS = 450000, // a sleep ends about 50 us late
    POLL_INTERVAL_NS = 2000000,
    // Beside perf events the timers only fill gaps, so the commonest tick of a kernel is enough.
    SPARE_TIMER_NS = 4000000,
    CROWDED_BYTES = 32 << 20,
    BACKLOG_BYTES = 96 << 20
};

#define WRITING_LIMIT (1 * SECONDS)

struct observer {
    observer_options options;
    kernel_rings *rings; // or NULL
    int refusal;         // an errno
    bool expects_child;

    // These belong to the thread while it runs.
    observation_array seen;
    thread_table table;
    wait_watch waits;
    event_reader reader;
    thread_poller poller;
    int64_t next_poll;
    int64_t unclaimed_at[COPY_SLOTS]; // when each slot was last seen with no writer

    os_thread thread;
    bool has_thread, is_observing;
    os_mutex lock; // for the rest
    bool should_stop;
    observation_array ready;
    size_t ready_bytes;
    int64_t ready_until, sampled_time;
};

// ---- One pass

static void take_kernel_events(observer *self, int64_t until) {
    for (kernel_event event; self->rings && rings_peek(self->rings, until, &event);) {
        take_kernel_event(&self->reader, &event);
        rings_advance(self->rings);
    }
}

typedef struct {
    int64_t time;
    stack_copy *slot;
} ready_copy;

static int by_time(const void *a, const void *b) {
    return ORDER(((const ready_copy *)a)->time, ((const ready_copy *)b)->time);
}

// A thread can be killed as it writes.
static void free_if_abandoned(stack_copy *slot) {
    thread_status status;
    if (!read_thread_status((thread_id){slot->pid, slot->tid}, &status)) slot->state = SLOT_FREE;
}

static size_t list_ready_copies(observer *self, ready_copy ready[COPY_SLOTS]) {
    stack_copies *hooks = self->waits.hooks;
    size_t count = 0;
    if (!hooks) return 0;
    int64_t now = jd_monotonic_ns();
    hooks->looked_at = now;
    for (size_t i = 0; i < COPY_SLOTS; i++) {
        stack_copy *slot = &hooks->slots[i];
        slot_state state = slot->state;
        if (state == SLOT_READY) ready[count++] = (ready_copy){slot->time, slot};
        if (state != SLOT_WRITING) self->unclaimed_at[i] = now;
        else if (now - self->unclaimed_at[i] > WRITING_LIMIT) free_if_abandoned(slot);
    }
    jd_sort(ready, count, sizeof *ready, by_time);
    return count;
}

// It takes at most a fifth of a processor, however many threads there are.
static void poll_if_due(observer *self, int64_t now) {
    if (!self->waits.is_polled || now < self->next_poll) return;
    int64_t before = thread_cpu_ns();
    poll_threads(&self->poller);
    self->next_poll = now + GREATER(POLL_INTERVAL_NS, 5 * (thread_cpu_ns() - before));
}

static void give_observations(observer *self, int64_t until) {
    mutex_lock(&self->lock);
    for (size_t i = 0; i < self->seen.count; i++) {
        const observation *seen = &self->seen.items[i];
        ARRAY_PUSH(self->ready, *seen);
        self->ready_bytes += sizeof *seen + seen->stack.frames.capacity * sizeof(code_address);
        if (seen->kind == SEEN_SAMPLE) self->sampled_time += seen->sample.weight;
    }
    self->ready_until = until;
    mutex_unlock(&self->lock);
    self->seen.count = 0;
}

// A copy is taken in its place among the kernel's events, so that the code in it is known.
static void pass(observer *self) {
    ready_copy copies[COPY_SLOTS];
    size_t count = list_ready_copies(self, copies);
    int64_t now = jd_monotonic_ns();
    for (size_t i = 0; i < count; i++) {
        int64_t time = GREATER(LESSER(copies[i].time, now), self->reader.began);
        take_kernel_events(self, time);
        take_stack_copy(&self->reader, copies[i].slot, time);
        copies[i].slot->reads++;
        copies[i].slot->state = SLOT_FREE;
    }
    take_kernel_events(self, now);
    poll_if_due(self, now);
    find_queue_times(&self->waits, now);
    look_at_waits(&self->waits);
    give_observations(self, now);
}

// ---- The thread

// From Linux 6.12 on, a thread that asks for short turns gets one as soon as it wakes.
static void ask_for_short_turns(void) {
    enum { TURN_NS = 100000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } wish;
    if (syscall(SYS_sched_getattr, 0, &wish, sizeof wish, 0) != 0) return;
    wish.runtime = TURN_NS;
    syscall(SYS_sched_setattr, 0, &wish, 0);
}

static void *observe(void *context) {
    observer *self = context;
    ask_for_short_turns();
    for (;;) {
        mutex_lock(&self->lock);
        bool should_stop = self->should_stop, has_room = self->ready_bytes < BACKLOG_BYTES;
        mutex_unlock(&self->lock);
        if (should_stop) return NULL;
        if (has_room) pass(self);
        sleep_for(self->waits.is_polled ? POLL_INTERVAL_NS : PASS_INTERVAL_NS);
    }
}

// ---- Its life

observer *observer_create(observer_options options) {
    observer *self = jd_alloc(1, sizeof *self);
    self->options = options;
    self->table.seen = &self->seen;
    self->waits = (wait_watch){.table = &self->table, .has_stacks = options.period != 0};
    self->reader = (event_reader){.waits = &self->waits, .began = jd_monotonic_ns()};
    self->poller = (thread_poller){.waits = &self->waits, .period = options.period};
    mutex_init(&self->lock);
    return self;
}

static bool wants_rings(const observer *self) {
    return self->options.period || self->options.has_states;
}

void observer_expect_child(observer *self, stack_copies *hooks) {
    self->expects_child = true;
    self->poller.follows_children = true;
    self->waits.hooks = hooks;
    if (hooks) hooks->looked_at = jd_monotonic_ns();
    if (!wants_rings(self)) return;
    self->rings = rings_create(self->options.period, hooks && hooks->has_timers);
    self->refusal = rings_watch(self->rings, 0);
    if (hooks && hooks->period && !self->refusal)
        hooks->period = GREATER(hooks->period, SPARE_TIMER_NS);
}

// A second look finds the threads that were started by ones not yet watched. To watch a thread
// twice is harmless: no sample reaches back before the one before it.
static int watch_running_process(observer *self, uint32_t pid) {
    id_list tids = {0};
    int failure = 0;
    for (int look = 0; look < 2 && !failure; look++) {
        list_threads(pid, &tids);
        for (size_t i = 0; i < tids.count && !failure; i++) {
            if (find_thread(&self->table, tids.items[i])) continue;
            failure = rings_watch(self->rings, tids.items[i]);
            if (failure == ESRCH) failure = 0;
            else if (!failure)
                adopt_thread(&self->waits, (thread_id){pid, tids.items[i]}, self->reader.began);
        }
    }
    ARRAY_FREE(tids);
    return failure;
}

static void end_all_threads(observer *self, int64_t time) {
    while (self->table.threads.count) {
        observed_thread *thread = ARRAY_LAST(self->table.threads);
        close_waits(&self->waits, thread, time);
        remove_thread(&self->table, thread, time);
    }
}

observer_start_result observer_start(observer *self, uint32_t pid) {
    observer_start_result result = {0};
    self->is_observing = true;
    self->reader.child = pid;
    if (wants_rings(self) && !self->expects_child) {
        self->rings = rings_create(self->options.period, false);
        self->refusal = watch_running_process(self, pid);
    }
    if (self->refusal) {
        rings_explain_refusal(self->refusal, &result.refusal);
        rings_free(self->rings);
        self->rings = NULL;
        end_all_threads(self, self->reader.began);
        result.is_polled = self->waits.is_polled = self->options.period != 0;
        if (result.is_polled) adopt_thread(&self->waits, (thread_id){pid, pid}, jd_monotonic_ns());
    }
    if (self->rings) {
        result.processors = rings_processors(self->rings);
        self->reader.period = self->options.period;
        self->reader.lacks_kernel_samples = rings_are_user_only(self->rings);
    }
    observed_process *running = find_process(&self->table, pid);
    if (running && self->options.period) list_code(&self->table, running);
    self->has_thread = self->options.period && thread_start(&self->thread, observe, self) == 0;
    return result;
}

int64_t observer_take(observer *self, observation_array *empty) {
    if (self->is_observing && !self->has_thread) pass(self);
    mutex_lock(&self->lock);
    observation_array room = *empty;
    *empty = self->ready;
    self->ready = room;
    self->ready_bytes = 0;
    int64_t until = self->ready_until;
    mutex_unlock(&self->lock);
    return until;
}

bool observer_is_crowded(observer *self) {
    mutex_lock(&self->lock);
    bool is_crowded = self->ready_bytes > CROWDED_BYTES;
    mutex_unlock(&self->lock);
    return is_crowded;
}

int64_t observer_sampled_time(observer *self) {
    mutex_lock(&self->lock);
    int64_t time = self->sampled_time;
    mutex_unlock(&self->lock);
    return time;
}

static void stop_thread(observer *self) {
    mutex_lock(&self->lock);
    self->should_stop = true;
    mutex_unlock(&self->lock);
    if (self->has_thread) thread_join(self->thread);
    self->has_thread = false;
}

void observer_stop_sampling(observer *self) {
    stop_thread(self);
    if (self->rings) rings_stop_sampling(self->rings);
    if (self->waits.hooks) self->waits.hooks->period = 0;
    if (self->waits.is_polled) end_all_threads(self, jd_monotonic_ns());
    for (size_t i = 0; i < self->table.threads.count; i++)
        self->table.threads.items[i]->work.in_kernel = (kernel_time){0};
    self->waits.has_stacks = self->waits.is_polled = self->waits.is_refused = false;
    self->reader.lacks_kernel_samples = false;
    self->reader.period = 0;
}

bool observer_stop(observer *self) {
    if (!self->is_observing) return false;
    stop_thread(self);
    self->is_observing = false;
    pass(self);
    int64_t now = jd_monotonic_ns();
    end_all_threads(self, now);
    if (self->waits.hooks) self->waits.hooks->looked_at = 0;
    give_observations(self, now);
    return self->waits.is_refused;
}

void observer_free(observer *self) {
    rings_free(self->rings);
    wait_watch_free(&self->waits);
    thread_table_free(&self->table);
    ARRAY_FREE(self->poller.tids);
    ARRAY_FREE(self->poller.children);
    ARRAY_FREE(self->seen);
    ARRAY_FREE(self->ready);
    mutex_destroy(&self->lock);
    free(self);
}
