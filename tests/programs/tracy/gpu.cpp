// Every macro of Tracy's headers for GPUs, in so many frames.
//
//     tracy_gpu opengl|opencl|vulkan|calibrated|host FRAMES
#define GL_GLEXT_PROTOTYPES
#define CL_TARGET_OPENCL_VERSION 120
#include <stdlib.h>
#include <string.h>

#include <CL/cl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

extern "C" {
#include "vulkan_device.h"
}

#include <tracy/TracyOpenCL.hpp>
#include <tracy/TracyOpenGL.hpp>
#include <tracy/TracyVulkan.hpp>

static void opengl_zones() {
    // clang-format off
    { TracyGpuZone("zone"); }
    { TracyGpuZoneC("zoneC", 0xff); }
    { TracyGpuZoneS("zoneS", 5); }
    { TracyGpuZoneCS("zoneCS", 0xff, 5); }
    { TracyGpuNamedZone(zone, "named", true); }
    { TracyGpuNamedZoneC(zone, "namedC", 0xff, true); }
    { TracyGpuNamedZoneS(zone, "namedS", 5, true); }
    { TracyGpuNamedZoneCS(zone, "namedCS", 0xff, 5, true); }
    { TracyGpuZoneTransient(zone, "transient", true); }
    { TracyGpuZoneTransientS(zone, "transientS", 5, true); }
    { TracyGpuNamedZoneC(zone, "inactive", 0xff, false); }
    // clang-format on
}

static void opengl(long frames) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    eglInitialize(display, nullptr, nullptr);
    eglBindAPI(EGL_OPENGL_API);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                   eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version));
    TracyGpuContext;
    TracyGpuContextName("Main!", 4);
    for (long i = 0; i < frames; i++) {
        opengl_zones();
        glFinish();
        TracyGpuCollect;
    }
}

static void opencl(long frames) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context own = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(own, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
    static char bytes[4096];
    cl_mem buffer = clCreateBuffer(own, CL_MEM_READ_WRITE, sizeof bytes, nullptr, nullptr);
    auto fill = [&] {
        cl_event event = nullptr;
        clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof bytes, bytes, 0, nullptr, &event);
        return event;
    };
    (void)fill;
    TracyCLCtx context = TracyCLContext(own, device);
    (void)context;
    TracyCLContextName(context, "Main!", 4);
    for (long i = 0; i < frames; i++) {
        // clang-format off
        { TracyCLZone(context, "zone"); TracyCLZoneSetEvent(fill()); }
        { TracyCLZoneC(context, "zoneC", 0xff); TracyCLZoneSetEvent(fill()); }
        { TracyCLZoneS(context, "zoneS", 5); TracyCLZoneSetEvent(fill()); }
        { TracyCLZoneCS(context, "zoneCS", 0xff, 5); TracyCLZoneSetEvent(fill()); }
        { TracyCLNamedZone(context, zone, "named", true); TracyCLNamedZoneSetEvent(zone, fill()); }
        { TracyCLNamedZoneC(context, zone, "namedC", 0xff, true); TracyCLNamedZoneSetEvent(zone, fill()); }
        { TracyCLNamedZoneS(context, zone, "namedS", 5, true); TracyCLNamedZoneSetEvent(zone, fill()); }
        { TracyCLNamedZoneCS(context, zone, "namedCS", 0xff, 5, true); TracyCLNamedZoneSetEvent(zone, fill()); }
        { TracyCLZoneTransient(context, zone, "transient", true); TracyCLNamedZoneSetEvent(zone, fill()); }
        { TracyCLZoneTransientS(context, zone, "transientS", 5, true); TracyCLNamedZoneSetEvent(zone, fill()); }
        { TracyCLNamedZoneC(context, zone, "inactive", 0xff, false); TracyCLNamedZoneSetEvent(zone, fill()); }
        // clang-format on
        clFinish(queue);
        TracyCLCollect(context);
    }
    TracyCLDestroy(context);
}

