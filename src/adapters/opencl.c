// The OpenCL adapter.
//
// An event that something waits for becomes a fence with the one value 1. The clock is calibrated
// with markers: a command is stamped as queued during the call that enqueues it. That works on
// drivers where clGetDeviceAndHostTimer does not.
//
// The adapter learns of a command only after it was enqueued. So that same stamp also has to say
// from when on the command can have run, and has a clock of its own, which goes by the markers
// alone.
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <judder/judder_opencl.h>

#include "gpu_support.h"

enum { DEFAULT_EVENTS = 1024, EVENT_LIMIT = 1 << 20 };

enum {
    CALIBRATION_INTERVAL_NS = 20000000,
    URGENT_INTERVAL_NS = 2000000, // while a command waits for a calibration
    PROMPT_NS = 1000000,          // from the enqueuing of a command to its tracking, as a rule
    PROBE_PATIENCE_NS = 20000000  // for all probes, since the queue may be held up for good
};

typedef struct timed_queue {
    struct timed_queue *next;
    cl_command_queue handle;
    bool is_in_order;
    judder_gpu_queue track;
    judder_gpu_clock *clock;
    judder_gpu_clock *enqueue_clock;
    uint64_t calibrations;
    cl_event marker;       // until it has been read
    int64_t before, after; // the call that enqueued the last one
    // Of the last marker that was read: when that call began, and how long it took.
    int64_t marked, marking_ns;
    bool refuses_markers;
    // Of the last command that was collected.
    int64_t last_queued, idle_since;
    // Within one collection.
    bool is_held_up; // an earlier command is still pending
    bool has_news;
    int64_t reported_until;
} timed_queue;

typedef struct {
    cl_event event;     // retained; NULL in a slot that was never used
    timed_queue *queue; // NULL for a user event
    char name[NAME_SIZE];
    int64_t tracked;
    cl_event *awaited; // retained, while it is pending
    cl_uint awaited_count;
    bool is_pending;
    int64_t end;            // once it is known; 0 if the command failed
    judder_gpu_fence fence; // once something has waited for it
    bool has_fence;
} command;

struct judder_cl {
    adapter_lock lock; // over all. Nothing waits while holding it.
    timed_queue *queues;
    command *ring;
    uint32_t capacity;
    // Counts of commands: all that were taken, and those before the first that is pending.
    uint64_t taken, settled;
};

// ---- Events

// Negative if the command has failed.
static cl_int status_of(cl_event event) {
    cl_int status;
    cl_int error =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return error ? error : status;
}

// 0 if the driver has none.
static cl_ulong ticks_of(cl_event event, cl_profiling_info which) {
    cl_ulong ticks = 0;
    return clGetEventProfilingInfo(event, which, sizeof ticks, &ticks, NULL) ? 0 : ticks;
}

static void release_awaited(command *waiter) {
    for (cl_uint i = 0; i < waiter->awaited_count; i++) clReleaseEvent(waiter->awaited[i]);
    free(waiter->awaited);
    waiter->awaited = NULL;
    waiter->awaited_count = 0;
}

// Returns NULL if the oldest in the ring is still pending.
static command *take_command(judder_cl *cl, cl_event event, const char *name) {
    command *slot = &cl->ring[cl->taken % cl->capacity];
    if (slot->is_pending || clRetainEvent(event)) return NULL;
    if (slot->event) clReleaseEvent(slot->event);
    *slot = (command){.event = event};
    copy_name(slot->name, name);
    if (++cl->taken - cl->settled > cl->capacity) cl->settled++;
    return slot;
}

