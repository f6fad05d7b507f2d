#include "record/perf/sampler.h"

#include <stdio.h>

#include "ingest/flame_chart.h"
#include "os/threads.h"
#include "record/perf/linux/kernel_time.h"
#include "record/perf/linux/running.h"
#include "record/perf/linux/stacks.h"
#include "store/state_track.h"

enum {
    KERNEL_NAME_SIZE = 16,
    SWEEP_INTERVAL_NS = 50000000,
    RELEASES_PER_SWEEP = 12,
    SLICE_NS = 5000000,
    LOOKUP_NAP_NS = 200000,
    WRAPPER_RUN_NS = 5000000
};

// For one address of a small file. Reading sound debug information takes milliseconds.
#define LOOKUP_PATIENCE (10 * SECONDS)
// For all the DWARF that is still to be read when the recording ends.
#define FINISH_PATIENCE (60 * SECONDS)

typedef struct {
    uint32_t pid;
    size_t threads;
    char name[KERNEL_NAME_SIZE];
    address_space code;
} watched_process;

typedef struct {
    watched_process *process;
    uint32_t tid;
    size_t place; // in the sampler's list
    char name[KERNEL_NAME_SIZE];
    bool has_state;
    thread_state state;
    int64_t since;
    state_track states; // its `thread` is 0 for as long as the thread has no track
    flame_chart stacks;
    kernel_time in_kernel;
    int64_t kernel_ns; // so far, charted or not
} watched_thread;

struct sampler {
    sampler_options options;
    int64_t period, origin;
    trace_writer *writer;
    catalog *catalog;
    thread_registry *registry;
    kernel_rings *rings; // NULL if there is nothing to read
    uint32_t child;      // the process whose descendants are recorded
    stack_reader stacks;
    jd_error warning;
    int refusal; // an errno
    bool expects_child, has_remarked;
    bool awaits_lookup; // the event that was taken last is a sample, and has to be taken again
    bool is_overdue;    // the end of the recording has waited long enough
    int64_t read_until;
    int64_t kernel_ns; // in zones that stand for samples which the kernel left out

    ARRAY(watched_thread *) threads;
    jd_map thread_places; // from a tid to 1 + an index
    ARRAY(watched_process *) processes;
    uint64_t registry_changes; // as of the last sweep
    int64_t swept_at;
    size_t next_release; // threads take turns to have their states written
};

// ---- Threads and processes

static watched_process *find_process(const sampler *self, uint32_t pid) {
    for (size_t i = self->processes.count; i-- > 0;)
        if (self->processes.items[i]->pid == pid) return self->processes.items[i];
    return NULL;
}

static watched_process *add_process(sampler *self, uint32_t pid, const watched_process *parent) {
    watched_process *process = jd_alloc(1, sizeof *process);
    process->pid = pid;
    if (parent) memcpy(process->name, parent->name, sizeof process->name);
    for (size_t i = 0; parent && i < parent->code.count; i++)
        ARRAY_PUSH(process->code, parent->code.items[i]);
    ARRAY_PUSH(self->processes, process);
    return process;
}

static void remove_process(sampler *self, watched_process *process) {
    size_t place = 0;
    while (self->processes.items[place] != process) place++;
    self->processes.items[place] = self->processes.items[--self->processes.count];
    thread_registry_remove(self->registry, process->pid, 0);
    ARRAY_FREE(process->code);
    free(process);
}

static watched_thread *find_thread(const sampler *self, uint32_t tid) {
    uint64_t place = jd_map_get(&self->thread_places, tid);
    return place ? self->threads.items[place - 1] : NULL;
}

static watched_thread *add_thread(sampler *self, watched_process *process, uint32_t tid) {
    watched_thread *thread = jd_alloc(1, sizeof *thread);
    *thread = (watched_thread){.process = process, .tid = tid, .place = self->threads.count};
    thread->in_kernel.period = self->period;
    process->threads++;
    ARRAY_PUSH(self->threads, thread);
    jd_map_put(&self->thread_places, tid, self->threads.count);
    return thread;
}

static void end_tracks(watched_thread *thread, int64_t time) {
    state_track_leave(&thread->states, time);
    state_track_release(&thread->states);
    flame_chart_finish(&thread->stacks);
}

// Moves over to the track that the registry has for the thread, if that is another.
static void follow_registry(sampler *self, watched_thread *thread) {
    uint32_t track = thread_registry_find(self->registry, thread->process->pid, thread->tid);
    if (track == thread->states.thread) return;
    end_tracks(thread, thread->since);
    thread->states = (state_track){.writer = self->writer, .thread = track, .holds_back = true};
    thread->stacks = (flame_chart){.writer = self->writer};
    if (thread->has_state) state_track_enter(&thread->states, thread->state, thread->since);
}

