#include "record/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/drain.h"
#include "record/listener.h"
#include "record/output.h"
#include "record/program.h"

#define MILLISECONDS INT64_C(1000000)

// With a pass and a nap on top, this keeps the file less than 250 ms behind the program.
#define FLUSH_INTERVAL (150 * MILLISECONDS)
// For the program to act on Ctrl-C.
#define EXIT_GRACE (5000 * MILLISECONDS)
// For a program that a wrapper has put in the background to arrive.
#define ARRIVAL_GRACE (1000 * MILLISECONDS)

enum {
    NAP_MS = 1,
    IDLE_NAP_MS = 4,       // a thread at full speed takes about 30 ms to fill the pool
    BUSY_WORDS = 1 << 12,  // in one pass, from which on naps are short
    BEHIND_WORDS = 1 << 18 // and from which on there are none
};

typedef struct {
    uint32_t pid, image;
    int handle; // a pidfd, or -1
    segment *shared;
    drain *reader;
} recorded_process;

typedef struct {
    const record_options *options;
    output_file output;
    listener door;
    program child;
    trace_writer *writer;
    int64_t origin, flushed_at;
    timebase counter, monotonic;
    ARRAY(recorded_process) running;
    system_roll systems;
    clock_sampler *clocks;
    sampler *kernel;
    record_progress progress;
} recorder;

// ---- Processes

static void finish_process(recorder *state, size_t index, bool has_exited) {
    recorded_process *process = &state->running.items[index];
    drain_finish(process->reader, has_exited);
    munmap(process->shared, sizeof(segment));
    if (process->handle >= 0) close(process->handle);
    *process = state->running.items[--state->running.count];
}

static void finish_all(recorder *state) {
    while (state->running.count) finish_process(state, 0, false);
}

static bool has_ended(const recorded_process *process) {
    if (process->handle >= 0) return poll(&(struct pollfd){process->handle, POLLIN, 0}, 1, 0) > 0;
    return kill((pid_t)process->pid, 0) != 0 && errno == ESRCH;
}

static void admit(recorder *state, const arrival *newcomer) {
    for (size_t i = state->running.count; i-- > 0;)
        if (state->running.items[i].pid == newcomer->pid &&
            state->running.items[i].image != newcomer->image)
            finish_process(state, i, true);
    state->progress.processes++;
    if (!newcomer->shared) {
        catalog_diagnose(writer_catalog(state->writer), "process_not_recorded", 1,
                         "process %" PRIu32 " was not recorded: %.800s", newcomer->pid,
                         newcomer->problem.message);
        return;
    }
    timebase *time =
        newcomer->shared->header.clock == JD_CLOCK_MONOTONIC ? &state->monotonic : &state->counter;
    ARRAY_PUSH(state->running,
               (recorded_process){newcomer->pid, newcomer->image,
                                  (int)syscall(SYS_pidfd_open, newcomer->pid, 0), newcomer->shared,
                                  drain_create(newcomer->shared, newcomer->pid, state->writer, time,
                                               &state->systems)});
}

// The file is claimed before anything is drained, since draining writes.
static void claim_file(recorder *state) {
    int failure = output_claim(&state->output);
    if (failure) writer_fail(state->writer, failure);
}

static void admit_arrivals(recorder *state) {
    for (arrival newcomer; state->door.socket >= 0 && listener_accept(&state->door, &newcomer);) {
        claim_file(state);
        admit(state, &newcomer);
    }
}

// ---- The loop

static void report_progress(recorder *state) {
    state->progress.duration = jd_monotonic_ns() - state->origin;
    state->progress.file = writer_get_status(state->writer);
    state->progress.lingering = state->child.has_exited ? state->running.count : 0;
    if (state->options->on_progress) state->options->on_progress(&state->progress);
}

static void flush_if_due(recorder *state) {
    int64_t now = jd_monotonic_ns();
    int64_t interval =
        state->options->flush_interval ? state->options->flush_interval : FLUSH_INTERVAL;
    if (now - state->flushed_at < interval || state->progress.file.error) return;
    state->flushed_at = now;
    if (state->output.is_claimed) {
        clock_sampler_collect(state->clocks);
        writer_flush(state->writer, now - state->origin);
    }
    for (size_t i = 0; i < state->running.count; i++)
        drain_heartbeat(state->running.items[i].reader);
    report_progress(state);
}

