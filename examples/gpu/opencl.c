// Draws a fractal with OpenCL. One queue counts, and a second stalls until it can shade the counts
// and read them back.
//
//     judder record --view -- build/examples/gpu_opencl
//
// With --basic one queue does it all.
#define CL_TARGET_OPENCL_VERSION 120
#include <judder/judder_opencl.h>

#include "load.h"

enum { PIXELS = 256 * 256 };

static const char *source =
    "kernel void fractal(global uint *pixels, uint iterations, float span) {\n"
    "    uint at = get_global_id(0), steps = 0;\n"
    "    float2 c = (float2)(at % 256 / 256.0f - 0.5f, at / 256 / 256.0f - 0.5f) * span;\n"
    "    c.x -= 0.5f;\n"
    "    for (float2 z = c; steps < iterations && z.x * z.x + z.y * z.y < 4; steps++)\n"
    "        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;\n"
    "    pixels[at] = steps;\n"
    "}\n"
    "kernel void shade(global uint *pixels, uint iterations) {\n"
    "    uint at = get_global_id(0);\n"
    "    pixels[at] = 255 * sqrt((float)pixels[at] / max(iterations, 1u));\n"
    "}\n";

typedef struct {
    judder_cl *profiler;
    cl_device_id device;
    cl_context context;
    cl_command_queue compute, post;
    cl_program program;
    cl_kernel fractal, shade;
    cl_mem image;
} renderer;

static cl_uint pixels[PIXELS];

static cl_command_queue open_queue(renderer *self, const char *name) {
    cl_command_queue queue =
        clCreateCommandQueue(self->context, self->device, CL_QUEUE_PROFILING_ENABLE, NULL);
    CHECK(queue && !judder_cl_add_queue(self->profiler, queue, 0, name));
    return queue;
}

static cl_kernel make_kernel(renderer *self, const char *name, cl_uint iterations) {
    cl_kernel kernel = clCreateKernel(self->program, name, NULL);
    CHECK(kernel && !clSetKernelArg(kernel, 0, sizeof self->image, &self->image) &&
          !clSetKernelArg(kernel, 1, sizeof iterations, &iterations));
    return kernel;
}

static renderer open_renderer(const load *chosen) {
    renderer self = {0};
    cl_platform_id platform;
    need(!clGetPlatformIDs(1, &platform, NULL) &&
             !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &self.device, NULL),
         NO_DRIVER, "finding an OpenCL device");
    self.context = clCreateContext(NULL, 1, &self.device, NULL, NULL, NULL);
    self.program = clCreateProgramWithSource(self.context, 1, &source, NULL, NULL);
    CHECK(!clBuildProgram(self.program, 0, NULL, NULL, NULL, NULL));
    self.image = clCreateBuffer(self.context, CL_MEM_READ_WRITE, sizeof pixels, NULL, NULL);
    self.fractal = make_kernel(&self, "fractal", (cl_uint)chosen->iterations);
    self.shade = make_kernel(&self, "shade", (cl_uint)chosen->iterations);

    self.profiler = judder_cl_create(&(judder_cl_options){.max_events = (uint32_t)chosen->queries});
    CHECK(self.profiler);
    self.compute = open_queue(&self, "Compute");
    self.post = chosen->is_basic ? self.compute : open_queue(&self, "Post");
    return self;
}

// Runs a kernel once an event, which it releases, is complete.
static cl_event run_after(renderer *self, cl_command_queue queue, cl_kernel kernel,
                          const char *name, cl_event before) {
    cl_event done;
    CHECK(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){PIXELS}, NULL, 1, &before,
                                  &done));
    judder_cl_track(self->profiler, name, done, 1, &before);
    clReleaseEvent(before);
    return done;
}

static cl_event submit_frame(renderer *self, float span) {
    JUDDER_ZONE("submit");
    cl_event inputs = clCreateUserEvent(self->context, NULL), read;
    CHECK(!clRetainEvent(inputs) && !clSetKernelArg(self->fractal, 2, sizeof span, &span));
    cl_event counted = run_after(self, self->compute, self->fractal, "fractal", inputs);
    clReleaseEvent(run_after(self, self->post, self->shade, "shade", counted));
    CHECK(!clEnqueueReadBuffer(self->post, self->image, CL_FALSE, 0, sizeof pixels, pixels, 0, NULL,
                               &read));
    judder_cl_track(self->profiler, "read back", read, 0, NULL);
    CHECK(!clFlush(self->compute) && !clFlush(self->post));
    CHECK(!judder_cl_complete_user_event(self->profiler, inputs, "inputs ready"));
    clReleaseEvent(inputs);
    return read;
}

static void finish_frame(renderer *self, cl_event read) {
    JUDDER_ZONE("wait for the GPU");
    CHECK(!judder_cl_wait_for_events(self->profiler, 1, &read));
    clReleaseEvent(read);
}

int main(int argc, char **argv) {
    load chosen = parse_load(argc, argv);
    judder_thread_name("Main", NULL);
    renderer self = open_renderer(&chosen);

    // The CPU prepares each frame while the GPU draws the one before.
    float span = simulate(&chosen, 0);
    JUDDER_FRAME();
    for (long frame = 0; frame < chosen.frames; frame++) {
        cl_event read = submit_frame(&self, span);
        span = simulate(&chosen, frame + 1);
        finish_frame(&self, read);
        judder_cl_collect(self.profiler);
        JUDDER_FRAME();
    }
    long inside = 0;
    for (int i = 0; i < PIXELS; i++) inside += pixels[i] == 255;
    printf("%ld of %d pixels are in the set\n", inside, PIXELS);

    judder_cl_destroy(self.profiler);
    if (self.post != self.compute) clReleaseCommandQueue(self.post);
    clReleaseCommandQueue(self.compute);
    clReleaseKernel(self.shade);
    clReleaseKernel(self.fractal);
    clReleaseMemObject(self.image);
    clReleaseProgram(self.program);
    clReleaseContext(self.context);
    return 0;
}
