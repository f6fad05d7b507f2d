// The OpenCL adapter.
//
// An event that something waits for becomes a fence with the one value 1. The clock is calibrated
// with markers: a command is stamped as queued during the call that enqueues it. That works on
// drivers where clGetDeviceAndHostTimer does not.
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <judder/judder_opencl.h>

#include "gpu_support.h"

enum { DEFAULT_EVENTS = 1024, EVENT_LIMIT = 1 << 20, CALIBRATION_INTERVAL_NS = 20000000 };

typedef struct timed_queue {
    struct timed_queue *next;
    cl_command_queue handle;
    bool is_in_order;
    judder_gpu_queue track;
    judder_gpu_clock *clock;
    bool is_calibrated;
    cl_event marker;       // until it has been read
    int64_t before, after; // the call that enqueued the last one
    int64_t idle_since;    // the end of the last command that was collected
    bool is_held_up;       // within one collection: an earlier command is unfinished
} timed_queue;

typedef struct {
    cl_event event;     // retained; NULL in a slot that was never used
    timed_queue *queue; // NULL for a user event
    char name[NAME_SIZE];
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

// A 0 is no time, and would throw the clock far off.
static bool read_ticks(cl_event event, cl_profiling_info which, cl_ulong *ticks) {
    return clGetEventProfilingInfo(event, which, sizeof *ticks, ticks, NULL) == CL_SUCCESS &&
           *ticks;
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

static void enqueue_marker(timed_queue *queue) {
    int64_t now = judder_now_ns();
    if (queue->marker || (queue->is_calibrated && now - queue->after < CALIBRATION_INTERVAL_NS))
        return;
    queue->before = now;
    if (clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &queue->marker)) queue->marker = NULL;
    queue->after = judder_now_ns();
}

static void read_marker(timed_queue *queue) {
    if (!queue->marker || status_of(queue->marker) > CL_COMPLETE) return;
    cl_ulong ticks;
    if (read_ticks(queue->marker, CL_PROFILING_COMMAND_QUEUED, &ticks)) {
        judder_gpu_clock_calibrate(queue->clock, ticks, queue->before, queue->after);
        queue->is_calibrated = true;
    }
    clReleaseEvent(queue->marker);
    queue->marker = NULL;
}

// ---- Collecting

static void report(judder_cl *cl, command *done) {
    timed_queue *queue = done->queue;
    cl_ulong ticks[3];
    if (!queue->is_calibrated || !read_ticks(done->event, CL_PROFILING_COMMAND_QUEUED, &ticks[0]) ||
        !read_ticks(done->event, CL_PROFILING_COMMAND_START, &ticks[1]) ||
        !read_ticks(done->event, CL_PROFILING_COMMAND_END, &ticks[2])) {
        judder_gpu_lost(queue->track, 1);
        return;
    }
    int64_t queued = judder_gpu_clock_ns(queue->clock, ticks[0]),
            begin = judder_gpu_clock_ns(queue->clock, ticks[1]),
            ready = queue->is_in_order ? later_of(queued, queue->idle_since) : queued;
    queue->idle_since = done->end = judder_gpu_clock_ns(queue->clock, ticks[2]);
    judder_gpu_work(queue->track, queued, begin, done->end);
    judder_gpu_zone(queue->track, done->name, begin, done->end);
    if (done->has_fence) judder_gpu_signal(queue->track, done->fence, 1, done->end);
    for (cl_uint i = 0; i < done->awaited_count; i++)
        judder_gpu_wait(queue->track, fence_of(cl, done->awaited[i]), 1, earlier_of(ready, begin));
}

void judder_cl_collect(judder_cl *cl) {
    lock_take(&cl->lock);
    for (timed_queue *queue = cl->queues; queue; queue = queue->next) {
        read_marker(queue);
        queue->is_held_up = !queue->is_calibrated && queue->marker;
    }
    for (uint64_t number = cl->settled; number < cl->taken; number++) {
        command *next = &cl->ring[number % cl->capacity];
        if (next->is_pending && !next->queue->is_held_up) {
            next->is_pending = status_of(next->event) > CL_COMPLETE;
            next->queue->is_held_up = next->is_pending && next->queue->is_in_order;
            if (!next->is_pending) report(cl, next), release_awaited(next);
        }
        cl->settled += number == cl->settled && !next->is_pending;
    }
    lock_release(&cl->lock);
}

// ---- The program's commands

void judder_cl_track(judder_cl *cl, const char *name, cl_event event, cl_uint wait_count,
                     const cl_event *wait_list) {
    cl_command_queue handle;
    if (!judder_gpu_is_recording() ||
        clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL))
        return;
    lock_take(&cl->lock);
    timed_queue *queue = cl->queues;
    while (queue && queue->handle != handle) queue = queue->next;
    command *tracked = queue ? take_command(cl, event, name) : NULL;
    if (tracked) {
        tracked->queue = queue;
        tracked->is_pending = true;
        tracked->awaited = wait_count ? malloc(wait_count * sizeof *wait_list) : NULL;
        for (cl_uint i = 0; tracked->awaited && i < wait_count; i++)
            if (!clRetainEvent(wait_list[i]))
                tracked->awaited[tracked->awaited_count++] = wait_list[i];
        enqueue_marker(queue);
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
    if (judder_gpu_is_recording()) enqueue_marker(queue);
    lock_take(&cl->lock);
    queue->next = cl->queues;
    cl->queues = queue;
    lock_release(&cl->lock);
    return CL_SUCCESS;
}

void judder_cl_destroy(judder_cl *cl) {
    if (!cl) return;
    for (timed_queue *queue = cl->queues; queue; queue = queue->next) clFinish(queue->handle);
    judder_cl_collect(cl);
    for (uint32_t i = 0; i < cl->capacity; i++) {
        release_awaited(&cl->ring[i]);
        if (cl->ring[i].event) clReleaseEvent(cl->ring[i].event);
    }
    for (timed_queue *queue = cl->queues, *next; queue; queue = next) {
        next = queue->next;
        if (queue->marker) clReleaseEvent(queue->marker);
        clReleaseCommandQueue(queue->handle);
        judder_gpu_clock_destroy(queue->clock);
        free(queue);
    }
    lock_destroy(&cl->lock);
    free(cl->ring);
    free(cl);
}