static void remove_thread(sampler *self, watched_thread *thread, int64_t time) {
    follow_registry(self, thread);
    end_tracks(thread, time);
    thread_registry_remove(self->registry, thread->process->pid, thread->tid);
    watched_thread *last = self->threads.items[--self->threads.count];
    last->place = thread->place;
    self->threads.items[last->place] = last;
    jd_map_put(&self->thread_places, last->tid, last->place + 1);
    jd_map_take(&self->thread_places, thread->tid);
    if (!--thread->process->threads) remove_process(self, thread->process);
    free(thread);
}

// ---- Tracks of threads that no client speaks for

// Every thread starts out with its program's name, which says nothing.
static void write_names(sampler *self, const watched_thread *thread) {
    const watched_process *process = thread->process;
    uint32_t id = thread_registry_unclaimed(self->registry, process->pid, 0);
    if (id)
        catalog_set_process(
            self->catalog, id,
            (catalog_process){.pid = process->pid,
                              .name = catalog_add_string(self->catalog, process->name)});
    id = thread_registry_unclaimed(self->registry, process->pid, thread->tid);
    if (!id) return;
    catalog_track track = *catalog_get_track(self->catalog, id);
    track.name = strcmp(thread->name, process->name) != 0
                     ? catalog_add_string(self->catalog, thread->name)
                     : 0;
    catalog_set_track(self->catalog, id, track);
}

static void make_thread_track(sampler *self, watched_thread *thread) {
    uint32_t pid = thread->process->pid, process = thread_registry_find(self->registry, pid, 0);
    if (!process) {
        process = catalog_add_process(self->catalog, (catalog_process){.pid = pid});
        thread_registry_enter(self->registry, pid, 0, process, LISTED_BY_KERNEL);
    }
    catalog_track track = {.kind = TRACK_THREAD, .process = process, .tid = thread->tid};
    thread_registry_enter(self->registry, pid, thread->tid, catalog_add_track(self->catalog, track),
                          LISTED_BY_KERNEL);
    write_names(self, thread);
    follow_registry(self, thread);
}

// ---- Events

static void enter_state(sampler *self, watched_thread *thread, thread_state state, int64_t time) {
    if (self->options.no_switches) return;
    thread->has_state = true;
    thread->state = state;
    thread->since = time;
    state_track_enter(&thread->states, state, time);
}

static void make_native_track(sampler *self, watched_thread *thread) {
    if (!thread->states.thread) make_thread_track(self, thread);
    if (thread->stacks.track || !thread->states.thread) return;
    catalog_track track = {.kind = TRACK_NATIVE,
                           .parent = thread->states.thread,
                           .tid = thread->tid,
                           .name = catalog_add_string(self->catalog, "Native")};
    track.process = catalog_get_track(self->catalog, track.parent)->process;
    thread->stacks.track = catalog_add_track(self->catalog, track);
}

// It takes more than a wrapper's brief run in the kernel to give a thread a track.
static void add_kernel_zone(sampler *self, watched_thread *thread, time_range stretch) {
    int64_t length = stretch.to - stretch.from;
    if (!length || !self->period || !rings_are_user_only(self->rings)) return;
    thread->kernel_ns += length;
    if (!thread->stacks.track && thread->kernel_ns < WRAPPER_RUN_NS) return;
    make_native_track(self, thread);
    uint32_t site = catalog_add_named_site(self->catalog, "[kernel]");
    flame_chart_add(&thread->stacks, stretch.to, length, &site, 1);
    self->kernel_ns += length;
}

static void take_switch(sampler *self, watched_thread *thread, const kernel_event *event,
                        int64_t time) {
    if (event->state == STATE_RUNNING) kernel_time_run(&thread->in_kernel, time, event->processor);
    else add_kernel_zone(self, thread, kernel_time_stop(&thread->in_kernel, time));
    enter_state(self, thread, event->state, time);
}

static void take_sample(sampler *self, watched_thread *thread, const raw_stack *stack,
                        int64_t time) {
    const site_list *sites = stacks_read(&self->stacks, &thread->process->code, stack);
    self->awaits_lookup = !sites;
    if (!sites) return;
    make_native_track(self, thread);
    add_kernel_zone(self, thread, kernel_time_sample(&thread->in_kernel, time));
    if (!thread->has_state) enter_state(self, thread, STATE_RUNNING, time);
    flame_chart_add(&thread->stacks, time, self->period, sites->items, sites->count);
}

