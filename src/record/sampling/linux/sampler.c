// Names the observer's stacks, and writes its observations into the trace.
#include "record/sampling/sampler.h"

#include "os/threads.h"
#include "record/mappings.h"
#include "record/observer/linux/observer.h"
#include "record/sampling/linux/crashes.h"
#include "record/sampling/linux/stack_rows.h"
#include "record/symbols/linux/names.h"
#include "store/process_end.h"

enum { SWEEP_INTERVAL_NS = 50000000, SLICE_NS = 5000000, LOOKUP_NAP_NS = 200000 };

// For one address of a small file. Reading sound debug information takes milliseconds.
#define LOOKUP_PATIENCE (10 * SECONDS)
// For all the DWARF that is still to be read when the recording ends.
#define FINISH_PATIENCE (60 * SECONDS)
// How long a launcher may take and may work, before it is taken for a program that marks nothing.
#define LAUNCH_TIME (3 * SECONDS)
#define LAUNCH_WORK (500 * MILLISECONDS)
// One that ends before then has a profile if it has worked for this long.
#define LEAST_PROFILE (30 * MILLISECONDS)

struct sampler {
    sampler_options options;
    int64_t period;
    catalog *catalog;
    observer *observing;
    observation_array batch;
    size_t next;         // in the batch
    int64_t batch_until; // the time up to which that goes
    thread_tracks tracks;
    stack_namer namer;
    fatal_signals signals;
    sampler_result result;
    uint32_t processors;
    stack_copies *hooks; // or NULL
    jd_error refusal;    // of perf events, until that has been told
    bool has_met_client, has_met_hooks;
    bool is_undecided; // whether the program is one to sample
    bool is_sure;      // that it is, and no launcher that may yet fail
    bool has_remarked, has_told_of_timer;
    bool awaits_lookup; // of the stack of the next observation
    bool is_overdue;    // the end of the recording has waited long enough
    int64_t read_until, swept_at;
};

static bool name(sampler *self, const call_stack *stack, uint32_t *id) {
    if (!self->namer.symbols) self->namer.symbols = symbolizer_start(LOOKUP_PATIENCE);
    return name_stack(&self->namer, stack, id);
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
    forget_states(&self->tracks, in_trace(&self->tracks, seen->loss.since));
    if (self->period)
        catalog_diagnose(self->catalog, DIAGNOSTIC_LOST_SAMPLES, seen->loss.count,
                         "samples and context switches were lost while the recorder fell behind; "
                         "lower the rate of --sample, or raise 'ulimit -l'");
    else
        remark_on_switches(self,
                           "some were lost while the recorder fell behind, which leaves holes "
                           "in the threads' states");
}

// Where no process has timers, that has been told already.
static void tell_of_missing_timer(sampler *self, const tracked_thread *thread) {
    if (self->has_told_of_timer || !self->hooks || !self->hooks->has_timers) return;
    self->has_told_of_timer = true;
    jd_fail(&self->result.warning,
            "the work of %s has no stacks: perf events are refused, and timers cannot stand in for "
            "them in a program that is static, runs under a sanitizer, a debugger or its own "
            "seccomp filter, handles SIGURG or uses io_uring; 'judder info' says how to allow perf "
            "events",
            thread->process_name);
    catalog_diagnose(self->catalog, DIAGNOSTIC_SAMPLING_REFUSED, 1, "%s",
                     self->result.warning.message);
}