// Zeroed for an event that is not tracked.
static judder_gpu_fence fence_of(judder_cl *cl, cl_event event) {
    for (uint64_t back = 1; back <= cl->taken && back <= cl->capacity; back++) {
        command *signaller = &cl->ring[(cl->taken - back) % cl->capacity];
        if (signaller->event != event) continue;
        if (signaller->has_fence) return signaller->fence;
        signaller->fence = judder_gpu_fence_create(signaller->name);
        signaller->has_fence = true;
        if (signaller->end)
            judder_gpu_signal(signaller->queue->track, signaller->fence, 1, signaller->end);
        return signaller->fence;
    }
    return (judder_gpu_fence){0};
}

// ---- Calibrating

// Does nothing while one is under way, or within `interval_ns` of the last.
static void enqueue_marker(timed_queue *queue, int64_t interval_ns) {
    int64_t now = judder_now_ns();
    if (queue->marker || now - queue->after < interval_ns) return;
    queue->before = now;
    queue->refuses_markers = clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &queue->marker);
    queue->after = judder_now_ns();
    if (queue->refuses_markers) queue->marker = NULL;
}

static void read_marker(timed_queue *queue) {
    if (!queue->marker || status_of(queue->marker) > CL_COMPLETE) return;
    cl_ulong ticks = ticks_of(queue->marker, CL_PROFILING_COMMAND_QUEUED);
    if (ticks) {
        judder_gpu_clock_calibrate(queue->clock, ticks, queue->before, queue->after);
        judder_gpu_clock_calibrate(queue->enqueue_clock, ticks, queue->before, queue->after);
        queue->calibrations++;
        queue->marking_ns = queue->after - queue->before;
    }
    queue->marked = queue->before;
    clReleaseEvent(queue->marker);
    queue->marker = NULL;
}

// Returns false if it is not done by `deadline`.
static bool await_marker(const timed_queue *queue, int64_t deadline) {
    if (!queue->marker || clFlush(queue->handle)) return false;
    while (status_of(queue->marker) > CL_COMPLETE)
        if (judder_now_ns() > deadline) return false;
    return true;
}

// Some drivers give a marker the times of the command before it, so only those that advance count.
static void probe_time(timed_queue *queue) {
    cl_ulong last_end = 0;
    for (probe_series probes = {0}; next_probe(&probes);) {
        enqueue_marker(queue, 0);
        if (!await_marker(queue, probes.first + PROBE_PATIENCE_NS)) return;
        int64_t done = judder_now_ns();
        uint64_t ticks[2] = {ticks_of(queue->marker, CL_PROFILING_COMMAND_START),
                             ticks_of(queue->marker, CL_PROFILING_COMMAND_END)};
        read_marker(queue);
        if (probes.count > 1 && ticks[0] > last_end)
            judder_gpu_clock_convert(queue->clock, ticks, queue->before, done, NULL);
        last_end = ticks[1];
    }
}

// ---- Collecting

// When the markers say that a command was enqueued, or 0.
static int64_t time_queued(const command *done) {
    cl_ulong ticks = ticks_of(done->event, CL_PROFILING_COMMAND_QUEUED);
    return ticks ? judder_gpu_clock_ns(done->queue->enqueue_clock, ticks) : 0;
}

// A command that seems to have been enqueued long before it was tracked may be from a counter that
// has restarted. Only a later marker can tell. And it takes two to check the counter's rate.
static bool needs_marker(const command *done, int64_t queued) {
    const timed_queue *queue = done->queue;
    if (queue->refuses_markers) return false;
    if (queue->calibrations < 2) return queue->marked < done->tracked + URGENT_INTERVAL_NS;
    return queued && queued < done->tracked - PROMPT_NS && queue->marked < done->tracked;
}

