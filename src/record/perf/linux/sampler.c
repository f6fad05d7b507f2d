// Names the observer's stacks, and writes its observations into the trace.
#include "record/perf/sampler.h"

#include <string.h>

#include "os/threads.h"
#include "record/perf/linux/observer.h"
#include "record/perf/linux/thread_tracks.h"
#include "record/symbols/linux/names.h"
#include "store/process_end.h"

enum {
    SWEEP_INTERVAL_NS = 50000000,
    SLICE_NS = 5000000,
    LOOKUP_NAP_NS = 200000,
    WRAPPER_RUN_NS = 5000000
};

// For one address of a small file. Reading sound debug information takes milliseconds.
#define LOOKUP_PATIENCE (10 * SECONDS)
// For all the DWARF that is still to be read when the recording ends.
#define FINISH_PATIENCE (60 * SECONDS)
// For a program's own handler to report a crash and exit.
#define HANDLER_PATIENCE (2 * SECONDS)

// It is a crash unless the thread turns out to have lived on.
typedef struct {
    observation seen;
    uint32_t track;
    int64_t thread_end;
} fatal_signal;

struct sampler {
    sampler_options options;
    int64_t period, origin;
    catalog *catalog;
    observer *observing;
    observation_array batch;
    size_t next;         // in the batch
    int64_t batch_until; // the time up to which that goes
    thread_tracks tracks;
    stack_namer namer;
    ARRAY(fatal_signal) signals;
    sampler_result result;
    uint32_t processors;
    bool has_states, has_timers, has_remarked;
    bool awaits_lookup; // of the stack of the next observation
    bool is_overdue;    // the end of the recording has waited long enough
    int64_t read_until, swept_at;
};

static int64_t in_trace(const sampler *self, int64_t time) {
    return GREATER(time - self->origin, 0);
}

// ---- Samples and waits

// It takes more than a wrapper's brief run in the kernel to give a thread a track.
static void write_sample(sampler *self, tracked_thread *thread, const observation *seen,
                         uint32_t stack) {
    thread->sampled += seen->sample.weight;
    if (seen->sample.mode == MODE_KERNEL && !thread->states.thread &&
        thread->sampled < WRAPPER_RUN_NS)
        return;
    stack_sample sample = {.time = in_trace(self, seen->time),
                           .weight = seen->sample.weight,
                           .page_faults = seen->sample.page_faults,
                           .thread = track_of_thread(&self->tracks, thread),
                           .stack = stack,
                           .mode = seen->sample.mode};
    writer_event(self->tracks.writer, &stack_sample_events, &sample);
    flame_chart_add_sample(chart_of_thread(&self->tracks, thread), &sample);
    self->result.samples++;
}

// The system call alone does not tell what a futex is for, but the function that made it does.
static wait_kind kind_of_futex(const catalog *all, uint32_t stack, wait_kind guess) {
    enum { FRAMES_ASKED = 4 };
    static const struct {
        const char *part;
        wait_kind kind;
    } signs[] = {{"mutex", WAIT_LOCK},  {"Mutex", WAIT_LOCK},     {"mtx_", WAIT_LOCK},
                 {"rwlock", WAIT_LOCK}, {"sem_", WAIT_CONDITION}, {"barrier", WAIT_CONDITION}};
    for (int level = 0; stack && level < FRAMES_ASKED; level++) {
        const char *name = catalog_site_name(all, catalog_stack_location(all, stack)->site);
        if (strstr(name, "_cond_")) return guess;
        if (strcmp(name, "syscall") == 0) guess = WAIT_CONDITION;
        for (size_t i = 0; i < COUNT_OF(signs); i++)
            if (strstr(name, signs[i].part)) return signs[i].kind;
        stack = catalog_get_stack(all, stack)->caller;
    }
    return guess;
}

// The other thread may have exited as soon as it had done its part.
static uint32_t track_of_other(sampler *self, thread_id id) {
    tracked_thread *other = find_tracked_thread(&self->tracks, id);
    if (!other) return (uint32_t)jd_map_get(&self->tracks.ended, id.tid);
    return has_tracked_process(&self->tracks, other) ? track_of_thread(&self->tracks, other) : 0;
}

