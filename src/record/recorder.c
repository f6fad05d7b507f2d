#include "record/recorder.h"

#include <inttypes.h>
#include <string.h>

#include "os/files.h"
#include "record/attach.h"
#include "record/drain.h"
#include "record/hooks.h"
#include "record/listener.h"
#include "record/output.h"
#include "record/program.h"
#include "record/remote/remote.h"
#include "record/unhooked.h"
#include "record/usage.h"

// With a pass and a nap on top, this keeps the file less than 250 ms behind the program.
#define FLUSH_INTERVAL (150 * MILLISECONDS)
// For the program to act on Ctrl-C.
#define EXIT_GRACE (5 * SECONDS)
// For a program that a wrapper has put in the background to arrive.
#define ARRIVAL_GRACE (1 * SECONDS)

enum {
    NAP_MS = 1,
    IDLE_NAP_MS = 4,       // a thread at full speed takes about 30 ms to fill the pool
    BUSY_WORDS = 1 << 12,  // in one pass, from which on naps are short
    BEHIND_WORDS = 1 << 18 // and from which on there are none
};

// One segment. A process has several if its plugins serve themselves.
typedef struct {
    watched_process *process;
    segment *shared;
    drain *reader;
} recorded_segment;

typedef struct {
    const record_options *options;
    output_file output;
    listener arrivals;
    attachment attached;
    remote_server remote;
    program child;
    trace_writer *writer;
    int64_t origin, flushed_at;
    timebase counter, monotonic;
    ARRAY(recorded_segment) running;
    process_watch endings;
    usage_sampler usage;
    system_usage systems;
    clock_sampler *clocks;
    sampler *kernel;
    bool has_stacks; // of more than a wrapper that has failed
    unhooked_watch unhooked;
    descriptor_list events;
    record_progress progress;
} recorder;

// ---- Processes

static void finish_segment(recorder *state, size_t index, bool has_exited) {
    recorded_segment *one = &state->running.items[index];
    drain_finish(one->reader, has_exited);
    process_watch_release(one->process, &one->shared->header);
    unmap_segment(one->shared);
    state->running.count--;
    memmove(one, one + 1, (state->running.count - index) * sizeof *one);
}

static void finish_all(recorder *state) {
    while (state->running.count) finish_segment(state, 0, false);
}

// What an exec or the unloading of a plugin has left behind is let go at once. Otherwise a burst of
// arrivals would use up the recorder's address space.
static void finish_predecessors(recorder *state, const arrival *newcomer) {
    for (size_t i = state->running.count; i-- > 0;) {
        const recorded_segment *one = &state->running.items[i];
        if (one->process->pid == newcomer->pid &&
            (one->process->image != newcomer->image || one->shared->header.is_abandoned))
            finish_segment(state, i, true);
    }
}

static void admit(recorder *state, const arrival *newcomer) {
    finish_predecessors(state, newcomer);
    state->progress.processes++;
    sampler_meet_client(state->kernel, newcomer->pid);
    jd_clock clock = newcomer->shared ? (jd_clock)newcomer->shared->header.process.clock : 0;
    if (!newcomer->shared) {
        catalog_diagnose(writer_catalog(state->writer), DIAGNOSTIC_PROCESS_NOT_RECORDED, 1,
                         "process %" PRIu32 " was not recorded: %.800s", newcomer->pid,
                         newcomer->problem.message);
        file_close(newcomer->handle);
        return;
    }
    // One that has been running chose its clock without asking.
    if (newcomer->has_past && clock != JD_CLOCK_MONOTONIC && clock != state->counter.clock) {
        timebase_free(&state->counter);
        timebase_start(&state->counter, clock, state->origin);
    }
    timebase *time = clock == JD_CLOCK_MONOTONIC ? &state->monotonic : &state->counter;
    recorded_segment fresh = {.shared = newcomer->shared};
    fresh.process =
        process_watch_hold(&state->endings, newcomer->pid, newcomer->image, newcomer->handle);
    fresh.reader = drain_create(newcomer->shared, newcomer->pid, newcomer->has_past, state->writer,
                                time, &state->systems);
    ARRAY_PUSH(state->running, fresh);
}

static void admit_arrivals(recorder *state) {
    for (arrival newcomer;
         (state->arrivals.socket >= 0 && listener_accept(&state->arrivals, &newcomer)) ||
         attach_accept(&state->attached, &newcomer);)
        admit(state, &newcomer);
}

// Returns whether more is waiting.
static bool serve_connections(recorder *state) {
    if (state->remote.socket < 0) return false;
    bool is_behind = remote_serve(&state->remote);
    state->progress.processes = state->remote.programs;
    return is_behind;
}

static void let_all_go(recorder *state) {
    listener_close(&state->arrivals);
    finish_all(state);
    attach_finish(&state->attached);
    remote_close(&state->remote);
}

// ---- The loop