static void take_fork(sampler *self, const kernel_event *event, int64_t time) {
    // The number is in use only if the end of its last thread was lost.
    watched_thread *thread = find_thread(self, event->tid);
    if (thread) remove_thread(self, thread, time);
    const watched_thread *parent = find_thread(self, event->parent.tid);
    if (!parent) return;
    thread = add_thread(self,
                        event->pid == parent->process->pid
                            ? parent->process
                            : add_process(self, event->pid, parent->process),
                        event->tid);
    memcpy(thread->name, parent->name, sizeof thread->name);
    enter_state(self, thread, STATE_PREEMPTED, time);
}

// Nobody asked for switches, so a trace that lacks them has nothing wrong with it.
static void remark_on_switches(sampler *self, const char *remark) {
    if (self->has_remarked) return;
    self->has_remarked = true;
    catalog_source source = {.name = catalog_add_string(self->catalog, "context switches"),
                             .devices = self->rings ? rings_processors(self->rings) : 0};
    source.remark = catalog_add_string(self->catalog, remark);
    catalog_add_source(self->catalog, source);
}

static kernel_event_taker take_event;

// Which threads the missing events were about is not known, so none keeps its state, and all may
// have loaded code.
static void take_loss(sampler *self, const kernel_event *event) {
    for (size_t i = 0; i < self->threads.count; i++) {
        state_track_leave(&self->threads.items[i]->states, event->lost.since - self->origin);
        self->threads.items[i]->has_state = false;
        self->threads.items[i]->in_kernel = (kernel_time){.period = self->period};
    }
    for (size_t i = 0; self->period && i < self->processes.count; i++)
        tell_of_code(self->processes.items[i]->pid, event->time, take_event, self);
    if (self->period)
        catalog_diagnose(self->catalog, DIAGNOSTIC_LOST_SAMPLES, event->lost.count,
                         "samples and context switches were lost while the recorder fell behind; "
                         "lower the rate of --sample, or raise 'ulimit -l'");
    else
        remark_on_switches(self,
                           "some were lost while the recorder fell behind, which leaves holes "
                           "in the threads' states");
}

// NULL for a process that is none of the recording's, such as a browser that the recorder started.
static watched_thread *thread_of(sampler *self, const kernel_event *event) {
    watched_thread *thread = find_thread(self, event->tid);
    if (thread) return thread;
    watched_process *process = find_process(self, event->pid);
    if (!process && event->pid == self->child) process = add_process(self, event->pid, NULL);
    return process ? add_thread(self, process, event->tid) : NULL;
}

static void take_event(void *context, const kernel_event *event) {
    sampler *self = context;
    self->awaits_lookup = false;
    int64_t time = GREATER(event->time - self->origin, 0);
    if (event->kind == KERNEL_LOST) take_loss(self, event);
    if (event->kind == KERNEL_FORK) take_fork(self, event, time);
    // A thread that has been reaped has no number left.
    if (event->kind == KERNEL_LOST || event->kind == KERNEL_FORK || event->tid == UINT32_MAX)
        return;
    watched_thread *thread = thread_of(self, event);
    if (!thread) return;
    follow_registry(self, thread);
    watched_process *process = thread->process;
    switch (event->kind) {
    case KERNEL_STATE: take_switch(self, thread, event, time); break;
    case KERNEL_SAMPLE: take_sample(self, thread, &event->stack, time); break;
    case KERNEL_EXIT:
        add_kernel_zone(self, thread, kernel_time_stop(&thread->in_kernel, time));
        remove_thread(self, thread, time);
        break;
    case KERNEL_MAP:
        if (self->period) stacks_map(&self->stacks, &process->code, &event->mapped);
        break;
    default:
        snprintf(thread->name, sizeof thread->name, "%s", event->name);
        if (event->kind == KERNEL_EXEC) {
            memcpy(process->name, thread->name, sizeof process->name);
            process->code.count = 0;
            kernel_time_run(&thread->in_kernel, time, event->processor);
            enter_state(self, thread, STATE_RUNNING, time);
        }
        write_names(self, thread);
    }
}

// While samples wait for a lookup, the process may exit or the file be replaced.
static void preview_mapping(void *context, const kernel_event *event) {
    sampler *self = context;
    if (self->period) stacks_open(&self->stacks, &event->mapped);
}

// ---- The sampler's life

