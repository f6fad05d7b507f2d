// An OpenCL queue that runs out of order, and waits for events that were collected long before.
#define CL_TARGET_OPENCL_VERSION 120
#include <judder/judder_opencl.h>

#include "load.h"

static judder_cl *cl;
static cl_command_queue queue;
static cl_context context;

static cl_event fill(const char *name, cl_uint wait_count, const cl_event *wait_list) {
    enum { SIZE = 1 << 16 };
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, SIZE, NULL, NULL);
    cl_event done;
    CHECK(!clEnqueueFillBuffer(queue, buffer, "x", 1, 0, SIZE, wait_count, wait_list, &done));
    judder_cl_track(cl, name, done, wait_count, wait_list);
    clReleaseMemObject(buffer);
    return done;
}

int main(void) {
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