static void write_wait_for_processor(sampler *self, const observation *seen, uint32_t track,
                                     int64_t start) {
    thread_wait wait = {in_trace(self, start), in_trace(self, seen->time), .thread = track,
                        .kind = WAIT_PROCESSOR};
    if (seen->wait.runs_first.tid && seen->wait.runs_first_since <= (start + seen->time) / 2)
        wait.ended_by = track_of_other(self, seen->wait.runs_first);
    else if (seen->wait.kind == WAIT_PROCESSOR && seen->object)
        wait.object = catalog_add_string(self->catalog, seen->object);
    writer_event(self->tracks.writer, &wait_events, &wait);
}

// A shell waits too, but for its children.
static void write_wait(sampler *self, tracked_thread *thread, const observation *seen,
                       uint32_t stack) {
    wait_kind kind = seen->wait.kind;
    bool is_wrappers = kind == WAIT_JOIN || kind == WAIT_PROCESSOR || kind == WAIT_UNKNOWN;
    if (is_wrappers && !has_tracked_process(&self->tracks, thread)) return;
    uint32_t track = track_of_thread(&self->tracks, thread);
    int64_t woken = kind == WAIT_PROCESSOR ? seen->wait.start : seen->time - seen->runnable;
    if (kind == WAIT_LOCK || kind == WAIT_CONDITION)
        kind = kind_of_futex(self->catalog, stack, kind);
    if (stack || woken - seen->wait.start >= LONG_WAIT) {
        thread_wait wait = {in_trace(self, seen->wait.start),
                            in_trace(self, woken),
                            seen->wait.omitted,
                            track,
                            stack,
                            kind,
                            .ended_by = track_of_other(self, seen->wait.ended_by)};
        if (seen->wait.call) wait.call = catalog_add_string(self->catalog, seen->wait.call);
        if (seen->object) wait.object = catalog_add_string(self->catalog, seen->object);
        writer_event(self->tracks.writer, &wait_events, &wait);
        self->result.samples++;
    }
    if (seen->time - woken >= LONG_WAIT) write_wait_for_processor(self, seen, track, woken);
}

// ---- Crashes

static fatal_signal *find_signal(sampler *self, thread_id thread) {
    for (size_t i = 0; i < self->signals.count; i++) {
        fatal_signal *each = &self->signals.items[i];
        if (each->seen.thread.tid == thread.tid && each->thread_end == INT64_MAX) return each;
    }
    return NULL;
}

static void forget_signal(sampler *self, thread_id thread) {
    fatal_signal *found = find_signal(self, thread);
    if (!found) return;
    observation_free(&found->seen);
    self->signals.count--;
    memmove(found, found + 1,
            (size_t)(self->signals.items + self->signals.count - found) * sizeof *found);
}

static void keep_signal(sampler *self, tracked_thread *thread, observation *seen) {
    forget_signal(self, thread->id);
    if (!self->period && !has_tracked_process(&self->tracks, thread)) return;
    ARRAY_PUSH(self->signals,
               (fatal_signal){*seen, track_of_thread(&self->tracks, thread), INT64_MAX});
    seen->stack = (call_stack){0};
}

static bool is_crash(const sampler *self, const fatal_signal *fatal, uint32_t process) {
    process_end end = catalog_process_end(catalog_get_process(self->catalog, process));
    if (process_crashed(end)) return true;
    int64_t ended = end.time >= 0 ? end.time + self->origin : fatal->thread_end;
    return !process_succeeded(end) && end.kind != END_RUNNING &&
           ended - fatal->seen.time < HANDLER_PATIENCE;
}