sampler *sampler_create(sampler_options options) {
    sampler *self = jd_alloc(1, sizeof *self);
    self->options = options;
    self->period = options.rate ? SECONDS / options.rate : 0;
    if (options.rate) self->stacks.lookup.symbols = symbolizer_start(LOOKUP_PATIENCE);
    if (options.rate || !options.no_switches) self->rings = rings_create(self->period);
    return self;
}

static void give_up(sampler *self) {
    jd_error reason;
    rings_explain_refusal(self->refusal, &reason);
    rings_free(self->rings);
    self->rings = NULL;
    while (self->threads.count) remove_thread(self, self->threads.items[0], 0);
    if (self->period) {
        jd_fail(&self->warning, "no stacks were sampled: %.900s", reason.message);
        catalog_diagnose(self->catalog, DIAGNOSTIC_SAMPLING_REFUSED, 1, "%s",
                         self->warning.message);
    }
    if (!self->options.no_switches) remark_on_switches(self, reason.message);
}

void sampler_expect_child(sampler *self) {
    self->expects_child = true;
    if (self->rings) self->refusal = rings_watch(self->rings, 0);
}

void sampler_start(sampler *self, trace_writer *writer, int64_t origin, uint32_t pid) {
    self->writer = writer;
    self->stacks.lookup.catalog = self->catalog = writer_catalog(writer);
    self->registry = &self->catalog->threads;
    self->origin = origin;
    self->child = pid;
    if (self->rings && !self->expects_child)
        self->refusal = watch_running_process(self->rings, pid, take_event, self);
    if (self->refusal) give_up(self);
}

bool sampler_has_stacks(const sampler *self) {
    if (!self->rings) return false;
    return (int64_t)rings_samples(self->rings) * self->period + self->kernel_ns >= WRAPPER_RUN_NS;
}

// A thread that never leaves its processor, or never gets one, brings no event to act on.
static void sweep(sampler *self, int64_t time) {
    for (size_t i = 0; i < self->threads.count; i++) {
        if (self->registry_changes != self->registry->changes)
            follow_registry(self, self->threads.items[i]);
        flame_chart_settle(&self->threads.items[i]->stacks, time - self->period);
    }
    for (size_t tried = 0, released = 0;
         tried < self->threads.count && released < RELEASES_PER_SWEEP; tried++) {
        self->next_release = (self->next_release + 1) % self->threads.count;
        if (state_track_release(&self->threads.items[self->next_release]->states)) released++;
    }
    self->registry_changes = self->registry->changes;
    self->swept_at = time;
}

// The clients' segments fill meanwhile, so it takes only a slice of time. Returns whether that was
// enough.
static bool read_events(sampler *self, int64_t until) {
    if (!self->rings || !self->writer) return true;
    rings_collect(self->rings, preview_mapping, self);
    self->stacks.lookup.is_hurried = self->is_overdue || rings_are_crowded(self->rings);
    int64_t deadline = jd_monotonic_ns() + SLICE_NS;
    for (kernel_event event; rings_peek(self->rings, until, &event);) {
        self->read_until = event.time;
        take_event(self, &event);
        if (self->awaits_lookup) return false;
        rings_advance(self->rings);
        if (event.kind == KERNEL_SAMPLE && jd_monotonic_ns() > deadline) return false;
    }
    self->read_until = until;
    return true;
}

void sampler_read(sampler *self, int64_t until) {
    read_events(self, until);
    int64_t time = self->read_until - self->origin;
    if (time > self->swept_at + SWEEP_INTERVAL_NS) sweep(self, time);
}

sampler_result sampler_finish(sampler *self) {
    int64_t now = jd_monotonic_ns();
    while (!read_events(self, now)) {
        if (self->awaits_lookup) sleep_for(LOOKUP_NAP_NS);
        self->is_overdue = jd_monotonic_ns() - now > FINISH_PATIENCE;
    }
    while (self->threads.count) remove_thread(self, self->threads.items[0], now - self->origin);
    int64_t waited = self->period ? jd_monotonic_ns() - now : 0;
    sampler_result result = {self->stacks.samples, waited, self->warning};
    if (self->period) result.samples += (uint64_t)(self->kernel_ns / self->period);
    stacks_finish(&self->stacks, &result.warning);
    symbolizer_stop(self->stacks.lookup.symbols);
    rings_free(self->rings);
    jd_map_free(&self->thread_places);
    ARRAY_FREE(self->threads);
    ARRAY_FREE(self->processes);
    free(self);
    return result;
}
