#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

VkInstance instance;

void need(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

static void make_buffer(device *gpu) {
    VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = BUFFER_BYTES,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    // Lavapipe has one type, which the host can see.
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, BUFFER_BYTES, 0};
    void *mapped;
    CALL(vkCreateBuffer(gpu->handle, &buffer, NULL, &gpu->buffer));
    CALL(vkAllocateMemory(gpu->handle, &memory, NULL, &gpu->memory));
    CALL(vkBindBufferMemory(gpu->handle, gpu->buffer, gpu->memory, 0));
    CALL(vkMapMemory(gpu->handle, gpu->memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    gpu->words = mapped;
}

device open_device(void) {
    // They are const, so a layer that wrote to them would crash.
    static const VkPhysicalDeviceVulkan12Features of_1_2 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = VK_TRUE};
    static const VkPhysicalDeviceVulkan11Features of_1_1 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, (void *)&of_1_2,
        .multiview = VK_TRUE};
    static const VkPhysicalDeviceVulkan13Features of_1_3 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, (void *)&of_1_1,
        .synchronization2 = VK_TRUE, .dynamicRendering = VK_TRUE};
    const char *extension = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               &of_1_3,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &extension};
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkPhysicalDevice physical;
    device gpu = {0};
    CALL(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
    CALL(vkCreateDevice(physical, &info, NULL, &gpu.handle));
    vkGetDeviceQueue(gpu.handle, 0, 0, &gpu.queue);
    CALL(vkCreateCommandPool(gpu.handle, &pool, NULL, &gpu.pool));
    CALL(vkCreateFence(gpu.handle, &fence, NULL, &gpu.fence));
    make_buffer(&gpu);
    return gpu;
}

void close_device(const device *gpu) {
    CALL(vkDeviceWaitIdle(gpu->handle));
    vkDestroyBuffer(gpu->handle, gpu->buffer, NULL);
    vkFreeMemory(gpu->handle, gpu->memory, NULL);
    vkDestroyFence(gpu->handle, gpu->fence, NULL);
    vkDestroyCommandPool(gpu->handle, gpu->pool, NULL);
    vkDestroyDevice(gpu->handle, NULL);
}

VkCommandBuffer allocate_commands(const device *gpu, VkCommandBufferLevel level) {
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                        gpu->pool, level, 1};
    VkCommandBuffer commands;
    CALL(vkAllocateCommandBuffers(gpu->handle, &info, &commands));
    return commands;
}

VkCommandBuffer begin_commands(const device *gpu) {
    VkCommandBuffer commands = allocate_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    CALL(vkBeginCommandBuffer(commands, &info));
    return commands;
}

void fill_buffer(const device *gpu, VkCommandBuffer commands, int times, uint32_t value) {
    while (times--) vkCmdFillBuffer(commands, gpu->buffer, 0, BUFFER_BYTES, value);
}

void submit(const device *gpu, VkCommandBuffer commands, VkFence fence) {
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
    CALL(vkQueueSubmit(gpu->queue, 1, &batch, fence));
}

void await_fence(const device *gpu) {
    CALL(vkWaitForFences(gpu->handle, 1, &gpu->fence, VK_TRUE, UINT64_MAX));
    CALL(vkResetFences(gpu->handle, 1, &gpu->fence));
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"labels", run_labels},       {"labels_and_gate", run_labels_and_gate},
                     {"transfers", run_transfers}, {"windows", run_windows},
                     {"verdicts", run_verdicts},   {"colors", run_colors}};
    const char *extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_KHR_SURFACE_EXTENSION_NAME,
                                "VK_KHR_xcb_surface"};
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application, .enabledExtensionCount = 3,
                                 .ppEnabledExtensionNames = extensions};
    for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) != 0) continue;
        CALL(vkCreateInstance(&info, NULL, &instance));
        scenarios[i].run();
        vkDestroyInstance(instance, NULL);
        puts("done");
        return 0;
    }
    return 2;
}