static void report(judder_cl *cl, command *done, int64_t queued) {
    timed_queue *queue = done->queue;
    if (!queue->calibrations) {
        judder_gpu_lost(queue->track, 1);
        return;
    }
    // Where its stamp is missing or from before a restart, the command before gives a bound.
    bool is_known = queued && queued - queue->marking_ns < done->tracked + PROMPT_NS;
    if (is_known) queue->last_queued = queued;

    uint64_t ticks[2] = {ticks_of(done->event, CL_PROFILING_COMMAND_START),
                         ticks_of(done->event, CL_PROFILING_COMMAND_END)};
    int64_t times[2] = {0};
    int64_t earliest = earlier_of(queue->last_queued, done->tracked) - queue->marking_ns;
    if (!judder_gpu_clock_convert(queue->clock, ticks, earliest, judder_now_ns(), times)) return;
    // A clock keeps its answers in order, so no later command will seem to precede this end.
    judder_gpu_clock_ns(queue->enqueue_clock, ticks[1]);
    queued = earlier_of(is_known ? queued : done->tracked, times[0]);
    int64_t ready = queue->is_in_order ? later_of(queued, queue->idle_since) : queued;
    queue->idle_since = done->end = times[1];
    judder_gpu_work(queue->track, queued, times[0], done->end);
    judder_gpu_zone(queue->track, done->name, times[0], done->end);
    if (done->has_fence) judder_gpu_signal(queue->track, done->fence, 1, done->end);
    for (cl_uint i = 0; i < done->awaited_count; i++)
        judder_gpu_wait(queue->track, fence_of(cl, done->awaited[i]), 1,
                        earlier_of(ready, times[0]));
}

static void collect_command(judder_cl *cl, command *next, bool is_last_chance) {
    timed_queue *queue = next->queue;
    if (status_of(next->event) > CL_COMPLETE) {
        queue->is_held_up = queue->is_in_order;
        return;
    }
    int64_t queued = time_queued(next);
    if (!is_last_chance && needs_marker(next, queued)) {
        queue->is_held_up = true;
        enqueue_marker(queue, URGENT_INTERVAL_NS);
        clFlush(queue->handle);
        return;
    }
    report(cl, next, queued);
    release_awaited(next);
    next->is_pending = false;
    queue->has_news = true;
}

static void collect(judder_cl *cl, bool is_last_chance) {
    lock_take(&cl->lock);
    for (timed_queue *queue = cl->queues; queue; queue = queue->next) {
        read_marker(queue);
        queue->is_held_up = false;
        queue->has_news = false;
        queue->reported_until = judder_now_ns();
    }
    for (uint64_t number = cl->settled; number < cl->taken; number++) {
        command *next = &cl->ring[number % cl->capacity];
        if (next->is_pending && !next->queue->is_held_up) collect_command(cl, next, is_last_chance);
        if (next->is_pending)
            next->queue->reported_until =
                earlier_of(next->queue->reported_until, safely_before(next->tracked));
        else if (number == cl->settled) cl->settled++;
    }
    for (timed_queue *queue = cl->queues; queue; queue = queue->next)
        if (queue->has_news) judder_gpu_settle(queue->track, queue->reported_until);
    lock_release(&cl->lock);
}

void judder_cl_collect(judder_cl *cl) { collect(cl, false); }

// ---- The program's commands

void judder_cl_track(judder_cl *cl, const char *name, cl_event event, cl_uint wait_count,
                     const cl_event *wait_list) {
    if (!judder_gpu_is_recording()) return;
    int64_t now = judder_now_ns();
    cl_command_queue handle;
    if (clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL)) return;
    lock_take(&cl->lock);
    timed_queue *queue = cl->queues;
    while (queue && queue->handle != handle) queue = queue->next;
    command *tracked = queue ? take_command(cl, event, name) : NULL;
    if (tracked) {
        tracked->queue = queue;
        tracked->tracked = now;
        tracked->is_pending = true;
        tracked->awaited = wait_count ? malloc(wait_count * sizeof *wait_list) : NULL;
        for (cl_uint i = 0; tracked->awaited && i < wait_count; i++)
            if (!clRetainEvent(wait_list[i]))
                tracked->awaited[tracked->awaited_count++] = wait_list[i];
        enqueue_marker(queue, CALIBRATION_INTERVAL_NS);
    } else if (queue) {
        judder_gpu_lost(queue->track, 1);
    }
    lock_release(&cl->lock);
}