// Of several threads of a process, the first counts.
static void write_crashes(sampler *self) {
    jd_map crashed = {0};
    for (size_t i = 0; i < self->signals.count; i++) {
        fatal_signal *fatal = &self->signals.items[i];
        uint32_t process = catalog_get_track(self->catalog, fatal->track)->process;
        if (!jd_map_get(&crashed, process) && is_crash(self, fatal, process)) {
            if (!self->namer.symbols) self->namer.symbols = symbolizer_start(LOOKUP_PATIENCE);
            char room[PROCESS_END_TEXT_SIZE];
            process_end end = {END_SIGNAL, fatal->seen.signal.number, -1};
            thread_crash crash = {in_trace(self, fatal->seen.time), fatal->seen.signal.address,
                                  .thread = fatal->track};
            crash.signal = catalog_add_string(self->catalog, process_signal_name(end, room));
            while (!name_stack(&self->namer, &fatal->seen.stack, &crash.stack))
                sleep_for(LOOKUP_NAP_NS);
            writer_event(self->tracks.writer, &crash_events, &crash);
            jd_map_put(&crashed, process, 1);
        }
        observation_free(&fatal->seen);
    }
    self->result.crashes = crashed.count;
    jd_map_free(&crashed);
}

// ---- Observations

// Nobody asked for switches, so a trace that lacks them has nothing wrong with it.
static void remark_on_switches(sampler *self, const char *remark) {
    if (self->has_remarked) return;
    self->has_remarked = true;
    catalog_source source = {.name = catalog_add_string(self->catalog, "context switches"),
                             .devices = self->processors};
    source.remark = catalog_add_string(self->catalog, remark);
    catalog_add_source(self->catalog, source);
}

static void write_loss(sampler *self, const observation *seen) {
    forget_states(&self->tracks, in_trace(self, seen->loss.since));
    if (self->period)
        catalog_diagnose(self->catalog, DIAGNOSTIC_LOST_SAMPLES, seen->loss.count,
                         "samples and context switches were lost while the recorder fell behind; "
                         "lower the rate of --sample, or raise 'ulimit -l'");
    else
        remark_on_switches(self,
                           "some were lost while the recorder fell behind, which leaves holes "
                           "in the threads' states");
}

static void write_of_thread(sampler *self, observation *seen, uint32_t stack) {
    tracked_thread *thread = tracked_thread_of(&self->tracks, seen->thread);
    int64_t time = in_trace(self, seen->time);
    switch (seen->kind) {
    case SEEN_NAMES:
        rename_thread(&self->tracks, thread, seen->names.thread, seen->names.process);
        break;
    case SEEN_STATE:
        if (!self->has_states) break;
        if (seen->runnable)
            write_state(thread, STATE_PREEMPTED, in_trace(self, seen->time - seen->runnable));
        write_state(thread, seen->state, time);
        break;
    case SEEN_SAMPLE: write_sample(self, thread, seen, stack); break;
    case SEEN_WAIT: write_wait(self, thread, seen, stack); break;
    case SEEN_FATAL_SIGNAL: keep_signal(self, thread, seen); break;
    case SEEN_SURVIVAL: forget_signal(self, thread->id); break;
    default:
        if (find_signal(self, thread->id)) find_signal(self, thread->id)->thread_end = seen->time;
        end_tracked_thread(&self->tracks, thread, time);
    }
}

// The clients' segments fill meanwhile, so it takes only a slice of time. Returns whether that was
// enough.
static bool write_batch(sampler *self, int64_t until, int64_t deadline) {
    for (; self->next < self->batch.count; self->next++) {
        observation *seen = &self->batch.items[self->next];
        bool needs_names = seen->kind == SEEN_SAMPLE || seen->kind == SEEN_WAIT;
        if (seen->time >= until || (needs_names && jd_monotonic_ns() > deadline)) return false;
        uint32_t stack = 0;
        self->awaits_lookup = needs_names && !name_stack(&self->namer, &seen->stack, &stack);
        if (self->awaits_lookup) return false;
        self->read_until = GREATER(self->read_until, seen->time);
        if (seen->kind == SEEN_LOSS) write_loss(self, seen);
        else write_of_thread(self, seen, stack);
        observation_free(seen);
    }
    self->read_until = GREATER(self->read_until, LESSER(self->batch_until, until));
    self->next = self->batch.count = 0;
    return true;
}