static void write_of_thread(sampler *self, observation *seen, uint32_t stack) {
    tracked_thread *thread = tracked_thread_of(&self->tracks, seen->thread);
    int64_t time = in_trace(&self->tracks, seen->time);
    switch (seen->kind) {
    case SEEN_NAMES:
        rename_thread(&self->tracks, thread, seen->names.thread, seen->names.process);
        break;
    case SEEN_STATE:
        if (self->options.no_switches || !(self->processors || self->period)) break;
        if (seen->runnable)
            write_state(thread, STATE_PREEMPTED,
                        in_trace(&self->tracks, seen->time - seen->runnable));
        write_state(thread, seen->state, time);
        break;
    case SEEN_SAMPLE:
        if (seen->sample.lacks_timer) tell_of_missing_timer(self, thread);
        if (write_sample(&self->tracks, thread, seen, stack)) self->result.samples++;
        break;
    case SEEN_WAIT:
        if (write_wait(&self->tracks, thread, seen, stack)) self->result.samples++;
        break;
    case SEEN_FATAL_SIGNAL:
        if (self->options.rate || has_tracked_process(&self->tracks, thread))
            keep_signal(&self->signals, seen, track_of_thread(&self->tracks, thread));
        break;
    case SEEN_EXIT_IN_HANDLER: note_exit_in_handler(&self->signals, thread->id, seen->time); break;
    default:
        note_thread_end(&self->signals, thread->id, seen->time);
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
        self->awaits_lookup = needs_names && self->period && !name(self, &seen->stack, &stack);
        if (self->awaits_lookup) return false;
        self->read_until = GREATER(self->read_until, seen->time);
        if (seen->kind == SEEN_LOSS) write_loss(self, seen);
        else if (seen->kind == SEEN_SURVIVAL) forget_signal(&self->signals, seen->thread);
        else if (self->period || !needs_names) write_of_thread(self, seen, stack);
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
    self->is_undecided = options.is_for_unmarked;
    if (options.rate) self->namer.symbols = symbolizer_start(LOOKUP_PATIENCE);
    self->observing = observer_create((observer_options){self->period, !options.no_switches});
    return self;
}

void sampler_expect_child(sampler *self, stack_copies *hooks) {
    self->hooks = hooks;
    if (hooks) hooks->samples_only_unmarked = self->options.is_for_unmarked;
    if (hooks && hooks->records_memory) symbolizer_start_ahead(LOOKUP_PATIENCE);
    observer_expect_child(self->observing, hooks);
}

static void tell_of_refusal(sampler *self) {
    const char *reason = self->refusal.message;
    if (!*reason) return;
    if (!self->period) {
        if (!self->options.no_switches) remark_on_switches(self, reason);
    } else if (self->hooks && self->hooks->has_timers) {
        jd_error remark;
        jd_fail(&remark, "stacks and states are coarser, since %.900s", reason);
        remark_on_switches(self, remark.message);
    } else {
        jd_fail(&self->result.warning, "only the stacks of waits were sampled: %.900s", reason);
        catalog_diagnose(self->catalog, DIAGNOSTIC_SAMPLING_REFUSED, 1, "%s",
                         self->result.warning.message);
    }
    *self->refusal.message = 0;
}

void sampler_start(sampler *self, trace_writer *writer, int64_t origin, uint32_t pid) {
    self->tracks.writer = writer;
    self->namer.catalog = self->catalog = writer_catalog(writer);
    self->tracks.origin = origin;
    observer_start_result started = observer_start(self->observing, pid);
    self->processors = started.processors;
    self->refusal = started.refusal;
    if (!self->is_undecided) tell_of_refusal(self);
}

// In a container, the hook library may be unable to count its own client.
void sampler_meet_client(sampler *self, uint32_t pid) {
    if (!self->options.is_for_unmarked || !self->period) return;
    bool is_of_hooks =
        self->hooks && !self->hooks->linked_clients && has_mapped(pid, MARKS_LIBRARY);
    if (is_of_hooks) self->has_met_hooks = true;
    else self->has_met_client = true;
}

static void decide(sampler *self, bool is_sampled) {
    self->is_undecided = false;
    if (!is_sampled) {
        observer_stop_sampling(self->observing);
        self->period = 0;
    }
    tell_of_refusal(self);
}

// A launcher comes before the program, and says nothing of it. One that takes long is sampled, up
// to the start of a marked program.
static void look_for_marks(sampler *self, int64_t now) {
    if (!self->options.is_for_unmarked || !self->period) return;
    bool is_hooked = self->has_met_hooks || (self->hooks && self->hooks->own_clients);
    if (!is_hooked && (self->has_met_client || (self->hooks && self->hooks->linked_clients)))
        decide(self, false);
    else if (self->is_undecided && (is_hooked || now - self->tracks.origin > LAUNCH_TIME ||
                                    observer_sampled_time(self->observing) > LAUNCH_WORK))
        self->is_sure = true;
    if (self->is_undecided && self->is_sure) decide(self, true);
}

bool sampler_has_stacks(const sampler *self) {
    if (self->options.is_for_unmarked) return self->is_sure && self->result.samples;
    return observer_sampled_time(self->observing) >= LEAST_PROFILE;
}

void sampler_read(sampler *self, int64_t until) {
    look_for_marks(self, until);
    if (self->is_undecided) return;
    write_observations(self, until);
    int64_t time = in_trace(&self->tracks, self->read_until);
    if (time <= self->swept_at + SWEEP_INTERVAL_NS) return;
    sweep_tracks(&self->tracks, time - self->period);
    self->swept_at = time;
}

void sampler_stop(sampler *self) {
    look_for_marks(self, jd_monotonic_ns());
    if (self->is_undecided) decide(self, observer_sampled_time(self->observing) >= LEAST_PROFILE);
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

static void write_crash(sampler *self, fatal_signal *fatal) {
    char room[PROCESS_END_TEXT_SIZE];
    process_end end = {END_SIGNAL, fatal->seen.signal.number, -1};
    thread_crash crash = {in_trace(&self->tracks, fatal->seen.time), fatal->seen.signal.address,
                          .thread = fatal->track};
    crash.signal = catalog_add_string(self->catalog, process_signal_name(end, room));
    while (!name(self, &fatal->seen.stack, &crash.stack)) sleep_for(LOOKUP_NAP_NS);
    writer_event(self->tracks.writer, &crash_events, &crash);
    observation_free(&fatal->seen);
    self->result.crashes++;
}

sampler_result sampler_finish(sampler *self) {
    int64_t began = jd_monotonic_ns();
    keep_crashes(&self->signals, self->catalog, self->tracks.origin);
    for (size_t i = 0; i < self->signals.count; i++) write_crash(self, &self->signals.items[i]);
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
