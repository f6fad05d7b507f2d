// The OpenCL adapter on a stand-in driver: see standin_gpu.h. The host stamps a command as queued,
// and so does that in the epoch of calibrations.
#define CL_TARGET_OPENCL_VERSION 120
#include <judder/judder_opencl.h>

#include "load.h"
#include "standin_gpu.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
struct _cl_event {
    int batch, references;
    cl_ulong queued;
};

static struct _cl_command_queue { int references; } only_queue;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

// ---- The driver, which takes the place of the loader's functions

static cl_event enqueue(bool has_work) {
    cl_event event = malloc(sizeof *event);
    CHECK(event);
    event->references = 1;
    event->queued = gpu_ticks_now();
    event->batch = gpu_submit(has_work);
    return event;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event *awaited,
                                   cl_event *event) {
    (void)queue, (void)count, (void)awaited;
    *event = enqueue(false);
    return CL_SUCCESS;
}

cl_int clRetainEvent(cl_event event) {
    event->references++;
    return CL_SUCCESS;
}

cl_int clReleaseEvent(cl_event event) {
    if (--event->references == 0) free(event);
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void *value, size_t *used) {
    (void)size, (void)used;
    if (name == CL_EVENT_COMMAND_QUEUE) *(cl_command_queue *)value = &only_queue;
    else *(cl_int *)value = gpu_is_done(event->batch) ? CL_COMPLETE : CL_SUBMITTED;
    return CL_SUCCESS;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void *value,
                               size_t *used) {
    (void)size, (void)used;
    if (!gpu_is_done(event->batch)) return CL_PROFILING_INFO_NOT_AVAILABLE;
    stamp_place place = name == CL_PROFILING_COMMAND_START ? ZONE_BEGIN : ZONE_END;
    *(cl_ulong *)value =
        name == CL_PROFILING_COMMAND_QUEUED ? event->queued : gpu_timestamp(event->batch, place);
    return CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    for (cl_uint i = 0; i < count; i++) gpu_wait(events[i]->batch);
    return CL_SUCCESS;
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t size,
                             void *value, size_t *used) {
    (void)queue, (void)name, (void)size, (void)used;
    *(cl_command_queue_properties *)value = CL_QUEUE_PROFILING_ENABLE;
    return CL_SUCCESS;
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
    queue->references++;
    return CL_SUCCESS;
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
    queue->references--;
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue queue) {
    (void)queue;
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue) {
    (void)queue;
    gpu_wait_idle();
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)

// ---- The program

static judder_cl *cl;
static cl_event frame_events[2];

static void submit_frame(int frame, const char *zone_name) {
    frame_events[frame % 2] = enqueue(true);
    judder_cl_track(cl, zone_name, frame_events[frame % 2], 0, NULL);
}

static void wait_for_frame(int frame) {
    CHECK(!judder_cl_wait_for_events(cl, 1, &frame_events[frame % 2]));
    clReleaseEvent(frame_events[frame % 2]);
}

static void collect(void) { judder_cl_collect(cl); }

int main(int argc, char **argv) {
    gpu_start(argc, argv, 1);
    cl = judder_cl_create(NULL);
    CHECK(cl && !judder_cl_add_queue(cl, &only_queue, 0, "Graphics"));
    gpu_run(&(standin_renderer){submit_frame, wait_for_frame, collect});
    judder_cl_destroy(cl);
    CHECK(only_queue.references == 0);
    return 0;
}