static TracyVkCtx vulkan_context(const gpu &own, VkCommandBuffer commands, const char *kind) {
    (void)own;
    (void)commands;
#ifdef TRACY_VK_USE_SYMBOL_TABLE
    if (strcmp(kind, "host") == 0)
        return TracyVkContextHostCalibrated(own.instance, own.physical, own.device,
                                            vkGetInstanceProcAddr, vkGetDeviceProcAddr);
    if (strcmp(kind, "calibrated") == 0)
        return TracyVkContextCalibrated(own.instance, own.physical, own.device, own.queue, commands,
                                        vkGetInstanceProcAddr, vkGetDeviceProcAddr);
    return TracyVkContext(own.instance, own.physical, own.device, own.queue, commands,
                          vkGetInstanceProcAddr, vkGetDeviceProcAddr);
#else
#define FIND(name) reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(own.instance, #name))
#define CALIBRATION                                                                                \
    FIND(vkGetPhysicalDeviceCalibrateableTimeDomainsEXT), FIND(vkGetCalibratedTimestampsEXT)
    if (strcmp(kind, "host") == 0)
        return TracyVkContextHostCalibrated(own.physical, own.device, vkResetQueryPool,
                                            CALIBRATION);
    if (strcmp(kind, "calibrated") == 0)
        return TracyVkContextCalibrated(own.physical, own.device, own.queue, commands, CALIBRATION);
    return TracyVkContext(own.physical, own.device, own.queue, commands);
#endif
}

static void vulkan_zones(TracyVkCtx context, VkCommandBuffer commands) {
    (void)context;
    (void)commands;
    // clang-format off
    { TracyVkZone(context, commands, "zone"); }
    { TracyVkZoneC(context, commands, "zoneC", 0xff); }
    { TracyVkZoneS(context, commands, "zoneS", 5); }
    { TracyVkZoneCS(context, commands, "zoneCS", 0xff, 5); }
    { TracyVkNamedZone(context, zone, commands, "named", true); }
    { TracyVkNamedZoneC(context, zone, commands, "namedC", 0xff, true); }
    { TracyVkNamedZoneS(context, zone, commands, "namedS", 5, true); }
    { TracyVkNamedZoneCS(context, zone, commands, "namedCS", 0xff, 5, true); }
    { TracyVkZoneTransient(context, zone, commands, "transient", true); }
    { TracyVkZoneTransientS(context, zone, commands, "transientS", 5, true); }
    { TracyVkNamedZoneC(context, zone, commands, "inactive", 0xff, false); }
    // clang-format on
}

static void vulkan(long frames, const char *kind) {
    gpu own = open_gpu(false);
    VkCommandBufferAllocateInfo one = {};
    one.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO;
    one.commandPool = own.pool;
    one.commandBufferCount = 1;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    vkAllocateCommandBuffers(own.device, &one, &commands);
    VkCommandBufferBeginInfo begin = {};
    begin.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO;
    VkSubmitInfo batch = {};
    batch.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    batch.commandBufferCount = 1;
    batch.pCommandBuffers = &commands;

    TracyVkCtx context = vulkan_context(own, commands, kind);
    TracyVkContextName(context, "Main!", 4);
    for (long i = 0; i < frames; i++) {
        vkBeginCommandBuffer(commands, &begin);
        vulkan_zones(context, commands);
        if (strcmp(kind, "host") == 0) {
            TracyVkCollectHost(context);
        } else {
            TracyVkCollect(context, commands);
        }
        vkEndCommandBuffer(commands);
        vkQueueSubmit(own.queue, 1, &batch, VK_NULL_HANDLE);
        vkQueueWaitIdle(own.queue);
    }
    TracyVkDestroy(context);
    close_gpu(&own);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    long frames = strtol(argv[2], nullptr, 10);
    if (strcmp(argv[1], "opengl") == 0) opengl(frames);
    else if (strcmp(argv[1], "opencl") == 0) opencl(frames);
    else vulkan(frames, argv[1]);
}