// While listening, the trace starts with the first program.
static int64_t duration_so_far(const recorder *state) {
    const remote_context *shared = &state->remote.shared;
    if (!state->options->listen) return jd_monotonic_ns() - state->origin;
    int64_t now =
        shared->has_origin ? LESSER(jd_monotonic_ns() - shared->origin, TIME_LIMIT - 1) : 0;
    return GREATER(now, shared->latest);
}

static void report_progress(recorder *state) {
    state->progress.duration = duration_so_far(state);
    state->progress.file = writer_get_status(state->writer);
    state->progress.lingering = state->child.has_exited ? state->running.count : 0;
    if (state->options->on_progress) state->options->on_progress(&state->progress);
}

static bool has_something_to_show(const recorder *state, writer_status file) {
    return !file.error && (file.has_events || file.lost_zones || state->has_stacks);
}

static void flush_if_due(recorder *state) {
    int64_t now = jd_monotonic_ns();
    int64_t interval =
        state->options->flush_interval ? state->options->flush_interval : FLUSH_INTERVAL;
    if (now - state->flushed_at < interval || state->progress.file.error) return;
    state->flushed_at = now;
    clock_sampler_collect(state->clocks);
    writer_flush(state->writer, duration_so_far(state));
    state->has_stacks = sampler_has_stacks(state->kernel);
    if (has_something_to_show(state, writer_get_status(state->writer))) {
        int failure = output_put_in_place(&state->output);
        if (failure) writer_fail(state->writer, failure);
    }
    for (size_t i = 0; i < state->running.count; i++)
        drain_heartbeat(state->running.items[i].reader);
    report_progress(state);
}

// Returns the count of words read.
// In order of arrival, so that the trace lists brief processes in that order too.
static size_t drain_all(recorder *state) {
    size_t words = 0;
    for (size_t i = 0; i < state->running.count;) {
        const recorded_segment *one = &state->running.items[i];
        bool has_exited = process_watch_has_ended(&state->endings, one->process);
        if (has_exited || drain_is_broken(one->reader)) {
            finish_segment(state, i, has_exited);
        } else {
            words += drain_pass(one->reader);
            i++;
        }
        flush_if_due(state);
    }
    flush_if_due(state);
    return words;
}

// With no program of its own to wait for, the recorder stops as soon as there is reason to.
static bool is_done_watching(const recorder *state) {
    const record_options *options = state->options;
    int64_t began = options->listen ? state->remote.first_greeted_at : state->origin;
    return state->child.interruptions || state->child.has_exited || state->progress.file.error ||
           (options->duration && began && jd_monotonic_ns() - began >= options->duration) ||
           (options->once && state->remote.programs && !remote_programs_present(&state->remote));
}

static bool is_over(const recorder *state) {
    const program *child = &state->child;
    if (!child->is_child) return is_done_watching(state);
    int64_t now = jd_monotonic_ns();
    if (child->interruptions > 1 ||
        (child->interruptions && now - child->interrupted_at > EXIT_GRACE))
        return true;
    if (!child->has_exited) return false;
    if (child->interruptions && child->interrupted_at > child->exited_at) return true;
    return !state->running.count &&
           (!child->has_descendants || now - child->exited_at > ARRIVAL_GRACE);
}

static void nap(recorder *state, int milliseconds) {
    descriptor_list *events = &state->events;
    events->count = 0;
    ARRAY_PUSH(*events, state->child.signals);
    ARRAY_PUSH(*events, state->arrivals.socket);
    remote_list_sockets(&state->remote, events);
    wait_for_input(events->items, events->count, milliseconds);
}

// A program that has reached the recorder has what it came for.
static bool expects_hooks(const recorder *state) {
    return state->child.is_child && !state->options->no_hooks && !state->progress.processes;
}

static void run(recorder *state) {
    for (;;) {
        // In this order, a process that has ended has also been admitted and drained.
        program_poll(&state->child, &state->endings);
        int64_t pass_began = jd_monotonic_ns();
        admit_arrivals(state);
        process_watch_update(&state->endings);
        if (!state->progress.file.error) sample_usage(&state->usage, &state->endings);
        bool is_behind = serve_connections(state);
        size_t words = drain_all(state);
        sampler_read(state->kernel, pass_began);
        if (expects_hooks(state) && !state->child.has_exited)
            look_for_unhooked(&state->unhooked, pass_began - state->origin);
        // With nowhere to write, let the program run on unrecorded.
        if (state->progress.file.error) {
            let_all_go(state);
            output_give_up(&state->output);
        }
        // A process may have started another just before it ended.
        if (!state->running.count) admit_arrivals(state);
        if (is_over(state)) return;
        if (words < BEHIND_WORDS && !is_behind)
            nap(state, words < BUSY_WORDS ? IDLE_NAP_MS : NAP_MS);
    }
}