static bool write_observations(sampler *self, int64_t until) {
    int64_t deadline = jd_monotonic_ns() + SLICE_NS;
    self->namer.is_hurried = self->is_overdue || observer_is_crowded(self->observing);
    if (!write_batch(self, until, deadline)) return false;
    self->batch_until = observer_take(self->observing, &self->batch);
    return write_batch(self, until, deadline);
}

// ---- The sampler's life

sampler *sampler_create(sampler_options options) {
    sampler *self = jd_alloc(1, sizeof *self);
    self->options = options;
    self->period = sample_period(options);
    if (options.rate) self->namer.symbols = symbolizer_start(LOOKUP_PATIENCE);
    self->observing = observer_create((observer_options){self->period, !options.no_switches});
    return self;
}

void sampler_expect_child(sampler *self, stack_copies *hooks) {
    self->has_timers = hooks && hooks->has_timers;
    observer_expect_child(self->observing, hooks);
}

static void tell_of_refusal(sampler *self, const char *reason) {
    if (!self->period) {
        remark_on_switches(self, reason);
    } else if (self->has_timers) {
        jd_error remark;
        jd_fail(&remark, "stacks and states are coarser, since %.900s", reason);
        remark_on_switches(self, remark.message);
    } else {
        jd_fail(&self->result.warning, "only the stacks of waits were sampled: %.900s", reason);
        catalog_diagnose(self->catalog, DIAGNOSTIC_SAMPLING_REFUSED, 1, "%s",
                         self->result.warning.message);
    }
}

void sampler_start(sampler *self, trace_writer *writer, int64_t origin, uint32_t pid) {
    self->tracks.writer = writer;
    self->namer.catalog = self->catalog = writer_catalog(writer);
    self->origin = origin;
    observer_start_result started = observer_start(self->observing, pid);
    self->processors = started.processors;
    self->has_states = !self->options.no_switches && (started.processors || started.is_polled);
    if (started.refusal.message[0]) tell_of_refusal(self, started.refusal.message);
}

bool sampler_has_stacks(const sampler *self) {
    return observer_sampled_time(self->observing) >= WRAPPER_RUN_NS;
}

void sampler_read(sampler *self, int64_t until) {
    write_observations(self, until);
    int64_t time = in_trace(self, self->read_until);
    if (time <= self->swept_at + SWEEP_INTERVAL_NS) return;
    sweep_tracks(&self->tracks, time - self->period);
    self->swept_at = time;
}

void sampler_stop(sampler *self) {
    if (observer_stop(self->observing)) {
        const char *message =
            "waits have no stacks, since this user may not trace the program; start it under "
            "'judder record', or allow that with 'sudo sysctl kernel.yama.ptrace_scope=0'";
        catalog_diagnose(self->catalog, DIAGNOSTIC_SAMPLING_REFUSED, 1, "%s", message);
        if (!self->result.warning.message[0]) jd_fail(&self->result.warning, "%s", message);
    }
    int64_t began = jd_monotonic_ns();
    while (!write_observations(self, INT64_MAX)) {
        if (self->awaits_lookup) sleep_for(LOOKUP_NAP_NS);
        self->is_overdue = jd_monotonic_ns() - began > FINISH_PATIENCE;
    }
    if (self->period) self->result.waited = jd_monotonic_ns() - began;
}

sampler_result sampler_finish(sampler *self) {
    int64_t began = jd_monotonic_ns();
    write_crashes(self);
    if (self->signals.count) self->result.waited += jd_monotonic_ns() - began;
    find_late_names(&self->namer, &self->result.late_names);
    stack_namer_finish(&self->namer, &self->result.warning);
    sampler_result result = self->result;
    symbolizer_stop(self->namer.symbols);
    observer_free(self->observing);
    thread_tracks_free(&self->tracks);
    ARRAY_FREE(self->signals);
    ARRAY_FREE(self->batch);
    free(self);
    return result;
}