// Returns the count of words read.
static size_t drain_all(recorder *state) {
    size_t words = 0;
    for (size_t i = state->running.count; i-- > 0;) {
        recorded_process *process = &state->running.items[i];
        bool has_exited = has_ended(process);
        if (has_exited || drain_is_broken(process->reader)) finish_process(state, i, has_exited);
        else words += drain_pass(process->reader);
        flush_if_due(state);
    }
    flush_if_due(state);
    return words;
}

static bool is_over(const recorder *state) {
    const program *child = &state->child;
    int64_t now = jd_monotonic_ns();
    if (child->interruptions > 1 ||
        (child->interruptions && now - child->interrupted_at > EXIT_GRACE))
        return true;
    if (!child->has_exited) return false;
    if (child->interruptions && child->interrupted_at > child->exited_at) return true;
    return !state->running.count &&
           (!child->has_descendants || now - child->exited_at > ARRIVAL_GRACE);
}

static void run(recorder *state) {
    for (;;) {
        // In this order, a process that has ended has also been admitted and drained.
        program_poll(&state->child);
        int64_t pass_began = jd_monotonic_ns();
        admit_arrivals(state);
        size_t words = drain_all(state);
        sampler_read(state->kernel, pass_began);
        if (!state->output.is_claimed && sampler_has_stacks(state->kernel)) claim_file(state);
        if (state->progress.file.error) {
            // With nowhere to write, let the program run on unrecorded.
            listener_close(&state->door);
            finish_all(state);
        }
        // A process may have started another just before it ended.
        if (!state->running.count) admit_arrivals(state);
        if (is_over(state)) return;
        struct pollfd events[] = {{state->child.signals, POLLIN, 0},
                                  {state->door.socket, POLLIN, 0}};
        if (words < BEHIND_WORDS)
            poll(events, COUNT_OF(events), words < BUSY_WORDS ? IDLE_NAP_MS : NAP_MS);
    }
}

// A program that failed without ever reaching the recorder, as under a wrapper that could not find
// it, is no reason to lose an earlier trace.
static void close_trace(recorder *state, record_result *result) {
    finish_all(state);
    result->is_written =
        state->progress.processes || sampler_has_stacks(state->kernel) || result->status == 0;
    int failure = result->is_written ? output_claim(&state->output) : ECANCELED;
    if (failure) writer_fail(state->writer, failure);

    clock_sampler_finish(state->clocks);
    result->sampled = sampler_finish(state->kernel);
    system_roll_finish(&state->systems, writer_catalog(state->writer), &result->warning);
    result->last = state->progress;
    result->last.duration = jd_monotonic_ns() - state->origin;
    result->last.file = writer_close(state->writer, result->last.duration);
    if (!result->is_written) {
        result->last.file.error = 0;
        output_abandon(&state->output);
    } else if ((failure = output_close(&state->output)) && !result->last.file.error) {
        result->last.file.error = failure;
    }
}

bool record_program(const record_options *options, record_result *result, jd_error *error) {
    recorder state = {.options = options, .origin = jd_monotonic_ns()};
    if (!output_open(&state.output, options->path, error)) return false;
    if (options->on_open && !options->on_open(options->path, error)) {
        output_abandon(&state.output);
        return false;
    }
    timebase_start(&state.counter, jd_best_clock(), state.origin);
    timebase_start(&state.monotonic, JD_CLOCK_MONOTONIC, state.origin);

    state.kernel = sampler_create(options->sampling);
    sampler_expect_child(state.kernel);
    bool started = listener_open(&state.door, state.counter.clock, error) &&
                   program_start(&state.child, options->arguments, state.door.address, error);
    if (started) {
        state.writer = writer_create(state.output.file, (writer_options){0});
        if (state.output.is_new) output_claim(&state.output);
        state.clocks = clock_sampler_start(state.writer, options->clocks, state.origin);
        sampler_start(state.kernel, state.writer, state.origin, (uint32_t)state.child.pid);
        run(&state);
        const program *child = &state.child;
        *result =
            (record_result){.status = child->has_exited ? child->status : 128 + child->last_signal,
                            .interruption = child->last_signal,
                            .left_running = !child->has_exited};
        close_trace(&state, result);
    } else {
        sampler_finish(state.kernel);
        output_abandon(&state.output);
    }
    listener_close(&state.door);
    timebase_free(&state.counter);
    timebase_free(&state.monotonic);
    ARRAY_FREE(state.running);
    return started;
}
