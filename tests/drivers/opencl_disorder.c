// An OpenCL queue that runs out of order, and waits for events that were collected long before.
#define CL_TARGET_OPENCL_VERSION 120
#include <judder/judder_opencl.h>

#include "load.h"

static judder_cl *cl;
static cl_command_queue queue;
static cl_context context;

// With the argument "blank", markers have 0 for their times. The linker sends the calls here.
static bool has_blank_markers;
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(clGetEventProfilingInfo) __real_clGetEventProfilingInfo, __wrap_clGetEventProfilingInfo;

cl_int __wrap_clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size,
                                      void *value, size_t *used) {
    cl_command_type type = 0;
    clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    cl_int result = __real_clGetEventProfilingInfo(event, name, size, value, used);
    if (has_blank_markers && type == CL_COMMAND_MARKER) memset(value, 0, size);
    return result;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static cl_event fill(const char *name, cl_uint wait_count, const cl_event *wait_list) {
    enum { SIZE = 1 << 16 };
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, SIZE, NULL, NULL);
    cl_event done;
    CHECK(!clEnqueueFillBuffer(queue, buffer, "x", 1, 0, SIZE, wait_count, wait_list, &done));
    judder_cl_track(cl, name, done, wait_count, wait_list);
    clReleaseMemObject(buffer);
    return done;
}

int main(int argc, char **argv) {
    has_blank_markers = argc > 1 && strcmp(argv[1], "blank") == 0;
    cl_platform_id platform;
    cl_device_id device = NULL;
    CHECK(!clGetPlatformIDs(1, &platform, NULL) &&
          !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl = judder_cl_create(NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    CHECK(judder_cl_add_queue(cl, queue, 0, "Untimed") == CL_PROFILING_INFO_NOT_AVAILABLE);
    cl_event unknown = fill("on a queue that was not added", 0, NULL);
    CHECK(!clFinish(queue));

    queue = clCreateCommandQueue(
        context, device, CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    CHECK(!judder_cl_add_queue(cl, queue, 0, "Any order") && !clFinish(queue));
    cl_event gate = clCreateUserEvent(context, NULL), held = fill("held", 1, &gate),
             ahead = fill("ahead", 0, NULL);
    CHECK(!clWaitForEvents(1, &ahead));
    judder_cl_collect(cl);
    fill("last", 3, (cl_event[]){ahead, held, unknown});
    CHECK(!judder_cl_complete_user_event(cl, gate, "gate"));
    judder_cl_destroy(cl);
    return 0;
}