// An empty recording is no reason to lose an earlier trace. With no such trace it is written,
// unless the program failed without ever reaching the recorder, as under a wrapper that could not
// find it.
static void close_file(recorder *state, record_result *result) {
    output_file *output = &state->output;
    writer_status *file = &result->last.file;
    if (has_something_to_show(state, *file)) file->error = output_put_in_place(output);
    bool has_run = state->progress.processes || state->has_stacks ||
                   (state->child.is_child && result->status == 0);
    result->keeps_earlier = !output_is_in_place(output);
    result->is_written = has_run && !result->keeps_earlier;
    if (!result->is_written) {
        if (!has_run) file->error = 0;
        output_abandon(output);
        return;
    }
    int failure = output_close(output);
    if (!file->error) file->error = failure;
}

static void close_trace(recorder *state, record_result *result) {
    let_all_go(state);
    clock_sampler_stop(state->clocks);
    sampler_stop(state->kernel);
    state->has_stacks = sampler_has_stacks(state->kernel);
    process_watch_finish(&state->endings);
    result->sampled = sampler_finish(state->kernel);
    // A tool may fail as a launcher does, so its profile is dropped only to spare an earlier trace.
    bool may_keep = result->status == 0 || output_is_in_place(&state->output);
    if (result->sampled.crashes || (result->sampled.samples && may_keep)) state->has_stacks = true;
    if (state->options->on_endings) state->options->on_endings(writer_catalog(state->writer));
    system_usage_finish(&state->systems, writer_catalog(state->writer), &result->warning);
    result->last = state->progress;
    // The waits for the last names, and below for a driver, are no part of the recording.
    result->last.duration = duration_so_far(state) - result->sampled.waited;
    clock_sampler_finish(state->clocks);
    result->last.file = writer_close(state->writer, result->last.duration);
    close_file(state, result);
}

static bool start(recorder *state, jd_error *error) {
    const record_options *options = state->options;
    jd_clock clock = state->counter.clock;
    if (options->arguments) {
        int64_t period = sample_period(options->sampling);
        stack_copies *hooks = options->no_hooks ? NULL : hooks_open(period);
        if (hooks) hooks->marks_all = options->marks_all;
        if (hooks) hooks->records_memory = options->records_memory;
        sampler_expect_child(state->kernel, hooks);
        return listener_open(&state->arrivals, clock, error) &&
               program_start(&state->child, options->arguments, state->arrivals.address, error);
    }
    program_watch(&state->child, options->pid);
    if (options->pid)
        return attach_start(&state->attached, options->pid, clock, !options->sampling.rate, error);
    if (!remote_open(&state->remote, options->listen, options->token, error)) return false;
    state->remote.shared.systems = &state->systems;
    state->remote.shared.warn = options->on_warning;
    options->on_listening(state->remote.address);
    return true;
}

bool record_program(const record_options *options, record_result *result, jd_error *error) {
    recorder state = {.options = options,
                      .arrivals.socket = -1,
                      .remote.socket = -1,
                      .origin = jd_monotonic_ns()};
    if (!output_open(&state.output, options->path, options->is_forced, error)) return false;
    if (options->on_open && !options->on_open(options->path, error)) {
        output_abandon(&state.output);
        return false;
    }
    timebase_start(&state.counter, jd_best_clock(), state.origin);
    timebase_start(&state.monotonic, JD_CLOCK_MONOTONIC, state.origin);

    state.kernel = sampler_create(options->sampling);
    bool started = start(&state, error);
    if (started) {
        state.remote.shared.writer = state.writer =
            writer_create(state.output.file, (writer_options){0});
        catalog_set_calendar_time(writer_catalog(state.writer), calendar_now());
        if (options->on_start) options->on_start(state.writer);
        // The processes that connect are none of this machine's, and say for themselves how they
        // end.
        process_watch_start(&state.endings, options->listen ? NULL : writer_catalog(state.writer),
                            state.origin);
        if (options->arguments)
            process_watch_launched(&state.endings, (uint32_t)state.child.pid,
                                   options->arguments[0]);
        if (!options->listen && !options->no_usage)
            state.usage = (usage_sampler){state.writer, state.origin, .next_look = 0};
        state.clocks = clock_sampler_start(state.writer, options->clocks, state.origin);
        sampler_start(state.kernel, state.writer, state.origin, state.child.pid);
        run(&state);
        const program *child = &state.child;
        *result =
            (record_result){.interruption = child->last_signal, .without_hooks = hooks_problem()};
        result->frame_function = hooks_frame_function(state.progress.processes != 0);
        const char *remark = expects_hooks(&state) ? unhooked_remark(&state.unhooked) : NULL;
        if (remark) result->frame_function = UINT32_MAX;
        else remark = hooks_remark();
        if (remark && !result->without_hooks) jd_fail(&result->out_of_reach, "%s", remark);
        if (child->is_child) {
            result->status = child->has_exited ? child->status : 128 + child->last_signal;
            result->left_running = !child->has_exited;
        }
        close_trace(&state, result);
    } else {
        sampler_finish(state.kernel);
        output_abandon(&state.output);
    }
    hooks_close();
    listener_close(&state.arrivals);
    remote_close(&state.remote);
    usage_sampler_free(&state.usage);
    ARRAY_FREE(state.events);
    timebase_free(&state.counter);
    timebase_free(&state.monotonic);
    ARRAY_FREE(state.running);
    return started;
}