cl_int judder_cl_wait_for_events(judder_cl *cl, cl_uint count, const cl_event *events) {
    int64_t since = judder_now_ns();
    cl_int result = clWaitForEvents(count, events);
    if (result || !judder_gpu_is_recording()) return result;
    lock_take(&cl->lock);
    for (cl_uint i = 0; i < count; i++)
        judder_gpu_wait(JUDDER_GPU_HOST, fence_of(cl, events[i]), 1, since);
    lock_release(&cl->lock);
    return result;
}

// The event is tracked first, since its waiters may be done before this returns.
cl_int judder_cl_complete_user_event(judder_cl *cl, cl_event event, const char *name) {
    lock_take(&cl->lock);
    command *tracked = judder_gpu_is_recording() ? take_command(cl, event, name) : NULL;
    if (tracked) judder_gpu_signal(JUDDER_GPU_HOST, fence_of(cl, event), 1, judder_now_ns());
    lock_release(&cl->lock);
    return clSetUserEventStatus(event, CL_COMPLETE);
}

// ---- Setting up

judder_cl *judder_cl_create_(const judder_cl_options *given, size_t size) {
    judder_cl_options options;
    copy_options(&options, sizeof options, given, size);
    uint32_t capacity = options.max_events ? options.max_events : DEFAULT_EVENTS;
    if (capacity > EVENT_LIMIT) capacity = EVENT_LIMIT;
    judder_cl *cl = calloc(1, sizeof *cl);
    if (!cl || !(cl->ring = calloc(capacity, sizeof *cl->ring))) {
        free(cl);
        return NULL;
    }
    cl->capacity = capacity;
    lock_create(&cl->lock);
    return cl;
}

cl_int judder_cl_add_queue(judder_cl *cl, cl_command_queue handle, int gpu, const char *name) {
    cl_command_queue_properties properties;
    cl_int error =
        clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (error) return error;
    if (!(properties & CL_QUEUE_PROFILING_ENABLE)) return CL_PROFILING_INFO_NOT_AVAILABLE;
    timed_queue *queue = calloc(1, sizeof *queue);
    if (!queue) return CL_OUT_OF_HOST_MEMORY;
    clRetainCommandQueue(handle);
    queue->handle = handle;
    queue->is_in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    queue->track = judder_gpu_queue_create(gpu, name);
    queue->clock = judder_gpu_clock_create(queue->track, 1, 64);
    queue->enqueue_clock = judder_gpu_clock_create((judder_gpu_queue){0}, 1, 64);
    queue->last_queued = judder_now_ns();
    probe_time(queue);
    lock_take(&cl->lock);
    queue->next = cl->queues;
    cl->queues = queue;
    lock_release(&cl->lock);
    return CL_SUCCESS;
}

void judder_cl_destroy(judder_cl *cl) {
    if (!cl) return;
    for (timed_queue *queue = cl->queues; queue; queue = queue->next) clFinish(queue->handle);
    collect(cl, false);
    for (timed_queue *queue = cl->queues; queue && cl->settled < cl->taken; queue = queue->next) {
        enqueue_marker(queue, 0);
        clFinish(queue->handle);
    }
    collect(cl, true);
    for (uint32_t i = 0; i < cl->capacity; i++) {
        release_awaited(&cl->ring[i]);
        if (cl->ring[i].event) clReleaseEvent(cl->ring[i].event);
    }
    for (timed_queue *queue = cl->queues, *next; queue; queue = next) {
        next = queue->next;
        if (queue->marker) clReleaseEvent(queue->marker);
        clReleaseCommandQueue(queue->handle);
        judder_gpu_clock_destroy(queue->clock);
        judder_gpu_clock_destroy(queue->enqueue_clock);
        free(queue);
    }
    lock_destroy(&cl->lock);
    free(cl->ring);
    free(cl);
}
