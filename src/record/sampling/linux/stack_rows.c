#include "record/sampling/linux/stack_rows.h"

#include <string.h>

#include "base/clock.h"

enum { WRAPPER_RUN_NS = 5000000 };

// It takes more than a wrapper's brief run in the kernel to give a thread a track.
bool write_sample(thread_tracks *tracks, tracked_thread *thread, const observation *seen,
                  uint32_t stack) {
    thread->sampled += seen->sample.weight;
    thread->page_faults += seen->sample.page_faults;
    if (seen->sample.mode == MODE_KERNEL && !thread->states.thread &&
        thread->sampled < WRAPPER_RUN_NS)
        return false;
    stack_sample sample = {.time = in_trace(tracks, seen->time),
                           .weight = seen->sample.weight,
                           .page_faults = thread->page_faults,
                           .thread = track_of_thread(tracks, thread),
                           .stack = stack,
                           .mode = seen->sample.mode};
    thread->page_faults = 0;
    writer_event(tracks->writer, &stack_sample_events, &sample);
    flame_chart_add_sample(chart_of_thread(tracks, thread), &sample);
    return true;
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
static uint32_t track_of_other(thread_tracks *tracks, thread_id id) {
    tracked_thread *other = find_tracked_thread(tracks, id);
    if (!other) return (uint32_t)jd_map_get(&tracks->ended, id.tid);
    return has_tracked_process(tracks, other) ? track_of_thread(tracks, other) : 0;
}

static void write_wait_for_processor(thread_tracks *tracks, const observation *seen, uint32_t track,
                                     int64_t start) {
    thread_wait wait = {in_trace(tracks, start), in_trace(tracks, seen->time), .thread = track,
                        .kind = WAIT_PROCESSOR};
    if (seen->wait.runs_first.tid && seen->wait.runs_first_since <= (start + seen->time) / 2)
        wait.ended_by = track_of_other(tracks, seen->wait.runs_first);
    else if (seen->wait.kind == WAIT_PROCESSOR && seen->object)
        wait.object = catalog_add_string(writer_catalog(tracks->writer), seen->object);
    writer_event(tracks->writer, &wait_events, &wait);
}

// A shell waits too, but for its children.
bool write_wait(thread_tracks *tracks, tracked_thread *thread, const observation *seen,
                uint32_t stack) {
    wait_kind kind = seen->wait.kind;
    bool is_wrappers = kind == WAIT_JOIN || kind == WAIT_PROCESSOR || kind == WAIT_UNKNOWN;
    if (is_wrappers && !has_tracked_process(tracks, thread)) return false;
    catalog *all = writer_catalog(tracks->writer);
    uint32_t track = track_of_thread(tracks, thread);
    int64_t woken = kind == WAIT_PROCESSOR ? seen->wait.start : seen->time - seen->runnable;
    if (kind == WAIT_LOCK || kind == WAIT_CONDITION) kind = kind_of_futex(all, stack, kind);
    if (stack || woken - seen->wait.start >= LONG_WAIT) {
        thread_wait wait = {in_trace(tracks, seen->wait.start),
                            in_trace(tracks, woken),
                            seen->wait.omitted,
                            track,
                            stack,
                            kind,
                            .ended_by = track_of_other(tracks, seen->wait.ended_by)};
        if (seen->wait.call) wait.call = catalog_add_string(all, seen->wait.call);
        if (seen->object) wait.object = catalog_add_string(all, seen->object);
        writer_event(tracks->writer, &wait_events, &wait);
    }
    if (seen->time - woken >= LONG_WAIT) write_wait_for_processor(tracks, seen, track, woken);
    return stack != 0;
}
